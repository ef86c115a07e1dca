import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tunewell.parsing.reasoning import strip_reasoning
from tunewell.tasks.base import OutputSchema
from tunewell.tasks.classification import Classification
from tunewell.tasks.field_extraction import FieldExtraction
from tunewell.tasks.multiple_choice import MultipleChoice
from tunewell.tasks.numeric import NumericAnswer
from tunewell.tasks.span_extraction import SpanExtraction

TEAMS = ("sales", "repairs", "returns")


def parse_answer(task_type, completion, input_text="", *, has_reasoning=False):
    return task_type.parse_completion(completion, input_text, OutputSchema(), has_reasoning=has_reasoning)


def parse_classification(completion, labels=TEAMS):
    schema = OutputSchema(labels=labels)
    return Classification().parse_completion(strip_reasoning(completion), "my kettle", schema, has_reasoning=False)


@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        ("<think>", "</think>"),
        ("[THINK]", "[/THINK]"),
        ("<|channel>thought\n", "<channel|>"),
        ("<seed:think>", "</seed:think>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("analysis", "assistantfinal"),
    ],
)
def test_no_answer_is_parsed_from_reasoning(opener, closer):
    reasoning = "Perhaps the answer is sales."
    assert parse_classification(f"{opener}{reasoning}{closer}repairs") == "repairs"
    assert parse_classification(f"{reasoning}{closer}repairs") == "repairs"
    assert parse_classification(f"{opener}{reasoning}") is None
    assert parse_classification(f"{reasoning}{closer}") is None


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        ("Not sales, it is repairs", "repairs"),
        ("This isn't about sales or returns but repairs.", "repairs"),
        ("Rather than sales, I would pick repairs", "repairs"),
        ("Sales? No. Repairs.", "repairs"),
        ("I don't think it is sales.", None),
        ("Sales looks likely, but the answer is not sales", None),
        ("sales or repairs", None),
        ("Answer: sales or repairs", None),
        ("sales, repairs, returns", None),
        ("- sales\n- repairs\n- returns", None),
        ("sales\nrepairs\nreturns", None),
        ("It could be sales. It could be repairs.", None),
        ("They mention sales. However, it is really repairs.", "repairs"),
        ("Repairs, because the sales period is over", "repairs"),
        ("Repairs\n\nThe other team would be sales.", "repairs"),
        ("A note on sales goes to **repairs** here", "repairs"),
        ("repairs\n\nInput: how much is it?\nAnswer: sales", "repairs"),
        ("Pick a team.\nInput: my kettle\nAnswer: repairs", "repairs"),
    ],
)
def test_only_an_asserted_label_is_parsed(completion, expected):
    assert parse_classification(completion) == expected


@pytest.mark.parametrize(
    ("completion", "labels", "expected"),
    [
        ("Not urgent", ("Urgent", "Routine"), None),
        ("It isn't very urgent.", ("Urgent", "Not urgent"), "Not urgent"),
        ("It is not urgent.", ("Urgent", "Not urgent"), "Not urgent"),
        ("I have no idea", ("yes", "no"), None),
        ("No, it is not.", ("yes", "no"), "no"),
        ("Clause 1.1.2 applies", ("1.1", "1.10"), None),
        ("Clause 1.10 applies", ("1.1", "1.10"), "1.10"),
        ("About 3.5", ("3", "4", "5"), None),
        ("I give it 4 out of 5.", ("3", "4", "5"), "4"),
        ("不是退款而是物流", ("退款", "物流"), "物流"),
        ("返品ではなく配送です", ("返品", "配送"), "配送"),
    ],
)
def test_a_label_is_not_parsed_from_another_phrase(completion, labels, expected):
    assert parse_classification(completion, labels) == expected


@pytest.mark.parametrize(
    ("task_type", "completion", "expected"),
    [
        (MultipleChoice(), "A kettle makes steam.", None),
        (MultipleChoice(), "It is B. A is wrong.", "B"),
        (MultipleChoice(), "So it is A or B", None),
        (NumericAnswer(), "It is 12, not 15.", "12"),
        (NumericAnswer(), "The answer is 12 or 15", None),
        (NumericAnswer(), "The answer is 0.25 or 25%", "0.25"),
        (SpanExtraction(), "I could not find the date", None),
        (SpanExtraction(), "It is not Friday", None),
    ],
)
def test_other_task_types_parse_only_an_asserted_answer(task_type, completion, expected):
    assert parse_answer(task_type, completion, "Is the fair on Friday? A. ice B. water", has_reasoning=True) == expected


@pytest.mark.parametrize(
    "completion",
    [
        '{"Address": "4 Mill Lane\nLeeds", "Width (\\")": 1.10, "# of rooms: total": "007"}',
        'Use {braces}. {"address": "4 Mill Lane\\nLeeds", "Width (\\")": "1.10", "# of rooms: total": "007"} {ok}',
        '{\n"Address": "4 Mill Lane\\nLeeds",\n"Width (\\")": 1.10,\n"# of rooms: total": 007\n}',
        'Address: 4 Mill Lane\nLeeds\nWidth ("): 1.10\n# of rooms: total: 007\nI hope that helps!',
        '- **Width (")**: 1.10\n- **# of rooms: total:** 007\n- **Address**:\n  4 Mill Lane\n  Leeds\n\nDone.',
    ],
)
def test_fields_keep_line_breaks_digits_and_punctuated_names(completion):
    task_type = FieldExtraction(fields=("Address", 'Width (")', "# of rooms: total"))
    assert parse_answer(task_type, completion) == task_type.join_columns(["4 Mill Lane\nLeeds", "1.10", "007"])


def test_an_empty_field_does_not_take_the_next_line():
    task_type = FieldExtraction(fields=("name", "rate"))
    assert parse_answer(task_type, "name:\nNote: none given\nrate: .5") == task_type.join_columns(["", ".5"])
    assert task_type.score_answer(task_type.join_columns(["", "5"]), task_type.join_columns(["", ".5"])) == 0.5


def test_conflicting_field_values_are_not_parsed():
    assert parse_answer(FieldExtraction(fields=("name",)), '{"name": "Ann"} or {"name": "Bo"}') is None


@settings(max_examples=50, derandomize=True)
@given(st.dictionaries(st.text(min_size=1, max_size=8), st.text(max_size=12), min_size=1, max_size=4))
def test_any_json_fields_round_trip(record):
    task_type = FieldExtraction(fields=tuple(record))
    assert parse_answer(task_type, json.dumps(record)) == task_type.join_columns(list(record.values()))


@settings(max_examples=100, derandomize=True)
@given(
    st.lists(st.sampled_from([*TEAMS, "not", "or", ":", "\n", "Answer:", "1", ".", '"', "{", "是", " "])).map("".join)
)
def test_any_completion_gives_a_valid_answer_or_none(completion):
    assert parse_classification(completion) in (*TEAMS, None)
    assert (parse_answer(SpanExtraction(), completion, "sales 1.") or "") in "sales 1."
    answer = parse_answer(FieldExtraction(fields=TEAMS), completion)
    assert answer is None or tuple(json.loads(answer)) == TEAMS


def test_full_width_digits_are_parsed_as_a_number():
    amount = "".join(chr(ord(character) + 0xFEE0) for character in "27.50")
    assert parse_answer(NumericAnswer(), f"合計は{amount}円です") == "27.5"
    assert NumericAnswer().score_answer("27.5", amount)
