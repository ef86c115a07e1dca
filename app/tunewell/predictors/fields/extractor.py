"""The predictor for records: a tagger proposes spans, and a ranker for each field chooses its value."""

import heapq
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.features.base import DenseMatrix
from tunewell.llm.protocol import Encoder
from tunewell.metrics.fields import NOT_STATED
from tunewell.predictors.base import (
    MAX_ALTERNATIVES,
    Arrays,
    ClassProbabilities,
    FitContext,
    FittedPredictor,
    Predictor,
    RecordProbabilities,
)
from tunewell.predictors.label_classifier import FittedLabelClassifier, LabelClassifier
from tunewell.tasks.base import OutputSchema, TaskType
lazy from tunewell.parsing.field_values import Offsets, locate_value
lazy from tunewell.predictors.fields.date_style import DateStyle
lazy from tunewell.predictors.fields.known_values import KnownValues
lazy from tunewell.predictors.fields.ranking import CandidateBuilder, RankingProblem
lazy from tunewell.predictors.fields.tagger import FieldSpans, FieldTagger, TokenizedText, fit_field_tagger

_FOLD_COUNT = 5
_MAX_ENCODED_CHARACTERS = 300
"""Above this mean input length, the encoder would take most of the time, and the layout features suffice."""
_BATCH_CHARACTERS = 20_000
_MIN_STANDARD_DEVIATION = 0.01
_REFERENCE_STATE_SIZE = 384
"""States are scaled to the norm that standardized states of this size have, which the learning rate assumes."""
_MIN_UNLOCATED_FRACTION = 0.1
_MAX_CLASS_COUNT = 300
_MIN_RECORD_PROBABILITY = 0.005
_CONFIDENCE_DIGITS = 3


class _FieldColumn:
    """What the train set shows about one field, apart from learned weights."""

    def __init__(self, context: FitContext, index: int, values: Sequence[str], folds: Sequence[int]) -> None:
        self.values = values
        inputs = [example.input for example in context.examples]
        self.spans: list[list[Offsets] | None] = [
            (locate_value(text, value) or None) if value else [] for text, value in zip(inputs, values, strict=True)
        ]
        rows = zip(inputs, self.spans, values, strict=True)
        date_style = DateStyle.from_pairs([(text[slice(*spans[0])], value) for text, spans, value in rows if spans])
        self.get_key = partial(context.task_type.normalize_field_value, context.task_type.field_names[index])
        self.builder = CandidateBuilder(index, KnownValues(values, folds), date_style, self.get_key)

    def build_classifier_context(self, context: FitContext) -> FitContext | None:
        """Return the field as a classification task, if its values recur and are often not in the text."""
        distinct_count = len(set(self.values))
        is_verbatim = self.spans.count(None) <= _MIN_UNLOCATED_FRACTION * sum(map(bool, self.values))
        if is_verbatim or distinct_count > min(_MAX_CLASS_COUNT, len(self.values) // 2):
            return None
        pairs = zip(context.examples, self.values, strict=True)
        examples = [Example(input=example.input, expected=value or NOT_STATED) for example, value in pairs]
        labels = {normalize_text(example.expected): example.expected for example in examples}
        schema = OutputSchema(labels=tuple(labels.values()))
        return replace(context, output_schema=schema, examples=examples, rules=())


def _restore_empty_labels(predictions: Sequence[ClassProbabilities]) -> list[ClassProbabilities]:
    return [{"" if label == NOT_STATED else label: value for label, value in row.items()} for row in predictions]


def _has_long_inputs(examples: Sequence[Example]) -> bool:
    return sum(len(example.input) for example in examples) > _MAX_ENCODED_CHARACTERS * len(examples)


def _select_encoder_name(context: FitContext, job: Job) -> str | None:
    """Return the first contextual encoder, unless the inputs are long. A second one costs more than it gains."""
    if _has_long_inputs(context.examples):
        return None
    load_encoder = context.feature_store.models.load_encoder
    return next((name for name in context.encoders if not load_encoder(name, job).is_static), None)


def _load_encoder(context: FitContext, job: Job) -> Encoder | None:
    name = _select_encoder_name(context, job)
    return None if name is None else context.feature_store.models.load_encoder(name, job)


def _split_batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = character_count = 0
    for end, text in enumerate(texts, 1):
        character_count += len(text)
        if character_count >= _BATCH_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start, character_count = end, 0


class FittedFieldExtractor(FittedPredictor):
    """Call `fit_arrays` or `load_arrays` before anything else."""

    def __init__(self, context: FitContext, job: Job) -> None:
        self._context = context
        self._encoder = _load_encoder(context, job)
        self._folds = np.unique(context.groups, return_inverse=True)[1] % _FOLD_COUNT
        records = [context.task_type.split_editable_values(example.expected) for example in context.examples]
        self._columns = [
            _FieldColumn(context, index, [record[name] for record in records], self._folds.tolist())
            for index, name in enumerate(context.task_type.field_names)
        ]
        self._classifiers: dict[int, FittedLabelClassifier] = {}
        self._arrays: dict[str, DenseMatrix] = {}

    def fit_arrays(self, job: Job) -> None:
        for index, context in self._list_classifier_contexts():
            self._classifiers[index] = LabelClassifier().fit(context, job)
            arrays = self._classifiers[index].export_arrays()
            self._arrays |= {f"{index}.{name}": array for name, array in arrays.items()}
        texts = [example.input for example in self._context.examples]
        targets = list(zip(*(column.spans for column in self._columns), strict=True))
        tagger, results = fit_field_tagger(self._tokenize_texts(texts, job, is_train=True), targets, self._folds, job)
        weights, distributions = zip(
            *(self._fit_ranker(index, texts, results, job) for index in range(len(self._columns))), strict=True
        )
        self._arrays |= vars(tagger) | {
            "ranker_weights": np.array(weights),
            "out_of_fold_json": np.frombuffer(json.dumps(distributions).encode(), np.uint8),
        }

    def load_arrays(self, arrays: Arrays, job: Job) -> None:
        self._arrays = dict(arrays)
        for index, context in self._list_classifier_contexts():
            prefix = f"{index}."
            own_arrays = {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
            self._classifiers[index] = LabelClassifier().load_arrays(own_arrays, context, job)

    def export_arrays(self) -> Arrays:
        return self._arrays

    def predict(self, texts: Sequence[str], job: Job) -> list[ClassProbabilities]:
        tagger = FieldTagger.from_arrays(self._arrays)
        results = []
        for batch in _split_batches(texts):
            job.raise_if_cancelled()
            results += tagger.tag_texts(self._tokenize_texts(batch, job))
        distributions = []
        for index, (column, weights) in enumerate(zip(self._columns, self._arrays["ranker_weights"], strict=True)):
            classifier = self._classifiers.get(index)
            labels = _restore_empty_labels(classifier.predict(texts, job)) if classifier else [{}] * len(texts)
            candidate_sets = [
                column.builder.build_candidates(*row, None) for row in zip(texts, results, labels, strict=True)
            ]
            distributions.append(RankingProblem(candidate_sets).predict_values(weights))
        return self._join_fields(distributions)

    def get_out_of_fold_predictions(self) -> Sequence[ClassProbabilities]:
        return self._out_of_fold_predictions

    @cached_property
    def _out_of_fold_predictions(self) -> list[ClassProbabilities]:
        return self._join_fields(json.loads(self._arrays["out_of_fold_json"].tobytes()))

    def _list_classifier_contexts(self) -> list[tuple[int, FitContext]]:
        context = replace(self._context, encoders=self._context.encoders[:1])
        contexts = [column.build_classifier_context(context) for column in self._columns]
        return [(index, context) for index, context in enumerate(contexts) if context is not None]

    def _tokenize_texts(self, texts: Sequence[str], job: Job, *, is_train: bool = False) -> list[TokenizedText]:
        """Return `texts` with standardized states. If `is_train`, the standardization is fitted first."""
        tokenized_texts = []
        for text in texts:
            job.raise_if_cancelled()
            tokenized_texts.append(TokenizedText.from_text(text))
        if self._encoder is None:
            return tokenized_texts
        states = self._encoder.embed_words([text.words for text in tokenized_texts], job, is_cached=is_train)
        if is_train:
            size_factor = (states.shape[1] / _REFERENCE_STATE_SIZE) ** 0.5
            self._arrays["state_means"] = states.mean(axis=0)
            self._arrays["state_scales"] = np.maximum(states.std(axis=0), _MIN_STANDARD_DEVIATION) * size_factor
        states = (states - self._arrays["state_means"]) / self._arrays["state_scales"]
        blocks = np.split(states, np.cumsum([len(text.words) for text in tokenized_texts])[:-1])
        return [text._replace(states=block) for text, block in zip(tokenized_texts, blocks, strict=True)]

    def _fit_ranker(
        self, index: int, texts: Sequence[str], results: Sequence[Sequence[FieldSpans]], job: Job
    ) -> tuple[DenseMatrix, list[ClassProbabilities]]:
        """Return the weights for field `index`, and its distributions from weights that did not see each fold."""
        column = self._columns[index]
        classifier = self._classifiers.get(index)
        labels = _restore_empty_labels(classifier.get_out_of_fold_predictions()) if classifier else [{}] * len(texts)
        folds = self._folds.tolist()
        candidate_sets = list(map(column.builder.build_candidates, texts, results, labels, folds, strict=True))
        expected_indices = []
        for candidate_set, expected_key in zip(candidate_sets, map(column.get_key, column.values), strict=True):
            expected_indices.append([*map(column.get_key, candidate_set.values), expected_key].index(expected_key))
        problem = RankingProblem(candidate_sets)
        fold_weights = {}
        for fold in set(folds):
            job.raise_if_cancelled()
            fold_weights[fold] = problem.fit_weights(expected_indices, (self._folds != fold).astype(float))
        predictions = {fold: problem.predict_values(weights) for fold, weights in fold_weights.items()}
        mean_weights = np.mean(list(fold_weights.values()), axis=0)
        return mean_weights, [predictions[fold][row] for row, fold in enumerate(folds)]

    def _join_fields(self, distributions: Sequence[Sequence[ClassProbabilities]]) -> list[ClassProbabilities]:
        """Return the likeliest records of each text, taking its fields as independent."""
        task_type = self._context.task_type
        predictions: list[ClassProbabilities] = []
        for fields in zip(*distributions, strict=True):
            beam: list[tuple[float, tuple[str, ...]]] = [(1, ())]
            for field in fields:
                extended = [(prior * p, (*values, value)) for prior, values in beam for value, p in field.items()]
                best, *others = heapq.nlargest(MAX_ALTERNATIVES, extended)
                beam = [best, *(item for item in others if item[0] >= _MIN_RECORD_PROBABILITY)]
            records = RecordProbabilities((task_type.join_columns(values), p) for p, values in reversed(beam))
            confidences = (round(max(field.values()), _CONFIDENCE_DIGITS) for field in fields)
            records.field_confidences = dict(zip(task_type.field_names, confidences, strict=True))
            predictions.append(records)
        return predictions


class FieldExtractor(Predictor):
    """Learns where each field's value is, which values recur, and the values that are not in the text."""

    name: Literal["field-extractor"] = "field-extractor"

    title = "Field extractor"
    uses_encoders = True
    reads_whole_input = True

    @classmethod
    def supports_task_type(cls, task_type: TaskType) -> bool:
        return task_type.is_record

    def fit(self, context: FitContext, job: Job) -> FittedFieldExtractor:
        extractor = FittedFieldExtractor(context, job)
        extractor.fit_arrays(job)
        return extractor

    def load_arrays(self, arrays: Arrays, context: FitContext, job: Job) -> FittedFieldExtractor:
        extractor = FittedFieldExtractor(context, job)
        extractor.load_arrays(arrays, job)
        return extractor

    def select_review_encoders(self, encoders: tuple[str, ...], examples: Sequence[Example]) -> tuple[str, ...]:
        return () if _has_long_inputs(examples) else encoders[:1]

    def format_label(self) -> str:
        return ""

    def get_fit_dependencies(self, context: FitContext, job: Job) -> object:
        encoder = _load_encoder(context, job)
        return [
            encoder and encoder.digest,
            replace(context, encoders=context.encoders[:1]).featurizer.compute_digest(job),
        ]
