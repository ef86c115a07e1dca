"""Selection of the worksheet that holds the data, as opposed to documentation of it."""

import re
from collections.abc import Iterable
from itertools import zip_longest

from tunewell.core.text import normalize_text
from tunewell.formats.tables.header_detection import has_task_header
from tunewell.formats.tables.table import Grid, get_filled_cells

_DOCUMENTATION_NAME = re.compile(
    r"\b(notes?|read ?me|instructions?|about|cover|info|help|how to|guide(lines?)?|key|legend|glossary|definitions"
    r"|codebook|dictionary|lookups?|contents|summary|hinweise|anleitung|notas|instrucciones|lisez.moi)\b"
)
_MAX_NOTES_ROW_COUNT = 15
_MAX_GLOSSARY_ROW_COUNT = 200
# A data sheet has at least this many times as many rows as a sheet of notes about it.
_MIN_ROW_COUNT_RATIO = 3
_SAMPLE_ROW_COUNT = 1000


def select_data_sheet(grids: Iterable[Grid]) -> Grid:
    """Return the first grid that has a task header and documents no other grid, or else the longest.

    `grids` is consumed only until one is clearly data. The result is an empty grid if none has rows.
    """
    candidates = []
    for grid in grids:
        if grid.rows:
            candidates.append(grid)
            if _is_clearly_data(grid):
                break
    data_grids = [grid for grid in candidates if not _documents_any(grid, candidates)]
    for grid in data_grids:
        if _has_task_rows(grid):
            return grid
    return max(data_grids or candidates, key=lambda grid: len(grid.rows), default=Grid())


def _has_task_rows(grid: Grid) -> bool:
    return len(grid.rows) > 1 and has_task_header(grid)


def _has_documentation_name(grid: Grid) -> bool:
    sheet_name = normalize_text(grid.sheet or "").replace("_", " ")
    return bool(_DOCUMENTATION_NAME.search(sheet_name))


def _is_clearly_data(grid: Grid) -> bool:
    if len(grid.rows) <= _MAX_NOTES_ROW_COUNT or _has_documentation_name(grid) or not _has_task_rows(grid):
        return False
    return len(grid.rows) > _MAX_GLOSSARY_ROW_COUNT or any(map(_is_categorical, _sample_columns(grid)))


def _documents_any(grid: Grid, grids: list[Grid]) -> bool:
    return any(_is_documentation(grid, other) for other in grids if other is not grid)


def _is_documentation(grid: Grid, other: Grid) -> bool:
    """Return whether `grid` is notes, a data dictionary or a label glossary for `other`."""
    if len(grid.rows) > _MAX_GLOSSARY_ROW_COUNT or _normalize_row(grid.rows[0]) == _normalize_row(other.rows[0]):
        return False
    if _has_documentation_name(grid) != _has_documentation_name(other):
        return _has_documentation_name(grid) and (_has_task_rows(other) or len(other.rows) > len(grid.rows))
    columns = _sample_columns(grid)
    if any(map(_is_categorical, columns)):
        return False
    is_much_shorter = _MIN_ROW_COUNT_RATIO * len(grid.rows) <= len(other.rows)
    if is_much_shorter and len(grid.rows) <= _MAX_NOTES_ROW_COUNT:
        return True
    return _defines_terms(columns, other)


def _defines_terms(columns: list[list[str]], other: Grid) -> bool:
    """Return whether one of `columns` lists all column names of `other`, or all labels of one of its columns."""
    term_sets = [set(column) for column in _sample_columns(other) if _is_categorical(column)]
    term_sets.append(set(_normalize_row(get_filled_cells(other.rows[0]))))
    return any(len(terms) > 1 and terms.issubset(column) for terms in term_sets for column in columns)


def _normalize_row(cells: list[str]) -> list[str]:
    return [normalize_text(cell) for cell in cells]


def _sample_columns(grid: Grid) -> list[list[str]]:
    """Return the normalized, filled cells of each column below the first row."""
    columns = zip_longest(*grid.rows[1:_SAMPLE_ROW_COUNT], fillvalue="")
    return [[normalize_text(cell) for cell in column if cell.strip()] for column in columns]


def _is_categorical(column: list[str]) -> bool:
    """Return whether the values of `column` occur at least twice on average."""
    return 0 < 2 * len(set(column)) <= len(column)
