import numpy as np
import pytest

from tests.fake_model import WordEncoder, generate_tickets
from tunewell.core.jobs import Job
from tunewell.features.matrix import FeatureMatrix
from tunewell.features.ngrams import NgramVectorizer
from tunewell.predictors import kernel_ridge
from tunewell.predictors.kernel_ridge import select_landmarks, solve_kernel_ridge

ALPHA = 0.3


def build_dataset(row_count):
    texts = [ticket.input for ticket in generate_tickets(row_count)]
    features = FeatureMatrix(WordEncoder().embed_texts(texts, Job()), NgramVectorizer(texts).train_features)
    return features, np.arange(row_count) % 3


@pytest.mark.parametrize("max_exact_row_count", [36, 35], ids=["exact", "nystroem"])
@pytest.mark.parametrize("ngram_weight", [0, 0.9])
def test_closed_form_equals_refitting_without_each_group(monkeypatch, ngram_weight, max_exact_row_count):
    monkeypatch.setattr(kernel_ridge, "_LANDMARK_COUNT", 6)
    monkeypatch.setattr(kernel_ridge, "_MAX_EXACT_ROW_COUNT", max_exact_row_count)
    features, class_indices = build_dataset(36)
    groups = np.array([0] * 8 + [1] * 2 + list(range(2, 28)))
    targets = np.eye(3, dtype=np.float32)[class_indices]
    kernel = features.compute_kernel(features, ngram_weight)
    landmark_indices = select_landmarks(36)
    cross_kernel = kernel[:, landmark_indices]
    solution = solve_kernel_ridge(
        cross_kernel.__getitem__, landmark_indices, targets, [[*range(8)], [8, 9]], ALPHA, Job()
    )

    if len(landmark_indices) < len(features):
        kernel = cross_kernel @ np.linalg.solve(cross_kernel[landmark_indices] + 1e-3 * np.eye(6), cross_kernel.T)
    for group in set(groups):
        is_test = groups == group
        is_train = ~is_test
        regularized_kernel = kernel[is_train][:, is_train] + ALPHA * np.eye(is_train.sum())
        expected = kernel[is_test][:, is_train] @ np.linalg.solve(regularized_kernel, targets[is_train])
        assert solution.leave_one_out_scores[is_test] == pytest.approx(expected, abs=1e-3)
