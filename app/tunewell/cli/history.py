"""`tunewell history`."""

from typing import Annotated

import typer

from tunewell.cli.output import print_result
from tunewell.cli.parameters import create_command_group
from tunewell.cli.session import open_workspace
lazy from tunewell.application.formatting import format_audit_entry
lazy from tunewell.application.results.safety import AuditEntryResult, ChainVerificationResult

app = create_command_group("The record of everything that happened.")


@app.command("list")
def list_entries(
    query_words: Annotated[list[str] | None, typer.Argument(metavar="[WORD...]")] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="The most entries to show.")] = 50,
) -> None:
    """Show the newest entries that hold all of the words."""
    with open_workspace() as workspace:
        entries = list(workspace.audit_log.search_entries(" ".join(query_words or ()), limit=limit))
    print_result([AuditEntryResult.from_attributes(entry) for entry in entries], *map(format_audit_entry, entries))


@app.command("verify")
def verify_chain() -> None:
    """Check the hash chain. The exit status is 1 if it is broken."""
    with open_workspace() as workspace:
        entry_count = workspace.audit_log.verify_chain()
    print_result(ChainVerificationResult(entry_count=entry_count), f"The history is intact: {entry_count:,} entries.")
