import json
from typing import Annotated, Literal

import pytest
from pydantic import BeforeValidator, Field

from tunewell.core.errors import InvalidInputError
from tunewell.core.model import FrozenModel
from tunewell.core.registry import Registry
from tunewell.core.validation import find_nearest_name, validate_input, validate_json_input


class Step(FrozenModel):
    name: Literal["step"] = "step"
    deferral_rate: float = Field(default=0, alias="hand_over")


STEPS = Registry[Step]("step")
STEPS.register_classes(Step)


class Spec(FrozenModel):
    prompt: str = Field(alias="wording")
    first_step: Step | None = Field(default=None, alias="first")
    steps: tuple[Annotated[Step, BeforeValidator(STEPS.validate_instance)], ...] = ()


def capture_error(value):
    with pytest.raises(InvalidInputError) as error:
        validate_json_input(Spec, value if isinstance(value, str) else json.dumps(value), "The spec")
    return error.value


def test_json_uses_stored_keys_and_python_uses_field_names():
    spec = validate_input(Spec, {"wording": "Sort.", "steps": [{"name": "step", "hand_over": 0.5}]}, "The spec")
    assert spec.steps == (Step(deferral_rate=0.5),)
    assert spec.copy_with(prompt="Rank.").model_dump(include={"prompt"}) == {"wording": "Rank."}


@pytest.mark.parametrize(
    ("value", "expected_location"),
    [
        ({"prompt": "Sort."}, ("prompt",)),
        ({"wording": "Sort.", "prompt": "Rank."}, ("prompt",)),
        ({"wording": "Sort.", "first": {"deferral_rate": 1}}, ("first", "deferral_rate")),
        ({"wording": "Sort.", "steps": [{"name": "step", "deferral_rate": 1}]}, ("steps", 0, "deferral_rate")),
    ],
)
def test_python_field_name_is_rejected_at_any_depth(value, expected_location):
    error = capture_error(value)
    assert error.code == "unknown_key"
    assert error.details["location"] == expected_location


@pytest.mark.parametrize(
    ("value", "expected_message"),
    [
        ({}, "The spec: “wording” is missing."),
        ({"wordng": ""}, "The spec: There is no key “wordng”. Did you mean “wording”?"),
        ({"wording": "", "first": {"over": 1}}, "The spec, first: There is no key “over”. Did you mean “hand_over”?"),
        (
            {"wording": "", "steps": [{"name": "step", "hand_over": []}]},
            "The spec, steps, item 1, hand_over: Input should be a valid number.",
        ),
    ],
)
def test_messages_name_stored_keys(value, expected_message):
    assert str(capture_error(value)) == expected_message


@pytest.mark.parametrize(
    ("text", "expected_code"),
    [
        pytest.param('{"wording": }', "invalid_json", id="syntax"),
        pytest.param('{"wording": "a", "wording": "b"}', "duplicate_json_key", id="duplicate"),
        pytest.param('{"wording": "\\ud800"}', "unpaired_surrogate", id="surrogate"),
        pytest.param("[" * 200 + "]" * 200, "nesting_too_deep", id="nesting"),
        pytest.param("9" * 5000, "unreadable_json", id="long integer"),
    ],
)
def test_unusable_json_has_a_specific_code(text, expected_code):
    assert capture_error(text).code == expected_code


@pytest.mark.parametrize(
    ("name", "known_names", "expected"),
    [
        ("llm_cal", ["file_write", "llm_call"], "llm_call"),
        ("max_seconds", ["max_cost", "max_execution_seconds", "min_seconds"], "max_execution_seconds"),
        ("xyz", ["abc"], "abc"),
        ("xyz", [], None),
    ],
)
def test_nearest_name(name, known_names, expected):
    assert find_nearest_name(name, known_names) == expected
