import pytest

from tests.fake_model import generate_tickets, get_prompt_text
from tests.tuning.scripting import UNPARSABLE_REPLY, find_target
from tunewell.evaluation.time_budget import TimeBudget
from tunewell.tuning.candidate_pool import EliminationReason
from tunewell.tuning.racing import CandidateRace
from tunewell.workflows.components import ChainOfThought

HINT = "Hint."


def create_race(workflow, evaluator, minutes=10, max_seconds_per_row=60):
    time_budget = TimeBudget(evaluator.job, minutes, workflow.draft.held_out.count)
    return CandidateRace(evaluator, workflow.draft.build_baseline_config(), time_budget, max_seconds_per_row)


def enter_candidate(race, candidate, row_count):
    race.pool.add_candidates([candidate])
    race.extend_evaluation(candidate.config, row_count)


@pytest.fixture
def workflow(create_workflow):
    return create_workflow(examples=generate_tickets(90), held_out=generate_tickets(150, seed=1))


@pytest.fixture
def evaluator(workflow, create_train_evaluator):
    return create_train_evaluator(workflow)


@pytest.fixture
def script_timed_model(evaluator, model, clock):
    """A function that scripts the model with `get_seconds(request)` and `is_correct(request, row_index)`."""

    def script_timed_model(get_seconds, is_correct=lambda request, row_index: False):
        def generate_reply(request):
            model.seconds = get_seconds(request)
            clock.seconds += model.seconds
            prompt = get_prompt_text(request)
            for row_index, example in enumerate(evaluator.examples):
                if f"Input: {example.input}" in prompt and is_correct(request, row_index):
                    return example.expected
            return UNPARSABLE_REPLY

        model.script = generate_reply

    return script_timed_model


def test_new_candidate_with_an_unrepresentative_start_does_not_eliminate_the_leader(
    workflow, evaluator, model, build_candidate
):
    correct_examples = {"Steady.": evaluator.examples[5:], "Lucky.": evaluator.examples[:12]}

    def generate_reply(request):
        for instruction, examples in correct_examples.items():
            if instruction in get_prompt_text(request):
                return find_target(examples, request)
        return UNPARSABLE_REPLY

    model.script = generate_reply
    race = create_race(workflow, evaluator)
    accurate_candidate = build_candidate(workflow, instruction="Steady.")
    enter_candidate(race, accurate_candidate, 48)
    race.pool.add_candidates([build_candidate(workflow, instruction="Lucky.")])
    race.run_stage(1)
    assert race.pool.get_leader() == accurate_candidate.config


@pytest.mark.parametrize(("win_count", "is_leader"), [(1, False), (6, True)])
def test_new_instruction_leads_only_with_a_clear_gain(
    create_workflow, create_train_evaluator, model, build_candidate, win_count, is_leader
):
    workflow = create_workflow(examples=generate_tickets(24), optional_steps=())
    evaluator = create_train_evaluator(workflow)
    candidate = build_candidate(workflow, instruction="Rocks are heavy.")

    def generate_reply(request):
        correct_count = 8 + win_count if "Rocks" in get_prompt_text(request) else 8
        return find_target(evaluator.examples[:correct_count], request)

    model.script = generate_reply
    race = create_race(workflow, evaluator)
    race.pool.add_candidates([candidate])
    race.run_stage(1)
    assert race.pool.get_leader() == (candidate.config if is_leader else race.pool.baseline)


@pytest.mark.parametrize(("win_count", "is_reserved"), [(1, False), (12, True)])
def test_full_test_is_reserved_only_for_a_leader_with_enough_power(
    workflow, evaluator, script_timed_model, build_candidate, win_count, is_reserved
):
    script_timed_model(
        get_seconds=lambda request: 1,
        is_correct=lambda request, row_index: row_index < win_count and HINT in get_prompt_text(request),
    )
    race = create_race(workflow, evaluator)
    race.rank_baseline()
    candidate = build_candidate(workflow, hints=(HINT,))
    race.pool.add_candidates([candidate])
    race.extend_evaluation(race.pool.baseline, 90)
    race.extend_evaluation(candidate.config, 90)
    assert race.pool.get_leader() == candidate.config
    assert (race.get_remaining_seconds() < 100) == is_reserved


def test_slow_reasoning_candidate_does_not_exclude_a_fast_one(workflow, evaluator, script_timed_model, build_candidate):
    script_timed_model(get_seconds=lambda request: 7 if request.prefill else 1)
    race = create_race(workflow, evaluator)
    race.rank_baseline()
    enter_candidate(race, build_candidate(workflow, ChainOfThought()), 24)
    assert evaluator.get_seconds_per_row(build_candidate(workflow, ChainOfThought()).config) >= 7
    fast_candidate = build_candidate(workflow, hints=(HINT,))
    enter_candidate(race, fast_candidate, 12)
    assert len(evaluator.get_results(fast_candidate.config)) == 12


@pytest.mark.parametrize(
    ("max_seconds_per_row", "expected_reason"),
    [(5, EliminationReason.EXCEEDS_LATENCY_LIMIT), (60, EliminationReason.EXCEEDS_TIME_BUDGET)],
)
def test_slow_candidate_is_eliminated_for_the_limit_that_it_exceeds(
    workflow, evaluator, script_timed_model, build_candidate, max_seconds_per_row, expected_reason
):
    script_timed_model(get_seconds=lambda request: 15 if HINT in get_prompt_text(request) else 1)
    race = create_race(workflow, evaluator, max_seconds_per_row=max_seconds_per_row)
    race.rank_baseline()
    candidate = build_candidate(workflow, hints=(HINT,))
    race.pool.add_candidates([candidate])
    race.run_stage(1)
    assert race.pool.get_elimination(candidate.config).reason is expected_reason
