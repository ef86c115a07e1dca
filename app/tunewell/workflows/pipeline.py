"""Running a config on inputs, and scoring the predictions."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from tunewell.core.jobs import Job
from tunewell.datasets.train_set import TrainSet
from tunewell.features.base import EncoderLoader, ModelLoader, StateModelLoader
from tunewell.llm.protocol import Completion, LanguageModel
from tunewell.predictors.base import FittedClassifier, FittedPredictor, Predictor
from tunewell.predictors.cache import ArrayCache
from tunewell.predictors.registry import get_default_predictor
from tunewell.safety.sandbox import run_solver
from tunewell.workflows.callables import PythonCallables
from tunewell.workflows.components import Component, ExtraValidators
from tunewell.workflows.config import PipelineConfig, Skill
from tunewell.workflows.prediction import Prediction
from tunewell.workflows.task_spec import TaskSpec
lazy from tunewell.features.hidden_states import INPUT_PLACEHOLDER
lazy from tunewell.features.neighbors import NearestNeighborIndex
lazy from tunewell.workflows.catalog_candidates import attach_catalog_candidates
lazy from tunewell.workflows.component_context import ComponentContext
lazy from tunewell.workflows.prompt_builder import PromptBuilder
lazy from tunewell.workflows.row_state import MODEL_STEP_KEY, RowState
lazy from tunewell.workflows.skill_retrieval import attach_skills
lazy from tunewell.workflows.training_context import TrainingContext

_logger = logging.getLogger(__name__)

_MAX_CACHED_TRAINING_CONTEXTS = 3
_MAX_STALLED_RETRIES = 4
"""Retrying ends after this many consecutive attempts in which no row recovers."""


@dataclass(frozen=True)
class PipelineDependencies:
    """Loaders of models by name and of train sets by digest. They keep storage out of this package."""

    get_model: Callable[[str, Job], LanguageModel]
    get_encoder: EncoderLoader
    get_train_set: Callable[[str], TrainSet]
    callables: PythonCallables = field(default_factory=PythonCallables)
    array_cache: ArrayCache | None = None
    get_state_model: StateModelLoader | None = None
    has_hidden_states: Callable[[str], bool] = lambda model_name: False


class Pipeline:
    """Runs any config of one task: each step's `before`, then the model on unresolved rows, then each `after`."""

    def __init__(self, task: TaskSpec, dependencies: PipelineDependencies) -> None:
        self.task = task
        self.dependencies = dependencies
        self.metric = task.task_type.create_answer_metric(dependencies.callables.scorer)
        self._training_contexts: dict[str, TrainingContext] = {}

    def get_training_context(self, train_set_digest: str) -> TrainingContext:
        """Return the context of a train set. The most recently used ones are cached."""
        context = self._training_contexts.pop(train_set_digest, None)
        if context is None:
            dependencies = self.dependencies
            train_set = dependencies.get_train_set(train_set_digest)
            models = ModelLoader(dependencies.get_encoder, dependencies.get_state_model)
            context = TrainingContext(train_set, self.task.task_type, models, dependencies.array_cache)
        entries = [*self._training_contexts.items(), (train_set_digest, context)]
        self._training_contexts = dict(entries[-_MAX_CACHED_TRAINING_CONTEXTS:])
        return context

    def prepare_config(self, config: PipelineConfig, job: Job) -> None:
        """Embed the train set and fit the predictor now. Otherwise the first prediction does."""
        if _uses_neighbors(config):
            self.get_training_context(config.train_set_digest).get_neighbor_index(config.encoders, job)
        self.fit_cascade_predictor(config, job)

    def supports_llm_features(self, model_name: str) -> bool:
        """Return whether a predictor can read the hidden states of `model_name`, which takes a local model."""
        return self.dependencies.has_hidden_states(model_name)

    def get_review_index(self, config: PipelineConfig, job: Job) -> NearestNeighborIndex:
        """Return the index for outlier detection and explanations, which sees every row.

        A predictor may spend its later encoders on few rows, so beside one the index uses only the first, the cheapest.
        """
        encoders = config.required_encoders
        # The default predictor of other task types has no early exit, and its versions keep their outliers.
        has_early_exit = config.cascade and (config.cascade.predictor or self.task.task_type.is_multi_label)
        context = self.get_training_context(config.train_set_digest)
        if config.cascade and has_early_exit and not _uses_neighbors(config):
            predictor = config.cascade.resolve_predictor(self.task.task_type)
            encoders = predictor.select_review_encoders(encoders, context.examples)
        return context.get_neighbor_index(encoders, job)

    def fit_classifier(self, config: PipelineConfig, job: Job) -> FittedClassifier:
        """Return the config's own predictor if it is a classifier, or else the default one on its train set."""
        predictor = self.fit_cascade_predictor(config, job)
        if not isinstance(predictor, FittedClassifier):
            context = self.get_training_context(config.train_set_digest)
            default_predictor = get_default_predictor(self.task.task_type)
            assert default_predictor is not None
            predictor = context.fit_predictor(default_predictor, config.required_encoders, config.rules, job)
        assert isinstance(predictor, FittedClassifier)
        return predictor

    def predict_batch(
        self,
        config: PipelineConfig,
        inputs: Sequence[str],
        job: Job,
        *,
        is_evaluation: bool = False,
        seed: int | None = None,
        on_completion: Callable[[], None] = lambda: None,
    ) -> list[Prediction]:
        """Return one prediction for each of `inputs`.

        With `is_evaluation`, a train input sees no example of its near-duplicate group, and a row is retried while
        a call fails for a reason outside that row. Calls that succeeded are cached, so a retry does not repeat them.
        """
        self.prepare_config(config, job)
        context = self._create_context(config, job, seed, on_completion)

        def predict_once(texts: Sequence[str]) -> list[Prediction]:
            rows = _create_rows(texts, context, is_evaluation=is_evaluation)
            _run_before_steps(rows, config.code, config.steps, config.skills, context)
            _run_model(_select_unresolved(rows), config.steps, context)
            return [context.build_prediction(row) for row in rows]

        if is_evaluation:
            return retry_failed_rows(predict_once, inputs)
        return predict_once(inputs)

    def predict_without_llm(self, config: PipelineConfig, inputs: Sequence[str], job: Job) -> list[Prediction | None]:
        """Evaluate only the config's first step. A row that would go to the model gets None."""
        context = self._create_context(config, job, None, lambda: None)
        rows = _create_rows(inputs, context, is_evaluation=True)
        _run_before_steps(rows, config.code, config.steps[:1], (), context)
        return [context.build_prediction(row) if row.is_resolved else None for row in rows]

    def score_answer(self, answer: str | None, expected: str) -> float:
        """Score a stored answer with the workflow's metric."""
        return self.metric.score_prediction(answer, expected)

    def fit_cascade_predictor(self, config: PipelineConfig, job: Job) -> FittedPredictor | None:
        """Return the config's fitted predictor, or None if it has no cascade."""
        if config.cascade is None:
            return None
        return self._fit_predictor(config, job, config.cascade.resolve_predictor(self.task.task_type))

    def _fit_predictor(self, config: PipelineConfig, job: Job, predictor: Predictor) -> FittedPredictor:
        context = self.get_training_context(config.train_set_digest)
        if not predictor.uses_llm_features:
            return context.fit_predictor(predictor, config.encoders, config.rules, job)
        # The instruction and hints are left out, so that a change to them does not repeat the expensive features.
        builder = PromptBuilder(self.task.prompt, self.task.task_type, context.output_schema, "", ())
        (message,) = builder.build_messages(RowState(INPUT_PLACEHOLDER, None))
        return context.fit_predictor(
            predictor, config.encoders, config.rules, job, model_name=config.model, prompt_template=message.text
        )

    def _create_context(
        self, config: PipelineConfig, job: Job, seed: int | None, on_completion: Callable[[], None]
    ) -> ComponentContext:
        training_context = self.get_training_context(config.train_set_digest)
        prompt_builder = PromptBuilder(
            self.task.prompt, self.task.task_type, training_context.output_schema, config.instruction, config.hints
        )
        extra_validators = config.find_step(ExtraValidators)
        return ComponentContext(
            training_context=training_context,
            prompt_builder=prompt_builder,
            model_name=config.model,
            encoders=config.encoders,
            fit_predictor=partial(self._fit_predictor, config, job),
            required_validators=self.task.checks,
            extra_validators=extra_validators.checks if extra_validators else (),
            callables=self.dependencies.callables,
            load_model=self.dependencies.get_model,
            job=job,
            seed=seed,
            on_completion=on_completion,
        )


def _uses_neighbors(config: PipelineConfig) -> bool:
    """Return whether anything but the predictor uses the config's encoders."""
    return bool(config.skills) or any(step.uses_encoders and step is not config.cascade for step in config.steps)


def _create_rows(inputs: Sequence[str], context: ComponentContext, *, is_evaluation: bool) -> list[RowState]:
    find_index = context.training_context.find_index
    return [RowState(text, find_index(text) if is_evaluation else None) for text in inputs]


def _select_unresolved(rows: Sequence[RowState]) -> list[RowState]:
    return [row for row in rows if not row.is_resolved]


def _run_before_steps(
    rows: Sequence[RowState],
    code: str | None,
    steps: Sequence[Component],
    skills: Sequence[Skill],
    context: ComponentContext,
) -> None:
    """Do all the work that precedes the model call, and charge its time to the rows equally."""
    start_time = time.perf_counter()
    if code is not None:
        _run_code(rows, code, context)
    with context.job.suppress_progress():
        for step in steps:
            if unresolved_rows := _select_unresolved(rows):
                step.before(unresolved_rows, context)
        attach_skills(_select_unresolved(rows), skills, context)
    elapsed_seconds = time.perf_counter() - start_time
    for row in rows:
        row.usage.seconds += elapsed_seconds / len(rows)


def _run_code(rows: Sequence[RowState], code: str, context: ComponentContext) -> None:
    results = run_solver(code, [row.input for row in rows], context.job)
    for row, result in zip(rows, results, strict=True):
        row.is_resolved = True
        row.source = "code"
        row.completion = Completion(text=result.value, error=result.error)
        row.give("code", context.parse_completion(row, row.completion), None)


def _run_model(rows: Sequence[RowState], steps: Sequence[Component], context: ComponentContext) -> None:
    if not rows:
        return
    if catalog := context.training_context.catalog:
        attach_catalog_candidates(rows, catalog, context.job)
    requests = [(row, context.prompt_builder.build_request(row, context.seed)) for row in rows]
    context.update_answers(MODEL_STEP_KEY, requests)
    for row in rows:
        # Only the first call scores options. A step that calls the model again shows it the whole input.
        row.prompt.uses_option_scoring = False
    for step in steps:
        step.after(rows, context)


def retry_failed_rows(predict: Callable[[Sequence[str]], list[Prediction]], inputs: Sequence[str]) -> list[Prediction]:
    """Call `predict` on `inputs`, and again on the rows with a failed call until they succeed or stall."""
    predictions = predict(inputs)
    stalled_count = 0
    while stalled_count < _MAX_STALLED_RETRIES:
        failed_indices = [index for index, prediction in enumerate(predictions) if prediction.has_failed_call]
        if not failed_indices:
            break
        _logger.info("Retrying %d of %d rows after failed calls", len(failed_indices), len(inputs))
        retried = predict([inputs[index] for index in failed_indices])
        for index, prediction in zip(failed_indices, retried, strict=True):
            predictions[index] = prediction
        has_stalled = all(prediction.has_failed_call for prediction in retried)
        stalled_count = stalled_count + 1 if has_stalled else 0
    return predictions
