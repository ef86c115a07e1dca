"""The commands that export and import a workflow."""

from typing import Annotated

import typer

from tunewell.cli.output import print_message, print_result, print_saved_path
from tunewell.cli.parameters import FileArgument, NameArgument, OutputOption
from tunewell.cli.session import open_workspace
lazy from tunewell.application.results.base import NameResult


def export_workflow(name: NameArgument, output_path: OutputOption) -> None:
    """Save a workflow, with its examples and looks, as one file. The held-out examples are sealed."""
    with open_workspace() as workspace:
        workspace.workflows.export_workflow(name, output_path)
    print_saved_path(output_path)


def import_workflow(
    path: FileArgument, name: Annotated[str | None, typer.Option("--name", help="What to call it here.")] = None
) -> None:
    """Read an exported workflow. It then needs confirming."""
    with open_workspace() as workspace:
        record = workspace.workflows.import_workflow(path, name, print_message)
    message = f"Imported “{record.name}”. Confirm it, and a round will test its version."
    print_result(NameResult(name=record.name), message)
