"""The stacked classifier: a cascade whose later stages spend expensive features only on uncertain rows."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field
lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix
from tunewell.features.input_layout import InputLayout
from tunewell.predictors.base import Arrays, FitContext, FittedClassifier, Predictor
from tunewell.predictors.kernel_ridge import split_rows
from tunewell.predictors.stacking.early_exit import count_useful_stages, select_exit_thresholds
from tunewell.predictors.stacking.feature_batch import TrainFeatures
from tunewell.predictors.stacking.meta_learner import MetaLearner, cross_validate_meta_learner, find_ordinal_axis
from tunewell.tasks.base import TaskType
lazy from tunewell.predictors.label_encoding import build_pseudo_examples, encode_targets
lazy from tunewell.predictors.stacking.cascade import FittedStage, list_learners, run_cascade
lazy from tunewell.predictors.stacking.learners import Learner, Scorer, TrainingData, hide_singleton_labels
lazy from tunewell.predictors.stacking.stages import Stage, plan_llm_learners, plan_stages

_META_LEARNER_FIELDS = ("weights", "intercepts", "ordinal_axis")


class FittedStackedClassifier(FittedClassifier):
    def __init__(self, arrays: Arrays, stages: Sequence[Stage], data: TrainingData, labels: Sequence[str]) -> None:
        super().__init__(labels, arrays["out_of_fold_probabilities"])
        self._arrays = arrays
        self._train_features = data.features
        self._stages = []
        for index, threshold in enumerate(arrays["exit_thresholds"].tolist()):
            meta_learner = MetaLearner(*(arrays[f"stage_{index}_{name}"] for name in _META_LEARNER_FIELDS))
            self._stages.append(FittedStage(stages[index], meta_learner.predict_proba, threshold))
        self._scorers: dict[Learner, Scorer] = {
            learner: learner.create_scorer(arrays[f"learner_{index}"], data)
            for index, learner in enumerate(list_learners(stages[: len(self._stages)]))
        }

    def predict_proba(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        return np.vstack([self._run_cascade(texts[batch], job) for batch in split_rows(len(texts))])

    def export_arrays(self) -> Arrays:
        return self._arrays

    def _run_cascade(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        batch = self._train_features.create_batch(texts, job)
        return run_cascade(self._stages, self._scorers, batch, lambda probabilities: probabilities.max(axis=1))


class StackedClassifier(Predictor):
    """Stacks kernel ridge and centroid learners on n-grams, embeddings, column and pair features, and hidden states."""

    name: Literal["stacked-classifier"] = "stacked-classifier"
    llm_features: bool = Field(default=False, exclude_if=lambda value: not value)
    """Whether the last stage adds the chat model's hidden state and label probabilities."""
    early_exit: bool = Field(default=True, exclude_if=lambda value: value)
    """Whether a confident row skips the later stages."""

    title = "Several classifiers combined"
    uses_encoders = True

    @property
    def uses_llm_features(self) -> bool:
        return self.llm_features

    @classmethod
    def supports_task_type(cls, task_type: TaskType) -> bool:
        return task_type.has_closed_label_set

    def enable_llm_features(self) -> StackedClassifier:
        return self.copy_with(llm_features=True)

    def format_label(self) -> str:
        return "with the model's reading" if self.llm_features else ""

    def fit(self, context: FitContext, job: Job) -> FittedStackedClassifier:
        stages, data = self._prepare_training(context, job)
        learner_fits = {learner: learner.fit(data) for learner in list_learners(stages)}
        example_count = len(context.examples)
        expected = data.class_indices[:example_count]
        arrays: dict[str, Any] = {}
        stage_probabilities = []
        for index, stage in enumerate(stages):
            scores = [learner_fits[learner].out_of_fold_scores[:example_count] for learner in stage]
            axis = find_ordinal_axis(scores)
            meta_learner = MetaLearner.fit(scores, expected, axis, job)
            arrays |= {f"stage_{index}_{name}": getattr(meta_learner, name) for name in _META_LEARNER_FIELDS}
            groups = data.groups[:example_count]
            stage_probabilities.append(cross_validate_meta_learner(scores, expected, groups, axis, job))

        stage_count = count_useful_stages(stage_probabilities, expected)
        thresholds, probabilities = select_exit_thresholds(stage_probabilities[:stage_count], expected)
        if not self.early_exit:
            thresholds[:-1] = [np.inf] * (stage_count - 1)
            probabilities = stage_probabilities[stage_count - 1]
        for index, learner in enumerate(list_learners(stages[:stage_count])):
            arrays[f"learner_{index}"] = learner_fits[learner].parameters
        arrays |= {"exit_thresholds": np.array(thresholds), "out_of_fold_probabilities": probabilities}
        return FittedStackedClassifier(arrays, stages, data, context.output_schema.labels)

    def load_arrays(self, arrays: Arrays, context: FitContext, job: Job) -> FittedStackedClassifier:
        stages, data = self._prepare_training(context, job)
        return FittedStackedClassifier(arrays, stages, data, context.output_schema.labels)

    def get_fit_dependencies(self, context: FitContext, job: Job) -> object:
        dependencies = [build_pseudo_examples(context), context.featurizer.compute_digest(job)]
        if self.llm_features:
            _, zero_shot_learner = plan_llm_learners(context)
            dependencies.append(context.feature_store.compute_digest(zero_shot_learner.extractor, job))
        return dependencies

    def _prepare_training(self, context: FitContext, job: Job) -> tuple[list[Stage], TrainingData]:
        layout = InputLayout.from_inputs(context.feature_store.train_inputs)
        # A label's name resembles a text of that label, but not a pair of texts.
        pseudo_examples = [] if layout.is_pair else build_pseudo_examples(context)
        class_indices, groups = encode_targets(context, pseudo_examples)
        targets = np.eye(len(context.output_schema.labels), dtype=np.float32)[class_indices]
        hide_singleton_labels(targets, groups, len(context.examples))
        features = TrainFeatures(context.feature_store, [example.input for example in pseudo_examples])
        data = TrainingData(features, targets, groups, job)
        return plan_stages(context, layout, uses_llm_features=self.llm_features, job=job), data
