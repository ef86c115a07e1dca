"""Cancelling the approval requests that a change to a workflow invalidates."""

from collections.abc import Collection

from tunewell.safety.approvals import ApprovalQueue

_BASELINE_REQUEST_KINDS = ("activation", "data-update", "tier")
"""These requests were justified by the definition and active version at the time."""


def cancel_workflow_requests(
    approval_queue: ApprovalQueue,
    workflow_id: str,
    reason: str,
    kinds: Collection[str] | None = _BASELINE_REQUEST_KINDS,
) -> None:
    """Cancel the pending requests of `kinds` that concern the workflow. `kinds=None` matches every kind."""
    for request in approval_queue.list_pending():
        if workflow_id not in (request.subject, request.effect.get("workflow")):
            continue
        if kinds is None or request.kind in kinds:
            approval_queue.cancel_request(request.id, reason)
