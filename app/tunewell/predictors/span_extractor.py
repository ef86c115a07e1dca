"""The predictor for extractive tasks: a log-linear choice among a text's spans and the fixed labels."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

lazy import numpy as np
lazy from scipy.optimize import minimize

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.parsing.completions import trim_answer
from tunewell.predictors.base import (
    MAX_ALTERNATIVES,
    Arrays,
    ClassProbabilities,
    FitContext,
    FittedPredictor,
    Predictor,
)
from tunewell.predictors.span_candidates import SPAN_COLUMN_COUNT, FloatArray, IntArray, SpanCandidates
from tunewell.tasks.base import TaskType
lazy from tunewell.parsing.spans import TOKEN_PATTERN

_MAX_SPAN_TOKENS = 60
_L2_PENALTY = 0.03
_LBFGS_OPTIONS = {"maxiter": 40, "maxcor": 5}
_FOLD_COUNT = 5
_MAX_SPAN_COUNT = 400_000
"""Fitting uses only the examples that fit in this many spans. Prediction handles about as many at a time."""
_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class _SpanTarget:
    """An example's answer: a label, or else the span of `length` tokens at any of `starts`."""

    example_index: int
    text: str
    token_count: int
    label_index: int | None = None
    starts: tuple[int, ...] = ()
    length: int = 1


@dataclass(frozen=True)
class _SpanModel:
    labels: Sequence[str]
    vocabulary: IntArray
    weights: FloatArray
    """Shape (len(vocabulary), SPAN_COLUMN_COUNT + len(labels))."""
    biases: FloatArray
    """One for each label, and then one for each span length."""

    def predict(self, texts: Sequence[str], job: Job) -> list[ClassProbabilities]:
        max_length = len(self.biases) - len(self.labels)
        predictions: list[ClassProbabilities] = [{} for _ in texts]
        rows = np.array([row for row, text in enumerate(texts) if self.labels or text.strip()], np.int64)
        batch_characters = _CHARACTERS_PER_TOKEN * _MAX_SPAN_COUNT / max_length
        batch_indices = np.cumsum([len(texts[row]) for row in rows.tolist()]) // batch_characters
        for batch_index in np.unique(batch_indices):
            job.raise_if_cancelled()
            batch_rows = rows[batch_indices == batch_index].tolist()
            candidates = SpanCandidates([texts[row] for row in batch_rows], len(self.labels), max_length)
            token_scores = candidates.build_token_features(self.vocabulary) @ self.weights
            probabilities, _ = candidates.apply_softmax(candidates.compute_scores(token_scores, self.biases))
            for text_index, row in enumerate(batch_rows):
                predictions[row] = self._select_alternatives(candidates, probabilities, text_index)
        return predictions

    def _select_alternatives(
        self, candidates: SpanCandidates, probabilities: FloatArray, text_index: int
    ) -> ClassProbabilities:
        """Return the likeliest answers of one text. Spans with equal text are one answer."""
        start, end = candidates.boundaries[text_index : text_index + 2]
        alternatives: ClassProbabilities = {}
        for offset in (-probabilities[start:end]).argsort()[:MAX_ALTERNATIVES].tolist():
            is_label = offset < len(self.labels)
            answer = self.labels[offset] if is_label else candidates.get_span_text(start + offset)
            alternatives[answer] = alternatives.get(answer, 0) + float(probabilities[start + offset])
        return alternatives


def _tokenize_text(text: str) -> list[str]:
    return [normalize_text(token) for token in TOKEN_PATTERN.findall(text)]


def _locate_targets(context: FitContext) -> Iterator[_SpanTarget]:
    """Yield a target for each example whose answer is a label or a span of its input."""
    label_indices = {normalize_text(label): index for index, label in enumerate(context.output_schema.labels)}
    for index, example in enumerate(context.examples):
        tokens = _tokenize_text(example.input)
        label_index = label_indices.get(normalize_text(example.expected))
        if label_index is not None:
            yield _SpanTarget(index, example.input, len(tokens), label_index=label_index)
            continue
        span = _tokenize_text(trim_answer(example.expected))
        starts = tuple(start for start in range(len(tokens)) if tokens[start : start + len(span)] == span)
        if starts and 0 < len(span) <= _MAX_SPAN_TOKENS:
            yield _SpanTarget(index, example.input, len(tokens), starts=starts, length=len(span))


def _fit_span_model(targets: Sequence[_SpanTarget], labels: Sequence[str], max_length: int, job: Job) -> _SpanModel:
    """Maximize the L2-penalized marginal likelihood of the candidates that equal each target."""
    span_counts = max_length * np.cumsum([target.token_count for target in targets])
    targets = targets[: 1 + int(np.searchsorted(span_counts, _MAX_SPAN_COUNT))]
    candidates = SpanCandidates([target.text for target in targets], len(labels), max_length)
    is_correct = np.zeros(len(candidates), bool)
    for text_index, target in enumerate(targets):
        if target.label_index is None:
            is_correct[candidates.find_spans(text_index, target.starts, target.length)] = True
        else:
            is_correct[candidates.boundaries[text_index] + target.label_index] = True
    # The extra 0 keeps the vocabulary nonempty.
    vocabulary = np.unique(np.append(candidates.feature_hashes, 0))
    features = candidates.build_token_features(vocabulary)
    bias_count = len(labels) + max_length

    def unpack_parameters(parameters: FloatArray) -> _SpanModel:
        weights = parameters[bias_count:].reshape(len(vocabulary), -1)
        return _SpanModel(labels, vocabulary, weights, parameters[:bias_count])

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        job.raise_if_cancelled()
        model = unpack_parameters(parameters)
        scores = candidates.compute_scores(features @ model.weights, model.biases)
        probabilities, log_partitions = candidates.apply_softmax(scores)
        posteriors, correct_log_partitions = candidates.apply_softmax(np.where(is_correct, scores, -np.inf))
        token_gradients, bias_gradients = candidates.backpropagate_gradients(probabilities - posteriors, bias_count)
        gradient = np.concatenate([bias_gradients, (features.T @ token_gradients).ravel()])
        loss = (log_partitions - correct_log_partitions).sum() + _L2_PENALTY * (parameters**2).sum() / 2
        return loss, gradient + _L2_PENALTY * parameters

    parameters = np.zeros(bias_count + len(vocabulary) * (SPAN_COLUMN_COUNT + len(labels)))
    if targets:
        result = minimize(compute_loss_and_gradient, parameters, jac=True, method="L-BFGS-B", options=_LBFGS_OPTIONS)
        parameters = result.x
    return unpack_parameters(parameters)


class FittedSpanExtractor(FittedPredictor):
    def __init__(self, model: _SpanModel, out_of_fold_predictions: Sequence[ClassProbabilities]) -> None:
        self._model = model
        self._out_of_fold_predictions = out_of_fold_predictions

    def predict(self, texts: Sequence[str], job: Job) -> list[ClassProbabilities]:
        return self._model.predict(texts, job)

    def get_out_of_fold_predictions(self) -> Sequence[ClassProbabilities]:
        return self._out_of_fold_predictions

    def export_arrays(self) -> Arrays:
        return {
            "vocabulary": self._model.vocabulary,
            "weights": self._model.weights,
            "biases": self._model.biases,
            "out_of_fold_json": np.frombuffer(json.dumps(self._out_of_fold_predictions).encode(), np.uint8),
        }


class SpanExtractor(Predictor):
    """Learns where the answer is, from the tokens in and around the train examples' answers."""

    name: Literal["span-extractor"] = "span-extractor"

    title = "Span extractor"

    @classmethod
    def supports_task_type(cls, task_type: TaskType) -> bool:
        return task_type.is_extractive

    def fit(self, context: FitContext, job: Job) -> FittedSpanExtractor:
        labels = context.output_schema.labels
        targets = list(_locate_targets(context))
        max_length = max((target.length for target in targets), default=0) + 1
        folds = np.unique(context.groups, return_inverse=True)[1] % _FOLD_COUNT
        predictions: list[ClassProbabilities] = [{} for _ in context.examples]
        for fold in np.unique(folds):
            train_targets = [target for target in targets if folds[target.example_index] != fold]
            model = _fit_span_model(train_targets, labels, max_length, job)
            indices = np.flatnonzero(folds == fold).tolist()
            fold_predictions = model.predict([context.examples[index].input for index in indices], job)
            for index, prediction in zip(indices, fold_predictions, strict=True):
                predictions[index] = prediction
        return FittedSpanExtractor(_fit_span_model(targets, labels, max_length, job), predictions)

    def load_arrays(self, arrays: Arrays, context: FitContext, job: Job) -> FittedSpanExtractor:
        model = _SpanModel(context.output_schema.labels, arrays["vocabulary"], arrays["weights"], arrays["biases"])
        return FittedSpanExtractor(model, json.loads(arrays["out_of_fold_json"].tobytes()))

    def get_fit_dependencies(self, context: FitContext, job: Job) -> object:
        return None
