"""An MCP client sees only its own requests, and only rows from granted files."""

import json

import pytest

from tests.fake_model import MODEL, generate_tickets
from tests.mcp_server.conftest import TICKETS, build_goal
from tests.table_files import write_examples
from tunewell.safety.approvals import ApprovalPrompt

pytestmark = pytest.mark.anyio

DEFINITION = {"task": "Which team?", "models": [MODEL]}


def count_quoted_rows(text, examples):
    return sum(example.input[:30] in text for example in examples)


async def test_project_directory_is_not_a_grant(connect_client, project_directory):
    write_examples(project_directory / "rows.csv", generate_tickets(12))
    async with connect_client(granted_directories=()) as agent:
        goal_error = await agent.get_error("run_safety_pipeline", goal=build_goal("read_file", path="rows.csv"))
        start_error = await agent.get_error("metaharness_start", **TICKETS, **DEFINITION, examples="rows.csv")
    assert "tunewell mcp --directory" in goal_error["error"]
    assert "tunewell mcp --directory" in start_error["error"]


async def test_goal_cannot_read_the_database_or_the_definitions(connect_client, data_directory):
    goals = [
        build_goal("read_file", path=str(data_directory / "tunewell.db")),
        build_goal("read_file", path=".tunewell/workflows/Tickets.json"),
        build_goal("search_folder", folder=".tunewell", query="invoice"),
    ]
    async with connect_client() as agent:
        for goal in goals:
            assert await agent.get_error_code("run_safety_pipeline", goal=goal) == "path_protected"


async def test_command_line_grant_is_applied_and_logged(spawn_server, project_directory, workspace):
    (project_directory / "notes.txt").write_text("some notes")
    (project_directory / "definitions.py").write_text("cases = []")
    async with spawn_server(["tunewell", "mcp", "--directory", "."], TUNEWELL_METAHARNESS="definitions.py") as agent:
        run = await agent.call_tool("run_safety_pipeline", goal=build_goal("read_file", path="notes.txt"))
        assert run["steps"][0]["result"]["text"] == "some notes"
        goal = build_goal("read_file", path="definitions.py")
        assert await agent.get_error_code("run_safety_pipeline", goal=goal) == "path_protected"
    assert str(project_directory) in next(workspace.audit_log.search_entries(subject="grants")).summary


async def test_start_reads_no_table_outside_the_grant(
    connect_client, project_directory, definitions_directory, tmp_path, workspace
):
    private_path = write_examples(tmp_path / "private.csv", generate_tickets(12))
    granted_path = write_examples(project_directory / "rows.csv", generate_tickets(12, seed=3))
    (definitions_directory / "link.csv").symlink_to(private_path)
    (definitions_directory / "Absolute.json").write_text(json.dumps(DEFINITION | {"examples": str(private_path)}))
    (definitions_directory / "Linked.json").write_text(json.dumps(DEFINITION | {"examples": "link.csv"}))
    calls = [
        TICKETS | DEFINITION | {"examples": str(private_path), "kind": "number"},
        TICKETS | DEFINITION | {"examples": str(granted_path), "held_out": "../private.csv"},
        {"workflow": "Absolute"},
        {"workflow": "Linked"},
    ]
    async with connect_client() as agent:
        for arguments in calls:
            assert await agent.get_error_code("metaharness_start", **arguments) == "path_not_granted"
    assert workspace.workflow_service.list_workflows() == []


async def test_table_with_held_out_rows_is_never_quoted_again(connect_client, project_directory, definitions_directory):
    examples = generate_tickets(90)
    definition = DEFINITION | {"examples": str(write_examples(project_directory / "rows.csv", examples))}
    definition_path = definitions_directory / "Tickets.json"
    definition_path.write_text(json.dumps(definition))
    async with connect_client() as agent:
        for _ in range(2):
            assert (await agent.call_tool("metaharness_start", **TICKETS))["held_out"] == 30
        definition_path.write_text(json.dumps(definition | {"kind": "number"}))
        assert await agent.get_error_code("metaharness_start", **TICKETS) == "definition_error_withheld"
        code = await agent.get_error_code("metaharness_start", workflow="Second", **definition)
        assert code == "file_has_held_out_examples"
        run = await agent.call_tool("run_safety_pipeline", goal=build_goal("read_file", path="rows.csv"))
        assert run["status"] == "failed"
    assert count_quoted_rows(agent.transcript, examples) == 0


async def test_skipped_rows_are_reported_for_the_clients_table_but_not_for_a_definition_file(
    connect_client, project_directory, definitions_directory
):
    table_text = "text,team\nmy invoice is wrong,Billing\nmy parcel is late,\nmy screen is blank,Technical\n"
    (project_directory / "rows.csv").write_text(table_text)
    (definitions_directory / "rows.csv").write_text(table_text)
    definition = DEFINITION | {"examples": "rows.csv", "kind": "one-of"}
    (definitions_directory / "File.json").write_text(json.dumps(definition))
    async with connect_client() as agent:
        inline_notes = (await agent.call_tool("metaharness_start", workflow="Inline", **definition))["notes"]
        file_notes = (await agent.call_tool("metaharness_start", workflow="File"))["notes"]
    assert any(note.startswith("Row 3") for note in inline_notes)
    assert not any(note.startswith("Row 3") for note in file_notes)


async def test_diagnosis_quotes_rows_only_while_their_table_is_granted(connect_client, project_directory, workspace):
    examples = generate_tickets(30)
    table_path = write_examples(project_directory / "rows.csv", examples)
    workspace.safety.grant_directory(project_directory, "Ada")
    async with connect_client(granted_directories=()) as agent:
        await agent.call_tool("metaharness_start", **TICKETS, **DEFINITION, examples=str(table_path))
        workspace.workflows.confirm_workflow("Tickets", "Ada")
        assert count_quoted_rows(str(await agent.call_tool("metaharness_diagnose", **TICKETS)), examples) > 0

        workspace.safety.revoke_directory(project_directory, "Ada")
        diagnosis = await agent.call_tool("metaharness_diagnose", **TICKETS)
    assert (diagnosis["wrong"], diagnosis["rows_withheld"]) == (30, True)
    assert count_quoted_rows(str(diagnosis), examples) == 0


async def test_no_tool_quotes_the_users_own_examples(connect_client, user, workspace, create_workflow, job):
    train = generate_tickets(90)
    workspace.tuning.run_round(create_workflow().id, job, 1)
    assert count_quoted_rows(str(workspace.approval_queue.list_pending()), train) > 0

    async with connect_client(user) as agent:
        for tool_name in ("metaharness_diagnose", "metaharness_decide", "list_programs", "metaharness_approve"):
            await agent.call_tool(tool_name, **TICKETS)
    assert count_quoted_rows(agent.transcript + "".join(user.messages), train) == 0


async def test_users_requests_are_neither_counted_nor_resolved(connect_client, user, workspace, create_workflow, job):
    record = create_workflow()
    workspace.tuning.run_round(record.id, job, 1)
    (activation_request,) = workspace.approval_queue.list_pending()
    tier_prompt = ApprovalPrompt(kind="tier", subject=record.id, summary="Move up.", rationale="")
    tier_request = workspace.approval_queue.create_request(tier_prompt)
    user.action = "decline"
    async with connect_client(user) as agent:
        assert (await agent.call_tool("system_status"))["pending_requests"] == 0
        assert await agent.get_error_code("tier_reject_advance", **TICKETS) == "tier_request_not_found"
        assert await agent.get_error_code("metaharness_approve", **TICKETS) == "consent_declined"
    assert workspace.approval_queue.list_pending() == [activation_request, tier_request]
