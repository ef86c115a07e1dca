from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tunewell.evaluation.significance import get_rejection_reason
from tunewell.stats.paired_tests import PairedComparison

ALPHA = 0.035


@given(st.integers(0, 300), st.integers(1, 300))
def test_p_value_is_that_of_the_exact_one_sided_sign_test(wins, losses):
    expected = binomtest(wins, wins + losses, alternative="greater").pvalue
    assert PairedComparison(cases=600, wins=wins, losses=losses).p_value == pytest.approx(expected)


def test_case_counts_once_whatever_the_size_of_its_gap():
    comparison = PairedComparison.from_scores([1, 0.5, 0.5, 0], [0, 0.25, 0.5, 1])
    assert (comparison.cases, comparison.wins, comparison.losses) == (4, 2, 1)


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=9))
def test_sign_flip_test_equals_the_enumeration_of_all_signs(gaps_in_sixths):
    flipped_sums = np.array(list(product((-1, 1), repeat=len(gaps_in_sixths)))) @ gaps_in_sixths
    candidate_scores = [max(gap, 0) / 6 for gap in gaps_in_sixths]
    baseline_scores = [max(-gap, 0) / 6 for gap in gaps_in_sixths]
    comparison = PairedComparison.from_scores(candidate_scores, baseline_scores)
    assert comparison.mean_p_value == pytest.approx((flipped_sums >= sum(gaps_in_sixths)).mean())


def test_many_small_wins_against_two_large_losses_prove_no_gain_in_the_mean():
    comparison = PairedComparison.from_gap_counts({1 / 6: 28, -5 / 6: 2})
    assert comparison.p_value < ALPHA
    assert comparison.mean_p_value < ALPHA < comparison.skew_p_value
    assert get_rejection_reason(comparison, ALPHA) is not None


def test_small_wins_without_an_observed_loss_prove_no_gain_in_the_mean():
    comparison = PairedComparison.from_gap_counts({1 / 6: 10, 0: 20})
    assert comparison.p_value < ALPHA < comparison.skew_p_value


@pytest.mark.parametrize(("win_rate", "loss_rate", "tie_rate"), [(0.2, 0.05, 0.75), (0.02, 0.0, 0.98)])
def test_paired_interval_covers_the_true_gain(win_rate, loss_rate, tie_rate):
    samples = np.random.default_rng(0).multinomial(30, [win_rate, loss_rate, tie_rate], 100).tolist()
    comparisons = [PairedComparison(cases=30, wins=wins, losses=losses) for wins, losses, _ in samples]
    intervals = [comparison.estimate_gain_interval() for comparison in comparisons]
    assert np.mean([lower <= win_rate - loss_rate <= upper for lower, upper in intervals]) >= 0.95
    assert np.mean([upper - lower for lower, upper in intervals]) < 0.5
