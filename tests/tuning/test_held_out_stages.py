"""The stages of a held-out test, with judgments that do not come from the metric."""

import pytest

from tunewell.evaluation.held_out_evaluator import HeldOutJudgments
from tunewell.evaluation.significance import evaluate_report
from tunewell.metrics.judges import PairwiseJudge, Preference
from tunewell.stats.paired_tests import PairedComparison


class ShorterTextJudge(PairwiseJudge[str]):
    name = "shorter-text"

    def compare_predictions(self, first, second, *, target, input_text):
        if len(first) == len(second):
            return Preference.TIE
        return Preference.FIRST if len(first) < len(second) else Preference.SECOND


class PendingTest:
    """A held-out test after its prediction stage. The baseline answers "Billing", and the candidate is correct."""

    def __init__(self, evaluator, baseline, candidate, job):
        self.evaluator = evaluator
        self.sample = evaluator.sampler.draw_full_sample()
        self.test = evaluator.sampler.spend_alpha(self.sample)
        self.predictions = evaluator.predict_sample(baseline, candidate, self.sample, job)

    def build_report(self, judgments):
        return self.evaluator.test_judgments(self.predictions, judgments, self.sample, self.test)


@pytest.fixture
def pending_test(create_workflow, create_held_out_evaluator, effective_instruction, job):
    workflow = create_workflow()
    baseline = workflow.draft.build_baseline_config()
    candidate = baseline.copy_with(instruction=effective_instruction)
    return PendingTest(create_held_out_evaluator(workflow), baseline, candidate, job)


def test_judge_overrides_the_metric_in_the_paired_test_without_a_model_call(workspace, pending_test, model):
    request_count = len(model.requests)
    judgments = pending_test.evaluator.judge_predictions(pending_test.predictions, ShorterTextJudge())
    report = pending_test.build_report(judgments)
    assert report.comparison == PairedComparison(cases=45, wins=0, losses=30)
    assert report.held_out_accuracy == (45, 45)
    assert evaluate_report(report) is not None
    assert [test.won for test in workspace.tuning_service.alpha_spending_log.list_tests()] == [False]
    assert len(model.requests) == request_count


def test_supplied_preferences_decide_cases_that_the_metric_ties(workspace, pending_test):
    report = pending_test.build_report(HeldOutJudgments([Preference.FIRST] * 45))
    assert report.comparison == PairedComparison(cases=45, wins=45, losses=0)
    assert [test.won for test in workspace.tuning_service.alpha_spending_log.list_tests()] == [True]
