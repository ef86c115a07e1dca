"""A train set with its features and fitted predictors: all the examples that tuning and components may read."""

from collections.abc import Sequence
from functools import cached_property

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.datasets.train_set import TrainSet
from tunewell.features.base import ModelLoader
from tunewell.features.neighbors import NearestNeighborIndex
from tunewell.features.store import FeatureStore
from tunewell.predictors.base import FitContext, FittedPredictor, Predictor
from tunewell.predictors.cache import ArrayCache, PredictorCache
from tunewell.tasks.base import TaskType


class TrainingContext:
    """Features and fits are computed on first use, and then reused."""

    def __init__(
        self,
        train_set: TrainSet,
        task_type: TaskType,
        models: ModelLoader,
        array_cache: ArrayCache | None = None,
    ) -> None:
        self.examples = train_set.examples
        self.groups = train_set.groups
        self.notes = train_set.notes
        self.catalog = train_set.catalog
        self.task_type = task_type
        self._train_set = train_set
        self.output_schema = task_type.infer_output_schema(train_set.examples)
        self._feature_store = FeatureStore([example.input for example in self.examples], models)
        self._predictor_cache = PredictorCache(train_set, array_cache)
        self._neighbor_indexes: dict[tuple[str, ...], NearestNeighborIndex] = {}

    def find_index(self, text: str) -> int | None:
        """Return the index of the example whose normalized input equals that of `text`, if there is one."""
        return self._indices_by_input.get(normalize_text(text))

    def get_group(self, train_index: int | None) -> int | None:
        """Return the near-duplicate group of the example at `train_index`, or None for no example."""
        return None if train_index is None else self.groups[train_index]

    def get_neighbor_index(self, encoders: Sequence[str], job: Job) -> NearestNeighborIndex:
        key = tuple(encoders)
        if key not in self._neighbor_indexes:
            self._neighbor_indexes[key] = NearestNeighborIndex(self._feature_store, key, self.groups, job)
        return self._neighbor_indexes[key]

    def fit_predictor(
        self,
        predictor: Predictor,
        encoders: Sequence[str],
        rules: Sequence[str],
        job: Job,
        *,
        model_name: str = "",
        prompt_template: str = "",
    ) -> FittedPredictor:
        """Return `predictor` fitted on the examples, from the cache if possible."""
        context = FitContext(
            task_type=self.task_type,
            output_schema=self.output_schema,
            examples=self.examples,
            groups=self.groups,
            feature_store=self._feature_store,
            encoders=tuple(encoders),
            rules=tuple(rules),
            label_descriptions=self._train_set.descriptions,
            unlabeled_inputs=self._train_set.unlabeled,
            catalog=self.catalog,
            model_name=model_name,
            prompt_template=prompt_template,
        )
        return self._predictor_cache.fit_predictor(predictor, context, job)

    @cached_property
    def _indices_by_input(self) -> dict[str, int]:
        return {normalize_text(example.input): index for index, example in enumerate(self.examples)}
