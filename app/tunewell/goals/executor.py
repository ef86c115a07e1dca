"""Executing a goal one step at a time, with an authorization for the plan and for each step."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tunewell.core.errors import InvalidStateError, JobCancelledError, format_error, get_error_code
from tunewell.core.jobs import Job, ProgressEvent
from tunewell.goals.actions import Action, ActionContext, ActionServices, Preview, Result
from tunewell.goals.control_evaluation import ControlEvaluator, check_metrics_reportable, resolve_breakpoints
from tunewell.goals.definition import Subtask, format_step_reference
from tunewell.goals.model_guard import GoalModelGuard, check_prices
from tunewell.goals.plan_description import format_plan
from tunewell.goals.repository import RESUMABLE_STATUSES, GoalRepository, GoalRun, GoalRunStatus
from tunewell.goals.run_recorder import GoalRunRecorder
from tunewell.safety.approvals import ApprovalQueue, ApprovalRejectedError, ApprovalTimeoutError, Evidence
from tunewell.safety.authorization import AuthorizationDecision, AuthorizationRequest, Authorizer
from tunewell.safety.origin import attribute_requests
from tunewell.safety.policy import Operation
from tunewell.safety.resource_limits import LimitExceededError, UsageTracker
from tunewell.storage import AuditLog, Database, JobKind, JobRepository
from tunewell.storage.job_repository import ActiveJob
from tunewell.versioning.client_access import ClientAccessPolicy

logger = logging.getLogger(__name__)

_PAUSED_MESSAGE = "Paused. Resuming does not repeat finished steps."


@dataclass(frozen=True)
class GoalExecutor:
    """Starts and resumes goal runs."""

    database: Database
    audit_log: AuditLog
    goal_repository: GoalRepository
    authorizer: Authorizer
    approval_queue: ApprovalQueue
    services: ActionServices

    def execute_run(self, run_id: str, job: Job) -> GoalRun:
        """Start a run, or resume it after its finished steps, and return it once it has ended.

        A step's failure is not raised: it is in the returned `status` and `message`. Cancelling `job` pauses the run.

        Raises:
            InvalidStateError: The run is executing already, or has ended permanently.
        """
        goal_id = self.goal_repository.get_run(run_id).saved.id
        busy_error = InvalidStateError("This goal is running now.", code="goal_already_running")
        jobs = JobRepository(self.database)
        with jobs.record_job(JobKind.GOAL_RUN, run_id, owner=goal_id, busy_error=busy_error) as active_job:
            run = self.goal_repository.get_run(run_id)
            # This job holds the run's lock, so a run that is stored as running was interrupted.
            if run.status not in (*RESUMABLE_STATUSES, "running"):
                raise InvalidStateError(
                    f"This run is {run.status}, so it cannot be resumed. Run the goal anew.",
                    code="goal_run_not_resumable",
                    status=run.status,
                )
            for request in self.approval_queue.list_pending(run.id):
                self.approval_queue.cancel_request(request.id, "The run was resumed, and asks anew.")
            with attribute_requests(run.origin):
                return _GoalExecution(self, run, job).execute_plan(active_job)


class _GoalExecution:
    """One attempt at a run. It is also the `AuthorizationObserver` of its job."""

    def __init__(self, executor: GoalExecutor, run: GoalRun, job: Job) -> None:
        services = executor.services
        access = None
        if run.origin:
            access = ClientAccessPolicy(
                executor.database, executor.audit_log, services.workflow_service, services.data_directory, run.origin
            )
        self._run_id = run.id
        self._goal = run.saved.goal
        self._job = job
        self._services = services
        self._authorizer = executor.authorizer
        self._context = ActionContext(services, run.saved.base_directory, job, access=access)
        limits = self._goal.resource_bounds
        self._usage_tracker = UsageTracker(limits, job, services.model_manager.get_price, run.usage)
        self._recorder = GoalRunRecorder(run, job, self._usage_tracker, executor.goal_repository, executor.audit_log)
        self._controls = ControlEvaluator(
            self._goal,
            self._context,
            self._authorizer,
            on_warning=self._recorder.record_warning,
            on_checkpoint_met=self._recorder.record_checkpoint,
        )
        self._model_guard = GoalModelGuard(
            services.model_manager, self._authorizer, job, run.id, limits, self._controls.check_host
        )

    def execute_plan(self, active_job: ActiveJob) -> GoalRun:
        """Execute the remaining steps, and record how they ended in the run and in `active_job`."""
        steps = self._goal.get_execution_order()
        self._recorder.record_start()
        # These values apply to a cancellation, and to a `KeyboardInterrupt`, which is not caught.
        status: GoalRunStatus = "paused"
        message = _PAUSED_MESSAGE
        try:
            self._execute_steps(steps)
            status = "done"
            message = "All its steps have run."
        except JobCancelledError as error:
            active_job.record_error(error)
        except Exception as error:
            logger.warning("Goal run %s ended with %s", self._run_id, get_error_code(error), exc_info=error)
            active_job.record_error(error)
            status = _get_failure_status(error)
            message = format_error(error)
        finally:
            self._recorder.record_end(status, message)
        return self._recorder.run

    def check_request(self, request: AuthorizationRequest) -> None:
        self._controls.check_operations(request.operations)

    def record_decision(self, decision: AuthorizationDecision) -> None:
        self._recorder.record_decision(decision)

    def _execute_steps(self, steps: Sequence[Subtask]) -> None:
        with (
            self._job.attach_observer(self._recorder),
            self._job.attach_observer(self._usage_tracker),
            self._authorizer.attach_observer(self._job, self),
            self._services.model_manager.guard_models(self._job, self._model_guard),
        ):
            operations = self._collect_operations(steps)
            self._check_plan(steps, operations)
            self._authorize_plan(steps, operations)
            breakpoint_reasons = resolve_breakpoints(self._goal, steps, self._services)
            while remaining_steps := self._get_remaining_steps(steps):
                check_metrics_reportable(self._goal, self._recorder.run.collect_metrics(), remaining_steps)
                step = remaining_steps[0]
                self._execute_step(step, breakpoint_reasons.get(step.id, []))
            self._usage_tracker.check_limits()
            self._controls.check_final_metrics(self._recorder.run.collect_metrics())

    def _collect_operations(self, steps: Sequence[Subtask]) -> tuple[Operation, ...]:
        """Return the distinct operations of `steps`, in order of first use."""
        operations: list[Operation] = []
        for step in steps:
            operations += step.action_class.get_operations(step.params, self._services)
        return tuple(dict.fromkeys(operations))

    def _check_plan(self, steps: Sequence[Subtask], operations: Sequence[Operation]) -> None:
        """Evaluate the controls on everything that is known before a step runs, earlier attempts' results included."""
        run = self._recorder.run
        self._controls.check_operations(operations, [step.action for step in steps])
        for step in steps:
            if not step.get_referenced_step_ids():
                self._controls.check_action(step.build_action())
        for result in run.collect_results().values():
            self._controls.check_result(result)

        remaining_steps = self._get_remaining_steps(steps)
        check_metrics_reportable(self._goal, run.collect_metrics(), remaining_steps)
        for step in remaining_steps:
            model_names = step.action_class.get_model_names(step.params, self._services)
            check_prices(self._services.model_manager, self._goal.resource_bounds, model_names)

    def _authorize_plan(self, steps: Sequence[Subtask], operations: tuple[Operation, ...]) -> None:
        run = self._recorder.run
        approval_reasons = []
        if run.saved.approval_reason:
            approval_reasons.append(run.saved.approval_reason)
        if run.drafted:
            approval_reasons.append("A model drafted this plan, so a person reviews it.")
        request = AuthorizationRequest(
            subject=self._run_id,
            summary=f"Start the goal “{self._goal.goal}”.",
            operations=operations,
            evidence=(Evidence(title="The plan", text=format_plan(self._goal, steps), exact=True),),
            approval_reasons=tuple(approval_reasons),
            is_whole_plan=True,
        )
        self._authorizer.authorize_action(lambda: request, self._job)
        self._recorder.record_plan_approval()

    def _execute_step(self, step: Subtask, breakpoint_reasons: Sequence[str]) -> None:
        self._recorder.record_step_status(step, "asking")
        self._job.report_event(ProgressEvent(message=step.action_class.title))
        results = self._recorder.run.collect_results()
        action = step.build_action({step_id: result.text for step_id, result in results.items()})
        context = replace(self._context, batch_run_ids=_get_batch_run_ids(step, results))
        approval_reasons = list(breakpoint_reasons)
        # A document can steer a step's result, so a standing permission to send rows does not cover a derived path.
        if _has_derived_path(step) and action.get_remote_hosts(dict(action), self._services):
            approval_reasons.append("An earlier step's result chose this file, and its rows would leave this computer.")

        result = action.get_existing_result(context)
        if result is None:
            result = self._perform_action(step, action, context, approval_reasons)
        elif approval_reasons:
            preview = Preview(summary=f"Go on past the step “{step.id}”, which has nothing left to do. {result.note}")
            request = self._build_step_request(preview, (), approval_reasons)
            self._authorizer.authorize_action(lambda: request, self._job)
        self._recorder.record_step_result(step, result)
        self._controls.check_result(result)

    def _perform_action(
        self, step: Subtask, action: Action, context: ActionContext, approval_reasons: Sequence[str]
    ) -> Result:
        operations: tuple[Operation, ...] = (action.operation,)
        if action.is_prompt_previewed:
            operations = action.get_operations(dict(action), self._services)

        def build_request() -> AuthorizationRequest:
            # The authorizer calls this again after an approval, to detect a change since the preview.
            self._controls.check_action(action)
            return self._build_step_request(action.preview(context), operations, approval_reasons)

        decision = self._authorizer.authorize_action(build_request, self._job)
        self._recorder.record_step_status(step, "running")
        self._model_guard.is_step_sending_approved = action.is_prompt_previewed and "call_outside" in operations
        try:
            return action.perform(replace(context, approved_by=decision.actor))
        finally:
            self._model_guard.is_step_sending_approved = False

    def _build_step_request(
        self, preview: Preview, operations: tuple[Operation, ...], approval_reasons: Sequence[str]
    ) -> AuthorizationRequest:
        return AuthorizationRequest(
            subject=self._run_id,
            summary=preview.summary,
            operations=operations,
            evidence=preview.evidence,
            approval_reasons=(*approval_reasons, *preview.approval_reasons),
            kind=preview.kind,
            effect=preview.effect,
        )

    def _get_remaining_steps(self, steps: Sequence[Subtask]) -> list[Subtask]:
        results = self._recorder.run.collect_results()
        return [step for step in steps if step.id not in results]


def _get_failure_status(error: Exception) -> GoalRunStatus:
    match error:
        case LimitExceededError():
            return "halted"
        case ApprovalRejectedError():
            return "rejected"
        case ApprovalTimeoutError():
            return "timed-out"
    return "failed"


def _has_derived_path(step: Subtask) -> bool:
    """Return whether a path in the params of `step` refers to another step's result."""
    references = [format_step_reference(step_id) for step_id in step.get_referenced_step_ids()]
    path_texts = [str(step.params.get(key, "")) for key in step.action_class.get_path_fields()]
    return any(reference in text for text in path_texts for reference in references)


def _get_batch_run_ids(step: Subtask, results: dict[str, Result]) -> tuple[str, ...]:
    """Return the batch runs of the steps that `step` refers to, and then those of all steps, newest first."""
    ordered_results = [results[step_id] for step_id in (*step.get_referenced_step_ids(), *reversed(results))]
    return tuple(result.batch_run_id for result in ordered_results if result.batch_run_id)
