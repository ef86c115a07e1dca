"""Inter-process locks on a workflow's long-running work."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal

from tunewell.core.errors import InvalidStateError
from tunewell.storage import Database
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.summary import WorkflowSummary

type WorkflowActivity = Literal["tune", "answer"]

_ACTIVITY_DESCRIPTIONS: dict[WorkflowActivity, str] = {"tune": "being tuned", "answer": "answering a sheet"}


class WorkflowLocks:
    """Prevents conflicting activities on a workflow from running concurrently.

    Each workflow has one lock per activity. `load_workflow` returns the stored record for a workflow id.
    """

    def __init__(self, database: Database, load_workflow: Callable[[str], WorkflowRecord]) -> None:
        self._database = database
        self._load_workflow = load_workflow

    @contextmanager
    def lock_workflow(self, record: WorkflowRecord, activity: WorkflowActivity) -> Iterator[None]:
        """Hold the lock of `activity`. Raises `InvalidStateError` if it is taken, or if a round's `record` is stale."""
        with self._acquire_lock(record, activity):
            if activity == "tune":
                self._raise_if_stale(record)
            yield

    @contextmanager
    def lock_all_activities(self, summary: WorkflowSummary) -> Iterator[None]:
        """Hold every lock of the workflow. Raises `InvalidStateError` if one is taken."""
        with self._acquire_lock(summary, "tune"), self._acquire_lock(summary, "answer"):
            yield

    def is_workflow_locked(self, record: WorkflowRecord, activity: WorkflowActivity) -> bool:
        return self._database.locks.is_locked(_build_lock_name(record.id, activity))

    def raise_if_tuning(self, record: WorkflowRecord) -> None:
        """Raise during a round, which a change would invalidate. Call it in the transaction of the change."""
        error = InvalidStateError(
            f"“{record.name}” is being tuned now, so nothing was changed. Wait for the round to end, or stop it.",
            code="workflow_being_tuned",
            workflow_name=record.name,
        )
        with self._database.locks.acquire_lock(_build_lock_name(record.id, "tune"), error):
            pass

    def _acquire_lock(
        self, workflow: WorkflowRecord | WorkflowSummary, activity: WorkflowActivity
    ) -> AbstractContextManager[None]:
        error = InvalidStateError(
            f"“{workflow.name}” is {_ACTIVITY_DESCRIPTIONS[activity]} now. Wait for that, or stop it.",
            code="workflow_locked",
            workflow_name=workflow.name,
            activity=activity,
        )
        return self._database.locks.acquire_lock(_build_lock_name(workflow.id, activity), error)

    def _raise_if_stale(self, record: WorkflowRecord) -> None:
        # The transaction waits for a change that passed `raise_if_tuning` just before the lock was acquired.
        with self._database.open_transaction():
            stored_record = self._load_workflow(record.id)
        if stored_record.draft != record.draft or stored_record.baseline_revision != record.baseline_revision:
            raise InvalidStateError(
                f"“{record.name}” was changed just now. Try again.",
                code="workflow_record_stale",
                workflow_name=record.name,
            )


def _build_lock_name(workflow_id: str, activity: WorkflowActivity) -> str:
    return f"{workflow_id}-{activity}"
