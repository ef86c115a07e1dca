"""Only the user can confirm, activate, roll back or advance a tier."""

import pytest

from tests.fake_model import MODEL, generate_tickets
from tests.mcp_server.conftest import TICKETS, serialize_examples

pytestmark = pytest.mark.anyio

DEFINITION = {"task": "Which team?", "examples": serialize_examples(generate_tickets(12)), "models": [MODEL]}


def get_record(workspace):
    return workspace.workflow_service.get_workflow("Tickets")


async def test_consent_cannot_be_passed_as_an_argument(connect_client, user, workspace):
    forged_arguments = {"response": {"action": "accept", "data": user.form}, **user.form}
    user.action = "decline"
    async with connect_client(user) as agent:
        await agent.call_tool("metaharness_start", **TICKETS, **DEFINITION)
        assert await agent.get_error_code("metaharness_confirm", **TICKETS, **forged_arguments) == "consent_declined"
    assert not get_record(workspace).is_confirmed


async def test_submitted_form_without_agreement_is_not_consent(connect_client, user, workspace):
    user.form["agree"] = False
    async with connect_client(user) as agent:
        await agent.call_tool("metaharness_start", **TICKETS, **DEFINITION)
        assert await agent.get_error_code("metaharness_confirm", **TICKETS) == "consent_declined"
    assert not get_record(workspace).is_confirmed


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_consent_does_not_cover_a_workflow_that_changed_meanwhile(connect_client, user, workspace, mode):
    def change_workflow_and_accept_once():
        workspace.workflows.change_workflow("Tickets", task_prompt="Something else")
        user.action = "accept" if len(user.messages) == 1 else "decline"

    user.on_prompt = change_workflow_and_accept_once
    async with connect_client(user, mode) as agent:
        await agent.call_tool("metaharness_start", **TICKETS, **DEFINITION)
        code = await agent.get_error_code("metaharness_confirm", **TICKETS)
        assert code in ("consent_declined", "workflow_digest_mismatch")
        assert get_record(workspace).confirmed is None

        user.on_prompt = lambda: None
        user.action = "accept"
        assert (await agent.call_tool("metaharness_confirm", **TICKETS))["by"] == "Ada"


async def test_high_stakes_prompt_is_accepted_only_on_the_form(connect_client, user, workspace):
    async with connect_client(user) as agent:
        await agent.call_tool("metaharness_start", **TICKETS, **DEFINITION | {"task": "Approve the payment or refund?"})
        await agent.call_tool("metaharness_confirm", **TICKETS, accept_risky=True)
        assert get_record(workspace).confirmed.approval_reason

        user.form["accept_risky"] = True
        await agent.call_tool("metaharness_confirm", **TICKETS)
        assert get_record(workspace).confirmed.risk_accepted_by == "Ada"


async def test_declined_or_invalidated_recommendation_is_not_activated(
    connect_client, user, workspace, create_workflow, job
):
    workspace.tuning_service.run_round(create_workflow().id, job, 1)
    async with connect_client(user, "legacy") as agent:
        user.action = "decline"
        assert await agent.get_error_code("metaharness_approve", **TICKETS) == "consent_declined"
        assert workspace.approval_queue.list_pending() == []

        user.action = "accept"
        user.on_prompt = lambda: workspace.workflows.change_workflow("Tickets", task_prompt="Something else")
        assert await agent.get_error_code("metaharness_approve", **TICKETS) == "request_already_resolved"
        assert (await agent.call_tool("metaharness_decide", **TICKETS))["outcome"] == "block"
    assert get_record(workspace).active_version == 0


async def test_tier_advances_only_with_consent(connect_client, user, workspace, tuned_workflow):
    async with connect_client() as agent_without_forms, connect_client(user) as agent:
        assert await agent.get_error_code("tier_confirm_advance", **TICKETS) == "tier_not_eligible"
        # The held-out result makes the workflow eligible to return to its current tier.
        workspace.reviews.lower_tier(tuned_workflow.id, "Ada")

        error = await agent_without_forms.get_error("tier_confirm_advance", **TICKETS)
        assert "tunewell approvals approve" in error["error"]
        assert (await agent_without_forms.call_tool("tier_reject_advance", **TICKETS))["tier"] == "check-all"
        assert workspace.approval_queue.list_resolved()[0].state == "rejected"
        assert await agent.call_tool("tier_confirm_advance", **TICKETS) == {"tier": "check-unsure"}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_rollback_needs_consent(connect_client, user, workspace, tuned_workflow, mode):
    workspace.versions.roll_back_version(tuned_workflow.id, "The monitor")
    workspace.workflow_service.update_review_policy(tuned_workflow.id, "Rolled back.", notice="Version 1 fell behind.")
    async with connect_client() as agent:
        error = await agent.get_error("metaharness_rollback", **TICKETS, to=1)
        assert "tunewell workflow rollback Tickets --to 1" in error["error"]

    async with connect_client(user, mode) as agent:
        user.action = "decline"
        assert await agent.get_error_code("metaharness_rollback", **TICKETS, to=1) == "consent_declined"
        assert get_record(workspace).active_version == 0

        user.action = "accept"
        assert await agent.call_tool("metaharness_rollback", **TICKETS, to=1) == {"active_version": 1}
    assert "Version 1 fell behind." in user.messages[-1]
    assert next(workspace.audit_log.search_entries("Went back")).actor == "Ada"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_rollback_consent_is_invalid_after_a_version_change(
    connect_client, user, workspace, tuned_workflow, mode
):
    def switch_versions_once():
        if len(user.messages) > 1:
            user.action = "decline"
            return
        workspace.versions.roll_back_version(tuned_workflow.id, "Bo", 0)
        workspace.versions.roll_back_version(tuned_workflow.id, "Bo", 1)

    user.on_prompt = switch_versions_once
    async with connect_client(user, mode) as agent:
        code = await agent.get_error_code("metaharness_rollback", **TICKETS)
    assert code in ("consent_declined", "active_version_changed")
    assert get_record(workspace).active_version == 1
