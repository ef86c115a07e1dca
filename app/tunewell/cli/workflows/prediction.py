"""The commands that predict a table, count its labels, and set the review target."""

from typing import Annotated

import typer

from tunewell.cli.examples import build_read_options
from tunewell.cli.output import print_message, print_result
from tunewell.cli.parameters import (
    FileArgument,
    HeaderOption,
    InputColumnsOption,
    NameArgument,
    OutputOption,
    SheetOption,
)
from tunewell.cli.session import create_job, open_workspace
lazy from tunewell.application.results.counts import LabelCountResult
lazy from tunewell.reports.count_charts import format_share, format_share_change, format_share_interval
lazy from tunewell.serving.share_intervals import ShareInterval


def predict_file(
    name: NameArgument,
    input_path: FileArgument,
    *,
    output_path: OutputOption,
    sheet: SheetOption = None,
    has_header: HeaderOption = None,
    input_columns: InputColumnsOption = None,
) -> None:
    """Answer every row of a sheet. If it is stopped, the same command goes on from there."""
    read_options = build_read_options(sheet, input_columns, has_header=has_header)
    with open_workspace() as workspace:
        result = workspace.predictions.predict_file(name, input_path, output_path, create_job(workspace), read_options)
    if result.notice:
        print_message(result.notice)
    print_result(
        result, f"Saved {output_path}: {result.row_count:,} rows, of which {result.review_count:,} need review."
    )


def show_counts(
    name: NameArgument,
    *,
    run_id: Annotated[
        str | None, typer.Option("--run", metavar="ID", help="The run to count. By default, the newest finished one.")
    ] = None,
) -> None:
    """Show the count and share of each label in a run, with corrections, intervals and the change."""
    with open_workspace() as workspace:
        result = workspace.results.summarize_counts(name, run_id)
    lines = [
        f"{result.trend[-1].title} (run {result.run_id}): {result.row_count:,} rows counted.",
        f"{'Rows':>9}  Share  95% interval  Change  Label",
        *map(_format_label_count, result.labels),
    ]
    if result.unanswered_count:
        lines.append(f"Rows without an answer: {result.unanswered_count:,}.")
    if result.hidden_count:
        lines.append(f"Spot checks that are not counted until they are reviewed: {result.hidden_count:,}.")
    print_result(result, *lines)


def update_review_target(
    name: NameArgument,
    *,
    target_percent: Annotated[
        float | None,
        typer.Option("--right", min=1, max=99.9, metavar="PERCENT", help="Of the rows not sent to review."),
    ] = None,
    marked_labels: Annotated[
        list[str] | None,
        typer.Option(
            "--mark", metavar="LABEL", help="A label that must not be missed. Repeatable; replaces the marked labels."
        ),
    ] = None,
    clear_marks: Annotated[bool, typer.Option("--unmark", help="Clear the marked labels.")] = False,
) -> None:
    """Set how many answers must be right, and which labels must not be missed. With no option, show both."""
    if marked_labels and clear_marks:
        raise typer.BadParameter("pass --mark or --unmark, not both.")
    if clear_marks:
        marked_labels = []
    target = None if target_percent is None else target_percent / 100
    with open_workspace() as workspace:
        job = create_job(workspace)
        result = workspace.reviews.update_review_target(name, job, target=target, marked_labels=marked_labels)
    if result.operating_point:
        lines = [f"About {1 - result.operating_point.share:.0%} of rows will need review."]
    else:
        lines = ["That is out of reach, so every row will need review."]
    if result.marked_labels:
        lines.append(f"Not to be missed: {', '.join(result.marked_labels)}.")
    print_result(result, *lines)


def _format_label_count(result: LabelCountResult) -> str:
    low, high = result.low, result.high
    interval = "-" if low is None or high is None else format_share_interval(ShareInterval(low, high))
    change = "-" if result.change is None else format_share_change(result.change)
    return f"{result.count:>9,}  {format_share(result.share):>5}  {interval:>12}  {change:>6}  {result.label}"
