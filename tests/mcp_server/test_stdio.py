import shlex

import pytest
from mcp import Client, stdio_client

from tests.fake_model import MODEL, generate_tickets
from tests.mcp_server.conftest import (
    TICKETS,
    ToolClient,
    build_server_parameters,
    extract_code_blocks,
    serialize_examples,
)
from tunewell.cli import main
from tunewell.core.logging_setup import LOG_FILE_NAME

pytestmark = pytest.mark.anyio


async def test_workflow_goes_from_start_to_rollback_with_elicitation(spawn_server, connect_client, user, workspace):
    train = generate_tickets(60)
    held_out = generate_tickets(45, seed=1)
    definition = {
        "task": "Which team?",
        "examples": serialize_examples(train),
        "held_out": serialize_examples(held_out),
    }
    async with spawn_server(["tests.mcp_server.launch"], user, TUNEWELL_MCP_SENSITIVE="metaharness") as agent:
        started = await agent.call_tool("metaharness_start", **TICKETS, **definition, models=[MODEL])
        assert (started["practice"], started["held_out"], started["confirmed"]) == (60, 45, False)
        assert await agent.get_error_code("metaharness_evaluate", **TICKETS) == "workflow_not_confirmed"
        await agent.call_tool("metaharness_confirm", **TICKETS)
        assert started["digest"] in user.messages[0]

        assert (await agent.call_tool("metaharness_diagnose", **TICKETS))["wrong"] == 60
        proposal = await agent.call_tool(
            "metaharness_propose", **TICKETS, instruction="Look at the topic.", hypothesis="It guesses."
        )
        evaluation_job = await agent.call_tool("metaharness_evaluate_start", **TICKETS, proposal=proposal["proposal"])
        assert (await agent.wait_for_result(evaluation_job))["wins"] == 45
        assert (await agent.call_tool("metaharness_decide", **TICKETS))["outcome"] == "recommend"

        assert await agent.call_tool("metaharness_approve", **TICKETS) == {"active_version": 1}
        (request,) = workspace.approval_queue.list_resolved()
        assert request.digest in user.messages[1]
        assert workspace.approval_queue.list_pending() == []
        record = workspace.workflow_service.get_workflow("Tickets")
        assert workspace.version_service.get_version(record).approved_by == "Ada"

        prediction_job = await agent.call_tool("metaharness_run", **TICKETS, inputs=["my parcel"])
        (prediction,) = (await agent.wait_for_result(prediction_job))["answers"]
        assert (prediction["answer"], prediction["version"]) == ("Delivery", 1)
        assert await agent.call_tool("metaharness_rollback", **TICKETS) == {"active_version": 0}

        received_text = agent.transcript + "".join(user.messages)
        assert any(example.input in received_text for example in train)
        assert not any(example.input in received_text for example in held_out)

    async with connect_client() as agent:
        job_status = await agent.call_tool("metaharness_job", job=evaluation_job["job"])
    assert (job_status["state"], job_status["result"]) == ("unknown", None)
    assert "tunewell history list" in job_status["message"]


async def test_info_records_go_to_the_log_file_and_not_to_stderr(project_directory, workspace, tmp_path):
    server = build_server_parameters(["tests.mcp_server.launch"], project_directory)
    stderr_path = tmp_path / "stderr.txt"
    examples = serialize_examples(generate_tickets(60))
    with stderr_path.open("w") as stderr_file:
        async with Client(stdio_client(server, errlog=stderr_file)) as client:
            await ToolClient(client).call_tool(
                "metaharness_start", **TICKETS, task="Which team?", examples=examples, models=[MODEL]
            )
    assert "INFO" in (workspace.data_directory / LOG_FILE_NAME).read_text()
    assert stderr_path.read_text() == ""


def run_suggested_command(error):
    """Run the terminal command that an `elicitation_unsupported` error gives."""
    assert error["code"] == "elicitation_unsupported"
    arguments = shlex.split(error["error"].partition("terminal: tunewell ")[2])
    with pytest.raises(SystemExit, match=r"^0$"):
        main([*arguments, "--by", "Ada", "--yes"])


async def test_without_elicitation_the_error_gives_a_working_command(spawn_server, project_directory, workspace):
    source = extract_code_blocks("python")[0] + "\nprint('This is not a protocol message.')"
    (project_directory / "sums.py").write_text(source)
    sums = {"workflow": "Sums"}
    variables = {"TUNEWELL_METAHARNESS": "sums.py", "TUNEWELL_MCP_SENSITIVE": "metaharness"}
    async with spawn_server(["tunewell", "mcp"], **variables) as agent:
        assert not (await agent.call_tool("metaharness_start", **sums))["confirmed"]
        run_suggested_command(await agent.get_error("metaharness_confirm", **sums))

        proposal = await agent.call_tool(
            "metaharness_propose", **sums, instruction="Use digits.", hypothesis="It spells them out."
        )
        round_result = await agent.call_tool("metaharness_evaluate", **sums, proposal=proposal["proposal"])
        assert round_result["outcome"] == "recommend"
        error = await agent.get_error("metaharness_approve", **sums)
        assert (await agent.call_tool("metaharness_decide", **sums))["approved_as_version"] is None
        run_suggested_command(error)

        prediction_job = await agent.call_tool("metaharness_run", **sums, inputs=["What is 9 minus 2?"])
        assert (await agent.wait_for_result(prediction_job))["answers"][0]["answer"] == "7"

        error = await agent.get_error("metaharness_rollback", **sums)
        assert workspace.workflow_service.get_workflow("Sums").active_version == 1
        run_suggested_command(error)
        assert workspace.workflow_service.get_workflow("Sums").active_version == 0
