"""The schemas and the JSON of the REST API and the MCP server."""

import json
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from mcp import Client
from mcp.types import ElicitResult

from tests.fake_model import MODEL, generate_tickets
from tests.golden.snapshots import assert_matches_snapshot, mask_document
from tunewell.application.job_manager import JobManager
from tunewell.mcp import create_server
from tunewell.rest import create_app

GOAL = {"goal": "Ask a model", "subtasks": [{"action": "ask_model", "params": {"prompt": "Hello", "model": MODEL}}]}
INPUTS = ["my invoice has a wrong charge", "the courier lost my parcel"]


def simplify_schema(schema, definitions):
    """Inline each `$ref` and remove titles and descriptions, so that class names and docstrings are not pinned."""
    if isinstance(schema, list):
        return [simplify_schema(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        # The definition is removed while it is expanded, which ends the recursion of a self-referencing schema.
        remaining = {key: value for key, value in definitions.items() if key != name}
        return simplify_schema(definitions.get(name, "<recursive>"), remaining)
    return {
        key: simplify_schema(value, definitions)
        for key, value in schema.items()
        if key != "$defs" and not (key in ("title", "description") and isinstance(value, str))
    }


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def rest_client(workspace, tmp_path):
    with TestClient(create_app(workspace, tmp_path, [tmp_path]), base_url="http://127.0.0.1:8000") as client:
        yield client


@pytest.fixture
def mcp_server(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("TUNEWELL_MCP_SENSITIVE", "metaharness")
    monkeypatch.delenv("TUNEWELL_METAHARNESS", raising=False)
    project_directory = tmp_path / "project"
    project_directory.mkdir()
    with closing(JobManager(workspace.database, workspace.approval_queue)) as job_manager:
        yield create_server(workspace, job_manager, project_directory, [project_directory])


def test_openapi_operations(rest_client):
    document = rest_client.app.openapi()
    operations = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            inputs = {key: operation.get(key) for key in ("parameters", "requestBody")}
            operations[f"{method.upper()} {path}"] = {
                **simplify_schema(inputs, document["components"]["schemas"]),
                "statuses": sorted(operation["responses"]),
            }
    assert_matches_snapshot("rest_operations", operations)


def test_rest_output(rest_client, tuned_workflow, data_directory):
    outputs = {}

    def send_request(label, path, body=None, role="submit"):
        headers = {"Authorization": f"Bearer {(data_directory / f'{role}.token').read_text()}"} if role else {}
        response = rest_client.request(label.split()[0], path, json=body, headers=headers)
        outputs[label] = {"status": response.status_code, "body": response.json()}
        return outputs[label]["body"]

    send_request("POST csf", "/invoke/csf", {"operation": "verify", "params": {"hazards": {"a": 0.05, "b": 0.08}}})
    send_request("POST csf, invalid", "/invoke/csf", {"operation": "verify"})
    send_request("GET pending, no token", "/api/hitl/pending", role=None)
    request_ids = [
        send_request("POST request", "/api/hitl/request", {"summary": f"Send report {index}", "why": "It is due."})[
            "id"
        ]
        for index in range(3)
    ]
    send_request("POST approve, wrong token", f"/api/hitl/approve/{request_ids[0]}", {"by": "Ana"})
    send_request("POST approve", f"/api/hitl/approve/{request_ids[0]}", {"by": "Ana"}, "approve")
    send_request("POST approve, repeated", f"/api/hitl/approve/{request_ids[0]}", {"by": "Ana"}, "approve")
    send_request("POST reject", f"/api/hitl/reject/{request_ids[1]}", {"by": "Ana", "reason": "Not now."}, "approve")
    send_request("GET pending", "/api/hitl/pending")
    send_request("POST cancel", f"/api/hitl/cancel/{request_ids[2]}")
    send_request("GET request", f"/api/hitl/request/{request_ids[0]}")
    send_request("GET request, missing", "/api/hitl/request/missing")
    send_request("GET wait", f"/api/hitl/wait/{request_ids[0]}")
    for entry in send_request("GET audit", f"/api/hitl/audit/{request_ids[0]}")["entries"]:
        entry["id"] = "<number>"
    send_request("GET history", "/api/hitl/history?limit=1")
    send_request("GET stats", "/api/hitl/stats")
    send_request("GET config", "/api/hitl/config")
    goal_run = send_request("POST goal", "/api/goals?wait=30", GOAL)
    send_request("GET goal", f"/api/goals/{goal_run['id']}")
    job_status = send_request("POST run", "/api/workflows/Tickets/run", {"inputs": INPUTS})
    send_request("POST run, missing", "/api/workflows/Missing/run", {"inputs": INPUTS})
    send_request("GET job", f"/api/jobs/{job_status['job']}")
    send_request("GET job, missing", "/api/jobs/missing")
    assert_matches_snapshot("rest_output", mask_document(outputs))


@pytest.mark.anyio
async def test_mcp_tool_schemas(mcp_server):
    async with Client(mcp_server) as client:
        tools = (await client.list_tools()).tools
    schemas = {tool.name: simplify_schema(tool.input_schema, tool.input_schema.get("$defs", {})) for tool in tools}
    assert_matches_snapshot("mcp_tools", schemas)


@pytest.mark.anyio
async def test_mcp_output(mcp_server):
    outputs = {}

    async def give_consent(context, parameters):
        return ElicitResult(action="accept", content={"name": "Ana", "agree": True})

    async def call_tool(label, **arguments):
        result = await client.call_tool(label.partition(",")[0], arguments)
        assert not result.is_error, result.content[0].text
        outputs[label] = json.loads(result.content[0].text)
        return outputs[label]

    definition = {
        "task": "Which team?",
        "examples": [{"input": row.input, "expected": row.expected} for row in generate_tickets(30)],
        "held_out": [{"input": row.input, "expected": row.expected} for row in generate_tickets(45, seed=1)],
        "models": [MODEL],
    }
    async with Client(mcp_server, elicitation_callback=give_consent) as client:
        await call_tool("csf_verify", hazards=["llm_call", "external_api"])
        await call_tool("metaharness_start", workflow="T", **definition)
        await call_tool("metaharness_confirm", workflow="T")
        await call_tool("metaharness_diagnose", workflow="T")
        proposal = await call_tool("metaharness_propose", workflow="T", hypothesis="It helps.", instruction="Be brief.")
        await call_tool("metaharness_evaluate, proposal", workflow="T", proposal=proposal["proposal"])
        await call_tool("metaharness_evaluate, round", workflow="T", minutes=1)
        await call_tool("metaharness_approve", workflow="T")
        await call_tool("metaharness_decide", workflow="T")
        job_status = await call_tool("metaharness_run", workflow="T", inputs=INPUTS)
        await call_tool("metaharness_job", job=job_status["job"], wait=60)
        await call_tool("metaharness_job, missing", job="missing")
        await call_tool("metaharness_rollback", workflow="T")
        await call_tool("list_programs", workflow="T")
        await call_tool("get_frontier", workflow="T")
        await call_tool("run_safety_pipeline", goal=GOAL)
        status = await call_tool("system_status")
    # The list depends on the model catalog.
    status["models"] = "<models>"
    assert_matches_snapshot("mcp_output", mask_document(outputs))
