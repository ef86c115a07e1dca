import csv
import html
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tunewell.datasets.example import Example
from tunewell.datasets.leak_scan import FileContent
from tunewell.formats.tables.table import Table
from tunewell.formats.tables.writer import write_table

LONG_EXAMPLE = Example(input='Où est ma "commande",\nenvoyée lundi & payée?', expected="Delivery")
SHORT_EXAMPLE = Example(input="ok, thanks", expected="Ham")


def scan_text(path, text, example, input_columns=()):
    path.write_text(text, encoding="utf-8")
    return FileContent(path).contains_any_example([example], input_columns)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"nested": {"rows": [[LONG_EXAMPLE.input, "Delivery"]]}}),
        f"<td>{html.escape(LONG_EXAMPLE.input)}</td>",
        f"She wrote {LONG_EXAMPLE.input.upper()} and left.",
    ],
)
def test_reformatted_row_is_detected(tmp_path, text):
    assert scan_text(tmp_path / "copy.txt", text, LONG_EXAMPLE)


def test_row_in_a_workbook_is_detected(tmp_path):
    rows = [[SHORT_EXAMPLE.input, "Ham"], ["win a prize", "Spam"]]
    write_table(tmp_path / "copy.xlsx", Table(["text", "label"], rows, [1, 2]), {})
    assert FileContent(tmp_path / "copy.xlsx").contains_any_example([SHORT_EXAMPLE])


def test_short_input_in_unrelated_text_is_not_a_match(tmp_path):
    assert not scan_text(tmp_path / "letter.txt", "She said ok, thanks for the ham.", SHORT_EXAMPLE)


def test_result_does_not_reveal_the_answer(tmp_path):
    for guess in ("Delivery", "Billing"):
        assert scan_text(tmp_path / "guess.txt", f"{LONG_EXAMPLE.input} {guess}", LONG_EXAMPLE)


def test_input_of_several_columns_is_detected_in_any_column_order(tmp_path):
    example = Example(input="subject: Late\nbody: My parcel has not come yet", expected="Delivery")
    text = "body,id,subject\nMy parcel has not come yet,7,Late\n"
    assert scan_text(tmp_path / "copy.csv", text, example, ("subject", "body"))
    assert not scan_text(tmp_path / "copy.csv", text.replace("parcel", "refund"), example, ("subject", "body"))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.text('abcé包裹12 ,;"\n\\&', max_size=40), delimiter=st.sampled_from(",;\t"))
def test_any_row_of_a_csv_file_is_detected(tmp_path, text, delimiter):
    example = Example(input=f"a{text}", expected="Delivery")
    rows = [["text", "team"], ["my invoice", "Billing"], [example.input, example.expected], ["a crash", "Technical"]]
    with (tmp_path / "copy.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert FileContent(tmp_path / "copy.csv").contains_any_example([example])
