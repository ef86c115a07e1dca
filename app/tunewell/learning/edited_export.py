"""Reading the corrections in an exported batch run that the user has edited in a spreadsheet program."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, get_args

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_count
from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.example import Example
from tunewell.metrics.base import Metric
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.tasks.base import TaskType
from tunewell.versioning.definition import WorkflowRecord
from tunewell.workflows.prediction import ReviewStatus
lazy from tunewell.formats.tables.table import Table, get_column_cells

_STATUSES = frozenset(get_args(ReviewStatus))
_MIN_STATUS_FRACTION = 0.5
_MIN_MATCHED_FRACTION = 0.5


class RowEdit(NamedTuple):
    """A human label for a stored row, read from a file."""

    row: BatchRow
    label: str
    is_blind: bool = False


class _RunMatch(NamedTuple):
    """The pairs of a table's row index and a stored row of one run. Better matches compare as greater."""

    rank: tuple[int, int]
    pairs: list[tuple[int, BatchRow]]


def is_export(table: Table) -> bool:
    """Return whether `table` has the result columns of an export, whose answers are mostly predictions."""
    status_index = _find_result_column(table, "status")
    if status_index is None or _find_result_column(table, "answer") is None:
        return False
    cells = get_column_cells(table.get_data_rows(), status_index)
    return sum(normalize_text(cell) in _STATUSES for cell in cells) > _MIN_STATUS_FRACTION * len(cells)


def find_row_edits(
    table: Table,
    file_name: str,
    record: WorkflowRecord,
    known_labels: Collection[str],
    batch_repository: BatchRepository,
) -> tuple[list[RowEdit], list[str]]:
    """Return the rows whose answer was changed, or whose status was set to "reviewed", and notes for the user.

    Rows are matched by content, so they may have been sorted or deleted. Raises `InvalidInputError` if no stored run
    has most of them, because an edit could then not be told from a prediction.
    """
    task_type = record.draft.task.task_type
    runs = [run for run in batch_repository.list_runs(record) if run.config is not None]
    matches = [_match_run(table, run, batch_repository) for run in runs]
    pairs = max(matches, key=lambda match: match.rank).pairs if matches else []
    if len(pairs) <= _MIN_MATCHED_FRACTION * len(table.get_data_rows()):
        raise InvalidInputError(
            f"{file_name} is a saved result, but “{record.name}” does not have the sheet that it was saved from, so "
            "your edits cannot be told from its own answers. To learn from every row, delete the column “status”.",
            code="export_run_not_found",
            file_name=file_name,
        )
    edits = []
    invalid_count = 0
    for index, row in pairs:
        label = _read_edited_label(table, table.rows[index], row, task_type)
        if label and task_type.validate_example(Example(input=row.input, expected=label)):
            invalid_count += 1
        elif label:
            edits.append(RowEdit(row, label))
    notes = [f"{file_name} is a saved result, so only the {format_count(len(edits), 'row')} that you changed are used."]
    if invalid_count:
        notes.append(f"{format_count(invalid_count, 'changed row')} left out, with an answer that is not of this kind.")
    if unmatched_count := len(table.get_data_rows()) - len(pairs):
        notes.append(f"{format_count(unmatched_count, 'row')} left out, with no input that Tunewell answered.")
    labels = task_type.normalize_answers([edit.label for edit in edits], known_labels)
    return [edit._replace(label=label) for edit, label in zip(edits, labels, strict=True)], notes


def _find_result_column(table: Table, name: str) -> int | None:
    """Return the last column called `name`. An export adds a number to a name that the source has."""
    pattern = re.compile(rf"{re.escape(normalize_text(name))}( \((\d+|field)\))?")
    indices = [index for index, column in enumerate(table.columns) if pattern.fullmatch(normalize_text(column))]
    return indices[-1] if indices else None


def _match_run(table: Table, run: BatchRun, batch_repository: BatchRepository) -> _RunMatch:
    """Pair each row of `table` with a row of `run` that has the same cells in the input columns."""
    stored_table = batch_repository.load_table(run)
    stored_rows = [row for row in batch_repository.list_rows(run) if row.input and row.status]
    columns = _find_input_columns(stored_table, stored_rows, table)
    if not columns:
        return _RunMatch((0, 0), [])
    rows_by_key = defaultdict(list)
    for row in reversed(stored_rows):
        rows_by_key[tuple(normalize_text(stored_table.rows[row.position][index]) for index in columns)].append(row)
    pairs = []
    for table_index, cells in enumerate(table.rows):
        if candidates := rows_by_key[tuple(normalize_text(cells[index]) for index in columns.values())]:
            pairs.append((table_index, candidates.pop()))
    answer_index = _find_result_column(table, "answer")
    assert answer_index is not None
    # Several runs may have the same rows. The exported one agrees with the file most often.
    agreement_count = sum(table.rows[index][answer_index] in (row.answer, row.human_label) for index, row in pairs)
    return _RunMatch((len(pairs), agreement_count), pairs)


def _find_input_columns(stored_table: Table, stored_rows: Sequence[BatchRow], table: Table) -> Mapping[int, int]:
    """Map each stored column that `table` has, and whose cells are part of the inputs, to its index in `table`."""
    table_indices = {normalize_text(name): index for index, name in enumerate(table.columns)}
    columns = {}
    for index, name in enumerate(stored_table.columns):
        if normalize_text(name) not in table_indices:
            continue
        cells = ((stored_table.rows[row.position][index], row.input) for row in stored_rows)
        if all(normalize_text(cell) in normalize_text(text) for cell, text in cells):
            columns[index] = table_indices[normalize_text(name)]
    return {index: columns[index] for index in columns if get_column_cells(stored_table.rows, index)}


def _read_edited_label(table: Table, cells: Sequence[str], row: BatchRow, task_type: TaskType) -> str | None:
    """Return the label that the user entered or accepted in `cells`, or None if they did neither."""

    def read_cell(name: str) -> str:
        index = _find_result_column(table, name)
        return "" if index is None else cells[index].strip()

    def is_unchanged(answer: str) -> bool:
        # The row may have been labeled in the window after the export.
        stored_answers = filter(None, (row.answer, row.human_label))
        return any(
            answer == stored or Metric.is_correct(task_type.score_answer(stored, answer)) for stored in stored_answers
        )

    answer = read_cell("answer")
    if not answer and task_type.allows_empty_answer and (row.answer or row.human_label):
        answer = ABSENT_ANSWER
    if task_type.exported_column_names and is_unchanged(answer):
        names = [name for name in task_type.exported_column_names if _find_result_column(table, name) is not None]
        answer = task_type.apply_column_edits(answer, {name: read_cell(name) for name in names})
    if answer and not is_unchanged(answer):
        return answer
    is_accepted = normalize_text(read_cell("status")) == "reviewed" and row.status != "reviewed"
    return row.answer if answer and is_accepted else None
