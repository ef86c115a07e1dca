"""The default accuracy floor, and the CUSUM alarm on it."""

from collections.abc import Iterable, Sequence

from tunewell.stats.intervals import compute_binomial_interval
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.stats.sequential import compute_log_likelihood_ratio, find_cusum_alarm

FLOOR_MARGIN = 0.10
REFERENCE_CHECK_COUNT = MIN_CASE_COUNT
"""A version without a held-out result takes its floor from this many of its first spot checks."""
_MIN_FLOOR = 0.01


def compute_default_floor(correct_count: float, row_count: int) -> float:
    """Return the lower end of the exact 95% interval of the accuracy, less `FLOOR_MARGIN`."""
    lower_bound, _ = compute_binomial_interval(correct_count, row_count)
    return max(lower_bound - FLOOR_MARGIN, _MIN_FLOOR)


def find_floor_alarm(scores: Sequence[float], floors: Iterable[float], user_floor: float | None = None) -> range | None:
    """Return the indices of the `scores` that show a drop to their default `floors`, one for each, or None.

    The in-control accuracy is `FLOOR_MARGIN` above a floor, but at most halves the error rate: near 100% the test
    would otherwise fire on a few errors. It never exceeds `user_floor`, an accuracy that the user accepts.
    """
    pairs = zip(scores, floors, strict=False)
    return find_cusum_alarm(_weigh_score(score, floor, user_floor) for score, floor in pairs)


def _weigh_score(score: float, floor: float, user_floor: float | None) -> float:
    if user_floor is not None:
        floor = max(min(floor, user_floor - FLOOR_MARGIN), _MIN_FLOOR)
    in_control_accuracy = floor + min(FLOOR_MARGIN, (1 - floor) / 2)
    return compute_log_likelihood_ratio(score, in_control_accuracy, floor)
