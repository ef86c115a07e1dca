from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.builders import format_csv
from tunewell.datasets.from_table import build_input_text
from tunewell.datasets.loading import load_examples
from tunewell.formats.errors import (
    ColumnSelectionError,
    MalformedTableError,
)
from tunewell.formats.tables.column_inference import infer_input_columns
from tunewell.formats.tables.reader import parse_pasted, read_table
from tunewell.formats.tables.writer import write_table

MESSAGES = [f"Please look at the {item} that you sent" for item in ("mug", "lamp", "rug", "fork", "vase", "pan")]
LABELS = ["Faults", "Money"] * 3
PAIRS = [list(pair) for pair in zip(MESSAGES, LABELS, strict=True)]
HEADER = ["Message", "Category"]


def read_pairs(path):
    loaded_examples, _ = load_examples(path)
    return [[example.input, example.expected] for example in loaded_examples.examples]


def get_inputs(table):
    columns = infer_input_columns(table, ["Message"])
    return [build_input_text(table, row, columns) for row in table.rows]


@pytest.mark.parametrize(
    "header_rows",
    [
        [["Ref", "Q7", "Category"], ["Code", "What happened?", "Coded as"], ['{"ImportId":"x"}'] * 3],
        [["RespondentId", "Q7", "Category"], ["Respondent ID", "What happened?", "Category (coded)"]],
        [["Ref", "Message", "Category"], ["", "Open-Ended Response", "Response"]],
    ],
)
def test_every_row_of_a_multi_row_header_is_excluded(save_file, header_rows):
    path = save_file(format_csv([*header_rows, *([f"R_{index}k", *pair] for index, pair in enumerate(PAIRS))]))
    assert read_pairs(path) == PAIRS
    assert get_inputs(read_table(path)) == [""] * (len(header_rows) - 1) + MESSAGES


@pytest.mark.parametrize(
    "first_row", [["pending", "pending", "Where is it?", "Rare"], ["n/a", "", "Refund", "Complaint"]]
)
def test_an_unusual_first_row_is_data(save_file, first_row):
    rows = [[f"{index}", f"0{index}/03/2031", *pair] for index, pair in enumerate(PAIRS, start=1)]
    assert read_pairs(save_file(format_csv([["Order", "Date", *HEADER], first_row, *rows]))) == [first_row[2:], *PAIRS]


@pytest.mark.parametrize("separator_rows", [[], [[]], [[], ["Week 10"]], [[], ["Week 10"], []]])
def test_a_stacked_tables_header_is_saved_but_not_answered(save_file, tmp_path, separator_rows):
    path = save_file(format_csv([HEADER, *PAIRS[:3], *separator_rows, ["MESSAGE", "Category"], *PAIRS[3:]]))
    table = read_table(path)
    assert get_inputs(table) == MESSAGES[:3] + [""] * (len(separator_rows) + 1) + MESSAGES[3:]
    assert read_pairs(path) == table.get_data_rows() == PAIRS
    write_table(tmp_path / "out.csv", table, {})
    assert "MESSAGE,Category" in (tmp_path / "out.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "second_table",
    [
        [HEADER[::-1], *(pair[::-1] for pair in PAIRS)],
        [[], ["Category", "Count"], ["Faults", "2"], ["Money", "1"]],
        [[], ["Id", "Date", "Status", "Text", "Label"], *(["7", "May", "Open", *pair] for pair in PAIRS)],
    ],
)
def test_a_stacked_table_with_other_columns_is_rejected(save_file, second_table):
    with pytest.raises(MalformedTableError) as error:
        read_table(save_file(format_csv([HEADER, *PAIRS[:3], *second_table])))
    assert error.value.code == "multiple_tables"
    assert error.value.details["row_number"] in (5, 6)


@pytest.mark.parametrize(
    ("sheet_name", "rows"),
    [
        ("Read me", [["Topic", "Description"], *([f"Step {index}", "Do it"] for index in range(40))]),
        ("Sheet1", [["Question", "Answer"], ["Who made this?", "Ana"], ["When?", "In May"]]),
        (
            "Sheet1",
            [["Category", "Description"], *([label, f"On {label}"] for label in [*LABELS[:2], *"abcdefghijklmnop"])],
        ),
    ],
)
def test_a_documentation_sheet_before_the_data_is_not_read(save_workbook, sheet_name, rows):
    assert read_pairs(save_workbook(**{sheet_name: rows, "Export": [HEADER, *PAIRS * 3]})) == PAIRS * 3


def test_the_first_data_sheet_is_read_although_a_later_one_is_longer(save_workbook):
    unlabeled_rows = [["Message"], *([message] for message in MESSAGES * 9)]
    assert read_table(save_workbook(Sorted=[HEADER, *PAIRS], New=unlabeled_rows)).sheet == "Sorted"
    assert read_table(save_workbook(Notes=[HEADER, *PAIRS], Totals=[["Faults", 3], ["Money", 3]])).sheet == "Notes"


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(gap_lengths=st.lists(st.integers(0, 3), min_size=6, max_size=6), width=st.integers(1, 2))
def test_a_saved_table_has_a_row_for_each_source_row(extension, gap_lengths, width):
    rows = []
    for gap_length, pair in zip(gap_lengths, PAIRS, strict=True):
        rows += [[]] * gap_length
        rows.append(pair[:width])
    with TemporaryDirectory() as directory:
        source = Path(directory, "in.csv")
        output = Path(directory, f"out{extension}")
        source.write_text(format_csv([HEADER[:width], *rows, [], []]), newline="")
        table = read_table(source)
        write_table(output, table, {"answer": get_inputs(table)})
        saved_table = read_table(output)
    assert [row[-1] for row in saved_table.rows] == [row[0] if row else "" for row in rows]
    assert saved_table.row_numbers == table.row_numbers == list(range(2, len(rows) + 2))


def test_empty_rows_are_kept_by_every_reader_and_ignored_by_examples(save_file, save_workbook):
    rows = [PAIRS[0], ["", ""], PAIRS[1]]
    json_text = "\n\n".join(f'{{"Message": "{message}", "Category": "{label}"}}' for message, label in rows)
    assert parse_pasted("\n".join(map("\t".join, [HEADER, *rows]))).rows == rows
    for path in save_workbook(March=[HEADER, *rows]), save_file(json_text, "a.jsonl"):
        assert read_table(path).rows == rows
        assert load_examples(path)[0].skipped == []


def test_of_two_input_columns_with_one_name_the_filled_one_is_used(save_file):
    assert get_inputs(read_table(save_file("Message,Message\n,Lid is cracked\n"))) == ["Lid is cracked"]
    with pytest.raises(ColumnSelectionError) as error:
        get_inputs(read_table(save_file("Message,Message\nHello,Lid is cracked\n")))
    assert error.value.code == "input_column_ambiguous"
    with pytest.raises(ColumnSelectionError) as error:
        get_inputs(read_table(save_file("Message,Note\n,Lid is cracked\n")))
    assert error.value.code == "input_columns_empty"


@pytest.mark.parametrize(
    "rows", [[["Code", "Standard code"]], [["Tickets, March", ""], ["", ""], HEADER], [["Tickets"], ["March"], HEADER]]
)
def test_a_header_without_data_rows_is_rejected(save_file, rows):
    with pytest.raises(MalformedTableError) as error:
        read_table(save_file(format_csv(rows)))
    assert error.value.code == "table_has_only_header"


@pytest.mark.parametrize("row", [["Wrong label sent"], ["Lost parcel", "Delivery"], PAIRS[0]])
def test_a_single_data_row_is_not_a_header(save_file, row):
    assert read_table(save_file(format_csv([row]))).rows == [row]
