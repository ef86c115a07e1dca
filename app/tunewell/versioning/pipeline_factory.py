"""Building a workflow's pipeline from its models, datasets and Python callables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tunewell.core.errors import InvalidStateError
from tunewell.core.jobs import Job
from tunewell.datasets.train_set import TrainSet
from tunewell.llm.model_manager import ModelManager
from tunewell.llm.protocol import Encoder, HiddenStateModel, LanguageModel
from tunewell.storage import Database
from tunewell.storage.array_cache import DatabaseArrayCache
from tunewell.versioning.dataset_repository import DatasetRepository
from tunewell.versioning.definition import WorkflowDefinition, WorkflowRecord
from tunewell.workflows.callables import PythonCallables
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline, PipelineDependencies
lazy from tunewell.llm.cache import CachedEncoder, CachedModel, CachedStateModel


class _PipelineKey(NamedTuple):
    workflow_id: str
    definition_digest: str
    baseline_revision: int


class _CachedPipeline(NamedTuple):
    key: _PipelineKey
    pipeline: Pipeline


class PipelineFactory:
    """Builds pipelines, and resolves the models that they use."""

    def __init__(self, database: Database, model_manager: ModelManager, datasets: DatasetRepository) -> None:
        self._database = database
        self._model_manager = model_manager
        self._datasets = datasets
        self._callables: dict[tuple[str, str | None], PythonCallables] = {}
        self._cached: _CachedPipeline | None = None

    def register_callables(self, record: WorkflowRecord, callables: PythonCallables) -> None:
        """Supply, for this process, the callables whose digest is `record.draft.python_digest`."""
        self._callables[record.id, record.draft.python_digest] = callables
        self._cached = None

    def get_pipeline(self, record: WorkflowRecord, definition: WorkflowDefinition | None = None) -> Pipeline:
        """Return the pipeline of `definition`, by default the confirmed one.

        The most recent pipeline is cached with its fitted predictors, so that a second input needs no fitting.
        """
        definition = definition or record.get_confirmed_definition()
        key = _PipelineKey(record.id, definition.digest, record.baseline_revision)
        cached = self._cached  # Read once, because another thread may replace it.
        if cached is None or cached.key != key:
            cached = _CachedPipeline(key, self._build_pipeline(record, definition))
            self._cached = cached
        return cached.pipeline

    def create_preview_pipeline(
        self, record: WorkflowRecord, train_set: TrainSet, *, is_cached: bool = True
    ) -> Pipeline:
        """Return a new pipeline of the draft whose every config uses `train_set`, which need not be stored.

        Unless `is_cached`, its fits are not stored, so that they do not evict those of the versions.
        """
        dependencies = self._build_pipeline(record, record.draft).dependencies
        array_cache = dependencies.array_cache if is_cached else None
        return Pipeline(
            record.draft.task, replace(dependencies, get_train_set=lambda digest: train_set, array_cache=array_cache)
        )

    def get_model_digests(self, record: WorkflowRecord, configs: Sequence[PipelineConfig], job: Job) -> dict[str, str]:
        """Return the digest of each model that `configs` use, by name. A callable's is part of the definition's."""
        names: set[str] = set()
        for config in configs:
            names.update(config.models, config.required_encoders)
        digests = {}
        for name in self._exclude_callable_models(record, sorted(names)):
            model = self._model_manager.ensure_installed(name, job)
            digests[name] = self._model_manager.compute_model_digest(model.name, job)
        return digests

    def list_missing_models(self, record: WorkflowRecord, names: Sequence[str]) -> list[str]:
        """Return those of `names` that would have to be downloaded."""
        managed_names = self._exclude_callable_models(record, names)
        return [name for name in managed_names if not self._model_manager.get_model(name).is_installed]

    def fetch_models(self, record: WorkflowRecord, names: Sequence[str], job: Job) -> None:
        """Download the missing models among `names`, and request consent now for those on a remote server."""
        for name in self._exclude_callable_models(record, names):
            model = self._model_manager.ensure_installed(name, job)
            self._model_manager.compute_model_digest(name, job)
            if model.server:
                self._model_manager.open_chat_model(name, job, record.id)

    def _build_pipeline(self, record: WorkflowRecord, definition: WorkflowDefinition) -> Pipeline:
        callables = self._get_callables(record, definition)
        dependencies = PipelineDependencies(
            get_model=partial(self._load_model, record.id, callables),
            get_encoder=partial(self._load_encoder, record.id),
            get_train_set=partial(self._datasets.get_train_set, record.id),
            callables=callables,
            array_cache=DatabaseArrayCache(self._database, record.id),
            get_state_model=partial(self._load_state_model, record.id),
            has_hidden_states=lambda name: name not in callables.models and self._model_manager.has_hidden_states(name),
        )
        return Pipeline(definition.task, dependencies)

    def _exclude_callable_models(self, record: WorkflowRecord, names: Iterable[str]) -> list[str]:
        callable_models = self._get_callables(record, record.get_confirmed_definition()).models
        return [name for name in names if name not in callable_models]

    def _get_callables(self, record: WorkflowRecord, definition: WorkflowDefinition) -> PythonCallables:
        if definition.python_digest is None:
            return PythonCallables()
        callables = self._callables.get((record.id, definition.python_digest))
        if callables is None:
            raise InvalidStateError(
                f"“{record.name}” has Python functions in it, so it runs only from the program that defines it, "
                "once that program's version of it is confirmed.",
                code="python_callables_unavailable",
                workflow_name=record.name,
            )
        return callables

    def _load_model(self, workflow_id: str, callables: PythonCallables, name: str, job: Job) -> LanguageModel:
        if name in callables.models:
            return callables.models[name]
        model = self._model_manager.open_chat_model(name, job, workflow_id)
        return CachedModel(model, self._database, workflow_id)

    def _load_state_model(self, workflow_id: str, name: str, job: Job) -> HiddenStateModel:
        return CachedStateModel(self._model_manager.open_state_model(name, job), self._database, workflow_id)

    def _load_encoder(self, workflow_id: str, name: str, job: Job) -> Encoder:
        encoder = self._model_manager.open_encoder(name, job)
        return CachedEncoder(encoder, self._database, workflow_id)
