"""The state that all routes share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from tunewell.application.job_manager import JobManager
from tunewell.application.workspace import Workspace
from tunewell.versioning.client_access import ClientAccessPolicy


@dataclass(frozen=True, kw_only=True)
class ServerContext:
    workspace: Workspace
    job_manager: JobManager
    access: ClientAccessPolicy
    working_directory: Path
    """The base of relative paths in a submitted goal."""


async def get_server_context(request: Request) -> ServerContext:
    context: ServerContext = request.app.state.context
    return context


ContextDependency = Annotated[ServerContext, Depends(get_server_context)]
