"""Asking the user to agree to an operation."""

import sys

import typer

from tunewell.cli.output import print_message
lazy from tunewell.application.workspace import Workspace
lazy from tunewell.core.errors import AccessDeniedError


def prompt_confirmation(workspace: Workspace, terms: str, actor: str | None, *, assume_yes: bool) -> str:
    """Show `terms`, obtain the user's agreement, and return the name to record.

    Without a terminal, both `actor` and `assume_yes` are required. A refusal raises `AccessDeniedError`.
    """
    print_message(terms)
    if assume_yes and actor:
        return actor
    if assume_yes or not sys.stdin.isatty():
        raise typer.BadParameter("this command records a user's decision. From a script, pass --by NAME --yes.")
    if not actor:
        actor = str(typer.prompt("Your name", default=workspace.system.get_default_actor() or None, err=True))
    if not typer.confirm("Do you agree?", err=True):
        raise AccessDeniedError("Nothing was changed.", code="consent_declined")
    return actor
