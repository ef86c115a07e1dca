"""Exporting a workflow to one file, and importing it on another computer."""

import logging
from collections.abc import Callable
from pathlib import Path

from tunewell.core.clock import get_utc_now
from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.core.files import write_atomically
from tunewell.core.formatting import format_count
from tunewell.core.ids import generate_id
from tunewell.core.validation import validate_json_input
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.held_out import HeldOutSet
from tunewell.evaluation.alpha_spending import AlphaSpendingLog
from tunewell.evaluation.review_policy import ReviewPolicy
from tunewell.storage import Database
from tunewell.versioning.archive import ArchivedCatalog, SealedHeldOutSet, WorkflowArchive
from tunewell.versioning.catalog_revision import validate_catalog_use
from tunewell.versioning.dataset_repository import build_train_set
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.splitting import DatasetSplit, validate_user_split
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import Candidate

_MAX_ARCHIVE_BYTES = 500_000_000

_logger = logging.getLogger(__name__)


class WorkflowImportExport:
    """An archive carries the alpha spent on its held-out examples. It carries no confirmation or approval."""

    def __init__(
        self,
        database: Database,
        workflow_service: WorkflowService,
        version_service: VersionService,
        alpha_spending_log: AlphaSpendingLog,
    ) -> None:
        self._database = database
        self._workflow_service = workflow_service
        self._repository = workflow_service.repository
        self._version_service = version_service
        self._alpha_spending_log = alpha_spending_log

    def export_workflow(self, name: str, path: Path) -> None:
        """Write the draft of `name` to `path`. A tuned active version is exported as a candidate."""
        record = self._repository.get_workflow(name)
        if record.draft.python_digest:
            raise InvalidStateError(
                f"A program defines “{record.name}”, so share that program instead.",
                code="python_workflow_not_exportable",
                workflow_name=record.name,
            )
        write_atomically(path, self._build_archive(record).model_dump_json().encode(), is_private=True)
        self._repository.log_event(record, f"Exported “{record.name}” to {path}.")

    def import_workflow(
        self, path: Path, name: str | None = None, on_note: Callable[[str], None] = lambda note: None
    ) -> WorkflowRecord:
        """Store the archive at `path` as a new, unconfirmed workflow, by default under its exported name.

        `on_note` receives a sentence for each way in which the examples differ from those exported.
        """
        archive = _read_archive(path)
        split = _build_split(archive, path.name)
        for note in split.notes:
            on_note(note)
        train_set = build_train_set(split.train, archive.notes).copy_with(descriptions=archive.descriptions)
        validate_catalog_use(archive.definition.task.task_type, has_catalog=archive.catalog is not None)
        if archive.catalog:
            train_set = train_set.attach_catalog(archive.catalog.restore_catalog(path.name))
        held_out_set = HeldOutSet(examples=tuple(split.held_out))
        workflow_id = generate_id()
        datasets = self._repository.datasets
        definition = archive.definition
        with self._database.open_transaction():
            self._alpha_spending_log.import_tests(archive.held_out_tests)
            draft = definition.copy_with(
                train=datasets.save_dataset(workflow_id, train_set, definition.train.source),
                held_out=datasets.save_dataset(workflow_id, held_out_set, definition.held_out.source),
                prompt_examples_digest=None,
                python_digest=None,
                risk_accepted_by=None,
            )
            record = WorkflowRecord(
                id=workflow_id,
                name=name or self._repository.generate_unique_name(archive.name),
                created=get_utc_now(),
                draft=draft,
                user_rules=archive.user_rules,
                proposals=archive.candidates,
                used_train_hashes=archive.used_train_hashes,
                non_random_hashes=archive.non_random_hashes,
                corrected_hashes=archive.corrected_hashes,
                review_policy=ReviewPolicy(marked_labels=archive.marked_labels),
            )
            record = self._workflow_service.add_workflow(record)
        _logger.info("Imported workflow %s from a format %d archive.", workflow_id, archive.format_version)
        return record

    def _build_archive(self, record: WorkflowRecord) -> WorkflowArchive:
        draft = record.draft
        train_set = self._repository.datasets.get_train_set(record.id, draft.train.digest)
        held_out_set = self._repository.datasets.get_held_out_set(record.id, draft.held_out.digest)
        held_out_hashes = [compute_input_hash(example.input) for example in held_out_set.examples]
        candidates = []
        if record.active_version not in (None, 0):
            config = self._version_service.get_version(record).config
            candidates.append(Candidate(config=config, hypothesis="It was active where it came from."))
        return WorkflowArchive(
            format_version=2,
            name=record.name,
            definition=draft.copy_with(risk_accepted_by=None),
            train=train_set.examples,
            sealed_held_out=SealedHeldOutSet.seal_examples(held_out_set),
            notes=train_set.notes,
            user_rules=record.user_rules,
            used_train_hashes=record.used_train_hashes,
            non_random_hashes=record.non_random_hashes,
            corrected_hashes=record.corrected_hashes,
            descriptions=train_set.descriptions,
            catalog=ArchivedCatalog.from_catalog(train_set.catalog) if train_set.catalog else None,
            marked_labels=record.review_policy.marked_labels,
            candidates=tuple(candidates),
            held_out_tests=tuple(self._alpha_spending_log.list_related_tests(held_out_hashes)),
        )


def _read_archive(path: Path) -> WorkflowArchive:
    if path.stat().st_size > _MAX_ARCHIVE_BYTES:
        raise InvalidInputError(
            f"{path.name} is larger than {_MAX_ARCHIVE_BYTES // 10**6} MB, "
            "so it is not a workflow that Tunewell exported.",
            code="archive_too_large",
            file_name=path.name,
        )
    return validate_json_input(WorkflowArchive, path.read_bytes(), path.name)


def _build_split(archive: WorkflowArchive, file_name: str) -> DatasetSplit:
    """Return the split to import. Held-out examples that are not sealed (format 1) join the train set."""
    sealed_examples = archive.sealed_held_out.unseal_examples(file_name) if archive.sealed_held_out else ()
    split = validate_user_split((*archive.train, *archive.held_out), sealed_examples, archive.definition.task.task_type)
    if not archive.held_out:
        return split
    note = (
        f"{format_count(len(archive.held_out), 'held-out example')} could be read in {file_name}, and became practice. "
        "To keep them held out, export the workflow again with this release. Otherwise add new held-out ones."
    )
    return DatasetSplit(split.train, split.held_out, [note, *split.notes])
