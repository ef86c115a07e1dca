"""The lifecycle of a round: locking, authorization, model downloads, and the stored record."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tunewell.core.clock import get_utc_now
from tunewell.core.errors import InvalidStateError, JobCancelledError, format_error
from tunewell.core.formatting import format_count, format_duration
from tunewell.core.jobs import Job, MessageEvent
from tunewell.evaluation.alpha_spending import AlphaSpendingLog
from tunewell.evaluation.held_out_evaluator import HeldOutEvaluator
from tunewell.evaluation.time_budget import TimeBudget, estimate_round_minutes
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.llm.catalog import load_catalog
from tunewell.safety.approvals import ApprovalRejectedError, ApprovalTimeoutError
from tunewell.safety.authorization import Authorizer
from tunewell.storage import Database
from tunewell.tuning.candidate_generation import CandidateGenerator
from tunewell.tuning.candidate_validation import find_constraint_violation
from tunewell.tuning.pareto_front import ProgramRepository
from tunewell.tuning.provable_gain import ProvableGain, estimate_provable_gain
from tunewell.tuning.round import Round
from tunewell.tuning.round_execution import RoundExecution
from tunewell.tuning.round_repository import RoundRepository
from tunewell.tuning.search import report_predictor_accuracy
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.run_authorization import authorize_run
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import Candidate, PipelineConfig

_MAX_CARRIED_OVER_COUNT = 4
"""The number of the previous round's best candidates that enter the next one."""

_logger = logging.getLogger(__name__)


class TuningService:
    """Runs rounds. In each method, `name` is the name or id of a confirmed workflow that has train examples."""

    def __init__(
        self,
        database: Database,
        workflow_service: WorkflowService,
        version_service: VersionService,
        pipeline_factory: PipelineFactory,
        calibration_repository: CalibrationRepository,
        authorizer: Authorizer,
    ) -> None:
        self.round_repository = RoundRepository(database)
        self.alpha_spending_log = AlphaSpendingLog(database)
        self.program_repository = ProgramRepository(database)
        self._database = database
        self._workflow_repository = workflow_service.repository
        self._version_service = version_service
        self._pipeline_factory = pipeline_factory
        self._calibration_repository = calibration_repository
        self._authorizer = authorizer

    def run_round(
        self,
        name: str,
        job: Job,
        minutes: float | None = None,
        candidates: Sequence[Candidate] = (),
        *,
        search_further: bool = False,
    ) -> Round:
        """Search on the train set, and run at most one held-out test.

        Args:
            minutes: The time limit, by default the workflow's. Downloads and approvals do not count toward it.
                The smallest valid held-out test is finished even after it.
            candidates: Candidates to race in addition to the generated and the pending ones.
            search_further: Whether to run the full search even if a predictor is a clear winner.
        """
        workflow = self._get_tunable_workflow(name)
        definition = workflow.draft
        if minutes is None:
            minutes = definition.budget.minutes
        time_budget = TimeBudget(job, minutes, definition.held_out.count)
        is_full_search = search_further or bool(candidates) or self._requires_full_search(workflow)
        candidates = [
            candidate
            for candidate in [*candidates, *self._list_pending_candidates(workflow)]
            if not find_constraint_violation(candidate.config, definition)
        ]
        with self._workflow_repository.locks.lock_workflow(workflow, "tune"):
            candidates = self._authorize_search(workflow, candidates, time_budget, job)
            self._warn_if_too_short(workflow, minutes, job)
            with job.pause_clock():
                self._fetch_models(workflow, job)
            with self._open_round(workflow, job) as execution:
                execution.run_search_round(candidates, time_budget, is_full_search=is_full_search)
        return execution.round

    def evaluate_candidate(self, name: str, candidate: Candidate, job: Job) -> Round:
        """Test `candidate` on every held-out case, which spends alpha. A candidate that is not allowed is not run."""
        workflow = self._get_tunable_workflow(name)
        violation = find_constraint_violation(candidate.config, workflow.draft)
        with self._workflow_repository.locks.lock_workflow(workflow, "tune"):
            if violation is None:
                self._authorize_round(workflow, f"Test a candidate for “{workflow.name}”.", [candidate.config], job)
            with self._open_round(workflow, job) as execution:
                if violation is None:
                    execution.run_single_candidate_round(candidate)
                else:
                    blocked = execution.round.copy_with(finalist=candidate.config, outcome="block", recovery=violation)
                    execution.save_round(blocked)
        return execution.round

    def create_train_evaluator(self, name: str, job: Job, configs: Sequence[PipelineConfig] = ()) -> TrainEvaluator:
        """Authorize running `configs`, and return an evaluator for use outside a round."""
        workflow = self._get_tunable_workflow(name)
        authorize_run(self._authorizer, workflow, f"Measure “{workflow.name}” on its practice examples.", job, configs)
        return TrainEvaluator(self._pipeline_factory.get_pipeline(workflow), workflow.draft.train.digest, job)

    def evaluate_active_version(self, name: str, job: Job) -> tuple[TrainEvaluator, PipelineConfig]:
        """Evaluate the active config on enough train rows for error analysis. Return the evaluator and the config."""
        config = self._version_service.get_version(self._workflow_repository.get_workflow(name)).config
        evaluator = self.create_train_evaluator(name, job, [config])
        evaluator.evaluate_sample(config)
        return evaluator, config

    def estimate_required_minutes(self, workflow: WorkflowRecord, rounds: Sequence[Round]) -> int | None:
        """Estimate the shortest round with time for a held-out test.

        The estimate uses the latest latencies in `rounds`, or else the size of the model. None if neither is known.
        """
        active_config = None
        if workflow.active_version is not None:
            active_config = self._version_service.get_version(workflow).config
        for round_record in reversed(rounds):
            tested_configs = (active_config, round_record.finalist)
            results = [result for result in round_record.candidate_results if result.config in tested_configs]
            seconds_per_case = sum(result.seconds_per_row or 0 for result in results)
            if seconds_per_case and round_record.workflow_digest == workflow.draft.digest:
                return estimate_round_minutes(seconds_per_case)
        catalog_entry = load_catalog().get(workflow.draft.task.models[0])
        return catalog_entry.estimate_round_minutes() if catalog_entry else None

    def estimate_provable_gain(self, workflow: WorkflowRecord, job: Job) -> ProvableGain:
        """Estimate the gain that the next round can prove. It runs no model and spends no alpha."""
        definition = workflow.draft
        evaluator = TrainEvaluator(self._pipeline_factory.get_pipeline(workflow), definition.train.digest, job)
        sampler = self._create_held_out_evaluator(workflow, evaluator).sampler
        return estimate_provable_gain(sampler, definition.train.count)

    def _requires_full_search(self, workflow: WorkflowRecord) -> bool:
        """Return whether the user supplied something to try, or a quick round on this definition was just refused."""
        active_config = self._version_service.get_version(workflow).config
        has_new_rules = not set(workflow.user_rules).issubset(active_config.hints)
        has_new_steps = not set(workflow.draft.task.user_steps).issubset(active_config.steps)
        programs = self.program_repository.get_pareto_front(workflow)
        if workflow.proposals or has_new_rules or has_new_steps or any(program.config.skills for program in programs):
            return True
        return any(
            previous.is_quick and previous.outcome == "refuse" and previous.workflow_digest == workflow.draft.digest
            for previous in self.round_repository.list_rounds(workflow)[-1:]
        )

    def _get_tunable_workflow(self, name: str) -> WorkflowRecord:
        workflow = self._workflow_repository.get_workflow(name)
        if not workflow.get_confirmed_definition(require_current=True).train.count:
            raise InvalidStateError(
                f"“{workflow.name}” has no practice examples yet. Label or add some first.",
                code="train_set_empty",
                name=workflow.name,
            )
        return workflow

    def _list_pending_candidates(self, workflow: WorkflowRecord) -> list[Candidate]:
        """Return the proposals, the evolved programs and the previous round's best, on the current train set."""
        programs = [program for program in self.program_repository.get_pareto_front(workflow) if program.config.skills]
        pending = [*workflow.proposals, *programs, *self._list_carried_over_candidates(workflow)]
        digest = workflow.draft.build_baseline_config().train_set_digest
        return [
            Candidate(config=candidate.config.copy_with(train_set_digest=digest), hypothesis=candidate.hypothesis)
            for candidate in pending
        ]

    def _list_carried_over_candidates(self, workflow: WorkflowRecord) -> Sequence[Candidate]:
        for round_record in reversed(self.round_repository.list_rounds(workflow)):
            if round_record.candidate_results:
                results = [
                    result for result in round_record.candidate_results if result.rows and not result.is_baseline
                ]
                results.sort(key=lambda result: (bool(result.elimination_message), -result.accuracy))
                return [result for result in results[:_MAX_CARRIED_OVER_COUNT] if result.config.code is None]
        return []

    def _authorize_search(
        self, workflow: WorkflowRecord, candidates: Sequence[Candidate], time_budget: TimeBudget, job: Job
    ) -> list[Candidate]:
        """Authorize a round, and then each candidate with code. Return the candidates that may run."""
        configs = [workflow.draft.build_baseline_config()]
        configs += [candidate.config for candidate in candidates if candidate.config.code is None]
        summary = f"Tune “{workflow.name}” for up to {format_duration(time_budget.total_seconds)}."
        self._authorize_round(workflow, summary, configs, job, workflow.draft.task.optional_steps)

        authorized = []
        for candidate in candidates:
            try:
                if candidate.config.code is not None:
                    summary = f"Run proposed code for “{workflow.name}” in this round."
                    authorize_run(self._authorizer, workflow, summary, job, [candidate.config])
            except ApprovalRejectedError, ApprovalTimeoutError:
                job.report_event(MessageEvent(text="The round goes on without the code that was not approved."))
            else:
                authorized.append(candidate)
        return authorized

    def _authorize_round(
        self,
        workflow: WorkflowRecord,
        summary: str,
        configs: Sequence[PipelineConfig],
        job: Job,
        components: Sequence[str] = (),
    ) -> None:
        """Authorize `configs` and the baseline. A request covers one piece of code, so there may be two requests."""
        baseline = self._version_service.get_version(workflow).config
        has_other_code = any(config.code not in (None, baseline.code) for config in configs)
        if baseline.code is not None and has_other_code:
            baseline_summary = f"Run the active code of “{workflow.name}”, to compare."
            authorize_run(self._authorizer, workflow, baseline_summary, job, [baseline])
        else:
            configs = [baseline, *configs]
        authorize_run(self._authorizer, workflow, summary, job, configs, components=components)

    def _warn_if_too_short(self, workflow: WorkflowRecord, minutes: float, job: Job) -> None:
        required_minutes = self.estimate_required_minutes(workflow, self.round_repository.list_rounds(workflow))
        # The estimate is rounded up, so an estimate of 1 does not show that a shorter round is too short.
        if required_minutes and required_minutes > max(minutes, 1):
            text = f"On this computer, proof may take a round of {format_count(required_minutes, 'minute')} or more."
            text += " This one will run over if its test needs to."
            job.report_event(MessageEvent(text=text))

    def _fetch_models(self, workflow: WorkflowRecord, job: Job) -> None:
        """Download missing models. Before the long download of an LLM, report the accuracy of the first predictor."""
        factory = self._pipeline_factory
        definition = workflow.draft
        task = definition.task
        if factory.list_missing_models(workflow, task.models):
            evaluator = TrainEvaluator(factory.get_pipeline(workflow), definition.train.digest, job)
            if predictors := CandidateGenerator(evaluator, definition.build_baseline_config()).propose_predictors():
                factory.fetch_models(workflow, predictors[0].config.required_encoders, job)
                evaluator.evaluate_config(predictors[0].config)
                report_predictor_accuracy(evaluator, predictors[0].config)
            factory.fetch_models(workflow, [*task.models, *task.encoders], job)
        elif definition.python_digest is None:
            factory.fetch_models(workflow, [*task.encoders, *task.models], job)

    @contextmanager
    def _open_round(self, workflow: WorkflowRecord, job: Job) -> Iterator[RoundExecution]:
        """Save a new round as running, and save its final state however the block ends. Hold the "tune" lock."""
        start_time = job.read_clock()
        execution = self._create_execution(workflow, job)
        number = execution.round.number
        with self.round_repository.record_job(workflow, number):
            execution.save_round(execution.round)
            self._workflow_repository.log_event(workflow, f"Started round {number} of “{workflow.name}”.")
            try:
                yield execution
            except BaseException as error:
                self._close_round(execution, job.read_clock() - start_time, error)
                raise
            self._close_round(execution, job.read_clock() - start_time)

    def _create_execution(self, workflow: WorkflowRecord, job: Job) -> RoundExecution:
        definition = workflow.draft
        baseline_version = self._version_service.get_version(workflow)
        round_record = Round(
            number=len(self.round_repository.list_rounds(workflow)) + 1,
            started=get_utc_now(),
            workflow_digest=definition.digest,
            baseline_revision=workflow.baseline_revision,
            baseline_version=baseline_version.number,
            baseline=baseline_version.config,
        )
        pipeline = self._pipeline_factory.get_pipeline(workflow)
        train_evaluator = TrainEvaluator(pipeline, definition.train.digest, job, workflow.review_policy.marked_labels)
        return RoundExecution(
            database=self._database,
            workflow_repository=self._workflow_repository,
            round_repository=self.round_repository,
            calibration_repository=self._calibration_repository,
            pipeline_factory=self._pipeline_factory,
            train_evaluator=train_evaluator,
            held_out_evaluator=self._create_held_out_evaluator(workflow, train_evaluator),
            code_evaluator_name=self._authorizer.policy.code_evaluator,
            workflow=workflow,
            job=job,
            round=round_record,
        )

    def _create_held_out_evaluator(self, workflow: WorkflowRecord, train_evaluator: TrainEvaluator) -> HeldOutEvaluator:
        datasets = self._workflow_repository.datasets
        prompt_inputs = []
        if digest := workflow.draft.prompt_examples_digest:
            prompt_inputs = [example.input for example in datasets.get_train_set(workflow.id, digest).examples]
        held_out_set = datasets.get_held_out_set(workflow.id, workflow.draft.held_out.digest)
        return HeldOutEvaluator(held_out_set, self.alpha_spending_log, train_evaluator, prompt_inputs)

    def _close_round(self, execution: RoundExecution, seconds: float, error: BaseException | None = None) -> None:
        round_record = _apply_final_state(execution.round, error).copy_with(seconds=seconds)
        result = round_record.outcome or round_record.state
        with self._database.open_transaction():
            execution.save_round(round_record)
            workflow = self._workflow_repository.get_workflow(execution.workflow.id)
            if round_record.outcome in ("recommend", "refuse"):
                self._workflow_repository.save_workflow(_remove_evaluated_proposals(workflow, round_record))
            self._workflow_repository.log_event(
                workflow,
                f"Round {round_record.number} of “{workflow.name}”: {result}.",
                candidate=round_record.finalist and round_record.finalist.digest,
                report=round_record.report,
                models=round_record.models,
            )
        _logger.info(
            "Round %d of workflow %s ended after %.1f s: %s.", round_record.number, workflow.id, seconds, result
        )


def _apply_final_state(round_record: Round, error: BaseException | None) -> Round:
    if error is None:
        return round_record.copy_with(state="finished")
    if isinstance(error, JobCancelledError) or not isinstance(error, Exception):
        return round_record.copy_with(state="stopped", outcome=None)
    return round_record.copy_with(state="failed", outcome=None, failure=format_error(error))


def _remove_evaluated_proposals(workflow: WorkflowRecord, round_record: Round) -> WorkflowRecord:
    """Remove the proposals that the round evaluated. A proposal may have been made on an earlier train set."""

    def strip_train_set(candidate: Candidate) -> PipelineConfig:
        return candidate.config.copy_with(train_set_digest="")

    evaluated = {strip_train_set(result) for result in round_record.candidate_results if result.rows}
    proposals = tuple(proposal for proposal in workflow.proposals if strip_train_set(proposal) not in evaluated)
    return workflow.copy_with(proposals=proposals)
