import errno
import os
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from tests.formats.builders import create_table
from tunewell.core.errors import FileAccessError
from tunewell.formats.errors import InvalidDestinationError, SizeLimitError
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.writer import check_destination, write_table

parametrize_extension = pytest.mark.parametrize("extension", [".csv", ".xlsx"])

CELL_STRATEGY = st.one_of(
    st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=12),
    st.text("=+-@'\",;|\t\n 0.1ae", max_size=8),
    st.sampled_from(["007", "None", "NA", "1e5", "4.50", "-3", "-0", "12345678901234567890", "TRUE"]),
).map(str.strip)
ROWS_STRATEGY = st.lists(st.lists(CELL_STRATEGY, min_size=2, max_size=2).filter(any), min_size=1, max_size=6)


def create_message_table(*messages):
    return create_table(["Message"], [[message] for message in messages])


def read_stored_values(path):
    with CalamineWorkbook.from_path(path) as workbook:
        return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


@parametrize_extension
@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(rows=ROWS_STRATEGY)
@example(rows=[["<r>a & b</r>", "_x0041_"], ['="007"', "'=1"], ["{=1}", "a\r\nb"]])
def test_a_table_round_trips(extension, rows):
    table = create_table(["Message", "Note"], rows)
    with TemporaryDirectory() as directory:
        path = Path(directory, f"out{extension}")
        write_table(path, table, {"answer": [row[0] for row in rows]})
        saved_table = read_table(path)
    assert saved_table.columns == ["Message", "Note", "answer"]
    assert saved_table.rows == [[*row, row[0]] for row in rows]


@parametrize_extension
def test_an_existing_column_is_not_overwritten(tmp_path, extension):
    path = tmp_path / f"out{extension}"
    table = create_table(["Message", "Answer"], [["Hi", "mine"], ["Bye", ""]])
    write_table(path, table, {"answer": ["new", None], "confidence": [0.25, float("nan")]})
    saved_table = read_table(path)
    assert saved_table.columns == ["Message", "Answer", "answer (2)", "confidence"]
    assert saved_table.rows == [["Hi", "mine", "new", "0.25"], ["Bye", "", "", ""]]


def test_csv_has_a_byte_order_mark_and_escapes_formulas(tmp_path):
    table = create_message_table("=1+1", "+44 20", "-2+3", "@ana", "\t=1", "-4.5", "café")
    write_table(tmp_path / "out.csv", table, {})
    lines = (tmp_path / "out.csv").read_bytes().decode().splitlines()
    assert lines == ["\ufeffMessage", "'=1+1", "'+44 20", "'-2+3", "'@ana", "'\t=1", "-4.5", "café"]


def test_a_semicolon_separator_is_preserved_and_implies_decimal_commas(save_file, tmp_path):
    table = read_table(save_file("Text;Preis\nTee;1,50\nTopf;1.234\n"))
    write_table(tmp_path / "out.csv", table, {"confidence": [0.5, 1.0]})
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1] == "Tee;1,50;0,5"
    write_table(tmp_path / "out.xlsx", table, {})
    assert read_stored_values(tmp_path / "out.xlsx")[1:] == [["Tee", 1.5], ["Topf", "1.234"]]


def test_xlsx_stores_only_plain_numbers_as_numbers(tmp_path):
    texts = ["=1+1", "007", "1234567890123456789", "https://example.org"]
    write_table(tmp_path / "out.xlsx", create_message_table("42", "-4.50", *texts), {})
    assert [row[0] for row in read_stored_values(tmp_path / "out.xlsx")[1:]] == [42, -4.5, *texts]
    with ZipFile(tmp_path / "out.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")


def test_the_values_and_formats_of_a_workbook_are_preserved(save_workbook, tmp_path):
    row = ["12", (3.14159, "0.00"), (date(2031, 3, 4), "dd/mm/yyyy"), True]
    table = read_table(save_workbook(March=[["Text", "Price", "Date", "Paid"], row]))
    write_table(tmp_path / "out.xlsx", table, {})
    assert read_stored_values(tmp_path / "out.xlsx")[1] == ["12", 3.14159, date(2031, 3, 4), True]
    assert read_table(tmp_path / "out.xlsx") == table


def test_a_cell_too_long_for_excel_is_rejected_instead_of_truncated(tmp_path):
    with pytest.raises(SizeLimitError) as error:
        write_table(tmp_path / "out.xlsx", create_message_table("Hi", "a" * 32_768), {})
    assert error.value.code == "cell_too_long_for_excel"
    assert error.value.details == {"row_number": 3, "column_name": "Message", "length": 32_768, "limit": 32_767}
    assert not list(tmp_path.iterdir())


@parametrize_extension
@pytest.mark.parametrize(
    ("target", "attribute", "error_number", "expected_code"),
    [(os, "fsync", errno.ENOSPC, "disk_full"), (Path, "replace", errno.EACCES, "file_not_writable")],
)
def test_a_failed_save_leaves_the_existing_file_unchanged(
    save_file, monkeypatch, extension, target, attribute, error_number, expected_code
):
    def raise_os_error(*_):
        raise OSError(error_number, os.strerror(error_number))

    path = save_file("last week", f"out{extension}")
    with monkeypatch.context() as patch:
        patch.setattr(target, attribute, raise_os_error)
        with pytest.raises(FileAccessError) as error:
            write_table(path, create_message_table("Hi"), {})
    assert error.value.code == expected_code
    assert path.read_text() == "last week"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("relative_path", "expected_code"),
    [
        ("out.pdf", "output_extension_unsupported"),
        ("missing/out.csv", "output_directory_not_found"),
        ("tickets.csv", "output_is_source"),
    ],
)
def test_an_invalid_destination_is_rejected(save_file, tmp_path, relative_path, expected_code):
    with pytest.raises(InvalidDestinationError) as error:
        check_destination(tmp_path / relative_path, save_file("Hi"))
    assert error.value.code == expected_code


@pytest.mark.parametrize("create_link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_to_the_source_is_rejected_as_a_destination(save_file, tmp_path, create_link):
    source = save_file("Message\nLate\n")
    create_link(tmp_path / "link.csv", source)
    with pytest.raises(InvalidDestinationError) as error:
        check_destination(tmp_path / "link.csv", source)
    assert error.value.code == "output_is_source"
