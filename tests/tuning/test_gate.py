"""The gate's baselines and preconditions, through whole rounds."""

import json
import random
from itertools import groupby

import pytest

from tests.fake_model import LARGER_MODEL, MODEL, TOPICS, classify_ticket, generate_tickets, get_prompt_text
from tests.tuning.scripting import INSTRUCTION, UNPARSABLE_REPLY, generate_noise, has_instruction, script_replies
from tunewell.datasets.example import Example
from tunewell.evaluation.compute_matching import run_compute_matched_baseline
from tunewell.llm.protocol import Completion
from tunewell.stats.paired_tests import PairedComparison
from tunewell.versioning.splitting import DatasetSplit
from tunewell.workflows.components import Retry, SelfConsistency
from tunewell.workflows.config import PipelineConfig


@pytest.mark.parametrize(("sample_count", "instruction"), [(5, ""), (3, "This changes nothing.")])
def test_gain_from_more_sampling_alone_is_refused(
    create_workflow, model, evaluate_candidate, sample_count, instruction
):
    def generate_reply(request):
        rng = random.Random(f"{request.seed}{get_prompt_text(request)}")
        is_correct = request.seed is not None and rng.random() < 0.7
        return classify_ticket(request.prompt[-1].text) if is_correct else "Billing"

    workflow = create_workflow(examples=generate_tickets(12), held_out=generate_tickets(90, seed=1))
    model.script = generate_reply
    round_record = evaluate_candidate(workflow, SelfConsistency(samples=sample_count), instruction=instruction)
    assert round_record.report.comparison.p_value < 0.035
    assert round_record.outcome == "refuse"
    assert "as many calls" in round_record.recovery.reason
    if not instruction:
        assert round_record.report.compute_matched_comparison == PairedComparison(cases=90, wins=0, losses=0)


def test_compute_matched_baseline_resamples_a_tied_vote(workspace, create_workflow, model, job):
    workflow = create_workflow(examples=generate_tickets(3))
    model.script = lambda request: "Delivery" if request.seed else "Billing"
    pipeline = workspace.pipeline_factory.get_pipeline(workflow)
    config = workflow.draft.build_baseline_config()
    inputs = ["a", "b", "c"]
    first_predictions = pipeline.predict_batch(config, inputs, job)
    predictions = run_compute_matched_baseline(pipeline, config, inputs, first_predictions, [1, 2, 3], job)
    assert [prediction.text for prediction in predictions] == ["Billing", "Delivery", "Delivery"]
    assert [prediction.call_count for prediction in predictions] == [1, 3, 3]


def test_more_calls_that_beat_the_compute_matched_baseline_are_recommended(create_workflow, model, evaluate_candidate):
    def generate_reply(request):
        return classify_ticket(request.prompt[0].text) if len(request.prompt) > 1 else UNPARSABLE_REPLY

    model.script = generate_reply
    round_record = evaluate_candidate(create_workflow(), Retry())
    assert round_record.outcome == "recommend"
    assert round_record.report.compute_matched_baseline.calls == round_record.report.candidate.calls == 90


@pytest.mark.parametrize("strategy", ["constant", "random"])
def test_uninformed_candidate_is_refused_against_an_unparsable_baseline(
    create_workflow, model, evaluate_candidate, strategy
):
    rng = random.Random(0)

    def generate_reply(request):
        if not has_instruction(request):
            return UNPARSABLE_REPLY
        return "Billing" if strategy == "constant" else rng.choice(list(TOPICS))

    workflow = create_workflow(examples=generate_tickets(12), held_out=generate_tickets(45, seed=1))
    model.script = generate_reply
    round_record = evaluate_candidate(workflow, instruction=INSTRUCTION)
    assert round_record.report.comparison.p_value < 0.01
    assert round_record.report.constant.score_sum == 15
    assert round_record.outcome == "refuse"
    assert "commonest answer" in round_record.recovery.reason


def test_many_small_wins_do_not_outweigh_a_lower_mean(create_workflow, model, evaluate_candidate):
    field_names = list("abcdef")
    examples = []
    for index in range(110):
        values = {name: generate_noise(f"{name}{index}", 1) for name in field_names}
        examples.append(Example(input=" ".join(values.values()), expected=json.dumps(values)))
    small_wins = set(examples[10:60])
    large_losses = set(examples[60:80])

    def generate_reply(example, request):
        wrong_fields = []
        if has_instruction(request) and example in large_losses:
            wrong_fields = field_names
        elif not has_instruction(request) and example in small_wins:
            wrong_fields = field_names[:1]
        return json.dumps(json.loads(example.expected) | dict.fromkeys(wrong_fields, "wrong"))

    workflow = create_workflow(task_prompt="Copy the fields.", examples=examples[:10], held_out=examples[10:])
    script_replies(model, examples, generate_reply)
    round_record = evaluate_candidate(workflow, instruction=INSTRUCTION)
    comparison = round_record.report.comparison
    assert (comparison.wins, comparison.losses) == (50, 20)
    assert comparison.mean_gain == pytest.approx((50 / 6 - 20) / 100)
    assert (round_record.outcome, round_record.recovery.more_examples) == ("refuse", None)


def test_active_version_is_not_tested_against_itself(create_workflow, model, evaluate_candidate):
    model.script = lambda request: random.choice(["Billing", "Delivery", Completion(error="It broke.")])
    round_record = evaluate_candidate(create_workflow())
    assert (round_record.outcome, round_record.look) == ("refuse", None)


def test_identical_requests_tie_with_a_nondeterministic_model(create_workflow, model, evaluate_candidate):
    model.script = lambda request: random.choice(list(TOPICS))
    round_record = evaluate_candidate(create_workflow(), Retry())
    assert round_record.report.comparison == PairedComparison(cases=45, wins=0, losses=0)


def test_baseline_and_candidate_are_interleaved(create_workflow, model, evaluate_candidate):
    held_out = generate_tickets(90, seed=1)
    is_candidate_call = []

    def record_call(example, request):
        is_candidate_call.append(has_instruction(request))
        return "Billing"

    script_replies(model, held_out, record_call)
    evaluate_candidate(create_workflow(examples=generate_tickets(6), held_out=held_out), instruction=INSTRUCTION)
    assert len(is_candidate_call) == 180
    assert max(len(list(run)) for _, run in groupby(is_candidate_call)) <= 30


def test_large_gain_takes_thirty_baseline_calls_and_reports_accuracy_on_every_row(
    workspace, create_workflow, model, job, run_round
):
    held_out = generate_tickets(120, seed=1)
    held_out[:24] = [example.copy_with(expected="Delivery") for example in held_out[:24]]
    workflow = create_workflow(examples=generate_tickets(30), held_out=held_out, optional_steps=("example-vote",))
    model.seconds = 0.5
    round_record = run_round(workflow, 5)
    prompts = list(map(get_prompt_text, model.requests))
    assert sum(any(example.input in prompt for example in held_out) for prompt in prompts) == 30
    assert round_record.report.held_out_accuracy == (104, 120)
    summary = workspace.promotion_service.request_approval(workflow.id, job).evidence[0].text
    assert summary.startswith("Gets 87% right (79 to 92), up from ")
    assert "104 of 120 held-out examples right" in summary


def test_near_duplicates_in_a_stored_split_count_as_one_case_or_none(
    create_workflow, evaluate_candidate, effective_instruction, monkeypatch
):
    train = generate_tickets(30)
    duplicates = [Example(input="my parcel is lost" + "!" * count, expected="Delivery") for count in range(30)]
    train_duplicates = [example.copy_with(input=f"{example.input}.") for example in train]
    # Format 1 stored a user's split without validating it.
    monkeypatch.setattr(
        "tunewell.versioning.builder.validate_user_split",
        lambda train, held_out, task_type: DatasetSplit(train, held_out),
    )
    workflow = create_workflow(examples=train, held_out=[*duplicates, *train_duplicates])
    round_record = evaluate_candidate(workflow, instruction=effective_instruction)
    assert workflow.draft.held_out.count == 60
    assert (round_record.report.comparison.cases, round_record.outcome) == (1, "refuse")


@pytest.mark.parametrize(
    ("changes", "expected_reason"),
    [
        ({"model": LARGER_MODEL}, "not one of the workflow's models"),
        ({"steps": (Retry(),)}, "does not declare"),
        ({"code": "def solve(task): return task"}, "does not allow"),
        ({"train_set_digest": "other"}, "other than the confirmed"),
    ],
)
def test_candidate_that_violates_a_constraint_is_blocked_without_running(
    create_workflow, model, evaluate_candidate, changes, expected_reason
):
    round_record = evaluate_candidate(create_workflow(optional_steps=()), **changes)
    assert (round_record.outcome, round_record.look) == ("block", None)
    assert model.requests == []
    assert expected_reason in round_record.recovery.reason
    assert round_record.recovery.remedies[0].assignee == "person"


@pytest.mark.parametrize("field_name", ["scorer", "checks", "held_out", "budget"])
def test_config_has_no_field_for_what_a_candidate_must_not_change(field_name):
    with pytest.raises(ValueError, match="Extra inputs"):
        PipelineConfig(model=MODEL, encoders=(), train_set_digest="", **{field_name: None})
