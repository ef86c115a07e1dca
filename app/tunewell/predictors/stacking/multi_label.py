"""The stacked classifier for targets that are sets of labels."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, Literal, override

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.features.base import DenseMatrix
from tunewell.features.input_layout import InputLayout
from tunewell.predictors.base import (
    MAX_ALTERNATIVES,
    Arrays,
    ClassProbabilities,
    FitContext,
    FittedClassifier,
    Predictor,
)
from tunewell.predictors.kernel_ridge import split_rows
from tunewell.predictors.stacking.early_exit import compute_set_confidences, select_multi_label_exit_thresholds
from tunewell.predictors.stacking.feature_batch import TrainFeatures
from tunewell.tasks.base import TaskType
lazy from tunewell.predictors.label_encoding import build_pseudo_examples
lazy from tunewell.predictors.stacking.binary_meta_learner import (
    BinaryMetaLearner,
    apply_sigmoid,
    compute_f1_threshold,
    cross_validate_logits,
)
lazy from tunewell.predictors.stacking.cascade import FittedStage, list_learners, run_cascade
lazy from tunewell.predictors.stacking.learners import TrainingData, hide_singleton_labels
lazy from tunewell.predictors.stacking.stages import Stage, plan_multi_label_stages

_FLIPPED_LABEL_COUNT = 4
"""The alternatives to a prediction differ from it in this many of its least certain labels."""
_MIN_ALTERNATIVE_PROBABILITY = 1e-3


class FittedMultiLabelClassifier(FittedClassifier):
    """Its probabilities are independent for each label, and are shifted so that each label's threshold is 0.5."""

    def __init__(self, arrays: Arrays, stages: Sequence[Stage], data: TrainingData, context: FitContext) -> None:
        super().__init__(context.output_schema.labels, arrays["out_of_fold_probabilities"])
        self._arrays = arrays
        self._task_type = context.task_type
        self._train_features = data.features
        self._stages = []
        for index, stage in enumerate(stages):
            meta_learner = BinaryMetaLearner(arrays[f"stage_{index}_weights"], arrays[f"stage_{index}_intercepts"])
            self._stages.append(FittedStage(stage, meta_learner.predict_proba, float(arrays["exit_thresholds"][index])))
        self._scorers = {
            learner: learner.create_scorer(arrays[f"learner_{index}"], data)
            for index, learner in enumerate(list_learners(stages))
        }

    @override
    def predict_proba(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        if not self._stages:
            return np.empty((len(texts), 0), np.float32)
        batches = (self._train_features.create_batch(texts[rows], job) for rows in split_rows(len(texts)))
        return np.vstack(
            [run_cascade(self._stages, self._scorers, batch, compute_set_confidences) for batch in batches]
        )

    @override
    def export_arrays(self) -> Arrays:
        return self._arrays

    @override
    def _select_alternatives(self, probabilities: DenseMatrix) -> list[ClassProbabilities]:
        """Return the likeliest label sets of each row. The probability of a set is the product over all labels."""
        is_assigned = probabilities > 0.5
        certainties = np.maximum(probabilities, 1 - probabilities).astype(float)
        flipped_columns = certainties.argsort(axis=1, kind="stable")[:, :_FLIPPED_LABEL_COUNT]
        flip_count = flipped_columns.shape[1]
        # Shape (2**flip_count, flip_count). The first row flips nothing.
        flip_masks = (np.arange(2**flip_count)[:, None] >> np.arange(flip_count) & 1).astype(bool)
        flip_odds = 1 / np.take_along_axis(certainties, flipped_columns, axis=1) - 1
        set_probabilities = np.where(flip_masks, flip_odds[:, None], 1).prod(axis=2) * certainties.prod(axis=1)[:, None]

        predictions = []
        for row_mask, columns, row in zip(is_assigned, flipped_columns.tolist(), set_probabilities, strict=True):
            assigned_columns = set(np.flatnonzero(row_mask).tolist())
            alternatives: ClassProbabilities = {}
            for index in (-row).argsort(kind="stable")[:MAX_ALTERNATIVES].tolist():
                if not alternatives or row[index] >= _MIN_ALTERNATIVE_PROBABILITY:
                    label_columns = assigned_columns.symmetric_difference(compress(columns, flip_masks[index]))
                    answer = self._task_type.encode_target([self.labels[column] for column in label_columns])
                    alternatives[answer] = float(row[index])
            predictions.append(alternatives)
        return predictions


class MultiLabelClassifier(Predictor):
    """Stacks one-versus-rest kernel ridge learners, with a threshold for each label."""

    name: Literal["multi-label-classifier"] = "multi-label-classifier"

    title = "A classifier for each tag"
    uses_encoders = True
    state_version = 3

    @classmethod
    @override
    def supports_task_type(cls, task_type: TaskType) -> bool:
        return task_type.is_multi_label

    @override
    def format_label(self) -> str:
        return ""

    @override
    def fit(self, context: FitContext, job: Job) -> FittedMultiLabelClassifier:
        stages, data = _prepare_training(context, job)
        example_count = len(context.examples)
        targets = data.targets[:example_count]
        if not stages:
            return FittedMultiLabelClassifier({"out_of_fold_probabilities": targets}, stages, data, context)
        fits = {learner: learner.fit(data) for learner in list_learners(stages)}
        arrays: dict[str, Any] = {f"learner_{index}": fit.parameters for index, fit in enumerate(fits.values())}
        stage_probabilities = []
        for index, stage in enumerate(stages):
            scores = [fits[learner].out_of_fold_scores[:example_count] for learner in stage]
            meta_learner = BinaryMetaLearner.fit(scores, targets, job)
            logits = cross_validate_logits(scores, targets, data.groups[:example_count], job)
            threshold = compute_f1_threshold(logits, targets)
            arrays[f"stage_{index}_weights"] = meta_learner.weights
            arrays[f"stage_{index}_intercepts"] = meta_learner.intercepts - threshold
            stage_probabilities.append(apply_sigmoid(logits - threshold))
        exit_thresholds, probabilities = select_multi_label_exit_thresholds(stage_probabilities)
        arrays |= {"exit_thresholds": np.array(exit_thresholds), "out_of_fold_probabilities": probabilities}
        return FittedMultiLabelClassifier(arrays, stages, data, context)

    @override
    def load_arrays(self, arrays: Arrays, context: FitContext, job: Job) -> FittedMultiLabelClassifier:
        return FittedMultiLabelClassifier(arrays, *_prepare_training(context, job), context)

    @override
    def get_fit_dependencies(self, context: FitContext, job: Job) -> object:
        return [build_pseudo_examples(context), context.featurizer.compute_digest(job)]


def _prepare_training(context: FitContext, job: Job) -> tuple[list[Stage], TrainingData]:
    """Return the stages, of which there are none if no example has a label, and their training data."""
    labels = context.output_schema.labels
    pseudo_examples = build_pseudo_examples(context)
    label_lists = [context.task_type.decode_target(example.expected) or () for example in context.examples]
    label_lists += [(example.expected,) for example in pseudo_examples]
    columns = {normalize_text(label): column for column, label in enumerate(labels)}
    targets = np.zeros((len(label_lists), len(labels)), np.float32)
    for row, row_labels in enumerate(label_lists):
        targets[row, [columns[normalize_text(label)] for label in row_labels]] = 1

    example_count = len(context.examples)
    groups = np.array([*context.groups, *range(-len(pseudo_examples), 0)], np.intp)
    hide_singleton_labels(targets, groups, example_count)
    features = TrainFeatures(context.feature_store, [example.input for example in pseudo_examples])
    layout = InputLayout.from_inputs(context.feature_store.train_inputs)
    stages = plan_multi_label_stages(context, layout, job) if labels else []
    return stages, TrainingData(features, targets, groups, job)
