"""Running the stages of a fitted stack, so that a confident row skips the later ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

lazy import numpy as np

from tunewell.features.base import DenseMatrix
from tunewell.predictors.stacking.feature_batch import FeatureBatch
from tunewell.predictors.stacking.learners import Learner, Scorer
from tunewell.predictors.stacking.stages import Stage


@dataclass(frozen=True)
class FittedStage:
    learners: Stage
    combine_scores: Callable[[Sequence[DenseMatrix]], DenseMatrix]
    """Maps the scores of `learners` to probabilities."""
    exit_threshold: float


def list_learners(stages: Sequence[Stage]) -> list[Learner]:
    """Return the distinct learners in order of first use. A learner's index is the same for any prefix of `stages`."""
    return list(dict.fromkeys(learner for stage in stages for learner in stage))


def run_cascade(
    stages: Sequence[FittedStage],
    scorers: Mapping[Learner, Scorer],
    batch: FeatureBatch,
    compute_confidences: Callable[[DenseMatrix], DenseMatrix],
) -> DenseMatrix:
    """Return each row's probabilities from the first stage at which its confidence reaches the exit threshold."""
    result = None
    scores: dict[Learner, DenseMatrix] = {}
    for stage in stages:
        for learner in stage.learners:
            if learner not in scores:
                scores[learner] = scorers[learner](batch)
        probabilities = stage.combine_scores([scores[learner] for learner in stage.learners])
        if result is None:
            result = np.empty(probabilities.shape, np.float32)
        result[batch.rows] = probabilities
        uncertain_indices = np.flatnonzero(compute_confidences(probabilities) < stage.exit_threshold)
        if not len(uncertain_indices):
            break
        batch = batch.select_rows(uncertain_indices)
        scores = {learner: matrix[uncertain_indices] for learner, matrix in scores.items()}
    assert result is not None
    return result
