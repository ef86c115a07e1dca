"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

NameArgument = Annotated[str, typer.Argument(metavar="NAME")]
IdArgument = Annotated[str, typer.Argument(metavar="ID")]
FileArgument = Annotated[Path, typer.Argument(metavar="FILE")]
OutputOption = Annotated[Path, typer.Option("--out", metavar="FILE", help="Where to save it.")]

ActorOption = Annotated[str | None, typer.Option("--by", metavar="NAME", help="The name to record.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Agree without being asked.")]
AcceptRiskyOption = Annotated[
    bool, typer.Option("--accept-risky", help="Accept high-stakes wording, so that runs are not held.")
]

SheetOption = Annotated[str | None, typer.Option("--sheet", help="Which sheet of a workbook.")]
HeaderOption = Annotated[bool | None, typer.Option("--header/--no-header", help="Whether a row names the columns.")]
InputColumnsOption = Annotated[
    list[str] | None, typer.Option("--input", metavar="COLUMN", help="An input column. May be repeated.")
]
AnswerColumnsOption = Annotated[
    list[str] | None, typer.Option("--answer", metavar="COLUMN", help="An answer column. May be repeated.")
]


def create_command_group(help_text: str) -> typer.Typer:
    return typer.Typer(help=help_text, no_args_is_help=True, rich_markup_mode=None)
