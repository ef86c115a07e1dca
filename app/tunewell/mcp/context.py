"""The state that all tools share, and the switches of the sensitive tools."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import MCPServer

from tunewell.application.job_manager import JobFailedError, JobManager
from tunewell.application.results.base import ResultModel
from tunewell.application.workspace import Workspace
from tunewell.core.errors import AccessDeniedError, InvalidInputError
from tunewell.core.jobs import Job, JobState
from tunewell.core.validation import format_unknown_name
from tunewell.mcp.workflow_loader import WorkflowLoader
from tunewell.versioning.client_access import ClientAccessPolicy

JsonObject = dict[str, Any]

_SENSITIVE_TOOLS = ("metaharness.run", "metaharness.evaluate", "metaharness.evaluate_start")
_ALL_SENSITIVE_TOOLS = "metaharness"


def read_enabled_tools() -> frozenset[str]:
    """Return the sensitive tools that TUNEWELL_MCP_SENSITIVE enables."""
    names = set(os.environ.get("TUNEWELL_MCP_SENSITIVE", "").replace(",", " ").split())
    known_names = (_ALL_SENSITIVE_TOOLS, *_SENSITIVE_TOOLS)
    if unknown_names := names.difference(known_names):
        name = min(unknown_names)
        raise InvalidInputError(
            f"TUNEWELL_MCP_SENSITIVE: {format_unknown_name('tool', name, known_names)}",
            code="sensitive_tool_unknown",
            name=name,
        )
    return frozenset(_SENSITIVE_TOOLS if _ALL_SENSITIVE_TOOLS in names else names)


@dataclass(frozen=True, kw_only=True)
class ToolContext:
    """Registers tools, and runs their work as jobs of the client."""

    server: MCPServer[None]
    workspace: Workspace
    job_manager: JobManager
    loader: WorkflowLoader
    access: ClientAccessPolicy
    enabled_tools: frozenset[str]

    def register_tool[F: Callable[..., Any]](self, name: str, description_suffix: str = "") -> Callable[[F], F]:
        """Return a decorator that registers a function as the tool `name`.

        Its parameter names are the tool's public argument names, and its docstring is the tool's description.
        """

        def register_function(function: F) -> F:
            description = f"{inspect.getdoc(function)}\n{description_suffix}".strip()
            self.server.add_tool(function, name=name, description=description)
            return function

        return register_function

    def require_enabled(self, tool_name: str) -> None:
        """Raise `AccessDeniedError` unless the user has enabled the sensitive tool `tool_name`."""
        if tool_name not in self.enabled_tools:
            raise AccessDeniedError(
                f"This is off. The user can enable it by starting the server with TUNEWELL_MCP_SENSITIVE={tool_name}",
                code="tool_disabled",
                tool_name=tool_name,
            )

    def start_job(self, work: Callable[[Job], ResultModel]) -> JsonObject:
        """Start `work` in the background, and return its job status."""
        return self.job_manager.start_job(work, self.access.origin).model_dump(mode="json")

    async def run_job(self, work: Callable[[Job], ResultModel]) -> JsonObject:
        """Return the result of `work`, or its job status once it waits for approval.

        Cancelling the call cancels the job.
        """
        job_id = self.job_manager.start_job(work, self.access.origin).job
        try:
            status = await self.job_manager.wait_for_job(job_id)
        except BaseException:
            self.job_manager.cancel_job(job_id)
            raise
        if status.state is JobState.WAITING:
            return status.model_dump(mode="json")
        if not isinstance(status.result, dict):
            raise JobFailedError(status)
        return status.result
