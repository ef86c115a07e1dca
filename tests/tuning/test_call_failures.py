"""A model call that fails for a reason outside its row is retried or invalidates the test. It is never a loss."""

import random

import pytest

from tests.fake_model import classify_ticket, generate_tickets
from tests.tuning.scripting import INSTRUCTION, SMALL_SPLIT, has_instruction, script_replies
from tunewell.llm.protocol import Completion
from tunewell.stats.paired_tests import PairedComparison
from tunewell.workflows.components import PredictorCascade, SelfConsistency

OUTAGE = Completion(error="Quota exceeded.", is_retryable=True)
TRAIN = generate_tickets(12)
HELD_OUT = generate_tickets(60, seed=1)
ALL_TIES = PairedComparison(cases=60, wins=0, losses=0)


@pytest.fixture
def workflow(create_workflow):
    return create_workflow(examples=TRAIN, held_out=HELD_OUT)


def test_non_retryable_error_counts_as_wrong(workflow, model, evaluate_candidate):
    def generate_reply(example, request):
        if has_instruction(request) and example.expected != "Billing":
            return Completion(error="It broke.")
        return example.expected

    script_replies(model, [*TRAIN, *HELD_OUT], generate_reply)
    round_record = evaluate_candidate(workflow, instruction=INSTRUCTION)
    assert round_record.report.comparison == PairedComparison(cases=60, wins=0, losses=40)


def test_persistent_outage_of_the_baseline_invalidates_the_test(workflow, model, evaluate_candidate):
    def generate_reply(example, request):
        return example.expected if has_instruction(request) or example in TRAIN else OUTAGE

    script_replies(model, [*TRAIN, *HELD_OUT], generate_reply)
    round_record = evaluate_candidate(workflow, instruction=INSTRUCTION)
    assert (round_record.outcome, round_record.look, round_record.report) == ("block", 1, None)
    assert "model works" in round_record.recovery.remedies[0].text


@pytest.mark.parametrize(
    ("failing_configs", "expected_outcome"),
    [({"baseline"}, "refuse"), ({"baseline", "candidate"}, "refuse"), ({"candidate"}, "block")],
)
def test_few_persistent_failures_are_ties_unless_only_the_candidate_fails(
    workflow, model, evaluate_candidate, failing_configs, expected_outcome
):
    def generate_reply(example, request):
        config_name = "candidate" if has_instruction(request) else "baseline"
        return OUTAGE if config_name in failing_configs and example in HELD_OUT[:3] else example.expected

    script_replies(model, [*TRAIN, *HELD_OUT], generate_reply)
    round_record = evaluate_candidate(workflow, instruction=INSTRUCTION)
    assert round_record.outcome == expected_outcome
    if expected_outcome == "refuse":
        assert round_record.report.comparison == ALL_TIES


def test_transient_failure_is_retried(workflow, model, evaluate_candidate):
    rng = random.Random(0)

    def generate_reply(example, request):
        return OUTAGE if not has_instruction(request) and rng.random() < 0.3 else example.expected

    script_replies(model, [*TRAIN, *HELD_OUT], generate_reply)
    round_record = evaluate_candidate(workflow, instruction=INSTRUCTION)
    assert (round_record.outcome, round_record.report.comparison) == ("refuse", ALL_TIES)


def test_failed_samples_of_the_compute_matched_baseline_invalidate_the_test(workflow, model, evaluate_candidate):
    def generate_reply(request):
        if has_instruction(request):
            return classify_ticket(request.prompt[-1].text)
        return OUTAGE if request.seed else "Billing"

    model.script = generate_reply
    round_record = evaluate_candidate(workflow, SelfConsistency(), instruction=INSTRUCTION)
    assert (round_record.outcome, round_record.report) == ("block", None)


def test_outage_during_the_race_blocks_the_round_without_spending_alpha(create_workflow, model, run_round):
    model.script = lambda request: OUTAGE
    round_record = run_round(create_workflow(**SMALL_SPLIT))
    assert (round_record.outcome, round_record.look) == ("block", None)
    assert OUTAGE.error in round_record.recovery.reason


def test_train_scores_exclude_failed_calls(workspace, create_workflow, model, job):
    train = generate_tickets(30)
    workflow = create_workflow(examples=train, held_out=[])
    script_replies(model, train, lambda example, request: OUTAGE if example in train[:2] else example.expected)
    evaluator, baseline = workspace.tuning_service.evaluate_active_version(workflow.id, job)
    predictor_config = baseline.add_steps(PredictorCascade())
    evaluator.evaluate_config(predictor_config)
    assert evaluator.compute_accuracy(baseline) == 1
    assert evaluator.compare_configs(predictor_config, baseline) == PairedComparison(cases=28, wins=0, losses=0)
