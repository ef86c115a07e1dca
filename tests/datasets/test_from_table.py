import pytest

from tests.formats.builders import create_table
from tunewell.datasets.from_table import build_input_text, read_examples
from tunewell.formats.errors import ColumnSelectionError
from tunewell.formats.tables.column_inference import ColumnSelection

HEADER = ("Message", "Category")


def read_pairs(pairs):
    return read_examples(create_table(HEADER, pairs), ColumnSelection(inputs=(0,), answers=(1,)))


def get_targets(loaded_examples):
    return [example.expected for example in loaded_examples.examples]


def read_answers(answers):
    """Return the targets of examples that have `answers` and unrelated inputs."""
    pairs = [(f"Text {index}", answer) for index, answer in enumerate(answers)]
    return get_targets(read_pairs(pairs))


def test_only_invisible_differences_of_an_input_are_normalized():
    table = create_table(HEADER, [[" It’s\u00a0a  cafe\u0301\r\nnearby\0 ", "x"]])
    assert build_input_text(table, 0, (0,)) == "It’s a  café\nnearby"
    assert build_input_text(table, table.rows[0], (0,)) == "It’s a  café\nnearby"


def test_several_input_columns_become_named_lines():
    table = create_table(("Subject", "Body"), [["Hi", "Late again"], ["", " "]])
    assert build_input_text(table, 0, (0, 1)) == "Subject: Hi\nBody: Late again"
    assert build_input_text(table, 1, (0, 1)) == ""


def test_several_answer_columns_become_a_json_object():
    table = create_table(("Message", "Name", "Day"), [["Zoë, no date", "Zoë", ""]])
    loaded_examples = read_examples(table, ColumnSelection(inputs=(0,), answers=(1, 2)))
    assert get_targets(loaded_examples) == ['{"Name": "Zoë", "Day": ""}']


def test_every_skipped_row_has_a_reason():
    pairs = [("Hi", " "), ("", "Money"), ("Late", "#N/A"), HEADER, ("Bye", "None"), ("Total", "5")]
    loaded_examples = read_pairs(pairs)
    assert get_targets(loaded_examples) == ["None"]
    assert {skipped_row.row: skipped_row.reason for skipped_row in loaded_examples.skipped} == {
        2: "It has no answer.",
        3: "It has no input.",
        4: "It holds the spreadsheet error #N/A.",
        5: "It repeats the column names.",
        7: "It is a total.",
    }


def test_a_label_takes_its_most_frequent_spelling():
    answers = ["LATE  POST", "Late post", "Late post", " late post.", "Money", "Money"]
    assert read_answers(answers) == ["Late post"] * 4 + ["Money"] * 2


def test_a_tie_between_spellings_prefers_no_final_period():
    assert read_answers(["Billing.", "Billing", "Post", "Post"]) == ["Billing", "Billing", "Post", "Post"]


def test_free_text_is_not_respelled_despite_a_frequent_answer():
    answers = ["none"] * 9 + ["Friday", "friday", "4 May", "next week", "today", "Easter"]
    assert read_answers(answers) == answers


def test_spans_of_the_input_are_not_respelled():
    answers = ["Friday", "friday", "friday", "Today", "today"]
    assert get_targets(read_pairs([(f"Come {day}", day) for day in answers])) == answers


def test_duplicates_and_conflicts_are_kept_and_reported():
    loaded_examples = read_pairs([("Late", "Post"), ("late ", "Post"), ("LATE", "Money")])
    assert len(loaded_examples.examples) == 3
    assert loaded_examples.notes[0] == "Row 3 repeats an earlier example."
    assert 'rows 2 and 4 ("Post", "Money")' in loaded_examples.notes[1]


def test_examples_with_a_single_answer_get_a_note():
    assert 'same answer, "Post"' in read_pairs([("Late", "Post"), ("Lost", "Post")]).notes[0]
    assert read_pairs([("Late", "Post"), ("Refund", "Money")]).notes == []


@pytest.mark.parametrize(
    ("answer_indices", "expected_code"),
    [((0,), "column_selected_twice"), ((), "column_selection_incomplete"), ((5,), "column_index_out_of_range")],
)
def test_an_invalid_column_selection_is_rejected(answer_indices, expected_code):
    table = create_table(HEADER, [("Hi", "Other")])
    with pytest.raises(ColumnSelectionError) as error:
        read_examples(table, ColumnSelection(inputs=(0,), answers=answer_indices))
    assert error.value.code == expected_code
