"""The `tunewell` command."""

import typer

from tunewell.cli import (
    approvals,
    discovery,
    examples,
    goals,
    history,
    models,
    redaction,
    safety,
    servers,
    system,
    workflows,
)
lazy from tunewell.gui import open_window

app = typer.Typer(rich_markup_mode=None, add_completion=False, pretty_exceptions_enable=False)
app.command("examples")(examples.show_examples)
app.command("discover")(discovery.discover_groups)
app.command("redact")(redaction.redact_file)
app.command("status")(system.show_status)
app.command("backup")(system.create_backup)
app.command("restore")(system.restore_backup)
app.command("serve")(servers.serve_rest)
app.command("mcp")(servers.serve_mcp)
app.command("tui")(servers.open_terminal_view)
app.add_typer(models.app, name="model")
app.add_typer(workflows.app, name="workflow")
app.add_typer(goals.app, name="goal")
app.add_typer(approvals.app, name="approvals")
app.add_typer(safety.app, name="safety")
app.add_typer(history.app, name="history")


@app.callback(invoke_without_command=True)
def run_default_command(context: typer.Context) -> None:
    """With no command, open the window. Any command takes --json, and then prints one JSON document."""
    if context.invoked_subcommand is None:
        raise typer.Exit(open_window())
