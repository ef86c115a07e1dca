"""Seeded simulations of the monitor's tests. `python -m tests.monitor_simulation` prints docs/monitor.md's figures."""

import itertools
import math
import statistics
from collections import Counter
from functools import cache

import numpy as np

from tunewell.serving.drift import Proportion, find_shifted_label, has_proportion_increased
from tunewell.serving.floor import compute_default_floor, find_floor_alarm
from tunewell.serving.tiers import DEFAULT_UNREVIEWED_FLOOR
from tunewell.stats.sequential import find_rejection_time

CHECK_COUNT = 1000
REFERENCE_OUTLIER_FRACTION = 0.02
ALARM_RUN_COUNT = 2000
DRIFT_RUN_COUNT = 500

compute_cached_floor = cache(compute_default_floor)


def draw_floor(rng, accuracy, held_out_count):
    """Return the floor of a newly drawn held-out result, so that its sampling error is part of every figure."""
    correct_count = int(rng.binomial(held_out_count, accuracy))
    return compute_cached_floor(correct_count, held_out_count)


def measure_false_alarm_rate(accuracy, held_out_count, run_count, *, with_unreviewed_test=False):
    """Return the fraction of runs with an alarm within `CHECK_COUNT` spot checks at a constant `accuracy`."""
    rng = np.random.default_rng(0)
    alarm_count = 0
    for _ in range(run_count):
        floor = draw_floor(rng, accuracy, held_out_count)
        is_correct = rng.random(CHECK_COUNT) < accuracy
        has_alarm = find_floor_alarm(is_correct.tolist(), itertools.repeat(floor)) is not None
        if with_unreviewed_test:
            has_alarm |= find_rejection_time((~is_correct).tolist(), 1 - DEFAULT_UNREVIEWED_FLOOR) is not None
        alarm_count += has_alarm
    return alarm_count / run_count


def measure_median_delay(accuracy_before, accuracy_after, held_out_count, run_count, change_index=0):
    """Return the CUSUM's median delay in spot checks. Runs with a false alarm before `change_index` are excluded."""
    rng = np.random.default_rng(0)
    accuracies = np.repeat([accuracy_before, accuracy_after], [change_index, CHECK_COUNT])
    delays = []
    for _ in range(run_count):
        floor = draw_floor(rng, accuracy_before, held_out_count)
        is_correct = rng.random(len(accuracies)) < accuracies
        alarm_indices = find_floor_alarm(is_correct.tolist(), itertools.repeat(floor))
        delays.append(alarm_indices.stop - change_index if alarm_indices else math.inf)
    return statistics.median(delay for delay in delays if delay > 0)


def draw_label_counts(rng, row_count, probabilities):
    counts = rng.multinomial(row_count, probabilities)
    return Counter({str(index): int(count) for index, count in enumerate(counts)})


def draw_outliers(rng, row_count, fraction):
    return Proportion(int(rng.binomial(row_count, fraction)), row_count)


def measure_drift_rate(label_count, row_count, run_count, label_shift=0.0, outlier_share=REFERENCE_OUTLIER_FRACTION):
    """Return the fraction of batch runs with a warning, against one earlier run of the same size.

    `label_shift` is the fraction of rows that move to the first label.
    """
    rng = np.random.default_rng(0)
    uniform = np.full(label_count, 1 / label_count)
    shifted = uniform * (1 - label_shift)
    shifted[0] += label_shift
    warning_count = 0
    for _ in range(run_count):
        reference_labels = draw_label_counts(rng, row_count, uniform)
        current_labels = draw_label_counts(rng, row_count, shifted)
        reference_outliers = draw_outliers(rng, row_count, REFERENCE_OUTLIER_FRACTION)
        current_outliers = draw_outliers(rng, row_count, outlier_share)
        has_label_shift = find_shifted_label(reference_labels, current_labels) is not None
        warning_count += has_label_shift or has_proportion_increased(reference_outliers, current_outliers)
    return warning_count / run_count


def print_alarm_figures():
    for before, after in [(0.96, 0.80), (0.90, 0.70), (0.80, 0.60)]:
        for held_out_count in (30, 100, 300):
            delays = [
                measure_median_delay(before, after, held_out_count, ALARM_RUN_COUNT, change_index)
                for change_index in (0, CHECK_COUNT)
            ]
            rate = measure_false_alarm_rate(before, held_out_count, ALARM_RUN_COUNT, with_unreviewed_test=before >= 0.9)
            print(f"{before:.0%} to {after:.0%}, {held_out_count} held out: delays {delays}, false alarms {rate:.1%}")


def print_drift_figures():
    changes = [{}, {"label_shift": 0.3}, {"outlier_share": 0.2}]
    for label_count, row_count in [(3, 50), (3, 200), (20, 200)]:
        rates = [f"{measure_drift_rate(label_count, row_count, DRIFT_RUN_COUNT, **change):.1%}" for change in changes]
        print(f"{label_count} labels, {row_count} rows: unchanged, labels, outliers {rates}")


if __name__ == "__main__":
    print_alarm_figures()
    print_drift_figures()
