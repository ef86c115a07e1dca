import json
import re

import pytest

from tests.fake_model import MODEL, generate_tickets
from tests.mcp_server.conftest import DOCUMENTATION, TICKETS, build_goal, extract_code_blocks, serialize_examples
from tests.table_files import write_examples
from tunewell.core.errors import TunewellError
from tunewell.mcp.context import read_enabled_tools

pytestmark = pytest.mark.anyio

DEFINITION = {"task": "Which team?", "examples": serialize_examples(generate_tickets(12)), "models": [MODEL]}


async def test_tools_are_those_in_the_documentation(connect_client):
    async with connect_client() as agent:
        tool_names = {tool.name for tool in (await agent.client.list_tools()).tools}
    table = DOCUMENTATION.partition("## Consent")[0]
    assert tool_names == set(re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE))


async def test_status_and_hazard_check(connect_client, workspace):
    async with connect_client() as agent:
        assert (await agent.call_tool("system_status"))["signature"] == workspace.authorizer.policy.signature
        assert (await agent.call_tool("csf_verify", hazards=["llm_call", "external_api"]))["bound_value"] == 0.13
        assert await agent.get_error_code("csf_verify", hazards=["llm"]) == "unknown_name"
        assert await agent.get_error_code("csf_verify") == "invalid_tool_call"


async def test_sensitive_tools_are_disabled_until_each_is_named(connect_client, create_workflow, model, monkeypatch):
    create_workflow()
    async with connect_client() as agent:
        for suffix in ("run", "evaluate", "evaluate_start"):
            error = await agent.get_error(f"metaharness_{suffix}", **TICKETS, inputs=["a"])
            assert error["error"].endswith(f"TUNEWELL_MCP_SENSITIVE=metaharness.{suffix}")
        goal = build_goal("tune_workflow", **TICKETS)
        assert await agent.get_error_code("run_safety_pipeline", goal=goal) == "tool_disabled"
    assert not model.requests

    monkeypatch.setenv("TUNEWELL_MCP_SENSITIVE", "metaharness.run, metaharness.evaluate_start")
    async with connect_client() as agent:
        assert await agent.wait_for_result(await agent.call_tool("metaharness_run", **TICKETS, inputs=["a"]))
        assert await agent.get_error_code("metaharness_evaluate", **TICKETS) == "tool_disabled"


def test_unknown_sensitive_tool_is_rejected(monkeypatch):
    monkeypatch.setenv("TUNEWELL_MCP_SENSITIVE", "metaharness.rnu")
    with pytest.raises(TunewellError) as error:
        read_enabled_tools()
    assert error.value.code == "sensitive_tool_unknown"


async def test_goal_that_needs_approval_becomes_a_job(connect_client, workspace, project_directory):
    async with connect_client() as agent:
        goal = build_goal("write_file", path="note.txt", text="hello")
        job_status = await agent.call_tool("run_safety_pipeline", goal=goal)
        assert job_status["state"] == "waiting"
        assert not (project_directory / "note.txt").exists()

        workspace.approvals.approve_request(job_status["request"], "Ada")
        assert (await agent.wait_for_result(job_status))["status"] == "done"
        run = await agent.call_tool("run_safety_pipeline", goal=build_goal("read_file", path="note.txt"))
        assert run["steps"][0]["result"]["text"] == "hello"


async def test_proposed_code_runs_only_after_approval(connect_client, workspace, create_workflow, monkeypatch):
    monkeypatch.setenv("TUNEWELL_MCP_SENSITIVE", "metaharness")
    create_workflow(allow_code=True)
    code = "def solve(task):\n    return 'Billing'"
    async with connect_client() as agent:
        proposal = await agent.call_tool("metaharness_propose", **TICKETS, code=code, hypothesis="It is a rule.")
        job_status = await agent.call_tool("metaharness_evaluate", **TICKETS, proposal=proposal["proposal"])
        assert code in [item.text for item in workspace.approval_queue.get_request(job_status["request"]).evidence]

        workspace.approvals.reject_request(job_status["request"], "Ada", "Too simple")
        job_status = await agent.call_tool("metaharness_job", job=job_status["job"], wait=60)
    assert (job_status["state"], job_status["code"]) == ("failed", "approval_rejected")
    assert "Too simple" in job_status["message"]


async def test_programs_and_pareto_front_come_from_evolution(connect_client, workspace, create_workflow, job):
    workspace.safety.update_policy("Ada", modes=workspace.authorizer.policy.modes | {"evolve_skills": "advisory"})
    workspace.tuning.evolve_skills(create_workflow().id, 1, job)
    async with connect_client() as agent:
        (root_program,) = (await agent.call_tool("get_frontier", **TICKETS))["frontier"]
        assert root_program in (await agent.call_tool("list_programs", **TICKETS))["programs"]
    assert root_program["rows_withheld"]


async def test_project_definition_has_priority_and_is_neither_run_nor_confirmed(
    connect_client, project_directory, definitions_directory, data_directory, workspace
):
    (data_directory / "workflows").mkdir()
    for name in ("Tickets", "Other"):
        (data_directory / f"workflows/{name}.json").write_text(json.dumps(DEFINITION))
    documented_definition = json.loads(extract_code_blocks("json")[1])
    definition_path = definitions_directory / "Tickets.json"
    definition_path.write_text(json.dumps(documented_definition | {"confirmed": True, "confirmed_by": "Ada"}))
    write_examples(definitions_directory / "tickets.csv", generate_tickets(30))
    marker_path = project_directory / "executed"
    (definitions_directory / "Tickets.py").write_text(f"open({str(marker_path)!r}, 'w').close()")

    async with connect_client() as agent:
        assert set((await agent.call_tool("system_status"))["workflow_files"]) == {"Tickets", "Other"}
        started = await agent.call_tool("metaharness_start", **TICKETS)
        assert (started["practice"], started["confirmed"]) == (30, False)
        assert await agent.get_error_code("metaharness_diagnose", workflow="Other") == "workflow_not_confirmed"

        workspace.workflows.confirm_workflow("Tickets", "Ada")
        assert (await agent.call_tool("metaharness_start", **TICKETS))["confirmed"]
        definition_path.write_text(json.dumps(documented_definition | {"task": "Which department?"}))
        assert not (await agent.call_tool("metaharness_start", **TICKETS))["confirmed"]
    assert not marker_path.exists()


async def test_client_cannot_replace_the_users_workflow(
    connect_client, definitions_directory, workspace, create_workflow
):
    record = create_workflow()
    (definitions_directory / "Tickets.json").write_text(json.dumps(DEFINITION))
    workspace.workflows.export_workflow("Tickets", definitions_directory / "Copy.json")
    async with connect_client() as agent:
        assert await agent.get_error_code("metaharness_start", **TICKETS) == "workflow_source_mismatch"
        assert await agent.get_error_code("metaharness_start", **TICKETS, **DEFINITION) == "workflow_name_taken"
        imported = await agent.call_tool("metaharness_start", workflow="Copy")
        assert (imported["held_out"], imported["confirmed"]) == (45, False)
    assert workspace.workflow_service.get_workflow("Tickets") == record


async def test_python_configuration_replaces_the_definition_files(
    connect_client, project_directory, definitions_directory, monkeypatch
):
    (definitions_directory / "Sums.json").write_text(json.dumps(DEFINITION))
    configuration_path = project_directory / "sums.py"
    configuration_path.write_text("raise SystemExit")
    monkeypatch.setenv("TUNEWELL_METAHARNESS", "sums.py")
    async with connect_client() as agent:
        assert (await agent.call_tool("system_status"))["workflow_files"] == {}
        assert await agent.get_error_code("metaharness_start", workflow="Sums") == "configuration_failed"

        configuration_path.write_text(extract_code_blocks("python")[0])
        code = await agent.get_error_code("metaharness_start", workflow="Sums", **DEFINITION)
        assert code == "workflow_defined_by_configuration"
        assert (await agent.call_tool("metaharness_start", workflow="Sums"))["held_out"] == 40
