"""`tunewell status`, `tunewell backup` and `tunewell restore`."""

import json

from tunewell.cli.output import print_result, print_saved_path
from tunewell.cli.parameters import FileArgument
from tunewell.cli.session import open_workspace
lazy from tunewell.application.backup import restore_default_workspace
lazy from tunewell.application.results.system import RestoreResult


def show_status() -> None:
    """Show the safety settings and their signature, the models, and the data folder."""
    with open_workspace() as workspace:
        status = workspace.system.get_status()
    lines = [
        f"{key}: {value if isinstance(value, str) else json.dumps(value)}" for key, value in status.to_dict().items()
    ]
    print_result(status, *lines)


def create_backup(path: FileArgument) -> None:
    """Copy all of Tunewell's data to one file."""
    with open_workspace() as workspace:
        workspace.system.create_backup(path)
    print_saved_path(path)


def restore_backup(path: FileArgument) -> None:
    """Replace all of Tunewell's data with a backup, even if the data file is damaged. What it replaces is kept."""
    replaced_path = restore_default_workspace(path)
    result = RestoreResult(path=path.absolute(), replaced_path=replaced_path)
    print_result(result, f"Restored {path}. What it replaced is kept as {replaced_path}.")
