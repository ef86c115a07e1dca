"""Seeded simulation of how often the intervals of label shares cover the true shares.

Run `python -m tests.benchmarks.share_coverage [TRIAL_COUNT]`.
"""

import math
import sys
from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tunewell.evaluation.calibration import LabelOutcome, compute_confidence_bin
from tunewell.serving.batch_service import MAX_SPOT_CHECK_COUNT, SPOT_CHECK_FRACTION
from tunewell.serving.share_intervals import RowGroup, compute_share_intervals

RARE_SHARE = 0.02
REVIEW_THRESHOLD = 0.7


@dataclass(frozen=True)
class Scenario:
    label_count: int = 10
    calibration_count: int = 500
    row_count: int = 250
    accuracy: float = 0.85
    has_label_shift: bool = False
    """Whether the run's label mix is a random permutation of the examples' Zipf distribution."""
    review: Literal["none", "spot checks", "queue", "noticed errors"] = "queue"
    """Each but "none" includes the spot checks. "noticed errors" adds a random half of the wrong rows."""
    run_accuracy: float | None = None
    """If set, the run has this accuracy, which violates the label shift assumption."""
    new_label_share: float = 0
    """The share of the run's rows that have a label which the classifier lacks. This also violates the assumption."""


class Coverage(NamedTuple):
    overall: float
    rare: float
    """Among labels with a true share of at most `RARE_SHARE`."""
    largest: float
    """Of the label that is most frequent in the run."""
    median_width: float


SCENARIOS = {
    "10 labels, queue reviewed": Scenario(),
    "10 labels, nothing reviewed": Scenario(review="none"),
    "Other label mix, queue reviewed": Scenario(has_label_shift=True),
    "Other label mix, nothing reviewed": Scenario(has_label_shift=True, review="none"),
    "Other label mix, noticed errors corrected": Scenario(has_label_shift=True, review="noticed errors"),
    "Other label mix, 10,000 rows": Scenario(has_label_shift=True, row_count=10_000, review="spot checks"),
    "Other label mix, 40 calibration rows": Scenario(has_label_shift=True, calibration_count=40, review="spot checks"),
    "Other label mix, 77 labels": Scenario(77, 1000, has_label_shift=True),
    "Other label mix, 2 labels, 70% right": Scenario(2, 200, 2000, 0.7, has_label_shift=True, review="none"),
    "13 spot checks, no calibration": Scenario(calibration_count=0, review="spot checks"),
    "50 spot checks, no calibration": Scenario(3, 0, 5000, 0.7, review="spot checks"),
    "Accuracy falls from 85% to 60%": Scenario(row_count=1000, review="spot checks", run_accuracy=0.6),
    "10% of rows have a new label": Scenario(row_count=1000, review="spot checks", new_label_share=0.1),
}


def simulate_coverage(scenario, trial_count=1000, seed=0):
    """Return the `Coverage` of the product's intervals over `trial_count` random classifiers and runs."""
    rng = np.random.default_rng(seed)
    records = np.array([record for _ in range(trial_count) for record in simulate_run(scenario, rng)], dtype=float)
    is_covered, shares, is_largest, widths = records.T
    is_rare = shares <= RARE_SHARE
    return Coverage(
        overall=is_covered.mean(),
        rare=is_covered[is_rare].mean() if is_rare.any() else math.nan,
        largest=is_covered[is_largest == 1].mean(),
        median_width=float(np.median(widths)),
    )


def simulate_run(scenario, rng):
    """Yield `(is_covered, true_share, is_largest, width)` for each label that gets an interval."""
    example_mix = 1 / np.arange(1, scenario.label_count + 1)
    example_mix /= example_mix.sum()
    run_mix = rng.permutation(example_mix) if scenario.has_label_shift else example_mix
    difficulties = rng.uniform(0.4, 1.6, scenario.label_count)
    # Each label is mistaken mostly for one or two others, so errors do not cancel.
    error_targets = rng.dirichlet(np.full(scenario.label_count - 1, 1 / scenario.label_count), scenario.label_count)

    def draw_rows(mix, row_count, accuracy):
        labels = rng.choice(scenario.label_count, row_count, p=mix)
        is_wrong = rng.random(row_count) < (1 - accuracy) * difficulties[labels]
        offsets = 1 + (rng.random((row_count, 1)) > error_targets.cumsum(axis=1)[labels][:, :-1]).sum(axis=1)
        predictions = np.where(is_wrong, (labels + offsets) % scenario.label_count, labels)
        confidences = np.where(is_wrong, rng.beta(3, 2, row_count), rng.beta(8, 1, row_count))
        bins = map(compute_confidence_bin, confidences.tolist())
        return list(zip(map(str, labels.tolist()), map(str, predictions.tolist()), bins, strict=True))

    calibration_rows = draw_rows(example_mix, scenario.calibration_count, scenario.accuracy)
    rows = draw_rows(run_mix, scenario.row_count, scenario.run_accuracy or scenario.accuracy)
    if scenario.new_label_share:
        prediction = str(rng.integers(scenario.label_count))
        for index in np.flatnonzero(rng.random(len(rows)) < scenario.new_label_share):
            rows[index] = ("new", prediction, compute_confidence_bin(rng.beta(3, 2)))
    check_count = min(math.ceil(len(rows) * SPOT_CHECK_FRACTION), MAX_SPOT_CHECK_COUNT)
    check_count *= scenario.review != "none"
    group_sizes = Counter()
    for index, (label, prediction, confidence_bin) in enumerate(rows):
        is_reviewed = (
            index < check_count
            or (scenario.review == "queue" and confidence_bin < compute_confidence_bin(REVIEW_THRESHOLD))
            or (scenario.review == "noticed errors" and label != prediction and index % 2)
        )
        group_sizes[prediction, label if is_reviewed else None, confidence_bin, index < check_count] += 1
    intervals = compute_share_intervals(
        [RowGroup(*key, row_count) for key, row_count in group_sizes.items()],
        [LabelOutcome(*row) for row in rows[:check_count]],
        [LabelOutcome(*row) for row in calibration_rows],
    )
    true_counts = Counter(label for label, _, _ in rows)
    for label, (low, high) in intervals.items():
        share = true_counts[label] / len(rows)
        yield low <= share <= high, share, label == true_counts.most_common(1)[0][0], high - low


def print_coverage(trial_count):
    print("| Scenario | All labels | Rare labels | Largest label | Median width |\n| --- | --- | --- | --- | --- |")
    for title, scenario in SCENARIOS.items():
        overall, rare, largest, width = simulate_coverage(scenario, trial_count)
        rare_text = "none" if math.isnan(rare) else f"{rare:.1%}"
        print(f"| {title} | {overall:.1%} | {rare_text} | {largest:.1%} | {100 * width:.1f} points |", flush=True)


if __name__ == "__main__":
    print_coverage(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
