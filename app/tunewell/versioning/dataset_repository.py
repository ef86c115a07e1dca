"""Storage of train sets and held-out sets, keyed by workflow id and content digest."""

import json
import logging
from collections.abc import Callable, Sequence

from tunewell.core.digest import compute_digest
from tunewell.core.errors import NotFoundError
from tunewell.core.model import FrozenModel
from tunewell.datasets.catalog import Catalog, CatalogHeader
from tunewell.datasets.example import Example
from tunewell.datasets.grouping import group_examples
from tunewell.datasets.held_out import HeldOutSet
from tunewell.datasets.train_set import TrainSet
from tunewell.storage import Database, Repository
from tunewell.versioning.catalog_repository import CatalogRepository
from tunewell.versioning.dataset_references import find_dataset_digests
from tunewell.versioning.definition import DatasetRef, WorkflowRecord
from tunewell.versioning.errors import MissingExtensionError, detect_missing_extension

type ReferenceSource = Callable[[WorkflowRecord], Sequence[FrozenModel]]
"""Lists a workflow's stored records of one type that can contain a `PipelineConfig`."""

_TRAIN_TABLE = "practice_sets"
_HELD_OUT_TABLE = "held_out_sets"

_logger = logging.getLogger(__name__)


def build_train_set(examples: Sequence[Example], notes: Sequence[str] = ()) -> TrainSet:
    """Build a train set, with its near-duplicate groups and the reference passages `notes`."""
    return TrainSet(examples=tuple(examples), groups=tuple(group_examples(examples)), notes=tuple(notes))


def build_dataset_ref(dataset: TrainSet | HeldOutSet, source: str) -> DatasetRef:
    digest = compute_digest(dataset.model_dump_json())
    return DatasetRef(digest=digest, count=len(dataset.examples), source=source)


class _OriginalSize(FrozenModel):
    example_count: int


class DatasetRepository:
    """A dataset keeps its digest when examples are erased from it, so that versions still refer to it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._train_sets = Repository(database, _TRAIN_TABLE, TrainSet)
        self._held_out_sets = Repository(database, _HELD_OUT_TABLE, HeldOutSet)
        self._original_sizes = Repository(database, "set_sizes", _OriginalSize)
        self._catalogs = CatalogRepository(database)
        self._reference_sources: list[ReferenceSource] = []

    def save_dataset(self, workflow_id: str, dataset: TrainSet | HeldOutSet, source: str = "") -> DatasetRef:
        reference = build_dataset_ref(dataset, source)
        if isinstance(dataset, TrainSet):
            self._train_sets.save_record(reference.digest, dataset, workflow_id)
            if dataset.catalog:
                self._catalogs.save_catalog(workflow_id, dataset.catalog)
        else:
            self._held_out_sets.save_record(reference.digest, dataset, workflow_id)
        return reference

    def get_train_set(self, workflow_id: str, digest: str) -> TrainSet:
        train_set = self._train_sets.get_record(digest, workflow_id)
        if train_set is None:
            raise NotFoundError(
                f"Train set {digest} is no longer in the database.", code="train_set_not_found", digest=digest
            )
        if train_set.catalog_header:
            return train_set.attach_catalog(self._catalogs.get_catalog(workflow_id, train_set.catalog_header))
        return train_set

    def get_catalog(self, record: WorkflowRecord) -> Catalog | None:
        """Return the catalog of the workflow's draft, without loading its examples or its rows."""
        if not record.draft.task.task_type.uses_catalog:
            return None
        query = f"SELECT json_extract(body, '$.catalog_header') FROM {_TRAIN_TABLE} WHERE owner = ? AND key = ?"
        row = self._database.connection.execute(query, [record.id, record.draft.train.digest]).fetchone()
        if row is None or row[0] is None:
            return None
        return self._catalogs.get_catalog(record.id, CatalogHeader.model_validate_json(row[0]))

    def get_held_out_set(self, workflow_id: str, digest: str) -> HeldOutSet:
        held_out_set = self._held_out_sets.get_record(digest, workflow_id)
        if held_out_set is None:
            raise NotFoundError(
                f"Held-out set {digest} is no longer in the database.", code="held_out_set_not_found", digest=digest
            )
        return held_out_set

    def count_examples(self, workflow_id: str, digest: str) -> int:
        """Return the current size of the train set `digest` without loading it, or 0 if it does not exist."""
        query = f"SELECT json_array_length(body, '$.examples') FROM {_TRAIN_TABLE} WHERE owner = ? AND key = ?"
        row = self._database.connection.execute(query, [workflow_id, digest]).fetchone()
        return int(row[0]) if row else 0

    def record_size(self, workflow_id: str, digest: str) -> None:
        """Record the size of the train set `digest` before examples are erased from it. The first size is kept."""
        if self._original_sizes.get_record(digest, workflow_id) is None:
            size = _OriginalSize(example_count=self.count_examples(workflow_id, digest))
            self._original_sizes.save_record(digest, size, workflow_id)

    def count_deleted_examples(self, workflow_id: str, digest: str) -> int:
        """Return the number of examples erased from the train set `digest` since it was stored."""
        original_size = self._original_sizes.get_record(digest, workflow_id)
        if original_size is None:
            return 0
        return original_size.example_count - self.count_examples(workflow_id, digest)

    def add_reference_source(self, source: ReferenceSource) -> None:
        """Keep the datasets that the records of `source` refer to. Every type that stores a config needs one."""
        self._reference_sources.append(source)

    def delete_unreferenced_datasets(self, record: WorkflowRecord) -> None:
        """Delete the workflow's datasets that neither `record` nor any reference source refers to.

        Nothing is deleted if a missing extension makes one of the records unreadable.
        """
        try:
            with detect_missing_extension(record.name):
                referrers = [source(record) for source in self._reference_sources]
        except MissingExtensionError:
            _logger.warning("Skipped dataset cleanup of workflow %s: an extension is missing.", record.id)
            return
        referenced_digests = json.dumps(list(set(find_dataset_digests([record, referrers]))))
        for table in (_TRAIN_TABLE, _HELD_OUT_TABLE):
            statement = f"DELETE FROM {table} WHERE owner = ? AND key NOT IN (SELECT value FROM json_each(?))"
            self._database.connection.execute(statement, [record.id, referenced_digests])
        self._catalogs.delete_unreferenced_catalogs(record.id)
