import json
import subprocess
import sys

import pytest

from tests.formats.builders import format_csv
from tunewell.core.errors import TunewellError
from tunewell.formats import limits
from tunewell.formats.errors import (
    MissingFileError,
    SizeLimitError,
    UnreadableFileError,
)
from tunewell.formats.tables.reader import parse_pasted, read_table

HEADER = ["Message", "Category"]
ROWS = [
    ["The crème brûlée torch leaks, badly", "Faults"],
    ['Invoice shows "£12.50"; I paid 9 €', "Money"],
    ["Two lines,\nthe second from Señora Peña", "None"],
    ["Who wrote the manual?", "NA"],
    ["Lid is cracked", "Faults"],
    ["Agent number?", "007"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "line_end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_encoding_separator_and_line_end_are_detected(save_file, encoding, separator, line_end):
    table = read_table(save_file(format_csv([HEADER, *ROWS], separator, line_end), "Café März.CSV", encoding))
    assert table.columns == HEADER
    assert table.rows == ROWS


def test_encoding_detection_examines_the_whole_file(save_file):
    text = "Message,Category\n" + "Lid is cracked,Faults\n" * 11_000 + "Crème brûlée,Food\n"
    assert read_table(save_file(text)).rows[-1] == ["Crème brûlée", "Food"]


@pytest.mark.parametrize("header", [HEADER, ["Zuschrift", "Fach"]])
@pytest.mark.parametrize(
    "preamble", ["Week 9\n", "Week 9,\n,\n", "Week 9, north\n\n", "Exported,2031-03-01\nBy,Ana\n\n", "sep=,\n"]
)
def test_a_title_is_excluded(save_file, preamble, header):
    table = read_table(save_file(preamble + format_csv([header, *ROWS])))
    assert table.columns == header
    assert table.rows == ROWS


def test_row_numbers_match_a_spreadsheet(save_file):
    table = read_table(save_file('Week 9,,\n,,\n,Message,Category\n,"a\nb",x\n,,\n,c,y\n'))
    assert table.columns == HEADER
    assert table.row_numbers == [4, 5, 6]
    assert table.notes == ['Row 1 was left out as a title ("Week 9").']


def test_a_first_row_of_data_is_not_a_header(save_file):
    table = read_table(save_file(format_csv(ROWS)))
    assert table.columns == ["Column A", "Column B"]
    assert table.rows == ROWS
    assert not table.has_header


def test_the_header_option_overrides_detection(save_file):
    assert read_table(save_file(format_csv(ROWS)), header=True).rows == ROWS[1:]
    assert read_table(save_file(format_csv([HEADER, *ROWS])), header=False).rows == [HEADER, *ROWS]


def test_short_rows_are_padded_and_repeated_names_numbered(save_file):
    table = read_table(save_file("Message,Note,note\nHello\nBye,a,b\n"))
    assert table.columns == ["Message", "Note", "note (2)"]
    assert table.rows[0] == ["Hello", "", ""]


@pytest.mark.parametrize("header", ["", "Message\n", "Week 9\n\nMessage\n"])
def test_a_list_is_not_split_at_its_commas(save_file, header):
    lines = ["Hello, is it in stock?", "Thanks, all good", '"Sturdy" it is not']
    assert read_table(save_file(header + "\n".join(lines), "list.txt")).rows == [[line] for line in lines]


def test_one_line_is_one_input(save_file):
    assert read_table(save_file("Is it in stock?")).rows == [["Is it in stock?"]]


@pytest.mark.parametrize("header", ["", "Aufgabe;Preis\n"])
def test_decimal_commas_do_not_split_cells(save_file, header):
    table = read_table(save_file(header + "Die Hälfte von drei;1,5\nEin Viertel von neun;2,25\n"))
    assert [row[1] for row in table.rows] == ["1,5", "2,25"]


@pytest.mark.parametrize(
    "text",
    [
        'Message, Wanted day\n"Soon, please", Monday\n',
        '```csv\nMessage,Wanted day\n"Soon, please",Monday\n```\n',
        'Message,Wanted day\n"Soon, please" ,="Monday"\n',
    ],
)
def test_spaces_code_fences_and_escaped_cells_are_accepted(save_file, text):
    assert read_table(save_file(text)).rows == [["Soon, please", "Monday"]]


def test_pasted_cells_split_only_at_tabs():
    table = parse_pasted('Message\tCategory\r\n"Great" mug, thanks\tPraise\r\n"One\ntwo"\tOther\r\n')
    assert table.rows == [['"Great" mug, thanks', "Praise"], ["One\ntwo", "Other"]]
    assert parse_pasted("1,5\n2,5\n").rows == [["1,5"], ["2,5"]]


@pytest.mark.parametrize(
    "text",
    [
        "// Week 9\n" + "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS, indent=2),
        json.dumps({"version": 1, "rows": RECORDS}),
        json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
        json.dumps({name: dict(enumerate(record[name] for record in RECORDS)) for name in HEADER}),
        json.dumps({"columns": HEADER, "data": ROWS}),
        json.dumps([HEADER, *ROWS]),
    ],
    ids=["lines", "list", "wrapped", "columns", "indexed", "split", "rows"],
)
def test_common_json_layouts_give_the_same_table(save_file, text):
    table = read_table(save_file(text, "tickets.json"))
    assert table.columns == HEADER
    assert table.rows == ROWS


@pytest.mark.parametrize("separator", ["", ", ", "\r"])
def test_json_values_on_one_line_are_numbered_by_position(save_file, separator):
    table = read_table(save_file(separator.join(map(json.dumps, [HEADER, *ROWS])), "tickets.json"))
    assert (table.columns, table.rows) == (HEADER, ROWS)
    assert table.row_numbers == [2, 3, 4, 5, 6, 7]


def test_json_values_are_kept_as_written(save_file):
    text = '{"a": 4.50, "b": null}\n\n{"A": 12345678901234567890, "c": {"d": true}, "b": "\\ud83d"}'
    table = read_table(save_file(text, "tickets.jsonl"))
    assert table.columns == ["a", "b", "c.d"]
    assert table.rows == [["4.50", "", ""], ["12345678901234567890", "\ufffd", "true"]]
    assert table.row_numbers == [1, 3]


@pytest.mark.parametrize(
    ("file_name", "content", "expected_code", "expected_details"),
    [
        ("a.csv", "", "table_empty", {}),
        ("a.csv", "Message,Category\n", "table_has_only_header", {}),
        ("a.csv", "Message,Category\nHi,Other\nYes, please,Order\n", "row_too_wide", {"row_number": 3}),
        ("a.csv", 'Message,Category\n"Hi,Other\nBye,Other\n', "unclosed_quote", {"row_number": 2}),
        ("a.json", "[" * 5000, "table_json_too_deep", {"line_number": 1}),
        ("a.json", '{"a": [{"x": 1}], "b": [{"x": 2}]}', "multiple_record_lists", {"keys": ["a", "b"]}),
        ("a.json", '[{"a": 1, "A": 2}]', "duplicate_record_key", {"row_number": 1, "key": "A"}),
        ("a.json", '[["a"], {"a": 1}]', "mixed_record_types", {"row_number": 2}),
        ("a.xls", '<meta charset="utf-8">\n<TABLE>\n<TR><TD>Message</TD></TR>\n</TABLE>', "file_is_markup", {}),
        ("a.xls", "Week 9\n<table>\n<tr><th>Message</th></tr>\n</table>", "file_is_markup", {}),
        ("a.xls", "MIME-Version: 1.0\nContent-Type: multipart/related", "file_is_markup", {}),
        ("a.xls", "<html><table></table></html>", "file_is_markup", {}),
        ("a.csv", "<tickets>\n<ticket>Lid is cracked</ticket>\n</tickets>\n", "file_is_markup", {}),
        ("a.csv", b"\x89PNG\r\n\n" + bytes(range(256)), "file_not_text", {}),
        ("~$a.xlsx", "Ana", "source_is_lock_file", {"workbook_name": "a.xlsx"}),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_invalid_file_is_rejected_with_its_cause(save_file, file_name, content, expected_code, expected_details):
    with pytest.raises(TunewellError) as error:
        read_table(save_file(content, file_name))
    assert error.value.code == expected_code
    assert error.value.details["file_name"] == file_name
    assert expected_details.items() <= error.value.details.items()


@pytest.mark.parametrize(
    ("content", "line_number", "description"),
    [
        ('{"a": 1}\n{"a": 2,}', 2, "a comma after the last item"),
        ('[{"a": 1},\n{"a": 2}', 2, "ends before its last list"),
        ('[{"a": yes}]', 1, "unexpected or incomplete text: yes"),
    ],
)
def test_a_json_syntax_error_is_described_in_plain_language(save_file, content, line_number, description):
    with pytest.raises(UnreadableFileError, match=description) as error:
        read_table(save_file(content, "a.json"))
    assert error.value.code == "table_json_invalid"
    assert error.value.details["line_number"] == line_number


def test_json_depth_limit_is_exact_and_ignores_strings_and_comments(save_file):
    def build_nested_json(depth):
        return '// [[[ "\n' + '{"a": ' * depth + json.dumps('\\"' + "[{" * 100) + "}" * depth

    assert read_table(save_file(build_nested_json(limits.MAX_JSON_DEPTH), "a.json")).rows == [['\\"' + "[{" * 100]]
    with pytest.raises(SizeLimitError) as error:
        read_table(save_file(build_nested_json(limits.MAX_JSON_DEPTH + 1), "a.json"))
    assert error.value.code == "table_json_too_deep"
    assert error.value.details["line_number"] == 2


def test_cells_that_contain_html_are_data(save_file):
    rows = [["<p>Lid is cracked</p>", "Faults"], ["Invoice:\n<table><tr><td>9</td></tr></table>", "Money"]]
    assert read_table(save_file(format_csv([HEADER, *rows]))).rows == rows
    assert len(read_table(save_file("<p>Lid is cracked.</p>\n<p>I paid twice.</p>\n", "a.txt")).rows) == 2


def test_a_missing_file_is_rejected(tmp_path):
    with pytest.raises(MissingFileError) as error:
        read_table(tmp_path / "missing.csv")
    assert error.value.code == "file_not_found"


def test_a_directory_is_rejected(tmp_path):
    with pytest.raises(UnreadableFileError) as error:
        read_table(tmp_path)
    assert error.value.code == "source_is_directory"


@pytest.mark.parametrize(
    ("limit_name", "limit", "expected_code"),
    [
        ("MAX_FILE_BYTES", 50, "table_file_too_large"),
        ("MAX_ROWS", 3, "too_many_rows"),
        ("MAX_COLUMNS", 1, "too_many_columns"),
        ("MAX_CELLS", 5, "too_many_cells"),
        ("MAX_CELL_LENGTH", 30, "cell_too_long"),
    ],
)
def test_each_limit_applies_to_each_format(save_file, save_workbook, monkeypatch, limit_name, limit, expected_code):
    monkeypatch.setattr(limits, limit_name, limit)
    rows = [HEADER, *ROWS]
    paths = [save_file(format_csv(rows)), save_file(json.dumps(RECORDS), "a.json"), save_workbook(Tickets=rows)]
    for path in paths:
        with pytest.raises(SizeLimitError) as error:
            read_table(path)
        assert error.value.code == expected_code
        assert error.value.details["limit"] == limit


def test_a_cell_above_the_csv_field_size_limit_is_rejected_as_too_long(save_file):
    with pytest.raises(SizeLimitError) as error:
        read_table(save_file(f"Message,Category\n{'a' * 140_000},Other\n"))
    assert error.value.code == "cell_too_long"
    assert error.value.details["row_number"] == 2


def test_importing_the_readers_and_writers_loads_no_file_format_library():
    script = """
import sys
import tunewell.formats.documents.reader
import tunewell.formats.tables.reader
import tunewell.formats.tables.writer
print(*sys.modules)
"""
    loaded_modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"chardet", "docx", "pypdf", "python_calamine", "xlrd", "xlsxwriter"}.intersection(loaded_modules)
