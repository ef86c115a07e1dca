import json

from tests.formats.builders import create_table
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.from_table import read_examples
from tunewell.formats.tables.column_inference import ColumnSelection
from tunewell.tasks.detection import infer_task_type
from tunewell.tasks.span_extraction import SpanExtraction


def read_rows(rows):
    """Read `rows`, in which the first cell is the input and the others are answers."""
    column_count = len(rows[0])
    table = create_table(["Message", "Day", "Name"][:column_count], rows)
    return read_examples(table, ColumnSelection(inputs=(0,), answers=tuple(range(1, column_count))))


def generate_rows(pattern, field_count):
    """Generate one row for each character of `pattern`: "x" has answers and "." has none."""
    rows = []
    for index, character in enumerate(pattern):
        answers = [f"{index} May", "Ana"] if character == "x" else ["", ""]
        rows.append([f"Come on {index} May, Ana", *answers[:field_count]])
    return rows


def test_a_row_whose_fields_are_all_empty_is_an_example():
    loaded_examples = read_rows(generate_rows("x.x.x" * 8 + "..", field_count=2))
    assert len(loaded_examples.examples) == 42
    assert loaded_examples.skipped == []
    assert json.loads(loaded_examples.examples[-1].expected) == {"Day": "", "Name": ""}


def test_a_long_trailing_run_of_empty_answers_is_unlabeled():
    loaded_examples = read_rows(generate_rows("x.x.x" * 8 + "." * 12, field_count=2))
    assert len(loaded_examples.examples) == 40
    assert [skipped_row.row for skipped_row in loaded_examples.skipped] == list(range(42, 54))
    assert "not labelled yet in 12 rows, starting at row 42" in loaded_examples.notes[1]


def test_empty_cells_of_an_extraction_column_are_absent_answers():
    examples = read_rows(generate_rows("x.x.x" * 8, field_count=1)).examples
    assert [example.expected for example in examples[:3]] == ["0 May", ABSENT_ANSWER, "2 May"]
    assert len(examples) == 40
    assert infer_task_type(examples) == SpanExtraction()


def test_a_rare_empty_cell_in_an_extraction_column_is_skipped_with_a_note():
    loaded_examples = read_rows(generate_rows("x" * 20 + "." + "x" * 20, field_count=1))
    assert [skipped_row.row for skipped_row in loaded_examples.skipped] == [22]
    assert 'write "none"' in loaded_examples.notes[0]


def test_an_empty_cell_in_a_label_column_is_unlabeled():
    answers = ["Post", "", "Money"] * 10
    rows = [[f"Post or money {index}", answer] for index, answer in enumerate(answers)]
    assert len(read_rows(rows).skipped) == 10


def test_an_empty_cell_is_unlabeled_if_the_column_has_an_explicit_absent_answer():
    rows = [["Hello", "no date"], ["Thanks", "no date"], *generate_rows("x.x" * 15, field_count=1)]
    assert len(read_rows(rows).skipped) == 15
