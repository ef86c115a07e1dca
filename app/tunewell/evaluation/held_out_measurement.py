"""Held-out counts of configs that claim no gain, such as data updates. No alpha is spent."""

from collections.abc import Collection
from typing import NamedTuple

from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.datasets.grouping import select_independent_cases
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.held_out import HeldOutScorer, HeldOutSet
from tunewell.evaluation.calibration import Calibration, CalibrationSample, fit_calibration
from tunewell.metrics.base import Metric
from tunewell.stats.paired_tests import MIN_CASE_COUNT, PairedComparison
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline
from tunewell.workflows.prediction import Prediction
lazy from tunewell.evaluation.train_evaluator import TrainEvaluator

_REGRESSION_ALPHA = 0.05


class HeldOutChange(FrozenModel):
    """The score sums of two configs on the same held-out cases."""

    case_count: int
    correct_before: float
    correct_after: float
    p_value: float
    """Of the one-sided sign test that the second config is worse."""

    @property
    def is_regression(self) -> bool:
        return self.p_value <= _REGRESSION_ALPHA and self.correct_after < self.correct_before


class BoundConfig(NamedTuple):
    """A config, and the pipeline that has its train set."""

    pipeline: Pipeline
    config: PipelineConfig


class _CaseResult(NamedTuple):
    prediction: Prediction
    score: float


class HeldOutMeasurement:
    """Reports aggregates only. If `method` calls a language model, only `MIN_CASE_COUNT` cases are used."""

    def __init__(self, held_out_set: HeldOutSet, method: PipelineConfig) -> None:
        self._scorer = HeldOutScorer(held_out_set)
        inputs = self._scorer.inputs
        cases = sorted(select_independent_cases(inputs, []), key=lambda case: compute_input_hash(inputs[case]))
        self._cases = cases[:MIN_CASE_COUNT] if method.uses_llm else cases
        self._results: dict[BoundConfig, dict[int, _CaseResult]] = {}

    def count_correct(self, bound_config: BoundConfig, job: Job) -> tuple[float, int]:
        """Return `(score_sum, case_count)`."""
        results = self._evaluate_config(bound_config, job)
        return sum(result.score for result in results.values()), len(results)

    def compare_configs(self, before: BoundConfig, after: BoundConfig, job: Job) -> HeldOutChange | None:
        """Compare two configs on the cases that both predicted, or return None if there is none."""
        results_before = self._evaluate_config(before, job)
        results_after = self._evaluate_config(after, job)
        cases = results_before.keys() & results_after.keys()
        if not cases:
            return None
        scores_before = [results_before[case].score for case in cases]
        scores_after = [results_after[case].score for case in cases]
        return HeldOutChange(
            case_count=len(cases),
            correct_before=sum(scores_before),
            correct_after=sum(scores_after),
            p_value=PairedComparison.from_scores(scores_before, scores_after).p_value,
        )

    def build_calibration(
        self, train_evaluator: TrainEvaluator, config: PipelineConfig, non_random_hashes: Collection[str]
    ) -> Calibration:
        """Fit a calibration on the train results of `config`, and on the held-out cases, which are all random."""
        samples = train_evaluator.list_calibration_samples(config, non_random_hashes)
        results = self._evaluate_config(BoundConfig(train_evaluator.pipeline, config), train_evaluator.job)
        samples += [CalibrationSample(prediction, Metric.is_correct(score)) for prediction, score in results.values()]
        return fit_calibration(samples)

    def _evaluate_config(self, bound_config: BoundConfig, job: Job) -> dict[int, _CaseResult]:
        """Return the result of each case. A case whose model call failed is omitted."""
        if bound_config not in self._results:
            pipeline, config = bound_config
            inputs = [self._scorer.inputs[case] for case in self._cases]
            predictions = pipeline.predict_batch(config, inputs, job, is_evaluation=True) if inputs else []
            answers = [prediction.text for prediction in predictions]
            scores = self._scorer.score_answers(self._cases, answers, pipeline.score_answer)
            self._results[bound_config] = {
                case: _CaseResult(prediction, score)
                for case, prediction, score in zip(self._cases, predictions, scores, strict=True)
                if not prediction.has_failed_call
            }
        return self._results[bound_config]
