"""Reading a table for a preview, in which the user can correct the inferred input and answer columns."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tunewell.core.errors import TunewellError
from tunewell.datasets.catalog_loading import select_matching_columns
from tunewell.datasets.example import Example
from tunewell.datasets.from_table import LoadedExamples, build_input_text, read_examples
from tunewell.formats.errors import ColumnSelectionError
from tunewell.formats.tables.column_inference import (
    AmbiguityReason,
    AmbiguousColumnsError,
    ColumnSelection,
    infer_columns,
    infer_input_columns,
)
from tunewell.formats.tables.column_names import ColumnRole, contains_digit
from tunewell.formats.tables.column_profiles import profile_columns
from tunewell.formats.tables.reader import parse_pasted, read_table
from tunewell.formats.tables.table import Table

type TableSource = Path | str
"""A file, or pasted text."""

_NO_ANSWER_REASONS = (AmbiguityReason.NO_CANDIDATE, AmbiguityReason.NAMED_COLUMN_EMPTY)
_NO_ANSWER_ERROR_CODES = ("answer_column_not_found", "only_one_filled_column")
_MIN_IDENTIFIER_FRACTION = 0.9


@dataclass(frozen=True)
class ImportedTable:
    """A table with a selection of columns."""

    source: TableSource
    table: Table
    columns: ColumnSelection
    loaded_examples: LoadedExamples | None = None
    """None unless both an input column and an answer column are selected."""
    column_error: TunewellError | None = None
    """Why `columns` is only a guess."""
    allows_empty_answers: bool = False

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @property
    def lacks_answer_column(self) -> bool:
        """Whether `column_error` says only that the table has no answers."""
        return self.column_error is not None and self.column_error.code in _NO_ANSWER_ERROR_CODES

    @property
    def title(self) -> str:
        return self.path.name if self.path else "pasted rows"

    @property
    def examples(self) -> Sequence[Example]:
        return self.loaded_examples.examples if self.loaded_examples else []

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(self.table.columns[index] for index in self.columns.inputs)

    @property
    def answer_names(self) -> tuple[str, ...]:
        return tuple(self.table.columns[index] for index in self.columns.answers)

    def list_inputs(self) -> list[str]:
        """Return the input text of every data row, whether or not it has an answer."""
        return [build_input_text(self.table, cells, self.columns.inputs) for cells in self.table.get_data_rows()]

    def needs_confirmation(self, expected_input_names: Sequence[str]) -> bool:
        """Return whether the user must check the preview: it has an error or a note, or other input columns."""
        has_warning = self.column_error is not None or bool(self.table.notes)
        return has_warning or self.input_names != tuple(expected_input_names)

    def toggle_column(self, index: int, *, is_answer: bool) -> ImportedTable:
        """Select or deselect the column at `index` as an answer, or as an input. A column is never both."""
        inputs = set(self.columns.inputs)
        answers = set(self.columns.answers)
        if is_answer:
            answers ^= {index}
            inputs.discard(index)
        else:
            inputs ^= {index}
            answers.discard(index)
        return self.select_columns(ColumnSelection(inputs=tuple(sorted(inputs)), answers=tuple(sorted(answers))))

    def select_columns(self, columns: ColumnSelection) -> ImportedTable:
        loaded_examples = _load_examples(self.table, columns, allows_empty_answers=self.allows_empty_answers)
        return replace(self, columns=columns, loaded_examples=loaded_examples, column_error=None)

    def select_catalog_answers(self, catalog_path: Path) -> ImportedTable:
        """Select the column that has the ids of the catalog at `catalog_path`, if there is one."""
        with suppress(TunewellError):  # The proposal reports a catalog that cannot be read.
            if columns := select_matching_columns(self.table, catalog_path, self.columns.inputs):
                return self.select_columns(columns)
        return self

    def reload_examples(self, *, allows_empty_answers: bool) -> ImportedTable:
        """Return the table with its empty answer cells read as answers, or as the default policy infers."""
        loaded_examples = _load_examples(self.table, self.columns, allows_empty_answers=allows_empty_answers)
        return replace(self, loaded_examples=loaded_examples, allows_empty_answers=allows_empty_answers)


def import_table(
    source: TableSource,
    known_input_columns: Sequence[str] = (),
    *,
    has_answers: bool = True,
    sheet_name: str | None = None,
    has_header: bool | None = None,
) -> ImportedTable:
    """Read `source` and infer its columns. Only an unreadable source raises; other errors become `column_error`.

    Args:
        known_input_columns: The names of the input columns of the workflow's examples.
        has_answers: Whether to look for answer columns.
        has_header: Whether the first row holds the column names. None detects it.
    """
    if isinstance(source, Path):
        table = read_table(source, sheet_name, header=has_header)
    else:
        table = parse_pasted(source, header=has_header)
    columns, column_error = _infer_selection(table, known_input_columns, has_answers=has_answers)
    try:
        loaded_examples = _load_examples(table, columns)
    except TunewellError as error:
        # The preview stays available, so that other answer columns can be selected.
        return ImportedTable(source, table, columns.copy_with(answers=()), column_error=error)
    return ImportedTable(source, table, columns, loaded_examples, column_error)


def _infer_selection(
    table: Table, known_input_columns: Sequence[str], *, has_answers: bool
) -> tuple[ColumnSelection, TunewellError | None]:
    """Return the inferred columns and None, or the best guess and the error that inference raised."""
    try:
        if has_answers:
            return _infer_example_columns(table)
        return ColumnSelection(inputs=infer_input_columns(table, known_input_columns), answers=()), None
    except TunewellError as error:
        inputs: tuple[int, ...] = (0,)
        with suppress(TunewellError):
            inputs = infer_input_columns(table, known_input_columns)
        return ColumnSelection(inputs=inputs, answers=()), error


def _infer_example_columns(table: Table) -> tuple[ColumnSelection, AmbiguousColumnsError | None]:
    """Raises `ColumnSelectionError` if no column can be the answer."""
    ambiguity = None
    try:
        columns = infer_columns(table)
    except AmbiguousColumnsError as error:
        columns, ambiguity = error.guess, error
    has_no_candidate = ambiguity is not None and ambiguity.details["reason"] in _NO_ANSWER_REASONS
    if has_no_candidate or _is_identifier_column(table, columns.answers[0], columns.inputs[0]):
        raise ColumnSelectionError("No column resembles an answer column.", code="answer_column_not_found")
    return columns, ambiguity


def _is_identifier_column(table: Table, index: int, input_index: int) -> bool:
    """Return whether the column at `index` holds row ids or timestamps, and not values to extract from the input."""
    profile = next(profile for profile in profile_columns(table) if profile.index == index)
    if profile.role is ColumnRole.ANSWER:
        return False
    if profile.is_serial:
        return True
    rows = [row for row in table.get_data_rows() if row[index].strip()]
    if sum(row[index].strip() in row[input_index] for row in rows) >= _MIN_IDENTIFIER_FRACTION * len(rows):
        return False
    is_unique = profile.distinct_fraction >= _MIN_IDENTIFIER_FRACTION
    if profile.role is ColumnRole.METADATA:
        return is_unique or profile.is_date
    return is_unique and index < input_index and all(contains_digit(row[index]) for row in rows)


def _load_examples(
    table: Table, columns: ColumnSelection, *, allows_empty_answers: bool = False
) -> LoadedExamples | None:
    if not columns.inputs or not columns.answers:
        return None
    return read_examples(table, columns, allows_empty_answers=allows_empty_answers)
