"""`tunewell redact`."""

from pathlib import Path
from typing import Annotated

import typer

from tunewell.cli.consent import prompt_confirmation
from tunewell.cli.examples import build_read_options
from tunewell.cli.output import print_message, print_result
from tunewell.cli.parameters import ActorOption, FileArgument, HeaderOption, OutputOption, SheetOption, YesOption
from tunewell.cli.session import create_job, open_workspace
lazy from tunewell.core.formatting import format_count
lazy from tunewell.redaction.detection import Category
lazy from tunewell.redaction.plan import RedactionPlan

_CORRECTION_TERMS = "These corrections are stored on this computer, and apply to every later redaction."


def redact_file(
    path: FileArgument,
    output_path: OutputOption,
    *,
    text_columns: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="COLUMN", help="A column of text, never replaced whole. May be repeated."),
    ] = None,
    key_path: Annotated[
        Path | None, typer.Option("--key", metavar="FILE", help="Also save the original of each placeholder.")
    ] = None,
    lists_doubtful: Annotated[bool, typer.Option("--review", help="Print the doubtful terms.")] = False,
    hidden_terms: Annotated[
        list[str] | None, typer.Option("--hide", metavar="TEXT", help="Always replace this. May be repeated.")
    ] = None,
    kept_terms: Annotated[
        list[str] | None, typer.Option("--keep", metavar="TEXT", help="Never replace this. May be repeated.")
    ] = None,
    clears_corrections: Annotated[bool, typer.Option("--forget", help="First delete earlier corrections.")] = False,
    sheet: SheetOption = None,
    has_header: HeaderOption = None,
    actor: ActorOption = None,
    assume_yes: YesOption = False,
) -> None:
    """Replace the personal data in every column of a sheet with placeholders. It needs no examples."""
    decisions: dict[str, Category | None] = dict.fromkeys(kept_terms or ())
    decisions |= dict.fromkeys(hidden_terms or (), Category.OTHER)
    with open_workspace() as workspace:
        redaction = workspace.redaction
        redaction.check_output_paths(path, output_path, key_path)
        if decisions or clears_corrections:
            actor = prompt_confirmation(workspace, _CORRECTION_TERMS, actor, assume_yes=assume_yes)
            if clears_corrections:
                redaction.clear_corrections(actor)
            if decisions:
                redaction.record_corrections(decisions, actor)
        job = create_job(workspace)
        scan = redaction.scan_file(path, build_read_options(sheet, text_columns, has_header=has_header), job)
        plan = redaction.build_plan(scan, job)
        result = redaction.save_plan(plan, output_path, key_path)
    if lists_doubtful:
        _print_doubtful_terms(plan)
    lines = [f"Saved {format_count(result.row_count, 'row')} as {result.output_path}.", *result.notes]
    lines += [f"{count:>7,}  {category}" for category, count in result.counts.items()]
    if result.doubtful_count and not lists_doubtful:
        lines.append(f"--review lists {format_count(result.doubtful_count, 'doubtful term')}.")
    print_result(result, *lines)


def _print_doubtful_terms(plan: RedactionPlan) -> None:
    for finding in plan.findings:
        if finding.needs_review:
            location = f"Row {finding.row_number}" if finding.row_number else "Header"
            print_message(f"{location}: “{finding.text}” -> {finding.placeholder or 'not replaced'}")
