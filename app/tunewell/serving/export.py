"""Exporting a batch run: every original row and column, followed by the result columns."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tunewell.core.errors import InvalidStateError
from tunewell.core.formatting import format_count
from tunewell.core.text import normalize_text
from tunewell.datasets.catalog import Catalog
from tunewell.formats.tables.column_names import get_unique_name
from tunewell.formats.tables.writer import check_destination, write_table
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.tasks.base import TaskType

type _ResultColumns = dict[str, list[str | float | None]]


def export_batch_run(
    batch_repository: BatchRepository, run: BatchRun, task_type: TaskType, path: Path, catalog: Catalog | None = None
) -> None:
    """Write the finished `run` to `path`. A human label replaces its row's prediction.

    With a `catalog`, a column has the title of each answer's entry.

    The caller must have authorized the write. The file contains every prediction, so unlabeled spot checks are
    marked as revealed.
    """
    remaining_count = run.row_count - run.completed_count
    if remaining_count > 0:
        raise InvalidStateError(
            f"{format_count(remaining_count, 'row')} of {run.title} have no answer yet. Resume it first.",
            code="batch_run_incomplete",
            run_id=run.id,
            remaining_count=remaining_count,
        )
    check_destination(path, run.source)
    answers_digest = batch_repository.compute_answers_digest(run)
    rows = batch_repository.list_rows(run)
    columns = _build_result_columns(rows, task_type, catalog)
    if task_type.is_record and (confidences := batch_repository.load_field_confidences(run)):
        columns = _add_field_confidences(columns, rows, confidences, task_type)
    write_table(path, batch_repository.load_table(run), columns)
    batch_repository.reveal_spot_checks(run)
    batch_repository.update_run(run.id, output_path=path.absolute(), output_digest=answers_digest)


def _build_result_columns(rows: Sequence[BatchRow], task_type: TaskType, catalog: Catalog | None) -> _ResultColumns:
    answers = [row.human_label or row.answer or "" for row in rows]
    columns: _ResultColumns = {
        "answer": list(task_type.convert_to_cells(answers)),
        "confidence": [None if _is_edited(row) else row.confidence for row in rows],
        "status": [row.status for row in rows],
    }
    if any(row.human_label for row in rows):
        columns["reviewed"] = [_describe_review(row) for row in rows]
    if task_type.exported_column_names:
        field_values = [task_type.split_exported_columns(answer) for answer in answers]
        reserved_names = set(columns)
        for field_name in task_type.exported_column_names:
            column_name = f"{field_name} (field)" if field_name in reserved_names else field_name
            cells = [values[field_name] for values in field_values]
            columns[column_name] = list(task_type.convert_exported_column(field_name, cells))
    if catalog:
        columns["entry"] = [entry.title if entry else "" for entry in map(catalog.find_entry, answers)]
    # Last, so that the other columns keep their positions and names for programs that read them.
    reason_column_name = "reason (review)" if "reason" in columns else "reason"
    columns[reason_column_name] = [row.reason for row in rows]
    return columns


def _add_field_confidences(
    columns: _ResultColumns,
    rows: Sequence[BatchRow],
    confidences_by_position: Mapping[int, Mapping[str, float]],
    task_type: TaskType,
) -> _ResultColumns:
    """Return `columns` followed by the confidences of each field. An edited row has none."""
    confidences = [{} if _is_edited(row) else confidences_by_position.get(row.position, {}) for row in rows]
    added_columns: _ResultColumns = {}
    used_names = set(map(normalize_text, columns))
    for name in task_type.field_names:
        added_columns[get_unique_name(f"{name} confidence", used_names)] = [row.get(name) for row in confidences]
    return columns | added_columns


def _is_edited(row: BatchRow) -> bool:
    """Return whether the user changed the predicted text.

    This is not correctness, which only the metric defines: a change of letter case is an edit that it may ignore.
    """
    return row.human_label is not None and row.human_label != row.answer


def _describe_review(row: BatchRow) -> str | None:
    if row.human_label is None:
        return None
    return "corrected" if _is_edited(row) else "accepted"
