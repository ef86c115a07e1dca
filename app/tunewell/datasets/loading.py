"""Loading of the examples in a file."""

from pathlib import Path

from tunewell.core.model import FrozenModel
from tunewell.datasets.from_table import LoadedExamples, read_examples
from tunewell.formats.errors import MalformedTableError
from tunewell.formats.tables.column_inference import ColumnSelection, find_column, infer_columns
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.table import Table


class TableReadOptions(FrozenModel):
    """The user's choices for reading a file of examples. An option that is None or empty is inferred.

    Attributes:
        sheet: The name of the worksheet.
        header: Whether a row holds the column names.
        inputs: The names of the input columns.
        answers: The names of the answer columns.
        allows_empty_answers: Whether the task type is known to take an empty cell as an answer.
    """

    sheet: str | None = None
    header: bool | None = None
    inputs: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    allows_empty_answers: bool = False


def load_examples(path: Path, options: TableReadOptions | None = None) -> tuple[LoadedExamples, tuple[str, ...]]:
    """Return the examples in the file at `path`, and the names of their input columns.

    Raises the errors of `read_table`, `infer_columns` and `read_examples`, and `MalformedTableError` if the file has
    no example.
    """
    options = options or TableReadOptions()
    return read_table_examples(read_table(path, options.sheet, header=options.header), path.name, options)


def read_table_examples(
    table: Table, file_name: str, options: TableReadOptions
) -> tuple[LoadedExamples, tuple[str, ...]]:
    """Like `load_examples`, for a table that has been read."""
    columns = _resolve_columns(table, options)
    loaded_examples = read_examples(table, columns, allows_empty_answers=options.allows_empty_answers)
    if not loaded_examples.examples:
        raise MalformedTableError(
            f"{file_name} has no examples: no row has both an input and an answer.",
            code="table_has_no_examples",
            file_name=file_name,
        )
    input_names = tuple(table.columns[index] for index in columns.inputs)
    return loaded_examples, input_names


def _resolve_columns(table: Table, options: TableReadOptions) -> ColumnSelection:
    """Look up the columns that `options` names, and infer the inputs or answers that it omits."""
    inputs = tuple(find_column(table, name) for name in options.inputs)
    answers = tuple(find_column(table, name) for name in options.answers)
    if inputs and answers:
        return ColumnSelection(inputs=inputs, answers=answers)
    named_indices = inputs + answers
    other_indices = tuple(index for index in range(len(table.columns)) if index not in named_indices)
    # If the user named all columns but one, that one has the other role, unless it is hidden.
    if named_indices and len(other_indices) == 1 and other_indices[0] not in table.hidden_columns:
        return ColumnSelection(inputs=inputs or other_indices, answers=answers or other_indices)
    inferred_columns = infer_columns(table)
    return ColumnSelection(inputs=inputs or inferred_columns.inputs, answers=answers or inferred_columns.answers)
