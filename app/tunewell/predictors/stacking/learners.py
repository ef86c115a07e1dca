"""The base learners of the stack. Each gives a score for every class, and has closed-form out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

lazy import numpy as np
lazy from scipy import sparse

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, IndexArray
from tunewell.predictors.kernel_ridge import GroupIndices, collect_group_indices, solve_exact, solve_kernel_ridge
from tunewell.predictors.stacking.feature_batch import (
    Extractor,
    FeatureBatch,
    Features,
    TrainFeatures,
    multiply_matrices,
    transpose_matrix,
)

_ALPHA_GRID = (0.03, 0.3, 2.0)
_MAX_ALPHA_SEARCH_ROWS = 1000
_MIN_SQUARED_NORM = 1e-3
_MIN_PROBABILITY = 1e-6


@dataclass(frozen=True)
class TrainingData:
    """The rows of `features`, with each row's targets and near-duplicate group."""

    features: TrainFeatures
    targets: DenseMatrix
    """Shape (row_count, class_count), with a 1 for each class of the row."""
    groups: IndexArray
    job: Job

    @cached_property
    def batch(self) -> FeatureBatch:
        return self.features.create_train_batch(self.job)

    @property
    def class_count(self) -> int:
        return int(self.targets.shape[1])

    @cached_property
    def class_indices(self) -> IndexArray:
        """The class of each row, if each has exactly one."""
        return np.asarray(self.targets.argmax(axis=1))

    @cached_property
    def group_indices(self) -> GroupIndices:
        return collect_group_indices(self.groups.tolist())


def hide_singleton_labels(targets: DenseMatrix, groups: IndexArray, example_count: int) -> None:
    """Move the pseudo-examples of each label that has only one group of examples into that group.

    Without that group the label would be unknown, so its out-of-fold prediction must not know the name either. These
    rows then stand for new inputs with unseen labels (the Good-Turing estimate), which keeps confidences honest.
    """
    for row in range(example_count, len(groups)):
        label_groups = np.unique(groups[:example_count][targets[:example_count, targets[row].argmax()] > 0])
        if len(label_groups) == 1:
            groups[row] = label_groups[0]


class LearnerFit(NamedTuple):
    parameters: DenseMatrix
    """What must be stored to restore the learner. Empty if it is cheap to recompute."""
    out_of_fold_scores: DenseMatrix


class Scorer(Protocol):
    def __call__(self, batch: FeatureBatch) -> DenseMatrix:
        """Return scores of shape (row_count, class_count)."""


class Learner(Protocol):
    """Hashable, so that the stages of a cascade share the learners that they have in common."""

    def fit(self, data: TrainingData) -> LearnerFit: ...

    def create_scorer(self, parameters: DenseMatrix, data: TrainingData) -> Scorer: ...


class KernelTerm(NamedTuple):
    """`weight` times a kernel on the mean cosine of `extractors`: linear, or else RBF."""

    weight: float
    extractors: tuple[Extractor, ...]
    is_linear: bool = False
    gamma: float = 1

    def compute_kernel(self, batch: FeatureBatch) -> DenseMatrix:
        kernel = batch.get_cosines(self.extractors[0]).copy()
        for extractor in self.extractors[1:]:
            kernel += batch.get_cosines(extractor)
        kernel /= len(self.extractors)
        if not self.is_linear:
            np.exp(2 * self.gamma * (kernel - 1), out=kernel)
        kernel *= self.weight
        return kernel


@dataclass(frozen=True)
class RidgeLearner:
    """Kernel ridge regression on indicator targets, with the penalty that has the lowest leave-one-out error."""

    terms: tuple[KernelTerm, ...]

    def fit(self, data: TrainingData) -> LearnerFit:
        def compute_train_kernel(rows: IndexArray) -> DenseMatrix:
            is_whole_batch = len(rows) == data.features.row_count
            return self._compute_kernel(data.batch if is_whole_batch else data.batch.select_rows(rows))

        alpha = self._select_alpha(data)
        landmark_indices = data.features.landmark_indices
        solution = solve_kernel_ridge(
            compute_train_kernel, landmark_indices, data.targets, data.group_indices, alpha, data.job
        )
        return LearnerFit(solution.dual_coefficients, solution.leave_one_out_scores)

    def create_scorer(self, parameters: DenseMatrix, data: TrainingData) -> Scorer:
        return lambda batch: np.asarray(self._compute_kernel(batch) @ parameters)

    def _select_alpha(self, data: TrainingData) -> float:
        landmark_indices = data.features.landmark_indices
        columns = np.random.default_rng(0).permutation(len(landmark_indices))[:_MAX_ALPHA_SEARCH_ROWS]
        rows = landmark_indices[columns]
        if len(landmark_indices) == data.features.row_count:
            kernel = self._compute_kernel(data.batch)[np.ix_(rows, columns)]
        else:
            kernel = self._compute_kernel(data.batch.select_rows(rows))[:, columns]
        targets = data.targets[rows]
        group_indices = collect_group_indices(data.groups[rows].tolist())

        def compute_squared_error(alpha: float) -> float:
            data.job.raise_if_cancelled()
            solution = solve_exact(kernel.copy(), targets, group_indices, alpha)
            return float(np.square(solution.leave_one_out_scores - targets).sum())

        return min(_ALPHA_GRID, key=compute_squared_error)

    def _compute_kernel(self, batch: FeatureBatch) -> DenseMatrix:
        kernel = self.terms[0].compute_kernel(batch)
        for term in self.terms[1:]:
            kernel += term.compute_kernel(batch)
        return kernel


@dataclass(frozen=True)
class CentroidLearner:
    """The cosine with each class's mean. Unlike ridge regression, it is not biased against small classes."""

    extractor: Extractor

    def fit(self, data: TrainingData) -> LearnerFit:
        features = data.features.get_features(self.extractor, data.job)
        class_sums = _sum_rows(features, data.class_indices, data.class_count)
        products = multiply_matrices(features, transpose_matrix(class_sums))
        squared_norms = np.tile(_dot_rows(class_sums, class_sums), (len(products), 1))

        # A cell is the rows of one class in one group. Each row's scores exclude the cells of its own group.
        group_numbers = np.unique(data.groups, return_inverse=True)[1]
        cell_keys, cell_indices = np.unique(group_numbers * data.class_count + data.class_indices, return_inverse=True)
        cell_groups, cell_classes = np.divmod(cell_keys, data.class_count)
        cell_sums = _sum_rows(features, cell_indices, len(cell_keys))
        cell_products = np.bincount(cell_indices, products[np.arange(len(products)), data.class_indices])
        norm_reductions = 2 * cell_products - _dot_rows(cell_sums, cell_sums)
        group_count = int(group_numbers.max()) + 1
        rows, cells = (
            _build_indicator(group_numbers, group_count).T @ _build_indicator(cell_groups, group_count)
        ).nonzero()
        products[rows, cell_classes[cells]] -= _dot_rows(features[rows], cell_sums[cells])
        squared_norms[rows, cell_classes[cells]] -= norm_reductions[cells]
        scores = products / np.sqrt(np.maximum(squared_norms, _MIN_SQUARED_NORM))
        return LearnerFit(np.empty(0, np.float32), scores)

    def create_scorer(self, parameters: DenseMatrix, data: TrainingData) -> Scorer:
        features = data.features.get_features(self.extractor, data.job)
        class_sums = _sum_rows(features, data.class_indices, data.class_count)
        norms = np.sqrt(np.maximum(_dot_rows(class_sums, class_sums), _MIN_SQUARED_NORM))
        transposed_sums = transpose_matrix(class_sums)
        return lambda batch: np.asarray(multiply_matrices(batch.get_features(self.extractor), transposed_sums) / norms)


@dataclass(frozen=True)
class ZeroShotLearner:
    """The logarithm of features that are already class probabilities, less their train mean."""

    extractor: Extractor

    def fit(self, data: TrainingData) -> LearnerFit:
        log_probabilities = self._compute_log_probabilities(data.batch)
        means = log_probabilities.mean(axis=0)
        return LearnerFit(means, log_probabilities - means)

    def create_scorer(self, parameters: DenseMatrix, data: TrainingData) -> Scorer:
        return lambda batch: self._compute_log_probabilities(batch) - parameters

    def _compute_log_probabilities(self, batch: FeatureBatch) -> DenseMatrix:
        return np.asarray(np.log(batch.get_features(self.extractor) + _MIN_PROBABILITY))


def _build_indicator(indices: Sequence[int] | IndexArray, index_count: int) -> Features:
    """Return the sparse matrix of shape (index_count, len(indices)) with a 1 at each (indices[i], i)."""
    ones = np.ones(len(indices), np.float32)
    return sparse.csr_array((ones, (indices, np.arange(len(indices)))), (index_count, len(indices)))


def _sum_rows(features: Features, indices: IndexArray, index_count: int) -> Features:
    """Sum the rows of `features` that have the same value in `indices`."""
    return _build_indicator(indices, index_count) @ features


def _dot_rows(left: Features, right: Features) -> DenseMatrix:
    """Return the dot product of each pair of corresponding rows."""
    return np.asarray((left * right).sum(axis=1))
