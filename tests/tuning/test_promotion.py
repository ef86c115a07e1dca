from contextlib import contextmanager

import pytest

from tests.fake_model import MODEL, generate_tickets
from tunewell.core.errors import TunewellError


@contextmanager
def expect_invalidation(expected_reason):
    with pytest.raises(TunewellError) as error:
        yield
    assert error.value.code == "recommendation_invalidated"
    assert expected_reason in error.value.details["reason"]


def test_recommendation_changes_nothing_until_it_is_approved_once(
    workspace, recommended_workflow, approve_recommendation
):
    assert workspace.workflow_service.get_workflow(recommended_workflow.id).active_version == 0
    assert approve_recommendation(recommended_workflow).number == 1
    with pytest.raises(TunewellError) as error:
        approve_recommendation(recommended_workflow)
    assert error.value.code == "recommendation_already_approved"


def test_approval_needs_a_recommendation(create_workflow, approve_recommendation):
    with pytest.raises(TunewellError) as error:
        approve_recommendation(create_workflow())
    assert error.value.code == "recommendation_not_found"


def test_changing_the_workflow_invalidates_a_recommendation_and_its_request(
    workspace, recommended_workflow, job, run_round, approve_recommendation
):
    request = workspace.promotion_service.request_approval(recommended_workflow.id, job)
    workspace.example_service.add_examples(recommended_workflow.id, generate_tickets(3, seed=5), "held-out", "later")
    assert workspace.approval_queue.get_request(request.id).state == "cancelled"
    with pytest.raises(TunewellError) as error:
        run_round(recommended_workflow)
    assert error.value.code == "workflow_changed_since_confirmation"

    workspace.workflow_service.confirm_workflow(recommended_workflow.id, "Ann")
    with expect_invalidation("examples have changed"):
        approve_recommendation(recommended_workflow)


def test_new_baseline_invalidates_a_recommendation_even_after_a_rollback(
    workspace, recommended_workflow, evaluate_candidate, approve_recommendation
):
    evaluate_candidate(recommended_workflow, instruction="Read closely. Please.")
    approve_recommendation(recommended_workflow, round_number=2)
    workspace.version_service.roll_back_version(recommended_workflow.id, "Ann")
    with expect_invalidation("active version has changed"):
        approve_recommendation(recommended_workflow, round_number=1)


def test_changed_model_file_invalidates_a_pending_request(workspace, recommended_workflow, job):
    request = workspace.promotion_service.request_approval(recommended_workflow.id, job)
    workspace.model_manager.get_model(MODEL).path.write_text("other weights")
    with expect_invalidation("file of the model"):
        workspace.approval_queue.approve_request(request.id, "Ann")
    assert workspace.workflow_service.get_workflow(recommended_workflow.id).active_version == 0


def test_marking_a_label_invalidates_a_recommendation_that_did_not_protect_it(
    workspace, recommended_workflow, approve_recommendation
):
    workspace.workflow_service.update_review_policy(recommended_workflow.id, "Marked.", marked_labels=("Billing",))
    with expect_invalidation("marked"):
        approve_recommendation(recommended_workflow)


def test_repeating_an_approval_request_spends_no_alpha(workspace, recommended_workflow, job, approve_recommendation):
    request = workspace.promotion_service.request_approval(recommended_workflow.id, job)
    workspace.approval_queue.cancel_request(request.id, "Later.")
    assert approve_recommendation(recommended_workflow).number == 1
    assert len(workspace.tuning_service.alpha_spending_log.list_tests()) == 1
