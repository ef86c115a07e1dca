"""Evaluation of configs on the train set. All configs see the rows in one order, so any two can be paired."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from statistics import fmean
from typing import Self

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.label_balance import LabelBalance
from tunewell.evaluation.calibration import Calibration, CalibrationSample, fit_calibration
from tunewell.evaluation.constant_baseline import ConstantBaseline, ConstantComparison
from tunewell.evaluation.feature_latency import FeatureLatency
from tunewell.metrics.base import Metric
from tunewell.metrics.recall import RecallComparison
from tunewell.stats.paired_tests import PairedComparison
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline
from tunewell.workflows.prediction import Prediction

MAX_FAILED_FRACTION = 0.1
"""A config cannot be evaluated if its calls fail, after retries, on a larger fraction of its rows."""
_DEFAULT_SAMPLE_SIZE = 100
_MIN_ROWS_TO_DISCOUNT_PREFILL = 4
_RECALL_SAMPLE_SIZE = 60
_RECALL_BATCH_SIZE = 12
_MAX_RECALL_ROWS_PER_LABEL = 20


@dataclass(frozen=True)
class ScoredPrediction:
    """The prediction for one train example, and its score by the task's metric."""

    example: Example
    prediction: Prediction
    score: float

    @property
    def is_correct(self) -> bool:
        return Metric.is_correct(self.score)


class TrainEvaluator:
    """Evaluates configs on prefixes of the shuffled train set, and keeps the results.

    Only `evaluate_*` methods and those for calibration run a config. The others read the results so far.

    Attributes:
        examples: The train examples, in a pseudo-random order that depends only on their inputs.
        instruction_sources: For each generated instruction, the inputs from which it was generated.
    """

    def __init__(
        self, pipeline: Pipeline, train_set_digest: str, job: Job, marked_labels: Collection[str] = ()
    ) -> None:
        self.pipeline = pipeline
        self.task = pipeline.task
        self.metric = pipeline.metric
        self.job = job
        self.training_context = pipeline.get_training_context(train_set_digest)
        self.examples = sorted(
            self.training_context.examples, key=lambda example: compute_digest("race", example.input)
        )
        self.feature_latency = FeatureLatency(pipeline, [example.input for example in self.examples], job)
        self.label_balance = LabelBalance()
        if self.task.task_type.has_closed_label_set:
            labels = [example.expected for example in self.examples]
            self.label_balance = LabelBalance.from_labels(labels, marked_labels)
        self.instruction_sources: dict[str, set[str]] = {}
        self._attempts: dict[PipelineConfig, list[ScoredPrediction]] = {}
        self._recall_attempts: dict[PipelineConfig, list[ScoredPrediction]] = {}

    @cached_property
    def constant_baseline(self) -> ConstantBaseline:
        targets = [example.expected for example in self.training_context.examples]
        return ConstantBaseline.from_targets(targets, self.task.task_type)

    def select_rows(self, rows: slice) -> Self:
        """Return an evaluator with no results, restricted to this slice of `examples`."""
        evaluator = copy(self)
        evaluator.examples = self.examples[rows]
        evaluator._attempts = {}
        evaluator._recall_attempts = {}
        return evaluator

    def evaluate_config(
        self, config: PipelineConfig, row_count: int | None = None, on_completion: Callable[[], None] = lambda: None
    ) -> list[ScoredPrediction]:
        """Extend the results of `config` to the first `row_count` rows (by default, all), and return them."""
        attempts = self._attempts.setdefault(config, [])
        if examples := self.examples[len(attempts) : row_count]:
            attempts += self._evaluate_examples(config, examples, on_completion)
        return self.get_results(config)

    def evaluate_sample(self, config: PipelineConfig, row_count: int = _DEFAULT_SAMPLE_SIZE) -> list[ScoredPrediction]:
        """Evaluate enough rows for error analysis: `row_count`, or all of them if `config` makes no model call."""
        return self.evaluate_config(config, row_count if config.uses_llm else None)

    def evaluate_recall_sample(self, config: PipelineConfig) -> None:
        """Evaluate a sample that is stratified by label, since a prefix of `examples` has few rows of a rare label."""
        evaluated = {attempt.example for attempt in self._get_all_attempts(config)}
        missing = [example for example in self._recall_sample if example not in evaluated]
        attempts = self._recall_attempts.setdefault(config, [])
        for examples in batched(missing, _RECALL_BATCH_SIZE, strict=False):
            attempts += self._evaluate_examples(config, examples)

    def get_attempts(self, config: PipelineConfig) -> list[ScoredPrediction]:
        """Return one item for each evaluated row of `examples`, including rows whose calls failed."""
        return self._attempts.get(config, [])

    def get_results(self, config: PipelineConfig) -> list[ScoredPrediction]:
        """Return the attempts without a failed call. Such a failure is no evidence, as its cause is not the row."""
        return [attempt for attempt in self.get_attempts(config) if not attempt.prediction.has_failed_call]

    def pair_results(
        self, config: PipelineConfig, other: PipelineConfig
    ) -> list[tuple[ScoredPrediction, ScoredPrediction]]:
        """Pair the results of two configs on the rows where both have one."""
        pairs = zip(self.get_attempts(config), self.get_attempts(other), strict=False)
        return [pair for pair in pairs if not any(attempt.prediction.has_failed_call for attempt in pair)]

    def find_call_failure(self, config: PipelineConfig) -> str | None:
        """Describe the failure if the calls of `config` fail too often for it to be evaluated."""
        attempts = self.get_attempts(config)
        failed = [attempt.prediction for attempt in attempts if attempt.prediction.has_failed_call]
        if len(failed) <= MAX_FAILED_FRACTION * len(attempts):
            return None
        error = next((prediction.error for prediction in failed if prediction.error), "")
        return f"Model calls kept failing on {len(failed):,} of {len(attempts):,} practice examples. {error}".strip()

    def compute_accuracy(self, config: PipelineConfig) -> float:
        """Return the mean score of `config`, or 0 if it has no results."""
        return fmean([result.score for result in self.get_results(config)] or [0])

    def get_calls_per_row(self, config: PipelineConfig) -> float:
        """Return the mean number of model calls of `config`, or 0 if it has no results."""
        return fmean([result.prediction.call_count for result in self.get_results(config)] or [0])

    def get_seconds_per_row(self, config: PipelineConfig) -> float | None:
        """Estimate the latency of a new row in a large batch. None until a representative row has been evaluated."""
        predictions = [result.prediction for result in self.get_results(config)]
        llm_seconds = sorted(prediction.seconds for prediction in predictions if prediction.call_count)
        if not predictions or (config.uses_llm and not llm_seconds):
            return None
        if len(llm_seconds) >= _MIN_ROWS_TO_DISCOUNT_PREFILL:
            # The slowest row includes the prefill of the shared prompt prefix.
            llm_seconds[-1] = llm_seconds[-2]
        other_seconds = [prediction.seconds for prediction in predictions if not prediction.call_count]
        feature_seconds = self.feature_latency.get_seconds_per_row(config)
        return (sum(llm_seconds) + sum(other_seconds)) / len(predictions) + feature_seconds

    def compare_configs(self, config: PipelineConfig, other: PipelineConfig) -> PairedComparison:
        """Compare `config` with `other`. A row from which either instruction was generated counts as a tie."""
        leaked_inputs = {
            *self.instruction_sources.get(config.instruction, ()),
            *self.instruction_sources.get(other.instruction, ()),
        }
        scores = []
        other_scores = []
        for result, other_result in self.pair_results(config, other):
            scores.append(result.score)
            other_scores.append(result.score if result.example.input in leaked_inputs else other_result.score)
        return PairedComparison.from_scores(scores, other_scores)

    def compare_constant(self, config: PipelineConfig) -> ConstantComparison:
        """Compare `config` with the constant baseline."""
        results = self.get_results(config)
        constant = self.constant_baseline
        return constant.compare_candidate(
            answers=[result.prediction.text for result in results],
            candidate_scores=[result.score for result in results],
            constant_scores=[self.metric.score_prediction(constant.text, row.example.expected) for row in results],
            metric=self.metric,
        )

    def compare_recall(self, config: PipelineConfig, baseline: PipelineConfig) -> RecallComparison | None:
        """Compare per-label recall on every row that both configs predicted. None unless the labels are imbalanced."""
        if not self.label_balance.is_imbalanced:
            return None
        scores = self._collect_scores(config)
        baseline_scores = self._collect_scores(baseline)
        shared_examples = [example for example in scores if example in baseline_scores]
        return RecallComparison.from_scores(
            [example.expected for example in shared_examples],
            [scores[example] for example in shared_examples],
            [baseline_scores[example] for example in shared_examples],
            self.label_balance.marked_labels,
        )

    def get_recall_rejection_reason(self, config: PipelineConfig, baseline: PipelineConfig) -> str | None:
        """Describe the recall of `config` that is lower than that of `baseline`, or return None if none is."""
        recall = self.compare_recall(config, baseline)
        return recall.get_rejection_reason() if recall else None

    def list_protected_labels(self) -> list[str]:
        """Return the rare and the marked labels that occur in the train set."""
        labels = self.training_context.output_schema.labels
        return [label for label in labels if normalize_text(label) in self.label_balance.protected_labels]

    def list_minority_labels(self) -> list[str]:
        """Return every label of the train set but the most frequent one."""
        majority_label = normalize_text(self.constant_baseline.text)
        labels = self.training_context.output_schema.labels
        return [label for label in labels if normalize_text(label) != majority_label]

    def build_calibration(
        self, config: PipelineConfig, non_random_hashes: Collection[str] = frozenset()
    ) -> Calibration:
        """Fit a calibration on the samples of `list_calibration_samples`."""
        return fit_calibration(self.list_calibration_samples(config, non_random_hashes))

    def list_calibration_samples(
        self, config: PipelineConfig, non_random_hashes: Collection[str]
    ) -> list[CalibrationSample]:
        """Return the results of `config` as samples.

        With a cascade, every row that the predictor resolves is used, since it needs no model call. The evaluated
        LLM rows are weighted to represent all deferred rows.

        Args:
            non_random_hashes: The hashes of the inputs that were selected for being uncertain or diverse.
        """

        def build_sample(result: ScoredPrediction, weight: float = 1) -> CalibrationSample:
            is_random = compute_input_hash(result.example.input) not in non_random_hashes
            task_type = self.training_context.task_type
            label = result.example.expected if task_type.has_label_targets or task_type.uses_catalog else None
            return CalibrationSample(result.prediction, result.is_correct, weight, is_random, label)

        results = self.get_results(config)
        if not config.uses_llm or config.cascade is None:
            return [build_sample(result) for result in results]

        samples = [build_sample(result) for result in self._evaluate_without_llm(config)]
        deferred_count = len(self.examples) - len(samples)
        if llm_results := [result for result in results if result.prediction.source == "model"]:
            samples += [build_sample(result, deferred_count / len(llm_results)) for result in llm_results]
        else:
            samples.append(CalibrationSample(Prediction(), is_correct=False, weight=deferred_count))
        return samples

    @cached_property
    def _recall_sample(self) -> list[Example]:
        if not self.label_balance.is_imbalanced:
            return []
        return _select_stratified_sample(self.examples, self.label_balance.marked_labels)

    def _get_all_attempts(self, config: PipelineConfig) -> list[ScoredPrediction]:
        return [*self._recall_attempts.get(config, []), *self.get_attempts(config)]

    def _collect_scores(self, config: PipelineConfig) -> dict[Example, float]:
        attempts = self._get_all_attempts(config)
        return {attempt.example: attempt.score for attempt in attempts if not attempt.prediction.has_failed_call}

    def _evaluate_examples(
        self, config: PipelineConfig, examples: Sequence[Example], on_completion: Callable[[], None] = lambda: None
    ) -> list[ScoredPrediction]:
        inputs = [example.input for example in examples]
        predictions = self.pipeline.predict_batch(
            config, inputs, self.job, is_evaluation=True, on_completion=on_completion
        )
        return list(map(self._score_prediction, examples, predictions, strict=True))

    def _evaluate_without_llm(self, config: PipelineConfig) -> list[ScoredPrediction]:
        """Return the results of the rows that `config` resolves without a model call."""
        inputs = [example.input for example in self.examples]
        predictions = self.pipeline.predict_without_llm(config, inputs, self.job)
        pairs = zip(self.examples, predictions, strict=True)
        return [self._score_prediction(example, prediction) for example, prediction in pairs if prediction]

    def _score_prediction(self, example: Example, prediction: Prediction) -> ScoredPrediction:
        return ScoredPrediction(example, prediction, self.metric.score_prediction(prediction.text, example.expected))


def _select_stratified_sample(examples: Sequence[Example], marked_labels: Collection[str]) -> list[Example]:
    """Select examples round-robin by label, rarest first. Marked labels come first, outside the size limit."""
    frequencies = Counter(normalize_text(example.expected) for example in examples)
    occurrences: Counter[str] = Counter()
    sort_keys = {}
    for example in examples:
        label = normalize_text(example.expected)
        occurrences[label] += 1
        if occurrences[label] <= _MAX_RECALL_ROWS_PER_LABEL:
            sort_keys[example] = (label not in marked_labels, occurrences[label], frequencies[label])
    marked_count = sum(normalize_text(example.expected) in marked_labels for example in sort_keys)
    return sorted(sort_keys, key=sort_keys.__getitem__)[: marked_count + _RECALL_SAMPLE_SIZE]
