"""A single kernel ridge classifier for a closed set of labels."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

lazy import numpy as np
lazy from scipy.special import log_softmax, softmax

from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.features.base import DenseMatrix, IndexArray
from tunewell.predictors.base import Arrays, FitContext, FittedClassifier, Predictor
from tunewell.predictors.kernel_ridge import collect_group_indices, select_landmarks, solve_kernel_ridge, split_rows
from tunewell.tasks.base import TaskType
lazy from tunewell.features.matrix import FeatureMatrix
lazy from tunewell.predictors.label_encoding import build_pseudo_examples, encode_targets


class _Hyperparameters(NamedTuple):
    ngram_weight: float
    alpha: float
    """The ridge penalty."""


_HYPERPARAMETER_GRID = (_Hyperparameters(0.1, 0.15), _Hyperparameters(0.35, 0.1), _Hyperparameters(0.85, 0.05))
_MAX_INVERSE_TEMPERATURE = 40
_TEMPERATURE_GRID_SIZE = 25
_MAX_TEMPERATURE_ROW_COUNT = 5000


class FittedLabelClassifier(FittedClassifier):
    """One-versus-rest kernel ridge regression, with temperature-scaled softmax probabilities."""

    def __init__(self, arrays: Arrays, features: FeatureMatrix, context: FitContext) -> None:
        self._arrays = arrays
        self._landmarks = features[select_landmarks(len(features))]
        self._featurizer = context.featurizer
        super().__init__(context.output_schema.labels, self._apply_softmax(arrays["leave_one_out_scores"]))

    def predict_proba(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        features = self._featurizer.transform_texts(texts, job)
        ngram_weight = float(self._arrays["ngram_weight"])
        scores = [
            features[batch].compute_kernel(self._landmarks, ngram_weight) @ self._arrays["dual_coefficients"]
            for batch in split_rows(len(features))
        ]
        return self._apply_softmax(np.vstack(scores))

    def export_arrays(self) -> Arrays:
        return self._arrays

    def _apply_softmax(self, scores: DenseMatrix) -> DenseMatrix:
        return np.asarray(softmax(scores * float(self._arrays["inverse_temperature"]), axis=1))


class LabelClassifier(Predictor):
    """Kernel ridge classification on embeddings and n-grams. Versions that name no predictor were approved with it."""

    name: Literal["label-classifier"] = "label-classifier"

    title = "Label classifier"
    uses_encoders = True
    is_proposed = False

    @classmethod
    def supports_task_type(cls, task_type: TaskType) -> bool:
        return task_type.has_closed_label_set

    def fit(self, context: FitContext, job: Job) -> FittedLabelClassifier:
        """Fit with the hyperparameters that have the best leave-one-group-out accuracy."""
        pseudo_examples = build_pseudo_examples(context)
        class_indices, groups = encode_targets(context, pseudo_examples)
        targets = np.eye(len(context.output_schema.labels), dtype=np.float32)[class_indices]
        expected = class_indices[: len(context.examples)]
        group_indices = collect_group_indices(groups.tolist())
        features = _build_features(context, pseudo_examples, job)
        landmark_indices = select_landmarks(len(features))
        landmarks = features[landmark_indices]

        def fit_arrays(values: _Hyperparameters) -> Arrays:
            def compute_kernel(rows: IndexArray) -> DenseMatrix:
                return features[rows].compute_kernel(landmarks, values.ngram_weight)

            solution = solve_kernel_ridge(compute_kernel, landmark_indices, targets, group_indices, values.alpha, job)
            return {
                "ngram_weight": np.array(values.ngram_weight),
                "dual_coefficients": solution.dual_coefficients,
                "leave_one_out_scores": solution.leave_one_out_scores[: len(expected)],
            }

        def count_correct(arrays: Arrays) -> int:
            return int((arrays["leave_one_out_scores"].argmax(axis=1) == expected).sum())

        best = max(map(fit_arrays, _HYPERPARAMETER_GRID), key=count_correct)
        inverse_temperature = np.array(_fit_inverse_temperature(best["leave_one_out_scores"], expected))
        return FittedLabelClassifier({**best, "inverse_temperature": inverse_temperature}, features, context)

    def load_arrays(self, arrays: Arrays, context: FitContext, job: Job) -> FittedLabelClassifier:
        return FittedLabelClassifier(arrays, _build_features(context, build_pseudo_examples(context), job), context)

    def get_fit_dependencies(self, context: FitContext, job: Job) -> object:
        return [build_pseudo_examples(context), context.featurizer.compute_digest(job)]


def _fit_inverse_temperature(scores: DenseMatrix, class_indices: IndexArray) -> float:
    """Return the scale that maximizes the softmax likelihood of `class_indices`."""
    rows = np.arange(0, len(scores), 1 + len(scores) // _MAX_TEMPERATURE_ROW_COUNT)

    def compute_log_likelihood(scale: np.float32) -> float:
        log_probabilities = log_softmax(scores[rows] * scale, axis=1)
        return float(log_probabilities[np.arange(len(rows)), class_indices[rows]].sum())

    scales = np.geomspace(1, _MAX_INVERSE_TEMPERATURE, _TEMPERATURE_GRID_SIZE, dtype=np.float32)
    return float(max(scales, key=compute_log_likelihood))


def _build_features(context: FitContext, pseudo_examples: Sequence[Example], job: Job) -> FeatureMatrix:
    featurizer = context.featurizer
    train_features = featurizer.build_train_features(job)
    return train_features.append_rows(featurizer.transform_texts([example.input for example in pseudo_examples], job))
