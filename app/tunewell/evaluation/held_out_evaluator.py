"""A held-out test in three stages: predict, judge and test. Tuning reaches the held-out targets only through this.

Nothing is judged or scored until every prediction is made, so stopping early cannot select a favorable result.
"""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tunewell.core.jobs import Job
from tunewell.datasets.held_out import HeldOutScorer, HeldOutSet
from tunewell.evaluation.alpha_spending import AlphaSpendingLog, HeldOutTest
from tunewell.evaluation.calibration import Calibration
from tunewell.evaluation.constant_baseline import ConstantComparison
from tunewell.evaluation.held_out_measurement import HeldOutMeasurement
from tunewell.evaluation.held_out_prediction import HeldOutPredictions, HeldOutRunner
from tunewell.evaluation.held_out_sampling import HeldOutSample, HeldOutSampler
from tunewell.evaluation.significance import AccuracyTotals, EvaluationTotals, HeldOutReport, evaluate_report
from tunewell.evaluation.time_budget import TimeBudget
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.metrics.judges import MetricJudge, PairwiseJudge, Preference
from tunewell.metrics.recall import RecallComparison
from tunewell.stats.paired_tests import PairedComparison, compute_score_gap
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.prediction import Prediction


@dataclass(frozen=True)
class HeldOutJudgments:
    """One preference for each tested case. `Preference.FIRST` is a win for the candidate."""

    baseline: Sequence[Preference]
    compute_matched: Sequence[Preference] = ()
    """Empty if there is no compute-matched baseline."""


class HeldOutEvaluator:
    """Compares a candidate with a baseline on a held-out set, and reports aggregates only.

    Draw a sample and spend its alpha with `sampler`. Then call `evaluate_candidate`, or call its three stages in
    turn to supply the judgments from another source.
    """

    def __init__(
        self,
        held_out_set: HeldOutSet,
        alpha_spending_log: AlphaSpendingLog,
        train_evaluator: TrainEvaluator,
        prompt_inputs: Sequence[str] = (),
        rng: random.Random | None = None,
    ) -> None:
        """`prompt_inputs` are the inputs that prompts may contain in addition to the train set."""
        self._held_out_set = held_out_set
        self._scorer = HeldOutScorer(held_out_set)
        self._alpha_spending_log = alpha_spending_log
        self._train_evaluator = train_evaluator
        self._metric = train_evaluator.metric
        train_inputs = [example.input for example in train_evaluator.training_context.examples]
        self.sampler = HeldOutSampler(self._scorer.inputs, [*train_inputs, *prompt_inputs], alpha_spending_log, rng)

    def evaluate_candidate(
        self,
        baseline: PipelineConfig,
        candidate: PipelineConfig,
        sample: HeldOutSample,
        test: HeldOutTest,
        job: Job,
        time_budget: TimeBudget | None = None,
    ) -> HeldOutReport:
        """Run all three stages, with the task's metric as the judge."""
        predictions = self.predict_sample(baseline, candidate, sample, job, time_budget)
        judgments = self.judge_predictions(predictions, MetricJudge(metric=self._metric))
        return self.test_judgments(predictions, judgments, sample, test)

    def predict_sample(
        self,
        baseline: PipelineConfig,
        candidate: PipelineConfig,
        sample: HeldOutSample,
        job: Job,
        time_budget: TimeBudget | None = None,
    ) -> HeldOutPredictions:
        """Run both configs on the cases of `sample`, and then the candidate on the other held-out cases.

        `time_budget` does not limit the first `MIN_CASE_COUNT` cases.

        Raises:
            FailedCallError: Model calls that failed on every retry invalidate the test.
        """
        cases = self.sampler.order_cases(sample)
        inputs = [self._scorer.inputs[case] for case in cases]
        runner = HeldOutRunner(self._train_evaluator.pipeline, baseline, candidate, job, time_budget)
        return runner.predict_cases(cases, inputs, sample.size)

    def judge_predictions(self, predictions: HeldOutPredictions, judge: PairwiseJudge[str]) -> HeldOutJudgments:
        """Have `judge` compare the candidate with each baseline, on every tested case."""

        def judge_baseline(baseline: Sequence[Prediction]) -> list[Preference]:
            cases = predictions.cases[: len(baseline)]
            candidate_answers = [prediction.text for prediction in predictions.candidate[: len(baseline)]]
            return self._scorer.judge_answers(cases, candidate_answers, predictions.get_answers(baseline), judge)

        return HeldOutJudgments(judge_baseline(predictions.baseline), judge_baseline(predictions.compute_matched))

    def test_judgments(
        self, predictions: HeldOutPredictions, judgments: HeldOutJudgments, sample: HeldOutSample, test: HeldOutTest
    ) -> HeldOutReport:
        """Compute the statistics of `test`, and mark it as won if the candidate passes the gate.

        Wins and losses against the baselines come from `judgments`. Accuracy, recall and the comparison with the
        constant baseline come from the metric.
        """
        tested_count = len(predictions.tested_cases)
        all_answers = [prediction.text for prediction in predictions.candidate]
        all_scores = self._score_answers(predictions.cases, all_answers)
        candidate = _ScoredRun(
            predictions.candidate[:tested_count], all_answers[:tested_count], all_scores[:tested_count]
        )
        baseline = self._score_baseline(predictions, predictions.baseline)
        report = HeldOutReport(
            look=test.number,
            level=test.level,
            baseline=self._compute_totals(predictions.cases, baseline),
            candidate=self._compute_totals(predictions.cases, candidate),
            comparison=_compare_runs(candidate, baseline, judgments.baseline),
            constant=self._compare_constant(predictions, all_scores, len(sample.pool)),
            accuracy=AccuracyTotals(
                correct_count=sum(all_scores),
                row_count=len(all_scores),
                f1=self._compute_f1(predictions.cases, all_answers),
            ),
            recall=self._compare_recall(predictions.tested_cases, candidate, baseline),
            failed_count=predictions.count_failed_cases(),
        )
        if predictions.compute_matched:
            compute_matched = self._score_baseline(predictions, predictions.compute_matched)
            report = report.copy_with(
                compute_matched_baseline=self._compute_totals(predictions.cases, compute_matched),
                compute_matched_comparison=_compare_runs(candidate, compute_matched, judgments.compute_matched),
            )
        if evaluate_report(report) is None:
            self._alpha_spending_log.mark_won(test)
        return report

    def build_calibration(self, config: PipelineConfig, non_random_hashes: Collection[str]) -> Calibration:
        """Fit a calibration on the train results of `config` and on the held-out cases."""
        measurement = HeldOutMeasurement(self._held_out_set, config)
        return measurement.build_calibration(self._train_evaluator, config, non_random_hashes)

    def _score_answers(self, cases: Sequence[int], answers: Sequence[str | None]) -> list[float]:
        """Score `answers`, which belong to a prefix of `cases`."""
        return self._scorer.score_answers(cases[: len(answers)], answers, self._metric.score_prediction)

    def _score_baseline(self, predictions: HeldOutPredictions, baseline: Sequence[Prediction]) -> _ScoredRun:
        answers = predictions.get_answers(baseline)
        return _ScoredRun(baseline, answers, self._score_answers(predictions.cases, answers))

    def _compute_f1(self, cases: Sequence[int], answers: Sequence[str | None]) -> float | None:
        if not self._train_evaluator.task.task_type.has_closed_label_set:
            return None
        return self._scorer.compute_macro_f1(cases[: len(answers)], answers)

    def _compute_totals(self, cases: Sequence[int], run: _ScoredRun) -> EvaluationTotals:
        return EvaluationTotals(
            score_sum=sum(run.scores),
            calls=sum(prediction.call_count for prediction in run.predictions),
            tokens=sum(prediction.token_count for prediction in run.predictions),
            seconds=sum(prediction.seconds for prediction in run.predictions),
            llm_row_count=sum(prediction.source == "model" for prediction in run.predictions),
            f1=self._compute_f1(cases, run.answers),
        )

    def _compare_constant(
        self, predictions: HeldOutPredictions, candidate_scores: Sequence[float], pool_size: int
    ) -> ConstantComparison:
        # Cases outside the pool belong to an earlier alpha budget, so they take part in no test.
        in_pool = predictions.candidate[:pool_size]
        indices = [index for index, prediction in enumerate(in_pool) if not prediction.has_failed_call]
        cases = [predictions.cases[index] for index in indices]
        constant = self._train_evaluator.constant_baseline
        return constant.compare_candidate(
            answers=[in_pool[index].text for index in indices],
            candidate_scores=[candidate_scores[index] for index in indices],
            constant_scores=self._score_answers(cases, [constant.text] * len(cases)),
            metric=self._metric,
        )

    def _compare_recall(
        self, cases: Sequence[int], candidate: _ScoredRun, baseline: _ScoredRun
    ) -> RecallComparison | None:
        label_balance = self._train_evaluator.label_balance
        if not label_balance.is_imbalanced:
            return None
        return self._scorer.compare_recall(cases, candidate.scores, baseline.scores, label_balance.marked_labels)


@dataclass(frozen=True)
class _ScoredRun:
    """The predictions of one config on the tested cases, with the texts that were scored and their scores."""

    predictions: Sequence[Prediction]
    answers: Sequence[str | None]
    scores: Sequence[float]


def _compare_runs(candidate: _ScoredRun, baseline: _ScoredRun, preferences: Sequence[Preference]) -> PairedComparison:
    """Take the sign of each case's gap from `preferences`.

    Its size is the difference of the scores if that has the same sign, which preserves partial credit, and else 1.
    """
    gap_counts: Counter[float] = Counter()
    for candidate_score, baseline_score, preference in zip(candidate.scores, baseline.scores, preferences, strict=True):
        score_gap = compute_score_gap(candidate_score, baseline_score)
        has_same_sign = score_gap * preference > 0
        gap_counts[score_gap if has_same_sign else float(preference)] += 1
    return PairedComparison.from_gap_counts(gap_counts)
