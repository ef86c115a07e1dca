"""/api/hitl: approval requests."""

import asyncio
import time
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query
from pydantic import Field

from tunewell.application.results.safety import (
    ApprovalConfigResult,
    ApprovalRequestResult,
    ApprovalStatisticsResult,
    RequestAuditResult,
)
from tunewell.core.jobs import POLL_SECONDS
from tunewell.core.model import FrozenModel
from tunewell.rest.auth import ViewerDependency, authenticate_request, require_approve_token, require_submit_token
from tunewell.rest.context import ContextDependency
from tunewell.rest.errors import ERROR_RESPONSES, RestError, translate_errors
from tunewell.rest.validation import MAX_WAIT_SECONDS, IdParameter, create_body_validator
from tunewell.safety.approvals import Evidence

router = APIRouter(
    prefix="/api/hitl", tags=["requests"], dependencies=[Depends(authenticate_request)], responses=ERROR_RESPONSES
)


class ExternalRequestBody(FrozenModel):
    summary: str = Field(pattern=r"\S", max_length=500)
    rationale: str = Field(alias="why", default="", max_length=5000)
    evidence: tuple[Evidence, ...] = Field(default=(), max_length=20)


class ApprovalBody(FrozenModel):
    """`digest` is that of the request that the user read. If it is present, it must match."""

    actor: str = Field(alias="by", pattern=r"\S", max_length=200)
    digest: str | None = None


class RejectionBody(FrozenModel):
    actor: str = Field(alias="by", pattern=r"\S", max_length=200)
    reason: str = Field(default="", max_length=5000)


@router.get("/pending", name="pending")
def list_pending(viewer: ViewerDependency, context: ContextDependency) -> list[ApprovalRequestResult]:
    """List the pending requests, oldest first."""
    return context.workspace.approvals.list_pending(viewer)


@router.post("/approve/{id}", name="approve", dependencies=[Depends(require_approve_token)])
def approve_request(
    request_id: IdParameter,
    body: Annotated[Any, Body(), create_body_validator(ApprovalBody)],
    context: ContextDependency,
) -> ApprovalRequestResult:
    """Approve a request. The first decision is final."""
    with translate_errors(HTTPStatus.CONFLICT):
        request = context.workspace.approvals.approve_request(request_id, body.actor, expected_digest=body.digest)
    return ApprovalRequestResult.from_attributes(request)


@router.post("/reject/{id}", name="reject", dependencies=[Depends(require_approve_token)])
def reject_request(
    request_id: IdParameter,
    body: Annotated[Any, Body(), create_body_validator(RejectionBody)],
    context: ContextDependency,
) -> ApprovalRequestResult:
    """Reject a request. The requester receives the reason."""
    with translate_errors(HTTPStatus.CONFLICT):
        request = context.workspace.approvals.reject_request(request_id, body.actor, body.reason)
    return ApprovalRequestResult.from_attributes(request)


@router.post("/request", name="ask", status_code=HTTPStatus.CREATED, dependencies=[Depends(require_submit_token)])
def create_request(
    body: Annotated[Any, Body(), create_body_validator(ExternalRequestBody)], context: ContextDependency
) -> ApprovalRequestResult:
    """Ask the user to approve something that your program will do."""
    request = context.workspace.approvals.create_external_request(
        body.summary, body.rationale, body.evidence, context.access.origin
    )
    return ApprovalRequestResult.from_attributes(request)


@router.get("/request/{id}", name="request")
def get_request(request_id: IdParameter, viewer: ViewerDependency, context: ContextDependency) -> ApprovalRequestResult:
    """Get one request, pending or resolved. The submit token sees only those that it caused."""
    return context.workspace.approvals.get_request(request_id, viewer)


@router.get("/wait/{id}", name="wait")
async def wait_for_decision(
    request_id: IdParameter,
    viewer: ViewerDependency,
    context: ContextDependency,
    timeout_seconds: Annotated[float, Query(alias="timeout", ge=0, le=MAX_WAIT_SECONDS)] = 30,
) -> ApprovalRequestResult:
    """Get the request once it is resolved, or after `timeout` seconds."""
    deadline = time.monotonic() + timeout_seconds
    while True:
        request = await asyncio.to_thread(context.workspace.approvals.get_request, request_id, viewer)
        if request.state != "pending" or time.monotonic() >= deadline:
            return request
        await asyncio.sleep(POLL_SECONDS)


@router.post("/cancel/{id}", name="cancel")
def cancel_request(
    request_id: IdParameter, viewer: ViewerDependency, context: ContextDependency
) -> ApprovalRequestResult:
    """Withdraw a request. The submit token withdraws only those from `POST /api/hitl/request`."""
    request = context.workspace.approvals.cancel_request(request_id, "It was withdrawn through the REST API.", viewer)
    if request.state != "cancelled":
        message = f"This request was already {request.state}, so nothing was changed."
        raise RestError(HTTPStatus.CONFLICT, message, code="request_already_resolved")
    return ApprovalRequestResult.from_attributes(request)


@router.get("/audit/{id}", name="audit")
def get_audit(request_id: IdParameter, viewer: ViewerDependency, context: ContextDependency) -> RequestAuditResult:
    """Get a request with its audit log entries."""
    return context.workspace.approvals.get_request_audit(request_id, viewer)


@router.get("/history", name="history")
def list_resolved(
    viewer: ViewerDependency, context: ContextDependency, limit: Annotated[int, Query(ge=1, le=10_000)] = 100
) -> list[ApprovalRequestResult]:
    """List the resolved requests, newest first."""
    return context.workspace.approvals.list_resolved(limit, viewer)


@router.get("/stats", name="stats")
def get_statistics(viewer: ViewerDependency, context: ContextDependency) -> ApprovalStatisticsResult:
    """Get the number of requests in each state, and the median time until a decision."""
    return context.workspace.approvals.compute_statistics(viewer)


@router.get("/config", name="config")
def get_config(context: ContextDependency) -> ApprovalConfigResult:
    """Get the approval timeout, and the safety settings with their signature."""
    return context.workspace.safety.get_approval_config()
