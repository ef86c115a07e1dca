"""The `piece` task type."""

# ruff: noqa: RUF001 - the patterns match full-width punctuation
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, override

from tunewell.core.formatting import format_list
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.parsing.completions import extract_final_answer, strip_invented_rows, trim_answer
from tunewell.parsing.words import count_words
from tunewell.tasks.base import Detection, OutputSchema, OutputShape, TaskType
lazy from tunewell.parsing.labels import parse_label
lazy from tunewell.parsing.spans import enumerate_spans, find_longest_shared_span, find_span
lazy from tunewell.tasks.target_profile import MIN_MATCH_FRACTION, TargetProfile

_MAX_SPAN_COUNT = 3000
"""An input with more candidate spans than this is not decoded under a constraint."""
_MIN_NOVELTY = 0.02
_MIN_DISTINCT_SPAN_COUNT = 3
_MAX_DETECTED_LABEL_COUNT = 2
_ROWS_PER_STRAY_ANSWER = 100
"""An answer that is not in its input is a label only if it occurs more than once in this many rows."""
_QUOTED_TEXT = re.compile(r"[\"“「]([^\"”」]+)[\"”」]")
_COLON = re.compile(": |：")


class SpanExtraction(TaskType[str]):
    """The target is the text of one span of the input, or a label such as "none" if the input has no such span."""

    name: Literal["piece"] = "piece"
    title = "A piece of the input"
    description = "Words copied from the input, such as a date or a name, or a fixed word when there are none."
    answer_phrase = "the exact words from the text"
    metric_name = "span-match"
    default_validator_names = ("from-input",)
    detection_priority = 30
    output_shape = OutputShape.SPAN
    is_extractive = True
    is_verbatim = True

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        """Match if the answers are varied spans of their inputs, apart from one or two labels such as "none"."""
        if profile.composite_target is not None or profile.novelty <= _MIN_NOVELTY:
            return None
        task_type = cls()
        spans = {normalize_text(example.expected) for example in profile.sample if _is_span_of_input(example)}
        label_count = min(len(task_type.get_labels(profile.sample)), _MAX_DETECTED_LABEL_COUNT)
        min_span_count = MIN_MATCH_FRACTION * (len(profile.answer_counts) - label_count)
        if len(spans) >= max(_MIN_DISTINCT_SPAN_COUNT, min_span_count):
            return Detection(task_type)
        return None

    @override
    def get_labels(self, examples: Sequence[Example]) -> set[str]:
        """Return the answers that recur without being spans of their inputs."""
        answer_counts = Counter(example.expected for example in examples if not _is_span_of_input(example))
        max_stray_count = max(1, len(examples) / _ROWS_PER_STRAY_ANSWER)
        return {answer for answer, frequency in answer_counts.items() if frequency > max_stray_count}

    @override
    def build_instructions(self, schema: OutputSchema) -> str:
        if not schema.labels:
            return ""
        return f"If the text does not hold it, answer: {format_list(schema.labels, 'or')}"

    @override
    def get_options(self, input_text: str, schema: OutputSchema) -> tuple[str, ...]:
        max_words = schema.max_words + 1
        if count_words(input_text) * max_words > _MAX_SPAN_COUNT:
            return ()
        return tuple(dict.fromkeys([*schema.labels, *enumerate_spans(input_text, max_words)]))

    @override
    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        """Return a label, or a span in the spelling of `input_text`."""
        completion = strip_invented_rows(completion, input_text)
        final_answer = extract_final_answer(completion) or completion
        quotations = _QUOTED_TEXT.findall(final_answer)
        after_last_colon = _COLON.split(final_answer)[-1]
        for candidate in map(trim_answer, [final_answer, *reversed(quotations), after_last_colon]):
            if answer := _find_equal_label(candidate, schema.labels) or find_span(input_text, candidate):
                return answer
        label = parse_label(final_answer, schema.labels, prefer_last=has_reasoning)
        return label or find_longest_shared_span(input_text, final_answer)


def _is_span_of_input(example: Example) -> bool:
    return find_span(example.input, example.expected) is not None


def _find_equal_label(text: str, labels: Sequence[str]) -> str | None:
    key = normalize_text(text)
    return next((label for label in labels if normalize_text(label) == key), None)
