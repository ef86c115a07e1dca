"""Creating, revising, confirming and deleting workflows."""

import logging
from collections.abc import Callable
from typing import Any

from tunewell.core.clock import get_utc_now
from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.core.formatting import format_count
from tunewell.core.ids import generate_id
from tunewell.datasets.hashing import compute_input_hash
from tunewell.safety.approvals import ApprovalQueue, validate_actor
from tunewell.safety.risk_keywords import describe_high_stakes
from tunewell.storage import Database
from tunewell.versioning.definition import WorkflowDefinition, WorkflowRecord
from tunewell.versioning.erasure import ErasureService
from tunewell.versioning.repository import WorkflowRepository
from tunewell.versioning.request_cancellation import cancel_workflow_requests
from tunewell.versioning.summary import WorkflowSummary
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import Candidate
lazy from tunewell.versioning.builder import ResolvedWorkflow

_MAX_PROPOSAL_COUNT = 10

_logger = logging.getLogger(__name__)


class WorkflowService:
    """Creates, revises and confirms workflows.

    Each change is one transaction, with an audit log entry. A `name` parameter takes a workflow's name or id.
    """

    def __init__(
        self,
        database: Database,
        repository: WorkflowRepository,
        version_service: VersionService,
        approval_queue: ApprovalQueue,
    ) -> None:
        self._database = database
        self._version_service = version_service
        self._approval_queue = approval_queue
        self.repository = repository
        self.erasure = ErasureService(database, approval_queue)

    def list_summaries(self) -> list[WorkflowSummary]:
        """Return a summary of every workflow, including those that need an uninstalled extension."""
        return self.repository.list_summaries()

    def list_workflows(self) -> list[WorkflowRecord]:
        """Return the workflows whose extensions are all installed."""
        return self.repository.list_workflows()

    def find_workflow(self, name: str) -> WorkflowRecord | None:
        return self.repository.find_workflow(name)

    def get_workflow(self, name: str) -> WorkflowRecord:
        """Return the workflow `name`. Raises `NotFoundError` or `MissingExtensionError`."""
        return self.repository.get_workflow(name)

    def create_workflow(
        self, name: str, resolved_workflow: ResolvedWorkflow, *, replace: bool = False
    ) -> WorkflowRecord:
        """Store `resolved_workflow` as an unconfirmed workflow.

        With `replace`, an existing workflow of that name takes it as its draft, and keeps its versions and rounds.
        """
        definition = resolved_workflow.build_definition()
        with self._database.open_transaction():
            existing_record = self.find_workflow(name) if replace else None
            workflow_id = existing_record.id if existing_record else generate_id()
            for dataset in (
                resolved_workflow.held_out_set,
                resolved_workflow.train_set,
                resolved_workflow.prompt_examples,
            ):
                if dataset is not None:
                    self.repository.datasets.save_dataset(workflow_id, dataset)
            if existing_record is None:
                record = WorkflowRecord(id=workflow_id, name=name, created=get_utc_now(), draft=definition)
                return self.add_workflow(record)
            self._record_used_train_hashes(existing_record, resolved_workflow)
            return self.revise_definition(
                workflow_id, lambda draft: definition.copy_with(risk_accepted_by=draft.risk_accepted_by)
            )

    def add_workflow(self, record: WorkflowRecord) -> WorkflowRecord:
        """Store a new `record` whose datasets are stored already. Its name must be valid and unused."""
        with self._database.open_transaction():
            record = record.copy_with(name=self.repository.validate_name(record.name))
            draft = record.draft
            sizes = f"{draft.train.count:,} practice and {format_count(draft.held_out.count, 'held-out example')}"
            self.repository.log_event(record, f"Created “{record.name}” with {sizes}.", workflow=draft.digest)
            return self.repository.save_workflow(record)

    def revise_definition(
        self, name: str, change: Callable[[WorkflowDefinition], WorkflowDefinition], description: str = "the workflow"
    ) -> WorkflowRecord:
        """Replace the draft with `change(draft)`. `description` names the changed part in the audit log.

        The change needs a new confirmation. Until then the active version runs as last confirmed.
        """
        with self._database.open_transaction():
            record = self.get_workflow(name)
            draft = change(record.draft)
            if draft != record.draft:
                record = self._replace_draft(record, draft, description)
            self.repository.datasets.delete_unreferenced_datasets(record)
            return record

    def confirm_workflow(
        self, name: str, actor: str, *, accept_risky: bool | str = False, expected_digest: str | None = None
    ) -> WorkflowRecord:
        """Confirm the draft, which approves its baseline version.

        `accept_risky` accepts a high-stakes task prompt; a string names who accepts it, if that is not `actor`.
        `expected_digest` is the digest of the draft that the user read: a mismatch raises `InvalidStateError`.
        """
        actor = validate_actor(actor)
        with self._database.open_transaction():
            record = self.get_workflow(name)
            definition = record.draft
            if expected_digest not in (None, definition.digest):
                raise InvalidStateError(
                    "The workflow changed while you were reading it. Look again before confirming.",
                    code="workflow_digest_mismatch",
                    expected_digest=expected_digest,
                    actual_digest=definition.digest,
                )
            if accept_risky and describe_high_stakes(definition.task.prompt):
                acceptor = validate_actor(accept_risky) if isinstance(accept_risky, str) else actor
                definition = definition.copy_with(risk_accepted_by=definition.risk_accepted_by or acceptor)
            if definition == record.confirmed:
                return record
            self._confirm_definition(record, definition, actor)
            return self.get_workflow(record.id)

    def rename_workflow(self, name: str, new_name: str) -> WorkflowRecord:
        with self._database.open_transaction():
            record = self.get_workflow(name)
            new_name = self.repository.validate_name(new_name, record.id)
            self.repository.log_event(record, f"Renamed “{record.name}” to “{new_name}”.")
            return self.repository.save_workflow(record.copy_with(name=new_name))

    def update_user_rules(self, name: str, update: Callable[[tuple[str, ...]], tuple[str, ...]]) -> WorkflowRecord:
        """Replace the user's rules with `update(rules)`, less blank and repeated ones."""
        with self._database.open_transaction():
            record = self.get_workflow(name)
            stripped_rules = (rule.strip() for rule in update(record.user_rules))
            rules = tuple(dict.fromkeys(rule for rule in stripped_rules if rule))
            self.repository.log_event(record, f"“{record.name}” has {format_count(len(rules), 'taught rule')} to try.")
            return self.repository.save_workflow(record.copy_with(user_rules=rules))

    def propose_candidate(self, name: str, candidate: Candidate) -> WorkflowRecord:
        """Queue `candidate` for the next round. Past `_MAX_PROPOSAL_COUNT`, the oldest proposal is dropped."""
        with self._database.open_transaction():
            record = self.get_workflow(name)
            others = [proposal for proposal in record.proposals if proposal.config != candidate.config]
            proposals = (*others, candidate)[-_MAX_PROPOSAL_COUNT:]
            summary = f"A candidate was proposed for “{record.name}”."
            self.repository.log_event(record, summary, candidate=candidate.config.digest)
            return self.repository.save_workflow(record.copy_with(proposals=proposals))

    def update_review_policy(self, name: str, summary: str, actor: str = "", **changes: Any) -> WorkflowRecord:
        """Set the `ReviewPolicy` fields in `changes`, and write `summary` to the audit log."""
        with self._database.open_transaction():
            record = self.get_workflow(name)
            review_policy = record.review_policy.copy_with(**changes)
            self.repository.log_event(record, summary, actor, oversight=review_policy)
            return self.repository.save_workflow(record.copy_with(review_policy=review_policy))

    def delete_workflow(self, name: str, actor: str = "") -> None:
        """Erase the workflow, its examples and its cached completions, even if an extension is missing.

        Its audit log entries and its held-out tests are kept.
        """
        summary = self.repository.get_summary(name)
        with self.repository.locks.lock_all_activities(summary), self.erasure.erase_workflow(summary.id):
            cancel_workflow_requests(self._approval_queue, summary.id, "The workflow was deleted.", kinds=None)
            self.repository.log_event(summary, f"Deleted “{summary.name}”.", actor)
        _logger.info("Deleted workflow %s.", summary.id)

    def _record_used_train_hashes(self, record: WorkflowRecord, replacement: ResolvedWorkflow) -> None:
        """Store the hashes of the train inputs of `record`, none of which `replacement` may hold out."""
        used_hashes = self.repository.get_used_train_hashes(record)
        if any(compute_input_hash(example.input) in used_hashes for example in replacement.split.held_out):
            raise InvalidInputError(
                f"An example that has been in the train set of “{record.name}” cannot be held out.",
                code="train_example_held_out",
                workflow_name=record.name,
            )
        self.repository.save_workflow(record.copy_with(used_train_hashes=tuple(sorted(used_hashes))))

    def _replace_draft(self, record: WorkflowRecord, draft: WorkflowDefinition, description: str) -> WorkflowRecord:
        self.repository.locks.raise_if_tuning(record)
        if record.confirmed is not None:
            _raise_if_task_type_changed(record.confirmed, draft)
        if draft.task.prompt != record.draft.task.prompt:
            draft = draft.copy_with(risk_accepted_by=None)
        cancel_workflow_requests(self._approval_queue, record.id, "The workflow was changed.")
        self.repository.log_event(
            record,
            f"Changed {description} of “{record.name}”.",
            workflow=draft.digest,
            practice=draft.train.digest,
            held_out=draft.held_out.digest,
        )
        return self.repository.save_workflow(record.copy_with(draft=draft))

    def _confirm_definition(self, record: WorkflowRecord, definition: WorkflowDefinition, actor: str) -> None:
        self.repository.locks.raise_if_tuning(record)
        cancel_workflow_requests(self._approval_queue, record.id, "The workflow was confirmed anew.")
        baseline = self._version_service.approve_baseline(record, definition, actor)
        self.repository.log_event(
            record,
            f"Confirmed “{record.name}”.",
            actor,
            workflow=definition.digest,
            risk_accepted_by=definition.risk_accepted_by,
        )
        updated_record = record.copy_with(
            draft=definition,
            confirmed=definition,
            confirmed_by=actor,
            active_version=baseline.number if record.active_version is None else record.active_version,
            baseline_revision=record.baseline_revision + 1,
        )
        self.repository.save_workflow(updated_record)

        # A new model or task prompt replaces an active baseline version, but never a tuned one.
        previous_task = (record.confirmed or definition).task
        has_new_model = previous_task.models[0] != baseline.config.model
        has_new_prompt = previous_task.prompt != definition.task.prompt
        if has_new_model or has_new_prompt:
            active_version = self._version_service.get_version(updated_record)
            if active_version.is_baseline and active_version.number != baseline.number:
                self._version_service.activate_version(updated_record, baseline, actor)


def _raise_if_task_type_changed(confirmed: WorkflowDefinition, draft: WorkflowDefinition) -> None:
    confirmed_type = confirmed.task.task_type.name
    requested_type = draft.task.task_type.name
    if requested_type != confirmed_type:
        raise InvalidInputError(
            f"The task type cannot change once it is confirmed: it is {confirmed_type}, got {requested_type}. "
            "Create a new workflow.",
            code="task_type_changed",
            confirmed_type=confirmed_type,
            requested_type=requested_type,
        )
