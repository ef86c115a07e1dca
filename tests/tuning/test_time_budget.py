"""The division of a round's time, on a clock that only the scripted model and encoder advance."""

import pytest

from tests.fake_model import classify_ticket, generate_tickets, get_prompt_text
from tests.tuning.scripting import (
    SMALL_SPLIT,
    UNPARSABLE_REPLY,
    generate_noise,
    generate_word,
    has_few_shot_examples,
    script_replies,
)
from tunewell.core.errors import InvalidInputError
from tunewell.evaluation.time_budget import MAX_MINUTES
from tunewell.tuning.round_summary import format_round_summary
from tunewell.versioning.definition import WorkflowBudget
from tunewell.workflows.components import PredictorCascade


@pytest.fixture
def script_slow_model(model, clock):
    """A function that makes the model correct only with few-shot examples, which triple `seconds_per_call`."""

    def script_slow_model(seconds_per_call):
        def generate_reply(request):
            is_few_shot = has_few_shot_examples(request)
            model.seconds = 3 * seconds_per_call if is_few_shot else seconds_per_call
            clock.seconds += model.seconds
            return classify_ticket(request.prompt[-1].text) if is_few_shot else "Billing"

        model.script = generate_reply

    return script_slow_model


def get_suggested_minutes(round_record):
    return max(remedy.minutes or 0 for remedy in round_record.recovery.remedies)


def evaluate_predictor_on_first_rows(workflow, evaluator):
    return evaluator.evaluate_config(workflow.draft.build_baseline_config().add_steps(PredictorCascade()), 12)


@pytest.mark.parametrize("minutes", [0, -1, MAX_MINUTES + 1, float("nan")])
def test_minutes_must_be_in_range(create_workflow, run_round, minutes):
    with pytest.raises(InvalidInputError) as error:
        run_round(create_workflow(**SMALL_SPLIT), minutes)
    assert error.value.code == "minutes_out_of_range"


@pytest.mark.parametrize(
    ("has_predictor", "seconds_per_call", "expected_outcome"),
    [
        (True, 2, "recommend"),
        (True, 6, "recommend"),
        (False, 2, "recommend"),
        (False, 6, "refuse"),
        (False, 20, "refuse"),
    ],
)
def test_round_ends_within_its_time_limit(
    create_workflow, run_round, script_slow_model, has_predictor, seconds_per_call, expected_outcome
):
    script_slow_model(seconds_per_call)
    workflow = create_workflow(
        examples=generate_tickets(60),
        held_out=generate_tickets(150, seed=1),
        optional_steps=None if has_predictor else (),
    )
    round_record = run_round(workflow, 10)
    assert round_record.seconds <= 600
    assert round_record.outcome == expected_outcome
    if expected_outcome == "refuse":
        assert round_record.look is None
        assert get_suggested_minutes(round_record) > 10


def test_candidate_over_the_latency_limit_is_not_recommended(create_workflow, run_round, script_slow_model):
    script_slow_model(1)
    workflow = create_workflow(**SMALL_SPLIT, optional_steps=(), budget=WorkflowBudget(rows=30, wait_minutes=1))
    round_record = run_round(workflow, 60)
    assert (round_record.outcome, round_record.look) == ("refuse", None)
    assert "Too slow for your usual sheet" in round_record.recovery.reason


def test_clear_winner_is_tested_after_the_deadline(create_workflow, run_round, script_slow_model):
    script_slow_model(20)
    round_record = run_round(create_workflow(), 1)
    assert (round_record.outcome, round_record.report.comparison.cases) == ("recommend", 30)
    assert round_record.overrun_seconds == round_record.seconds - 60
    assert "over its minutes" in format_round_summary(round_record)


@pytest.mark.parametrize(("fast_case_count", "is_overrun"), [(5, True), (40, False)])
def test_slowdown_during_the_held_out_test_reduces_it_to_the_smallest_valid_size(
    create_workflow, model, clock, run_round, fast_case_count, is_overrun
):
    slow_call_seconds = 30
    held_out = generate_tickets(150, seed=1)
    predicted_cases = []

    def generate_reply(request):
        prompt = get_prompt_text(request)
        predicted_cases.extend(example for example in held_out if example.input in prompt)
        clock.seconds += slow_call_seconds if len(predicted_cases) > fast_case_count else 1
        return "Billing"

    model.script = generate_reply
    model.seconds = 1
    round_record = run_round(create_workflow(examples=generate_tickets(60), held_out=held_out), 10)
    assert (round_record.outcome, round_record.look, round_record.report.comparison.cases) == ("recommend", 1, 30)
    # The scripted model cannot be interrupted within a call.
    assert (round_record.seconds > 600 + slow_call_seconds) == is_overrun


def test_round_that_is_too_short_warns_before_it_starts(workspace, create_workflow, job, run_round, script_slow_model):
    script_slow_model(20)
    workflow = create_workflow(**SMALL_SPLIT, optional_steps=())
    run_round(workflow, 10)
    events = []
    job.report_event = events.append
    run_round(workflow, 2)
    rounds = workspace.tuning_service.round_repository.list_rounds(workflow)
    required_minutes = workspace.tuning_service.estimate_required_minutes(workflow, rounds)
    assert required_minutes >= 20 * 30 / 60
    assert f"{required_minutes} minutes" in events[0].text


def test_round_stops_early_if_no_llm_config_beats_the_predictor(create_workflow, run_round, script_slow_model):
    script_slow_model(1)
    round_record = run_round(
        create_workflow(examples=generate_tickets(600), held_out=generate_tickets(30, seed=1)), 20, search_further=True
    )
    assert round_record.outcome == "recommend"
    assert not round_record.finalist.uses_llm
    assert round_record.seconds < 600


def test_slow_probe_does_not_end_a_round_that_has_time_for_a_test(create_workflow, model, clock, run_round):
    def generate_reply(request):
        model.seconds = 3 if len(model.requests) <= 4 else 0.5
        clock.seconds += model.seconds
        return "Billing"

    model.script = generate_reply
    round_record = run_round(create_workflow(**SMALL_SPLIT), 2.2)
    assert round_record.outcome == "recommend"
    assert round_record.seconds <= 132


@pytest.mark.parametrize("embedding_seconds", [0, 180])
@pytest.mark.parametrize("is_tied", [False, True], ids=["ahead", "tied"])
def test_baseline_with_an_unrepresentative_start_is_evaluated_further(
    create_workflow, create_train_evaluator, model, clock, run_round, embedding_seconds, is_tied
):
    # A third of the inputs are noise, so a model that knows only the first 12 rows ties or leads the predictor there.
    examples = generate_tickets(90)
    examples[:30] = [example.copy_with(input=generate_word(index)) for index, example in enumerate(examples[:30])]
    workflow = create_workflow(
        examples=examples, held_out=generate_tickets(100, seed=1), optional_steps=("example-vote",)
    )
    first_results = evaluate_predictor_on_first_rows(workflow, create_train_evaluator(workflow))
    known_examples = [result.example for result in first_results if result.is_correct or not is_tied]

    def generate_reply(request):
        clock.seconds = max(clock.seconds, embedding_seconds) + model.seconds
        for example in known_examples:
            if f"Input: {example.input}" in request.prompt[0].text:
                return example.expected
        return UNPARSABLE_REPLY

    model.script = generate_reply
    model.seconds = 4
    round_record = run_round(workflow, 10)
    assert round_record.outcome == "recommend"
    assert not round_record.finalist.uses_llm
    assert round_record.seconds <= 600


@pytest.mark.parametrize("seconds_per_call", [2, 4])
def test_baseline_with_seven_of_twelve_is_evaluated_further_before_the_verdict(
    create_workflow, create_train_evaluator, model, clock, run_round, seconds_per_call
):
    def generate_noisy_tickets(row_count, seed):
        """Replace three quarters of the inputs with noise, so that the predictor's accuracy is about a half."""
        return [
            ticket.copy_with(input=generate_noise(f"{seed} {index}")) if index % 4 else ticket
            for index, ticket in enumerate(generate_tickets(row_count, seed))
        ]

    train = generate_noisy_tickets(240, seed=0)
    held_out = generate_noisy_tickets(60, seed=1)
    workflow = create_workflow(examples=train, held_out=held_out)
    first_results = evaluate_predictor_on_first_rows(workflow, create_train_evaluator(workflow))
    first_results.sort(key=lambda result: not result.is_correct)
    known_examples = {result.example for result in first_results[:7]}

    def generate_reply(example, request):
        clock.seconds += model.seconds
        is_baseline = request.kind == "write" and len(request.prompt) == 1
        return example.expected if is_baseline and example in known_examples else UNPARSABLE_REPLY

    model.seconds = seconds_per_call
    script_replies(model, [*train, *held_out], generate_reply)
    round_record = run_round(workflow, 8)
    assert round_record.find_result(round_record.baseline).rows > 12
    assert round_record.look == 1
