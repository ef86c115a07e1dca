"""Class imbalance: the rare labels, and those whose recall the review rules and the gate protect."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from tunewell.core.text import normalize_text

MAJORITY_FRACTION = 0.7
"""Labels are imbalanced when the most frequent one has more than this fraction of the examples."""
RARE_FRACTION = 0.1
"""Beside a label over `MAJORITY_FRACTION`, one with less than this fraction of the examples is rare."""


@dataclass(frozen=True)
class LabelBalance:
    """Whether the labels are imbalanced, and which are rare or marked by the user. All labels are normalized."""

    is_imbalanced: bool = False
    rare_labels: frozenset[str] = frozenset()
    marked_labels: frozenset[str] = frozenset()

    @classmethod
    def from_labels(cls, labels: Iterable[str], marked_labels: Iterable[str] = ()) -> Self:
        """Compute the balance of `labels`, one per example. A mark makes them imbalanced, but makes no label rare."""
        counts = Counter(map(normalize_text, labels))
        normalized_marked_labels = frozenset(map(normalize_text, marked_labels))
        total = counts.total()
        if max(counts.values(), default=0) <= MAJORITY_FRACTION * total:
            return cls(is_imbalanced=bool(normalized_marked_labels), marked_labels=normalized_marked_labels)
        rare = frozenset(label for label, count in counts.items() if count < RARE_FRACTION * total)
        return cls(is_imbalanced=True, rare_labels=rare, marked_labels=normalized_marked_labels)

    @property
    def protected_labels(self) -> frozenset[str]:
        """The labels whose recall must not fall."""
        return self.rare_labels | self.marked_labels
