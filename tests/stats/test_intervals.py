import pytest
from scipy.stats import binomtest

from tunewell.stats.intervals import compute_binomial_interval


@pytest.mark.parametrize(("success_count", "trial_count"), [(0, 30), (17, 40), (30, 30)])
def test_binomial_interval_is_the_clopper_pearson_interval(success_count, trial_count):
    expected = tuple(binomtest(success_count, trial_count).proportion_ci())
    assert compute_binomial_interval(success_count, trial_count) == pytest.approx(expected)
