"""Statistics of a set of examples, which task types read to detect themselves."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.parsing.numbers import parse_number
from tunewell.tasks.unsupported_targets import UnsupportedTarget, find_composite_target

MIN_MATCH_FRACTION = 0.9
"""A condition is taken to hold for the examples if this fraction of them meets it."""

_MAX_SAMPLE_SIZE = 2000
_MAX_TOLERATED_SINGLETONS = 3
_MIN_DOUBLETON_COUNT = 3
_MAX_ESTIMATED_LABEL_COUNT = 250


def sample_examples(examples: Sequence[Example]) -> Sequence[Example]:
    """Return at most 2,000 evenly spaced examples, beginning with the first."""
    return examples[:: 1 + len(examples) // _MAX_SAMPLE_SIZE]


class TargetProfile:
    """Statistics of the targets in `sample`, a subset of `examples`. Each is computed on first use."""

    def __init__(self, examples: Sequence[Example], *, has_catalog: bool = False) -> None:
        self.examples = examples
        self.has_catalog = has_catalog
        self.sample = sample_examples(examples)

    def matches_nearly_all(self, condition: Callable[[Example], bool]) -> bool:
        """Return whether at least `MIN_MATCH_FRACTION` of the sample meets `condition`."""
        return sum(map(condition, self.sample)) >= MIN_MATCH_FRACTION * len(self.sample)

    @cached_property
    def answer_counts(self) -> Counter[str]:
        """The frequency of each normalized answer."""
        return Counter(normalize_text(example.expected) for example in self.sample)

    @cached_property
    def novelty(self) -> float:
        """The Good-Turing estimate of the probability that the next answer is new: the fraction seen only once."""
        return sum(frequency == 1 for frequency in self.answer_counts.values()) / len(self.sample)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether nearly all answers parse as numbers. They may still be identifiers."""
        return self.matches_nearly_all(lambda example: parse_number(example.expected) is not None)

    @cached_property
    def has_repeating_answers(self) -> bool:
        """Whether the answers repeat as labels from a list do."""
        frequency_counts = Counter(self.answer_counts.values())
        singleton_count = frequency_counts[1]
        doubleton_count = frequency_counts[2]
        row_count = self.answer_counts.total()
        # The most frequent answer is excluded: many rows of "none" do not make the other answers a list.
        remaining_count = row_count - max(frequency_counts)
        if singleton_count <= max(remaining_count / 2, min(_MAX_TOLERATED_SINGLETONS, row_count / 2)):
            return True
        # A small sample shows most labels of a long list only once. The Chao1 estimator corrects for that.
        unseen_count = singleton_count * (singleton_count - 1) / (2 * (doubleton_count + 1))
        estimated_label_count = len(self.answer_counts) + unseen_count
        return doubleton_count >= _MIN_DOUBLETON_COUNT and estimated_label_count <= _MAX_ESTIMATED_LABEL_COUNT

    @cached_property
    def composite_target(self) -> UnsupportedTarget | None:
        """Evidence that an answer holds several values, or None. A type for single values must then not match."""
        if self.is_numeric:
            return None
        return find_composite_target(self.sample, has_repeating_answers=self.has_repeating_answers)
