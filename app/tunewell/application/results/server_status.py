"""The status that MCP returns. It is apart from `system`, so that `tunewell status` imports no workflow class."""

from pathlib import Path

from pydantic import Field

from tunewell.application.results.system import StatusResult
from tunewell.application.results.workflows import WorkflowNoticeResult


class ServerStatusResult(StatusResult):
    """The status, with what an MCP client can use."""

    granted_directories: tuple[Path, ...]
    workflows: list[WorkflowNoticeResult]
    workflow_files: dict[str, Path]
    configuration_path: Path | None = Field(serialization_alias="configuration")
    enabled_tools: list[str] = Field(serialization_alias="sensitive_tools_on")
