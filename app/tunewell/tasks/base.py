"""The base class of task types, and the values that describe one."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from statistics import mode
from typing import Any, ClassVar, Self, cast

from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.example import Example
from tunewell.metrics.base import DecodingMetric, Metric
from tunewell.metrics.fields import NOT_STATED
from tunewell.metrics.oracle import OracleMetric
from tunewell.parsing.completions import extract_final_answer, trim_answer
from tunewell.parsing.numbers import parse_number
from tunewell.parsing.words import count_words
lazy from tunewell.metrics.registry import METRICS
lazy from tunewell.metrics.text import normalize_span
lazy from tunewell.parsing.spans import find_span
lazy from tunewell.tasks.target_profile import TargetProfile

_BASE_MAX_TOKENS = 64
_MAX_TARGET_TOKENS = 2000
_CHARACTERS_PER_TOKEN = 2


class OutputShape(StrEnum):
    """The structure of an answer, which selects its editor."""

    LABEL = "label"
    LABEL_SET = "label-set"
    OPTION = "option"
    NUMBER = "number"
    SPAN = "span"
    TEXT = "text"
    RECORD = "record"
    ENTRY = "entry"
    MENTIONS = "mentions"


class OutputSchema(FrozenModel):
    """What the train set shows about the targets."""

    labels: tuple[str, ...] = ()
    """The targets that come from a fixed list and not from the input."""
    max_words: int = 1
    max_characters: int = 1


@dataclass(frozen=True, kw_only=True)
class NumericOption:
    """A `Decimal` field of a task type that the user can edit."""

    field_name: str
    title: str
    """The accessible name of the control."""
    label: str
    """The text beside the control."""
    minimum: float = 0
    maximum: float = 1e9
    decimal_count: int = 4


@dataclass(frozen=True)
class Detection:
    """The result of task type detection."""

    task_type: TaskType | None
    """None if the targets have a structure that no task type can score."""
    note: str = ""
    """What was observed, in words for the window."""
    fallback_name: str = "exact"
    """The task type to suggest if `task_type` is None."""


class TaskType[T = Any](FrozenModel):
    """Defines how targets of type `T` are detected, stored, requested from a model, parsed and scored.

    A subclass sets `name`, `title` and `description`. The defaults suit a short text that must match exactly.
    The fields are stored and hashed with the workflow. An "answer" and `expected` are stored strings, and a
    "target" is a decoded `T`. Code outside this package reads the traits, and never tests the name or the class.
    """

    name: str
    title: ClassVar[str]
    description: ClassVar[str]
    answer_phrase: ClassVar[str] = "the answer"
    """Completes the instruction "Reply with ... only"."""
    metric_name: ClassVar[str] = "exact-match"
    """The entry of `METRICS` that the default `create_metric` uses."""
    default_validator_names: ClassVar[tuple[str, ...]] = ()
    """The entries of `VALIDATORS` that a new workflow starts with. `parse_completion` should enforce them."""
    detection_priority: ClassVar[int] = 100
    """Task types are asked to detect themselves from the highest priority down. Built-in ones use 0 to 90."""
    editable_options: ClassVar[tuple[NumericOption, ...]] = ()
    empty_field_text: ClassVar[str] = NOT_STATED

    output_shape: ClassVar[OutputShape] = OutputShape.TEXT
    has_closed_label_set: ClassVar[bool] = False
    """Whether each answer is exactly one of the labels of the train set."""
    is_multi_label: ClassVar[bool] = False
    """Whether each target is a collection of any number of the labels of the train set."""
    has_options_in_input: ClassVar[bool] = False
    """Whether each input lists options, and the answer names one."""
    is_numeric: ClassVar[bool] = False
    is_extractive: ClassVar[bool] = False
    """Whether each answer is one span of its input, or a label that says that there is none."""
    is_record: ClassVar[bool] = False
    """Whether each answer has one value, which may be empty, for each of `field_names`."""
    is_verbatim: ClassVar[bool] = False
    """Whether each answer is a short string, which extra words make incorrect."""
    starts_fully_reviewed: ClassVar[bool] = False
    """Whether a new version starts at the tier "check-all", because its confidence transfers poorly to new rows."""
    allows_empty_answer: ClassVar[bool] = False
    """Whether an empty cell is an answer. It is stored as `ABSENT_ANSWER`, and is empty again in every output."""
    uses_catalog: ClassVar[bool] = False
    """Whether each answer is the id of an entry in the train set's catalog."""
    uses_recognizers: ClassVar[bool] = False
    """Whether its default encoders include those that were trained for named-entity recognition."""
    benefits_from_reasoning: ClassVar[bool] = False
    """Whether errors usually come from a lack of step-by-step reasoning."""

    @property
    def is_categorical(self) -> bool:
        """Whether each answer is one of a known set of values, each of which has one spelling."""
        return self.has_closed_label_set or self.has_options_in_input

    @property
    def has_label_targets(self) -> bool:
        """Whether each target is one label of the train set, or a set of them."""
        return self.has_closed_label_set or self.is_multi_label

    @property
    def has_counted_labels(self) -> bool:
        """Whether a run's rows are counted, charted and filtered by their `list_answer_labels`."""
        return self.has_label_targets

    @property
    def accepts_input_selection(self) -> bool:
        """Whether text that the user selects in the input can serve as the answer."""
        return self.output_shape in (OutputShape.NUMBER, OutputShape.SPAN, OutputShape.TEXT)

    @property
    def field_names(self) -> tuple[str, ...]:
        """The names of the fields of a record, which are exported as extra columns. Empty for a single value."""
        return ()

    @property
    def exported_column_names(self) -> tuple[str, ...]:
        """The names of the extra columns of an export, whose cells `split_exported_columns` gives."""
        return self.field_names

    # Construction

    @classmethod
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        """Return a detection if the examples are of this type, or None to leave them to a lower priority."""
        return None

    @classmethod
    def from_examples(cls, examples: Sequence[Example]) -> Self:
        """Create the task type, with any field that `examples` determine. `examples` may be empty."""
        return cls.model_validate({})

    def get_option_value(self, option: NumericOption) -> Decimal:
        return Decimal(getattr(self, option.field_name))

    def replace_option(self, option: NumericOption, value: Decimal) -> Self:
        """Return a validated copy in which `option` has `value`."""
        return self.model_validate({**dict(self), option.field_name: value})

    def format_description(self) -> str:
        """Return the title, with any option that affects scoring."""
        return self.title

    # Targets

    def decode_target(self, text: str) -> T | None:
        """Decode a stored string, or return None if it is not a target. Override it unless `T` is `str`."""
        return cast(T, text)

    def encode_target(self, target: T) -> str:
        """Return the canonical stored string of `target`. Override it unless `T` is `str`."""
        return str(target)

    def normalize_answers(self, answers: Sequence[str], known_labels: Collection[str] = ()) -> Sequence[str]:
        """Return the stored string for each of `answers`, which are as a user wrote them.

        `known_labels` are those that the workflow already has. An invalid answer must be returned unchanged.
        """
        return answers

    def normalize_examples(self, examples: Sequence[Example], known_labels: Collection[str] = ()) -> list[Example]:
        """Apply `normalize_answers` to `examples`."""
        answers = self.normalize_answers([example.expected for example in examples], known_labels)
        return [
            example if answer == example.expected else example.copy_with(expected=answer)
            for example, answer in zip(examples, answers, strict=True)
        ]

    def validate_example(self, example: Example) -> str | None:
        """Return why `example` cannot be of this type, as a clause that follows "because", or None if it can."""
        if self.decode_target(example.expected) is None:
            return "its answer is not of this kind"
        return None

    def parse_number(self, answer: str) -> Decimal | None:
        """Return the numeric value of `answer`, or None if it is not one number."""
        return parse_number(answer)

    def get_labels(self, examples: Sequence[Example]) -> set[str]:
        """Return the answers of `examples` that come from a fixed list and not from the input."""
        return set()

    def list_answer_labels(self, answer: str) -> Sequence[str]:
        """Return the labels under which a row with `answer` is counted. There may be none or several."""
        return (answer,)

    def find_absent_answer(self, examples: Sequence[Example]) -> str:
        """Return the answer that says that the input holds nothing to extract: the most frequent label, if any."""
        labels = self.get_labels(examples)
        answers = [example.expected for example in examples if example.expected in labels]
        return mode(answers) if answers else ABSENT_ANSWER

    def get_stratification_key(self, expected: str, normalized_labels: Collection[str]) -> str:
        """Return the stratum of an example in the held-out split. All answers that are not labels share ""."""
        key = normalize_text(expected)
        return key if self.has_options_in_input or key in normalized_labels else ""

    # Requests and completions

    def infer_output_schema(self, examples: Sequence[Example]) -> OutputSchema:
        answers = [example.expected for example in examples]
        return OutputSchema(
            labels=tuple(sorted(self.get_labels(examples), key=normalize_text)),
            max_words=max(map(count_words, answers), default=1),
            max_characters=max(map(len, answers), default=1),
        )

    def build_instructions(self, schema: OutputSchema) -> str:
        """Return the text that is added to the user's task prompt in every version, version 0 included."""
        return ""

    def get_max_tokens(self, schema: OutputSchema) -> int:
        """Return `max_tokens`: 64 plus half of `schema.max_characters`, at most 2,064."""
        return _BASE_MAX_TOKENS + min(schema.max_characters // _CHARACTERS_PER_TOKEN, _MAX_TARGET_TOKENS)

    def get_options(self, input_text: str, schema: OutputSchema) -> tuple[str, ...]:
        """Return every possible answer for `input_text`, or () if they cannot be enumerated."""
        return ()

    def build_json_schema(self) -> str | None:
        """Return the JSON schema that constrains decoding, or None if the answer is not JSON."""
        return None

    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        """Leniently extract the answer from `completion` as a stored string, or return None if it has none.

        If `has_reasoning`, the model was asked to reason first, so the answer is expected at the end.
        """
        final_answer = extract_final_answer(completion) if has_reasoning else None
        if final_answer:
            return trim_answer(final_answer)
        return completion or None

    def mentions_target(self, completion: str, expected: str) -> bool:
        """Return whether `completion` contains `expected`, which marks an error as one of format."""
        return find_span(completion, expected) is not None

    # Scoring

    def create_metric(self) -> Metric[T]:
        """Create the metric over decoded targets. Override it to pass fields to the metric."""
        return METRICS[self.metric_name].model_validate({})

    def normalize_field_value(self, field_name: str, value: str) -> Hashable:
        """Return a key that is equal for the values of `field_name` that the metric takes as the same."""
        return normalize_span(value)

    def create_answer_metric(self, oracle: Callable[[str, str], object] | None = None) -> Metric[str]:
        """Create the metric over stored strings. A workflow's `oracle` replaces the task type's own metric."""
        if oracle is not None:
            return OracleMetric(oracle=oracle)
        return DecodingMetric(metric=self.create_metric(), decode=self.decode_target)

    def score_answer(self, answer: str | None, expected: str) -> float:
        """Score one stored answer with the task type's own metric."""
        return self.create_answer_metric().score_prediction(answer, expected)

    # Editing and export

    def format_answer(self, answer: str) -> str:
        """Return the stored `answer` as it is written in files and in public JSON."""
        return "" if self.allows_empty_answer and answer == ABSENT_ANSWER else answer

    def summarize_answer(self, answer: str) -> str:
        """Return the stored `answer` as one line for a table in the window."""
        return answer

    def split_columns(self, answer: str) -> dict[str, str]:
        """Return the output columns of `answer`, by name."""
        return {"answer": answer}

    def split_editable_values(self, answer: str) -> dict[str, str]:
        """Return the output columns as an editor shows them, with "" for an empty field."""
        columns = self.split_columns(answer)
        return {name: "" if value == self.empty_field_text else value for name, value in columns.items()}

    def join_columns(self, values: Sequence[str]) -> str:
        """Return the stored string for `values`, one for each output column in order."""
        (value,) = values
        return value.strip()

    def split_exported_columns(self, answer: str) -> dict[str, str]:
        """Return the cell of `answer` in each of `exported_column_names`."""
        return self.split_columns(answer)

    def convert_exported_column(self, column_name: str, cells: Sequence[str]) -> Sequence[str]:
        """Return the `cells` of one of `exported_column_names`. A `FormattedCell` is typed in a workbook."""
        return cells

    def apply_column_edits(self, answer: str, cells: Mapping[str, str]) -> str:
        """Return `answer` with the values of `cells`, which has some of `exported_column_names` as its keys."""
        return self.join_columns(list((self.split_columns(answer) | dict(cells)).values()))

    def convert_to_cells(self, answers: Sequence[str]) -> Sequence[str | float]:
        """Return the typed cells of an exported column, one for each of `answers`."""
        return [self.format_answer(answer) for answer in answers]
