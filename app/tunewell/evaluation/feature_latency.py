"""The latency of feature extraction on new rows. Evaluation on the train set hides it, as those features are cached."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

from tunewell.core.jobs import Job
from tunewell.llm.catalog import load_catalog
from tunewell.llm.protocol import ChoiceRequest, Encoder, HiddenStateModel
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline
from tunewell.workflows.prompt_builder import PromptBuilder
from tunewell.workflows.row_state import RowState

_SAMPLE_ROW_COUNT = 8
_ENCODER_TIMING_COUNT = 2
_PILOT_ROW_COUNT = 2
_PILOT_TOLERANCE = 2
"""The rest of the sample is skipped if the pilot rows take this many times the allowed latency."""
_MAX_SAMPLE_CHARACTERS = 6000
"""Feature extractors truncate longer inputs."""


# These match the wrappers in `llm.cache`. Importing that module would give the search a path to the database.
@runtime_checkable
class _EncoderWrapper(Protocol):
    @property
    def encoder(self) -> Encoder: ...


@runtime_checkable
class _StateModelWrapper(Protocol):
    @property
    def model(self) -> HiddenStateModel: ...


class FeatureLatency:
    """Times feature models on a few train inputs, without the cache.

    Only the first contextual encoder is timed. Later ones are extrapolated from it, which avoids loading them.
    """

    def __init__(self, pipeline: Pipeline, train_inputs: Sequence[str], job: Job) -> None:
        """`train_inputs` must be in random order."""
        self._pipeline = pipeline
        self._sample = [text[:_MAX_SAMPLE_CHARACTERS] for text in train_inputs[:_SAMPLE_ROW_COUNT]]
        self._job = job
        self._seconds_by_model: dict[str, float] = {}
        self._seconds_per_relative_cost: float | None = None

    def measure_config(self, config: PipelineConfig, max_seconds_per_row: float = math.inf) -> None:
        """Determine the latency of each feature model of `config` that has none yet.

        A chat model that is far slower than `max_seconds_per_row` is timed on fewer rows.
        """
        for name in _list_feature_models(config):
            if name in self._seconds_by_model or not self._sample:
                continue
            if name in config.encoders:
                self._seconds_by_model[name] = self._measure_encoder(name)
            else:
                self._seconds_by_model[name] = self._time_state_model(config, max_seconds_per_row)

    def get_seconds_per_row(self, config: PipelineConfig) -> float:
        """Return the total of the measured feature models of `config`. It is an upper bound if rows can exit early."""
        return sum(self._seconds_by_model.get(name, 0) for name in _list_feature_models(config))

    def _measure_encoder(self, name: str) -> float:
        entry = load_catalog()[name]
        if entry.is_static:
            return 0
        if self._seconds_per_relative_cost is None:
            self._seconds_per_relative_cost = self._time_encoder(name) / entry.relative_cost
        return self._seconds_per_relative_cost * entry.relative_cost

    def _time_encoder(self, name: str) -> float:
        encoder = self._pipeline.dependencies.get_encoder(name, self._job)
        if isinstance(encoder, _EncoderWrapper):
            encoder = encoder.encoder
        # The first timing can include loading, and one pause of the process can dominate either.
        return min(self._time_extraction(encoder.embed_texts, self._sample) for _ in range(_ENCODER_TIMING_COUNT))

    def _time_state_model(self, config: PipelineConfig, max_seconds_per_row: float) -> float:
        load_model = self._pipeline.dependencies.get_state_model
        if load_model is None:
            return 0
        model = load_model(config.model, self._job)
        if isinstance(model, _StateModelWrapper):
            model = model.model
        task = self._pipeline.task
        schema = self._pipeline.get_training_context(config.train_set_digest).output_schema
        builder = PromptBuilder(task.prompt, task.task_type, schema, "", ())
        requests = [
            ChoiceRequest(prompt=tuple(builder.build_messages(RowState(text, None))), options=schema.labels)
            for text in self._sample
        ]
        # The first call loads the model and prefills the shared prompt prefix, so it is not timed.
        model.extract_states(requests[-1:], self._job)
        pilot_seconds = self._time_extraction(model.extract_states, requests[:_PILOT_ROW_COUNT])
        remaining_requests = requests[_PILOT_ROW_COUNT:]
        if pilot_seconds > _PILOT_TOLERANCE * max_seconds_per_row or not remaining_requests:
            return pilot_seconds
        return self._time_extraction(model.extract_states, remaining_requests)

    def _time_extraction[T](self, extract_features: Callable[[Sequence[T], Job], object], items: Sequence[T]) -> float:
        start_time = self._job.read_clock()
        extract_features(items, self._job)
        return (self._job.read_clock() - start_time) / len(items)


def _list_feature_models(config: PipelineConfig) -> tuple[str, ...]:
    if config.cascade and config.cascade.uses_llm_features:
        return (*config.required_encoders, config.model)
    return config.required_encoders
