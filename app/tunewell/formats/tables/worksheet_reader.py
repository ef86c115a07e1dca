"""Conversion of one worksheet, as calamine loads it, to a grid of display texts."""

from collections.abc import Sequence
from datetime import date, time, timedelta

lazy from python_calamine import CalamineSheet, CalamineWorkbook, CellError

from tunewell.core.formatting import format_count
from tunewell.formats import limits
from tunewell.formats.tables.number_formats import format_cell_value
from tunewell.formats.tables.sheet_metadata import MAX_SHEET_ROWS, CellPosition, SheetMetadata
from tunewell.formats.tables.table import CellValue, Grid, UncalculatedFormula, format_cell_reference, is_blank

# The non-empty rows of a worksheet, by row index.
type _SparseRows = dict[int, list[str]]

_VALUE_TYPES = (int, float, date, time, timedelta)


def read_worksheet_grid(
    workbook: CalamineWorkbook,
    sheet_name: str,
    metadata: SheetMetadata,
    file_name: str,
    *,
    load_merged_cells: bool = True,
) -> Grid:
    """Read a worksheet as a spreadsheet program displays it.

    Merged ranges come from calamine if `load_merged_cells` is true, and otherwise from `metadata`.
    """
    sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=load_merged_cells)
    _, first_value_column = sheet.start or (0, 0)
    # A formula without a result can be outside the range of the stored values.
    formula_columns = [column_index for _, column_index in metadata.uncalculated_formulas]
    first_column = min([first_value_column, *formula_columns])

    rows = _read_rows(sheet, metadata, first_column, file_name)
    _insert_formulas(rows, metadata.uncalculated_formulas, first_column)
    merged_ranges = sheet.merged_cell_ranges if load_merged_cells else metadata.merged_ranges
    _fill_merged_ranges(rows, merged_ranges, first_column)

    row_indices = sorted(rows)
    return Grid(
        rows=[rows[index] for index in row_indices],
        row_numbers=[index + 1 for index in row_indices],
        first_column=first_column,
        sheet=sheet.name,
        notes=_describe_formulas(metadata.uncalculated_formulas),
        hidden_columns=frozenset(index - first_column for index in metadata.hidden_columns),
        hidden_row_numbers=frozenset(index + 1 for index in metadata.hidden_rows),
    )


def _read_rows(sheet: CalamineSheet, metadata: SheetMetadata, first_column: int, file_name: str) -> _SparseRows:
    """Return the non-empty rows, from `first_column` to their last filled cell."""
    first_value_row, first_value_column = sheet.start or (0, 0)
    value_rows: Sequence[Sequence[CellValue | str | CellError]] = sheet.to_python(preserve_errors=True)
    rows: _SparseRows = {}
    column_count = 0
    for row_index, values in enumerate(value_rows, start=first_value_row):
        row = [""] * (first_value_column - first_column)
        row += [
            value if isinstance(value, str) else _format_cell(value, metadata, row_index, column_index)
            for column_index, value in enumerate(values, start=first_value_column)
        ]
        if is_blank(row):
            continue
        while not row[-1].strip():
            row.pop()
        column_count = max(column_count, len(row))
        limits.check_shape(file_name, len(rows), column_count)
        limits.check_cell_lengths(file_name, row_index + 1, row)
        rows[row_index] = row
    return rows


def _format_cell(value: CellValue | CellError, metadata: SheetMetadata, row_index: int, column_index: int) -> str:
    if not isinstance(value, _VALUE_TYPES):
        # The text of a `CellError`, such as "#N/A".
        return value.value
    number_format = metadata.get_number_format(row_index, column_index)
    return format_cell_value(value, number_format, metadata.display_texts.get((row_index, column_index)))


def _insert_formulas(rows: _SparseRows, formulas: dict[CellPosition, str], first_column: int) -> None:
    for (row_index, column_index), formula in formulas.items():
        cell = UncalculatedFormula(f"={formula}")
        cell.reference = format_cell_reference(row_index, column_index)
        _set_cell(rows.setdefault(row_index, []), column_index - first_column, cell)


def _fill_merged_ranges(rows: _SparseRows, ranges: list[tuple[CellPosition, CellPosition]], first_column: int) -> None:
    """Copy each vertically merged cell to its other non-empty rows. It is stored once, but displayed beside each."""
    for (first_row_index, column_index), (last_row_index, _) in ranges:
        first_row = rows.get(first_row_index, [])
        cell_index = column_index - first_column
        if not 0 <= cell_index < len(first_row):
            continue
        for row_index in range(first_row_index + 1, min(last_row_index + 1, MAX_SHEET_ROWS)):
            if row_index in rows:
                _set_cell(rows[row_index], cell_index, first_row[cell_index])


def _set_cell(row: list[str], index: int, cell: str) -> None:
    """Set `row[index]`, padding `row` if it is too short."""
    row += [""] * (index + 1 - len(row))
    row[index] = cell


def _describe_formulas(formulas: dict[CellPosition, str]) -> list[str]:
    if not formulas:
        return []
    first_reference = format_cell_reference(*min(formulas))
    return [
        f"The workbook stores no result for {format_count(len(formulas), 'formula')}, starting at {first_reference}, "
        "so the formula's text is shown. To get the results, open the workbook in your spreadsheet program and save "
        "it again."
    ]
