import pytest

from tests.safety.fake_approver import FakeApprover, set_modes
from tunewell.core.errors import InvalidInputError
from tunewell.safety.approvals import ApprovalRejectedError
from tunewell.safety.authorization import AuthorizationRequest
from tunewell.safety.policy import OPERATION_POLICIES

ADVISORY_OPERATIONS = ("retrieve", "ask_model", "write_code")


def authorize_operation(workspace, operation, approver):
    request = AuthorizationRequest(subject="test", summary="Do it.", operations=(operation,))
    return workspace.authorizer.authorize_action(lambda: request, approver.job)


def get_latest_entry(workspace):
    return next(workspace.audit_log.search_entries())


@pytest.mark.parametrize("operation", OPERATION_POLICIES)
def test_only_enforcing_operations_need_approval_by_default(workspace, operation):
    approver = FakeApprover(workspace)
    decision = authorize_operation(workspace, operation, approver)
    is_advisory = operation in ADVISORY_OPERATIONS
    assert decision.outcome == ("advisory" if is_advisory else "approved")
    assert len(approver.received_requests) == (0 if is_advisory else 1)
    assert get_latest_entry(workspace).details["signature"] == workspace.authorizer.policy.signature


def test_hazard_above_epsilon_needs_approval_in_advisory_mode(workspace):
    set_modes(workspace, "advisory")
    workspace.authorizer.update_policy("Ana", epsilon=0.04)
    with pytest.raises(ApprovalRejectedError, match="Not today") as error:
        authorize_operation(workspace, "ask_model", FakeApprover(workspace, "no"))
    assert error.value.code == "approval_rejected"
    entry = get_latest_entry(workspace)
    assert entry.actor == "Ana"
    assert entry.details["outcome"] == "rejected"


def test_mode_change_is_logged_and_changes_the_signature(workspace):
    old_signature = workspace.authorizer.policy.signature
    set_modes(workspace, "advisory")
    entry = get_latest_entry(workspace)
    assert entry.actor == "Ana"
    assert entry.details["modes"]["run_code"] == "advisory"
    assert entry.details["signature"] == workspace.authorizer.policy.signature
    assert entry.details["signature"] != old_signature


def test_activation_cannot_be_made_advisory(workspace):
    with pytest.raises(InvalidInputError, match="“activate”") as error:
        workspace.authorizer.update_policy("Ana", modes=dict.fromkeys(OPERATION_POLICIES, "advisory"))
    assert error.value.code == "invalid_value"


def test_approval_authorizes_only_one_action(workspace):
    approver = FakeApprover(workspace, "yes", "no")
    authorize_operation(workspace, "run_code", approver)
    with pytest.raises(ApprovalRejectedError):
        authorize_operation(workspace, "run_code", approver)


def test_action_that_changes_during_the_wait_needs_a_new_approval(workspace):
    approver = FakeApprover(workspace)

    def build_request():
        summary = "Changed." if approver.received_requests else "Original."
        return AuthorizationRequest(subject="test", summary=summary, operations=("run_code",))

    decision = workspace.authorizer.authorize_action(build_request, approver.job)
    assert [request.summary for request in approver.received_requests] == ["Original.", "Changed."]
    assert decision.request == approver.received_requests[-1].id


def test_enforced_component_affects_only_versions_that_use_it(workspace, tuned_workflow):
    component_name = workspace.version_service.get_version(tuned_workflow).config.steps[0].name
    workspace.authorizer.update_policy("Ana", enforced_components=[component_name])
    approver = FakeApprover(workspace, "no")
    with pytest.raises(ApprovalRejectedError):
        workspace.prediction_service.predict_one("Tickets", "my invoice", approver.job)
    workspace.version_service.roll_back_version("Tickets", "Ana")
    assert workspace.prediction_service.predict_one("Tickets", "my invoice", approver.job).version == 0
    (request,) = approver.received_requests
    assert component_name in request.rationale


def test_high_stakes_workflow_needs_approval_until_the_risk_is_accepted(workspace, create_workflow):
    create_workflow(task_prompt="Approve the refund: which team?")
    approver = FakeApprover(workspace)
    for _ in range(2):
        approved_result = workspace.prediction_service.predict_one("Tickets", "my invoice", approver.job)
    workspace.workflow_service.confirm_workflow("Tickets", "Ana", accept_risky=True)
    accepted_result = workspace.prediction_service.predict_one("Tickets", "my invoice", approver.job)
    assert ["high-stakes" in request.rationale for request in approver.received_requests] == [True, True]
    assert accepted_result.status == approved_result.status
