"""The gate's conditions for imbalanced and marked labels, through whole rounds."""

import random

import pytest

from tests.fake_model import TOPICS, generate_tickets
from tests.tuning.scripting import INSTRUCTION, generate_uninformative_examples, has_instruction, script_replies
from tunewell.tuning.elimination import LOWER_RECALL
from tunewell.workflows.components import PredictorCascade

CASCADE_ONLY = ("example-vote",)


def generate_spam_examples(row_count, spam_count, seed):
    spam = generate_tickets(spam_count, seed, {"Spam": ["winner", "prize", "lottery", "jackpot"]})
    return [*spam, *generate_tickets(row_count - spam_count, seed + 100, {"Fine": TOPICS["Billing"]})]


def generate_fraud_examples(row_count, seed):
    """Return examples of which a quarter mention a refund. A third of those are fraud."""
    labels = ["Fraud" if index % 12 == 0 else "Fine" for index in range(row_count)]
    examples = []
    for index, example in enumerate(generate_uninformative_examples(labels, seed)):
        keyword = "refund" if index % 4 == 0 else "hello"
        examples.append(example.copy_with(input=f"{example.input} {keyword}"))
    return examples


def test_predictor_with_lower_recall_of_a_rare_label_spends_no_alpha(create_workflow, model, run_round):
    def overpredict_fraud(example, request):
        return "Fraud" if random.Random(example.input).random() < 0.15 else example.expected

    train = generate_uninformative_examples(["Fraud"] * 6 + ["Fine"] * 194, seed=0)
    held_out = generate_uninformative_examples(["Fraud"] * 3 + ["Fine"] * 97, seed=1)
    script_replies(model, [*train, *held_out], overpredict_fraud)
    round_record = run_round(create_workflow(examples=train, held_out=held_out, optional_steps=CASCADE_ONLY), 5)
    assert (round_record.outcome, round_record.look) == ("refuse", None)
    assert LOWER_RECALL.message in [result.elimination_message for result in round_record.candidate_results]


def test_gain_on_a_rare_label_is_proved_with_three_held_out_cases(create_workflow, model, run_round):
    model.script = lambda request: "Spam"
    workflow = create_workflow(
        examples=generate_spam_examples(200, 6, seed=0),
        held_out=generate_spam_examples(100, 3, seed=1),
        optional_steps=CASCADE_ONLY,
    )
    round_record = run_round(workflow, 5)
    constant = round_record.report.constant
    assert (round_record.outcome, round_record.report.comparison.cases) == ("recommend", 100)
    assert (constant.score_sum, constant.comparison.wins) == (97, 3)
    assert constant.p_value == pytest.approx(1 / 161_700)


def test_recovery_plan_for_a_held_out_set_without_the_rare_label_succeeds(workspace, create_workflow, model, run_round):
    model.script = lambda request: "Spam"
    workflow = create_workflow(
        examples=generate_spam_examples(200, 6, seed=0),
        held_out=generate_spam_examples(60, 0, seed=1),
        optional_steps=CASCADE_ONLY,
    )
    refused = run_round(workflow, 5)
    assert refused.outcome == "refuse"
    assert "commonest answer" in refused.recovery.reason

    row_count = refused.recovery.more_examples
    additions = generate_spam_examples(row_count, round(0.03 * row_count), seed=2)
    workspace.example_service.add_examples(workflow.id, additions, "held-out", "more.csv")
    workspace.workflow_service.confirm_workflow(workflow.id, "Ann")
    assert run_round(workflow, 5).outcome == "recommend"


@pytest.mark.parametrize(("misses_train_row", "expected_test_number"), [(True, None), (False, 1)])
def test_lower_recall_of_a_marked_label_is_refused(
    workspace, create_workflow, model, evaluate_candidate, misses_train_row, expected_test_number
):
    train = generate_tickets(30)
    held_out = generate_tickets(60, seed=1)
    missed = {held_out[0], train[0]} if misses_train_row else {held_out[0]}

    def generate_reply(example, request):
        if not has_instruction(request):
            return "Billing"
        return "Delivery" if example in missed else example.expected

    workflow = create_workflow(examples=train, held_out=held_out)
    workspace.workflow_service.update_review_policy(workflow.id, "Marked.", marked_labels=("billing",))
    script_replies(model, [*train, *held_out], generate_reply)
    round_record = evaluate_candidate(workflow, instruction=INSTRUCTION)
    assert (round_record.outcome, round_record.look) == ("refuse", expected_test_number)
    assert round_record.recovery.more_examples is None
    assert "“Billing”, which must not be missed" in round_record.recovery.reason


def test_threshold_search_matches_the_recall_of_a_marked_label(
    workspace, create_workflow, create_train_evaluator, model, run_round
):
    workflow = create_workflow(
        examples=generate_fraud_examples(240, seed=0),
        held_out=generate_fraud_examples(36, seed=1),
        optional_steps=CASCADE_ONLY,
    )
    workspace.workflow_service.update_review_policy(workflow.id, "Marked.", marked_labels=("Fraud",))
    model.script = lambda request: "Fraud"
    finalist = run_round(workflow, 5).finalist
    assert finalist.cascade.boosted_labels == ("Fraud",)
    assert finalist.cascade.boost > 1
    results = create_train_evaluator(workflow).evaluate_config(finalist)
    assert all(result.is_correct for result in results if result.example.expected == "Fraud")


def test_cascade_without_a_boost_is_stored_as_in_format_1():
    assert PredictorCascade().model_dump() == {"name": "example-vote", "hand_over": 0}
