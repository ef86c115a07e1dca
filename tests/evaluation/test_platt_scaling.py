import numpy as np
import pytest

from tunewell.evaluation.calibration import CalibrationSample, fit_calibration
from tunewell.evaluation.review_policy import ReviewPolicy
from tunewell.workflows.prediction import Prediction


def generate_overconfident_samples(sample_count, seed):
    """Return samples whose raw log-odds are three times their true log-odds."""
    rng = np.random.default_rng(seed)
    probabilities = rng.uniform(0.3, 0.95, sample_count)
    confidences = probabilities**3 / (probabilities**3 + (1 - probabilities) ** 3)
    outcomes = rng.random(sample_count) < probabilities
    return [
        CalibrationSample(Prediction(text="a", raw_confidence=confidence), is_correct)
        for confidence, is_correct in zip(confidences, outcomes, strict=True)
    ]


def test_calibration_corrects_overconfidence_and_its_threshold_holds_on_new_rows():
    calibration = fit_calibration(generate_overconfident_samples(2000, seed=0))
    assert calibration.compute_confidence(Prediction(text="a", raw_confidence=64 / 65)) == pytest.approx(0.8, abs=0.04)
    threshold = calibration.compute_threshold(ReviewPolicy(target=0.85))
    unreviewed_outcomes = [
        sample.is_correct
        for sample in generate_overconfident_samples(2000, seed=1)
        if calibration.compute_confidence(sample.prediction) >= threshold
    ]
    assert np.mean(unreviewed_outcomes) == pytest.approx(0.85, abs=0.04)
    assert calibration.find_operating_point(ReviewPolicy(review_share=0.25)).share == pytest.approx(0.76, abs=0.011)


def test_unreachable_target_sends_every_row_to_review():
    calibration = fit_calibration(generate_overconfident_samples(200, seed=0))
    assert calibration.compute_threshold(ReviewPolicy(target=0.999)) > 1
    assert calibration.compute_threshold(ReviewPolicy(target=0.6)) < 1


def test_too_few_samples_give_no_confidence():
    calibration = fit_calibration(generate_overconfident_samples(29, seed=0))
    assert calibration.compute_confidence(Prediction(text="a", raw_confidence=0.9)) is None
