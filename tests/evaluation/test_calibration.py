"""The guarantees of review thresholds, in seeded simulations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunewell.datasets.label_balance import LabelBalance
from tunewell.evaluation.calibration import CalibrationSample, Observation, fit_calibration
from tunewell.evaluation.review_policy import ReviewPolicy
from tunewell.features.chunking import MAX_CHUNK_CHARACTERS, Chunker
from tunewell.stats.conformal import MAX_MISS_RATE, compute_conformal_threshold, compute_label_thresholds
from tunewell.workflows.prediction import Prediction


def generate_calibrated_samples(rng, sample_count):
    """Return samples whose raw confidence is their true probability of being correct."""
    return [
        CalibrationSample(Prediction(text="a", raw_confidence=probability), rng.random() < probability)
        for probability in rng.beta(4, 1, sample_count)
    ]


def test_accuracy_target_is_missed_in_about_one_run_in_ten_at_most():
    rng = np.random.default_rng(0)
    population = [sample.prediction for sample in generate_calibrated_samples(rng, 1500)]
    miss_count = 0
    for _ in range(60):
        calibration = fit_calibration(generate_calibrated_samples(rng, 400))
        threshold = calibration.compute_threshold(ReviewPolicy(target=0.9))
        unreviewed = [row.raw_confidence for row in population if calibration.compute_confidence(row) >= threshold]
        if unreviewed and np.mean(unreviewed) < 0.9:
            miss_count += 1
    assert miss_count <= 9


def test_a_row_that_is_probably_wrong_needs_review_although_the_mean_accuracy_meets_the_target():
    samples = [CalibrationSample(Prediction(text="a", raw_confidence=0.99), is_correct=True)] * 300
    samples += [CalibrationSample(Prediction(text="a", raw_confidence=0.2), index == 0) for index in range(6)]
    calibration = fit_calibration(samples)
    confidence = calibration.compute_confidence(samples[-1].prediction)
    assert calibration.compute_threshold(ReviewPolicy(target=0.8)) <= confidence
    assert confidence < calibration.compute_threshold(ReviewPolicy()) == 0.5
    assert calibration.find_operating_point(ReviewPolicy()).share == 300 / 306


def test_non_random_samples_do_not_move_the_threshold():
    samples = generate_calibrated_samples(np.random.default_rng(0), 400)
    non_random = CalibrationSample(Prediction(text="a", raw_confidence=0.99), is_correct=False, is_random=False)
    assert fit_calibration(samples + [non_random] * 100) == fit_calibration(samples)


def test_spot_checks_move_the_threshold_toward_their_accuracy():
    rng = np.random.default_rng(0)
    calibration = fit_calibration(generate_calibrated_samples(rng, 400))
    samples = generate_calibrated_samples(rng, 150)
    confidences = [calibration.compute_confidence(sample.prediction) for sample in samples]
    worse = calibration.add_spot_checks([Observation(value, rng.random() < value - 0.1) for value in confidences])
    better = calibration.add_spot_checks([Observation(value, is_correct=True) for value in confidences])
    policy = ReviewPolicy()
    assert better.compute_threshold(policy) < calibration.compute_threshold(policy) < worse.compute_threshold(policy)
    assert worse.points[-1].share == pytest.approx(1)


@pytest.mark.parametrize("score_count", [6, 18, 100])
def test_a_conformal_threshold_bounds_the_miss_rate(score_count):
    scores = np.random.default_rng(0).random((3000, score_count))
    mean_miss_rate = np.mean([compute_conformal_threshold(row, MAX_MISS_RATE) for row in scores])
    assert MAX_MISS_RATE - 1 / score_count < mean_miss_rate < MAX_MISS_RATE + 0.005


def test_a_marked_label_with_too_few_examples_cannot_be_ruled_out():
    scores = {"fraud": [0.9, 0.8, *[0.1] * 98]}
    true_labels = ["fraud"] * 2 + ["other"] * 98
    assert compute_label_thresholds(scores, true_labels, frozenset({"fraud"})) == {"fraud": 0}


@pytest.mark.parametrize(
    ("counts", "marked", "expected"),
    [
        ((70, 25, 5), (), set()),
        ((71, 20, 9), (), {"2"}),
        ((80, 10, 10), (), set()),
        ((50, 45, 5), ("1",), {"1"}),
        ((75, 20, 5), ("1",), {"1", "2"}),
    ],
)
def test_protected_labels_are_the_marked_ones_and_the_rare_ones_of_an_imbalanced_set(counts, marked, expected):
    labels = [str(label) for label, count in enumerate(counts) for _ in range(count)]
    assert LabelBalance.from_labels(labels, marked).protected_labels == expected


@given(st.lists(st.text("ab .\n。!", max_size=900), max_size=4).map("".join))
def test_chunks_hold_every_visible_character_in_order(text):
    chunks = Chunker(["a short example"]).split_text(text)
    assert "".join("".join(chunks).split()) == "".join(text.split())
    assert max(map(len, chunks)) <= MAX_CHUNK_CHARACTERS
