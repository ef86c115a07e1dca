"""The `one-of` task type."""

from collections.abc import Sequence
from typing import Literal, override

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.parsing.completions import strip_invented_rows
from tunewell.tasks.base import Detection, OutputSchema, OutputShape, TaskType
lazy from tunewell.parsing.labels import find_labels, parse_label
lazy from tunewell.tasks.target_profile import TargetProfile


class Classification(TaskType[str]):
    """The target is one label from the set that the train examples use."""

    name: Literal["one-of"] = "one-of"
    title = "One of a list"
    description = "A category, a label, yes or no."
    answer_phrase = "the name of one answer"
    default_validator_names = ("listed",)
    detection_priority = 10
    output_shape = OutputShape.LABEL
    has_closed_label_set = True

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        if profile.has_repeating_answers and profile.composite_target is None:
            return Detection(cls())
        return None

    @override
    def get_labels(self, examples: Sequence[Example]) -> set[str]:
        """Return each label in the spelling of its first example."""
        spellings: dict[str, str] = {}
        for example in examples:
            spellings.setdefault(normalize_text(example.expected), example.expected)
        return set(spellings.values())

    @override
    def build_instructions(self, schema: OutputSchema) -> str:
        return "Answer with one of these:\n" + "\n".join(schema.labels)

    @override
    def get_options(self, input_text: str, schema: OutputSchema) -> tuple[str, ...]:
        return schema.labels

    @override
    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        return parse_label(strip_invented_rows(completion, input_text), schema.labels, prefer_last=has_reasoning)

    @override
    def mentions_target(self, completion: str, expected: str) -> bool:
        return bool(find_labels(completion, (expected,)))
