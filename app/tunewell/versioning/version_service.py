"""Creating, activating and rolling back the versions of a workflow."""

import logging

from tunewell.core.clock import get_utc_now
from tunewell.core.errors import InvalidStateError, NotFoundError
from tunewell.core.formatting import format_count
from tunewell.safety.approvals import ApprovalQueue, validate_actor
from tunewell.storage import Database
from tunewell.versioning.definition import WorkflowDefinition, WorkflowRecord
from tunewell.versioning.prompt_history import TaskPromptHistory
from tunewell.versioning.repository import WorkflowRepository
from tunewell.versioning.request_cancellation import cancel_workflow_requests
from tunewell.versioning.version import DataUpdateSummary, WorkflowVersion
from tunewell.workflows.config import PipelineConfig

_logger = logging.getLogger(__name__)


class VersionService:
    """The only class that changes a confirmed workflow's active version."""

    def __init__(self, database: Database, repository: WorkflowRepository, approval_queue: ApprovalQueue) -> None:
        self._database = database
        self._repository = repository
        self._approval_queue = approval_queue
        self.prompt_history = TaskPromptHistory(database)

    def list_versions(self, record: WorkflowRecord) -> list[WorkflowVersion]:
        """Return the approved versions of `record`, ordered by number."""
        return self._repository.list_versions(record)

    def get_version(self, record: WorkflowRecord, number: int | None = None) -> WorkflowVersion:
        """Return version `number`, by default the active one. The workflow must have been confirmed."""
        record.get_confirmed_definition()
        if number is None:
            number = record.active_version
        assert number is not None  # The first confirmation activates version 0.
        version = self._repository.find_version(record, number)
        if version is None:
            raise NotFoundError(
                f"“{record.name}” has no approved version {number}.",
                code="version_not_found",
                workflow_name=record.name,
                number=number,
            )
        return version

    def list_lineage(self, record: WorkflowRecord) -> list[WorkflowVersion]:
        """Return the active version, followed by the versions from which data updates derived it."""
        return self._repository.list_lineage(record, record.active_version)

    def approve_baseline(self, record: WorkflowRecord, definition: WorkflowDefinition, actor: str) -> WorkflowVersion:
        """Store the baseline version of `definition`, which is about to be confirmed, without activating it.

        There is one baseline version per model and task prompt. Confirming any other change updates its examples.
        """
        versions = self.list_versions(record)
        config = definition.build_baseline_config()
        number = versions[-1].number + 1 if versions else 0
        replaced_version = record.active_version
        for version in versions:
            if version.number < record.min_compatible_version:
                continue
            has_same_prompt = self.prompt_history.get_task_prompt(record, version) == definition.task.prompt
            if version.is_baseline and version.config.model == config.model and has_same_prompt:
                number = version.number
                replaced_version = version.replaced_version
        self.prompt_history.preserve_task_prompt(record, versions, definition.task.prompt)
        baseline = WorkflowVersion(
            number=number,
            config=config,
            approved_by=actor,
            approved_at=get_utc_now(),
            workflow_digest=definition.digest,
            replaced_version=replaced_version,
        )
        return self._repository.save_version(record, baseline)

    def activate_config(
        self,
        record: WorkflowRecord,
        config: PipelineConfig,
        actor: str,
        round_number: int,
        data_update: DataUpdateSummary | None = None,
    ) -> WorkflowVersion:
        """Store `config` as a new version and activate it. The caller must hold an approved request."""
        self._repository.locks.raise_if_tuning(record)
        version = WorkflowVersion(
            number=self.list_versions(record)[-1].number + 1,
            config=config,
            approved_by=actor,
            approved_at=get_utc_now(),
            workflow_digest=record.draft.digest,
            round_number=round_number,
            replaced_version=record.active_version,
            data_update=data_update,
        )
        self._repository.save_version(record, version)
        self.activate_version(record, version, actor)
        return version

    def activate_version(self, record: WorkflowRecord, version: WorkflowVersion, actor: str) -> None:
        """Activate the stored `version`, which `actor` has just approved."""
        self._set_active_version(record, version, actor, f"Activated version {version.number} of “{record.name}”.")

    def get_rollback_target(self, record: WorkflowRecord, target_number: int | None = None) -> WorkflowVersion:
        """Return version `target_number`, by default the one that the active version replaced.

        Raises `InvalidStateError` if a rollback would change nothing, or if the target has no examples left.
        """
        if target_number is None:
            target_number = self.get_version(record).replaced_version
        target = self.get_version(record, target_number)
        is_active = target.number == record.active_version
        if target_number is None or (is_active and not self._has_different_prompt(record, target)):
            raise InvalidStateError(
                f"Version {record.active_version} is already active, so there is nothing to go back to.",
                code="no_rollback_target",
                number=record.active_version,
            )
        if target.number < record.min_compatible_version:
            raise InvalidStateError(
                f"Version {target.number} was approved for another task type.",
                code="version_has_other_task_type",
                number=target.number,
            )
        if self.has_lost_all_examples(record, target):
            raise InvalidStateError(
                f"Version {target.number} cannot answer, because all its examples were deleted.",
                code="version_has_no_examples",
                number=target.number,
            )
        return target

    def roll_back_version(
        self, name: str, actor: str, target_number: int | None = None, reason: str = "", *, is_automatic: bool = False
    ) -> WorkflowVersion:
        """Activate the rollback target, and restore its task prompt.

        During a round this raises `InvalidStateError`, unless `is_automatic` is set.
        """
        with self._database.open_transaction():
            record = self._repository.get_workflow(name)
            target = self.get_rollback_target(record, target_number)
            if not is_automatic:
                self._repository.locks.raise_if_tuning(record)
            record = self.prompt_history.restore_task_prompt(record, self.list_versions(record), target)
            summary = f"Went back to version {target.number} of “{record.name}”. {reason}".strip()
            self._set_active_version(record, target, validate_actor(actor), summary)
            return target

    def has_lost_all_examples(self, record: WorkflowRecord, version: WorkflowVersion) -> bool:
        """Return whether `version` needs train examples, and all of them have been erased."""
        if not version.config.required_encoders:
            return False
        return self._repository.datasets.count_examples(record.id, version.config.train_set_digest) == 0

    def describe_deletions(self, record: WorkflowRecord, version: WorkflowVersion) -> str:
        """Return a sentence on the examples erased from `version` since its approval, or an empty string."""
        deleted_count = self._repository.datasets.count_deleted_examples(record.id, version.config.train_set_digest)
        if not deleted_count:
            return ""
        return f"{format_count(deleted_count, 'example')} deleted since approval."

    def describe_prompt_change(self, record: WorkflowRecord, version: WorkflowVersion) -> str:
        """Return a sentence on the task prompt that a rollback to `version` restores, or an empty string."""
        if not self._has_different_prompt(record, version):
            return ""
        task_prompt = self.prompt_history.get_task_prompt(record, version)
        return f"The task is worded as it was for version {version.number}: “{task_prompt}”"

    def _has_different_prompt(self, record: WorkflowRecord, version: WorkflowVersion) -> bool:
        if record.confirmed is None:
            return False
        return self.prompt_history.get_task_prompt(record, version) != record.confirmed.task.prompt

    def _list_distrusted_versions(self, record: WorkflowRecord, new_version: WorkflowVersion) -> tuple[int, ...]:
        """Return the value of `distrusted_versions` once `new_version` is active."""
        active_number = record.active_version or 0
        distrusted_versions = set(record.distrusted_versions)
        # A version with a higher number than the active one has been rolled back.
        distrusted_versions.update(
            version.number for version in self.list_versions(record) if version.number > active_number
        )
        if record.review_policy.tier == "check-all":
            distrusted_versions.add(active_number)
        distrusted_versions.discard(new_version.number)
        return tuple(sorted(distrusted_versions))

    def _set_active_version(self, record: WorkflowRecord, version: WorkflowVersion, actor: str, summary: str) -> None:
        cancel_workflow_requests(self._approval_queue, record.id, "The active version was changed.")
        self._repository.log_event(
            record, summary, actor, version=version.number, recipe=version.config.digest, round=version.round_number
        )
        # A tier applies to one version, so a switch resets it. A rollback does not clear an alarm, however.
        review_policy = record.review_policy
        is_rollback = version.number <= (record.active_version or 0)
        was_fully_reviewed = review_policy.tier == "check-all"
        is_fully_reviewed = is_rollback and was_fully_reviewed
        if record.draft.task.task_type.starts_fully_reviewed:
            is_fully_reviewed = was_fully_reviewed or version.data_update is None
        review_policy = review_policy.copy_with(tier="check-all" if is_fully_reviewed else "check-unsure")
        updated_record = record.copy_with(
            active_version=version.number,
            baseline_revision=record.baseline_revision + 1,
            distrusted_versions=self._list_distrusted_versions(record, version),
            review_policy=review_policy,
        )
        self._repository.save_workflow(updated_record)
        _logger.info("Activated version %d of workflow %s.", version.number, record.id)
