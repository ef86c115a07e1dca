"""The metric for numeric targets."""

from dataclasses import dataclass
from decimal import Decimal

from tunewell.metrics.base import Metric


@dataclass(frozen=True)
class NumericTarget:
    """A number. At least one field is set."""

    value: Decimal | None
    identifier: str | None = None
    """The digits as written, if `value` would lose some: a leading zero, or more digits than a float holds."""


class NumericToleranceMetric(Metric[NumericTarget]):
    """Scores 1 if the values differ by at most `tolerance`. An identifier must match digit for digit."""

    name = "numeric-tolerance"
    tolerance: Decimal = Decimal(0)

    def compute_score(self, prediction: NumericTarget, target: NumericTarget) -> float:
        if target.identifier is not None:
            return prediction.identifier == target.identifier
        if prediction.value is None or target.value is None:
            return 0.0
        return abs(prediction.value - target.value) <= self.tolerance
