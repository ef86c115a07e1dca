"""Writer for xlsx workbooks, in which text stays text and numbers stay numbers."""

import io
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

lazy from xlsxwriter import Workbook
lazy from xlsxwriter.exceptions import FileCreateError

from tunewell.formats.errors import SizeLimitError
from tunewell.formats.tables.number_formats import EXCEL_SIGNIFICANT_DIGITS
from tunewell.formats.tables.table import FormattedCell, Table

OutputCell = str | float | None

_MAX_CELL_LENGTH = 32_767
_MAX_NAME_EXCERPT_LENGTH = 40
# Column widths, in characters, are fitted to the header and the first rows.
_WIDTH_SAMPLE_ROW_COUNT = 200
_NUMBER_WIDTH = 8
_COLUMN_PADDING = 2
_MAX_COLUMN_WIDTH = 70
# No leading zero, plus sign or grouping: as numbers, 007, +4412 and 1,234 would not read back as they were typed.
_PLAIN_NUMBER = re.compile(r"(?!-0(?:\.0*)?$)-?(?:0|[1-9][0-9]*)(?:\.(?P<fraction>[0-9]+))?")
_DECIMAL_COMMA_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*),[0-9]{1,2}")
_TRAILING_THOUSANDS_GROUP = re.compile(r"\.\d{3}$")
_VALID_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\]{1,31}(?<!')")
_DEFAULT_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class _FormattedNumber(NamedTuple):
    value: float
    number_format: str


def write_xlsx(file: BinaryIO, table: Table, column_names: list[str], rows: Iterable[list[OutputCell]]) -> None:
    """Write a workbook with one worksheet to `file`. Each of `rows` is a row of `table` followed by added cells.

    Raises `SizeLimitError` if a text is too long for an Excel cell.
    """
    # The archive is built in memory, because XlsxWriter leaves it open on `file` if the disk is full.
    buffer = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        try:
            with Workbook(buffer, {"tmpdir": temporary_directory, "constant_memory": True}) as workbook:
                _WorksheetWriter(workbook, table, column_names).write_rows(rows)
        except FileCreateError as error:
            os_error = error.args[0]
            raise os_error from error
    file.write(buffer.getbuffer())


class _WorksheetWriter:
    """Writes one worksheet. Its row 0 is the header, so `table.rows[i]` is its row `i + 1`."""

    def __init__(self, workbook: Any, table: Table, column_names: list[str]) -> None:
        self._workbook = workbook
        self._table = table
        self._column_names = column_names
        is_valid_name = _VALID_SHEET_NAME.fullmatch(table.sheet or "")
        self._sheet = workbook.add_worksheet(table.sheet if is_valid_name else None)
        self._styles_by_format: dict[str, Any] = {}
        self._column_widths = [len(name) for name in column_names]
        # A workbook records which cells are numbers. A text file does not, so its numbers are inferred.
        self._untyped_column_count = 0 if table.sheet else len(table.columns)

    def write_rows(self, rows: Iterable[list[OutputCell]]) -> None:
        """Write the header and `rows`, then set the column widths."""
        self._write_header()
        for row_index, row in enumerate(rows, start=1):
            self._write_row(row_index, row)
        for column_index, text_width in enumerate(self._column_widths):
            width = min(text_width + _COLUMN_PADDING, _MAX_COLUMN_WIDTH)
            is_hidden = column_index in self._table.hidden_columns
            self._sheet.set_column(column_index, column_index, width, options={"hidden": is_hidden})
        self._sheet.freeze_panes(1, 0)

    def _write_header(self) -> None:
        bold_style = self._workbook.add_format({"bold": True})
        for column_index, name in enumerate(self._column_names):
            _check_text_length(name, column_name=name[:_MAX_NAME_EXCERPT_LENGTH], row_number=None)
            self._write_text(0, column_index, name, bold_style)

    def _write_row(self, row_index: int, row: list[OutputCell]) -> None:
        if row_index - 1 in self._table.hidden_rows:
            self._sheet.set_row(row_index, options={"hidden": True})
            # In constant-memory mode, a row without cells loses its options.
            self._sheet.write_blank(row_index, 0, None, self._get_style("General"))
        for column_index, cell in enumerate(row):
            if cell is None or cell == "":
                continue
            self._write_cell(row_index, column_index, cell)
            if row_index <= _WIDTH_SAMPLE_ROW_COUNT:
                width = len(cell) if isinstance(cell, str) else _NUMBER_WIDTH
                self._column_widths[column_index] = max(self._column_widths[column_index], width)

    def _write_cell(self, row_index: int, column_index: int, cell: str | float) -> None:
        if isinstance(cell, FormattedCell):
            number_format = cell.number_format or _DEFAULT_FORMATS.get(type(cell.value))
            self._sheet.write(row_index, column_index, cell.value, self._get_style(number_format))
        elif not isinstance(cell, str):
            self._sheet.write_number(row_index, column_index, cell)
        elif column_index < self._untyped_column_count and (number := _infer_number(cell, self._table.separator)):
            self._sheet.write_number(row_index, column_index, number.value, self._get_style(number.number_format))
        else:
            _check_text_length(cell, self._column_names[column_index], self._table.row_numbers[row_index - 1])
            self._write_text(row_index, column_index, cell)

    def _write_text(self, row_index: int, column_index: int, text: str, *styles: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter treats such a string as its own rich-text markup and writes it unescaped. As fragments of a
            # rich string, it is escaped.
            self._sheet.write_rich_string(row_index, column_index, text[0], text[1], text[2:], *styles)
        else:
            self._sheet.write_string(row_index, column_index, text, *styles)

    def _get_style(self, number_format: str | None) -> Any:
        if not number_format:
            return None
        if number_format not in self._styles_by_format:
            self._styles_by_format[number_format] = self._workbook.add_format({"num_format": number_format})
        return self._styles_by_format[number_format]


def _check_text_length(text: str, column_name: str, row_number: int | None) -> None:
    """Raise if XlsxWriter or Excel would truncate `text`. `row_number` is None for the header."""
    # Excel counts UTF-16 code units, so an emoji is two characters.
    length = len(text.encode("utf-16-le", errors="replace")) // 2
    if length > _MAX_CELL_LENGTH:
        location = "The header" if row_number is None else f"Row {row_number}"
        raise SizeLimitError(
            f'{location} has {length:,} characters in the column "{column_name}", and an Excel cell holds '
            f"{_MAX_CELL_LENGTH:,}. Save as .csv instead.",
            code="cell_too_long_for_excel",
            row_number=row_number,
            column_name=column_name,
            length=length,
            limit=_MAX_CELL_LENGTH,
        )


def _infer_number(text: str, separator: str | None) -> _FormattedNumber | None:
    """Return the value of `text` and the format that displays it as typed, or None if it must stay text."""
    if len(text) > EXCEL_SIGNIFICANT_DIGITS:
        return None
    if separator == ";":
        # Such a file has decimal commas, so 1.234 may be 1234.
        if _TRAILING_THOUSANDS_GROUP.search(text):
            return None
        if _DECIMAL_COMMA_NUMBER.fullmatch(text):
            text = text.replace(",", ".")
    match = _PLAIN_NUMBER.fullmatch(text)
    if not match:
        return None
    number_format = "0." + "0" * len(match["fraction"]) if match["fraction"] else "0"
    return _FormattedNumber(float(text), number_format)
