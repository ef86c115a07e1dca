"""The `number` task type."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, Self, override

from pydantic import Field

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.metrics.numeric import NumericTarget, NumericToleranceMetric
from tunewell.parsing.completions import extract_final_answer, strip_invented_rows
from tunewell.parsing.numbers import (
    DecimalMark,
    find_number_mentions,
    find_numbers,
    format_number,
    infer_decimal_mark,
    is_identifier,
    parse_number,
)
from tunewell.tasks.base import Detection, NumericOption, OutputSchema, OutputShape, TaskType
lazy from tunewell.tasks.identifiers import has_code_spelling, has_identifiers, is_computed
lazy from tunewell.tasks.target_profile import TargetProfile

_MIN_NOVELTY = 0.05
"""Numbers that repeat more than this allows are labels, such as ratings, unless they are computed from the input."""
_MAX_TOKENS = 400
"""Leaves room for reasoning: a model that reasons without being asked gives the number last."""
_MAX_FLOAT_CHARACTERS = 15
"""A longer answer may have more digits than a float holds, so it is exported as text."""
_TOLERANCE_OPTION = NumericOption(field_name="tolerance", title="May be off by", label="A number may be off by")


class NumericAnswer(TaskType[NumericTarget]):
    """The target is a number, which is compared by value."""

    name: Literal["number"] = "number"
    tolerance: Decimal = Field(default=Decimal(0), ge=0, title=_TOLERANCE_OPTION.title)
    decimal_mark: DecimalMark = "."
    title = "A number"
    description = "1,200 and 1200.0 and $1200 all count as the same."
    answer_phrase = "the number"
    default_validator_names = ("number",)
    detection_priority = 20
    editable_options = (_TOLERANCE_OPTION,)
    output_shape = OutputShape.NUMBER
    is_numeric = True
    benefits_from_reasoning = True

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        if not profile.is_numeric:
            return None
        if has_identifiers(profile.sample, has_repeating_answers=profile.has_repeating_answers):
            return None
        if profile.novelty > _MIN_NOVELTY or is_computed(profile.sample):
            return Detection(cls.from_examples(profile.sample))
        return None

    @classmethod
    @override
    def from_examples(cls, examples: Sequence[Example]) -> Self:
        return cls(decimal_mark=infer_decimal_mark(example.expected for example in examples))

    @override
    def format_description(self) -> str:
        if not self.tolerance:
            return self.title
        return f"{self.title}, which may be off by {format_number(self.tolerance, self.decimal_mark)}"

    @override
    def decode_target(self, text: str) -> NumericTarget | None:
        value = self.parse_number(text)
        if is_identifier(text):
            return NumericTarget(value, identifier=normalize_text(text))
        return None if value is None else NumericTarget(value)

    @override
    def encode_target(self, target: NumericTarget) -> str:
        if target.identifier is not None:
            return target.identifier
        assert target.value is not None
        return format_number(target.value, self.decimal_mark)

    @override
    def validate_example(self, example: Example) -> str | None:
        return "its answer is not a number" if self.parse_number(example.expected) is None else None

    @override
    def parse_number(self, answer: str) -> Decimal | None:
        return parse_number(answer, self.decimal_mark)

    @override
    def get_max_tokens(self, schema: OutputSchema) -> int:
        return _MAX_TOKENS

    @override
    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        """Return the first number of the final answer, or else the last number of `completion`."""
        completion = strip_invented_rows(completion, input_text)
        final_line = (extract_final_answer(completion) or "").partition("\n")[0]
        final_result = final_line.rpartition("=")[2]
        if mentions := find_number_mentions(final_result, self.decimal_mark):
            mention = mentions[0]
        elif mentions := find_number_mentions(completion, self.decimal_mark):
            mention = mentions[-1]
        else:
            return None
        # "0.25 or 25%" is one value in two notations.
        is_ambiguous = mention.is_alternative and "%" not in (final_result or mention.after)
        return None if is_ambiguous else mention.answer

    @override
    def mentions_target(self, completion: str, expected: str) -> bool:
        """Search only the first and last lines: in the middle of reasoning, the number may occur by coincidence."""
        lines = completion.splitlines() or [""]
        return self.parse_number(expected) in find_numbers(f"{lines[0]}\n{lines[-1]}", self.decimal_mark)

    @override
    def create_metric(self) -> NumericToleranceMetric:
        return NumericToleranceMetric(tolerance=self.tolerance)

    @override
    def convert_to_cells(self, answers: Sequence[str]) -> list[str | float]:
        has_codes = bool(answers) and has_code_spelling(answers)
        return [self._convert_to_cell(answer, has_codes=has_codes) for answer in answers]

    def _convert_to_cell(self, answer: str, *, has_codes: bool) -> str | float:
        """Return `answer` as a float. If `has_codes`, one such as 1.10, whose spelling a float loses, stays text."""
        if is_identifier(answer) or len(answer) > _MAX_FLOAT_CHARACTERS:
            return answer
        value = self.parse_number(answer)
        if value is None or (has_codes and format_number(value, self.decimal_mark) != answer):
            return answer
        return float(value)
