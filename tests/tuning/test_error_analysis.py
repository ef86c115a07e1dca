from collections.abc import Callable
from dataclasses import dataclass, field

import pytest

from tests.fake_model import classify_ticket, generate_tickets
from tunewell.datasets.example import Example
from tunewell.llm.protocol import Completion
from tunewell.tasks.numeric import NumericAnswer
from tunewell.tasks.text_match import ExactMatch
from tunewell.tasks.validators import WordCountValidator
from tunewell.tuning.candidate_generation import CandidateGenerator
from tunewell.tuning.error_analysis import CAUSE_DESCRIPTIONS, diagnose_config
from tunewell.workflows.components import (
    ConstrainedDecoding,
    FollowUpPrompt,
    NearestNeighborFewShot,
    PredictorCascade,
    TopKReranking,
)

TICKETS = generate_tickets(18)
PRODUCTS = [Example(input=f"What is {number} times 7?", expected=str(7 * number)) for number in range(2, 14)]
NUMERIC_OPTIONS = {"examples": PRODUCTS, "task_type": NumericAnswer()}
FOLLOW_UP = FollowUpPrompt(question="Really?")


def get_correct_label(request):
    return classify_ticket(request.prompt[0].text)


def confuse_delivery_with_billing(request):
    return get_correct_label(request).replace("Delivery", "Billing")


@dataclass(frozen=True)
class InjectedFault:
    cause: str
    script: Callable
    expected_remedy: str | None = None
    """Part of the summary of a proposed config. None if only the user can address the cause."""
    workflow_options: dict = field(default_factory=dict)
    steps: tuple = ()


FAULTS = {
    "extra text": InjectedFault(
        "form", lambda request: f"Billing, Delivery or {get_correct_label(request)}.", "valid answers only"
    ),
    "unparsable": InjectedFault("form", lambda request: "How can I help?", "valid answers only"),
    "confusion": InjectedFault("confusion", confuse_delivery_with_billing, "similar"),
    "reasoning": InjectedFault("working", lambda request: "5", "show working", NUMERIC_OPTIONS),
    "truncated": InjectedFault(
        "check", lambda request: Completion(text="First we", truncated=True), "retry", NUMERIC_OPTIONS
    ),
    "inferred validator": InjectedFault("check", lambda request: "-0.5", "extra checks", NUMERIC_OPTIONS),
    "required validator": InjectedFault(
        "check",
        lambda request: "No idea",
        "retry",
        {"task_type": ExactMatch(), "checks": (WordCountValidator(max_words=1),)},
    ),
    "masking": InjectedFault(
        "masking",
        lambda request: "Billing" if len(request.prompt) > 1 else get_correct_label(request),
        "valid answers only",
        {"user_steps": (FOLLOW_UP,)},
        steps=(ConstrainedDecoding(), FOLLOW_UP),
    ),
    "rule": InjectedFault("rule", lambda request: "Billing", "12 similar", steps=(NearestNeighborFewShot(),)),
    "contradiction": InjectedFault(
        "contradiction",
        get_correct_label,
        workflow_options={"examples": [*TICKETS, TICKETS[0].copy_with(expected="Delivery")]},
    ),
    "sparse": InjectedFault(
        "sparse",
        get_correct_label,
        workflow_options={"examples": [*TICKETS, Example(input="a lawsuit", expected="Legal")]},
    ),
    "context length": InjectedFault(
        "too-long", lambda request: Completion(error="It does not fit.", error_code="context_length_exceeded")
    ),
    "failed": InjectedFault("failed", lambda request: Completion(error="It took too long, and crashed.")),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_injected_fault_is_diagnosed_and_has_a_remedy(workspace, create_workflow, create_train_evaluator, model, fault):
    workflow = create_workflow(**{"examples": TICKETS} | fault.workflow_options)
    model.script = fault.script
    evaluator = create_train_evaluator(workflow)
    baseline = workflow.draft.build_baseline_config()
    config = baseline.add_steps(*fault.steps)
    evaluator.evaluate_config(config)

    diagnosis = diagnose_config(evaluator, config)

    (finding,) = diagnosis.findings
    assert (finding.cause, finding.count) == (fault.cause, diagnosis.error_count)
    if fault.expected_remedy:
        candidates = CandidateGenerator(evaluator, baseline).propose_remedies(config, diagnosis)
        assert any(fault.expected_remedy in candidate.config.format_summary().lower() for candidate in candidates)
    else:
        assert CAUSE_DESCRIPTIONS[fault.cause].who == "person"
        examples = evaluator.training_context.examples
        assert finding.samples[0].input in [examples[index].input for index in finding.indices]
    assert workspace.workflow_service.get_workflow(workflow.id) == workflow


def test_every_cause_has_an_injected_fault():
    assert {fault.cause for fault in FAULTS.values()} == set(CAUSE_DESCRIPTIONS)


def test_diagnosis_lists_a_mislabeled_example_and_a_confused_pair(create_workflow, create_train_evaluator, model):
    examples = generate_tickets(90)
    examples[4] = examples[4].copy_with(expected="Technical")
    workflow = create_workflow(examples=examples, held_out=[])
    model.script = confuse_delivery_with_billing
    evaluator = create_train_evaluator(workflow)
    baseline = workflow.draft.build_baseline_config()
    predictor_config = baseline.add_steps(PredictorCascade())
    evaluator.evaluate_config(baseline)
    evaluator.evaluate_config(predictor_config)

    diagnosis = diagnose_config(evaluator, baseline, predictor_config)

    assert diagnosis.suspect_indices == (4,)
    (confusion,) = diagnosis.confusions
    assert (confusion.expected, confusion.given, confusion.count) == ("Delivery", "Billing", 29)


def test_predictor_that_overrides_a_correct_completion_is_not_a_format_error(
    create_workflow, create_train_evaluator, model
):
    workflow = create_workflow(examples=[TICKETS[0].copy_with(expected="Delivery"), *TICKETS[1:]])
    model.script = lambda request: "Delivery"
    config = workflow.draft.build_baseline_config().add_steps(
        PredictorCascade(deferral_rate=1), TopKReranking(predictor_weight=1), ConstrainedDecoding()
    )
    evaluator = create_train_evaluator(workflow)
    evaluator.evaluate_config(config)
    assert [finding.cause for finding in diagnose_config(evaluator, config).findings] == ["confusion"]
