"""The decision, from train results alone, whether a finalist is worth a held-out test and on which cases."""

from dataclasses import dataclass

from tunewell.core.formatting import format_count
from tunewell.evaluation.held_out_sampling import HeldOutSample, HeldOutSampler
from tunewell.evaluation.significance import FIRST_TEST_ALPHA, MIN_POWER, get_constant_rejection_reason
from tunewell.evaluation.time_budget import TimeBudget
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.stats.power import SAMPLE_POWER, estimate_power
from tunewell.tuning.candidate_pool import CandidatePool, EliminationReason
from tunewell.workflows.config import PipelineConfig

_MAX_NEGLIGIBLE_TEST_SECONDS = 5
"""A test of all cases that takes no longer than this is not worth subsampling."""
_SUGGESTED_CASE_COUNT = 100
_ROUND_TO_TEST_TIME_RATIO = 1.8
"""A suggested round is this many times as long as a test of up to `_SUGGESTED_CASE_COUNT` cases."""
_TRAIN_REJECTION_PREFIX = "No final test was run, going by the practice examples."


@dataclass(frozen=True)
class HeldOutPlan:
    sample: HeldOutSample
    rejection_reason: str | None
    """Why the test should not be run. None if it should."""
    suggested_minutes: float | None
    """The length of a round with time for a larger test, if time limits this one."""


@dataclass(frozen=True)
class HeldOutPlanner:
    """Plans the held-out test of a finalist against `baseline`. It runs no config and spends no alpha."""

    evaluator: TrainEvaluator
    sampler: HeldOutSampler
    baseline: PipelineConfig
    held_out_row_count: int
    """The size of the held-out set, including near-duplicates."""

    def plan_test(
        self, finalist: PipelineConfig, pool: CandidatePool, time_budget: TimeBudget, *, is_quick: bool
    ) -> HeldOutPlan:
        """Draw a sample that fits in the remaining time, or else the smallest valid one, and check its power."""
        case_count = self.sampler.case_count
        seconds_per_case = pool.estimate_seconds_per_case(finalist)
        affordable_count = time_budget.count_test_cases(seconds_per_case)
        is_test_negligible = seconds_per_case * case_count <= _MAX_NEGLIGIBLE_TEST_SECONDS
        comparison = self.evaluator.compare_configs(finalist, self.baseline)
        # A full search selects the best of many small samples, so a test sized for a modest lead would be too small.
        is_lead_modest = not is_quick and estimate_power(comparison, MIN_CASE_COUNT, FIRST_TEST_ALPHA) < SAMPLE_POWER
        sample = self.sampler.draw_best_sample(
            affordable_count,
            comparison,
            self.evaluator.compare_constant(finalist),
            # A small subset would have too few cases of a rare label to compare its recall.
            use_max_size=self.evaluator.label_balance.is_imbalanced or is_test_negligible or is_lead_modest,
            is_candidate_inexpensive=finalist.is_inexpensive,
        )
        suggested_minutes = None
        if affordable_count < case_count:
            suggested_minutes = self._suggest_minutes(seconds_per_case, time_budget)

        if case_count < MIN_CASE_COUNT:
            return HeldOutPlan(sample, self.describe_insufficient_cases(), suggested_minutes)
        if reason := self._get_train_rejection_reason(finalist, pool, sample.alpha):
            return HeldOutPlan(sample, reason, suggested_minutes)
        return HeldOutPlan(sample, self._get_power_rejection_reason(finalist, sample), suggested_minutes)

    def get_recall_rejection_reason(self, finalist: PipelineConfig) -> str | None:
        """Check recall on the train set, because a held-out set has few cases of a rare label."""
        reason = self.evaluator.get_recall_rejection_reason(finalist, self.baseline)
        return f"{_TRAIN_REJECTION_PREFIX} {reason}" if reason else None

    def describe_insufficient_cases(self) -> str:
        """Explain that the held-out set has fewer than `MIN_CASE_COUNT` independent cases."""
        available = str(self.sampler.case_count)
        if self.sampler.case_count < self.held_out_row_count:
            available += " that repeat no other"
        return (
            f"Proof takes at least {MIN_CASE_COUNT} held-out examples and there are {available}, so this only measures."
        )

    def _suggest_minutes(self, seconds_per_case: float, time_budget: TimeBudget) -> float | None:
        case_count = min(self.sampler.case_count, _SUGGESTED_CASE_COUNT)
        round_seconds = _ROUND_TO_TEST_TIME_RATIO * time_budget.estimate_test_seconds(seconds_per_case, case_count)
        return round_seconds / 60 if round_seconds > time_budget.total_seconds else None

    def _get_train_rejection_reason(self, finalist: PipelineConfig, pool: CandidatePool, alpha: float) -> str | None:
        is_ahead = self.evaluator.compare_configs(finalist, self.baseline).is_ahead
        elimination = pool.get_elimination(finalist)
        elimination_reason = elimination.reason if elimination else None
        if is_ahead and elimination and elimination_reason is EliminationReason.EXCEEDS_LATENCY_LIMIT:
            return (
                f"The best new version was dropped, so no final test was run. {elimination.message} "
                "Allow more time, or a smaller model."
            )
        if is_ahead and (reason := self.get_recall_rejection_reason(finalist)):
            return reason
        # A finalist that left the race only for lack of time is tested all the same, after the deadline.
        is_outranked = (
            pool.get_leader() == self.baseline and elimination_reason is not EliminationReason.EXCEEDS_TIME_BUDGET
        )
        if not is_ahead or is_outranked:
            return "No candidate beat the starting version on practice examples, so no final test was run."
        constant = self.evaluator.compare_constant(finalist)
        if not constant.comparison.is_ahead:
            return f"{_TRAIN_REJECTION_PREFIX} {get_constant_rejection_reason(constant, alpha)}"
        return None

    def _get_power_rejection_reason(self, finalist: PipelineConfig, sample: HeldOutSample) -> str | None:
        if sample.power >= MIN_POWER:
            return None
        train_comparison = self.evaluator.compare_configs(finalist, self.baseline)
        is_limited_by_constant = estimate_power(train_comparison, sample.size, sample.alpha) >= MIN_POWER
        gain = "Its lead over always giving the commonest answer" if is_limited_by_constant else "A gain that small"
        return (
            f"{gain} has about a {sample.power:.0%} chance of being proved on "
            f"{format_count(sample.size, 'held-out example')}, so no final test was run."
        )
