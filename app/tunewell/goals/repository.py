"""The stored records of goals and of their runs."""

from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from tunewell.core.clock import get_utc_now
from tunewell.core.digest import compute_digest
from tunewell.core.errors import InvalidInputError, InvalidStateError, NotFoundError
from tunewell.core.ids import generate_id
from tunewell.core.model import FrozenModel
from tunewell.goals.actions import ActionServices, Result
from tunewell.goals.definition import Goal
from tunewell.safety.approvals import validate_actor
from tunewell.safety.authorization import AuthorizationDecision
from tunewell.safety.origin import Origin
from tunewell.safety.resource_limits import ResourceUsage
from tunewell.safety.risk_keywords import describe_high_stakes
from tunewell.storage import AuditLog, Database, JobRepository, Repository

GoalRunStatus = Literal[
    "running", "paused", "interrupted", "stopped", "done", "rejected", "timed-out", "halted", "failed"
]
StepStatus = Literal["waiting", "asking", "running", "done", "not-done"]

RESUMABLE_STATUSES: tuple[GoalRunStatus, ...] = ("paused", "interrupted", "timed-out", "failed")
_ACTIVE_STEP_STATUSES: tuple[StepStatus, ...] = ("asking", "running")


class SavedGoal(FrozenModel):
    """A stored goal."""

    id: str
    goal: Goal
    base_directory: Path = Field(alias="folder")
    """The directory against which the goal's relative paths are resolved."""
    risk_accepted_by: str | None = None
    draft_usage: ResourceUsage | None = None
    """The resources that drafting its plan used, until they are charged to its next run."""

    @property
    def approval_reason(self) -> str | None:
        """Why each run needs approval: the goal has high-stakes text that no user has accepted. Otherwise None."""
        return None if self.risk_accepted_by else describe_high_stakes(self.goal.collect_user_text())


class StepState(FrozenModel):
    """The progress of one step of a run."""

    id: str
    action: str
    state: StepStatus = "waiting"
    result: Result | None = None


class GoalRun(FrozenModel):
    """One run of a goal. `saved` is a snapshot, so later edits of the goal do not affect the run."""

    id: str
    saved: SavedGoal
    started: datetime
    status: GoalRunStatus = "paused"
    message: str = ""
    steps: tuple[StepState, ...]
    """In execution order."""
    safety: tuple[AuthorizationDecision, ...] = ()
    checkpoints: tuple[str, ...] = ()
    """The messages of the checkpoints that were met. Those of the others are in `warnings`."""
    warnings: tuple[str, ...] = ()
    usage: ResourceUsage = ResourceUsage()
    drafted: bool = False
    """Whether a model generated the plan, and no user has approved it yet."""
    origin: Origin | None = None
    """The external client that submitted the run, or None if the user started it."""

    def collect_results(self) -> dict[str, Result]:
        """Return the results of the finished steps by step id, in execution order."""
        return {step.id: step.result for step in self.steps if step.result}

    def collect_metrics(self) -> dict[str, float]:
        """Return the latest reported value of each metric."""
        metrics: dict[str, float] = {}
        for result in self.collect_results().values():
            metrics |= result.metrics
        return metrics

    def mark_ended(self, status: GoalRunStatus, message: str) -> Self:
        """Return a copy with `status`, in which the step that was in progress is "not-done"."""
        steps = [
            step.copy_with(state="not-done") if step.state in _ACTIVE_STEP_STATUSES else step for step in self.steps
        ]
        return self.copy_with(status=status, message=message, steps=tuple(steps))


class GoalRepository:
    """Stores goals and their runs. A run whose process has ended is returned as "interrupted"."""

    def __init__(self, database: Database, audit_log: AuditLog) -> None:
        self._database = database
        self._audit_log = audit_log
        self._goals = Repository(database, "goals", SavedGoal)
        self._runs = Repository(database, "goal_runs", GoalRun)
        self._jobs = JobRepository(database)

    def list_goals(self) -> list[SavedGoal]:
        return self._goals.list_matching()

    def save_goal(self, goal: Goal, base_directory: Path, goal_id: str | None = None) -> SavedGoal:
        """Update the goal `goal_id`, or else add a goal unless an identical one with `base_directory` exists.

        A change of the goal's user text revokes its risk acceptance.
        """
        with self._database.open_transaction():
            existing_goal = self._find_goal(goal, base_directory, goal_id)
            if existing_goal is None:
                saved_goal = SavedGoal(id=generate_id(), goal=goal, base_directory=base_directory)
            elif existing_goal.goal == goal and existing_goal.base_directory == base_directory:
                return existing_goal
            else:
                saved_goal = existing_goal.copy_with(goal=goal, base_directory=base_directory)
                if existing_goal.goal.collect_user_text() != goal.collect_user_text():
                    saved_goal = saved_goal.copy_with(risk_accepted_by=None)
            self._audit_log.append_entry(
                "goal", saved_goal.id, f"Saved the goal “{goal.goal}”.", goal=compute_digest(goal)
            )
            return self._store_goal(saved_goal)

    def record_draft_usage(self, saved_goal: SavedGoal, usage: ResourceUsage) -> SavedGoal:
        """Charge `usage` to the next run of `saved_goal`."""
        return self._store_goal(saved_goal.copy_with(draft_usage=usage))

    def accept_risk(self, saved_goal: SavedGoal, actor: str) -> SavedGoal:
        """Record that `actor` accepts the goal's high-stakes text."""
        actor = validate_actor(actor)
        summary = f"Accepted the high-stakes wording of the goal “{saved_goal.goal.goal}”."
        with self._database.open_transaction():
            self._audit_log.append_entry("goal", saved_goal.id, summary, actor, goal=compute_digest(saved_goal.goal))
            return self._store_goal(saved_goal.copy_with(risk_accepted_by=actor))

    def delete_goal(self, saved_goal: SavedGoal) -> None:
        """Delete the goal with its runs and their approval requests. Raises `InvalidStateError` while it runs."""
        if any(run.status == "running" for run in self.list_runs(saved_goal)):
            raise InvalidStateError("This goal is running. Stop it first.", code="goal_running", goal_id=saved_goal.id)
        with self._database.open_transaction():
            run_ids = [run.id for run in self.list_runs(saved_goal)]
            for owner in [saved_goal.id, *run_ids]:
                self._database.erase_owner(owner)
            self._audit_log.append_entry("goal", saved_goal.id, f"Deleted the goal “{saved_goal.goal.goal}”.")

    def create_run(self, saved_goal: SavedGoal, services: ActionServices, *, is_drafted: bool = False) -> GoalRun:
        """Validate the goal's plan, and store a paused run of it. `is_drafted` marks a plan that no user has seen."""
        steps = saved_goal.goal.get_execution_order(services)
        if not steps:
            raise InvalidInputError(
                "This goal has no steps. Have a plan drafted, or add some.", code="goal_steps_missing"
            )
        with self._database.open_transaction():
            run = GoalRun(
                id=generate_id(),
                saved=saved_goal.copy_with(draft_usage=None),
                started=get_utc_now(),
                steps=tuple(StepState(id=step.id, action=step.action) for step in steps),
                usage=self._consume_draft_usage(saved_goal.id),
                drafted=is_drafted,
            )
            return self.save_run(run)

    def list_runs(self, saved_goal: SavedGoal) -> list[GoalRun]:
        """Return the runs of `saved_goal`, newest first."""
        return [self._mark_if_interrupted(run) for run in reversed(self._runs.list_by_owner(saved_goal.id))]

    def get_run(self, run_id: str) -> GoalRun:
        """Return the run `run_id`, or raise `NotFoundError`."""
        run = self._runs.find_by_key(run_id)
        if run is None:
            raise NotFoundError(f"There is no run “{run_id}” of a goal.", code="goal_run_not_found", run_id=run_id)
        return self._mark_if_interrupted(run)

    def save_run(self, run: GoalRun) -> GoalRun:
        return self._runs.save_record(run.id, run, run.saved.id)

    def abandon_run(self, run_id: str) -> GoalRun:
        """End a resumable run permanently. Any other run is returned unchanged."""
        with self._database.open_transaction():
            run = self.get_run(run_id)
            if run.status not in RESUMABLE_STATUSES:
                return run
            self._audit_log.append_entry("goal", run.id, f"Stopped the goal “{run.saved.goal.goal}”.")
            return self.save_run(run.copy_with(status="stopped", message="You stopped it. Finished steps stand."))

    def _find_goal(self, goal: Goal, base_directory: Path, goal_id: str | None) -> SavedGoal | None:
        """Return the stored goal `goal_id` or, without an id, one that has the same definition and directory."""
        if goal_id:
            return self._goals.find_by_key(goal_id)
        for saved_goal in self.list_goals():
            if saved_goal.goal == goal and saved_goal.base_directory == base_directory:
                return saved_goal
        return None

    def _store_goal(self, saved_goal: SavedGoal) -> SavedGoal:
        return self._goals.save_record(saved_goal.id, saved_goal, saved_goal.id)

    def _consume_draft_usage(self, goal_id: str) -> ResourceUsage:
        """Return the stored goal's `draft_usage` and clear it, so that only one run is charged for it."""
        saved_goal = self._goals.find_by_key(goal_id)
        if saved_goal is None or saved_goal.draft_usage is None:
            return ResourceUsage()
        self._store_goal(saved_goal.copy_with(draft_usage=None))
        return saved_goal.draft_usage

    def _mark_if_interrupted(self, run: GoalRun) -> GoalRun:
        def is_stored_as_running() -> bool:
            latest = self._runs.get_record(run.id, run.saved.id)
            return latest is not None and latest.status == "running"

        if run.status == "running" and self._jobs.is_interrupted(run.id, is_stored_as_running):
            message = "Tunewell was closed while this ran. Resuming does not repeat finished steps."
            return run.mark_ended("interrupted", message)
        return run
