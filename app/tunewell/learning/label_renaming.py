"""Renaming and merging labels in everything that a workflow has stored. No held-out example is opened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from pydantic_core import to_json

from tunewell.core.errors import InvalidStateError
from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.held_out import HeldOutSet
from tunewell.datasets.train_set import TrainSet
from tunewell.evaluation.calibration import Calibration
from tunewell.learning.label_service import LabelService, validate_label
from tunewell.parsing.labels import find_labels
from tunewell.safety.approvals import ApprovalQueue, validate_actor
from tunewell.serving.batch_run import BatchRun
from tunewell.serving.spot_checks import SpotCheckRepository
from tunewell.storage import Database
from tunewell.storage.cell_journal import CellChange, revert_cells, rewrite_cells
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.example_service import DatasetRevision
from tunewell.versioning.repository import WorkflowRepository
from tunewell.versioning.request_cancellation import cancel_workflow_requests
from tunewell.versioning.version import WorkflowVersion
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.prediction import Prediction

_DATASET_TABLES = ("practice_sets", "held_out_sets")


@dataclass(frozen=True, kw_only=True)
class LabelRename:
    """A completed rename, with what is needed to undo it."""

    workflow_id: str
    old_label: str
    new_label: str
    is_merge: bool
    changes: Sequence[CellChange]
    marked_labels: tuple[str, ...]
    """Those from before the rename."""
    previous_revision: DatasetRevision
    """The datasets of the draft before the rename."""


class _LabelMapping:
    """Replaces one label in each kind of stored value."""

    def __init__(self, old_label: str, new_label: str, task_prompt: str) -> None:
        self.old_label = old_label
        self.new_label = new_label
        self._task_prompt = task_prompt
        old_key = normalize_text(old_label)
        self.map_label = cache(lambda label: new_label if normalize_text(label) == old_key else label)

    def map_labels(self, labels: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.map_label, labels)))

    def map_examples(self, examples: Sequence[Example]) -> tuple[Example, ...]:
        return tuple(Example(input=example.input, expected=self.map_label(example.expected)) for example in examples)

    def map_train_set(self, train_set: TrainSet) -> TrainSet:
        descriptions: dict[str, str] = {}
        for stored_label, text in train_set.descriptions.items():
            label = self.map_label(stored_label)
            descriptions[label] = f"{descriptions.get(label, '')} {text}".strip()
        return train_set.copy_with(examples=self.map_examples(train_set.examples), descriptions=descriptions)

    def map_held_out_set(self, held_out_set: HeldOutSet) -> HeldOutSet:
        return HeldOutSet(examples=self.map_examples(held_out_set.examples))

    def map_config(self, config: PipelineConfig) -> PipelineConfig:
        """Map the boosted labels. Prose that mentions the old label is not edited, and gets a hint instead."""
        if cascade := config.cascade:
            config = config.add_steps(cascade.copy_with(boosted_labels=self.map_labels(cascade.boosted_labels)))
        prose = "\n".join([self._task_prompt, config.instruction, *config.rules])
        if config.uses_llm and find_labels(prose, (self.old_label,)):
            config = config.copy_with(hints=(*config.hints, f"“{self.old_label}” is now called “{self.new_label}”."))
        return config

    def map_version(self, version: WorkflowVersion) -> WorkflowVersion:
        return version.copy_with(config=self.map_config(version.config))

    def map_run(self, run: BatchRun) -> BatchRun:
        return run.copy_with(config=self.map_config(run.config)) if run.config else run

    def map_calibration(self, calibration: Calibration) -> Calibration:
        outcomes = tuple(outcome.map_labels(self.map_label) for outcome in calibration.label_outcomes)
        return calibration.copy_with(label_outcomes=outcomes)

    def map_prediction(self, body: str) -> str:
        if to_json(self.old_label).decode() not in body:
            return body
        prediction = Prediction.model_validate_json(body)
        trace = tuple((step, answer and self.map_label(answer)) for step, answer in prediction.trace)
        text = prediction.text and self.map_label(prediction.text)
        return prediction.copy_with(text=text, trace=trace).model_dump_json(exclude_defaults=True)

    def map_reason(self, reason: str) -> str:
        return reason.replace(f"“{self.old_label}”", f"“{self.new_label}”")


def _map_body[R: FrozenModel](model_class: type[R], transform: Callable[[R], R], body: str) -> str:
    record = model_class.model_validate_json(body)
    mapped_record = transform(record)
    return body if mapped_record == record else mapped_record.model_dump_json()


@dataclass(frozen=True, kw_only=True)
class LabelRenamer:
    """Datasets keep their keys, so every version follows a rename at once and the workflow stays confirmed."""

    database: Database
    workflow_repository: WorkflowRepository
    label_service: LabelService
    calibration_repository: CalibrationRepository
    spot_check_repository: SpotCheckRepository
    approval_queue: ApprovalQueue

    def rename_label(self, name: str, old_label: str, new_label: str, actor: str) -> LabelRename:
        """Rename `old_label`. If `new_label` is another label of the workflow, in any spelling, the two are merged."""
        actor = validate_actor(actor)
        record = self.workflow_repository.get_workflow(name)
        with self.workflow_repository.locks.lock_workflow(record, "answer"), self.database.open_transaction():
            record = self._get_renamable_workflow(record.id)
            old_label = self.label_service.get_label(record, old_label)
            existing_label = self.label_service.find_label(record, new_label)
            is_merge = existing_label not in (None, old_label)
            new_label = existing_label if existing_label and is_merge else validate_label(new_label)
            mapping = _LabelMapping(old_label, new_label, record.draft.task.prompt)
            for version in self.workflow_repository.list_versions(record):
                self.calibration_repository.copy_calibration(record, version.config, mapping.map_config(version.config))
            previous_revision = self.label_service.example_service.load_revision(record)
            rename = LabelRename(
                workflow_id=record.id,
                old_label=old_label,
                new_label=new_label,
                is_merge=is_merge,
                changes=self._rewrite_records(record.id, mapping),
                marked_labels=record.review_policy.marked_labels,
                previous_revision=previous_revision,
            )
            action = f"Merged “{old_label}” into" if is_merge else f"Renamed the label “{old_label}” to"
            summary = f"{action} “{new_label}” in “{record.name}”."
            self._record_change(record, rename, mapping.map_labels(rename.marked_labels), summary, actor)
        return rename

    def undo_rename(self, rename: LabelRename, actor: str) -> None:
        """Undo `rename`. A merge can be undone only while the examples are as it left them."""
        if not rename.is_merge:
            self.rename_label(rename.workflow_id, rename.new_label, rename.old_label, actor)
            return
        record = self.workflow_repository.get_workflow(rename.workflow_id)
        with self.workflow_repository.locks.lock_workflow(record, "answer"), self.database.open_transaction():
            record = self._get_renamable_workflow(record.id)
            example_service = self.label_service.example_service
            current, previous = example_service.load_revision(record), rename.previous_revision
            mapping = _LabelMapping(rename.old_label, rename.new_label, record.draft.task.prompt)
            merged_datasets = mapping.map_train_set(previous.train_set), mapping.map_held_out_set(previous.held_out_set)
            skipped_changes = revert_cells(self.database, rename.changes)
            has_changed_dataset = any(change.table in _DATASET_TABLES for change in skipped_changes)
            if has_changed_dataset or (current.train_set, current.held_out_set) != merged_datasets:
                raise InvalidStateError(
                    "The examples have changed since the labels were merged, so the merge cannot be undone. "
                    "Split the label instead.",
                    code="merge_not_revertible",
                )
            if _get_dataset_digests(record) != _get_dataset_digests(previous.record):
                # A later edit was reverted, which stored the merged datasets under new digests.
                example_service.save_revision(
                    replace(current, train_set=previous.train_set, held_out_set=previous.held_out_set)
                )
                record = self.workflow_repository.get_workflow(record.id)
            summary = f"Undid the merge of “{rename.old_label}” into “{rename.new_label}” in “{record.name}”."
            self._record_change(record, rename, rename.marked_labels, summary, validate_actor(actor))

    def _get_renamable_workflow(self, workflow_id: str) -> WorkflowRecord:
        record = self.workflow_repository.get_workflow(workflow_id)
        self.workflow_repository.locks.raise_if_tuning(record)
        lineage = self.workflow_repository.list_lineage(record, record.active_version)
        if record.draft.python_digest or any(version.config.code for version in lineage):
            raise InvalidStateError(
                f"A program gives the answers or the examples of “{record.name}”, so rename the label there.",
                code="labels_defined_in_code",
                workflow_name=record.name,
            )
        return record

    def _rewrite_records(self, workflow_id: str, mapping: _LabelMapping) -> list[CellChange]:
        transforms: dict[tuple[str, str], Callable[[str], str]] = {
            ("practice_sets", "body"): partial(_map_body, TrainSet, mapping.map_train_set),
            ("held_out_sets", "body"): partial(_map_body, HeldOutSet, mapping.map_held_out_set),
            ("versions", "body"): partial(_map_body, WorkflowVersion, mapping.map_version),
            ("calibrations", "body"): partial(_map_body, Calibration, mapping.map_calibration),
            ("sheet_runs", "body"): partial(_map_body, BatchRun, mapping.map_run),
            ("sheet_rows", "answer"): mapping.map_label,
            ("sheet_rows", "verdict"): mapping.map_label,
            ("sheet_rows", "detail"): mapping.map_prediction,
            ("sheet_rows", "reason"): mapping.map_reason,
            ("spot_checks", "answer"): mapping.map_label,
            ("spot_checks", "verdict"): mapping.map_label,
        }
        return [
            change
            for (table, column), transform in transforms.items()
            for change in rewrite_cells(self.database, table, column, workflow_id, transform)
        ]

    def _record_change(
        self, record: WorkflowRecord, rename: LabelRename, marked_labels: tuple[str, ...], summary: str, actor: str
    ) -> None:
        """Invalidate what was derived from the previous labels, and log the change."""
        if rename.is_merge:
            self.spot_check_repository.clear_scores(record.id, [rename.old_label, rename.new_label])
        cancel_workflow_requests(self.approval_queue, record.id, "A label was changed.")
        self.workflow_repository.log_event(record, summary, actor, is_label_change=True)
        self.workflow_repository.save_workflow(
            record.copy_with(
                baseline_revision=record.baseline_revision + 1,
                review_policy=record.review_policy.copy_with(marked_labels=marked_labels),
            )
        )


def _get_dataset_digests(record: WorkflowRecord) -> tuple[str, str]:
    return record.draft.train.digest, record.draft.held_out.digest
