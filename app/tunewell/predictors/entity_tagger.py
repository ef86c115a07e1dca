"""The predictor for targets that are entity mentions."""

import json
from collections.abc import Sequence
from typing import Literal

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.llm.protocol import Encoder
from tunewell.parsing.entity_mentions import Mention, locate_mentions
from tunewell.predictors.base import Arrays, ClassProbabilities, FitContext, FittedPredictor, Predictor
from tunewell.tasks.base import OutputShape, TaskType
lazy from tunewell.predictors.sequence_tagger import LabeledSpan, SequenceTagger, TaggedText


class FittedEntityTagger(FittedPredictor):
    def __init__(
        self, task_type: TaskType, tagger: SequenceTagger, out_of_fold_predictions: Sequence[ClassProbabilities]
    ) -> None:
        self._task_type = task_type
        self._tagger = tagger
        self._out_of_fold_predictions = out_of_fold_predictions

    def predict(self, texts: Sequence[str], job: Job) -> list[ClassProbabilities]:
        return _encode_predictions(self._task_type, texts, self._tagger.tag_texts(texts, job))

    def get_out_of_fold_predictions(self) -> Sequence[ClassProbabilities]:
        return self._out_of_fold_predictions

    def export_arrays(self) -> Arrays:
        out_of_fold_json = np.frombuffer(json.dumps(self._out_of_fold_predictions).encode(), np.uint8)
        return {**self._tagger.export_arrays(), "out_of_fold_json": out_of_fold_json}


class EntityTagger(Predictor):
    """Tags each word with a `SequenceTagger`. A row's confidence is the probability that all its tags are correct."""

    name: Literal["entity-tagger"] = "entity-tagger"

    title = "Name tagger"
    uses_encoders = True

    @classmethod
    def supports_task_type(cls, task_type: TaskType) -> bool:
        return task_type.output_shape is OutputShape.MENTIONS

    def fit(self, context: FitContext, job: Job) -> FittedEntityTagger:
        task_type = context.task_type
        labels = task_type.field_names
        texts = [example.input for example in context.examples]
        span_lists: list[list[LabeledSpan]] = []
        for example in context.examples:
            spans = locate_mentions(example.input, task_type.decode_target(example.expected) or ())
            span_lists.append([(start, end, labels.index(label)) for start, end, label in spans])
        encoders = _load_contextual_encoders(context, job)
        tagger, tagged_texts = SequenceTagger.fit(texts, span_lists, len(labels), context.groups, encoders, job)
        return FittedEntityTagger(task_type, tagger, _encode_predictions(task_type, texts, tagged_texts))

    def load_arrays(self, arrays: Arrays, context: FitContext, job: Job) -> FittedEntityTagger:
        label_count = len(context.task_type.field_names)
        tagger = SequenceTagger.from_arrays(arrays, label_count, _load_contextual_encoders(context, job))
        return FittedEntityTagger(context.task_type, tagger, json.loads(arrays["out_of_fold_json"].tobytes()))

    def get_fit_dependencies(self, context: FitContext, job: Job) -> object:
        return [encoder.digest for encoder in _load_contextual_encoders(context, job)]


def _load_contextual_encoders(context: FitContext, job: Job) -> list[Encoder]:
    encoders = (context.feature_store.models.load_encoder(name, job) for name in context.encoders)
    return [encoder for encoder in encoders if not encoder.is_static]


def _encode_predictions(
    task_type: TaskType, texts: Sequence[str], tagged_texts: Sequence[TaggedText]
) -> list[ClassProbabilities]:
    labels = task_type.field_names
    predictions = []
    for text, tagged_text in zip(texts, tagged_texts, strict=True):
        mentions = tuple(Mention(labels[index], text[start:end], start) for start, end, index in tagged_text.spans)
        predictions.append({task_type.encode_target(mentions): tagged_text.probability})
    return predictions
