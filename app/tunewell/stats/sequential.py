"""Sequential tests, which stay valid however often they are evaluated.

The e-value tests the null hypothesis that the success probability is at most `null_rate`. Under that hypothesis it
ever reaches 20 with probability at most 0.05 (Ville's inequality), whatever the stopping rule.

The CUSUM is a change detector instead: its delay does not grow with the number of observations before the change,
and its false alarm rate is per observation.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

E_VALUE_THRESHOLD = 20
"""The e-value at which the null hypothesis is rejected at level 0.05."""
CUSUM_THRESHOLD = 4.2
"""The log-likelihood ratio at which the CUSUM raises an alarm."""


class _Alternative(NamedTuple):
    """One component of the mixture of alternative hypotheses."""

    effect_ratio: float
    """The odds ratio of success, relative to the null hypothesis."""
    weight: float


_ALTERNATIVES = (_Alternative(1.8, 0.5), _Alternative(3.0, 0.4), _Alternative(8.0, 0.1))
_RESTART_INTERVAL = 50
_RESTART_WEIGHT = 0.1
"""The part of the mixture's weight that is reserved for tests that start later."""
_MAX_LOG_RATIO = 700
"""Keeps `math.exp` from overflowing."""
_BISECTION_STEP_COUNT = 20
_MAX_REMAINING_TRIALS = 100_000
_MIN_TRIAL_STEP = 5


def _compute_likelihood_ratio(successes: float, trials: float, null_rate: float, effect_ratio: float) -> float:
    log_ratio = successes * math.log(effect_ratio) - trials * math.log1p((effect_ratio - 1) * null_rate)
    return math.exp(min(log_ratio, _MAX_LOG_RATIO))


def compute_e_value(successes: float, trials: float, null_rate: float) -> float:
    """Return the mixture likelihood ratio against a success probability of at most `null_rate`."""
    return sum(
        weight * _compute_likelihood_ratio(successes, trials, null_rate, effect_ratio)
        for effect_ratio, weight in _ALTERNATIVES
    )


def find_rejection_time(outcomes: Sequence[bool], null_rate: float) -> int | None:
    """Return the number of `outcomes` after which the null hypothesis is rejected, or None if it never is.

    Reserved weight is added at regular intervals, so that a long run under the null cannot hide a later change.
    """
    e_values = [(1 - _RESTART_WEIGHT) * alternative.weight for alternative in _ALTERNATIVES]
    for outcome_count, is_success in enumerate(outcomes, 1):
        for index, alternative in enumerate(_ALTERNATIVES):
            e_values[index] *= _compute_likelihood_ratio(is_success, 1, null_rate, alternative.effect_ratio)
        if sum(e_values) >= E_VALUE_THRESHOLD:
            return outcome_count
        if outcome_count % _RESTART_INTERVAL == 0:
            restart_number = outcome_count // _RESTART_INTERVAL
            # These terms sum to `_RESTART_WEIGHT` over all restarts.
            added_weight = _RESTART_WEIGHT / (restart_number * (restart_number + 1))
            for index, alternative in enumerate(_ALTERNATIVES):
                e_values[index] += added_weight * alternative.weight
    return None


def compute_anytime_lower_bound(successes: int, trials: int) -> float:
    """Return a lower bound on the success probability that holds with 95% confidence at all times together."""
    lower = 0.0
    upper = 1.0
    for _ in range(_BISECTION_STEP_COUNT):
        middle = (lower + upper) / 2
        if compute_e_value(successes, trials, middle) >= E_VALUE_THRESHOLD:
            lower = middle
        else:
            upper = middle
    return lower


def estimate_remaining_trials(successes: int, trials: int, null_rate: float, expected_rate: float) -> int | None:
    """Estimate how many more trials, succeeding at `expected_rate`, lift the lower bound above `null_rate`.

    The estimate is at most about 10% too high. Return None if it exceeds 100,000.
    """
    extra_trials = 0
    while extra_trials <= _MAX_REMAINING_TRIALS:
        e_value = compute_e_value(successes + expected_rate * extra_trials, trials + extra_trials, null_rate)
        if e_value >= E_VALUE_THRESHOLD:
            return extra_trials
        extra_trials += max(extra_trials // 10, _MIN_TRIAL_STEP)
    return None


def compute_log_likelihood_ratio(score: float, in_control: float, out_of_control: float) -> float:
    """Return the evidence in `score` for a Bernoulli mean of `out_of_control` instead of `in_control`.

    A score between 0 and 1 interpolates it, which by convexity keeps the bound on a CUSUM's false alarm rate.
    """
    if not 0 < out_of_control < in_control < 1:
        raise ValueError(f"Expected 0 < out_of_control < in_control < 1, got {out_of_control} and {in_control}.")
    success_weight = math.log(out_of_control / in_control)
    failure_weight = math.log((1 - out_of_control) / (1 - in_control))
    return score * success_weight + (1 - score) * failure_weight


def find_cusum_alarm(log_likelihood_ratios: Iterable[float]) -> range | None:
    """Run Page's CUSUM. Return the indices from the estimated change point to the first alarm, or None."""
    statistic = 0.0
    change_index = 0
    for index, log_likelihood_ratio in enumerate(log_likelihood_ratios):
        statistic += log_likelihood_ratio
        if statistic >= CUSUM_THRESHOLD:
            return range(change_index, index + 1)
        if statistic <= 0:
            statistic = 0.0
            change_index = index + 1
    return None
