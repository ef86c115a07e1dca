"""Use cases that read the catalog of a matching workflow. `LearningUseCases.prepare_update` replaces it."""

from collections.abc import Iterable
from dataclasses import dataclass

from tunewell.core.jobs import Job
from tunewell.datasets.catalog import Catalog, CatalogEntry
from tunewell.predictors.matching.catalog_index import get_catalog_index
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.repository import WorkflowRepository

MAX_CANDIDATE_COUNT = 4


@dataclass(frozen=True, kw_only=True)
class CatalogUseCases:
    """Every entry that a method returns is in the draft's catalog."""

    workflow_repository: WorkflowRepository
    pipeline_factory: PipelineFactory

    def get_catalog(self, record: WorkflowRecord) -> Catalog | None:
        return self.workflow_repository.datasets.get_catalog(record)

    def search_entries(self, name: str, query: str, job: Job) -> list[CatalogEntry]:
        """Return the entry whose id is `query`, if any, and then those that are most similar to it."""
        catalog = self.get_catalog(self.workflow_repository.get_workflow(name))
        return _select_entries(catalog, [query], query, job) if catalog else []

    def list_candidates(self, name: str, text: str, prediction: str | None, job: Job) -> list[CatalogEntry]:
        """Return the likeliest entries for the input `text`, beginning with that of `prediction`.

        Without a `prediction`, the label must be blind: no version is consulted, and the order is by title.
        """
        record = self.workflow_repository.get_workflow(name)
        catalog = self.get_catalog(record)
        if catalog is None:
            return []
        if prediction is None:
            return sorted(_select_entries(catalog, [], text, job), key=lambda entry: entry.title.casefold())
        return _select_entries(catalog, [prediction, *self._rank_answers(record, text, job)], text, job)

    def _rank_answers(self, record: WorkflowRecord, text: str, job: Job) -> list[str]:
        if record.active_version is None or not text:
            return []
        version = self.workflow_repository.find_version(record, record.active_version)
        assert version is not None
        predictor = self.pipeline_factory.get_pipeline(record).fit_cascade_predictor(version.config, job)
        (probabilities,) = predictor.predict([text], job) if predictor else ({},)
        return sorted(probabilities, key=probabilities.__getitem__, reverse=True)


def _select_entries(catalog: Catalog, entry_ids: Iterable[str], text: str, job: Job) -> list[CatalogEntry]:
    """Return the entries that have `entry_ids`, followed by those that are most similar to `text`."""
    (retrieval,) = get_catalog_index(catalog).retrieve_documents([text], MAX_CANDIDATE_COUNT, job)
    indices = dict.fromkeys([*map(catalog.find_index, entry_ids), *retrieval.indices.tolist()])
    return [catalog.get_entry(index) for index in indices if index is not None][:MAX_CANDIDATE_COUNT]
