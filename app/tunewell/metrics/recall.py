"""Per-label recall of a candidate and a baseline on the same cases."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Self

from tunewell.core.formatting import format_count
from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.metrics.base import Metric

_ROUNDING_TOLERANCE = 1e-9
"""Absorbs the floating-point error in a mean of fractions."""


class LabelRecall(FrozenModel):
    """The number of cases of `label`, and how many of them each side predicted correctly."""

    label: str
    case_count: int
    candidate_hits: int
    baseline_hits: int


class RecallComparison(FrozenModel):
    """The mean per-label recall of both sides, and the recall of each marked label.

    Only marked labels are named, so it reveals no label of a held-out case.
    """

    candidate_mean: float
    baseline_mean: float
    marked: tuple[LabelRecall, ...] = ()

    @classmethod
    def from_scores(
        cls,
        labels: Sequence[str],
        candidate_scores: Sequence[float],
        baseline_scores: Sequence[float],
        marked_labels: Collection[str],
    ) -> Self:
        """Compare recall from each case's expected label and scores. `marked_labels` must be normalized."""
        keys = [normalize_text(label) for label in labels]
        spellings = dict(zip(keys, labels, strict=True))
        case_counts = Counter(keys)
        candidate_hits = _count_hits(keys, candidate_scores)
        baseline_hits = _count_hits(keys, baseline_scores)
        marked_recalls = tuple(
            LabelRecall(
                label=spellings[key],
                case_count=case_counts[key],
                candidate_hits=candidate_hits[key],
                baseline_hits=baseline_hits[key],
            )
            for key in sorted(case_counts)
            if key in marked_labels
        )
        return cls(
            candidate_mean=_compute_mean_recall(candidate_hits, case_counts),
            baseline_mean=_compute_mean_recall(baseline_hits, case_counts),
            marked=marked_recalls,
        )

    def get_rejection_reason(self) -> str | None:
        """Describe the recall that is lower than the baseline's, or return None if none is."""
        for recall in self.marked:
            if recall.candidate_hits < recall.baseline_hits:
                examples = format_count(recall.case_count, "example")
                return (
                    f"It found {recall.candidate_hits} of {examples} of “{recall.label}”, "
                    f"which must not be missed; the starting version found {recall.baseline_hits}."
                )
        if self.candidate_mean < self.baseline_mean - _ROUNDING_TOLERANCE:
            return (
                f"It misses more of the less common answers: it found {self.candidate_mean:.1%} of each answer's "
                f"examples on average, and the starting version {self.baseline_mean:.1%}."
            )
        return None


def _count_hits(labels: Sequence[str], scores: Sequence[float]) -> Counter[str]:
    return Counter(label for label, score in zip(labels, scores, strict=True) if Metric.is_correct(score))


def _compute_mean_recall(hit_counts: Counter[str], case_counts: Counter[str]) -> float:
    recalls = [hit_counts[label] / case_count for label, case_count in case_counts.items()]
    return sum(recalls) / max(len(recalls), 1)
