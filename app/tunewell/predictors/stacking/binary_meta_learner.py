"""Combining the base learners' scores into an independent probability for each label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

lazy import numpy as np
lazy from scipy.optimize import minimize

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, IndexArray

_WEIGHT_PENALTY = 0.3
_SHARED_PENALTIES = (0.01, 1.0, 3.0)
"""Of the bias, and of the dependence of the intercept and of the slope on a label's rarity."""
_OFFSET_PENALTY = 2.0
_FOLD_COUNT = 5
_MAX_FIT_SCORE_COUNT = 300_000
"""Fitting uses a sample of rows with at most this many scores per learner."""
_MIN_SCALE = 1e-6
_MIN_THRESHOLD = 0.25
"""Under this probability, a weak classifier would gain F1 only by assigning labels that are nearly always wrong."""
_LBFGS_OPTIONS = {"maxiter": 100, "ftol": 1e-6}


def apply_sigmoid(logits: DenseMatrix) -> DenseMatrix:
    """This form cannot overflow, and avoids importing scipy.special in a new process."""
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


@dataclass(frozen=True)
class BinaryMetaLearner:
    """A logistic regression for each label, with nearly all parameters shared so that few rows suffice.

    Each learner has one nonnegative weight. Ridge regression shrinks the scores of rare labels more, so a label's
    slope and intercept depend on its log frequency. The intercept, which is the label's threshold on the combined
    score, also has a penalized term of its own.
    """

    weights: DenseMatrix
    """Shape (learner_count, label_count)."""
    intercepts: DenseMatrix

    @classmethod
    def fit(cls, scores: Sequence[DenseMatrix], targets: DenseMatrix, job: Job) -> Self:
        """Fit on the learners' out-of-fold `scores`, each of the shape of `targets`, (row_count, label_count)."""
        row_count, label_count = targets.shape
        rows = np.random.default_rng(0).permutation(row_count)[: _MAX_FIT_SCORE_COUNT // label_count]
        expected = targets[rows]
        design = np.stack([matrix[rows] for matrix in scores])
        scales = np.maximum(design.std(axis=(1, 2)), _MIN_SCALE)
        design /= scales[:, None, None]
        rarities = -np.log(targets.sum(axis=0) + 1)
        rarities -= rarities.mean()
        penalties = np.concatenate(
            [[_WEIGHT_PENALTY] * len(scores), _SHARED_PENALTIES, [_OFFSET_PENALTY] * label_count]
        )

        def unpack_parameters(parameters: DenseMatrix) -> tuple[DenseMatrix, DenseMatrix, DenseMatrix]:
            """Return the learners' weights, the labels' slopes and the labels' intercepts."""
            weights, shared, offsets = np.split(parameters.astype(np.float32), [len(scores), -label_count])
            bias, rarity_bias, rarity_exponent = shared
            return weights, np.exp(rarity_exponent * rarities), bias + rarity_bias * rarities + offsets

        def compute_loss_and_gradient(parameters: DenseMatrix) -> tuple[float, DenseMatrix]:
            job.raise_if_cancelled()
            weights, slopes, intercepts = unpack_parameters(parameters)
            # einsum avoids BLAS: NumPy's and SciPy's thread pools would spin against each other at every step.
            combined_scores = np.einsum("s,srl->rl", weights, design) * slopes
            logits = combined_scores + intercepts
            log_losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - expected * logits
            errors = apply_sigmoid(logits) - expected
            label_errors = errors.sum(axis=0)
            shared_gradient = [
                label_errors.sum(),
                (label_errors * rarities).sum(),
                np.einsum("rl,rl,l->", errors, combined_scores, rarities),
            ]
            gradient = np.concatenate([np.einsum("rl,srl->s", errors * slopes, design), shared_gradient, label_errors])
            loss = log_losses.sum(dtype=np.float64) + (penalties * parameters**2).sum() / 2
            return loss, gradient + penalties * parameters

        # Leaving a row out lowers the scores of its own labels. A negative weight would read the labels from that.
        bounds = [(0, None)] * len(scores) + [(None, None), (None, None), (0, 1)] + [(None, None)] * label_count
        initial = np.zeros(len(penalties))
        result = minimize(
            compute_loss_and_gradient, initial, jac=True, method="L-BFGS-B", bounds=bounds, options=_LBFGS_OPTIONS
        )
        weights, slopes, intercepts = unpack_parameters(result.x)
        return cls(np.outer(weights / scales, slopes), intercepts)

    def compute_logits(self, scores: Sequence[DenseMatrix]) -> DenseMatrix:
        return np.asarray(np.einsum("srl,sl->rl", np.stack(scores), self.weights) + self.intercepts)

    def predict_proba(self, scores: Sequence[DenseMatrix]) -> DenseMatrix:
        return apply_sigmoid(self.compute_logits(scores))


def cross_validate_logits(
    scores: Sequence[DenseMatrix], targets: DenseMatrix, groups: IndexArray, job: Job
) -> DenseMatrix:
    """Return each row's logits from a meta-learner that was fitted without the row's group."""
    folds = np.unique(groups, return_inverse=True)[1] % _FOLD_COUNT
    logits = np.zeros_like(targets)
    for fold in np.unique(folds):
        is_test = folds == fold
        if not is_test.all():
            meta_learner = BinaryMetaLearner.fit([matrix[~is_test] for matrix in scores], targets[~is_test], job)
            logits[is_test] = meta_learner.compute_logits([matrix[is_test] for matrix in scores])
    return logits


def compute_f1_threshold(logits: DenseMatrix, targets: DenseMatrix) -> float:
    """Return the logit above which a label is assigned, to maximize micro F1.

    For calibrated probabilities, the optimal threshold is half of the best F1.
    That has far less variance than the argmax on the same rows.
    """
    ranked_targets = targets.ravel()[np.argsort(-logits, axis=None)]
    f1_scores = 2 * np.cumsum(ranked_targets) / (np.arange(1, targets.size + 1) + ranked_targets.sum())
    probability = max(float(f1_scores.max()) / 2, _MIN_THRESHOLD)
    return float(np.log(probability / (1 - probability)))
