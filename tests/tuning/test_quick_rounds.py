"""Rounds that test a predictor at once, the growth of its features, and the gain that is stated beforehand."""

import random

import pytest

from tests.fake_model import WordEncoder, WordStateModel, generate_tickets
from tests.tuning.scripting import (
    INSTRUCTION,
    UNPARSABLE_REPLY,
    generate_noise,
    generate_uninformative_examples,
    has_instruction,
    script_replies,
)
from tunewell.application.results.rounds import RoundResult
from tunewell.core.jobs import MessageEvent
from tunewell.llm.model_manager import ModelManager
from tunewell.tuning.candidate_generation import list_encoder_subsets
from tunewell.tuning.error_analysis import Diagnosis
from tunewell.tuning.recovery_plan import CaseCounts, NextRound, plan_recovery
from tunewell.versioning.definition import WorkflowBudget


def generate_noisy_tickets(row_count, seed):
    """Replace a quarter of the inputs with noise, so that a predictor has room to gain."""
    tickets = enumerate(generate_tickets(row_count, seed))
    return [
        ticket if index % 4 else ticket.copy_with(input=generate_noise(f"{seed} {index}")) for index, ticket in tickets
    ]


NOISY_SPLIT = {"examples": generate_noisy_tickets(90, 0), "held_out": generate_noisy_tickets(60, 1)}


@pytest.fixture(autouse=True)
def script_unparsable_replies(model):
    model.script = lambda request: UNPARSABLE_REPLY


def list_predictor_configs(round_record):
    return [result.config for result in round_record.candidate_results if not result.config.uses_llm]


def count_llm_challengers(round_record):
    return sum(result.config.uses_llm and not result.is_baseline for result in round_record.candidate_results)


def test_clear_winner_is_tested_after_few_model_calls(
    workspace, create_workflow, model, clock, job, run_round, approve_recommendation
):
    model.seconds = 1
    workflow = create_workflow()
    round_record = run_round(workflow, 10)
    assert (round_record.outcome, round_record.is_quick, count_llm_challengers(round_record)) == ("recommend", True, 0)
    assert len(model.requests) == 12 + 30
    assert RoundResult.from_round(round_record).to_dict()["can_search_further"]
    approve_recommendation(workflow)
    assert workspace.predictions.predict_many(workflow.id, ["My invoice is wrong"], job)[0].confidence


def test_search_further_tries_llm_candidates(create_workflow, run_round):
    round_record = run_round(create_workflow(), search_further=True)
    assert not round_record.is_quick
    assert count_llm_challengers(round_record)


def test_round_searches_if_the_best_predictor_is_active(tuned_workflow, run_round):
    round_record = run_round(tuned_workflow)
    assert not round_record.is_quick
    assert count_llm_challengers(round_record)


def test_user_rule_is_tried_despite_a_clear_winner(workspace, create_workflow, run_round):
    workflow = create_workflow()
    workspace.tuning.add_user_rules(workflow.id, ["Refunds go to Billing."])
    assert any(result.config.hints and result.rows for result in run_round(workflow).candidate_results)


def test_submitted_candidate_is_tried_despite_a_clear_winner(create_workflow, run_round, build_candidate):
    workflow = create_workflow()
    candidate = build_candidate(workflow, instruction=INSTRUCTION)
    assert run_round(workflow, candidates=[candidate]).find_result(candidate.config)


def test_each_language_family_has_its_own_encoder_subsets():
    encoders = ("potion-8m", "minilm-l6", "minilm-multilingual", "e5-multilingual", "e5-base")
    assert list_encoder_subsets(encoders) == [
        ("potion-8m", "minilm-l6"),
        ("potion-8m", "minilm-multilingual"),
        ("potion-8m", "minilm-multilingual", "e5-multilingual"),
        ("potion-8m", "minilm-l6", "e5-base"),
        encoders,
    ]


@pytest.mark.parametrize(
    ("split", "minutes", "wait_minutes", "expected_predictor_count"),
    [(NOISY_SPLIT, 2, 120, 1), (NOISY_SPLIT, 20, 120, 2), (NOISY_SPLIT, 20, 1, 1), ({}, 20, 120, 1)],
    ids=["short round", "long round", "latency limit", "no room to gain"],
)
def test_further_encoder_needs_time_and_room_to_gain(
    create_workflow, clock, run_round, monkeypatch, split, minutes, wait_minutes, expected_predictor_count
):
    embed_texts = WordEncoder.embed_texts

    def embed_texts_slowly(encoder, texts, job):
        clock.seconds += len(texts) / 10
        return embed_texts(encoder, texts, job)

    monkeypatch.setattr(WordEncoder, "embed_texts", embed_texts_slowly)
    monkeypatch.setattr(ModelManager, "has_hidden_states", lambda model_manager, name: False)
    budget = WorkflowBudget(rows=200, wait_minutes=wait_minutes)
    round_record = run_round(create_workflow(**split, encoders=("minilm-l6", "e5-base"), budget=budget), minutes)
    assert round_record.outcome == "recommend"
    assert len(list_predictor_configs(round_record)) == expected_predictor_count
    assert round_record.candidate_results[1].seconds_per_row >= 0.099


@pytest.mark.parametrize(
    ("seconds_per_row", "is_local", "is_expected"), [(1, True, True), (2, True, False), (1, False, False)]
)
def test_llm_features_need_time_and_a_local_model(
    create_workflow, clock, run_round, monkeypatch, seconds_per_row, is_local, is_expected
):
    extract_states = WordStateModel.extract_states

    def extract_states_slowly(state_model, requests, job):
        clock.seconds += seconds_per_row * len(requests)
        return extract_states(state_model, requests, job)

    monkeypatch.setattr(WordStateModel, "extract_states", extract_states_slowly)
    monkeypatch.setattr(ModelManager, "has_hidden_states", lambda model_manager, name: is_local)
    round_record = run_round(create_workflow(**NOISY_SPLIT), 10)
    assert round_record.outcome == "recommend"
    assert any(config.cascade.uses_llm_features for config in list_predictor_configs(round_record)) == is_expected


def test_provable_gain_is_reported_before_the_round(workspace, create_workflow, job, run_round):
    workflow = create_workflow()
    events = []
    job.report_event = events.append
    before = workspace.tuning.estimate_provable_gain(workflow, job)
    assert run_round(workflow, 10).provable_gain == before
    assert next(event.text for event in events if isinstance(event, MessageEvent)) == str(before)
    assert before.smaller_gain < before.gain
    assert before.more_examples > 0


def test_recovery_plan_lists_a_candidate_once(create_workflow, build_candidate):
    candidate = build_candidate(create_workflow(), instruction=INSTRUCTION)
    next_round = NextRound([candidate, candidate.copy_with(hypothesis="Another finding.")])
    counts = CaseCounts(train=90, held_out=45, unseen=45, required=None)
    (remedy,) = plan_recovery("Refused.", counts=counts, diagnosis=Diagnosis(), next_round=next_round).remedies
    assert len(remedy.candidates) == 1
    assert remedy.text.count("Instruction") == 1


def test_gain_of_twelve_points_is_proven_in_the_default_minutes(
    create_workflow, build_candidate, model, clock, run_round
):
    """The candidate fixes 24% of the rows and breaks 12%, for which 280 cases have 93% power at best."""
    model.seconds = 0.6
    rounds = []
    for seed in range(6):
        rng = random.Random(seed)
        train = generate_uninformative_examples(rng.choices("ABCD", k=560), f"train {seed}")
        held_out = generate_uninformative_examples(rng.choices("ABCD", k=280), f"held-out {seed}")
        draws = {example: rng.random() for example in [*train, *held_out]}

        def generate_reply(example, request, draws=draws):
            clock.seconds += model.seconds
            is_correct = 0.12 <= draws[example] < 0.54 if has_instruction(request) else draws[example] < 0.3
            return example.expected if is_correct else UNPARSABLE_REPLY

        script_replies(model, list(draws), generate_reply)
        workflow = create_workflow(f"Seed {seed}", examples=train, held_out=held_out, optional_steps=())
        rounds.append(run_round(workflow, None, candidates=[build_candidate(workflow, instruction=INSTRUCTION)]))
    # The sample is random only in its order here, so the outcomes are fixed by the seeds.
    assert [round_record.report.comparison.cases for round_record in rounds] == [280] * len(rounds)
    assert all(round_record.is_recommendation and round_record.seconds <= 600 for round_record in rounds)
