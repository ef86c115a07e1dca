"""Filtering and sorting the rows of a run. No result depends on the prediction of a hidden spot check."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from tunewell.core.text import normalize_text
from tunewell.formats.tables.row_serialization import deserialize_row
from tunewell.serving.batch_repository import IS_HIDDEN_SQL, STATUS_SQL, BatchRepository
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.tasks.base import TaskType

_VISIBLE_ANSWER = f"iif({IS_HIDDEN_SQL}, '', coalesce(verdict, answer, ''))"
_CELL_TEXTS = "(SELECT group_concat(iif(type = 'array', value ->> 0, value), char(10)) FROM json_each(cells))"
# A formatted cell is an array whose last item is its value. A text cell that spells a number sorts as that number.
_CELL_SORT_KEY = """CASE
    WHEN json_type(cells, :path) = 'array' THEN cells -> :path ->> 3
    WHEN CAST(cells ->> :path AS NUMERIC) = cells ->> :path THEN CAST(cells ->> :path AS NUMERIC)
    ELSE nullif(cells ->> :path, '') END COLLATE NOCASE"""


class RowCategory(Enum):
    """A subset of rows. The value is its SQL condition."""

    ALL = "1"
    NEEDS_REVIEW = f"{STATUS_SQL} = 'needs-review' AND NOT ({IS_HIDDEN_SQL})"
    HIDDEN_SPOT_CHECKS = IS_HIDDEN_SQL
    REVIEWED = f"{STATUS_SQL} = 'reviewed'"
    CORRECTED = "verdict IS NOT NULL AND verdict IS NOT answer"


class ResultColumn(Enum):
    """A column that is not part of the user's table. The value is its SQL sort key."""

    POSITION = "position"
    ANSWER = f"nullif({_VISIBLE_ANSWER}, '') COLLATE NOCASE"
    STATUS = f"""CASE WHEN {IS_HIDDEN_SQL} THEN -1 WHEN {STATUS_SQL} = 'reviewed' THEN 3
        ELSE ({STATUS_SQL} != 'needs-review') + coalesce(confidence, 0) END"""


@dataclass(frozen=True, kw_only=True)
class RowQuery:
    search_text: str = ""
    """Matched against every cell and the answer, ignoring case."""
    label: str | None = None
    category: RowCategory = RowCategory.ALL
    sort_column: ResultColumn | int = ResultColumn.POSITION
    """An integer is an index into `BatchRun.columns`."""
    is_descending: bool = False


class RowWithCells(NamedTuple):
    row: BatchRow
    cells: list[str]


def search_positions(repository: BatchRepository, run: BatchRun, query: RowQuery, task_type: TaskType) -> list[int]:
    """Return the positions of the matching rows in sort order. Empty cells sort last."""
    conditions = ["run = :run", f"({query.category.value})"]
    if query.search_text:
        conditions.append(f"instr(casefold({_CELL_TEXTS} || char(10) || {_VISIBLE_ANSWER}), :search_text)")
    answers = []
    if query.label is not None:
        conditions.append(f"{_VISIBLE_ANSWER} IN (SELECT value FROM json_each(:answers))")
        answers = [
            answer
            for answer in repository.count_answers(run)
            if answer and normalize_text(query.label) in map(normalize_text, task_type.list_answer_labels(answer))
        ]
    sort_key = _CELL_SORT_KEY if isinstance(query.sort_column, int) else query.sort_column.value
    # The result is one array, because fetching each row would compete with the GUI thread for the GIL.
    statement = f"""
        SELECT json_group_array(position) FROM (
            SELECT position FROM sheet_rows WHERE {" AND ".join(conditions)}
            ORDER BY {sort_key} {"DESC" if query.is_descending else "ASC"} NULLS LAST, position
        )
    """
    rows = repository.query_rows(
        run,
        statement,
        search_text=query.search_text.casefold(),
        answers=json.dumps(answers),
        path=f"$[{query.sort_column}]",
    )
    positions: list[int] = json.loads(rows.fetchone()[0])
    return positions


def load_rows_with_cells(
    repository: BatchRepository, run: BatchRun, positions: Sequence[int]
) -> dict[int, RowWithCells]:
    """Return the rows at `positions` with their original cells, by position."""
    statement = """
        SELECT position, cells FROM sheet_rows
        WHERE run = :run AND position IN (SELECT value FROM json_each(:positions))
    """
    cells = dict(repository.query_rows(run, statement, positions=json.dumps(list(positions))).fetchall())
    rows = repository.get_rows(run, list(cells))
    return {row.position: RowWithCells(row, deserialize_row(cells[row.position])) for row in rows}
