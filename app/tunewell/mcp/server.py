"""Creating the MCP server, and serving it over standard input and output."""

import logging
from collections.abc import Sequence
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from mcp.server.mcpserver import MCPServer

from tunewell.application.job_manager import JobManager
from tunewell.application.workspace import Workspace
from tunewell.mcp.approval_tools import register_approval_tools
from tunewell.mcp.context import ToolContext, read_enabled_tools
from tunewell.mcp.errors import ErrorReportingServer
from tunewell.mcp.label_tools import register_label_tools
from tunewell.mcp.redaction_tools import register_redaction_tools
from tunewell.mcp.safety_tools import register_safety_tools
from tunewell.mcp.tuning_tools import register_tuning_tools
from tunewell.mcp.workflow_loader import WorkflowLoader

_INSTRUCTIONS = (
    "Tunewell finds a better way to run a local model on a repeated text job, and proves the gain on held-out "
    "examples. The usual order of the metaharness_ tools is start, confirm, diagnose, propose, evaluate, decide, "
    "approve, run. Each evaluation spends part of a limited error budget on the held-out examples. Only the user can "
    "confirm, approve, roll back or advance a tier. Files can be used only under a directory that they granted. "
    "If a reply gives a terminal command, it is for them to run, not for you."
)


def create_server(
    workspace: Workspace, job_manager: JobManager, project_directory: Path, granted_directories: Sequence[Path] = ()
) -> MCPServer[None]:
    """Create the server. Relative paths start at `project_directory`, which is not itself granted."""
    access = workspace.clients.create_access_policy("mcp", granted_directories, project_directory)
    server = ErrorReportingServer(
        "tunewell", instructions=_INSTRUCTIONS, version=version("tunewell"), log_level="WARNING"
    )
    context = ToolContext(
        server=server,
        workspace=workspace,
        job_manager=job_manager,
        loader=WorkflowLoader(workspace, project_directory, access),
        access=access,
        enabled_tools=read_enabled_tools(),
    )
    register_safety_tools(context)
    register_tuning_tools(context)
    register_label_tools(context)
    register_redaction_tools(context)
    register_approval_tools(context)
    return server


def serve_stdio(workspace: Workspace, granted_directories: Sequence[Path] = ()) -> None:
    """Serve until the client disconnects. The working directory is the project directory."""
    _configure_stderr_logging()
    with closing(JobManager(workspace.database, workspace.approval_queue)) as job_manager, suppress(KeyboardInterrupt):
        create_server(workspace, job_manager, Path.cwd(), granted_directories).run("stdio")


def _configure_stderr_logging() -> None:
    """Limit standard error to warnings, before the SDK can install its own handler on the root logger.

    That handler has no level, so it would print the INFO records that the `tunewell` logger emits for the log file.
    """
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    logging.basicConfig(format="%(message)s", handlers=[handler])
