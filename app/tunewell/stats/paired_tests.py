"""Paired tests of a candidate against a baseline on the same cases."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Self

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.special import bdtrc

from tunewell.core.model import FrozenModel
from tunewell.stats.intervals import LOWER_QUANTILE, UPPER_QUANTILE

MIN_CASE_COUNT = 30
"""The gate recommends nothing on fewer cases."""
MIN_DISCORDANT_COUNT = 5
"""The gate recommends nothing if the two sides score differently on fewer cases."""

_GAP_DIGITS = 12
_GAP_SUM_DIGITS = 6
_MAX_GAP_DENOMINATOR = 1000
_DIRICHLET_SAMPLE_COUNT = 20_000


def compute_score_gap(candidate_score: float, baseline_score: float) -> float:
    """Return the difference of two scores, rounded so that floating-point error is not a win or a loss."""
    return round(candidate_score - baseline_score, _GAP_DIGITS)


class PairedComparison(FrozenModel):
    """A candidate against a baseline on the same cases. A case's gap is the difference of their scores."""

    cases: int
    wins: int
    losses: int
    partial_gaps: tuple[tuple[float, int], ...] = ()
    """Each gap other than -1, 0 and 1, with its frequency. Only partial credit gives any."""

    @classmethod
    def from_scores(cls, candidate_scores: Iterable[float], baseline_scores: Iterable[float]) -> Self:
        """Compare scores case by case. The extra cases of the longer argument are ignored."""
        gaps = map(compute_score_gap, candidate_scores, baseline_scores, strict=False)
        return cls.from_gap_counts(Counter(gaps))

    @classmethod
    def from_gap_counts(cls, gap_counts: Mapping[float, int]) -> Self:
        """Build a comparison from the frequency of each gap."""
        partial_gaps = [(gap, frequency) for gap, frequency in gap_counts.items() if 0 < abs(gap) < 1]
        return cls(
            cases=sum(gap_counts.values()),
            wins=sum(frequency for gap, frequency in gap_counts.items() if gap > 0),
            losses=sum(frequency for gap, frequency in gap_counts.items() if gap < 0),
            partial_gaps=tuple(sorted(partial_gaps)),
        )

    def __add__(self, other: Self) -> Self:
        """Combine the comparisons of two disjoint sets of cases."""
        return self.from_gap_counts(self.count_gaps() + other.count_gaps())

    def count_gaps(self) -> Counter[float]:
        """Return the frequency of each gap that occurs."""
        gap_counts = Counter(dict(self.partial_gaps))
        gap_counts[1] = self.wins - sum(frequency for gap, frequency in self.partial_gaps if gap > 0)
        gap_counts[-1] = self.losses - sum(frequency for gap, frequency in self.partial_gaps if gap < 0)
        gap_counts[0] = self.tie_count
        return +gap_counts  # Unary plus drops the zero counts.

    @property
    def tie_count(self) -> int:
        return self.cases - self.wins - self.losses

    @property
    def mean_gain(self) -> float:
        """The mean gap, or 0 if there are no cases."""
        gap_sum = sum(gap * frequency for gap, frequency in self.count_gaps().items())
        return round(gap_sum, _GAP_SUM_DIGITS) / max(self.cases, 1)

    @property
    def is_ahead(self) -> bool:
        """Whether the candidate has both more wins and a higher mean score."""
        return self.wins > self.losses and self.mean_gain > 0

    @property
    def p_value(self) -> float:
        """The exact one-sided sign test: the probability of at least `wins` wins if the sides are equally good."""
        if not self.wins:
            return 1.0
        return float(bdtrc(self.wins - 1, self.wins + self.losses, 0.5))

    @property
    def mean_p_value(self) -> float:
        """The exact one-sided paired sign-flip test of the mean. Without partial credit it is the sign test."""
        if not self.partial_gaps:
            return self.p_value
        return _compute_sign_flip_p_value(self.count_gaps())

    @property
    def skew_p_value(self) -> float:
        """Gaffke's test of the mean, with one extra loss of a whole case.

        The sign-flip test assumes symmetric gaps, and passes many small wins against a few large losses too often.
        A sample may contain none of the large losses, so the observed gaps do not bound them.
        Without partial credit this is the sign test.
        """
        if not self.partial_gaps:
            return self.p_value
        weighted_sums, extra_weights = self._sample_weighted_sums()
        return float((weighted_sums <= extra_weights).mean())

    @property
    def joint_p_value(self) -> float:
        """The p-value of the claim that the sign test and both tests of the mean pass."""
        return max(self.p_value, self.mean_p_value, self.skew_p_value)

    def estimate_gain_interval(self) -> tuple[float, float]:
        """Estimate the paired 95% interval of the mean gain by Gaffke's bound, with seeded Monte Carlo sampling.

        Each limit is a quantile of the mean under uniform Dirichlet weights, with one extra case at the extreme gap.
        For a proportion this is the Clopper-Pearson interval. Without partial credit it inverts the sign test at 0.
        """
        weighted_sums, extra_weights = self._sample_weighted_sums()
        lower = np.quantile(weighted_sums - extra_weights, LOWER_QUANTILE)
        upper = np.quantile(weighted_sums + extra_weights, UPPER_QUANTILE)
        return float(lower), float(upper)

    def _sample_weighted_sums(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Sample the weighted sum of the gaps and the weight of one extra case, under uniform Dirichlet weights.

        Both arrays have shape (_DIRICHLET_SAMPLE_COUNT,).
        """
        gap_counts = self.count_gaps()
        weights = np.random.default_rng(0).dirichlet([1, *gap_counts.values()], _DIRICHLET_SAMPLE_COUNT)
        weighted_sums = weights[:, 1:] @ np.array(list(gap_counts), float)
        return weighted_sums, weights[:, 0]


def _compute_sign_flip_p_value(gap_counts: Mapping[float, int]) -> float:
    """Convolve the null distribution of the sum of positive gaps, on the grid that the gaps' denominators share."""
    denominators = [Fraction(gap).limit_denominator(_MAX_GAP_DENOMINATOR).denominator for gap in gap_counts]
    scale = min(math.lcm(*denominators), _MAX_GAP_DENOMINATOR)
    scaled_gaps = [round(gap * scale) for gap in Counter(gap_counts).elements()]
    magnitudes = [abs(gap) for gap in scaled_gaps if gap]

    probabilities = np.zeros(sum(magnitudes) + 1)
    probabilities[0] = 1
    for magnitude in magnitudes:
        probabilities[magnitude:] += probabilities[:-magnitude].copy()
        probabilities /= 2

    observed_sum = sum(gap for gap in scaled_gaps if gap > 0)
    return min(float(probabilities[observed_sum:].sum()), 1)
