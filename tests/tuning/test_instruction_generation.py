import json

import pytest

from tests.fake_model import LARGER_MODEL, MODEL, classify_ticket, generate_tickets, get_prompt_text
from tunewell.llm.protocol import Completion
from tunewell.tuning.instruction_generation import generate_instruction


def format_reflection(instruction):
    return json.dumps({"hypothesis": "It skims.", "instruction": instruction})


VALID_REFLECTION = format_reflection("Read closely.")


@pytest.fixture
def evaluate_baseline(create_workflow, create_train_evaluator):
    """A function that creates a workflow and evaluates its version 0. It returns the evaluator and that config."""

    def evaluate_baseline(examples, **options):
        workflow = create_workflow(examples=examples, **options)
        evaluator = create_train_evaluator(workflow)
        baseline = workflow.draft.build_baseline_config()
        evaluator.evaluate_config(baseline)
        return evaluator, baseline

    return evaluate_baseline


@pytest.mark.parametrize("reply", [VALID_REFLECTION, f"```json\n{VALID_REFLECTION}\n```"])
def test_complete_reflection_becomes_an_instruction(evaluate_baseline, model, reply):
    evaluator, baseline = evaluate_baseline(generate_tickets(6))
    model.script = lambda request: reply
    assert generate_instruction(evaluator, baseline, 0).config.instruction == "Read closely."


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Read closely.",
        format_reflection(" "),
        Completion(text=VALID_REFLECTION, truncated=True),
        Completion(error="It broke."),
        f"<think>Perhaps {VALID_REFLECTION}",
        format_reflection("<think>Okay, so the user wants"),
        format_reflection("<think>Okay</think>"),
    ],
)
def test_incomplete_reflection_is_discarded(evaluate_baseline, model, reply):
    evaluator, baseline = evaluate_baseline(generate_tickets(6))
    model.script = lambda request: reply
    assert generate_instruction(evaluator, baseline, 0) is None


def test_reflection_reads_the_last_errors_and_must_not_quote_one(evaluate_baseline, model):
    examples = [
        ticket.copy_with(input=f"Could you please look at my {ticket.input}?") for ticket in generate_tickets(20)
    ]
    evaluator, baseline = evaluate_baseline(examples)
    first_input = evaluator.examples[0].input
    last_input = evaluator.examples[-1].input
    model.script = lambda request: format_reflection(f"Say: {last_input.upper()}")
    assert generate_instruction(evaluator, baseline, 0) is None
    prompt = get_prompt_text(model.requests[-1])
    assert last_input in prompt
    assert first_input not in prompt


def test_instruction_gets_no_credit_for_its_source_rows(evaluate_baseline, model):
    evaluator, baseline = evaluate_baseline(generate_tickets(20))
    model.script = lambda request: VALID_REFLECTION if request.json_schema else classify_ticket(request.prompt[-1].text)
    config = generate_instruction(evaluator, baseline, 0).config
    evaluator.evaluate_config(config)
    assert evaluator.compute_accuracy(config) == 1
    assert evaluator.compare_configs(config, baseline).wins == 20 - 6


def test_reflection_uses_the_last_model(evaluate_baseline, job, monkeypatch):
    evaluator, baseline = evaluate_baseline(generate_tickets(6), models=(MODEL, LARGER_MODEL))
    called_models = []
    monkeypatch.setattr(job, "record_tokens", lambda model_name, token_count: called_models.append(model_name))
    generate_instruction(evaluator, baseline, 0)
    assert called_models == [LARGER_MODEL]
