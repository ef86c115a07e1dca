import pytest
from xlsxwriter import Workbook


@pytest.fixture
def save_file(tmp_path):
    """A function that writes text or bytes to a temporary file and returns its path."""

    def write_file(content, file_name="tickets.csv", encoding="utf-8"):
        path = tmp_path / file_name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture
def save_workbook(tmp_path):
    """A function that writes an xlsx file and returns its path.

    Each keyword argument is a worksheet's rows. A cell is a value, or a `(value, number_format)` pair.
    """

    def write_workbook(hidden_sheets=(), **rows_by_sheet):
        path = tmp_path / "tickets.xlsx"
        with Workbook(path) as workbook:
            for sheet_name, rows in rows_by_sheet.items():
                sheet = workbook.add_worksheet(sheet_name)
                if sheet_name in hidden_sheets:
                    sheet.hide()
                else:
                    sheet.activate()
                write_rows(workbook, sheet, rows)
        return path

    return write_workbook


def write_rows(workbook, sheet, rows):
    for row_index, row in enumerate(rows):
        for column_index, cell in enumerate(row):
            value, number_format = cell if isinstance(cell, tuple) else (cell, None)
            style = workbook.add_format({"num_format": number_format}) if number_format else None
            sheet.write(row_index, column_index, value, style)
