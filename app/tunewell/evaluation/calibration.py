"""Calibrated confidences and review thresholds, fitted on out-of-fold predictions."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from pydantic import Field
lazy import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import betaincinv

from tunewell.core.model import FrozenModel
from tunewell.evaluation.review_policy import DEFAULT_ACCURACY, ReviewPolicy
from tunewell.stats.intervals import compute_binomial_interval
from tunewell.workflows.prediction import Prediction, PredictionSource

MIN_CALIBRATION_SAMPLES = 30
"""A prediction source with fewer samples is not calibrated, and its rows get no confidence."""
UNREACHABLE_THRESHOLD = 2
"""Greater than any confidence, so that every row needs review."""
CONFIDENCE_BIN_COUNT = 50
_MIN_THRESHOLD = 0.5
"""A row that is probably wrong needs review even if the mean accuracy allows it, unless the target was lowered."""
_MAX_CONFIDENCE = 0.995
_CONFIDENCE_DIGITS = 3
_DEFAULT_RAW_CONFIDENCE = 0.5
_LOGIT_EPSILON = 1e-4
_SLOPE_BOUNDS = (0, 10)
_INTERCEPT_BOUNDS = (-20, 20)
_SLOPE_PENALTY = 0.5
_MIN_COVERAGE_STEP = 0.01
"""The minimum difference in `share` between consecutive operating points, which limits them to about 100."""
_COVERAGE_TOLERANCE = 1e-9
_LOWER_BOUND_ALPHA = 0.1
_HALF_LIFE_CHECK_COUNT = 200
"""Evidence loses half of its weight after this many later spot checks."""


class CalibrationSample(NamedTuple):
    """An out-of-fold prediction and its outcome."""

    prediction: Prediction
    is_correct: bool
    weight: float = 1
    """The number of train rows that it represents, if only some of the rows deferred to the LLM were evaluated."""
    is_random: bool = True
    """False for a row that was selected for being uncertain or diverse."""
    expected_label: str | None = None
    """The target, if it is a train example's label from a closed set."""


class LabelOutcome(NamedTuple):
    """Randomly drawn rows that have the same true label, prediction, confidence bin and weight."""

    expected: str
    predicted: str
    confidence_bin: int
    weight: float = 1
    row_count: int = 1

    def map_labels(self, map_label: Callable[[str], str]) -> Self:
        return self._replace(expected=map_label(self.expected), predicted=map_label(self.predicted))


class Observation(NamedTuple):
    """The outcome of one randomly drawn row. `confidence` is None if the row needs review at any threshold."""

    confidence: float | None
    is_correct: bool
    weight: float = 1


class PlattParameters(FrozenModel):
    """A logistic regression on the logit of a prediction's raw confidence (Platt scaling)."""

    slope: float
    intercept: float


class OperatingPoint(FrozenModel):
    """The coverage and accuracy of the rows whose confidence is at least `threshold`."""

    threshold: float
    share: float
    """The coverage: these rows as a fraction of all rows."""
    accuracy: float
    low: float
    high: float
    """With `low`, the 95% interval of `accuracy`."""
    mean_confidence: float = Field(alias="promised")
    effective_count: float
    """Kish's effective sample size."""

    @property
    def lower_bound(self) -> float:
        """The one-sided 90% Clopper-Pearson lower bound of `accuracy`."""
        correct_count = self.accuracy * self.effective_count
        if correct_count <= 0:
            return 0
        return float(betaincinv(correct_count, self.effective_count - correct_count + 1, _LOWER_BOUND_ALPHA))


class Calibration(FrozenModel):
    """Maps the raw confidences of one config to probabilities, and a review policy to a confidence threshold."""

    curves: dict[PredictionSource, PlattParameters] = {}
    points: tuple[OperatingPoint, ...] = ()
    """Sorted by descending threshold."""
    measured: int = 0
    """The number of randomly drawn rows from which `points` were computed."""
    label_outcomes: tuple[LabelOutcome, ...] = ()
    """The confusion of the randomly drawn train rows, from which the intervals of label shares are computed."""
    model_digests: dict[str, str] = {}
    """The digest of each model and encoder at the time of measurement."""
    is_stale: bool = False
    """Whether a model's digest differed from `model_digests` when it was last used."""

    def compute_confidence(self, prediction: Prediction) -> float | None:
        """Return the probability that `prediction` is correct. None if it has no text or an uncalibrated source."""
        curve = self.curves.get(prediction.source)
        if prediction.text is None or curve is None:
            return None
        logit = curve.slope * _compute_logit(prediction.raw_confidence) + curve.intercept
        probability = 1 / (1 + math.exp(-logit))
        return round(min(probability, _MAX_CONFIDENCE), _CONFIDENCE_DIGITS)

    def find_operating_point(self, policy: ReviewPolicy) -> OperatingPoint | None:
        """Return the operating point that `policy` selects, or None if no point satisfies it."""
        if policy.review_budget is not None:
            max_review_fraction = policy.review_budget + _COVERAGE_TOLERANCE
            return next((point for point in self.points if 1 - point.share <= max_review_fraction), None)
        point = next((point for point in reversed(self.points) if point.lower_bound >= policy.required_accuracy), None)
        if point is None or point.threshold >= _MIN_THRESHOLD or policy.required_accuracy < DEFAULT_ACCURACY:
            return point
        return (_find_point(self.points, _MIN_THRESHOLD) or point).copy_with(threshold=_MIN_THRESHOLD)

    def compute_threshold(self, policy: ReviewPolicy) -> float:
        """Return the confidence below which a row needs review. If the accuracy cannot be met, every row does."""
        point = self.find_operating_point(policy)
        if policy.review_budget is not None and (point is None or point is self.points[-1]):
            return 0
        return point.threshold if point else UNREACHABLE_THRESHOLD

    def add_spot_checks(self, checks: Sequence[Observation]) -> Self:
        """Return a copy whose `points` also count `checks`, oldest first. Older evidence decays exponentially."""
        if not checks:
            return self
        decay = 0.5 ** (1 / _HALF_LIFE_CHECK_COUNT)
        weighted_checks = [check._replace(weight=decay**age) for age, check in enumerate(reversed(checks))]
        prior = _WeightedCurve(self.points, self.measured * decay ** len(checks))
        recent = _WeightedCurve(
            _compute_points(weighted_checks, min_row_count=1), sum(check.weight for check in weighted_checks)
        )
        thresholds = sorted({point.threshold for point in (*prior.points, *recent.points)}, reverse=True)
        points = tuple(_pool_curves([prior, recent], threshold) for threshold in thresholds)
        return self.copy_with(points=points, measured=self.measured + len(checks))


class _WeightedCurve(NamedTuple):
    """The operating points of one sample, and the total weight of that sample."""

    points: Sequence[OperatingPoint]
    total_weight: float


def fit_calibration(samples: Sequence[CalibrationSample]) -> Calibration:
    """Fit a Platt curve for each prediction source, and compute the operating points.

    The operating points use random samples only. Other samples affect a curve only if the random ones are too few.
    """
    curves = {}
    for source in {sample.prediction.source for sample in samples}:
        source_samples = [sample for sample in samples if sample.prediction.source == source]
        parsed_samples = [sample for sample in source_samples if sample.prediction.text is not None]
        random_samples = [sample for sample in parsed_samples if sample.is_random]
        if len(random_samples) >= MIN_CALIBRATION_SAMPLES:
            curves[source] = _fit_platt_parameters(random_samples)
        elif len(parsed_samples) >= MIN_CALIBRATION_SAMPLES:
            curves[source] = _fit_platt_parameters(parsed_samples)

    calibration = Calibration(curves=curves)
    observations = [_build_observation(sample, calibration) for sample in samples if sample.is_random]
    return calibration.copy_with(
        points=tuple(_compute_points(observations)),
        measured=len(observations),
        label_outcomes=_count_label_outcomes(samples, calibration),
    )


def compute_confidence_bin(confidence: float) -> int:
    return int(confidence * CONFIDENCE_BIN_COUNT)


def _count_label_outcomes(samples: Sequence[CalibrationSample], calibration: Calibration) -> tuple[LabelOutcome, ...]:
    counts: Counter[LabelOutcome] = Counter()
    for prediction, is_correct, weight, is_random, expected in samples:
        confidence = calibration.compute_confidence(prediction)
        if is_random and expected is not None and prediction.text is not None and confidence is not None:
            predicted = expected if is_correct else prediction.text
            counts[LabelOutcome(expected, predicted, compute_confidence_bin(confidence), weight)] += 1
    return tuple(outcome._replace(row_count=row_count) for outcome, row_count in sorted(counts.items()))


def _build_observation(sample: CalibrationSample, calibration: Calibration) -> Observation:
    has_problems = bool(sample.prediction.describe_problems())
    confidence = None if has_problems else calibration.compute_confidence(sample.prediction)
    return Observation(confidence, sample.is_correct, sample.weight)


def _compute_logit(raw_confidence: float | None) -> float:
    probability = _DEFAULT_RAW_CONFIDENCE if raw_confidence is None else raw_confidence
    probability = min(max(probability, _LOGIT_EPSILON), 1 - _LOGIT_EPSILON)
    return math.log(probability / (1 - probability))


def _fit_platt_parameters(samples: Sequence[CalibrationSample]) -> PlattParameters:
    logits = np.array([_compute_logit(sample.prediction.raw_confidence) for sample in samples])
    is_correct = np.array([sample.is_correct for sample in samples])
    correct_count = is_correct.sum()
    error_count = len(samples) - correct_count
    # Platt's smoothed targets keep a sample with no errors from giving a probability of 1.
    targets = np.where(is_correct, (correct_count + 1) / (correct_count + 2), 1 / (error_count + 2))

    def compute_loss(parameters: Sequence[float]) -> float:
        slope, intercept = parameters
        scores = slope * logits + intercept
        log_loss = (np.logaddexp(0, scores) - targets * scores).sum()
        # The prior on the slope is centered on 1, so that a sample with no errors does not flatten the curve.
        return float(log_loss + _SLOPE_PENALTY * (slope - 1) ** 2)

    slope, intercept = minimize(compute_loss, [1.0, 0.0], bounds=[_SLOPE_BOUNDS, _INTERCEPT_BOUNDS]).x
    return PlattParameters(slope=slope, intercept=intercept)


def _compute_points(
    observations: Sequence[Observation], min_row_count: int = MIN_CALIBRATION_SAMPLES
) -> list[OperatingPoint]:
    """Return operating points by descending threshold. Each but the last covers at least `min_row_count` rows."""
    total_weight = sum(observation.weight for observation in observations)
    rows = [(confidence, outcome, weight) for confidence, outcome, weight in observations if confidence is not None]
    rows.sort(reverse=True)

    points: list[OperatingPoint] = []
    weight_sum = squared_weight_sum = correct_sum = confidence_sum = 0.0
    for row_count, (confidence, is_correct, weight) in enumerate(rows, 1):
        weight_sum += weight
        squared_weight_sum += weight**2
        correct_sum += weight if is_correct else 0
        confidence_sum += weight * confidence
        coverage = weight_sum / total_weight
        if row_count < len(rows):
            is_tied_with_next = rows[row_count][0] == confidence
            is_near_previous = bool(points) and coverage - points[-1].share < _MIN_COVERAGE_STEP
            if row_count < min_row_count or is_tied_with_next or is_near_previous:
                continue
        point = _build_point(
            threshold=confidence,
            coverage=coverage,
            accuracy=correct_sum / weight_sum,
            mean_confidence=confidence_sum / weight_sum,
            effective_count=weight_sum**2 / squared_weight_sum,
        )
        points.append(point)
    return points


def _pool_curves(curves: Sequence[_WeightedCurve], threshold: float) -> OperatingPoint:
    """Return the operating point at `threshold` of the union of independent samples."""
    weighted_points = []
    for curve in curves:
        if point := _find_point(curve.points, threshold):
            weighted_points.append((point, point.share * curve.total_weight))
    weight_sum = sum(weight for _, weight in weighted_points)
    squared_weight_sum = sum(weight**2 / point.effective_count for point, weight in weighted_points)
    return _build_point(
        threshold=threshold,
        coverage=weight_sum / sum(curve.total_weight for curve in curves),
        accuracy=sum(point.accuracy * weight for point, weight in weighted_points) / weight_sum,
        mean_confidence=sum(point.mean_confidence * weight for point, weight in weighted_points) / weight_sum,
        effective_count=weight_sum**2 / squared_weight_sum,
    )


def _find_point(points: Sequence[OperatingPoint], threshold: float) -> OperatingPoint | None:
    """Return the point with the lowest threshold that is at least `threshold`."""
    count = bisect_right(points, -threshold, key=lambda point: -point.threshold)
    return points[count - 1] if count else None


def _build_point(
    *, threshold: float, coverage: float, accuracy: float, mean_confidence: float, effective_count: float
) -> OperatingPoint:
    accuracy = min(accuracy, 1)
    low, high = compute_binomial_interval(accuracy * effective_count, effective_count)
    return OperatingPoint(
        threshold=threshold,
        share=coverage,
        accuracy=accuracy,
        low=low,
        high=high,
        mean_confidence=mean_confidence,
        effective_count=effective_count,
    )
