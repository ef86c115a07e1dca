"""Choosing, from out-of-fold probabilities, how many stages to keep and when a row may leave each."""

from collections.abc import Sequence

lazy import numpy as np

from tunewell.datasets.label_balance import MAJORITY_FRACTION
from tunewell.features.base import DenseMatrix, IndexArray

_MAX_ACCURACY_LOSS = 0.001
"""The estimated accuracy that all early exits together may cost. The loss on new rows is several times larger."""
_MAX_F1_LOSS = 0.0001
"""The same, in micro F1, for label sets."""
_MIN_LOG_LOSS_GAIN = 0.01
"""A more expensive stage is kept only if it lowers the out-of-fold log loss by this fraction."""
_MIN_PROBABILITY = 1e-4


def count_useful_stages(stage_probabilities: Sequence[DenseMatrix], class_indices: IndexArray) -> int:
    """Return the number of stages up to the last one that improves on those before it."""
    losses = [_compute_log_loss(probabilities, class_indices) for probabilities in stage_probabilities]
    best_index = 0
    for index, loss in enumerate(losses):
        if loss < (1 - _MIN_LOG_LOSS_GAIN) * losses[best_index]:
            best_index = index
    return best_index + 1


def select_exit_thresholds(
    stage_probabilities: Sequence[DenseMatrix], class_indices: IndexArray
) -> tuple[list[float], DenseMatrix]:
    """Return each stage's minimum confidence for an exit, and the probabilities that the cascade then gives.

    An exit's expected cost is how much more probable the last stage finds its own answer than the early one. That
    has far less variance than counting errors. The last stage's threshold is 0.
    """
    final_probabilities = stage_probabilities[-1]
    utilities = final_probabilities * _compute_class_weights(class_indices, final_probabilities.shape[1])
    rows = np.arange(len(class_indices))
    regrets = [utilities.max(axis=1) - utilities[rows, matrix.argmax(axis=1)] for matrix in stage_probabilities]
    confidences = [matrix.max(axis=1) for matrix in stage_probabilities]
    return _allocate_exits(stage_probabilities, confidences, regrets, _MAX_ACCURACY_LOSS * len(class_indices))


def compute_set_confidences(probabilities: DenseMatrix) -> DenseMatrix:
    """Return the probability of each row's likeliest label set, from independent label probabilities."""
    return np.asarray(np.maximum(probabilities, 1 - probabilities).prod(axis=1))


def select_multi_label_exit_thresholds(stage_probabilities: Sequence[DenseMatrix]) -> tuple[list[float], DenseMatrix]:
    """Like `select_exit_thresholds`, for independent label probabilities. The cost is the expected label errors."""
    final_probabilities = stage_probabilities[-1]
    is_assigned = final_probabilities > 0.5
    margins = np.abs(2 * final_probabilities - 1)
    regrets = [(margins * ((matrix > 0.5) != is_assigned)).sum(axis=1) for matrix in stage_probabilities]
    confidences = list(map(compute_set_confidences, stage_probabilities))
    # One error lowers micro F1 by about 1 / (2 * the number of assigned labels).
    return _allocate_exits(stage_probabilities, confidences, regrets, _MAX_F1_LOSS * 2 * int(is_assigned.sum()))


def _allocate_exits(
    stage_probabilities: Sequence[DenseMatrix],
    stage_confidences: Sequence[DenseMatrix],
    stage_regrets: Sequence[DenseMatrix],
    remaining_budget: float,
) -> tuple[list[float], DenseMatrix]:
    """Let each stage's most confident rows exit, until their regrets use up its share of `remaining_budget`."""
    cascade_probabilities = stage_probabilities[-1].copy()
    remaining_rows = np.arange(len(cascade_probabilities))
    thresholds = []
    for index, probabilities in enumerate(stage_probabilities[:-1]):
        confidences = stage_confidences[index]
        ranked_rows = remaining_rows[np.argsort(-confidences[remaining_rows], kind="stable")]
        regrets = stage_regrets[index][ranked_rows]
        stage_budget = remaining_budget / (len(stage_probabilities) - 1 - index)
        exit_count = int(np.searchsorted(np.cumsum(regrets), stage_budget, "right"))
        threshold = float(confidences[ranked_rows[exit_count - 1]]) if exit_count else float("inf")
        thresholds.append(threshold)
        remaining_budget -= float(regrets[:exit_count].sum())
        exit_rows = remaining_rows[confidences[remaining_rows] >= threshold]
        cascade_probabilities[exit_rows] = probabilities[exit_rows]
        remaining_rows = np.setdiff1d(remaining_rows, exit_rows)
    return [*thresholds, 0], cascade_probabilities


def _compute_class_weights(class_indices: IndexArray, class_count: int) -> DenseMatrix:
    """Weight imbalanced classes by inverse frequency, so that early exits do not cost a rare label its recall."""
    frequencies = np.maximum(np.bincount(class_indices, minlength=class_count), 1) / len(class_indices)
    if frequencies.max() <= MAJORITY_FRACTION:
        return np.ones(class_count, np.float32)
    return np.asarray(np.maximum(1 / (class_count * frequencies), 1), np.float32)


def _compute_log_loss(probabilities: DenseMatrix, class_indices: IndexArray) -> float:
    true_probabilities = probabilities[np.arange(len(class_indices)), class_indices]
    return float(-np.log(np.maximum(true_probabilities, _MIN_PROBABILITY)).mean())
