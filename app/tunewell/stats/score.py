"""A total score over rows, as an estimate of accuracy."""

from tunewell.core.model import FrozenModel
from tunewell.stats.intervals import compute_binomial_interval


class Score(FrozenModel):
    """`score_sum` includes partial credit. `row_count` is at least 1."""

    score_sum: float
    row_count: int

    @property
    def accuracy(self) -> float:
        return self.score_sum / self.row_count

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the accuracy."""
        return compute_binomial_interval(self.score_sum, self.row_count)

    def format_estimate(self) -> str:
        """Return text such as "92% right (88 to 95)"."""
        low, high = self.interval
        return f"{self.accuracy:.0%} right ({100 * low:.0f} to {100 * high:.0f})"
