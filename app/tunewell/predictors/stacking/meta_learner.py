"""Combining the base learners' scores by conditional logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

lazy import numpy as np
lazy from scipy.optimize import minimize

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, IndexArray

_WEIGHT_PENALTY = 3.0
_INTERCEPT_PENALTY = 3.0
_FOLD_COUNT = 5
_MAX_FIT_SCORE_COUNT = 300_000
"""Fitting uses a sample of rows with at most this many scores per learner."""
_MIN_ORDINAL_CLASS_COUNT = 3
_MAX_ORDINAL_CLASS_COUNT = 11
_MIN_SCALE = 1e-6
_LBFGS_OPTIONS = {"maxiter": 60, "ftol": 1e-6}


def apply_softmax(scores: DenseMatrix) -> DenseMatrix:
    """Normalize each row. This avoids importing scipy.special, which would delay a new process's first prediction."""
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))


def find_ordinal_axis(scores: Sequence[DenseMatrix]) -> DenseMatrix:
    """Return a unit vector that orders the classes, or zeros if there are too few or too many for an order.

    It is the first principal component of the scores. Ordered labels, such as ratings or priorities in any language,
    lie along it. For other labels, the meta-learner gives it little weight.
    """
    class_count = scores[0].shape[1]
    if not _MIN_ORDINAL_CLASS_COUNT <= class_count <= _MAX_ORDINAL_CLASS_COUNT:
        return np.zeros(class_count, np.float32)
    centered = np.vstack([_standardize_scores(matrix) for matrix in scores])
    return np.asarray(np.linalg.eigh(centered.T @ centered)[1][:, -1])


def _standardize_scores(scores: DenseMatrix) -> DenseMatrix:
    centered = scores - scores.mean(axis=0)
    centered -= centered.mean(axis=1, keepdims=True)
    return np.asarray(centered / max(float(centered.std()), _MIN_SCALE))


def _build_signals(scores: Sequence[DenseMatrix], ordinal_axis: DenseMatrix) -> DenseMatrix:
    """Return shape (row_count, class_count, signal_count): the scores, and their projections on the ordinal axis."""
    signals = list(scores)
    if ordinal_axis.any():
        signals += [np.outer(matrix @ ordinal_axis, ordinal_axis) for matrix in scores]
    return np.stack(signals, axis=2)


@dataclass(frozen=True)
class MetaLearner:
    """One nonnegative weight per signal, shared by all classes so that few rows suffice, and class intercepts."""

    weights: DenseMatrix
    intercepts: DenseMatrix
    ordinal_axis: DenseMatrix

    @classmethod
    def fit(cls, scores: Sequence[DenseMatrix], class_indices: IndexArray, ordinal_axis: DenseMatrix, job: Job) -> Self:
        """Fit on the learners' out-of-fold `scores`, each of shape (row_count, class_count)."""
        row_count, class_count = scores[0].shape
        rows = np.random.default_rng(0).permutation(row_count)[: _MAX_FIT_SCORE_COUNT // class_count]
        signals = _build_signals([matrix[rows] for matrix in scores], ordinal_axis)
        signal_count = signals.shape[2]
        means = signals.mean(axis=0)
        signals -= means
        signals -= signals.mean(axis=1, keepdims=True)
        scales = np.maximum(signals.std(axis=(0, 1)), _MIN_SCALE)
        design = np.ascontiguousarray(((signals + means) / scales).transpose(2, 0, 1), np.float32)
        expected = np.arange(len(rows)), class_indices[rows]
        penalties = np.repeat([_WEIGHT_PENALTY, _INTERCEPT_PENALTY], [signal_count, class_count])

        def compute_loss_and_gradient(parameters: DenseMatrix) -> tuple[float, DenseMatrix]:
            job.raise_if_cancelled()
            # einsum avoids BLAS: NumPy's and SciPy's thread pools would spin against each other at every step.
            weights, intercepts = np.split(parameters.astype(np.float32), [signal_count])
            logits = np.einsum("s,src->rc", weights, design) + intercepts
            logits -= logits.max(axis=1, keepdims=True)
            errors = np.exp(logits)
            partitions = errors.sum(axis=1)
            loss = (np.log(partitions) - logits[expected]).sum(dtype=np.float64) + (penalties * parameters**2).sum() / 2
            errors /= partitions[:, None]
            errors[expected] -= 1
            gradient = np.concatenate([np.einsum("rc,src->s", errors, design), errors.sum(axis=0)])
            return loss, gradient + penalties * parameters

        initial = np.zeros(len(penalties))
        # Leaving a row out lowers the score of its own class. A negative weight would read the label from that.
        bounds = [(0, None)] * signal_count + [(None, None)] * class_count
        result = minimize(
            compute_loss_and_gradient, initial, jac=True, method="L-BFGS-B", bounds=bounds, options=_LBFGS_OPTIONS
        )
        weights = (result.x[:signal_count] / scales).astype(np.float32)
        return cls(weights, result.x[signal_count:].astype(np.float32), ordinal_axis)

    def predict_proba(self, scores: Sequence[DenseMatrix]) -> DenseMatrix:
        return apply_softmax(_build_signals(scores, self.ordinal_axis) @ self.weights + self.intercepts)


def cross_validate_meta_learner(
    scores: Sequence[DenseMatrix], class_indices: IndexArray, groups: IndexArray, ordinal_axis: DenseMatrix, job: Job
) -> DenseMatrix:
    """Return each row's probabilities from a meta-learner that was fitted without the row's group."""
    folds = np.unique(groups, return_inverse=True)[1] % _FOLD_COUNT
    probabilities = np.full_like(scores[0], 1 / scores[0].shape[1])
    for fold in np.unique(folds):
        is_test = folds == fold
        if not is_test.all():
            train_scores = [matrix[~is_test] for matrix in scores]
            meta_learner = MetaLearner.fit(train_scores, class_indices[~is_test], ordinal_axis, job)
            probabilities[is_test] = meta_learner.predict_proba([matrix[is_test] for matrix in scores])
    return probabilities
