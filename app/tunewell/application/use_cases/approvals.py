"""Use cases that resolve approval requests, and the views of them that an external client may see."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import get_args

from tunewell.application.results.safety import (
    ApprovalRequestResult,
    ApprovalStatisticsResult,
    AuditEntryResult,
    RequestAuditResult,
)
from tunewell.core.errors import AccessDeniedError, InvalidStateError, NotFoundError
from tunewell.safety.approvals import (
    EXTERNAL_REQUEST_KIND,
    ApprovalPrompt,
    ApprovalQueue,
    ApprovalRequest,
    ApprovalState,
    Evidence,
)
from tunewell.safety.origin import Origin, Surface, attribute_requests
from tunewell.storage import AuditLog

"""The kind and the subject of every request that an external client writes."""


@dataclass(frozen=True, kw_only=True)
class ApprovalUseCases:
    """Resolves and lists approval requests. The first resolution of a request is final.

    A `viewer` is the surface of an external client, which sees only the requests that it caused. None is the user, who
    sees all.
    """

    approval_queue: ApprovalQueue
    audit_log: AuditLog

    def approve_request(self, request_id: str, actor: str, *, expected_digest: str | None = None) -> ApprovalRequest:
        """Approve a request and apply its effect. `expected_digest` is the digest of the request that the user saw."""
        if expected_digest not in (None, self.approval_queue.get_request(request_id).digest):
            raise InvalidStateError(
                f"The digest does not match the request “{request_id}”, so nothing was changed.",
                code="request_digest_mismatch",
                request_id=request_id,
            )
        return self.approval_queue.approve_request(request_id, actor)

    def reject_request(self, request_id: str, actor: str, reason: str = "") -> ApprovalRequest:
        """Reject a request. The requester receives `reason`."""
        return self.approval_queue.reject_request(request_id, actor, reason)

    def cancel_request(self, request_id: str, reason: str, viewer: Surface | None = None) -> ApprovalRequest:
        """Withdraw a request, and return it. A request that is already resolved keeps its state.

        An external client may withdraw only a request from `create_external_request`.
        """
        request = self._get_visible_request(request_id, viewer)
        if viewer is not None and request.kind != EXTERNAL_REQUEST_KIND:
            raise AccessDeniedError(
                "A client can withdraw only a request that it wrote itself.", code="request_cancellation_denied"
            )
        return self.approval_queue.cancel_request(request_id, reason)

    def create_external_request(
        self, summary: str, rationale: str, evidence: Sequence[Evidence], origin: Origin
    ) -> ApprovalRequest:
        """Ask the user to approve an action of an external client.

        The client cannot set the kind, the subject or the effect, so it cannot imitate an internal request.
        """
        rationale_evidence = [Evidence(title="The program's reason", text=rationale)] if rationale else []
        prompt = ApprovalPrompt(
            kind=EXTERNAL_REQUEST_KIND,
            subject=EXTERNAL_REQUEST_KIND,
            summary=f"Another program asks: {' '.join(summary.split())}",
            rationale=(
                "Another program wrote this request. Tunewell only passes your answer on, and changes nothing itself."
            ),
            evidence=(*rationale_evidence, *evidence),
        )
        with attribute_requests(origin):
            return self.approval_queue.create_request(prompt)

    def get_request(self, request_id: str, viewer: Surface | None = None) -> ApprovalRequestResult:
        """Return a request. One that `viewer` may not see raises the same `NotFoundError` as an unknown id."""
        return _build_result(self._get_visible_request(request_id, viewer), viewer)

    def list_pending(self, viewer: Surface | None = None) -> list[ApprovalRequestResult]:
        """Return the pending requests, oldest first."""
        return [_build_result(request, viewer) for request in self.approval_queue.list_pending(origin=viewer)]

    def list_resolved(self, limit: int, viewer: Surface | None = None) -> list[ApprovalRequestResult]:
        """Return at most `limit` resolved requests, newest first."""
        return [_build_result(request, viewer) for request in self.approval_queue.list_resolved(limit, origin=viewer)]

    def get_request_audit(self, request_id: str, viewer: Surface | None = None) -> RequestAuditResult:
        """Return a request with the audit log entries that refer to it."""
        request = self.get_request(request_id, viewer)
        entries = [
            AuditEntryResult.from_attributes(entry)
            for entry in self.audit_log.search_entries(request.id, request.subject)
            if entry.details.get("request") == request.id
        ]
        return RequestAuditResult(request=request, entries=entries[::-1])

    def compute_statistics(self, viewer: Surface | None = None) -> ApprovalStatisticsResult:
        """Count the requests in each state, and compute the median time until a user resolved one."""
        pending = self.approval_queue.list_pending(origin=viewer)
        resolved_requests = self.approval_queue.list_resolved(origin=viewer)
        # A request that is resolved between the two queries appears in both.
        requests = {request.id: request for request in (*pending, *resolved_requests)}.values()
        state_counts = Counter(request.state for request in requests)
        durations = [
            (request.answered - request.created).total_seconds()
            for request in requests
            if request.answered and request.actor
        ]
        return ApprovalStatisticsResult(
            total=len(requests),
            states={state: state_counts[state] for state in get_args(ApprovalState)},
            median_seconds_to_answer=median(durations) if durations else None,
        )

    def _get_visible_request(self, request_id: str, viewer: Surface | None) -> ApprovalRequest:
        request = self.approval_queue.find_request(request_id)
        if request is None or viewer not in (None, request.origin):
            raise NotFoundError(f"There is no request “{request_id}”.", code="request_not_found", request_id=request_id)
        # Unlike `find_request`, this applies the timeout.
        return self.approval_queue.get_request(request_id)


def _build_result(request: ApprovalRequest, viewer: Surface | None) -> ApprovalRequestResult:
    result = ApprovalRequestResult.from_attributes(request)
    if viewer is None or request.kind == EXTERNAL_REQUEST_KIND:
        return result
    # Evidence that Tunewell generated can quote the user's files and examples.
    return result.copy_with(evidence=())
