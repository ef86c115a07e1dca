"""The thresholds and the early exits of the multi-label classifier."""

import numpy as np

from tunewell.core.jobs import Job
from tunewell.predictors.stacking.binary_meta_learner import BinaryMetaLearner, apply_sigmoid
from tunewell.predictors.stacking.early_exit import compute_set_confidences, select_multi_label_exit_thresholds


def test_each_label_gets_its_own_threshold():
    rng = np.random.default_rng(0)
    targets = (rng.random((600, 3)) < 0.3).astype(np.float32)
    scores = (targets + rng.normal(0, 0.1, targets.shape) + [-0.6, 0, 0.6]).astype(np.float32)
    probabilities = BinaryMetaLearner.fit([scores], targets, Job()).predict_proba([scores])
    best_shared_accuracy = max(((scores > threshold) == targets).mean() for threshold in np.linspace(-1, 2, 60))
    assert best_shared_accuracy < 0.92
    assert ((probabilities > 0.5) == targets).mean() > 0.98


def test_confident_rows_exit_early_and_keep_the_labels_of_the_last_stage():
    rng = np.random.default_rng(0)
    final_logits = rng.normal(-6, 8, (1000, 6))
    stages = [apply_sigmoid(final_logits + rng.normal(0, 1, final_logits.shape)), apply_sigmoid(final_logits)]
    thresholds, probabilities = select_multi_label_exit_thresholds(stages)
    assert 0.2 < (compute_set_confidences(stages[0]) >= thresholds[0]).mean() < 0.8
    assert ((probabilities > 0.5) != (stages[1] > 0.5)).sum() <= 3
