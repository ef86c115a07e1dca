"""Metrics for targets that are strings: labels, spans and text."""

from tunewell.core.text import normalize_text
from tunewell.metrics.base import Metric
from tunewell.parsing.completions import trim_answer
from tunewell.parsing.spans import find_span


class ExactMatchMetric(Metric[str]):
    """Scores 1 if the strings are equal apart from case, spacing and Unicode form."""

    name = "exact-match"

    def compute_score(self, prediction: str, target: str) -> float:
        return normalize_text(prediction) == normalize_text(target)


class SpanMatchMetric(Metric[str]):
    """Scores as `ExactMatchMetric` does, ignoring the quotes and punctuation around each string."""

    name = "span-match"

    def compute_score(self, prediction: str, target: str) -> float:
        return is_same_span(prediction, target)


class SubstringMetric(Metric[str]):
    """Scores 1 if the prediction contains the target as whole words."""

    name = "substring"

    def compute_score(self, prediction: str, target: str) -> float:
        return find_span(normalize_text(prediction), normalize_text(target)) is not None


def is_same_span(first: str, second: str) -> bool:
    """Return whether two spans are equal apart from case, spacing and surrounding punctuation."""
    return normalize_span(first) == normalize_span(second)


def normalize_span(text: str) -> str:
    """Return the form of `text` that `is_same_span` compares."""
    return normalize_text(trim_answer(text))
