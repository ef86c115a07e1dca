"""The contract of `TaskType`, checked for every registered task type."""

import json
from decimal import Decimal

import pytest
from pydantic import TypeAdapter

from tunewell.datasets.example import Example
from tunewell.metrics.base import Metric
from tunewell.metrics.registry import METRICS
from tunewell.tasks.base import OutputShape
from tunewell.tasks.detection import create_task_type
from tunewell.tasks.registry import AnyTaskType, get_task_type_classes
from tunewell.tasks.target_profile import TargetProfile
from tunewell.tasks.validators import ValidationContext, get_default_validators

QUESTION = "Which one is a liquid?\nA. ice\nB. water"
SAMPLE_ROWS = {
    "one-of": [("My card is late", "card_arrival"), ("I want my money back", "Refund")],
    "multi-label": [("Late, and charged twice", "Billing; late_delivery"), ("Too dear", '"Fees; other"')],
    "choice": [(QUESTION, "B"), (QUESTION.replace("liquid", "solid"), "A")],
    "number": [("3 boxes of 400", "$1,200.50"), ("Account", "0042"), ("A loss", "(7)")],
    "piece": [("Come next Friday", "next Friday"), ("Hello", "none"), ("Thanks", "none")],
    "exact": [("Pad AB-7", "AB-007"), ("Pad C-12", "C-012")],
    "contains": [("Which animal purrs?", "cat"), ("Which animal barks?", "dog")],
    "match": [("Oak desk, 120 cm", "D-120"), ("Carriage", "none")],
    "entities": [
        ("Zoë met Bo in York", json.dumps({"person": "Zoë; Bo", "place": "York"})),
        ("Bo came by", json.dumps({"person": "Bo", "place": ""})),
    ],
    "fields": [
        ("Zoë paid 5.20", json.dumps({"name": "Zoë", "total": "5.20"})),
        ("Bo came by", json.dumps({"name": "Bo", "total": ""})),
    ],
}
# Digests hash the stored form, so a change to it orphans every stored workflow of that task type.
STORED_FORMS = {
    "one-of": {"name": "one-of"},
    "multi-label": {"name": "multi-label"},
    "choice": {"name": "choice"},
    "number": {"name": "number", "tolerance": "0", "decimal_mark": "."},
    "piece": {"name": "piece"},
    "exact": {"name": "exact"},
    "contains": {"name": "contains"},
    "match": {"name": "match"},
    "entities": {"name": "entities", "labels": ["person", "place"], "splits_on_commas": False},
    "fields": {"name": "fields", "fields": ["name", "total"]},
}


@pytest.fixture(params=get_task_type_classes())
def name(request):
    return request.param


@pytest.fixture
def examples(name):
    return [Example(input=input_text, expected=expected) for input_text, expected in SAMPLE_ROWS[name]]


@pytest.fixture
def task_type(name, examples):
    return create_task_type(name, examples)


def test_stored_form_round_trips(name, task_type):
    adapter = TypeAdapter(AnyTaskType)
    stored = adapter.dump_json(task_type)
    assert json.loads(stored) == STORED_FORMS[name]
    assert adapter.validate_json(stored) == task_type
    assert hash(adapter.validate_json(stored)) == hash(task_type)


def test_user_facing_texts_are_set(task_type):
    assert all([task_type.title, task_type.description, task_type.answer_phrase, task_type.format_description()])


def test_targets_round_trip(task_type, examples):
    for example in examples:
        assert task_type.validate_example(example) is None
        target = task_type.decode_target(example.expected)
        assert target is not None
        assert task_type.decode_target(task_type.encode_target(target)) == target


def test_target_is_correct_against_itself(task_type, examples):
    for example in examples:
        canonical = task_type.encode_target(task_type.decode_target(example.expected))
        assert Metric.is_correct(task_type.score_answer(example.expected, example.expected))
        assert Metric.is_correct(task_type.score_answer(canonical, example.expected))


def test_other_target_is_incorrect(task_type, examples):
    assert not Metric.is_correct(task_type.score_answer(examples[1].expected, examples[0].expected))


@pytest.mark.parametrize("answer", [None, "", "zzz"])
def test_missing_or_unrelated_answer_scores_zero(task_type, examples, answer):
    assert task_type.score_answer(answer, examples[0].expected) == 0


def test_metric_is_registered(task_type):
    assert type(task_type.create_metric()) in list(METRICS)


def test_oracle_replaces_the_metric(task_type, examples):
    metric = task_type.create_answer_metric(lambda answer, expected: answer == "zzz")
    expected = examples[0].expected
    assert metric.score_prediction("zzz", expected) == 1
    assert metric.score_prediction(expected, expected) == 0


@pytest.mark.parametrize("template", ["{}", "Let me think. The answer is {}"], ids=["bare", "reasoning"])
def test_parsed_target_is_correct_and_passes_the_default_validators(task_type, examples, template):
    schema = task_type.infer_output_schema(examples)
    for example in examples:
        completion = template.format(task_type.encode_target(task_type.decode_target(example.expected)))
        answer = task_type.parse_completion(completion, example.input, schema, has_reasoning=template != "{}")
        assert Metric.is_correct(task_type.score_answer(answer, example.expected))
        context = ValidationContext(answer, example.input, task_type, schema, {})
        assert all(validator.is_valid(context) for validator in get_default_validators(task_type))


def test_empty_completion_has_no_answer(task_type, examples):
    schema = task_type.infer_output_schema(examples)
    assert task_type.parse_completion("", examples[0].input, schema, has_reasoning=False) is None


def test_enumerated_options_include_the_target(task_type, examples):
    schema = task_type.infer_output_schema(examples)
    for example in examples:
        options = task_type.get_options(example.input, schema)
        if options or task_type.is_categorical:
            assert example.expected in options


def test_edited_columns_round_trip(task_type, examples):
    for example in examples:
        values = task_type.split_editable_values(example.expected)
        assert tuple(values) == (task_type.field_names or ("answer",))
        answer = task_type.join_columns(list(values.values()))
        assert task_type.decode_target(answer) == task_type.decode_target(example.expected)


def test_exported_cell_keeps_the_value(task_type, examples):
    for example in examples:
        (cell,) = task_type.convert_to_cells([example.expected])
        assert Metric.is_correct(
            task_type.score_answer(task_type.join_columns([cell]) if cell == "" else str(cell), example.expected)
        )


def test_only_records_have_field_names(task_type):
    assert bool(task_type.field_names) == (task_type.output_shape in (OutputShape.RECORD, OutputShape.MENTIONS))


def test_editable_options_round_trip(task_type):
    for option in task_type.editable_options:
        value = task_type.get_option_value(option) + Decimal("0.5")
        assert task_type.replace_option(option, value).get_option_value(option) == value


def test_detection_returns_only_its_own_type(task_type, examples):
    detection = type(task_type).detect_from_profile(TargetProfile(examples))
    assert detection is None or detection.task_type in (None, task_type)
