"""The choice of cases for a held-out test, and the alpha budget to which the test is charged."""

import random
from collections.abc import Sequence

from tunewell.core.model import FrozenModel
from tunewell.datasets.grouping import select_independent_cases
from tunewell.datasets.hashing import compute_case_hashes
from tunewell.evaluation.alpha_spending import AlphaSpendingLog, HeldOutTest
from tunewell.evaluation.constant_baseline import ConstantComparison
from tunewell.stats.paired_tests import MIN_CASE_COUNT, PairedComparison
from tunewell.stats.power import choose_sample_size, estimate_power

_POWER_DIGITS = 2
"""Powers are compared at this precision. A tie goes to the unseen cases, which start a new alpha budget."""


class HeldOutSample(FrozenModel):
    """The cases of a held-out test and their order, fixed before any of them is run."""

    pool: tuple[int, ...]
    """The cases whose alpha budget is charged, in random order. A case is an index into the held-out set."""
    size: int
    """The number of cases that both the baseline and the candidate predict."""
    alpha: float
    power: float = 0
    """The estimated probability that the candidate passes."""

    @property
    def cases(self) -> tuple[int, ...]:
        return self.pool[: self.size]


class HeldOutSampler:
    """Draws random samples of independent held-out cases. It sees their inputs, and no target."""

    def __init__(
        self,
        inputs: Sequence[str],
        train_inputs: Sequence[str],
        alpha_spending_log: AlphaSpendingLog,
        rng: random.Random | None = None,
    ) -> None:
        self._alpha_spending_log = alpha_spending_log
        self._rng = rng or random.SystemRandom()
        self._hashes = [compute_case_hashes(text) for text in inputs]
        self._all_hashes = self._collect_hashes(range(len(inputs)))
        self._cases = select_independent_cases(inputs, train_inputs)
        alpha_spending_log.widen_partial_records(self._all_hashes)

    @property
    def case_count(self) -> int:
        """Near-duplicates count as one case, and near-duplicates of a train row as none."""
        return len(self._cases)

    def count_unseen_cases(self) -> int:
        """Count the cases that were added since the last test."""
        return len(self._find_unseen_cases())

    def list_test_options(self) -> list[tuple[int, float]]:
        """Return `(case_count, alpha)` for each pool from which the next test can draw."""
        return [(len(pool), self._get_next_alpha(pool)) for pool in self._list_pools()]

    def draw_full_sample(self) -> HeldOutSample:
        """Return every case, in random order."""
        pool = self._shuffle_cases(self._cases)
        return HeldOutSample(pool=pool, size=len(pool), alpha=self._get_next_alpha(pool))

    def draw_best_sample(
        self,
        max_size: int,
        train_comparison: PairedComparison,
        constant_comparison: ConstantComparison | None = None,
        *,
        use_max_size: bool = False,
        is_candidate_inexpensive: bool = False,
    ) -> HeldOutSample:
        """Draw from all cases or from the unseen ones, whichever has more power by the train estimates.

        Args:
            max_size: The number of cases for which both configs have time.
            train_comparison: The candidate against the baseline, on the train set.
            constant_comparison: The candidate against the constant baseline, on the train set.
            use_max_size: Whether to use `max_size` cases even if fewer have enough power.
            is_candidate_inexpensive: Whether the candidate can predict the whole pool regardless of `max_size`.
        """
        samples = []
        for pool in self._list_pools():
            alpha = self._get_next_alpha(pool)
            affordable_count = min(max_size, len(pool))
            size = affordable_count if use_max_size else choose_sample_size(train_comparison, affordable_count, alpha)
            power = estimate_power(train_comparison, size, alpha)
            if constant_comparison:
                predicted_count = len(pool) if is_candidate_inexpensive else affordable_count
                power = min(power, constant_comparison.estimate_power(predicted_count, alpha))
            samples.append(HeldOutSample(pool=self._shuffle_cases(pool), size=size, alpha=alpha, power=power))
        return max(samples, key=lambda sample: round(sample.power, _POWER_DIGITS))

    def order_cases(self, sample: HeldOutSample) -> tuple[int, ...]:
        """Return the pool of `sample`, followed by the other cases in random order."""
        other_cases = sorted(set(self._cases) - set(sample.pool))
        return sample.pool + self._shuffle_cases(other_cases)

    def spend_alpha(self, sample: HeldOutSample) -> HeldOutTest:
        """Record a test on `sample`. Call this before any of its cases is run."""
        return self._alpha_spending_log.spend_alpha(self._get_budget_hashes(sample.pool))

    def _list_pools(self) -> list[Sequence[int]]:
        unseen_cases = self._find_unseen_cases()
        if MIN_CASE_COUNT <= len(unseen_cases) < self.case_count:
            return [unseen_cases, self._cases]
        return [self._cases]

    def _find_unseen_cases(self) -> list[int]:
        tests = self._alpha_spending_log.list_related_tests(self._all_hashes)
        seen_hashes = {input_hash for test in tests for input_hash in test.inputs}
        return [case for case in self._cases if seen_hashes.isdisjoint(self._hashes[case])]

    def _get_next_alpha(self, pool: Sequence[int]) -> float:
        return self._alpha_spending_log.plan_next_test(self._get_budget_hashes(pool)).level

    def _get_budget_hashes(self, pool: Sequence[int]) -> set[str]:
        """Return the hashes that a test on `pool` is charged to. For all cases, that includes their duplicates."""
        return self._all_hashes if len(pool) == self.case_count else self._collect_hashes(pool)

    def _collect_hashes(self, cases: Sequence[int]) -> set[str]:
        return {input_hash for case in cases for input_hash in self._hashes[case]}

    def _shuffle_cases(self, cases: Sequence[int]) -> tuple[int, ...]:
        return tuple(self._rng.sample(cases, len(cases)))
