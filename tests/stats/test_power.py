import numpy as np
import pytest

from tunewell.evaluation.significance import get_rejection_reason
from tunewell.stats.paired_tests import PairedComparison
from tunewell.stats.power import (
    choose_sample_size,
    compute_minimum_detectable_effect,
    compute_sign_test_power,
    estimate_power,
    estimate_required_case_count,
)

ALPHA = 0.035


def test_power_equals_the_simulated_pass_rate_of_the_gate():
    samples = np.random.default_rng(0).multinomial(60, [0.2, 0.05, 0.75], 3000).tolist()
    comparisons = [PairedComparison(cases=60, wins=wins, losses=losses) for wins, losses, _ in samples]
    pass_rate = np.mean([get_rejection_reason(comparison, ALPHA) is None for comparison in comparisons])
    assert compute_sign_test_power(60, [0.2], [0.05], ALPHA) == pytest.approx(pass_rate, abs=0.025)


def test_no_effect_is_detectable_below_the_minimum_case_count():
    assert compute_minimum_detectable_effect(29, ALPHA) is None
    assert compute_minimum_detectable_effect(30, ALPHA) > compute_minimum_detectable_effect(300, ALPHA)


def test_required_case_count_has_80_percent_power():
    case_count = estimate_required_case_count(PairedComparison(cases=100, wins=12, losses=6), ALPHA)
    assert compute_sign_test_power(case_count, [0.12], [0.06], ALPHA) >= 0.8
    assert compute_sign_test_power(int(case_count * 0.8), [0.12], [0.06], ALPHA) < 0.8


def test_no_case_count_proves_a_tie():
    assert estimate_required_case_count(PairedComparison(cases=100, wins=6, losses=6), ALPHA) is None


def test_estimated_power_grows_with_the_size_of_the_train_comparison():
    small = PairedComparison(cases=10, wins=3, losses=1)
    large = PairedComparison(cases=1000, wins=300, losses=100)
    assert estimate_power(small, 200, ALPHA) < 0.9 < estimate_power(large, 200, ALPHA)


def test_sample_size_is_the_smallest_with_95_percent_power():
    comparison = PairedComparison(cases=400, wins=100, losses=20)
    size = choose_sample_size(comparison, 300, ALPHA)
    assert estimate_power(comparison, size - 1, ALPHA) < 0.95 <= estimate_power(comparison, size, ALPHA)


def test_sample_size_stays_between_the_minimum_and_max_size():
    assert choose_sample_size(PairedComparison(cases=100, wins=70, losses=1), 300, ALPHA) == 30
    assert choose_sample_size(PairedComparison(cases=100, wins=8, losses=6), 300, ALPHA) == 300
