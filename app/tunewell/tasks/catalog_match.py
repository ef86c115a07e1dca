"""The `match` task type."""

from collections.abc import Collection, Sequence
from typing import Literal, override

from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.example import Example
from tunewell.parsing.completions import extract_final_answer, trim_answer
from tunewell.tasks.base import Detection, OutputSchema, OutputShape, TaskType
lazy from tunewell.parsing.labels import parse_label
lazy from tunewell.tasks.target_profile import TargetProfile


class CatalogMatch(TaskType[str]):
    """The target is the id of an entry of the train set's catalog, or `ABSENT_ANSWER` if no entry matches."""

    name: Literal["match"] = "match"
    title = "An entry of a catalogue"
    description = "The id of the matching product, customer or other entry in a list of yours, or none."
    answer_phrase = "the id of one entry"
    detection_priority = 90
    output_shape = OutputShape.ENTRY
    allows_empty_answer = True
    uses_catalog = True

    @property
    @override
    def has_counted_labels(self) -> bool:
        return True

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        return Detection(cls()) if profile.has_catalog else None

    @override
    def get_stratification_key(self, expected: str, normalized_labels: Collection[str]) -> str:
        return ABSENT_ANSWER if normalize_text(expected) == ABSENT_ANSWER else ""

    @override
    def list_answer_labels(self, answer: str) -> Sequence[str]:
        return ("no match" if answer == ABSENT_ANSWER else "matched",)

    @override
    def find_absent_answer(self, examples: Sequence[Example]) -> str:
        return ABSENT_ANSWER

    @override
    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        """Return one of `schema.labels`, which are the row's candidates. Without any, return the final answer."""
        if schema.labels:
            return parse_label(completion, schema.labels, prefer_last=has_reasoning)
        return trim_answer(extract_final_answer(completion) or completion) or None

    @override
    def join_columns(self, values: Sequence[str]) -> str:
        return super().join_columns(values) or ABSENT_ANSWER
