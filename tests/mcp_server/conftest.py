import json
import os
import re
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from tunewell.application.job_manager import JobManager
from tunewell.mcp import create_server

REPOSITORY_ROOT = Path(__file__).parents[2]
DOCUMENTATION = (REPOSITORY_ROOT / "docs/mcp.md").read_text(encoding="utf-8")
TICKETS = {"workflow": "Tickets"}


def extract_code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", DOCUMENTATION, re.DOTALL)


def serialize_examples(examples):
    return [example.model_dump() for example in examples]


def build_goal(action, **params):
    return {"goal": "Run one step", "subtasks": [{"action": action, "params": params}]}


def build_server_parameters(arguments, project_directory, **variables):
    python_path = os.pathsep.join([str(REPOSITORY_ROOT), str(REPOSITORY_ROOT / "app")])
    environment = {**os.environ, "PYTHONPATH": python_path, **variables}
    return StdioServerParameters(
        command=sys.executable, args=["-m", *arguments], env=environment, cwd=project_directory
    )


class FakeUser:
    """An elicitation callback that records each message, calls `on_prompt`, and responds with `action` and `form`."""

    def __init__(self):
        self.messages = []
        self.action = "accept"
        self.form = {"name": "Ada", "agree": True}
        self.on_prompt = lambda: None

    async def __call__(self, context, parameters):
        self.messages.append(parameters.message)
        self.on_prompt()
        return ElicitResult(action=self.action, content=self.form if self.action == "accept" else None)


class ToolClient:
    """Calls tools, and accumulates every response in `transcript`."""

    def __init__(self, client):
        self.client = client
        self.transcript = ""

    async def call_tool(self, tool_name, **arguments):
        """Return the JSON result of a call that must succeed."""
        result = await self._send_call(tool_name, arguments)
        assert not result.is_error, result.content[0].text
        return json.loads(result.content[0].text)

    async def get_error(self, tool_name, **arguments):
        """Return the `error` and the `code` of a call that must fail."""
        result = await self._send_call(tool_name, arguments)
        assert result.is_error, result.content[0].text
        assert result.content[0].text.endswith(result.structured_content["error"])
        return result.structured_content

    async def get_error_code(self, tool_name, **arguments):
        return (await self.get_error(tool_name, **arguments))["code"]

    async def wait_for_result(self, job_status):
        job_status = await self.call_tool("metaharness_job", job=job_status["job"], wait=60)
        assert job_status["state"] == "done", job_status
        return job_status["result"]

    async def _send_call(self, tool_name, arguments):
        result = await self.client.call_tool(tool_name, arguments)
        self.transcript += result.model_dump_json()
        return result


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def project_directory(tmp_path, monkeypatch):
    for name in ("TUNEWELL_MCP_SENSITIVE", "TUNEWELL_METAHARNESS"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "project/.tunewell/workflows").mkdir(parents=True)
    return tmp_path / "project"


@pytest.fixture
def definitions_directory(project_directory):
    return project_directory / ".tunewell/workflows"


@pytest.fixture
def user():
    return FakeUser()


@pytest.fixture
def spawn_server(project_directory):
    """A context manager that runs `python -m ARGUMENTS` as a stdio server, and yields a `ToolClient`."""

    @asynccontextmanager
    async def spawn_server(arguments, user=None, **variables):
        server = build_server_parameters(arguments, project_directory, **variables)
        async with Client(server, elicitation_callback=user) as client:
            yield ToolClient(client)

    return spawn_server


@pytest.fixture
def connect_client(workspace, project_directory):
    """A context manager that runs a server in this process, on the test's workspace, and yields a `ToolClient`."""

    @asynccontextmanager
    async def connect_client(user=None, mode="auto", granted_directories=(project_directory,)):
        with closing(JobManager(workspace.database, workspace.approval_queue)) as job_manager:
            server = create_server(workspace, job_manager, project_directory, granted_directories)
            async with Client(server, elicitation_callback=user, mode=mode) as client:
                yield ToolClient(client)

    return connect_client
