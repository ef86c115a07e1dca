import logging

import pytest

from tests.api.conftest import CASES, SUITE, complete_prompt
from tests.fake_model import MODEL
from tunewell import (
    Builder,
    Check,
    Model,
    RecoveryStrategy,
    SearchStrategy,
    Step,
    Suite,
    SuiteCase,
    TunewellError,
    adapt,
)
from tunewell.core.jobs import ApprovalPendingEvent
from tunewell.safety.approvals import ApprovalRejectedError


def create_proposal(tuner, **values):
    strategy = SearchStrategy({key: [value] for key, value in values.items()})
    return tuner.propose(strategy)["proposals"][0]


def decide_proposal(tuner, proposal):
    return tuner.decide(tuner.evaluate(proposal)["report"], proposal)


def test_recovery_strategy_leads_to_a_version_that_can_be_rolled_back(model):
    builder = Builder("weights").task("Weigh {input}").right_answer("exact").examples(SUITE.dev, SUITE.held_out)
    workflow = builder.models(own=Model(complete_prompt)).build()
    with adapt(workflow) as tuner:
        tuner.confirm(accepted_by="Ann")
        proposals = tuner.propose(RecoveryStrategy(workflow))["proposals"]
        few_shot_proposal = next(
            proposal
            for proposal in proposals
            if any(step["name"] == "similar-examples" for step in proposal["recipe"]["steps"])
        )
        decision = decide_proposal(tuner, few_shot_proposal)
        assert "recovery" not in decision

        tuner.activate(decision["decision"], accepted_by="Ann")
        assert tuner.run("99 litres")["answer"] == "99 kg"
        tuner.rollback(accepted_by="Ann")
        assert tuner.run("99 litres")["answer"] == "99"


def test_refused_proposal_cannot_be_activated_by_editing_its_report(create_tuner):
    tuner = create_tuner()
    proposal = create_proposal(tuner, prompt="Be nice.")
    report = tuner.evaluate(proposal)["report"]

    decision = tuner.decide(report | {"outcome": "recommend", "wins": 30}, proposal)

    assert decision["outcome"] == "refuse"
    assert decision["recovery"]["next"]
    for argument, code in [(decision["decision"], "decision_missing"), (report["round"], "recommendation_not_found")]:
        with pytest.raises(TunewellError) as error:
            tuner.activate(argument, accepted_by="Ann")
        assert error.value.code == code


def test_report_applies_only_to_its_own_proposal(create_tuner):
    tuner = create_tuner()
    report = tuner.evaluate(create_proposal(tuner, prompt="Use kg."))["report"]
    assert tuner.decide(report, create_proposal(tuner, prompt="Be nice."))["outcome"] == "block"


def test_activation_resolves_the_request_that_the_evaluation_created(create_tuner, workspace):
    tuner = create_tuner()
    decision = decide_proposal(tuner, create_proposal(tuner, prompt="Use kg."))
    (request,) = workspace.approval_queue.list_pending()

    tuner.activate(decision["decision"], accepted_by="Ann")

    assert [(resolved.id, resolved.state) for resolved in workspace.approval_queue.list_resolved()] == [
        (request.id, "approved")
    ]


@pytest.mark.parametrize(
    ("space", "code"),
    [
        ({"promt": ["a"]}, "unknown_name"),
        ({"prompt": "a"}, "search_values_not_list"),
        ({"prompt": [3]}, "search_value_invalid"),
        ({"similar_examples": [99]}, "search_value_invalid"),
    ],
)
def test_invalid_search_space_is_rejected(create_tuner, space, code):
    with pytest.raises(TunewellError) as error:
        create_tuner().propose(SearchStrategy(space))
    assert error.value.code == code


def test_prompt_examples_are_shown_and_never_held_out(create_tuner, model):
    tuner = create_tuner(examples=[SuiteCase("a pint", "0.5 kg")], models={"small": MODEL})
    tuner.evaluate(create_proposal(tuner, similar_examples=3))
    messages = [message for request in model.requests for message in request.prompt]
    assert {message.text for message in messages if message.role == "assistant"} == {"0.5 kg"}

    with pytest.raises(TunewellError) as error:
        create_tuner(examples=CASES[-1:])
    assert error.value.code == "prompt_example_held_out"
    with pytest.raises(TunewellError) as error:
        create_tuner(suite=Suite(SUITE.dev, [SuiteCase("a pint", "0.5 kg")]))
    assert error.value.code == "train_example_held_out"


def test_declared_step_can_be_proposed_and_undeclared_step_is_blocked(create_tuner):
    tuner = create_tuner(pipeline_steps=[Step("unit", lambda text, answer: f"{answer.split()[0]} kg")])
    assert decide_proposal(tuner, create_proposal(tuner, steps=["retry"]))["outcome"] == "block"
    assert decide_proposal(tuner, create_proposal(tuner, steps=["unit"]))["outcome"] == "recommend"


def test_round_tries_a_user_defined_step(create_tuner):
    steps = [Step("unit", lambda text, answer: f"{answer} kg")]
    models = {"own": Model(lambda prompt: complete_prompt(prompt).split()[0])}
    decision = create_tuner(pipeline_steps=steps, models=models).tune(1)
    assert decision["outcome"] == "recommend"
    assert decision["candidate"] == "Unit"


def test_exception_in_a_model_step_or_check_affects_only_its_own_case(create_tuner):
    def complete_or_raise(prompt):
        if "13 litres" in prompt:
            raise RuntimeError
        return complete_prompt(prompt)

    def append_unit_or_raise(text, answer):
        if answer == "14":
            raise RuntimeError
        return f"{answer} kg"

    tuner = create_tuner(
        models={"own": complete_or_raise},
        pipeline_steps=[Step("unit", append_unit_or_raise)],
        checks=[Check("is whole", int)],
    )
    report = tuner.evaluate(create_proposal(tuner, steps=["unit"]))["report"]
    assert report["candidate_right"] == len(SUITE.held_out) - 2


def test_high_stakes_prompt_needs_approval_for_each_run_unless_accepted(create_tuner, workspace):
    def reject_request(event):
        if isinstance(event, ApprovalPendingEvent):
            workspace.approvals.reject_request(event.request_id, "Ann")

    arguments = {"task": "Give the dose for {input}", "listener": reject_request}
    with pytest.raises(ApprovalRejectedError):
        create_tuner(**arguments).run("2 litres")

    assert create_tuner(**arguments, accept_risky="Dr Bo").run("2 litres")["version"] == 0
    record = workspace.workflow_service.get_workflow("weights")
    assert record.confirmed_by == "Ann"
    assert record.confirmed.risk_accepted_by == "Dr Bo"


def test_oracle_exception_does_not_disclose_a_held_out_answer(create_tuner):
    tuner = create_tuner(oracle=lambda answer, expected: expected != "30 kg" or int(expected))
    with pytest.raises(TunewellError) as error:
        tuner.evaluate(create_proposal(tuner, prompt="Use kg."))
    assert error.value.code == "oracle_failed"
    assert "30 kg" not in str(error.value)


def test_completions_of_a_function_are_cached_only_for_its_tuner(create_tuner):
    completions = ["second", "first"]
    models = {"own": Model(lambda prompt: completions.pop())}
    first_tuner = create_tuner(models=models)
    second_tuner = create_tuner(models=models, confirm=False)
    answers = [tuner.run("1 litre")["answer"] for tuner in (first_tuner, first_tuner, second_tuner)]
    assert answers == ["first", "first", "second"]


def test_api_adds_no_log_handler(create_tuner):
    handlers = list(logging.getLogger("tunewell").handlers)
    create_tuner().baseline()
    assert logging.getLogger("tunewell").handlers == handlers
