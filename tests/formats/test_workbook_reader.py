from datetime import date, time
from pathlib import Path
from zipfile import ZipFile

import pytest
from xlsxwriter import Workbook

from tunewell.core.errors import NotFoundError
from tunewell.formats import limits
from tunewell.formats.errors import (
    ShapeLimitError,
    SizeLimitError,
    UnreadableFileError,
)
from tunewell.formats.tables.reader import read_table

TICKETS = [["Message", "Category"], ["Lid is cracked", "Faults"], ["Charged twice", "Money"]]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (42, "42"),
        (0.1 + 0.2, "0.3"),
        (0.00001, "0.00001"),
        (123456789012345, "123456789012345"),
        (True, "TRUE"),
        ("007", "007"),
        ((7, "000"), "007"),
        ((2.675, "0.00"), "2.68"),
        ((0.125, "0.0%"), "12.5%"),
        ((1234.5, '"£"#,##0.00'), "£1,234.50"),
        ((-1234.5, "#,##0.00\\ [$€-407]"), "-1,234.50 €"),
        ((-5, "#,##0.00_);[Red](#,##0.00)"), "(5.00)"),
        ((5550123, "000-0000"), "555-0123"),
        ((0.75, "# ?/?"), "0.75"),
        ((date(2031, 3, 4), "dd/mm/yyyy"), "04/03/2031"),
        ((date(2031, 3, 4), "dd.mm.yy"), "04.03.31"),
        ((date(2031, 3, 4), "ddd d mmmm yyyy"), "Tue 4 March 2031"),
        ((date(2031, 3, 4), 14), "2031-03-04"),
        ((47911.75, "yyyy-mm-dd hh:mm"), "2031-03-04 18:00"),
        ((time(19, 5), "h:mm AM/PM"), "7:05 PM"),
        ((1.5, "[h]:mm:ss"), "36:00:00"),
    ],
)
def test_a_cell_is_read_as_it_is_displayed(save_workbook, cell, expected):
    path = save_workbook(Sums=[[], ["", "Question", "Answer"], ["", "What?", cell]])
    assert read_table(path).rows == [["What?", expected]]


def test_hidden_and_documentation_sheets_are_skipped(save_workbook):
    notes = [["Read this first"], ["Sort by Friday"], ["Ask Ana"], ["Thank you"]]
    table = read_table(save_workbook(hidden_sheets=["Old"], Old=TICKETS[:2], Notes=notes, March=TICKETS))
    assert table.sheet == "March"
    assert table.sheets == ["Notes", "March"]
    assert table.rows == TICKETS[1:]
    assert table.notes == ['The sheet "March" was read. The workbook also has "Notes".']


def test_a_sheet_is_selected_by_name_ignoring_case(save_workbook):
    path = save_workbook(March=TICKETS, April=TICKETS[:2])
    assert read_table(path, sheet="april").rows == TICKETS[1:2]
    with pytest.raises(NotFoundError) as error:
        read_table(path, sheet="May")
    assert error.value.code == "worksheet_not_found"
    assert error.value.details["sheet_names"] == ["March", "April"]


def test_merged_hidden_and_error_cells_are_read(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column("A1", ["Message", "Cracked", "Dented", "Late"])
        sheet.write("B1", "Category")
        sheet.merge_range("B2:B3", "Faults")
        sheet.write_formula("B4", "=NA()", None, "#N/A")
        sheet.set_row(2, options={"hidden": True})
    table = read_table(tmp_path / "a.xlsx")
    assert [row[1] for row in table.rows] == ["Faults", "Faults", "#N/A"]
    assert "1 hidden or filtered row" in table.notes[0]


def test_an_xls_workbook_is_read():
    table = read_table(Path(__file__).with_name("old-excel.xls"))
    assert table.columns == ["Question", "Answer"]
    assert table.rows == [["Six times seven, café?", "42"]]


def test_an_opendocument_workbook_is_read(tmp_path):
    format_text_cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number_cell = '<table:table-cell office:value-type="float" office:value="42"/>'
    with ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><table:table table:name="Sums">'
            f"<table:table-row>{format_text_cell('Question')}{format_text_cell('Answer')}</table:table-row>"
            f"<table:table-row>{format_text_cell('Six times seven?')}{number_cell}</table:table-row>"
            "</table:table></office:document-content>",
        )
    assert read_table(tmp_path / "a.ods").rows == [["Six times seven?", "42"]]


def test_the_content_takes_precedence_over_the_extension(save_workbook, save_file):
    assert read_table(save_file(save_workbook(March=TICKETS).read_bytes(), "a.csv")).rows == TICKETS[1:]
    assert read_table(save_file("Message\tCategory\nHi\tOther\n", "a.xls")).rows == [["Hi", "Other"]]


def test_a_truncated_workbook_is_reported_as_corrupt(save_workbook, save_file):
    content = save_workbook(March=TICKETS).read_bytes()
    with pytest.raises(UnreadableFileError) as error:
        read_table(save_file(content[:2000], "truncated.xlsx"))
    assert error.value.code == "workbook_corrupt"


def test_an_encrypted_workbook_is_reported_as_encrypted(save_file):
    content = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")
    with pytest.raises(UnreadableFileError) as error:
        read_table(save_file(content, "encrypted.xlsx"))
    assert error.value.code == "workbook_encrypted"


def test_the_uncompressed_size_is_limited(save_workbook, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(SizeLimitError) as error:
        read_table(save_workbook(March=TICKETS))
    assert error.value.code == "unpacked_workbook_too_large"


def test_a_distant_cell_is_rejected_before_the_sheet_is_loaded(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "Message")
        sheet.write("XFD100000", "x")
    with pytest.raises(ShapeLimitError) as error:
        read_table(tmp_path / "a.xlsx")
    assert error.value.code == "too_many_columns"
