import pytest

from tunewell.tasks.base import OutputSchema
from tunewell.tasks.classification import Classification
from tunewell.tasks.field_extraction import FieldExtraction
from tunewell.tasks.multiple_choice import MultipleChoice
from tunewell.tasks.numeric import NumericAnswer
from tunewell.tasks.span_extraction import SpanExtraction
from tunewell.tasks.substring_match import SubstringMatch
from tunewell.tasks.text_match import ExactMatch


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        ("Sure! I would file this under **Card**.", "card"),
        ("It is about card arrival, I think.", "card_arrival"),
        ("card-arrival", "card_arrival"),
        ("Not card. The answer is: NA", "NA"),
        ("None.", "None"),
        ("I give it -1 overall", "-1"),
        ("I give it 1 overall", "1"),
        ("A banana was discarded", None),
        ("", None),
    ],
)
def test_label_is_parsed_from_surrounding_text(completion, expected):
    schema = OutputSchema(labels=("card", "card_arrival", "None", "NA", "1", "-1"))
    assert Classification().parse_completion(completion, "", schema, has_reasoning=False) == expected


@pytest.mark.parametrize(
    ("task_type", "completion", "has_reasoning", "expected"),
    [
        (MultipleChoice(), "It is a liquid, so (B).", False, "B"),
        (MultipleChoice(), "A is too cold, which leaves B", True, "B"),
        (MultipleChoice(), "D", False, None),
        (NumericAnswer(), "3 boxes of 400 make $1,200.00.", False, "1200"),
        (NumericAnswer(), "The answer is 5 + 3 = 8, for 2 days", True, "8"),
        (NumericAnswer(), "No idea", False, None),
        (SpanExtraction(), 'The date is "next friday".', False, "Next Friday"),
        (SpanExtraction(), "They want next Friday, I believe", False, "Next Friday"),
        (SpanExtraction(), "There is none.", False, "none"),
        (ExactMatch(), "Pad it. The answer is AB-007.", True, "AB-007"),
    ],
)
def test_completion_is_parsed_leniently(task_type, completion, has_reasoning, expected):
    input_text = "Next Friday? A. ice B. water"
    schema = OutputSchema(labels=("none",))
    assert task_type.parse_completion(completion, input_text, schema, has_reasoning=has_reasoning) == expected


def test_substring_match_requires_whole_words():
    assert SubstringMatch().score_answer("A Cat sat", "cat") == 1
    assert SubstringMatch().score_answer("category", "cat") == 0


def test_exact_match_requires_the_whole_answer():
    assert ExactMatch().score_answer("A  Cat", "a cat") == 1
    assert ExactMatch().score_answer("a cat sat", "a cat") == 0


@pytest.mark.parametrize(("identifier", "other"), [("0042", "42"), ("9" * 30 + "1", "9" * 30 + "2")])
def test_numeric_identifier_keeps_its_digits(identifier, other):
    task_type = NumericAnswer()
    assert task_type.parse_completion(f"It is {identifier}.", "", OutputSchema(), has_reasoning=False) == identifier
    assert task_type.score_answer(identifier, identifier) == 1
    assert task_type.score_answer(other, identifier) == 0
    assert task_type.convert_to_cells([identifier]) == [identifier]


def test_quantity_is_exported_as_a_number():
    assert NumericAnswer(decimal_mark=",").convert_to_cells(["1.200,5"]) == [1200.5]
    assert ExactMatch().convert_to_cells(["1200"]) == ["1200"]


def test_code_whose_spelling_a_number_would_lose_is_exported_as_text():
    assert NumericAnswer().convert_to_cells(["1.9", "1.10", "2.11"]) == [1.9, "1.10", 2.11]


@pytest.mark.parametrize(
    ("completion", "expected_score"),
    [
        ('Here: {"Name": "Ann", "total": 0.5, "town": null}', 1),
        ("- **name**: ann\n- **total**: $0.50\n- **town**: not stated", 1),
        ('{"name": "Bo", "total": "0.5"}', 2 / 3),
    ],
)
def test_record_scores_the_fraction_of_correct_fields(completion, expected_score):
    task_type = FieldExtraction(fields=("name", "total", "town"))
    answer = task_type.parse_completion(completion, "", OutputSchema(), has_reasoning=False)
    assert task_type.score_answer(answer, task_type.join_columns(["Ann", "0.50", ""])) == expected_score


def test_text_without_fields_scores_zero():
    task_type = FieldExtraction(fields=("name", "town"))
    assert task_type.parse_completion("Hello", "", OutputSchema(), has_reasoning=False) is None
    assert task_type.score_answer("Hello", task_type.join_columns(["Ann", ""])) == 0


def test_empty_field_is_exported_as_not_stated_and_edited_as_empty():
    task_type = FieldExtraction(fields=("name", "town"))
    answer = task_type.join_columns([" Ann ", "Not stated"])
    assert task_type.split_columns(answer) == {"name": "Ann", "town": "not stated"}
    assert task_type.split_editable_values(answer) == {"name": "Ann", "town": ""}
