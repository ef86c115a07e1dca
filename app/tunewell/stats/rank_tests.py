"""A test of two independent samples."""

lazy import numpy as np
lazy from numpy.typing import NDArray

_PERMUTATION_COUNT = 999
_MAX_SAMPLE_SIZE = 1000


def compute_rank_sum_p_value(sample: NDArray[np.floating], reference: NDArray[np.floating]) -> float:
    """Return the permutation p-value of Wilcoxon's one-sided test that `sample` tends to exceed `reference`.

    A larger sample is thinned to `_MAX_SAMPLE_SIZE`. Importing scipy.stats would take longer than this test.
    """
    rng = np.random.default_rng(0)
    sample = rng.permutation(sample)[:_MAX_SAMPLE_SIZE]
    values = np.concatenate([sample, rng.permutation(reference)[:_MAX_SAMPLE_SIZE]])
    sorted_values = np.sort(values)
    # Twice the midrank, so that ties share one rank.
    ranks = np.searchsorted(sorted_values, values, "left") + np.searchsorted(sorted_values, values, "right")
    permuted_ranks = rng.permuted(np.tile(ranks, (_PERMUTATION_COUNT, 1)), axis=1)
    extreme_count = (permuted_ranks[:, : len(sample)].sum(axis=1) >= ranks[: len(sample)].sum()).sum()
    return float((1 + extreme_count) / (1 + _PERMUTATION_COUNT))
