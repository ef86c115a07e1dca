"""`tunewell serve`, `tunewell mcp` and `tunewell tui`, which start the other surfaces."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tunewell.cli.output import print_message
from tunewell.cli.session import open_workspace
lazy from tunewell.mcp import serve_stdio
lazy from tunewell.rest import serve_http
lazy from tunewell.tui import TerminalApp

DirectoriesOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--directory",
        exists=True,
        file_okay=False,
        help="Grant clients the files under this directory while the server runs. Can be repeated.",
    ),
]


def serve_rest(
    port: Annotated[int, typer.Option("--port", min=0, max=65535, help="0 takes any free one.")] = 8000,
    directories: DirectoriesOption = None,
) -> None:
    """Serve the REST API on this computer only."""
    with open_workspace() as workspace:
        serve_http(workspace, port, print_message, directories or ())


def serve_mcp(directories: DirectoriesOption = None) -> None:
    """Serve MCP tools to a coding agent, over standard input and output."""
    with open_workspace() as workspace:
        serve_stdio(workspace, directories or ())


def open_terminal_view() -> None:
    """Answer requests, and follow goals and workflows, in this terminal."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise typer.BadParameter("this command needs a terminal. From a script, use: tunewell approvals list")
    with open_workspace() as workspace:
        terminal_app = TerminalApp(workspace)
        terminal_app.run()
    raise typer.Exit(terminal_app.return_code or 0)
