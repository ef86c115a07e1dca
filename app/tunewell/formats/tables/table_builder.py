"""Conversion of a raw grid to a rectangular table with named columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from tunewell.core.formatting import truncate_text
from tunewell.formats import limits
from tunewell.formats.errors import MalformedTableError
from tunewell.formats.list_formatting import format_row_numbers
from tunewell.formats.tables.column_names import get_unique_name, is_common_name
from tunewell.formats.tables.header_detection import find_header_candidate, is_header_at
from tunewell.formats.tables.header_rows import find_extra_header_rows, format_header_excerpt
from tunewell.formats.tables.table import (
    Grid,
    HeaderRow,
    Table,
    describe_hidden_content,
    format_column_letter,
    get_filled_cells,
    is_blank,
)

_MAX_TITLE_EXCERPT_LENGTH = 40
_SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab"}


@dataclass(frozen=True)
class _HeaderLayout:
    """The location of the header in a grid. Indices refer to `Grid.rows`, and `names` is None without a header."""

    names: list[str] | None
    body_start: int = 0
    extra_header_indices: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def build_table(grid: Grid, file_name: str, *, header: bool | None) -> Table:
    """Build the table in `grid`, whose rows are modified and reused.

    `header` says whether a row holds the column names, and None detects it. Raises `MalformedTableError` if the grid
    has no data row, a second table or a row that is too wide, and `ShapeLimitError` if it is too large.
    """
    if not grid.rows:
        raise MalformedTableError(
            f"{file_name} is empty. Choose a file or sheet that has rows in it.",
            code="table_empty",
            file_name=file_name,
        )
    layout = _locate_header(grid, file_name, header=header)
    _check_body(grid, layout, file_name)

    rows = grid.rows[layout.body_start :]
    names = [" ".join(name.split()) for name in layout.names or ()]
    _pad_rows([names, *rows])
    column_indices = _find_used_columns(names, rows)
    if len(column_indices) < len(names):
        rows = [[row[index] for index in column_indices] for row in rows]
    for grid_index in layout.extra_header_indices:
        body_index = grid_index - layout.body_start
        rows[body_index] = HeaderRow(rows[body_index])

    row_numbers = _list_row_numbers(grid, layout.body_start)
    limits.check_shape(file_name, len(row_numbers), len(column_indices))
    if len(row_numbers) > len(rows):
        rows = _insert_empty_rows(rows, grid.row_numbers[layout.body_start :], row_numbers)

    table = Table(
        columns=_assign_column_names(names, column_indices, grid.first_column),
        rows=rows,
        row_numbers=list(row_numbers),
        sheet=grid.sheet,
        sheets=grid.sheets,
        has_header=layout.names is not None,
        separator=grid.separator,
        notes=grid.notes + layout.notes,
        hidden_columns=_find_indices(column_indices, grid.hidden_columns),
        hidden_rows=_find_indices(row_numbers, grid.hidden_row_numbers),
    )
    table.notes.extend(_describe_renamed_columns([names[index] for index in column_indices], table.columns))
    if hidden_content := describe_hidden_content(table):
        table.notes.append(f"The sheet has {hidden_content}, read with the rest and kept hidden when saved.")
    return table


def _locate_header(grid: Grid, file_name: str, *, header: bool | None) -> _HeaderLayout:
    if grid.column_names is not None or header is False:
        return _HeaderLayout(grid.column_names)
    header_index = find_header_candidate(grid)
    if not header and not is_header_at(grid, header_index):
        return _HeaderLayout(names=None)
    names = grid.rows[header_index]
    extra_header_indices = find_extra_header_rows(grid, header_index, file_name)
    notes = []
    if header_index > 0:
        notes.append(_describe_title(grid, header_index))
    if header is None and not any(map(is_common_name, names)):
        excerpt = format_header_excerpt(names)
        notes.append(f'Row {grid.row_numbers[header_index]} was read as the column names ("{excerpt}").')
    if extra_header_indices:
        notes.append(_describe_extra_header_rows(grid, extra_header_indices))
    return _HeaderLayout(names, header_index + 1, extra_header_indices, notes)


def _check_body(grid: Grid, layout: _HeaderLayout, file_name: str) -> None:
    """Raise if there is no data row, or if a row of delimited text has more cells than the table has columns."""
    rows = grid.rows[layout.body_start :]
    if len(rows) == len(layout.extra_header_indices):
        raise MalformedTableError(
            f"{file_name} has column names but no rows under them. Add some rows.",
            code="table_has_only_header",
            file_name=file_name,
        )
    if not grid.separator:
        return
    column_count = len(layout.names) if layout.names else Counter(map(len, rows)).most_common(1)[0][0]
    for row, row_number in zip(rows, grid.row_numbers[layout.body_start :], strict=True):
        # An unquoted separator inside a text shifts the following cells into the wrong columns.
        if len(row) > column_count and not is_blank(row[column_count:]):
            separator_name = _SEPARATOR_NAMES.get(grid.separator, grid.separator)
            raise MalformedTableError(
                f"Row {row_number} of {file_name} has {len(row)} cells, but the table has {column_count} columns. "
                f"If a text in it contains a {separator_name}, put that text in quotation marks; "
                "otherwise give the extra column a name.",
                code="row_too_wide",
                file_name=file_name,
                row_number=row_number,
                cell_count=len(row),
                column_count=column_count,
                separator=grid.separator,
            )


def _pad_rows(rows: list[list[str]]) -> None:
    """Extend each of `rows`, in place, to the width of the widest."""
    width = max(map(len, rows))
    for row in rows:
        if len(row) < width:
            row += [""] * (width - len(row))


def _find_used_columns(names: list[str], rows: list[list[str]]) -> list[int]:
    """Return the indices of the columns that have a name or a filled cell."""
    return [index for index, name in enumerate(names) if name or any(row[index].strip() for row in rows)]


def _assign_column_names(names: list[str], column_indices: list[int], first_column: int) -> list[str]:
    """Return a unique name for each of `column_indices`. An unnamed column is named after its spreadsheet letter."""
    used_names: set[str] = set()
    unique_names = []
    for index in column_indices:
        name = names[index] or f"Column {format_column_letter(first_column + index)}"
        unique_names.append(get_unique_name(name, used_names))
    return unique_names


def _list_row_numbers(grid: Grid, body_start: int) -> Sequence[int]:
    """Return the numbers of the rows below the header, empty ones included."""
    has_header_row = body_start > 0
    first_number = grid.row_numbers[body_start - 1] + 1 if has_header_row else grid.row_numbers[0]
    if grid.record_numbers is None:
        return range(first_number, grid.row_numbers[-1] + 1)
    if not has_header_row:
        return grid.record_numbers
    return [number for number in grid.record_numbers if number >= first_number]


def _insert_empty_rows(rows: list[list[str]], row_numbers: list[int], all_numbers: Sequence[int]) -> list[list[str]]:
    """Return one row for each of `all_numbers`: the next of `rows` if it has that number, or else an empty row."""
    all_rows = []
    index = 0
    for number in all_numbers:
        if index < len(rows) and row_numbers[index] == number:
            all_rows.append(rows[index])
            index += 1
        else:
            all_rows.append([""] * len(rows[0]))
    return all_rows


def _find_indices(values: Sequence[int], selected_values: frozenset[int]) -> frozenset[int]:
    """Return the indices at which `values` has one of `selected_values`."""
    return frozenset(index for index, value in enumerate(values) if value in selected_values)


def _describe_title(grid: Grid, header_index: int) -> str:
    first_number = grid.row_numbers[0]
    last_number = grid.row_numbers[header_index - 1]
    subject = f"Row {first_number} was" if header_index == 1 else f"Rows {first_number} to {last_number} were"
    excerpt = truncate_text(get_filled_cells(grid.rows[0])[0], _MAX_TITLE_EXCERPT_LENGTH)
    return f'{subject} left out as a title ("{excerpt}").'


def _describe_extra_header_rows(grid: Grid, indices: set[int]) -> str:
    row_numbers = sorted(grid.row_numbers[index] for index in indices)
    number_list = format_row_numbers(row_numbers)
    subject = f"Row {number_list} was" if len(row_numbers) == 1 else f"Rows {number_list} were"
    return f"{subject} read as part of a header, not as data."


def _describe_renamed_columns(original_names: list[str], unique_names: list[str]) -> list[str]:
    return [
        f'More than one column is named "{original_name}", so one was renamed "{unique_name}".'
        for original_name, unique_name in zip(original_names, unique_names, strict=True)
        if original_name and original_name != unique_name
    ]
