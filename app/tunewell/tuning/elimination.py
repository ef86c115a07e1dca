"""The rules by which a race eliminates candidates. Their alphas only steer the search; the gate alone claims a gain."""

from dataclasses import dataclass

from tunewell.core.formatting import format_duration
from tunewell.evaluation.time_budget import TimeBudget
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.tuning.candidate_pool import CandidatePool, Elimination, EliminationReason
from tunewell.workflows.config import PipelineConfig

STRICT_ELIMINATION_ALPHA = 0.005
_ELIMINATION_ALPHA = 0.1
_EXPENSIVE_ELIMINATION_ALPHA = 0.25
"""For a candidate that costs substantially more than the leader."""
_FUTILITY_LLM_ROW_COUNT = 48
"""A candidate with no lead after this many LLM rows is eliminated without a significant deficit."""
_PROBE_LATENCY_TOLERANCE = 2
"""A probe is a small batch, whose latency per row may be this many times that of a large batch."""

LOWER_RECALL = Elimination(EliminationReason.LOWER_RECALL, "Misses more of the rare answers.")
_CALLS_FAILED = Elimination(EliminationReason.CALLS_FAILED, "Its model calls kept failing.")


def build_no_improvement(row_count: int) -> Elimination:
    """Return the elimination of a candidate that has no lead after `row_count` paired rows."""
    return Elimination(EliminationReason.NO_IMPROVEMENT, f"No better on {row_count:,} rows.")


@dataclass(frozen=True)
class EliminationRules:
    """Decides from the results so far whether a candidate should leave the race. It changes nothing."""

    evaluator: TrainEvaluator
    pool: CandidatePool
    time_budget: TimeBudget
    max_seconds_per_row: float

    def check_feasibility(self, config: PipelineConfig) -> Elimination | None:
        """Return the elimination of `config` if its calls fail or it is too slow, whatever its accuracy."""
        if self.evaluator.find_call_failure(config):
            return _CALLS_FAILED
        seconds_per_row = self.evaluator.get_seconds_per_row(config)
        if seconds_per_row is None:
            return None

        tolerance = 1 if self.pool.is_ranked(config) else _PROBE_LATENCY_TOLERANCE
        if seconds_per_row > tolerance * self.max_seconds_per_row:
            message = f"Too slow for your usual sheet: {format_duration(seconds_per_row)} a row."
            return Elimination(EliminationReason.EXCEEDS_LATENCY_LIMIT, message)
        if self._prevents_test(self.pool.estimate_seconds_per_case(config) / tolerance):
            message = f"Too slow to test in the minutes left: {format_duration(seconds_per_row)} a row."
            return Elimination(EliminationReason.EXCEEDS_TIME_BUDGET, message)
        return None

    def check_against_leader(self, config: PipelineConfig, leader: PipelineConfig) -> Elimination | None:
        """Return the elimination of `config` if it is significantly behind `leader`, or has shown no advantage."""
        comparison = self.evaluator.compare_configs(leader, config)
        if comparison.joint_p_value <= self._select_alpha(config, leader):
            return Elimination(EliminationReason.OUTPERFORMED, f"Fell behind on {comparison.cases:,} rows.")
        if config == self.pool.baseline or not self._has_enough_rows(config, leader, comparison.cases):
            return None
        if self.evaluator.compare_configs(config, leader).is_ahead or self.pool.is_more_expensive(leader, config):
            return None
        return build_no_improvement(comparison.cases)

    def _prevents_test(self, seconds_per_case: float) -> bool:
        """Return whether a candidate's latency is the only obstacle to a held-out test in the remaining time."""
        budget = self.time_budget
        remaining_seconds = budget.get_remaining_seconds()
        baseline_seconds_per_case = self.pool.estimate_seconds_per_case(self.pool.baseline)
        has_enough_cases = budget.count_affordable_cases(budget.total_seconds, 0) >= MIN_CASE_COUNT
        baseline_fits = budget.estimate_test_seconds(baseline_seconds_per_case) < remaining_seconds
        candidate_fits = budget.estimate_test_seconds(seconds_per_case) < remaining_seconds
        return has_enough_cases and baseline_fits and not candidate_fits

    def _select_alpha(self, config: PipelineConfig, leader: PipelineConfig) -> float:
        pool = self.pool
        if config == pool.baseline:
            return STRICT_ELIMINATION_ALPHA
        # A config with no model call is cheap to keep, and the baseline's first few rows may be unrepresentative.
        if leader == pool.baseline and not config.uses_llm:
            return STRICT_ELIMINATION_ALPHA
        # A leader with fewer rows was selected as the best of many small samples, so its lead is biased upward.
        if pool.count_rows(leader) < pool.count_rows(config):
            return STRICT_ELIMINATION_ALPHA
        return _EXPENSIVE_ELIMINATION_ALPHA if pool.is_more_expensive(config, leader) else _ELIMINATION_ALPHA

    def _has_enough_rows(self, config: PipelineConfig, leader: PipelineConfig, paired_count: int) -> bool:
        if min(self.pool.count_rows(leader), self.pool.count_rows(config)) == len(self.evaluator.examples):
            return True
        # With a cascade, only the rows that are deferred to the LLM can differ.
        paired_results = self.evaluator.get_results(config)[:paired_count]
        return sum(result.prediction.call_count > 0 for result in paired_results) >= _FUTILITY_LLM_ROW_COUNT
