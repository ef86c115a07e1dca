"""Conformal thresholds on out-of-fold scores."""

import math
from collections.abc import Mapping, Sequence

MAX_MISS_RATE = 0.15
"""Bounds the probability that a row of a protected label falls outside that label's conformal set."""
_MIN_MISS_RATE = 0.02
_REVIEW_BUDGET = 0.15
"""Sets grow towards `_MIN_MISS_RATE` until all protected labels together flag this fraction of the rows."""
_MAJORITY_PROBABILITY = 0.5


def compute_conformal_threshold(scores: Sequence[float], miss_rate: float) -> float | None:
    """Return the highest value that a new exchangeable score falls below with probability at most `miss_rate`.

    Return None if `scores` are too few to give one.
    """
    rank = math.floor(miss_rate * (len(scores) + 1))
    return sorted(scores)[rank - 1] if rank else None


def compute_label_thresholds(
    scores: Mapping[str, Sequence[float]], true_labels: Sequence[str], marked_labels: frozenset[str]
) -> dict[str, float]:
    """Return, for each label of `scores`, the lowest probability at which it is in a row's conformal set.

    `scores[label][i]` is the out-of-fold probability of `label` for example i, whose label is `true_labels[i]`.
    A marked label with too few examples for `MAX_MISS_RATE` is in every set. Other such labels pool their scores.
    """
    positive_scores = {label: _select_positive_scores(label, scores[label], true_labels) for label in scores}
    pooled_threshold = _compute_pooled_threshold(positive_scores)
    thresholds = {}
    for label, label_scores in scores.items():
        required_threshold = compute_conformal_threshold(positive_scores[label], MAX_MISS_RATE)
        if required_threshold is None:
            required_threshold = 0 if label in marked_labels else pooled_threshold
        budget_threshold = _compute_budget_threshold(label_scores, positive_scores[label], _REVIEW_BUDGET / len(scores))
        thresholds[label] = min(required_threshold, budget_threshold)
    return thresholds


def _select_positive_scores(label: str, label_scores: Sequence[float], true_labels: Sequence[str]) -> list[float]:
    """Return the scores of the examples whose true label is `label`."""
    return [score for score, true_label in zip(label_scores, true_labels, strict=True) if true_label == label]


def _compute_pooled_threshold(positive_scores: Mapping[str, Sequence[float]]) -> float:
    """Return one threshold for the labels that have too few examples for a threshold of their own."""
    pooled_scores: list[float] = []
    for label_scores in positive_scores.values():
        # A label's only example is scored by a fit that has never seen the label, so its score is not exchangeable.
        if len(label_scores) > 1 and compute_conformal_threshold(label_scores, MAX_MISS_RATE) is None:
            pooled_scores += label_scores
    threshold = compute_conformal_threshold(pooled_scores, MAX_MISS_RATE)
    if threshold is None:
        return min(pooled_scores, default=_MAJORITY_PROBABILITY)
    return threshold


def _compute_budget_threshold(
    label_scores: Sequence[float], positive_scores: Sequence[float], review_fraction: float
) -> float:
    """Return the threshold that flags `review_fraction` of the rows, or a higher one that meets `_MIN_MISS_RATE`."""
    affordable = sorted(label_scores)[int((1 - review_fraction) * (len(label_scores) - 1))]
    sufficient = compute_conformal_threshold(positive_scores, _MIN_MISS_RATE) or 0
    # If the probabilities are calibrated, the rows under this one hold at most `_MIN_MISS_RATE` of the label.
    negligible = _MIN_MISS_RATE * len(positive_scores) / len(label_scores)
    return max(affordable, sufficient, negligible)
