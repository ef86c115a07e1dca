"""Power and sample size of the gate's tests."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.special import bdtrc, gammaln, ndtr, ndtri, xlog1py, xlogy

from tunewell.stats.paired_tests import MIN_CASE_COUNT, MIN_DISCORDANT_COUNT, PairedComparison

_PLANNING_POWER = 0.8
"""The power behind the case counts and the detectable gains that are reported to the user."""
SAMPLE_POWER = 0.95
"""The power for which the subset of a held-out test is sized."""
_MAX_REQUIRED_CASE_COUNT = 20_000
"""Asking the user for more cases than this is impractical."""
_CASE_COUNT_STEP = 10
_STEPS_PER_CASE = 0.115
"""Each case count that is tried is about 15% above the previous one, rounded up to `_CASE_COUNT_STEP`."""
_ASSUMED_LOSS_PROBABILITY = 0.05
"""The fraction of cases that a candidate is assumed to lose, before any is measured."""
_JEFFREYS_PRIOR = 0.5
_POSTERIOR_SAMPLE_COUNT = 100
# The exact power takes time in proportion to the case count, so it is computed for at most this many cases.
_MAX_POSTERIOR_CASE_COUNT = 2000
_MAX_EFFECT_CASE_COUNT = 5000
_EPSILON = 1e-12


def compute_sign_test_power(
    case_count: int, win_probabilities: Sequence[float], loss_probabilities: Sequence[float], alpha: float
) -> float:
    """Return the probability that the gate's sign test passes on `case_count` cases at level `alpha`.

    `win_probabilities[i]` and `loss_probabilities[i]` are one hypothesis about the probabilities of winning and
    losing a case. The result is the mean over the hypotheses.
    """
    if case_count < MIN_CASE_COUNT:
        return 0
    discordant_counts = np.arange(MIN_DISCORDANT_COUNT, case_count + 1)
    concordant_counts = case_count - discordant_counts
    win_rates = np.array(win_probabilities)[:, None]
    discordance_rates = np.clip(np.add(win_probabilities, loss_probabilities), _EPSILON, 1)[:, None]

    # Both arrays have shape (hypothesis count, len(discordant_counts)).
    log_binomials = gammaln(case_count + 1) - gammaln(discordant_counts + 1) - gammaln(concordant_counts + 1)
    count_probabilities = np.exp(
        log_binomials + xlogy(discordant_counts, discordance_rates) + xlog1py(concordant_counts, -discordance_rates)
    )
    critical_counts = _find_critical_win_counts(discordant_counts, alpha)
    pass_probabilities = bdtrc(critical_counts - 1, discordant_counts, np.minimum(win_rates / discordance_rates, 1))
    return float((count_probabilities * pass_probabilities).sum(axis=1).mean())


def _find_critical_win_counts(discordant_counts: NDArray[np.int_], alpha: float) -> NDArray[np.int_]:
    """Find by bisection the smallest win count that passes the sign test, for each of `discordant_counts`."""
    failing = discordant_counts // 2
    passing = discordant_counts + 1
    while (passing - failing > 1).any():
        middle = (failing + passing) // 2
        is_significant = bdtrc(middle - 1, discordant_counts, 0.5) <= alpha
        failing = np.where(is_significant, failing, middle)
        passing = np.where(is_significant, middle, passing)
    return passing


@lru_cache(maxsize=256)
def estimate_power(train_comparison: PairedComparison, case_count: int, alpha: float) -> float:
    """Estimate the probability of passing the gate on `case_count` new cases.

    The uncertainty of `train_comparison` is included, as a Dirichlet posterior under the Jeffreys prior.
    """
    counts = np.array([train_comparison.wins, train_comparison.losses, train_comparison.tie_count])
    posterior = np.random.default_rng(0).dirichlet(counts + _JEFFREYS_PRIOR, _POSTERIOR_SAMPLE_COUNT)
    win_probabilities, loss_probabilities, _ = posterior.T
    sign_test_power = compute_sign_test_power(
        min(case_count, _MAX_POSTERIOR_CASE_COUNT), win_probabilities.tolist(), loss_probabilities.tolist(), alpha
    )
    variance_factor = 1 + case_count / max(train_comparison.cases, 1)
    return min(sign_test_power, _estimate_mean_test_power(train_comparison, case_count, alpha, variance_factor))


def _estimate_mean_test_power(
    observed: PairedComparison, case_count: int, alpha: float, variance_factor: float = 1
) -> float:
    """Estimate the power of the tests of the mean by a normal approximation.

    It is 1 without partial credit, where these tests add nothing to the sign test.
    """
    if not observed.partial_gaps:
        return 1
    gap_counts = observed.count_gaps()
    mean_square = sum(gap**2 * frequency for gap, frequency in gap_counts.items()) / observed.cases
    variance = max(mean_square - observed.mean_gain**2, _EPSILON) * variance_factor
    total_gain = observed.mean_gain * case_count
    scale = math.sqrt(max(case_count, 1))
    # Gaffke's test adds one loss of a whole case.
    normal_margin = (total_gain - 1) / scale + ndtri(alpha) * math.sqrt(mean_square)
    # The weight of that loss is exponentially distributed, so small gaps must sum to about -log(alpha).
    exponential_margin = (total_gain + math.log(alpha)) / scale
    return float(ndtr(min(normal_margin, exponential_margin) / math.sqrt(variance)))


def choose_sample_size(train_comparison: PairedComparison, max_size: int, alpha: float) -> int:
    """Choose the smallest case count with 95% power by the train estimate, or `max_size` if none below it has."""

    def has_power(size: int) -> bool:
        return estimate_power(train_comparison, size, alpha) >= SAMPLE_POWER

    sizes = range(MIN_CASE_COUNT, max_size)
    if sizes and has_power(MIN_CASE_COUNT):
        return MIN_CASE_COUNT
    return min(MIN_CASE_COUNT + bisect_left(sizes, True, key=has_power), max_size)


def find_required_case_count(compute_power: Callable[[int], float]) -> int | None:
    """Find a round case count at which `compute_power` reaches 80%, or return None if it is impractically large."""
    case_count = MIN_CASE_COUNT
    while compute_power(case_count) < _PLANNING_POWER:
        case_count = _CASE_COUNT_STEP * math.ceil(case_count * _STEPS_PER_CASE)
        if case_count > _MAX_REQUIRED_CASE_COUNT:
            return None
    return case_count


def estimate_required_case_count(observed: PairedComparison, alpha: float) -> int | None:
    """Estimate the case count that proves the `observed` gain with 80% power, or return None if none would."""
    if not observed.is_ahead:
        return None
    win_rate = observed.wins / observed.cases
    loss_rate = observed.losses / observed.cases

    def compute_power(case_count: int) -> float:
        sign_test_power = compute_sign_test_power(case_count, [win_rate], [loss_rate], alpha)
        return min(sign_test_power, _estimate_mean_test_power(observed, case_count, alpha))

    return find_required_case_count(compute_power)


def find_case_count_for_gain(gain: float, alpha: float) -> int | None:
    """Invert `compute_minimum_detectable_effect`. Return None if the case count is impractically large."""
    loss_probability = _ASSUMED_LOSS_PROBABILITY
    return find_required_case_count(
        lambda case_count: compute_sign_test_power(case_count, [gain + loss_probability], [loss_probability], alpha)
    )


def compute_minimum_detectable_effect(
    case_count: int, alpha: float, loss_probability: float = _ASSUMED_LOSS_PROBABILITY
) -> float | None:
    """Return the smallest accuracy gain, in steps of 0.01, that `case_count` cases prove with 80% power.

    The candidate is assumed to lose each case with `loss_probability`. Return None if no gain can be proven.
    """
    case_count = min(case_count, _MAX_EFFECT_CASE_COUNT)
    max_points = round(100 * (1 - 2 * loss_probability))
    for points in range(1, max_points + 1):
        gain = points / 100
        if compute_sign_test_power(case_count, [gain + loss_probability], [loss_probability], alpha) >= _PLANNING_POWER:
            return gain
    return None
