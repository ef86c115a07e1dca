"""Validators: conditions that an answer must meet and that need no target. The window calls them checks."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, ClassVar, Literal, override

from pydantic import BeforeValidator, Field, SerializeAsAny

from tunewell.core.formatting import format_count, format_list
from tunewell.core.model import FrozenModel
from tunewell.core.registry import Registry
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.parsing.numbers import format_number
from tunewell.parsing.words import count_words
from tunewell.tasks.base import OutputSchema, TaskType
lazy from tunewell.parsing.spans import find_span

type ValidatorFunctions = Mapping[str, Callable[[str], object]]
"""The functions of a Python workflow, by the label of their `PythonValidator`."""

_MIN_INFERENCE_EXAMPLE_COUNT = 10
_MAX_PATTERN_COUNT = 3


@dataclass(frozen=True)
class ValidationContext:
    """An answer to validate, and everything that a validator may read."""

    answer: str
    input: str
    task_type: TaskType
    schema: OutputSchema
    functions: ValidatorFunctions


class Validator(FrozenModel):
    """The base class of validators. A subclass sets `name` and `title`, and implements `is_valid`."""

    name: str
    title: ClassVar[str]
    """The entry in the window's menu. It is empty for a validator that the user cannot add there."""

    @classmethod
    def supports_task_type(cls, task_type: TaskType) -> bool:
        """Return whether the validator is offered for `task_type`."""
        return True

    def format_requirement(self) -> str:
        """Return the text that completes "The answer must ...", for the user and for the model."""
        return self.title[0].lower() + self.title[1:]

    def is_valid(self, context: ValidationContext) -> bool:
        raise NotImplementedError


class OptionValidator(Validator):
    """Requires one of the options that the task type enumerates for the input."""

    name: Literal["listed"] = "listed"
    title = "Be one of the list"

    @classmethod
    @override
    def supports_task_type(cls, task_type: TaskType) -> bool:
        return task_type.is_categorical

    @override
    def is_valid(self, context: ValidationContext) -> bool:
        return context.answer in context.task_type.get_options(context.input, context.schema)


class NumberValidator(Validator):
    """Requires a number, optionally an integer or one within inclusive limits."""

    name: Literal["number"] = "number"
    is_integer: bool = Field(default=False, title="Whole numbers only", alias="whole")
    minimum: Decimal | None = Field(default=None, title="At least", alias="least")
    maximum: Decimal | None = Field(default=None, title="At most", alias="most")
    title = "Be a number"

    @override
    def format_requirement(self) -> str:
        requirement = "be a whole number" if self.is_integer else "be a number"
        limits = []
        if self.minimum is not None:
            limits.append(f"at least {format_number(self.minimum)}")
        if self.maximum is not None:
            limits.append(f"at most {format_number(self.maximum)}")
        return f"{requirement} of {format_list(limits)}" if limits else requirement

    @override
    def is_valid(self, context: ValidationContext) -> bool:
        value = context.task_type.parse_number(context.answer)
        if value is None:
            return False
        if self.is_integer and value != value.to_integral_value():
            return False
        if self.minimum is not None and value < self.minimum:
            return False
        return self.maximum is None or value <= self.maximum


class SubstringValidator(Validator):
    """Requires a substring of the input, or a label of the output schema."""

    name: Literal["from-input"] = "from-input"
    title = "Be found in the input"

    @override
    def is_valid(self, context: ValidationContext) -> bool:
        is_label = context.answer in context.schema.labels
        return is_label or normalize_text(context.answer) in normalize_text(context.input)


class RequiredWordsValidator(Validator):
    """Requires at least one of `words`, even inside a longer word."""

    name: Literal["mentions"] = "mentions"
    words: tuple[str, ...] = Field(min_length=1, title="Words")
    title = "Mention one of these words"

    @override
    def format_requirement(self) -> str:
        return f"mention {_format_alternatives(self.words)}"

    @override
    def is_valid(self, context: ValidationContext) -> bool:
        answer = normalize_text(context.answer)
        return any(normalize_text(word) in answer for word in self.words)


class ForbiddenWordsValidator(Validator):
    """Forbids each of `words` as a whole word."""

    name: Literal["avoids"] = "avoids"
    words: tuple[str, ...] = Field(min_length=1, title="Words")
    title = "Never mention these words"

    @override
    def format_requirement(self) -> str:
        return f"not mention {_format_alternatives(self.words)}"

    @override
    def is_valid(self, context: ValidationContext) -> bool:
        return not any(find_span(context.answer, word) for word in self.words)


class WordCountValidator(Validator):
    """Requires at most `max_words` words."""

    name: Literal["short"] = "short"
    max_words: int = Field(default=10, ge=1, title="Most words", alias="most_words")
    title = "Be short"

    @override
    def format_requirement(self) -> str:
        return f"have at most {format_count(self.max_words, 'word')}"

    @override
    def is_valid(self, context: ValidationContext) -> bool:
        return count_words(context.answer) <= self.max_words


class PatternValidator(Validator):
    """Requires the pattern of letters, digits and punctuation of one of `samples`."""

    name: Literal["looks-like"] = "looks-like"
    samples: tuple[str, ...] = Field(min_length=1, title="Such as")
    title = "Have the pattern of letters and digits of a sample"

    @override
    def format_requirement(self) -> str:
        return f"look like {_format_alternatives(self.samples)}"

    @override
    def is_valid(self, context: ValidationContext) -> bool:
        return _compute_pattern(context.answer) in map(_compute_pattern, self.samples)


class PythonValidator(Validator):
    """Calls the function named `label` of the program that defines the workflow."""

    name: Literal["python"] = "python"
    label: str
    title = ""

    @override
    def format_requirement(self) -> str:
        return f"pass the check “{self.label}”"

    @override
    def is_valid(self, context: ValidationContext) -> bool:
        function = context.functions[self.label]
        try:
            return bool(function(context.answer))
        except Exception:  # noqa: BLE001 - an answer that makes the user's function raise is invalid
            return False


VALIDATORS = Registry[Validator]("check")
VALIDATORS.register_classes(
    OptionValidator,
    NumberValidator,
    SubstringValidator,
    RequiredWordsValidator,
    ForbiddenWordsValidator,
    WordCountValidator,
    PatternValidator,
    PythonValidator,
)

AnyValidator = Annotated[SerializeAsAny[Validator], BeforeValidator(VALIDATORS.validate_instance)]
"""The annotation of a pydantic field that stores any registered validator."""


def _format_alternatives(texts: Sequence[str]) -> str:
    return format_list([f"“{text}”" for text in texts], "or")


def _compute_pattern(text: str) -> str:
    """Replace each run of letters with "A", and each digit with "9"."""
    return re.sub(r"\d", "9", re.sub(r"[^\W\d_]+", "A", text))


def get_default_validators(task_type: TaskType) -> tuple[Validator, ...]:
    """Return the validators that a new workflow of `task_type` starts with."""
    return tuple(VALIDATORS[name].model_validate({}) for name in task_type.default_validator_names)


def get_selectable_validators(task_type: TaskType) -> dict[str, type[Validator]]:
    """Return, by name, the validators that the user can add to a workflow of `task_type`."""
    return {
        name: validator_class
        for name, validator_class in VALIDATORS.get_classes_by_name().items()
        if validator_class.title and validator_class.supports_task_type(task_type)
    }


def select_fallible_validators(
    validators: Sequence[Validator], task_type: TaskType, schema: OutputSchema, functions: ValidatorFunctions
) -> list[Validator]:
    """Return the `validators` that a parsed answer could fail.

    Parsing already enforces the default validators, and one that every label passes says nothing about a label.
    """
    default_validators = get_default_validators(task_type)
    fallible = [validator for validator in validators if validator not in default_validators]
    if not task_type.has_closed_label_set:
        return fallible
    contexts = [ValidationContext(label, "", task_type, schema, functions) for label in schema.labels]
    return [validator for validator in fallible if not all(map(validator.is_valid, contexts))]


def infer_validators(examples: Sequence[Example], task_type: TaskType) -> tuple[Validator, ...]:
    """Return the strictest extra validator that all `examples` pass, or () if there is none."""
    if len(examples) < _MIN_INFERENCE_EXAMPLE_COUNT or not (task_type.is_numeric or task_type.is_verbatim):
        return ()
    schema = task_type.infer_output_schema(examples)
    contexts = [ValidationContext(example.expected, example.input, task_type, schema, {}) for example in examples]
    candidates = _list_number_validators() if task_type.is_numeric else _list_text_validators(examples, schema)
    for validator in candidates:
        if all(map(validator.is_valid, contexts)):
            return (validator,)
    return ()


def _list_number_validators() -> list[Validator]:
    """List the candidates for numbers, the strictest first."""
    return [
        NumberValidator(is_integer=True, minimum=Decimal(0)),
        NumberValidator(is_integer=True),
        NumberValidator(minimum=Decimal(0)),
    ]


def _list_text_validators(examples: Sequence[Example], schema: OutputSchema) -> list[Validator]:
    """List the candidates for short texts, the strictest first."""
    answers_by_pattern = {_compute_pattern(example.expected): example.expected for example in examples}
    samples = tuple(answers_by_pattern.values())[:_MAX_PATTERN_COUNT]
    return [PatternValidator(samples=samples), WordCountValidator(max_words=schema.max_words + 1)]
