"""95% intervals for the true row count of each label, from predictions and a few randomly checked rows.

This is prediction-powered inference: the predicted count is rectified by the errors on the checked rows. Error rates
get exact binomial or gamma limits in place of normal ones, and independent margins are added in quadrature (MOVER).
docs/counts.md has the derivation.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.special import gammaincinv

from tunewell.stats.intervals import LOWER_QUANTILE, UPPER_QUANTILE, compute_binomial_interval

MIN_LABEL_CHECK_COUNT = 3
"""With fewer checked rows of a label, its miss rate is too uncertain to bound its count."""
_NORMAL_QUANTILE = 1.96
_CONTINUITY_CORRECTION = 0.5
_EM_ITERATION_COUNT = 50
_GRID_SIZE = 600

type _Vector = NDArray[np.float64]


class ConfusionCell(NamedTuple):
    """Randomly checked rows that have the same true label, prediction and sampling weight."""

    expected: str
    predicted: str
    row_count: int = 1
    weight: float = 1


class CountInterval(NamedTuple):
    low: float
    high: float


class _Rate(NamedTuple):
    """An estimated probability with its 95% limits."""

    value: float
    low: float
    high: float

    def compute_downward_variance(self, row_count: _Vector | float) -> _Vector | float:
        """Return the squared margin by which the event count in `row_count` new rows may fall short."""
        return (row_count * (self.value - self.low)) ** 2 + self._compute_sampling_variance(row_count, self.value)

    def compute_upward_variance(self, row_count: _Vector | float) -> _Vector | float:
        """Return the squared margin by which the event count in `row_count` new rows may exceed its estimate."""
        worst_rate = min(max(0.5, self.value), self.high)
        return (row_count * (self.high - self.value)) ** 2 + self._compute_sampling_variance(row_count, worst_rate)

    @staticmethod
    def _compute_sampling_variance(row_count: _Vector | float, rate: float) -> _Vector | float:
        return _NORMAL_QUANTILE**2 * row_count * rate * (1 - rate)


def compute_count_intervals(
    predicted_counts: Mapping[str, int], sample_cells: Sequence[ConfusionCell], reference_cells: Sequence[ConfusionCell]
) -> dict[str, CountInterval]:
    """Return an interval for the true count of each label in `predicted_counts`, where a count may be 0.

    Args:
        predicted_counts: The number of unchecked rows with each prediction.
        sample_cells: Checked rows from the same population, with weight 1. They need no assumption.
        reference_cells: Checked rows from a population that may have another label mix, but has the same
            distribution of predictions for each true label. They are ignored if `sample_cells` has too many errors.
    """
    row_count = sum(predicted_counts.values())
    if not row_count:
        return dict.fromkeys(predicted_counts, CountInterval(0, 0))
    model = _LabelShiftModel(predicted_counts, [*sample_cells, *reference_cells])
    is_model_usable = bool(reference_cells) and not model.is_contradicted_by(sample_cells)
    intervals = {}
    for label, predicted_count in predicted_counts.items():
        interval = model.compute_interval(label) if is_model_usable else None
        intervals[label] = interval or _compute_sample_interval(label, predicted_count, row_count, sample_cells)
    return intervals


def _compute_sample_interval(
    label: str, predicted_count: int, row_count: int, cells: Sequence[ConfusionCell]
) -> CountInterval:
    """Rectify `predicted_count` by the false negatives and false positives of a simple random sample."""
    sample_size = sum(cell.row_count for cell in cells)
    if not sample_size:
        return CountInterval(0, row_count)
    errors = [cell for cell in cells if cell.expected != cell.predicted]
    misses = _estimate_binomial_rate(sum(cell.row_count for cell in errors if cell.expected == label), sample_size)
    false_alarms = _estimate_binomial_rate(
        sum(cell.row_count for cell in errors if cell.predicted == label), sample_size
    )
    estimate = predicted_count + row_count * (misses.value - false_alarms.value)
    # The two counts come from one multinomial sample, so their difference has this additional variance.
    covariance_term = 2 * misses.value * false_alarms.value * (_NORMAL_QUANTILE * row_count) ** 2 / sample_size
    lower_variance = misses.compute_downward_variance(row_count) + false_alarms.compute_upward_variance(row_count)
    upper_variance = misses.compute_upward_variance(row_count) + false_alarms.compute_downward_variance(row_count)
    low = estimate - math.sqrt(lower_variance + covariance_term)
    high = estimate + math.sqrt(upper_variance + covariance_term)
    return CountInterval(min(max(low, 0), row_count), max(min(high, row_count), 0))


def _estimate_binomial_rate(event_count: float, trial_count: float) -> _Rate:
    return _Rate(event_count / trial_count, *compute_binomial_interval(event_count, trial_count))


class _LabelShiftModel:
    """The errors of the checked rows, reweighted to the label mix of the unchecked rows."""

    def __init__(self, predicted_counts: Mapping[str, int], cells: Sequence[ConfusionCell]) -> None:
        labels = [*predicted_counts, *(label for cell in cells for label in (cell.expected, cell.predicted))]
        self._indices = {label: index for index, label in enumerate(dict.fromkeys(labels))}
        size = len(self._indices)
        self._predicted_counts = np.array([predicted_counts.get(label, 0) for label in self._indices], dtype=float)
        # Rows are true labels, and columns are predictions.
        self._weights = np.zeros((size, size))
        self._squared_weights = np.zeros((size, size))
        self._max_weights = np.zeros(size)
        for cell in cells:
            row, column = self._indices[cell.expected], self._indices[cell.predicted]
            self._weights[row, column] += cell.row_count * cell.weight
            self._squared_weights[row, column] += cell.row_count * cell.weight**2
            self._max_weights[row] = max(self._max_weights[row], cell.weight)
        self._label_weights = self._weights.sum(axis=1)
        self._true_counts = self._estimate_true_counts()

    def is_contradicted_by(self, cells: Sequence[ConfusionCell]) -> bool:
        """Return whether `cells` have significantly more errors than the model expects of the unchecked rows."""
        sample_size = sum(cell.row_count for cell in cells)
        error_count = sum(cell.row_count for cell in cells if cell.expected != cell.predicted)
        if not error_count:
            return False
        expected_errors = self._compute_scales(self._true_counts) @ (self._label_weights - self._weights.diagonal())
        return bool(compute_binomial_interval(error_count, sample_size)[0] > expected_errors / self._true_counts.sum())

    def compute_interval(self, label: str) -> CountInterval | None:
        """Return the true counts that are compatible with the predicted count. None without enough evidence."""
        index = self._indices[label]
        misses = self._estimate_miss_rate(index)
        if misses is None:
            return None
        false_alarms = self._estimate_false_alarm_rate(index)
        row_count = self._predicted_counts.sum()
        predicted_count = self._predicted_counts[index]
        offsets = np.geomspace(1, row_count, _GRID_SIZE).round()
        positives = np.unique(np.clip(predicted_count + np.concatenate([-offsets, [0], offsets]), 0, row_count))
        negatives = row_count - positives
        excess = predicted_count - positives * (1 - misses.value) - negatives * false_alarms.value
        squared_margins = np.where(
            excess > 0,
            misses.compute_downward_variance(positives) + false_alarms.compute_upward_variance(negatives),
            misses.compute_upward_variance(positives) + false_alarms.compute_downward_variance(negatives),
        )
        (accepted,) = (np.abs(excess) <= np.sqrt(squared_margins) + _CONTINUITY_CORRECTION).nonzero()
        if not accepted.size:
            return None
        # Every count between two grid points may be acceptable.
        low = positives[accepted[0] - 1] + 1 if accepted[0] else 0
        high = positives[accepted[-1] + 1] - 1 if accepted[-1] + 1 < positives.size else row_count
        return CountInterval(float(low), float(high))

    def _estimate_true_counts(self) -> _Vector:
        """Return the maximum-likelihood label counts, by expectation maximization."""
        # One correct pseudo-row for each label makes every prediction possible.
        confusion = (self._weights + np.eye(len(self._indices))) / (self._label_weights + 1)[:, None]
        counts: _Vector = self._predicted_counts + 1
        for _ in range(_EM_ITERATION_COUNT):
            counts *= confusion @ _divide_or_zero(self._predicted_counts, counts @ confusion)
        return counts

    def _compute_scales(self, counts: _Vector) -> _Vector:
        """Return, for each true label, how much of `counts` one checked row of weight 1 represents."""
        return _divide_or_zero(counts, self._label_weights)

    def _estimate_miss_rate(self, index: int) -> _Rate | None:
        """Return P(another prediction | the label), with Clopper-Pearson limits on Kish's effective sample size."""
        total_weight = self._label_weights[index]
        effective_count = total_weight**2 / self._squared_weights[index].sum() if total_weight else 0
        if effective_count < MIN_LABEL_CHECK_COUNT:
            return None
        miss_rate = 1 - self._weights[index, index] / total_weight
        return _estimate_binomial_rate(miss_rate * effective_count, effective_count)

    def _estimate_false_alarm_rate(self, index: int) -> _Rate:
        """Return P(the label is predicted | another label), with Fay and Feuer's limits for a standardized rate."""
        # The additional row keeps the mix defined when every prediction is this label.
        counts = self._true_counts + self._label_weights / self._label_weights.sum()
        counts[index] = 0
        if not counts.any():
            return _Rate(0, 0, 1)
        mix = counts / counts.sum()
        scales = self._compute_scales(mix)
        rate = scales @ self._weights[:, index]
        variance = scales**2 @ self._squared_weights[:, index]
        max_weight = (scales * self._max_weights).max()
        unchecked_share = mix[self._label_weights == 0].sum()
        low = _compute_gamma_quantile(rate, variance, LOWER_QUANTILE)
        high = _compute_gamma_quantile(rate + max_weight, variance + max_weight**2, UPPER_QUANTILE) + unchecked_share
        return _Rate(min(float(rate), 1), low, min(float(high), 1))


def _compute_gamma_quantile(mean: float, variance: float, quantile: float) -> float:
    return float(gammaincinv(mean**2 / variance, quantile) * variance / mean) if variance > 0 else 0


def _divide_or_zero(numerators: _Vector, denominators: _Vector) -> _Vector:
    quotients: _Vector = np.divide(numerators, denominators, out=np.zeros_like(numerators), where=denominators > 0)
    return quotients
