"""The commands that apply a data update, and that select rows to label."""

from pathlib import Path
from typing import Annotated

import typer

from tunewell.cli.consent import prompt_confirmation
from tunewell.cli.examples import build_read_options
from tunewell.cli.output import print_message, print_result
from tunewell.cli.parameters import (
    ActorOption,
    AnswerColumnsOption,
    HeaderOption,
    InputColumnsOption,
    NameArgument,
    OutputOption,
    SheetOption,
    YesOption,
)
from tunewell.cli.session import create_job, open_workspace
lazy from tunewell.application.results.learning import LearningCurveResult
lazy from tunewell.core.formatting import format_count
lazy from tunewell.datasets.input_table import UnlabeledTable


def apply_data_update(
    name: NameArgument,
    path: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None,
    *,
    catalog_path: Annotated[
        Path | None, typer.Option("--catalogue", metavar="FILE", help="A sheet that replaces the catalogue.")
    ] = None,
    accept_harmful: Annotated[
        bool, typer.Option("--accept-harmful", help="Learn from a batch that was flagged.")
    ] = False,
    sheet: SheetOption = None,
    has_header: HeaderOption = None,
    input_columns: InputColumnsOption = None,
    answer_columns: AnswerColumnsOption = None,
    actor: ActorOption = None,
    assume_yes: YesOption = False,
) -> None:
    """Learn from reviews, changed examples, and FILE: a sheet of examples, or a saved result that you edited."""
    read_options = build_read_options(sheet, input_columns, answer_columns, has_header=has_header)
    with open_workspace() as workspace:
        update = workspace.learning.prepare_update(
            name, create_job(workspace), path=path, read_options=read_options, catalog_path=catalog_path
        )
        terms = "\n\n".join(f"{evidence.title}\n{evidence.text}" for evidence in update.list_evidence())
        if update.harm_reason and not accept_harmful:
            print_message(f"{terms}\n\nFix these labels, or pass --accept-harmful.")
            update.raise_if_harmful()
        actor = prompt_confirmation(workspace, terms, actor, assume_yes=assume_yes)
        result = workspace.learning.approve_update(update, actor, accept_harmful=accept_harmful)
    activation = f"Version {result.active_version} is active." if update.creates_version else ""
    print_result(result, f"{update.format_changes()} {activation}".strip())


def save_next_rows(
    name: NameArgument,
    *,
    output_path: OutputOption,
    count: Annotated[int, typer.Option("--count", min=1, help="How many rows.")] = 25,
    unlabeled_path: Annotated[
        Path | None, typer.Option("--unlabelled", metavar="FILE", help="Further rows to choose from.")
    ] = None,
    sheet: SheetOption = None,
    has_header: HeaderOption = None,
    input_columns: InputColumnsOption = None,
) -> None:
    """Save the unlabelled rows that are most worth labelling."""
    with open_workspace() as workspace:
        if unlabeled_path is not None:
            known_names = workspace.workflow_service.get_workflow(name).draft.input_columns
            options = build_read_options(sheet, input_columns, has_header=has_header)
            rows = UnlabeledTable.from_file(unlabeled_path, options, known_names)
            workspace.labeling.add_pool(name, rows.table, rows.source, rows.input_columns)
        result = workspace.labeling.save_next_rows(name, count, output_path, create_job(workspace))
    print_result(
        result,
        f"Saved {format_count(result.row_count, 'row')} as {output_path}.",
        "Add a column with their answers, and give the file to: tunewell workflow learn",
    )


def show_learning_curve(name: NameArgument) -> None:
    """Show accuracy against the number of examples, and whether more would pay."""
    with open_workspace() as workspace:
        curve = workspace.learning.compute_learning_curve(name, create_job(workspace))
    lines = [
        f"{point.example_count:>7,} examples  {point.accuracy:.0%} right ({point.low:.0%} to {point.high:.0%})"
        for point in curve.points
    ]
    if curve.expected_gain is None:
        lines.append("There are too few examples to tell what more would gain.")
    else:
        lines.append(f"Twice as many would gain about {format_count(round(100 * curve.expected_gain), 'point')}.")
    print_result(LearningCurveResult.from_curve(curve), *lines)
