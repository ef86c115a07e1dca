"""Detection of a grid's header row, which may be below a title."""

from collections import Counter
from statistics import median

from tunewell.core.text import normalize_text
from tunewell.formats.tables.column_names import (
    TASK_ROLES,
    contains_digit,
    get_column_role,
    is_common_name,
    is_name_like,
)
from tunewell.formats.tables.header_rows import SAMPLE_ROW_COUNT, count_import_id_rows
from tunewell.formats.tables.table import Grid, get_column_cells, get_filled_cells

_MAX_TITLE_ROW_COUNT = 20
_MIN_NUMERIC_FRACTION = 0.8
_MAX_NON_SENTENCE_WORD_COUNT = 5
# A short name has fewer spaces than this, and the values below it are at least this many times as long.
_SHORT_NAME_SPACE_LIMIT = 2
_MIN_VALUE_TO_NAME_LENGTH_RATIO = 1.5

# Evidence that a cell is a column name (positive) or a value (negative). It is summed over a row.
_COMMON_NAME_SCORE = 3
_STRONG_NAME_SCORE = 2
_WEAK_NAME_SCORE = 1
_WEAK_VALUE_SCORE = -1
_STRONG_VALUE_SCORE = -2


def find_header_candidate(grid: Grid) -> int:
    """Return the index of the first row that is not part of a title. `is_header_at` tells whether it is a header."""
    rows = grid.rows[:SAMPLE_ROW_COUNT]
    widths = [len(get_filled_cells(row)) for row in rows]
    if _ends_with_header(rows, widths):
        return len(rows) - 1
    # Reversed, so that the lower rows win a tie.
    modal_width, _ = Counter(reversed(widths)).most_common(1)[0]
    search_count = min(_MAX_TITLE_ROW_COUNT, len(rows) - 1)
    wide_indices = [index for index in range(search_count) if 2 * widths[index] > modal_width]
    if not wide_indices:
        return 0

    def has_task_names(index: int) -> bool:
        return _has_task_column_name(rows[index]) and widths[index] >= modal_width

    first_index, *later_indices = wide_indices
    is_next_row_adjacent = grid.row_numbers[first_index + 1] == grid.row_numbers[first_index] + 1
    if has_task_names(first_index) and (widths[first_index] > 1 or is_next_row_adjacent):
        return first_index
    # A title can be as wide as the table ("Exported", "1 March"), so common names and empty rows outrank width.
    for index in later_indices:
        if widths[index] == 1:
            is_candidate = has_task_names(index) and (grid.follows_gap(index) or index == 1)
        else:
            widens_table = index == first_index + 1 and widths[index] > widths[first_index]
            is_candidate = has_task_names(index) or grid.follows_gap(index) or widens_table
        if is_candidate and _is_header(rows[index], rows[index + 1 :]) and _has_title_above(rows, index):
            return index
    return first_index


def is_header_at(grid: Grid, index: int) -> bool:
    """Return whether `grid.rows[index]` holds column names."""
    if count_import_id_rows(grid.rows, index):
        return True
    return _is_header(grid.rows[index], grid.rows[index + 1 : index + SAMPLE_ROW_COUNT])


def has_task_header(grid: Grid) -> bool:
    """Return whether the first row below any title has the common name of an input or answer column."""
    return _has_task_column_name(grid.rows[find_header_candidate(grid)])


def _has_task_column_name(row: list[str]) -> bool:
    return any(is_common_name(cell) and get_column_role(cell) in TASK_ROLES for cell in row)


def _ends_with_header(rows: list[list[str]], widths: list[int]) -> bool:
    """Return whether `rows` are a title followed by a wider header, with no data rows."""
    if not 1 < len(rows) <= _MAX_TITLE_ROW_COUNT:
        return False
    return max(widths[:-1]) < widths[-1] and all(map(is_common_name, get_filled_cells(rows[-1])))


def _has_title_above(rows: list[list[str]], header_index: int) -> bool:
    """Return whether `rows[header_index]` is clearly names, and no cell above it recurs in its column below."""
    data_cells: set[tuple[int, str]] = set()
    for row in rows[header_index + 1 :]:
        data_cells.update((index, normalize_text(cell)) for index, cell in enumerate(row) if cell.strip())
    for row in rows[:header_index]:
        if not data_cells.isdisjoint(enumerate(map(normalize_text, row))):
            return False
    header = rows[header_index]
    return _has_task_column_name(header) or all(map(is_name_like, header))


def _is_header(row: list[str], rows_below: list[list[str]]) -> bool:
    """Return whether `row` differs from `rows_below` in the ways that names differ from values."""
    if not rows_below:
        return _is_standalone_header(get_filled_cells(row))
    total_score = 0
    for index, cell in enumerate(map(str.strip, row)):
        if cell:
            total_score += _score_header_cell(cell, get_column_cells(rows_below, index))
    return total_score > 0


def _is_standalone_header(cells: list[str]) -> bool:
    """Return whether `cells` are column names, judging by their text alone."""
    if any(map(is_common_name, cells)):
        return True
    has_task_role = any(get_column_role(cell) in TASK_ROLES for cell in cells)
    return len(cells) > 1 and has_task_role and all(map(is_name_like, cells))


def _score_header_cell(cell: str, values: list[str]) -> int:
    """Score the evidence that `cell` is the name of the column whose filled cells are `values`."""
    value_counts = Counter(map(normalize_text, values))
    occurrence_count = value_counts[normalize_text(cell)]
    is_categorical = 2 * len(value_counts) <= len(values)
    if is_common_name(cell):
        # A label such as "Complaint" or "Question" is also a common name.
        is_label = is_categorical and occurrence_count > 1
        return _WEAK_VALUE_SCORE if is_label else _COMMON_NAME_SCORE
    if not values:
        return _WEAK_NAME_SCORE
    if occurrence_count:
        return _STRONG_VALUE_SCORE
    numeric_count = sum(contains_digit(value) and " " not in value for value in values)
    if numeric_count >= _MIN_NUMERIC_FRACTION * len(values):
        return _WEAK_VALUE_SCORE if contains_digit(cell) else _STRONG_NAME_SCORE
    if is_categorical:
        return _WEAK_NAME_SCORE
    if len(cell.split()) > _MAX_NON_SENTENCE_WORD_COUNT or cell.endswith((".", "!")):
        return _WEAK_VALUE_SCORE
    return _WEAK_NAME_SCORE if _is_short_name(cell, values) else 0


def _is_short_name(cell: str, values: list[str]) -> bool:
    if not is_name_like(cell) or cell.count(" ") >= _SHORT_NAME_SPACE_LIMIT:
        return False
    return _MIN_VALUE_TO_NAME_LENGTH_RATIO * len(cell) <= median(map(len, values))
