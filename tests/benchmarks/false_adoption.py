"""Measure how often the gate adopts a candidate that is no better, in runs of 20 rounds on one held-out set.

Usage: python -m tests.benchmarks.false_adoption [RUN_COUNT [SCENARIO ...]]
"""

import random
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.fake_model import ENCODER, MODEL, generate_tickets
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.datasets.held_out import HeldOutSet
from tunewell.evaluation.alpha_spending import AlphaSpendingLog, HeldOutTest
from tunewell.evaluation.held_out_evaluator import HeldOutEvaluator
from tunewell.evaluation.held_out_prediction import FailedCallError
from tunewell.evaluation.held_out_sampling import HeldOutSample
from tunewell.evaluation.significance import evaluate_report, get_rejection_reason
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.metrics.base import Metric
from tunewell.stats.paired_tests import MIN_CASE_COUNT, PairedComparison
from tunewell.storage import Database
from tunewell.tasks.text_match import ExactMatch
from tunewell.versioning.dataset_repository import build_train_set
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline, PipelineDependencies, retry_failed_rows
from tunewell.workflows.prediction import Prediction
from tunewell.workflows.task_spec import TaskSpec

DEFAULT_RUN_COUNT = 2000
ROUND_COUNT = 20
ACCURACY = 0.7
FIELD_COUNT = 6
BASELINE = PipelineConfig(model=MODEL, encoders=(), train_set_digest="")
FAILED_PREDICTION = Prediction(error="Quota exceeded.", has_failed_call=True, call_count=1)
OPTIMISTIC_TRAIN_COMPARISON = PairedComparison(cases=200, wins=120, losses=0)
"""A train estimate that makes every test use the smallest subset."""


def sample_binary_score(rng, *, is_baseline):
    return float(rng.random() < ACCURACY)


def sample_partial_score(rng, *, is_baseline):
    """Sample the fraction of correct fields, where the fields are independent."""
    return rng.binomialvariate(FIELD_COUNT, ACCURACY) / FIELD_COUNT


def sample_skewed_score(rng, *, is_baseline):
    """Sample scores with equal means. The candidate gains one field on most cases, and loses five on the others."""
    mean_score = (FIELD_COUNT - 1) / FIELD_COUNT
    return mean_score if is_baseline else float(rng.random() < mean_score)


@dataclass(frozen=True)
class Scenario:
    sample_score: Callable = sample_binary_score
    case_count: int = 100
    uses_subsets: bool = False
    failure_rate: float = 0
    """The probability that a call of the baseline fails."""


SCENARIOS = {
    "whole looks": Scenario(),
    "partial looks": Scenario(case_count=150, uses_subsets=True),
    "partial credit": Scenario(sample_partial_score),
    "skewed partial credit": Scenario(sample_skewed_score),
    "skewed partial credit, partial looks": Scenario(sample_skewed_score, uses_subsets=True),
    "failing baseline": Scenario(case_count=40, failure_rate=0.2),
}


class SelfReportedMetric(Metric[str]):
    """Reads a prediction as the text of its own score. The constant baseline is not a number, so it scores 0."""

    name = "self-reported"

    def compute_score(self, prediction, target):
        return float(prediction) if prediction[0].isdigit() else 0


class SimulatedPipeline(Pipeline):
    """Samples one score for each instruction and input, and keeps it until `clear_scores`."""

    def __init__(self, scenario, rng):
        train_set = build_train_set([Example(input=text, expected=text) for text in ("first", "second")])
        task = TaskSpec(prompt="Simulate.", task_type=ExactMatch(), models=(MODEL,), encoders=(ENCODER,))
        super().__init__(task, PipelineDependencies(None, None, lambda digest: train_set))
        self.metric = SelfReportedMetric()
        self._scenario = scenario
        self._rng = rng
        self._scores_by_instruction = {}

    def clear_scores(self):
        self._scores_by_instruction.clear()

    def get_scores(self, config, inputs):
        scores = self._scores_by_instruction.setdefault(config.instruction, {})
        for text in inputs:
            if text not in scores:
                scores[text] = self._scenario.sample_score(self._rng, is_baseline=config is BASELINE)
        return [scores[text] for text in inputs]

    def predict_batch(self, config, inputs, job, **options):
        return retry_failed_rows(partial(self._predict_once, config), inputs)

    def _predict_once(self, config, inputs):
        failure_rate = self._scenario.failure_rate if config is BASELINE else 0
        return [
            FAILED_PREDICTION if self._rng.random() < failure_rate else build_prediction(score)
            for score in self.get_scores(config, inputs)
        ]


@cache
def build_prediction(score):
    return Prediction(text=str(score), call_count=1)


class PlannedRound(NamedTuple):
    candidate: PipelineConfig
    sample: HeldOutSample
    test: HeldOutTest


def plan_rounds(scenario, sampler):
    """Draw the samples and spend their alpha. Until a test is won, neither depends on any prediction."""
    rounds = []
    for number in range(ROUND_COUNT):
        if scenario.uses_subsets:
            sample = sampler.draw_best_sample(MIN_CASE_COUNT, OPTIMISTIC_TRAIN_COMPARISON)
        else:
            sample = sampler.draw_full_sample()
        candidate = BASELINE.copy_with(instruction=f"Candidate {number}")
        rounds.append(PlannedRound(candidate, sample, sampler.spend_alpha(sample)))
    return rounds


def count_adoptions(scenario, run_count, directory):
    """Count the runs in which any round ends in a recommendation. Only the predictions are simulated."""
    rng = random.Random(0)
    job = Job()
    pipeline = SimulatedPipeline(scenario, rng)
    held_out_set = HeldOutSet(examples=tuple(generate_tickets(scenario.case_count)))

    def is_adopted(candidate, sample, test):
        if not scenario.failure_rate:
            # Without failed calls, a round that loses on the scores alone needs no full evaluation.
            inputs = [held_out_set.examples[case].input for case in sample.cases]
            candidate_scores = pipeline.get_scores(candidate, inputs)
            baseline_scores = pipeline.get_scores(BASELINE, inputs)
            if get_rejection_reason(PairedComparison.from_scores(candidate_scores, baseline_scores), test.level):
                return False
        try:
            report = evaluator.evaluate_candidate(BASELINE, candidate, sample, test, job)
        except FailedCallError:
            return False
        return evaluate_report(report) is None

    with closing(Database(directory / "simulation.db")) as database:
        database.connection.execute("PRAGMA synchronous = OFF")
        train_evaluator = TrainEvaluator(pipeline, "", job)
        evaluator = HeldOutEvaluator(held_out_set, AlphaSpendingLog(database), train_evaluator, rng=rng)
        rounds = plan_rounds(scenario, evaluator.sampler)
        adoption_count = 0
        for _ in range(run_count):
            pipeline.clear_scores()
            adoption_count += any(is_adopted(*planned_round) for planned_round in rounds)
    return adoption_count


def main():
    run_count = int(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_RUN_COUNT
    for name in sys.argv[2:] or SCENARIOS:
        with TemporaryDirectory() as directory:
            adoption_count = count_adoptions(SCENARIOS[name], run_count, Path(directory))
        print(f"{name}: {adoption_count} of {run_count}", flush=True)


if __name__ == "__main__":
    main()
