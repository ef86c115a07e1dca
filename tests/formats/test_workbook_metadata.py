import re
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import pytest
from xlsxwriter import Workbook

from tunewell.datasets.loading import load_examples
from tunewell.formats.errors import (
    InvalidDestinationError,
    MalformedTableError,
)
from tunewell.formats.tables.column_inference import (
    AmbiguityReason,
    AmbiguousColumnsError,
    infer_columns,
    infer_input_columns,
)
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.writer import write_table

TICKETS = [["Message", "Category"], ["Lid is cracked", "Faults"], ["Charged twice", "Money"]]
ODS_CONTENT = """<office:document-content><office:automatic-styles>
<number:currency-style style:name="N1"><number:currency-symbol>$</number:currency-symbol>
<number:number number:decimal-places="2" number:min-integer-digits="1" number:grouping="true"/></number:currency-style>
<number:date-style style:name="N2"><number:day number:style="long"/><number:text>/</number:text>
<number:month number:style="long"/><number:text>/</number:text><number:year number:style="long"/></number:date-style>
<number:percentage-style style:name="N3"><number:number number:decimal-places="1"/><number:text>%</number:text>
</number:percentage-style>
<style:style style:name="ce1" style:data-style-name="N1"/><style:style style:name="ce2" style:data-style-name="N2"/>
<style:style style:name="ce3" style:data-style-name="N3"/></office:automatic-styles><table:table table:name="Orders">
<table:table-column table:number-columns-repeated="3" table:default-cell-style-name="ce1"/>
<table:table-column table:visibility="collapse" table:default-cell-style-name="ce3"/>
<table:table-row>[Message][Price][Date][Margin]</table:table-row>
<table:table-row>[Two lamps]
<table:table-cell office:value-type="currency" office:value="1234.5"><text:p>$1,234.50</text:p></table:table-cell>
<table:table-cell table:style-name="ce2" table:number-rows-spanned="2" office:value-type="date"
office:date-value="2031-03-04"><text:p>04/03/2031</text:p></table:table-cell>
<table:table-cell office:value-type="percentage" office:value="0.125"/></table:table-row>
<table:table-row table:visibility="filter">[One rug]
<table:table-cell office:value-type="currency" office:value="80"/><table:covered-table-cell/>
<table:table-cell office:value-type="percentage" office:value="0.125"/></table:table-row>
</table:table></office:document-content>"""


@contextmanager
def open_worksheet(path, rows=TICKETS):
    with Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
        yield sheet


def write_ods(path):
    text_cell = r'<table:table-cell office:value-type="string"><text:p>\1</text:p></table:table-cell>'
    content = re.sub(r"\[(.*?)\]", text_cell, ODS_CONTENT)
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", re.sub(r">\n<", "><", content))
    return path


@pytest.mark.parametrize(
    ("format_id", "value", "expected"),
    [(5, 2500, "$2,500"), (7, 2500.5, "$2,500.50"), (8, -3, "($3.00)"), (43, 2500, "2,500.00"), (44, 9.5, "$9.50")],
)
def test_built_in_currency_formats_are_applied(save_workbook, tmp_path, format_id, value, expected):
    with ZipFile(save_workbook(Sums=[["Question", "Answer"], ["Price?", (value, 3)]])) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    parts["xl/styles.xml"] = parts["xl/styles.xml"].replace(b'<xf numFmtId="3"', b'<xf numFmtId="%d"' % format_id)
    with ZipFile(tmp_path / "a.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    assert read_table(tmp_path / "a.xlsx").rows == [["Price?", expected]]


@pytest.mark.parametrize("extension", [".xls", ".ods"])
def test_formats_and_hidden_cells_of_xls_and_ods_are_preserved(tmp_path, extension):
    xls_path = Path(__file__).with_name("formats-and-hidden-cells.xls")
    source = read_table(xls_path if extension == ".xls" else write_ods(tmp_path / "a.ods"))
    write_table(tmp_path / "out.xlsx", source, {})
    for table in source, read_table(tmp_path / "out.xlsx"):
        assert table.rows == [
            ["Two lamps", "$1,234.50", "04/03/2031", "12.5%"],
            ["One rug", "$80.00", "04/03/2031", "12.5%"],
        ]
        assert table.hidden_columns == {3}
        assert table.hidden_rows == {1}


def test_hidden_columns_and_rows_stay_hidden_in_xlsx_and_are_rejected_as_csv(tmp_path):
    rows = [["Week 9"], [], ["", "Message", "", "Salary"], ["", "Late", "", 1], [], ["", "Lost", "", 2]]
    with open_worksheet(tmp_path / "a.xlsx", rows) as sheet:
        sheet.set_column("C:D", None, None, {"hidden": True})
        sheet.set_row(4, options={"hidden": True})
        sheet.set_row(5, options={"hidden": True})
    table = read_table(tmp_path / "a.xlsx")
    write_table(tmp_path / "out.xlsx", table, {"answer": ["Post", None, "Post"]})
    saved_table = read_table(tmp_path / "out.xlsx")
    assert saved_table.columns == ["Message", "Salary", "answer"]
    assert saved_table.hidden_columns == {1}
    assert saved_table.hidden_rows == {1, 2}
    with pytest.raises(InvalidDestinationError) as error:
        write_table(tmp_path / "out.csv", table, {})
    assert error.value.code == "csv_would_reveal_hidden_cells"
    assert error.value.details["hidden_content"] == '1 hidden column ("Salary") and 1 hidden or filtered row'
    assert not (tmp_path / "out.csv").exists()


def test_a_hidden_column_is_not_inferred_as_the_input(tmp_path):
    def read_with_hidden_column(name):
        rows = [[name, "Wrote", "Category"]]
        rows += [[f"A long private remark on customer {label}", message, label] for message, label in TICKETS[1:]]
        with open_worksheet(tmp_path / "a.xlsx", rows) as sheet:
            sheet.set_column("A:A", None, None, {"hidden": True})
        return read_table(tmp_path / "a.xlsx")

    table = read_with_hidden_column("Internal")
    assert infer_columns(table).inputs == infer_input_columns(table, ["Body"]) == (1,)
    with pytest.raises(AmbiguousColumnsError) as error:
        infer_columns(read_with_hidden_column("Comment"))
    assert error.value.code == "columns_ambiguous"
    assert error.value.details["reason"] is AmbiguityReason.CANDIDATE_HIDDEN


@pytest.mark.parametrize("placeholder", ["", 0])
def test_a_formula_without_a_result_is_rejected_as_an_input_or_answer(tmp_path, placeholder):
    with open_worksheet(tmp_path / "a.xlsx") as sheet:
        sheet.write_formula("B3", '=UPPER("money")', None, placeholder)
    with pytest.raises(MalformedTableError) as error:
        load_examples(tmp_path / "a.xlsx")
    assert error.value.code == "formula_not_calculated"
    assert error.value.details["reference"] == "B3"


def test_a_formula_without_a_result_in_another_column_is_kept_as_text(tmp_path):
    with open_worksheet(tmp_path / "a.xlsx") as sheet:
        sheet.write("C1", "Length")
        sheet.write_formula("C2", "=LEN(A2)", None, "")
        sheet.write_formula("C3", "=LEN(D3)", None, 0)
    table = read_table(tmp_path / "a.xlsx")
    assert [row[2] for row in table.rows] == ["=LEN(A2)", "0"]
    assert "no result for 1 formula, starting at C2" in table.notes[0]
    assert len(load_examples(tmp_path / "a.xlsx")[0].examples) == 2


@pytest.mark.parametrize("reference", ["A1048576", "XFD2", "XFD1048576"])
def test_a_distant_whitespace_cell_does_not_count_towards_the_limits(tmp_path, reference):
    with open_worksheet(tmp_path / "a.xlsx") as sheet:
        sheet.write_string(reference, " ")
    assert read_table(tmp_path / "a.xlsx").rows == TICKETS[1:]


def test_formats_are_read_from_an_archive_with_backslash_paths(save_workbook, tmp_path):
    source_path = save_workbook(Sums=[["Question", "Answer"], ["Share?", (0.125, "0.0%")]])
    with ZipFile(source_path) as source, ZipFile(tmp_path / "a.xlsx", "w") as archive:
        for name in source.namelist():
            archive.writestr(name.replace("/", "\\"), source.read(name))
    assert read_table(tmp_path / "a.xlsx").rows == [["Share?", "12.5%"]]
