"""The task prompt of each version, so that confirming a new prompt overwrites no version."""

from collections.abc import Sequence

from tunewell.core.model import FrozenModel
from tunewell.storage import Database, Repository
from tunewell.versioning.definition import WorkflowDefinition, WorkflowRecord
from tunewell.versioning.version import WorkflowVersion


class TaskPromptSnapshot(FrozenModel):
    """A confirmed task prompt, with the risk acceptance that applied to it."""

    text: str
    risk_accepted_by: str | None


class TaskPromptHistory:
    """A version with no stored snapshot has the task prompt of the confirmed definition."""

    def __init__(self, database: Database) -> None:
        self._snapshots = Repository(database, "version_wordings", TaskPromptSnapshot)

    def get_task_prompt(self, record: WorkflowRecord, version: WorkflowVersion) -> str:
        if snapshot := self._snapshots.get_record(str(version.number), record.id):
            return snapshot.text
        definition = record.confirmed or record.draft
        return definition.task.prompt

    def preserve_task_prompt(
        self, record: WorkflowRecord, versions: Sequence[WorkflowVersion], new_prompt: str
    ) -> None:
        """Snapshot the confirmed prompt for those of `versions` that use it, before it becomes `new_prompt`."""
        confirmed_definition = record.confirmed
        if confirmed_definition is None or confirmed_definition.task.prompt == new_prompt:
            return
        snapshot = TaskPromptSnapshot(
            text=confirmed_definition.task.prompt, risk_accepted_by=confirmed_definition.risk_accepted_by
        )
        for version in versions:
            if self.get_task_prompt(record, version) == snapshot.text:
                self._snapshots.save_record(str(version.number), snapshot, record.id)

    def restore_task_prompt(
        self, record: WorkflowRecord, versions: Sequence[WorkflowVersion], target: WorkflowVersion
    ) -> WorkflowRecord:
        """Return `record` with the prompt of `target` confirmed. An unconfirmed new prompt stays in the draft."""
        snapshot = self._snapshots.get_record(str(target.number), record.id)
        if snapshot is None or record.confirmed is None or snapshot.text == record.confirmed.task.prompt:
            return record
        self.preserve_task_prompt(record, versions, snapshot.text)
        has_unconfirmed_prompt = record.draft.task.prompt != record.confirmed.task.prompt
        draft = record.draft if has_unconfirmed_prompt else _apply_snapshot(record.draft, snapshot)
        return record.copy_with(draft=draft, confirmed=_apply_snapshot(record.confirmed, snapshot))


def _apply_snapshot(definition: WorkflowDefinition, snapshot: TaskPromptSnapshot) -> WorkflowDefinition:
    task = definition.task.copy_with(prompt=snapshot.text)
    return definition.copy_with(task=task, risk_accepted_by=snapshot.risk_accepted_by)
