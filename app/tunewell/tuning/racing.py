"""Racing: candidates are evaluated on growing prefixes of the train set, and eliminated when they fall behind."""

from collections.abc import Callable

from tunewell.core.jobs import ProgressEvent
from tunewell.evaluation.significance import FIRST_TEST_ALPHA, MIN_POWER
from tunewell.evaluation.time_budget import MAX_MINUTES, TimeBudget
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.stats.power import SAMPLE_POWER, choose_sample_size, estimate_power
from tunewell.tuning.candidate_pool import CLEAR_LEAD_ALPHA, MIN_RANKED_ROW_COUNT, CandidatePool
from tunewell.tuning.candidate_result import CandidateResult
from tunewell.tuning.elimination import LOWER_RECALL, STRICT_ELIMINATION_ALPHA, EliminationRules, build_no_improvement
from tunewell.workflows.config import PipelineConfig

_PROBE_ROW_COUNT = 4
"""The size of a first step that only measures latency."""
_MAX_UNPROBED_TIME_FRACTION = 0.1
"""A new candidate is probed first if ranking it may take more than this fraction of the remaining time."""
_MAX_RANKING_TIME_FRACTION = 0.6
"""One of several challengers is skipped if ranking it would take more than this fraction of the remaining time."""
_ROW_GROWTH_FACTOR = 2
_MAX_STEP_ROW_COUNT = 200
_BASELINE_STEP_COUNT = 2
"""A probe, and the step that ranks the baseline."""
_BASELINE_TIME_FRACTION = 1 / 3
"""The fraction of the round's remaining time that a step of the baseline may take from the test's reserve."""
_MIN_BASELINE_ROW_COUNT = 48
"""With fewer rows, a lead of the baseline over a challenger may be sampling noise."""
_SUFFICIENT_POWER = 0.8
_CASES_PER_BASELINE_ROW = 2
"""More train rows of the baseline shrink the test of a clear winner. They are worth their cost while the test has
more than this many cases beyond the minimum for each row so far."""
_MAX_RECONSIDERED_COUNT = 3
_MAX_RECONSIDERED_ROW_COUNT = 96
_NO_TIMEOUT_SECONDS = 60 * MAX_MINUTES
_MAX_RESERVE_DEFICIT_FRACTION = 0.05
"""No time is reserved for a candidate whose minimal test exceeds the remaining time by this fraction of the round."""

type ResultsListener = Callable[[tuple[CandidateResult, ...]], None]


class CandidateRace:
    """Schedules the evaluation of the candidates in `pool`, while reserving time for the held-out test."""

    def __init__(
        self,
        evaluator: TrainEvaluator,
        baseline: PipelineConfig,
        time_budget: TimeBudget,
        max_seconds_per_row: float,
        on_results: ResultsListener = lambda results: None,
    ) -> None:
        """A candidate slower than `max_seconds_per_row` is eliminated. `on_results` is called after each step."""
        self.pool = CandidatePool(evaluator, baseline)
        self.max_seconds_per_row = max_seconds_per_row
        self._evaluator = evaluator
        self._baseline = baseline
        self._time_budget = time_budget
        self._rules = EliminationRules(evaluator, self.pool, time_budget, max_seconds_per_row)
        self._on_results = on_results

    def get_remaining_seconds(self) -> float:
        """Return the time left after reserving a full test for the leader and a minimal one for any other candidate.

        A leader with too little power would not be tested, so only a minimal test is reserved for it.
        """
        budget = self._time_budget
        leader = self.pool.get_leader()
        is_minimal_test = not self._is_worth_testing(leader)
        seconds = budget.get_race_seconds(self.pool.estimate_seconds_per_case(leader), is_minimal_test=is_minimal_test)
        for config in filter(self.pool.is_ranked, self.pool.list_active_configs()):
            other_seconds = budget.get_race_seconds(self.pool.estimate_seconds_per_case(config), is_minimal_test=True)
            if other_seconds > -_MAX_RESERVE_DEFICIT_FRACTION * budget.total_seconds:
                seconds = min(seconds, other_seconds)
        return seconds

    def estimate_reserved_seconds(self, config: PipelineConfig | None) -> float:
        """Estimate the duration of a test of `config` with 95% power, or of a minimal one if it would not be tested."""
        case_count = MIN_CASE_COUNT
        if config and self._is_worth_testing(config):
            case_count = self._choose_test_size(config)
        seconds_per_case = self.pool.estimate_seconds_per_case(config or self._baseline)
        return self._time_budget.estimate_test_seconds(seconds_per_case, case_count)

    def settle_lead(self, config: PipelineConfig) -> None:
        """Evaluate the baseline in small steps, until `config` has a small test or cannot become a clear winner."""
        while (row_count := self.pool.count_rows(self._baseline)) < _MIN_BASELINE_ROW_COUNT:
            is_test_small = self._choose_test_size(config) <= MIN_CASE_COUNT + _CASES_PER_BASELINE_ROW * row_count
            if (is_test_small and self._estimate_power(config) >= SAMPLE_POWER) or not self._is_worth_testing(config):
                return
            spare_seconds = self._time_budget.get_remaining_seconds() - self.estimate_reserved_seconds(None)
            min_seconds = _BASELINE_TIME_FRACTION * spare_seconds
            if not self._run_step(self._baseline, row_count + MIN_RANKED_ROW_COUNT, min_seconds):
                return

    def is_clear_winner(self, config: PipelineConfig, case_count: int, alpha: float) -> bool:
        """Return whether `config` would pass a test at `alpha` on up to `case_count` cases with 95% power."""
        evaluator = self._evaluator
        if config == self._baseline or (evaluator.get_seconds_per_row(config) or 0) > self.max_seconds_per_row:
            return False
        if not self.pool.is_ranked(self._baseline) or evaluator.get_recall_rejection_reason(config, self._baseline):
            return False
        test_size = min(case_count, self._time_budget.count_test_cases(self.pool.estimate_seconds_per_case(config)))
        baseline_power = estimate_power(evaluator.compare_configs(config, self._baseline), test_size, alpha)
        constant_power = evaluator.compare_constant(config).estimate_power(case_count, alpha)
        return min(baseline_power, constant_power) >= SAMPLE_POWER

    def rank_baseline(self) -> None:
        """Evaluate the baseline on enough rows to rank it.

        A probe overestimates the time of the held-out test, so that reserve must not prevent these steps. If a
        challenger is waiting for its test, nor does the deadline.
        """
        can_test = self._time_budget.held_out_count >= MIN_CASE_COUNT and self.pool.get_best_challenger() is not None
        for _ in range(_BASELINE_STEP_COUNT):
            if self.pool.count_rows(self._baseline) < MIN_RANKED_ROW_COUNT:
                min_seconds = _NO_TIMEOUT_SECONDS if can_test else self._get_baseline_seconds()
                self._run_step(self._baseline, min_seconds=min_seconds)

    def evaluate_baseline_recall(self) -> None:
        """Evaluate the baseline on the recall sample, if the labels are imbalanced."""
        with self._time_budget.limit_duration(max(self.get_remaining_seconds(), self._get_baseline_seconds())):
            self._evaluator.evaluate_recall_sample(self._baseline)

    def resolve_baseline(self, *, is_final: bool) -> None:
        """Evaluate the baseline further while it has fewer rows than the best challenger and neither clearly leads.

        Args:
            is_final: If false, stop at `_MIN_BASELINE_ROW_COUNT` rows. If true, a baseline with fewer rows may also
                use the time of the held-out test, provided that the challenger would not be tested as it stands.
        """
        pool = self.pool
        while (challenger := pool.get_best_challenger()) and not pool.get_elimination(challenger):
            row_count = pool.count_rows(self._baseline)
            max_row_count = pool.count_rows(challenger)
            if not is_final:
                max_row_count = min(max_row_count, _MIN_BASELINE_ROW_COUNT)
            if row_count >= max_row_count or self._is_comparison_resolved(challenger):
                return

            min_seconds = 0.0
            if is_final and row_count < _MIN_BASELINE_ROW_COUNT and not self._is_worth_testing(challenger):
                min_seconds = self._time_budget.get_usable_seconds()
                # Small steps leave the held-out test as much of its time as possible.
                max_row_count = min(max_row_count, row_count + MIN_RANKED_ROW_COUNT)
            if not self._run_step(self._baseline, max_row_count, min_seconds):
                return

    def enforce_recall(self) -> None:
        """Eliminate each leader in turn until one has no lower recall than the baseline."""
        if not self._evaluator.label_balance.is_imbalanced:
            return
        while (leader := self.pool.get_leader()) != self._baseline:
            with self._time_budget.limit_duration(self.get_remaining_seconds()):
                self._evaluator.evaluate_recall_sample(leader)
            if not self._evaluator.get_recall_rejection_reason(leader, self._baseline):
                return
            self.pool.eliminate_candidate(leader, LOWER_RECALL)

    def run_stage(self, time_fraction: float) -> None:
        """Race until one candidate is left, or `time_fraction` of the remaining time is used.

        Unranked candidates and those with no model call are evaluated after that deadline too.
        """
        deadline = self._time_budget.get_elapsed_seconds() + time_fraction * self.get_remaining_seconds()
        stalled: set[PipelineConfig] = set()
        while pending := [config for config in self._list_unfinished_configs() if config not in stalled]:
            config = min(pending, key=self._get_priority)
            is_past_deadline = self._time_budget.get_elapsed_seconds() > deadline
            if is_past_deadline and config.uses_llm and self.pool.is_ranked(config):
                return
            if not self._run_step(config):
                stalled.add(config)
            self._eliminate_candidates()

    def extend_evaluation(self, config: PipelineConfig, row_count: int, min_seconds: float = 0) -> None:
        """Evaluate `config` on up to `row_count` rows, as time allows. See `_run_step` for `min_seconds`."""
        while self.pool.count_rows(config) < min(row_count, len(self._evaluator.examples)):
            if not self._run_step(config, row_count, min_seconds):
                return

    def reconsider_eliminated(self) -> bool:
        """If the baseline leads, evaluate the best eliminated challengers further. Return whether one is reinstated.

        The lenient alphas of the race can eliminate a challenger with a modest true gain on its first rows.
        """
        pool = self.pool
        if pool.get_leader() != self._baseline:
            return False

        def compute_gain(config: PipelineConfig) -> float:
            return self._evaluator.compare_configs(config, self._baseline).mean_gain

        configs = [config for config in pool.list_outscored_configs() if self._is_inconclusive(config)]
        for config in sorted(configs, key=compute_gain, reverse=True)[:_MAX_RECONSIDERED_COUNT]:
            while self._is_inconclusive(config) and self._run_step(config, _MAX_RECONSIDERED_ROW_COUNT):
                self.extend_evaluation(self._baseline, pool.count_rows(config))
                if compute_gain(config) > 0:
                    pool.reinstate_candidate(config)
                    return True
        return False

    def try_early_stop(self) -> bool:
        """End the race if the leader makes no model call, clearly beats the baseline, and trails no candidate."""
        pool = self.pool
        leader = pool.get_leader()
        if leader.uses_llm:
            return False
        others = [config for config in pool.list_active_configs() if config != leader and pool.is_ranked(config)]
        comparisons = {config: self._evaluator.compare_configs(config, leader) for config in others}
        if any(comparison.is_ahead for comparison in comparisons.values()):
            return False
        if self._evaluator.compare_configs(leader, self._baseline).joint_p_value > CLEAR_LEAD_ALPHA:
            return False
        for config, comparison in comparisons.items():
            if config != self._baseline:
                pool.eliminate_candidate(config, build_no_improvement(comparison.cases))
        return True

    def _get_baseline_seconds(self) -> float:
        return _BASELINE_TIME_FRACTION * self._time_budget.get_remaining_seconds()

    def _estimate_power(self, config: PipelineConfig) -> float:
        """Estimate the probability that `config` passes a full first held-out test."""
        case_count = self._time_budget.count_full_test_cases(self.pool.estimate_seconds_per_case(config))
        return estimate_power(self._evaluator.compare_configs(config, self._baseline), case_count, FIRST_TEST_ALPHA)

    def _choose_test_size(self, config: PipelineConfig) -> int:
        max_size = self._time_budget.count_full_test_cases(self.pool.estimate_seconds_per_case(config))
        if self._evaluator.label_balance.is_imbalanced:
            return max_size
        return choose_sample_size(self._evaluator.compare_configs(config, self._baseline), max_size, FIRST_TEST_ALPHA)

    def _is_worth_testing(self, config: PipelineConfig) -> bool:
        is_ahead = self._evaluator.compare_configs(config, self._baseline).is_ahead
        return is_ahead and self._estimate_power(config) >= MIN_POWER

    def _is_inconclusive(self, config: PipelineConfig) -> bool:
        """Return whether `config` has few rows, on which it differs from the baseline and is not clearly behind."""
        comparison = self._evaluator.compare_configs(self._baseline, config)
        has_few_rows = self.pool.count_rows(config) < min(_MAX_RECONSIDERED_ROW_COUNT, len(self._evaluator.examples))
        return has_few_rows and comparison.wins > 0 and comparison.joint_p_value > STRICT_ELIMINATION_ALPHA

    def _is_comparison_resolved(self, challenger: PipelineConfig) -> bool:
        if self._evaluator.compare_configs(self._baseline, challenger).joint_p_value <= STRICT_ELIMINATION_ALPHA:
            return True
        return self._estimate_power(challenger) >= _SUFFICIENT_POWER

    def _list_unfinished_configs(self) -> list[PipelineConfig]:
        active = self.pool.list_active_configs()
        if len(active) == 1:
            return []
        return [config for config in active if self.pool.count_rows(config) < len(self._evaluator.examples)]

    def _get_priority(self, config: PipelineConfig) -> tuple[bool, int]:
        """Return a sort key: configs with no model call, then unranked ones, then those with the fewest rows."""
        row_count = self.pool.count_rows(config) if self.pool.is_ranked(config) else 0
        return config.uses_llm, row_count

    def _run_step(self, config: PipelineConfig, max_row_count: int | None = None, min_seconds: float = 0) -> bool:
        """Evaluate `config` on its next rows, and return whether any was completed.

        Args:
            max_row_count: A limit on the total number of rows after this step.
            min_seconds: The time that the step may take even if it is reserved for the held-out test.
        """
        train_row_count = len(self._evaluator.examples)
        previous_row_count = self.pool.count_rows(config)
        seconds = max(self.get_remaining_seconds(), min_seconds)
        row_count: int | None = train_row_count
        if config.uses_llm:
            row_count = self._plan_llm_step(config, max_row_count or train_row_count, seconds)
        if row_count is None:
            return False

        message = f"{config.format_summary()}: trying {min(row_count, train_row_count):,} practice examples"
        self._report_progress(message)
        with self._time_budget.limit_duration(seconds):
            self._evaluator.evaluate_config(config, row_count, lambda: self._report_progress(message))
            # This comes second, because a model that has just been loaded is slower.
            self._evaluator.feature_latency.measure_config(config)
        self._on_results(self.pool.get_results())
        return self.pool.count_rows(config) > previous_row_count

    def _plan_llm_step(self, config: PipelineConfig, max_row_count: int, seconds: float) -> int | None:
        """Return the total number of rows after the next step of `config`, or None if no step fits in `seconds`."""
        pool = self.pool
        row_count = pool.count_rows(config)
        seconds_per_row = self._evaluator.get_seconds_per_row(config) or pool.extrapolate_seconds_per_row(config)
        ranking_seconds = seconds_per_row * (MIN_RANKED_ROW_COUNT - row_count)

        may_be_slow = not seconds_per_row or ranking_seconds > _MAX_UNPROBED_TIME_FRACTION * seconds
        if row_count == 0 and may_be_slow:
            target_count = _PROBE_ROW_COUNT
        else:
            target_count = max(_ROW_GROWTH_FACTOR * row_count, MIN_RANKED_ROW_COUNT)
            target_count = min(target_count, row_count + _MAX_STEP_ROW_COUNT, max_row_count)

        affordable_count = target_count
        if seconds_per_row:
            affordable_count = min(target_count, row_count + int(seconds / seconds_per_row))
        if affordable_count < min(row_count + _PROBE_ROW_COUNT, target_count):
            return None

        has_competitors = config != self._baseline and pool.challenger_count > 1
        max_ranking_seconds = _MAX_RANKING_TIME_FRACTION * seconds if has_competitors else seconds
        return affordable_count if ranking_seconds <= max_ranking_seconds else None

    def _report_progress(self, message: str) -> None:
        budget = self._time_budget
        event = ProgressEvent(
            message=message,
            fraction=min(budget.get_elapsed_seconds() / budget.total_seconds, 1),
            remaining_seconds=max(budget.get_remaining_seconds(), 0),
        )
        self._evaluator.job.report_event(event)

    def _eliminate_candidates(self) -> None:
        pool = self.pool
        for config in pool.list_active_configs():
            if config != self._baseline and (elimination := self._rules.check_feasibility(config)):
                pool.eliminate_candidate(config, elimination)

        # Only a leader that could pass the gate may eliminate others.
        self.enforce_recall()
        leader = pool.get_leader()
        for config in filter(pool.is_ranked, pool.list_active_configs()):
            if config != leader and (elimination := self._rules.check_against_leader(config, leader)):
                pool.eliminate_candidate(config, elimination)
