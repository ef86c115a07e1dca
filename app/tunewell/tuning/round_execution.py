"""The stages of a round: search, record the finalist, plan and run its held-out test, and record the verdict."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tunewell.core.formatting import format_count, truncate_text
from tunewell.core.jobs import Job, MessageEvent, ProgressEvent
from tunewell.evaluation.alpha_spending import HeldOutTest
from tunewell.evaluation.held_out_evaluator import HeldOutEvaluator
from tunewell.evaluation.held_out_prediction import FailedCallError
from tunewell.evaluation.held_out_sampling import HeldOutSample
from tunewell.evaluation.significance import Outcome, evaluate_report
from tunewell.evaluation.time_budget import TimeBudget
from tunewell.evaluation.train_evaluator import ScoredPrediction, TrainEvaluator
from tunewell.safety.code_evaluators import CODE_EVALUATORS
from tunewell.storage import Database
from tunewell.tasks.base import TaskType
from tunewell.tuning.candidate_generation import CandidateGenerator
from tunewell.tuning.candidate_result import CandidateResult, build_baseline_candidate
from tunewell.tuning.error_analysis import Diagnosis, diagnose_config
from tunewell.tuning.group_scores import compute_group_scores
from tunewell.tuning.held_out_planning import HeldOutPlanner
from tunewell.tuning.provable_gain import estimate_provable_gain
from tunewell.tuning.racing import CandidateRace
from tunewell.tuning.recovery_estimates import estimate_required_cases, find_missed_labels
from tunewell.tuning.recovery_plan import CaseCounts, NextRound, RecoveryPlan, build_blocked_plan, plan_recovery
from tunewell.tuning.round import PredictionDiff, Round
from tunewell.tuning.round_repository import RoundRepository
from tunewell.tuning.search import CandidateSearch
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.repository import WorkflowRepository
from tunewell.workflows.config import Candidate, PipelineConfig

_SINGLE_CANDIDATE_ROW_COUNT = 60
"""The number of train rows on which a candidate is evaluated if it is tested without a race."""
_SEARCH_TIMEOUT_ROUND_FACTOR = 3
"""If time ran out before there was a finalist, a round this many times as long is suggested."""
_MAX_IMPROVED_DIFF_COUNT = 3
_MAX_REGRESSED_DIFF_COUNT = 1
_MAX_DIFF_INPUT_LENGTH = 200
_CALL_FAILURE_REMEDY = (
    "Check that the model works, has quota left and replies to every input. Then run the round again. "
    "Finished answers are kept."
)

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Verdict:
    """The outcome of a round, before its recovery plan is made."""

    outcome: Outcome
    reason: str = ""
    next_step: str = ""
    """For the outcome "block", what the user has to do."""


@dataclass(kw_only=True)
class RoundExecution:
    """One round in progress. Each stage saves its results to `round`, so they survive an interruption.

    `run_search_round` and `run_single_candidate_round` are sequences of the other public methods.
    """

    database: Database
    workflow_repository: WorkflowRepository
    round_repository: RoundRepository
    calibration_repository: CalibrationRepository
    pipeline_factory: PipelineFactory
    train_evaluator: TrainEvaluator
    held_out_evaluator: HeldOutEvaluator
    code_evaluator_name: str | None
    workflow: WorkflowRecord
    job: Job
    round: Round

    def run_search_round(
        self, candidates: Sequence[Candidate], time_budget: TimeBudget, *, is_full_search: bool
    ) -> None:
        """Search on the train set, starting from `candidates`, and run at most one held-out test.

        Unless `is_full_search`, a predictor that is a clear winner is tested at once, and `candidates` are not tried.
        """
        sampler = self.held_out_evaluator.sampler
        provable_gain = estimate_provable_gain(sampler, self.workflow.draft.train.count)
        self.save_round(self.round.copy_with(provable_gain=provable_gain))
        self.job.report_event(MessageEvent(text=str(provable_gain)))

        search = self.create_search(time_budget)
        search.evaluate_predictors(is_full_search=is_full_search)
        # Each stage evaluates the baseline further, and the later ones are pointless if its calls fail.
        if not self.train_evaluator.find_call_failure(self.round.baseline):
            search.search_thresholds()
        if not is_full_search and search.has_clear_winner(sampler.list_test_options()):
            self.save_round(self.round.copy_with(is_quick=True))
        elif not self.train_evaluator.find_call_failure(self.round.baseline):
            search.explore_candidates(candidates, self.workflow.user_rules)
            search.finalize_leader()
        self.conclude_search(search, time_budget)

    def run_single_candidate_round(self, candidate: Candidate) -> None:
        """Evaluate `candidate` on a train sample, and test it on every held-out case."""
        evaluator = self.train_evaluator
        baseline = self.round.baseline
        finalist = candidate.config
        for config in (baseline, finalist):
            self.job.report_event(ProgressEvent(message=f"{config.format_summary()}: trying practice examples"))
            evaluator.evaluate_sample(config, _SINGLE_CANDIDATE_ROW_COUNT)
            evaluator.evaluate_recall_sample(config)
        results = (
            CandidateResult.from_evaluator(build_baseline_candidate(baseline), evaluator, is_baseline=True),
            CandidateResult.from_evaluator(candidate, evaluator),
        )
        self.save_round(self.round.copy_with(candidate_results=results, diagnosis=diagnose_config(evaluator, baseline)))
        self.record_finalist(finalist, diagnose_config(evaluator, finalist))

        verdict = self._check_calls(finalist) or self._check_single_candidate(finalist)
        if verdict is None:
            verdict = self.test_finalist(finalist, self.held_out_evaluator.sampler.draw_full_sample())
        self.record_verdict(verdict)

    def create_search(self, time_budget: TimeBudget) -> CandidateSearch:
        """Return a search that saves its results to the round after each step."""
        evaluator = self.train_evaluator
        definition = self.workflow.draft
        race = CandidateRace(
            evaluator,
            self.round.baseline,
            time_budget,
            definition.budget.max_seconds_per_row,
            on_results=lambda results: self._save_results(results, time_budget),
        )
        generator = CandidateGenerator(evaluator, definition.build_baseline_config())
        return CandidateSearch(evaluator, generator, race, time_budget)

    def conclude_search(self, search: CandidateSearch, time_budget: TimeBudget) -> None:
        """Test the best challenger of `search` if that has enough power, and record the verdict."""
        baseline = self.round.baseline
        pool = search.pool
        self._save_results(pool.get_results(), time_budget)
        self.save_round(self.round.copy_with(diagnosis=search.diagnose_config(baseline)))
        finalist = pool.get_best_challenger()
        has_baseline_results = bool(self.train_evaluator.get_results(baseline))

        if verdict := self._check_calls(finalist):
            self.record_verdict(verdict)
        elif has_baseline_results and finalist:
            self._conclude_with_finalist(finalist, search, time_budget)
        elif has_baseline_results and not pool.challenger_count:
            self.record_verdict(Verdict("refuse", "There was nothing to try."))
        else:
            minutes = _SEARCH_TIMEOUT_ROUND_FACTOR * time_budget.total_minutes
            next_round = NextRound(search.list_untried_candidates(baseline), minutes)
            self.record_verdict(Verdict("refuse", "Time ran out before enough was measured."), next_round)

    def record_finalist(self, finalist: PipelineConfig, diagnosis: Diagnosis) -> None:
        """Save `finalist` with its train results, and the calibrations of it and of the baseline."""
        evaluator = self.train_evaluator
        baseline = self.round.baseline
        for config in (baseline, finalist):
            calibration = evaluator.build_calibration(config, frozenset(self.workflow.non_random_hashes))
            self.calibration_repository.save_calibration(self.workflow, config, calibration, self.job)
        result = self.round.find_result(finalist)
        updated_round = self.round.copy_with(
            finalist=finalist,
            hypothesis=result.hypothesis if result else "",
            finalist_diagnosis=diagnosis,
            train_comparison=evaluator.compare_configs(finalist, baseline),
            prediction_diffs=_select_prediction_diffs(
                evaluator.pair_results(baseline, finalist), self.workflow.draft.task.task_type
            ),
            group_scores=compute_group_scores(evaluator, baseline, finalist),
        )
        self.save_round(updated_round)

    def test_finalist(
        self, finalist: PipelineConfig, sample: HeldOutSample, time_budget: TimeBudget | None = None
    ) -> Verdict:
        """Spend alpha on `sample` and run the held-out test, unless a precondition blocks it."""
        if verdict := self._check_code_safety(finalist) or self._check_baseline_revision():
            return verdict
        test = self._spend_alpha(finalist, sample)
        try:
            report = self.held_out_evaluator.evaluate_candidate(
                self.round.baseline, finalist, sample, test, self.job, time_budget
            )
        except FailedCallError:
            _logger.warning("Failed model calls invalidated held-out test %s.", test.id)
            reason = "Model calls kept failing on held-out examples, so there is no result. It still counts as a test."
            return Verdict("block", reason, _CALL_FAILURE_REMEDY)

        overrun_seconds = max(-time_budget.get_remaining_seconds(), 0) if time_budget else 0
        self.save_round(self.round.copy_with(report=report, overrun_seconds=overrun_seconds))
        if rejection_reason := evaluate_report(report):
            return Verdict("refuse", rejection_reason)
        # Selected train rows cannot set a threshold, and a workflow that started unlabeled has no others.
        if finalist.is_inexpensive or self.workflow.non_random_hashes:
            calibration = self.held_out_evaluator.build_calibration(
                finalist, frozenset(self.workflow.non_random_hashes)
            )
            self.calibration_repository.replace_calibration(self.workflow, finalist, calibration, self.job)
        return Verdict("recommend")

    def record_verdict(self, verdict: Verdict, next_round: NextRound | None = None) -> None:
        """Save the outcome, with a recovery plan unless it is a recommendation."""
        recovery = None
        if verdict.outcome == "block":
            recovery = build_blocked_plan(verdict.reason, verdict.next_step)
        elif verdict.outcome == "refuse":
            recovery = self._plan_recovery(verdict.reason, next_round or NextRound())
        self.save_round(self.round.copy_with(outcome=verdict.outcome, recovery=recovery))

    def save_round(self, round_record: Round) -> None:
        """Replace `round`, in memory and in the database."""
        self.round = self.round_repository.save_round(self.workflow, round_record)

    @cached_property
    def _planner(self) -> HeldOutPlanner:
        sampler = self.held_out_evaluator.sampler
        return HeldOutPlanner(self.train_evaluator, sampler, self.round.baseline, self.workflow.draft.held_out.count)

    def _save_results(self, results: tuple[CandidateResult, ...], time_budget: TimeBudget) -> None:
        self.save_round(self.round.copy_with(candidate_results=results, seconds=time_budget.get_elapsed_seconds()))

    def _conclude_with_finalist(
        self, finalist: PipelineConfig, search: CandidateSearch, time_budget: TimeBudget
    ) -> None:
        self.record_finalist(finalist, search.diagnose_config(finalist))
        plan = self._planner.plan_test(finalist, search.pool, time_budget, is_quick=self.round.is_quick)
        if plan.rejection_reason:
            verdict = Verdict("refuse", plan.rejection_reason)
        else:
            verdict = self.test_finalist(finalist, plan.sample, time_budget)
        if verdict.outcome != "refuse":
            self.record_verdict(verdict)
            return
        next_round = NextRound(
            candidates=search.list_untried_candidates(search.pool.get_leader()),
            minutes=plan.suggested_minutes,
            seconds_per_case=search.pool.estimate_seconds_per_case(finalist),
            previous_minutes=time_budget.total_minutes,
        )
        self.record_verdict(verdict, next_round)

    def _check_calls(self, finalist: PipelineConfig | None) -> Verdict | None:
        for config in (self.round.baseline, finalist):
            if config and (failure := self.train_evaluator.find_call_failure(config)):
                return Verdict("block", f"{failure} No final test was run.", _CALL_FAILURE_REMEDY)
        return None

    def _check_single_candidate(self, finalist: PipelineConfig) -> Verdict | None:
        if finalist == self.round.baseline:
            return Verdict("refuse", "It is the active version, so no final test was run.")
        if reason := self._planner.get_recall_rejection_reason(finalist):
            return Verdict("refuse", reason)
        if not self.held_out_evaluator.sampler.case_count:
            return Verdict("refuse", self._planner.describe_insufficient_cases())
        return None

    def _check_code_safety(self, finalist: PipelineConfig) -> Verdict | None:
        """Block a finalist with code unless the user's safety evaluator passes it. Record a pass."""
        if finalist.code is None:
            return None
        name = self.code_evaluator_name
        if name is None:
            reason = "Code needs a pass from an independent safety evaluator, and none is chosen."
            return Verdict("block", reason, "Choose one under Settings, Safety, and test it again.")
        examples = [(example.input, example.expected) for example in self.train_evaluator.training_context.examples]
        if rejection_reason := CODE_EVALUATORS[name]().get_rejection_reason(finalist.code, examples, self.job):
            reason = f"The safety evaluator “{name}” did not pass the code. {rejection_reason}"
            return Verdict("block", reason, "Change the code, and test it again.")
        self.save_round(self.round.copy_with(evaluator=name))
        return None

    def _check_baseline_revision(self) -> Verdict | None:
        current = self.workflow_repository.get_workflow(self.workflow.id)
        if current.baseline_revision == self.workflow.baseline_revision:
            return None
        reason = "The active version changed during the round, so no final test was run."
        return Verdict("block", reason, "Run the round again.")

    def _spend_alpha(self, finalist: PipelineConfig, sample: HeldOutSample) -> HeldOutTest:
        """Record the test in the alpha spending log, the audit log and the round, in one transaction."""
        workflow = self.workflow
        model_digests = self.pipeline_factory.get_model_digests(workflow, [self.round.baseline, finalist], self.job)
        marked_labels = tuple(sorted(self.train_evaluator.label_balance.marked_labels))
        with self.database.open_transaction():
            test = self.held_out_evaluator.sampler.spend_alpha(sample)
            summary = f"Ran final test {test.number} on {format_count(sample.size, 'held-out example')}."
            self.workflow_repository.log_event(
                workflow, summary, level=test.level, held_out=workflow.draft.held_out.digest
            )
            self.save_round(self.round.copy_with(look=test.number, models=model_digests, marked_labels=marked_labels))
        _logger.info("Held-out test %s started: cases=%d, alpha=%g.", test.id, sample.size, test.level)
        return test

    def _plan_recovery(self, reason: str, next_round: NextRound) -> RecoveryPlan:
        sampler = self.held_out_evaluator.sampler
        missed_labels = find_missed_labels(self.round, self.train_evaluator)
        counts = CaseCounts(
            train=self.workflow.draft.train.count,
            held_out=sampler.case_count,
            unseen=sampler.count_unseen_cases(),
            required=None if missed_labels else estimate_required_cases(self.round, self.train_evaluator),
        )
        diagnosis = self.round.finalist_diagnosis or self.round.diagnosis
        return plan_recovery(
            reason, counts=counts, diagnosis=diagnosis, next_round=next_round, missed_labels=missed_labels
        )


def _select_prediction_diffs(
    pairs: Sequence[tuple[ScoredPrediction, ScoredPrediction]], task_type: TaskType
) -> tuple[PredictionDiff, ...]:
    """Select a few improved rows and a regressed one from `(baseline, finalist)` pairs."""
    improved = [(before, after) for before, after in pairs if after.score > before.score]
    regressed = [(before, after) for before, after in pairs if after.score < before.score]
    return tuple(
        PredictionDiff(
            input=truncate_text(before.example.input, _MAX_DIFF_INPUT_LENGTH),
            expected=task_type.summarize_answer(before.example.expected),
            before=before.prediction.text and truncate_text(task_type.summarize_answer(before.prediction.text)),
            after=after.prediction.text and truncate_text(task_type.summarize_answer(after.prediction.text)),
        )
        for before, after in [*improved[:_MAX_IMPROVED_DIFF_COUNT], *regressed[:_MAX_REGRESSED_DIFF_COUNT]]
    )
