"""`tunewell discover`."""

from typing import Annotated

import typer

from tunewell.cli.examples import build_read_options
from tunewell.cli.output import print_result
from tunewell.cli.parameters import FileArgument, HeaderOption, InputColumnsOption, SheetOption
from tunewell.cli.session import create_job, open_workspace
lazy from tunewell.datasets.input_table import UnlabeledTable


def discover_groups(
    path: FileArgument,
    *,
    uses_keywords_only: Annotated[bool, typer.Option("--keywords", help="Do not ask a chat model for names.")] = False,
    sheet: SheetOption = None,
    has_header: HeaderOption = None,
    input_columns: InputColumnsOption = None,
) -> None:
    """Sort the rows of a sheet into named groups. It needs no labels."""
    inputs = UnlabeledTable.from_file(path, build_read_options(sheet, input_columns, has_header=has_header)).inputs
    with open_workspace() as workspace:
        result = workspace.labeling.discover_groups(
            inputs, create_job(workspace), uses_chat_model=not uses_keywords_only
        )
    print_result(result, *(f"{len(group.indices):>7,}  {group.name}" for group in result.groups))
