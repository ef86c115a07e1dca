"""Creating the FastAPI application, and serving it."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from tunewell.application.job_manager import JobManager
from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidInputError
from tunewell.rest.auth import TOKEN_ROLES, TokenStore, get_token_path
from tunewell.rest.context import ServerContext
from tunewell.rest.errors import register_error_handlers
from tunewell.rest.middleware import RequestGuardMiddleware
from tunewell.rest.routes import csf, goals, hitl, jobs, labels, redaction, workflows
from tunewell.safety.approvals import get_approval_timeout

_HOST = "127.0.0.1"


def create_app(workspace: Workspace, working_directory: Path, granted_directories: Sequence[Path] = ()) -> FastAPI:
    """Create the application. Relative paths in a goal start at `working_directory`, which is not itself granted."""
    # An invalid HITL_TIMEOUT_SEC fails at start-up, and not in a client's request.
    get_approval_timeout()
    context = ServerContext(
        workspace=workspace,
        job_manager=JobManager(workspace.database, workspace.approval_queue),
        access=workspace.clients.create_access_policy("rest", granted_directories, working_directory),
        working_directory=working_directory,
    )

    @asynccontextmanager
    async def manage_lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await asyncio.to_thread(context.job_manager.close)

    # FastAPI's documentation pages are disabled, because they load scripts from the internet.
    app = FastAPI(
        title="Tunewell", version=version("tunewell"), docs_url=None, redoc_url=None, lifespan=manage_lifespan
    )
    app.state.context = context
    app.state.token_store = TokenStore(workspace.data_directory)
    for module in (hitl, goals, workflows, labels, redaction, jobs, csf):
        app.include_router(module.router)
    register_error_handlers(app)
    app.add_middleware(RequestGuardMiddleware)
    return app


def serve_http(
    workspace: Workspace, port: int, print_message: Callable[[str], None], granted_directories: Sequence[Path] = ()
) -> None:
    """Serve until interrupted. A `port` of 0 selects a free port."""
    app = create_app(workspace, Path.cwd(), granted_directories)
    try:
        server_socket = socket.create_server((_HOST, port))
    except OSError:
        raise InvalidInputError(
            f"Port {port} is in use, or is not allowed. Pick another with --port.", code="port_unavailable", port=port
        ) from None
    with server_socket, suppress(KeyboardInterrupt):
        print_message(f"Serving at http://{_HOST}:{server_socket.getsockname()[1]} until you press Ctrl+C.")
        for role in TOKEN_ROLES:
            print_message(f"The token that may {role} is in {get_token_path(workspace.data_directory, role)}")
        config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([server_socket])
