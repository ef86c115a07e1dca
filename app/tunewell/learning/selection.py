"""Active learning: selecting the unlabeled rows whose labels would teach the most."""

from collections.abc import Sequence
from typing import NamedTuple

lazy import numpy as np

from tunewell.features.base import DenseMatrix
from tunewell.predictors.kernel_ridge import solve_exact
from tunewell.predictors.stacking.meta_learner import apply_softmax

_RBF_GAMMA = 1
_RIDGE_ALPHA = 0.1
_INVERSE_TEMPERATURE = 10
_SUGGESTION_COUNT = 9


class Selection(NamedTuple):
    """A candidate's index, and the likeliest classes for it."""

    candidate_index: int
    class_indices: list[int]


def select_candidates(
    candidates: DenseMatrix, labeled: DenseMatrix, class_indices: Sequence[int] | None, count: int
) -> list[Selection]:
    """Greedily select the rows of `candidates` that most increase the coverage of the uncertain candidates.

    A row covers others by its similarity to them. With few labels, every row is uncertain, so cluster centers come
    first. `class_indices` has one class for each row of `labeled`, or is None if the targets are not labels.
    """
    weights = np.ones(len(candidates), np.float32)
    coverage = np.zeros(len(candidates), np.float32)
    rankings = np.empty((len(candidates), 0), np.intp)
    if len(labeled):
        cosines = candidates @ labeled.T
        coverage = _apply_rbf(cosines.max(axis=1))
        if class_indices is not None:
            scores = _predict_scores(cosines, labeled, class_indices)
            rankings = _rank_scores(scores)
            weights = _compute_uncertainty(scores)
    similarities = _apply_rbf(candidates @ candidates.T)
    indices = _maximize_coverage(similarities, coverage, weights, min(count, len(candidates)))
    return [Selection(index, rankings[index].tolist()) for index in indices]


def rank_classes(candidates: DenseMatrix, labeled: DenseMatrix, class_indices: Sequence[int]) -> list[list[int]]:
    """Return the likeliest classes for each row of `candidates`."""
    return [row.tolist() for row in _rank_scores(_predict_scores(candidates @ labeled.T, labeled, class_indices))]


def _rank_scores(scores: DenseMatrix) -> np.typing.NDArray[np.intp]:
    return np.argsort(-scores, axis=1)[:, :_SUGGESTION_COUNT]


def _apply_rbf(cosines: DenseMatrix) -> DenseMatrix:
    return np.asarray(np.exp(2 * _RBF_GAMMA * (cosines - 1)))


def _predict_scores(cosines: DenseMatrix, labeled: DenseMatrix, class_indices: Sequence[int]) -> DenseMatrix:
    targets = np.eye(max(class_indices) + 1, dtype=np.float32)[class_indices]
    solution = solve_exact(_apply_rbf(labeled @ labeled.T), targets, [], _RIDGE_ALPHA)
    return np.asarray(_apply_rbf(cosines) @ solution.dual_coefficients)


def _compute_uncertainty(scores: DenseMatrix) -> DenseMatrix:
    """Return 1 less the margin between the two highest probabilities of each row."""
    if scores.shape[1] < 2:
        return np.ones(len(scores), np.float32)
    top_probabilities = np.sort(apply_softmax(_INVERSE_TEMPERATURE * scores), axis=1)[:, -2:]
    return np.asarray(1 - (top_probabilities[:, 1] - top_probabilities[:, 0]))


def _maximize_coverage(similarities: DenseMatrix, coverage: DenseMatrix, weights: DenseMatrix, count: int) -> list[int]:
    """Run greedy facility location. Each step updates the gains only from the rows whose coverage changed."""
    gains = weights @ np.maximum(similarities - coverage[:, None], 0)
    indices = []
    for _ in range(count):
        index = int(gains.argmax())
        indices.append(index)
        rows = np.flatnonzero(similarities[index] > coverage)
        new_coverage = similarities[index, rows]
        previous_coverage = coverage[rows, None]
        gains -= weights[rows] @ (similarities[rows].clip(previous_coverage, new_coverage[:, None]) - previous_coverage)
        gains[index] = -np.inf
        coverage[rows] = new_coverage
    return indices
