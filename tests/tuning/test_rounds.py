"""Whole rounds with a search, and their stored state."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

import pytest

from tests.fake_model import classify_ticket, get_prompt_text
from tests.tuning.scripting import SMALL_SPLIT, UNPARSABLE_REPLY, generate_word, has_few_shot_examples
from tunewell.core.errors import JobCancelledError
from tunewell.core.jobs import Job, JobState
from tunewell.datasets.example import Example
from tunewell.storage import JobKind, JobRepository
from tunewell.workflows.components import OptionLikelihoodScoring

INPUT_PATTERN = re.compile(r"Case \w+: .*")


class SyntheticTask(NamedTuple):
    """Examples by number, and the property that a request needs for the model to answer it correctly."""

    build_input: Callable
    build_target: Callable
    is_answerable: Callable


def build_record_target(number):
    return json.dumps({"name": generate_word(number)[:5], "size": str(number) if number % 3 else ""})


TASKS_BY_TYPE = {
    "choice": SyntheticTask(
        lambda number: f"A. {number} B. {number + 1} C. {number + 2}",
        lambda number: "ABC"[number % 3],
        lambda request: request.kind == "choose",
    ),
    "number": SyntheticTask(
        lambda number: f"{number} times 7",
        lambda number: str(7 * number),
        lambda request: getattr(request, "prefill", ""),
    ),
    "piece": SyntheticTask(
        lambda number: f"come on May {number} please" if number % 3 else "hello there",
        lambda number: f"May {number}" if number % 3 else "none",
        lambda request: len(request.prompt) > 1,
    ),
    "exact": SyntheticTask(lambda number: f"item {number}", lambda number: f"IT-{number:04}", has_few_shot_examples),
    "fields": SyntheticTask(
        lambda number: f"{generate_word(number)[:5]} wants {number}",
        build_record_target,
        lambda request: getattr(request, "json_schema", None),
    ),
}


@pytest.mark.parametrize("task_type_name", TASKS_BY_TYPE)
def test_round_finds_proves_and_activates_a_gain(
    workspace, create_workflow, model, job, run_round, approve_recommendation, task_type_name
):
    task = TASKS_BY_TYPE[task_type_name]
    targets_by_input = {
        f"Case {generate_word(number)}: {task.build_input(number)}": task.build_target(number)
        for number in range(1, 56)
    }
    *examples, new_example = [Example(input=text, expected=target) for text, target in targets_by_input.items()]

    def generate_reply(request):
        prompt = get_prompt_text(request)
        inputs = INPUT_PATTERN.findall(prompt)
        if not inputs or "Reply in JSON" in prompt or not task.is_answerable(request):
            return UNPARSABLE_REPLY
        return targets_by_input.get(inputs[-1], UNPARSABLE_REPLY)

    model.script = generate_reply
    workflow = create_workflow(task_prompt="Do it.", examples=examples[:24], held_out=examples[24:])
    task_type = workflow.draft.task.task_type
    assert task_type.name == task_type_name
    # A predictor cannot learn which sizes are empty, but its partial gain would end a quick round.
    round_record = run_round(workflow, 5, search_further=task_type.is_record)
    assert (round_record.outcome, round_record.report.candidate.score_sum) == ("recommend", 30)
    approve_recommendation(workflow)
    answer = workspace.prediction_service.predict_one(workflow.id, new_example.input, job).prediction.text
    assert task_type.create_answer_metric().score_prediction(answer, new_example.expected) == 1


def test_config_without_an_llm_wins_a_tie(workspace, create_workflow, model, run_round):
    def generate_reply(request):
        return classify_ticket(request.prompt[-1].text) if request.kind == "choose" else UNPARSABLE_REPLY

    model.script = generate_reply
    model.seconds = 0.5
    round_record = run_round(create_workflow(), 10, search_further=True)
    assert (round_record.outcome, round_record.finalist.is_inexpensive) == ("recommend", True)
    assert round_record.report.candidate.calls == 0
    assert "Every component on." in [result.hypothesis for result in round_record.candidate_results]
    assert len(workspace.tuning_service.alpha_spending_log.list_tests()) == 1


def test_perfect_baseline_spends_no_alpha(create_workflow, model, run_round):
    model.script = lambda request: classify_ticket(request.prompt[-1].text)
    round_record = run_round(create_workflow(**SMALL_SPLIT))
    assert (round_record.outcome, round_record.look) == ("refuse", None)
    assert round_record.recovery.remedies


def test_every_challenger_has_steps_and_only_declared_ones(create_workflow, run_round):
    workflow = create_workflow(**SMALL_SPLIT, optional_steps=("retry",), encoders=("minilm-l6", "e5-base"))
    configs = [result.config for result in run_round(workflow).candidate_results if not result.is_baseline]
    assert configs
    for config in configs:
        assert config.steps
        assert all(map(workflow.draft.task.allows_step, config.steps))


def test_user_rule_is_tested_like_any_candidate(workspace, create_workflow, run_round, effective_instruction):
    workflow = create_workflow(**SMALL_SPLIT, optional_steps=())
    workspace.workflow_service.update_user_rules(workflow.id, lambda rules: (effective_instruction,))
    round_record = run_round(workflow)
    assert (round_record.outcome, round_record.finalist.hints) == ("recommend", (effective_instruction,))


def test_option_scoring_corrects_a_bias_toward_one_letter(create_workflow, model, run_round):
    def build_example(number):
        lines = [f"Which is {generate_word(number)}?"]
        for index, letter in enumerate("ABC"):
            seed = number if index == number % 3 else 1000 * (index + 1) + number
            lines.append(f"{letter}. {generate_word(seed)}")
        return Example(input="\n".join(lines), expected="ABC"[number % 3])

    def generate_reply(request):
        if getattr(request, "scoring_prefix", None):
            return next((option for option in request.options if option in get_prompt_text(request)), "")
        return "B"

    model.script = generate_reply
    examples = [build_example(number) for number in range(1, 55)]
    round_record = run_round(create_workflow(examples=examples[:24], held_out=examples[24:]), 5)
    assert (round_record.outcome, round_record.finalist.steps) == ("recommend", (OptionLikelihoodScoring(),))
    assert (round_record.report.baseline.score_sum, round_record.report.candidate.score_sum) == (10, 30)


def test_round_resumes_a_cancelled_one_without_repeating_a_call(workspace, create_workflow, model, job, run_round):
    def generate_reply(request):
        if len(model.requests) == 30:
            job.request_cancellation()
        return classify_ticket(request.prompt[-1].text) if has_few_shot_examples(request) else "Billing"

    model.script = generate_reply
    workflow = create_workflow(**SMALL_SPLIT, optional_steps=())
    with pytest.raises(JobCancelledError):
        run_round(workflow)
    assert workspace.tuning_service.run_round(workflow.id, Job(), 1).outcome == "recommend"
    rounds = workspace.tuning_service.round_repository.list_rounds(workflow)
    assert [round_record.state for round_record in rounds] == ["stopped", "finished"]
    assert len(set(model.requests)) == len(model.requests)
    job_records = JobRepository(workspace.database).list_jobs(workflow.id)
    assert [record.kind for record in job_records] == [JobKind.ROUND, JobKind.ROUND]
    assert [record.state for record in job_records] == [JobState.STOPPED, JobState.DONE]


def test_round_is_running_only_while_its_job_is(workspace, create_workflow, model, evaluate_candidate):
    workflow = create_workflow(**SMALL_SPLIT)
    round_repository = workspace.tuning_service.round_repository
    first_round = evaluate_candidate(workflow)
    # A killed process leaves its round stored as running.
    round_repository.save_round(workflow, first_round.copy_with(state="running"))
    observed_states = set()

    def record_states(request):
        observed_states.add(tuple(round_record.state for round_record in round_repository.list_rounds(workflow)))
        return "Billing"

    model.script = record_states
    evaluate_candidate(workflow, instruction="Try.")
    assert observed_states == {("interrupted", "running")}
