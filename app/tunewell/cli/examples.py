"""`tunewell examples`."""

from tunewell.cli.output import print_result
from tunewell.cli.parameters import AnswerColumnsOption, FileArgument, HeaderOption, InputColumnsOption, SheetOption
lazy from tunewell.application.results.workflows import ExampleTableResult
lazy from tunewell.core.formatting import format_count, truncate_text
lazy from tunewell.datasets.loading import TableReadOptions, load_examples
lazy from tunewell.versioning.creation import format_skipped_rows


def build_read_options(
    sheet: str | None,
    input_columns: list[str] | None,
    answer_columns: list[str] | None = None,
    *,
    has_header: bool | None,
) -> TableReadOptions:
    """Combine the options of a command that reads a table."""
    return TableReadOptions(
        sheet=sheet, header=has_header, inputs=tuple(input_columns or ()), answers=tuple(answer_columns or ())
    )


def show_examples(
    path: FileArgument,
    *,
    sheet: SheetOption = None,
    has_header: HeaderOption = None,
    input_columns: InputColumnsOption = None,
    answer_columns: AnswerColumnsOption = None,
) -> None:
    """Show a sheet as a workflow would read it."""
    loaded_examples, _ = load_examples(
        path, build_read_options(sheet, input_columns, answer_columns, has_header=has_header)
    )
    lines = [
        f"{truncate_text(example.input)}  ->  {truncate_text(example.expected)}" for example in loaded_examples.examples
    ]
    lines.append(f"{format_count(len(loaded_examples.examples), 'example')}.")
    print_result(
        ExampleTableResult.from_attributes(loaded_examples),
        *lines,
        *format_skipped_rows(loaded_examples),
        *loaded_examples.notes,
    )
