"""Confidence intervals."""

lazy from scipy.special import betaincinv

LOWER_QUANTILE = 0.025
UPPER_QUANTILE = 0.975
"""With `LOWER_QUANTILE`, the limits of a two-sided 95% interval."""


def compute_binomial_interval(success_count: float, trial_count: float) -> tuple[float, float]:
    """Return the exact (Clopper-Pearson) 95% interval of a proportion. Partial credit may make a count fractional."""
    failure_count = trial_count - success_count
    lower = betaincinv(success_count, failure_count + 1, LOWER_QUANTILE) if success_count > 0 else 0
    upper = betaincinv(success_count + 1, failure_count, UPPER_QUANTILE) if failure_count > 0 else 1
    return float(lower), float(upper)
