"""Data updates: the active config, refitted on new or corrected examples. An update claims no gain."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from tunewell.core.errors import InvalidStateError
from tunewell.core.jobs import Job, ProgressEvent
from tunewell.core.text import normalize_text
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.example import Example
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.train_set import TrainSet
from tunewell.evaluation.held_out_measurement import BoundConfig, HeldOutMeasurement
from tunewell.learning.pool_service import PoolService
from tunewell.learning.update_screening import screen_examples
from tunewell.learning.update_sources import AdditionLoader, Additions
from tunewell.safety.approvals import ApprovalQueue
from tunewell.safety.authorization import Authorizer
from tunewell.serving.review_service import ReviewService
from tunewell.serving.spot_checks import SpotCheckRepository
from tunewell.storage import Database
from tunewell.storage.audit_log import AuditLog
from tunewell.tuning.round_repository import RoundRepository
from tunewell.tuning.version_accuracy import find_version_accuracy
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.catalog_revision import CatalogChange, validate_catalog_use
from tunewell.versioning.dataset_repository import build_dataset_ref
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.example_service import DatasetRevision, ExampleService, raise_if_defined_in_python
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.run_authorization import authorize_run
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version import WorkflowVersion
from tunewell.versioning.version_service import VersionService
lazy from tunewell.datasets.catalog_loading import load_catalog_file
lazy from tunewell.datasets.loading import TableReadOptions
lazy from tunewell.evaluation.train_evaluator import TrainEvaluator
lazy from tunewell.learning.data_update import DataUpdate

_REGRESSION_REASON = "It does worse on the held-out examples, and that is unlikely to be luck."
_CATALOG_REASON = "The new catalogue invalidates {count:,} of your examples. Check that it is the whole catalogue."
_MAX_REMOVED_FRACTION = 0.25

_logger = logging.getLogger(__name__)


class PendingChanges(NamedTuple):
    """What the next data update would learn from."""

    label_count: int
    has_example_changes: bool

    @property
    def is_empty(self) -> bool:
        return not self.label_count and not self.has_example_changes


@dataclass(frozen=True, kw_only=True)
class DataUpdateService:
    """Prepares an update in memory, and applies it in one transaction once it is approved."""

    database: Database
    workflow_service: WorkflowService
    version_service: VersionService
    example_service: ExampleService
    pipeline_factory: PipelineFactory
    calibration_repository: CalibrationRepository
    spot_check_repository: SpotCheckRepository
    review_service: ReviewService
    round_repository: RoundRepository
    audit_log: AuditLog
    addition_loader: AdditionLoader
    pool_service: PoolService
    authorizer: Authorizer
    approval_queue: ApprovalQueue

    def get_pending_changes(self, record: WorkflowRecord) -> PendingChanges:
        version = self._find_tuned_version(record)
        train_set_digest = record.draft.build_baseline_config().train_set_digest
        is_outdated = version is not None and version.config.train_set_digest != train_set_digest
        label_count = len(self.addition_loader.list_pending_rows(record))
        return PendingChanges(label_count, is_outdated or record.has_only_example_changes)

    def preview_revision(self, record: WorkflowRecord) -> DatasetRevision:
        """Return the datasets as they would be with the pending human labels."""
        return self._prepare_revision(record, Additions(pending_rows=self.addition_loader.list_pending_rows(record)))

    def prepare_update(
        self,
        name: str,
        job: Job,
        path: Path | None,
        read_options: TableReadOptions,
        examples: Sequence[Example],
        excluded_inputs: Collection[str],
        catalog_path: Path | None = None,
    ) -> DataUpdate:
        """Merge the additions into the draft's examples and, if a tuned version is active, refit and measure it."""
        record = self.workflow_service.get_workflow(name)
        self.workflow_service.repository.locks.raise_if_tuning(record)
        if record.confirmed is not None and not record.has_only_example_changes:
            record.get_confirmed_definition(require_current=True)
        catalog_change = self._load_catalog_change(record, catalog_path) if catalog_path else None
        catalog = catalog_change.catalog if catalog_change else None
        for example in examples:
            self.example_service.validate_example(record, example, catalog)
        task_type = record.draft.task.task_type
        version = self._find_tuned_version(record)
        previous_set = self._load_previous_train_set(record, version)
        known_labels = task_type.get_labels(previous_set.examples)
        additions = self.addition_loader.load_additions(
            record, known_labels, path, read_options, examples, excluded_inputs
        )
        revision = self._prepare_revision(record, additions, catalog)
        train_set = self._select_config_train_set(revision)

        previous_examples = {*previous_set.examples, *self._load_previous_held_out(record)}
        previous_inputs = {normalize_text(example.input) for example in previous_examples}
        all_examples = [*train_set.examples, *revision.held_out_set.examples]
        changed_examples = [example for example in all_examples if example not in previous_examples]
        corrected_count = sum(normalize_text(example.input) in previous_inputs for example in changed_examples)
        labels = task_type.get_labels(train_set.examples) if task_type.has_label_targets else set()
        update = DataUpdate(
            additions=additions,
            revision=revision,
            added_count=len(changed_examples) - corrected_count,
            corrected_count=corrected_count,
            removed_count=len(previous_inputs.difference(normalize_text(example.input) for example in all_examples)),
            new_labels=sorted(labels - known_labels, key=normalize_text),
            catalog_change=catalog_change,
        )
        if catalog_change and update.removed_count > _MAX_REMOVED_FRACTION * len(previous_inputs):
            update = replace(update, harm_reason=_CATALOG_REASON.format(count=update.removed_count))
        digest = record.draft.prompt_examples_digest or build_dataset_ref(train_set, "").digest
        if version is None or version.config.train_set_digest == digest:
            return update
        update = replace(update, config=version.config.copy_with(train_set_digest=digest))
        new_examples = [example for example in train_set.examples if example not in previous_examples]
        return self._measure_update(update, version, train_set, new_examples, job)

    def request_update(self, update: DataUpdate, job: Job, default_actor: str, *, accept_harmful: bool) -> int | None:
        """Apply `update`, after waiting for approval if it creates a version. Return the active version's number."""
        if not accept_harmful:
            update.raise_if_harmful()
        if not update.creates_version:
            return self._apply_update(update, default_actor)
        self._raise_if_outdated(update)
        decision = self.authorizer.authorize_action(update.build_authorization_request, job)
        return self._apply_update(update, decision.actor)

    def approve_update(self, update: DataUpdate, actor: str, *, accept_harmful: bool) -> int | None:
        """Approve and apply `update` on behalf of `actor`. Return the active version's number."""
        if not accept_harmful:
            update.raise_if_harmful()
        with self.database.open_transaction():
            if update.creates_version:
                prompt = self.authorizer.build_approval_prompt(update.build_authorization_request())
                assert prompt is not None, "An activation always needs approval."
                request = self.approval_queue.create_request(prompt)
                self.approval_queue.approve_request(request.id, actor)
                self.approval_queue.consume_approval(request.id, request.digest)
            return self._apply_update(update, actor)

    def _load_catalog_change(self, record: WorkflowRecord, path: Path) -> CatalogChange | None:
        """Return None if the table at `path` has the entries of the current catalog."""
        validate_catalog_use(record.draft.task.task_type, has_catalog=True)
        train_set = self.example_service.get_train_set(record)
        previous = train_set.catalog
        assert previous is not None
        answers = [example.expected for example in train_set.examples]
        catalog = load_catalog_file(path, answers, previous.header.columns[previous.header.id_index])
        return None if catalog == previous else CatalogChange.from_catalogs(previous, catalog)

    def _find_tuned_version(self, record: WorkflowRecord) -> WorkflowVersion | None:
        if record.active_version is None:
            return None
        version = self.version_service.get_version(record)
        return None if version.is_baseline else version

    def _load_previous_train_set(self, record: WorkflowRecord, version: WorkflowVersion | None) -> TrainSet:
        config = version.config if version else (record.confirmed or record.draft).build_baseline_config()
        return self.workflow_service.repository.datasets.get_train_set(record.id, config.train_set_digest)

    def _load_previous_held_out(self, record: WorkflowRecord) -> Sequence[Example]:
        digest = (record.confirmed or record.draft).held_out.digest
        return self.workflow_service.repository.datasets.get_held_out_set(record.id, digest).examples

    def _select_config_train_set(self, revision: DatasetRevision) -> TrainSet:
        record = revision.record
        if digest := record.draft.prompt_examples_digest:
            return self.workflow_service.repository.datasets.get_train_set(record.id, digest)
        return revision.train_set

    def _prepare_revision(
        self, record: WorkflowRecord, additions: Additions, catalog: Catalog | None = None
    ) -> DatasetRevision:
        split = additions.build_split()
        if not split.train and not split.held_out and catalog is None:
            return self.example_service.load_revision(record)
        raise_if_defined_in_python(record)
        revision = self.example_service.prepare_revision(record, split, additions.source, catalog=catalog)
        train_hashes = frozenset(compute_input_hash(example.input) for example in split.train)
        # Correcting an existing example does not change how that example was drawn.
        random_hashes = additions.compute_random_hashes() | self.spot_check_repository.get_example_hashes(record)
        train_set = revision.train_set
        if train_set.examples != self.example_service.get_train_set(record).examples:
            labeled_examples = [*train_set.examples, *revision.held_out_set.examples]
            train_set = train_set.copy_with(unlabeled=self.pool_service.sample_inputs(record, labeled_examples))
        return replace(
            revision, train_set=train_set, corrected_hashes=train_hashes, non_random_hashes=train_hashes - random_hashes
        )

    def _measure_update(
        self,
        update: DataUpdate,
        version: WorkflowVersion,
        train_set: TrainSet,
        new_examples: Sequence[Example],
        job: Job,
    ) -> DataUpdate:
        record = update.record
        if not train_set.examples:
            raise InvalidStateError(
                f"“{record.name}” has no practice examples left to learn from.",
                code="train_set_empty",
                name=record.name,
            )
        config = update.config
        assert config is not None
        authorize_run(self.authorizer, record, f"Refit “{record.name}” on its new examples.", job, [config])
        job.report_event(ProgressEvent(message="Learning from your examples"))
        before = BoundConfig(self.pipeline_factory.get_pipeline(record), version.config)
        after = BoundConfig(self.pipeline_factory.create_preview_pipeline(record, train_set), config)
        evaluator = TrainEvaluator(after.pipeline, config.train_set_digest, job)
        evaluator.evaluate_sample(config)
        measurement = HeldOutMeasurement(update.revision.held_out_set, config)
        held_out = measurement.compare_configs(before, after, job)
        non_random_hashes = update.revision.non_random_hashes.union(record.non_random_hashes)
        screening = screen_examples(before, new_examples, job)
        harm_reason = _REGRESSION_REASON if held_out and held_out.is_regression else screening.harm_reason
        stored_accuracy = find_version_accuracy(version, self.round_repository.list_rounds(record))
        return replace(
            update,
            stored_score=stored_accuracy.score if stored_accuracy else None,
            label_changes=self._list_label_changes(record, version),
            calibration=measurement.build_calibration(evaluator, config, non_random_hashes),
            held_out=held_out,
            harm_reason=update.harm_reason or harm_reason,
            suspects=screening.suspects,
        )

    def _list_label_changes(self, record: WorkflowRecord, version: WorkflowVersion) -> list[str]:
        """Return the summaries of the renames and merges since `version` was approved, oldest first."""
        entries = self.audit_log.search_entries(subject=record.id)
        recent_entries = takewhile(lambda entry: entry.timestamp > version.approved_at, entries)
        return [entry.summary for entry in recent_entries if entry.details.get("is_label_change")][::-1]

    def _raise_if_outdated(self, update: DataUpdate) -> None:
        record = self.workflow_service.get_workflow(update.record.id)
        self.workflow_service.repository.locks.raise_if_tuning(record)
        is_same_state = (record.draft, record.baseline_revision) == (
            update.record.draft,
            update.record.baseline_revision,
        )
        if not is_same_state or not set(update.additions.pending_rows) <= set(
            self.addition_loader.list_pending_rows(record)
        ):
            raise InvalidStateError(
                f"“{record.name}” or its corrections changed in the meantime, so nothing was learned. Try again.",
                code="data_update_outdated",
                workflow_name=record.name,
            )

    def _apply_update(self, update: DataUpdate, actor: str) -> int | None:
        """Store the examples, confirm them if the workflow was confirmed, and activate the refitted config."""
        workflow_id = update.record.id
        with self.database.open_transaction():
            self._raise_if_outdated(update)
            self._adopt_rows(update)
            if not update.record.draft.python_digest:
                self.example_service.save_revision(update.revision)
            if update.record.confirmed is not None:
                self.workflow_service.confirm_workflow(workflow_id, actor)
            record = self.workflow_service.get_workflow(workflow_id)
            if update.config is None or update.calibration is None:
                return record.active_version
            round_number = self.version_service.get_version(record).round_number
            assert round_number is not None
            self.calibration_repository.replace_calibration(record, update.config, update.calibration, Job())
            version = self.version_service.activate_config(
                record, update.config, actor, round_number, update.build_summary()
            )
        _logger.info("Applied a data update to workflow %s as version %d.", workflow_id, version.number)
        return version.number

    def _adopt_rows(self, update: DataUpdate) -> None:
        """Mark the human labels as adopted, and store those from a file on their rows."""
        label_repository = self.addition_loader.label_repository
        label_repository.mark_adopted(update.additions.select_adopted_rows())
        edits = update.additions.row_edits
        # Only the wrong rows of an export are edited. Counting those as spot checks would bias the monitor.
        for run_id in {edit.row.run_id for edit in edits if not edit.is_blind}:
            self.spot_check_repository.end_pending_checks(run_id)
        examples = [*update.revision.train_set.examples, *update.revision.held_out_set.examples]
        targets = {normalize_text(example.input): example.expected for example in examples}
        first_sequence = self.review_service.get_last_sequence(update.record.id) + 1
        for sequence, edit in enumerate(edits, first_sequence):
            label = targets.get(normalize_text(edit.row.input), edit.label)
            label_repository.save_label(edit.row, label, sequence, is_adopted=True)
