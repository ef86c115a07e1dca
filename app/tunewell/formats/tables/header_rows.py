"""Detection of header rows below the first: the rest of a multi-row header, and the headers of stacked tables."""

import re
from collections.abc import Iterator, Sequence

from tunewell.core.formatting import truncate_text
from tunewell.core.text import normalize_text
from tunewell.formats.errors import MalformedTableError
from tunewell.formats.tables.column_names import is_common_name, is_name_like
from tunewell.formats.tables.table import Grid, get_column_cells, get_filled_cells

SAMPLE_ROW_COUNT = 300
"""The number of rows that a header candidate is compared with."""

_MAX_EXTRA_HEADER_ROW_COUNT = 3
_MAX_INTERIOR_TITLE_ROW_COUNT = 3
_MIN_TABLE_DATA_ROW_COUNT = 2
_MAX_HEADER_EXCERPT_LENGTH = 60
# A column is typed if it has this many values, and this fraction of its values, that match `_TYPED_VALUE`.
_MIN_TYPED_CELL_COUNT = 3
_MIN_TYPED_FRACTION = 0.9
_MIN_HEADER_SCORE = 2
# Qualtrics ends its header with a row of these objects.
_IMPORT_ID = re.compile(r'\{\s*"ImportId"\s*:')
# SurveyMonkey puts these in a second header row, under the questions.
_SUBHEADINGS = ("response", "open-ended response")
_MISSING_VALUES = ("n/a", "na", "none", "null", "unknown", "not stated", "tbc", "tbd")
_NAME_DECORATION = re.compile(r"\(.*\)|\[.*\]|[\W_]")
# A number, code, date or timestamp: one or two tokens that each contain a digit.
_TYPED_VALUE = re.compile(r"\S*\d\S*(?: \S*\d\S*)?")


def count_import_id_rows(rows: list[list[str]], header_index: int) -> int:
    """Count the rows after `header_index` up to and including a row of import IDs. Return 0 if there is none."""
    following_rows = rows[header_index + 1 : header_index + 1 + _MAX_EXTRA_HEADER_ROW_COUNT]
    for row_count, row in enumerate(following_rows, start=1):
        if all(map(_IMPORT_ID.match, get_filled_cells(row))):
            return row_count
    return 0


def find_extra_header_rows(grid: Grid, header_index: int, file_name: str) -> set[int]:
    """Return the indices of the header and title rows below `header_index`.

    Raises `MalformedTableError` if the grid has a second table with different columns.
    """
    _check_title_rows(grid, header_index, file_name)
    first_data_index = header_index + 1 + _count_continuation_rows(grid.rows, header_index)
    indices = set(range(header_index + 1, first_data_index))
    for index in _find_repeated_headers(grid, header_index, first_data_index, file_name):
        indices.add(index)
        indices.update(_find_interior_title(grid, index, first_data_index))
    return indices


def format_header_excerpt(row: list[str]) -> str:
    """Format the filled cells of a header row for a message."""
    return truncate_text(", ".join(get_filled_cells(row)), _MAX_HEADER_EXCERPT_LENGTH)


def _count_continuation_rows(rows: list[list[str]], header_index: int) -> int:
    """Count the rows directly below `header_index` that belong to a multi-row header."""
    if row_count := count_import_id_rows(rows, header_index):
        return row_count
    for row_count in range(_MAX_EXTRA_HEADER_ROW_COUNT):
        index = header_index + 1 + row_count
        rows_below = rows[index + 1 : index + SAMPLE_ROW_COUNT]
        if not rows_below or not _is_header_continuation(rows[header_index], rows[index], rows_below):
            return row_count
    return _MAX_EXTRA_HEADER_ROW_COUNT


def _is_header_continuation(header: list[str], row: list[str], rows_below: list[list[str]]) -> bool:
    """Return whether `row` describes the columns. One cell that matches its column's values makes it a data row."""
    name_score = 0
    type_mismatch_count = 0
    for index, cell in enumerate(map(normalize_text, row)):
        if not cell:
            continue
        values = _get_normalized_column(rows_below, index)
        is_typed = _is_typed_column(values)
        if cell in values or (is_typed and _TYPED_VALUE.search(cell)):
            return False
        column_name = header[index] if index < len(header) else ""
        if cell in _SUBHEADINGS or _restates_name(cell, column_name):
            name_score += _MIN_HEADER_SCORE
        elif is_common_name(cell):
            name_score += 1
        elif is_typed and cell not in _MISSING_VALUES:
            type_mismatch_count += 1
    return name_score > 0 and name_score + type_mismatch_count >= _MIN_HEADER_SCORE


def _is_typed_column(values: list[str]) -> bool:
    typed_count = sum(bool(_TYPED_VALUE.fullmatch(value)) for value in values)
    return typed_count >= max(_MIN_TYPED_CELL_COUNT, _MIN_TYPED_FRACTION * len(values))


def _restates_name(normalized_cell: str, column_name: str) -> bool:
    """Return whether the two are equal apart from punctuation, spaces and bracketed text."""
    bare_name = _NAME_DECORATION.sub("", normalize_text(column_name))
    return bool(bare_name) and bare_name == _NAME_DECORATION.sub("", normalized_cell)


def _find_repeated_headers(grid: Grid, header_index: int, first_data_index: int, file_name: str) -> Iterator[int]:
    """Yield the index of each row that repeats the header. Raise at a header with different columns."""
    header = grid.rows[header_index]
    header_cells = _get_normalized_cells(header)
    header_names = set(header_cells.values())
    # One more character allows for a byte-order mark.
    max_name_length = max(map(len, header)) + 1
    sample_rows = grid.rows[first_data_index : first_data_index + SAMPLE_ROW_COUNT]
    for index in range(first_data_index, len(grid.rows)):
        row = grid.rows[index]
        follows_gap = grid.follows_gap(index) or bool(_find_interior_title(grid, index, first_data_index))
        # The length test skips the normalization of most rows.
        if not follows_gap and max(map(len, map(str.strip, row))) > max_name_length:
            continue
        cells = _get_normalized_cells(row)
        if cells == header_cells:
            yield index
        elif len(cells) > 1 and index + 1 < len(grid.rows):
            is_reordered = set(cells.values()) == header_names
            if is_reordered or (follows_gap and _is_different_header(row, header_names, sample_rows)):
                raise _build_second_table_error(grid, index, file_name)


def _is_different_header(row: list[str], header_names: set[str], sample_rows: list[list[str]]) -> bool:
    """Return whether `row` looks like column names, none of which is a value of its column in `sample_rows`."""
    cells = _get_normalized_cells(row)
    known_name_count = sum(is_common_name(cell) or cell in header_names for cell in cells.values())
    if 2 * known_name_count < len(cells) or not all(map(is_name_like, cells.values())):
        return False
    other_rows = [sample_row for sample_row in sample_rows if sample_row is not row]
    return not any(cell in _get_normalized_column(other_rows, index) for index, cell in cells.items())


def _check_title_rows(grid: Grid, header_index: int, file_name: str) -> None:
    """Raise if the rows above `header_index` are a narrower table, which would otherwise be dropped as a title."""
    for index in range(header_index - _MIN_TABLE_DATA_ROW_COUNT):
        cells = _get_normalized_cells(grid.rows[index])
        rows_below = grid.rows[index + 1 : index + 1 + _MIN_TABLE_DATA_ROW_COUNT]
        has_data_rows = all(_get_normalized_cells(row).keys() == cells.keys() for row in rows_below)
        if len(cells) > 1 and has_data_rows and all(map(is_common_name, cells.values())):
            raise _build_second_table_error(grid, header_index, file_name)


def _find_interior_title(grid: Grid, header_index: int, first_data_index: int) -> Sequence[int]:
    """Return the indices of the single-cell rows between an empty row and the multi-cell row at `header_index`."""
    stop_index = max(first_data_index, header_index - 1 - _MAX_INTERIOR_TITLE_ROW_COUNT)
    for index in range(header_index - 1, stop_index, -1):
        if _count_nonempty_cells(grid.rows[index]) > 1 or _count_nonempty_cells(grid.rows[header_index]) == 1:
            break
        if grid.follows_gap(index):
            return range(index, header_index)
    return ()


def _count_nonempty_cells(row: list[str]) -> int:
    return len(row) - row.count("")


def _get_normalized_cells(row: list[str]) -> dict[int, str]:
    """Return the normalized text of each filled cell, by column index."""
    # Concatenated files keep the byte-order mark of each part.
    return {index: normalize_text(cell.lstrip("\ufeff")) for index, cell in enumerate(row) if cell.strip()}


def _get_normalized_column(rows: list[list[str]], index: int) -> list[str]:
    return [normalize_text(cell) for cell in get_column_cells(rows, index)]


def _build_second_table_error(grid: Grid, index: int, file_name: str) -> MalformedTableError:
    row_number = grid.row_numbers[index]
    excerpt = format_header_excerpt(grid.rows[index])
    return MalformedTableError(
        f'Row {row_number} of {file_name} starts a second table with other columns ("{excerpt}"). '
        "Move each table to its own sheet or file.",
        code="multiple_tables",
        file_name=file_name,
        row_number=row_number,
    )
