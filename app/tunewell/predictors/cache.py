"""Fitting each predictor once, across processes."""

import logging
from functools import cached_property
from typing import Protocol

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.datasets.train_set import TrainSet
from tunewell.predictors.base import Arrays, FitContext, FittedPredictor, Predictor

_logger = logging.getLogger(__name__)


class ArrayCache(Protocol):
    """Persistent storage of named arrays. It may evict any entry."""

    def load_arrays(self, key: str) -> Arrays | None: ...

    def save_arrays(self, key: str, arrays: Arrays) -> None: ...


class PredictorCache:
    """The fitted predictors of one train set, in memory and in `array_cache`."""

    def __init__(self, train_set: TrainSet, array_cache: ArrayCache | None) -> None:
        self._train_set = train_set
        self._array_cache = array_cache
        self._fitted_predictors: dict[str, FittedPredictor] = {}

    def fit_predictor(self, predictor: Predictor, context: FitContext, job: Job) -> FittedPredictor:
        """Return the cached fit of `predictor` on `context`, or fit it now."""
        key = compute_digest(
            predictor,
            predictor.state_version,
            context.task_type,
            self._content_digest,
            predictor.get_fit_dependencies(context, job),
        )
        if key not in self._fitted_predictors:
            self._fitted_predictors[key] = self._load_or_fit(key, predictor, context, job)
        return self._fitted_predictors[key]

    @cached_property
    def _content_digest(self) -> str:
        # A stored set keeps its key when examples are deleted from it, so that key does not identify its content.
        return compute_digest(self._train_set.model_dump_json())

    def _load_or_fit(self, key: str, predictor: Predictor, context: FitContext, job: Job) -> FittedPredictor:
        if self._array_cache is None:
            return predictor.fit(context, job)
        cached_arrays = self._array_cache.load_arrays(key)
        if cached_arrays is not None:
            return predictor.load_arrays(cached_arrays, context, job)
        _logger.info("Fitting %s on %d examples", predictor.name, len(context.examples))
        fitted_predictor = predictor.fit(context, job)
        arrays = fitted_predictor.export_arrays()
        if arrays is not None:
            self._array_cache.save_arrays(key, arrays)
        return fitted_predictor
