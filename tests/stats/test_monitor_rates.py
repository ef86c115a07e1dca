from collections import Counter

import pytest

from tests.monitor_simulation import measure_drift_rate, measure_false_alarm_rate, measure_median_delay
from tunewell.serving.drift import Proportion, find_shifted_label, has_proportion_increased


@pytest.mark.parametrize("change_index", [0, 1000])
@pytest.mark.parametrize("held_out_count", [100, 300])
def test_fall_from_96_to_80_percent_raises_an_alarm_within_a_median_of_80_checks(held_out_count, change_index):
    assert measure_median_delay(0.96, 0.80, held_out_count, 400, change_index) <= 80


@pytest.mark.parametrize("held_out_count", [100, 300])
def test_stable_accuracy_raises_an_alarm_in_at_most_5_percent_of_runs_of_1000_checks(held_out_count):
    assert measure_false_alarm_rate(0.96, held_out_count, 150, with_unreviewed_test=True) <= 0.05


def test_drift_warnings_are_rare_without_a_change_and_frequent_with_one():
    assert measure_drift_rate(3, 50, 200) <= 0.02
    assert measure_drift_rate(3, 200, 30, label_shift=0.4) >= 0.9
    assert measure_drift_rate(3, 200, 30, outlier_share=0.2) >= 0.9


def test_significant_but_small_drift_is_not_reported():
    assert find_shifted_label(Counter(a=50_000, b=50_000), Counter(a=55_000, b=45_000)) is None
    assert not has_proportion_increased(Proportion(1000, 100_000), Proportion(6000, 100_000))
