"""Saving the state of a goal run while it executes."""

from tunewell.core.jobs import Job, JobObserver, MessageEvent
from tunewell.goals.actions import Result
from tunewell.goals.definition import Subtask
from tunewell.goals.repository import GoalRepository, GoalRun, GoalRunStatus, StepStatus
from tunewell.safety.authorization import AuthorizationDecision
from tunewell.safety.resource_limits import UsageTracker
from tunewell.storage import AuditLog

_USAGE_SAVE_INTERVAL_SECONDS = 1


class GoalRunRecorder(JobObserver):
    """Saves each change of `run` at once, with its resource usage, and writes its audit entries and job events.

    As an observer of `job`, it also saves the usage periodically during a long step.
    """

    def __init__(
        self, run: GoalRun, job: Job, usage_tracker: UsageTracker, goal_repository: GoalRepository, audit_log: AuditLog
    ) -> None:
        self.run = run
        self._job = job
        self._usage_tracker = usage_tracker
        self._goal_repository = goal_repository
        self._audit_log = audit_log
        self._saved_at = job.read_clock()

    def check_limits(self) -> None:
        if self._job.read_clock() - self._saved_at > _USAGE_SAVE_INTERVAL_SECONDS:
            self._save_run(self.run)

    def record_start(self) -> None:
        self._save_run(self.run.copy_with(status="running", message=""))
        self._append_audit_entry(f"Started the goal “{self.run.saved.goal.goal}”.")

    def record_end(self, status: GoalRunStatus, message: str) -> None:
        self._save_run(self.run.mark_ended(status, message))
        usage = self.run.usage.copy_with(last_hour=())
        self._append_audit_entry(f"The goal “{self.run.saved.goal.goal}” is {status}.", usage=usage)

    def record_plan_approval(self) -> None:
        self._save_run(self.run.copy_with(drafted=False))

    def record_decision(self, decision: AuthorizationDecision) -> None:
        self._save_run(self.run.copy_with(safety=(*self.run.safety, decision)))

    def record_step_status(self, step: Subtask, status: StepStatus, result: Result | None = None) -> None:
        states = [
            state.copy_with(state=status, result=result) if state.id == step.id else state for state in self.run.steps
        ]
        self._save_run(self.run.copy_with(steps=tuple(states)))

    def record_step_result(self, step: Subtask, result: Result) -> None:
        self.record_step_status(step, "done", result)
        self._append_audit_entry(f"Step “{step.id}” is done.", action=step.action, metrics=result.metrics)
        self._job.report_event(MessageEvent(text=f"{step.action_class.title}: done. {result.note}".strip()))
        if result.warning:
            self.record_warning(f"Step “{step.id}”: {result.warning}", f"Step “{step.id}” gave a warning.")

    def record_warning(self, text: str, audit_summary: str | None = None) -> None:
        """Add a warning, unless the run has it already.

        Pass `audit_summary` if `text` may quote the user's data, because the audit log cannot be redacted.
        """
        if text not in self.run.warnings:
            self._save_run(self.run.copy_with(warnings=(*self.run.warnings, text)))
            self._append_audit_entry(f"Warning: {audit_summary or text.splitlines()[0]}")
            self._job.report_event(MessageEvent(text=text))

    def record_checkpoint(self, text: str) -> None:
        """Add the message of a checkpoint that was met, unless the run has it already."""
        if text not in self.run.checkpoints:
            self._save_run(self.run.copy_with(checkpoints=(*self.run.checkpoints, text)))
            self._append_audit_entry(text)
            self._job.report_event(MessageEvent(text=text))

    def _save_run(self, run: GoalRun) -> None:
        self.run = self._goal_repository.save_run(run.copy_with(usage=self._usage_tracker.get_usage()))
        self._saved_at = self._job.read_clock()

    def _append_audit_entry(self, summary: str, **details: object) -> None:
        self._audit_log.append_entry("goal", self.run.id, summary, actor="", **details)
