"""Tools that confirm a workflow, or change its active version or its tier. Each change needs the user's consent.

Consent is a parameter that the SDK resolves by elicitation, so it is in no tool's schema and no argument can supply it.
The subject of the consent is resolved before the user is asked, and its digest is part of the question.
"""

from typing import Annotated, Any

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Resolve

from tunewell.application.formatting import format_approval_request, format_definition
from tunewell.application.results.predictions import TierResult
from tunewell.application.results.workflows import ActiveVersionResult, ClientConfirmationResult
from tunewell.application.workspace import Workspace
from tunewell.core.digest import compute_digest
from tunewell.core.errors import AccessDeniedError
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.mcp.consent import Consent, RiskyConsent, build_elicitation, require_consent
from tunewell.mcp.context import JsonObject, ToolContext
from tunewell.safety.approvals import ApprovalRequest
from tunewell.safety.origin import attribute_requests
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.version import WorkflowVersion

_AGENT_ACTOR = "An agent, through MCP"


class _RollbackPlan(FrozenModel):
    """A workflow as the user saw it, and the version to activate."""

    record: WorkflowRecord
    target: WorkflowVersion


def register_approval_tools(context: ToolContext) -> None:
    _register_confirmation_tool(context)
    _register_activation_tool(context)
    _register_rollback_tool(context)
    _register_tier_tools(context)


def _register_confirmation_tool(context: ToolContext) -> None:
    def load_workflow(workflow: str) -> WorkflowRecord:
        return context.loader.get_workflow(workflow)

    def request_consent(
        record: Annotated[WorkflowRecord, Resolve(load_workflow)], call_context: Context[Any, Any]
    ) -> Elicit[Consent]:
        draft = record.draft
        message = f"Confirm the workflow “{record.name}”?\n\n{format_definition(draft)}\n\nDigest {draft.digest}"
        form_class = RiskyConsent if draft.approval_reason else Consent
        return build_elicitation(call_context, message, form_class, ["workflow", "confirm", record.name])

    @context.register_tool("metaharness_confirm")
    def confirm_workflow(
        workflow: str,
        record: Annotated[WorkflowRecord, Resolve(load_workflow)],
        response: Annotated[ElicitationResult[Consent], Resolve(request_consent)],
    ) -> JsonObject:
        """Ask the user to confirm a workflow as it stands. That approves version 0, the baseline model."""
        consent = require_consent(response)
        confirmed_record = context.workspace.workflows.confirm_workflow(
            record.id,
            consent.name,
            accept_risky=isinstance(consent, RiskyConsent) and consent.accept_risky,
            expected_digest=record.draft.digest,
        )
        return ClientConfirmationResult(
            actor=confirmed_record.confirmed_by,
            digest=confirmed_record.draft.digest,
            active_version=confirmed_record.active_version,
        ).to_dict()


def _register_activation_tool(context: ToolContext) -> None:
    workspace = context.workspace

    def request_activation(workflow: str, round: int | None) -> ApprovalRequest:
        with attribute_requests(context.access.origin):
            return workspace.versions.request_activation(context.loader.get_workflow(workflow).id, Job(), round)

    def request_consent(
        request: Annotated[ApprovalRequest, Resolve(request_activation)], call_context: Context[Any, Any]
    ) -> Elicit[Consent]:
        record = workspace.workflow_service.get_workflow(request.subject)
        latest_round = workspace.promotion_service.get_valid_recommendation(record)
        # `workflow approve` still works after the request has timed out, but only for the latest recommendation.
        if latest_round is not None and str(latest_round.number) == request.effect["round"]:
            command = ["workflow", "approve", record.name]
        else:
            command = ["approvals", "approve", request.id]
        # The form passes through the client.
        redacted_request = workspace.clients.redact_activation_request(request, context.access)
        return build_elicitation(call_context, _format_request(redacted_request), Consent, command)

    @context.register_tool("metaharness_approve")
    def approve_recommendation(
        workflow: str,
        request: Annotated[ApprovalRequest, Resolve(request_activation)],
        response: Annotated[ElicitationResult[Consent], Resolve(request_consent)],
        round: int | None = None,
    ) -> JsonObject:
        """Ask the user to activate the version that a round recommends, by default the latest."""
        record = _resolve_request(workspace, request, response)
        return ActiveVersionResult(active_version=record.active_version).to_dict()


def _register_rollback_tool(context: ToolContext) -> None:
    workspace = context.workspace

    def plan_rollback(workflow: str, to: int | None) -> _RollbackPlan:
        record = context.loader.get_workflow(workflow)
        return _RollbackPlan(record=record, target=workspace.version_service.get_rollback_target(record, to))

    def request_consent(
        plan: Annotated[_RollbackPlan, Resolve(plan_rollback)], call_context: Context[Any, Any]
    ) -> Elicit[Consent]:
        record = plan.record
        target = plan.target
        paragraphs = [
            f"Put version {target.number} of “{record.name}” to use in place of version {record.active_version}?",
            f"{target.config.format_summary()}. Approved by {target.approved_by}.",
            workspace.clients.get_monitor_notice(record.id),
            f"Digest {compute_digest(record.id, record.baseline_revision, target)}",
        ]
        command = ["workflow", "rollback", record.name, "--to", str(target.number)]
        return build_elicitation(call_context, "\n\n".join(filter(None, paragraphs)), Consent, command)

    @context.register_tool("metaharness_rollback")
    def roll_back_version(
        workflow: str,
        plan: Annotated[_RollbackPlan, Resolve(plan_rollback)],
        response: Annotated[ElicitationResult[Consent], Resolve(request_consent)],
        to: int | None = None,
    ) -> JsonObject:
        """Ask the user to roll back to an approved version: by default, the one that the active version replaced."""
        consent = require_consent(response)
        version = workspace.versions.roll_back_version(
            plan.record.id, consent.name, plan.target.number, expected_revision=plan.record.baseline_revision
        )
        return ActiveVersionResult(active_version=version.number).to_dict()


def _register_tier_tools(context: ToolContext) -> None:
    workspace = context.workspace

    def request_tier_advance(workflow: str) -> ApprovalRequest:
        with attribute_requests(context.access.origin):
            return workspace.reviews.request_tier_advance(context.loader.get_workflow(workflow).id)

    def request_consent(
        request: Annotated[ApprovalRequest, Resolve(request_tier_advance)], call_context: Context[Any, Any]
    ) -> Elicit[Consent]:
        return build_elicitation(call_context, _format_request(request), Consent, ["approvals", "approve", request.id])

    @context.register_tool("tier_confirm_advance")
    def approve_tier_advance(
        workflow: str,
        request: Annotated[ApprovalRequest, Resolve(request_tier_advance)],
        response: Annotated[ElicitationResult[Consent], Resolve(request_consent)],
    ) -> JsonObject:
        """Ask the user to move a workflow to a tier with less review, once its spot checks qualify it."""
        return TierResult(tier=_resolve_request(workspace, request, response).review_policy.tier).to_dict()

    @context.register_tool("tier_reject_advance")
    def reject_tier_advance(workflow: str, reason: str = "") -> JsonObject:
        """Reject the pending request, made through MCP, to move a workflow up a tier. The tier is unchanged."""
        workflow_id = context.loader.get_workflow(workflow).id
        surface = context.access.origin.surface
        return workspace.clients.reject_tier_advance(workflow_id, _AGENT_ACTOR, reason, surface).to_dict()


def _format_request(request: ApprovalRequest) -> str:
    return f"{format_approval_request(request)}\n\nRequest {request.id}, digest {request.digest}"


def _resolve_request(
    workspace: Workspace, request: ApprovalRequest, response: ElicitationResult[Consent]
) -> WorkflowRecord:
    """Approve `request` and return its workflow, or raise `AccessDeniedError` if the user did not agree."""
    try:
        consent = require_consent(response)
    except AccessDeniedError:
        # Closing the form is no decision, so the request can still be resolved on another surface.
        if response.action != "cancel":
            workspace.approvals.cancel_request(request.id, "The person declined it through MCP.")
        raise
    workspace.approvals.approve_request(request.id, consent.name)
    return workspace.workflow_service.get_workflow(request.subject)
