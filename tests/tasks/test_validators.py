from decimal import Decimal

import pytest

from tunewell.datasets.example import Example
from tunewell.tasks.base import OutputSchema
from tunewell.tasks.classification import Classification
from tunewell.tasks.numeric import NumericAnswer
from tunewell.tasks.substring_match import SubstringMatch
from tunewell.tasks.text_match import ExactMatch
from tunewell.tasks.validators import (
    ForbiddenWordsValidator,
    NumberValidator,
    OptionValidator,
    PatternValidator,
    PythonValidator,
    RequiredWordsValidator,
    SubstringValidator,
    ValidationContext,
    WordCountValidator,
    get_selectable_validators,
    infer_validators,
)


def create_context(answer):
    functions = {"positive": lambda text: int(text) > 0}
    return ValidationContext(answer, "Next Friday", Classification(), OutputSchema(labels=("none",)), functions)


@pytest.mark.parametrize(
    ("validator", "valid_answer", "invalid_answer"),
    [
        (OptionValidator(), "none", "some"),
        (NumberValidator(), "$1,200", "many"),
        (NumberValidator(is_integer=True), "3.0", "3.5"),
        (NumberValidator(minimum=Decimal(0)), "0", "-1"),
        (NumberValidator(maximum=Decimal(0)), "0", "1"),
        (SubstringValidator(), "next  friday", "Monday"),
        (RequiredWordsValidator(words=("kg", "lb")), "3KG", "3"),
        (ForbiddenWordsValidator(words=("sorry",)), "sorrytown", "Sorry!"),
        (WordCountValidator(max_words=2), "a b", "a b c"),
        (PatternValidator(samples=("AB-12",)), "xyz-99", "AB-123"),
        (PythonValidator(label="positive"), "1", "raises"),
    ],
)
def test_validator_separates_valid_from_invalid_answers(validator, valid_answer, invalid_answer):
    assert validator.is_valid(create_context(valid_answer))
    assert not validator.is_valid(create_context(invalid_answer))


def test_number_validator_uses_the_decimal_mark_of_the_task_type():
    context = ValidationContext("1,200", "", NumericAnswer(decimal_mark=","), OutputSchema(), {})
    assert not NumberValidator(is_integer=True).is_valid(context)


def test_number_requirement_names_its_limits():
    validator = NumberValidator(is_integer=True, minimum=Decimal(0), maximum=Decimal(9))
    assert validator.format_requirement() == "be a whole number of at least 0 and at most 9"


def test_inferred_validator_is_the_strictest_that_every_example_passes():
    integers = [Example(input="text", expected=str(value)) for value in range(10)]
    negative_fraction = Example(input="text", expected="-0.5")
    assert infer_validators(integers, NumericAnswer()) == (NumberValidator(is_integer=True, minimum=Decimal(0)),)
    assert infer_validators([*integers, negative_fraction], NumericAnswer()) == ()


def test_pattern_is_inferred_only_for_verbatim_answers():
    codes = [Example(input="text", expected=f"AB-{value}") for value in range(10)]
    assert infer_validators(codes, ExactMatch()) == (PatternValidator(samples=("AB-9",)),)
    assert infer_validators(codes, SubstringMatch()) == ()


def test_option_validator_is_selectable_only_for_categorical_answers():
    assert "listed" in get_selectable_validators(Classification())
    assert not {"listed", "python"} & set(get_selectable_validators(ExactMatch()))
