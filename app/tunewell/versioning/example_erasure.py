"""Erasing examples from every version of a workflow, and the consequences for its evidence."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from tunewell.core.formatting import format_count, format_list
from tunewell.core.text import normalize_text
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.erasure import ErasureService
from tunewell.versioning.repository import WorkflowRepository
from tunewell.versioning.version_service import VersionService

type BatchTitleLookup = Callable[[str, Collection[str]], list[str]]
"""Takes a workflow id and inputs. Returns the titles of the batch runs that contain one of the inputs."""

_MAX_DELETED_FRACTION = 0.1
"""Calibrations are discarded once a version has lost more than this fraction of its train set."""

_logger = logging.getLogger(__name__)


class ExampleEraser:
    """Deletes example texts, which versions would otherwise keep in the train sets that they were approved with."""

    def __init__(
        self,
        repository: WorkflowRepository,
        version_service: VersionService,
        calibration_repository: CalibrationRepository,
        erasure: ErasureService,
        list_batch_titles: BatchTitleLookup,
    ) -> None:
        self._repository = repository
        self._version_service = version_service
        self._calibration_repository = calibration_repository
        self._erasure = erasure
        self._list_batch_titles = list_batch_titles

    @contextmanager
    def erase_texts(
        self, record: WorkflowRecord, inputs: Collection[str], notes: Collection[str] = ()
    ) -> Iterator[None]:
        """After the block has changed the draft, erase `inputs` and `notes` from all that the workflow has stored."""
        if not inputs and not notes:
            yield
            return
        locks = self._repository.locks
        locks.raise_if_tuning(record)
        with locks.lock_workflow(record, "answer"), self._erasure.erase_examples(record.id, inputs, notes):
            yield
            self._invalidate_evidence(self._repository.get_workflow(record.id), inputs)
        _logger.info("Erased %d examples and %d passages of workflow %s.", len(inputs), len(notes), record.id)
        self._replace_empty_version(self._repository.get_workflow(record.id))

    def describe_remaining_copies(self, record: WorkflowRecord, inputs: Collection[str]) -> list[str]:
        """Return a note on the batch runs that contain `inputs`. They keep their rows, which an export reproduces."""
        titles = self._list_batch_titles(record.id, inputs)
        if not titles:
            return []
        return [f"The same text is a row of {format_list(titles)}. Delete the sheet to remove it there."]

    def _invalidate_evidence(self, record: WorkflowRecord, inputs: Collection[str]) -> None:
        """Record that the versions are about to lose `inputs`, and so differ from what was evaluated."""
        normalized_inputs = {normalize_text(text) for text in inputs}
        versions = self._version_service.list_versions(record)
        for digest in {version.config.train_set_digest for version in versions}:
            self._repository.datasets.record_size(record.id, digest)
            if self._exceeds_deletion_limit(record, digest, normalized_inputs):
                self._calibration_repository.delete_calibrations(record.id)
                summary = f"Discarded the confidences of “{record.name}”. A round measures new ones."
                self._repository.log_event(record, summary)
        summary = f"Deleted {format_count(len(inputs), 'example')} from every version of “{record.name}”."
        self._repository.log_event(record, summary)
        self._repository.save_workflow(record.copy_with(baseline_revision=record.baseline_revision + 1))

    def _exceeds_deletion_limit(self, record: WorkflowRecord, digest: str, normalized_inputs: Collection[str]) -> bool:
        datasets = self._repository.datasets
        examples = datasets.get_train_set(record.id, digest).examples
        new_count = sum(normalize_text(example.input) in normalized_inputs for example in examples)
        earlier_count = datasets.count_deleted_examples(record.id, digest)
        original_size = earlier_count + len(examples)
        return new_count > 0 and earlier_count + new_count > _MAX_DELETED_FRACTION * original_size

    def _replace_empty_version(self, record: WorkflowRecord) -> None:
        """Roll back to the latest baseline version if the active version has no examples left."""
        if record.active_version is None:
            return
        if not self._version_service.has_lost_all_examples(record, self._version_service.get_version(record)):
            return
        versions = self._version_service.list_versions(record)
        target_number = max(version.number for version in versions if version.is_baseline)
        reason = f"All the examples of version {record.active_version} were deleted."
        self._version_service.roll_back_version(record.id, "Tunewell", target_number, reason, is_automatic=True)
