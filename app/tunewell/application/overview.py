"""The state of every workflow with its next action, and the work that is paused. It only reads."""

from dataclasses import dataclass
from enum import Enum, auto

from tunewell.application.workspace import Workspace
from tunewell.safety.approvals import ApprovalRequest
lazy from tunewell.goals.repository import RESUMABLE_STATUSES, GoalRunStatus
lazy from tunewell.serving.batch_run import BatchRun, RowFilter
lazy from tunewell.tuning.version_accuracy import VersionAccuracy, find_version_accuracy
lazy from tunewell.versioning.definition import WorkflowRecord
lazy from tunewell.versioning.summary import WorkflowSummary

# A type alias is evaluated on demand, so defining a dataclass with it does not import the goal actions.
type _DeferredRunStatus = GoalRunStatus


class NextAction(Enum):
    """In descending order of priority."""

    INSTALL_EXTENSION = auto()
    LABEL = auto()
    CONFIRM = auto()
    APPROVE = auto()
    REVIEW = auto()
    LEARN = auto()
    TUNE = auto()
    PREDICT = auto()


class PausedWorkType(Enum):
    BATCH_RUN = auto()
    ROUND = auto()


@dataclass(frozen=True)
class PausedWork:
    work_type: PausedWorkType
    owner_id: str
    """The id of the workflow."""
    title: str


@dataclass(frozen=True)
class ResumableGoalRun:
    goal_id: str
    run_id: str
    title: str
    status: _DeferredRunStatus
    is_goal_modified: bool
    """Whether the goal was edited after the run started. Resuming ignores such edits."""


@dataclass(frozen=True)
class WorkflowOverview:
    id: str
    name: str
    applicable_actions: frozenset[NextAction]
    version_number: int | None = None
    """None until a tuned version is active."""
    accuracy: VersionAccuracy | None = None
    """None if no held-out row has measured the active version."""
    is_outdated: bool = False
    """Whether the definition has changed since the active version was tested."""
    last_run: BatchRun | None = None
    review_count: int = 0
    """The length of the review queue of `last_run`."""
    pending_label_count: int = 0
    monitoring_notice: str = ""
    paused_work: tuple[PausedWork, ...] = ()

    @property
    def next_action(self) -> NextAction:
        return next((action for action in NextAction if action in self.applicable_actions), NextAction.PREDICT)


@dataclass(frozen=True)
class WorkspaceOverview:
    workflows: tuple[WorkflowOverview, ...]
    pending_requests: tuple[ApprovalRequest, ...]
    paused_work: tuple[PausedWork, ...]
    resumable_goal_runs: tuple[ResumableGoalRun, ...]


def load_workspace_overview(workspace: Workspace) -> WorkspaceOverview:
    summaries = workspace.workflow_service.list_summaries()
    workflows = tuple(overview for summary in summaries if (overview := _load_from_summary(workspace, summary)))
    paused_work = tuple(work for workflow in workflows for work in workflow.paused_work)
    pending_requests = tuple(workspace.approval_queue.list_pending())
    return WorkspaceOverview(workflows, pending_requests, paused_work, list_resumable_goal_runs(workspace))


def list_resumable_goal_runs(workspace: Workspace) -> tuple[ResumableGoalRun, ...]:
    """Return the latest run of each goal, if that run can be resumed."""
    if not workspace.database.has_rows("goal_runs"):  # The goal repository imports every action, which is slow.
        return ()
    resumable_runs = []
    for saved_goal in workspace.goal_repository.list_goals():
        runs = workspace.goal_repository.list_runs(saved_goal)
        if runs and runs[0].status in RESUMABLE_STATUSES:
            run = runs[0]
            is_modified = run.saved.goal != saved_goal.goal
            resumable_runs.append(
                ResumableGoalRun(saved_goal.id, run.id, saved_goal.goal.goal, run.status, is_modified)
            )
    return tuple(resumable_runs)


def _load_from_summary(workspace: Workspace, summary: WorkflowSummary) -> WorkflowOverview | None:
    """Return None if the workflow was deleted after `summary` was read."""
    if summary.missing_extension:
        return WorkflowOverview(summary.id, summary.name, frozenset({NextAction.INSTALL_EXTENSION}))
    record = workspace.workflow_service.find_workflow(summary.id)
    return load_workflow_overview(workspace, record) if record else None


def load_workflow_overview(workspace: Workspace, record: WorkflowRecord) -> WorkflowOverview:
    runs = [run for run in workspace.batch_repository.list_runs(record) if run.purpose != "labelling"]
    rounds = workspace.round_repository.list_rounds(record)
    version = workspace.version_service.get_version(record) if record.confirmed else None
    tuned_version = version if version and not version.is_baseline else None
    review_count = workspace.batch_repository.count_rows(runs[0], RowFilter.REVIEW_QUEUE) if runs else 0
    pending_changes = workspace.data_update_service.get_pending_changes(record)
    conditions = {
        NextAction.LABEL: record.draft.train.count == 0 and not runs,
        NextAction.CONFIRM: not record.is_confirmed and not record.has_only_example_changes,
        NextAction.APPROVE: workspace.promotion_service.get_valid_recommendation(record) is not None,
        NextAction.REVIEW: review_count > 0,
        NextAction.LEARN: record.draft.train.count > 0 and not pending_changes.is_empty,
        NextAction.TUNE: not tuned_version and not any(round_record.state == "finished" for round_record in rounds),
    }
    paused_work = [
        PausedWork(PausedWorkType.BATCH_RUN, record.id, run.title)
        for run in runs
        if run.state in ("paused", "interrupted")
    ]
    if rounds and rounds[-1].state == "interrupted":
        paused_work.append(PausedWork(PausedWorkType.ROUND, record.id, record.name))
    return WorkflowOverview(
        id=record.id,
        name=record.name,
        applicable_actions=frozenset(action for action, is_applicable in conditions.items() if is_applicable),
        version_number=tuned_version.number if tuned_version else None,
        accuracy=find_version_accuracy(version, rounds) if version else None,
        is_outdated=tuned_version is not None and tuned_version.workflow_digest != record.draft.digest,
        last_run=runs[0] if runs else None,
        review_count=review_count,
        pending_label_count=pending_changes.label_count,
        monitoring_notice=record.review_policy.notice,
        paused_work=tuple(paused_work),
    )
