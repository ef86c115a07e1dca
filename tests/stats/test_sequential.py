import random

import pytest

from tunewell.serving.version_comparison import is_significantly_worse
from tunewell.stats.sequential import (
    compute_anytime_lower_bound,
    compute_log_likelihood_ratio,
    estimate_remaining_trials,
    find_cusum_alarm,
    find_rejection_time,
)


def measure_rollback_rate(previous_accuracy, active_accuracy, shared_fraction, run_count=500, check_count=200):
    """Simulate two versions whose errors are correlated: `shared_fraction` of the rows are equally hard for both."""
    rng = random.Random(0)
    rollback_count = 0
    for _ in range(run_count):
        previous_difficulties = [rng.random() for _ in range(check_count)]
        active_difficulties = [
            difficulty if rng.random() < shared_fraction else rng.random() for difficulty in previous_difficulties
        ]
        active_scores = [difficulty < active_accuracy for difficulty in active_difficulties]
        previous_scores = [difficulty < previous_accuracy for difficulty in previous_difficulties]
        rollback_count += is_significantly_worse(active_scores, previous_scores)
    return rollback_count / run_count


@pytest.mark.parametrize("shared_fraction", [0, 0.5], ids=["independent", "correlated"])
@pytest.mark.parametrize("accuracy", [0.90, 0.85, 0.80])
def test_version_15_points_worse_is_rolled_back_and_an_equal_one_is_not(accuracy, shared_fraction):
    assert measure_rollback_rate(accuracy, accuracy - 0.15, shared_fraction) >= 0.80
    assert measure_rollback_rate(accuracy, accuracy, shared_fraction) <= 0.05


def test_false_rejection_rate_stays_bounded_over_a_long_run():
    rng = random.Random(0)
    runs = [[rng.random() < 0.1 for _ in range(600)] for _ in range(300)]
    rejection_count = sum(find_rejection_time(outcomes, 0.1) is not None for outcomes in runs)
    assert rejection_count <= 24  # The 99th percentile of Binomial(300, 0.05).


def test_long_run_under_the_null_does_not_hide_a_change():
    assert 2000 < find_rejection_time([False] * 2000 + [True] * 100, 0.5) < 2080


def test_lower_bound_holds_under_repeated_evaluation():
    rng = random.Random(0)
    violation_count = 0
    for _ in range(200):
        outcomes = [rng.random() < 0.9 for _ in range(200)]
        bounds = (compute_anytime_lower_bound(sum(outcomes[:trials]), trials) for trials in range(20, 201, 20))
        violation_count += any(bound > 0.9 for bound in bounds)
    assert violation_count <= 0.05 * 200


def test_lower_bound_rises_with_evidence():
    assert compute_anytime_lower_bound(0, 0) == 0
    assert compute_anytime_lower_bound(196, 200) > 0.9


def test_remaining_trials_lift_the_lower_bound_above_the_null_rate():
    remaining = estimate_remaining_trials(10, 10, 0.9, 1)
    assert compute_anytime_lower_bound(10 + remaining, 10 + remaining) >= 0.9
    assert compute_anytime_lower_bound(remaining, remaining) < 0.9


def test_no_trial_count_suffices_below_the_null_rate():
    assert estimate_remaining_trials(8, 10, 0.9, 0.8) is None


def test_cusum_locates_the_change():
    # Each error adds ln 2, so the seventh passes the threshold of 4.2.
    success, failure = (compute_log_likelihood_ratio(score, 0.9, 0.8) for score in (1, 0))
    assert find_cusum_alarm([success] * 500 + [failure] * 10) == range(500, 507)
    assert find_cusum_alarm([success] * 500 + [failure] * 6) is None
