"""The queue of approval requests. Any process can resolve a request, and only the first resolution takes effect."""

import math
import os
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Literal

from pydantic import Field

from tunewell.core.clock import get_utc_now
from tunewell.core.digest import compute_digest
from tunewell.core.errors import InvalidInputError, InvalidStateError, NotFoundError, TunewellError
from tunewell.core.formatting import format_duration
from tunewell.core.ids import generate_id
from tunewell.core.jobs import ApprovalPendingEvent, Job
from tunewell.core.model import FrozenModel
from tunewell.safety.origin import Surface, get_current_surface
from tunewell.storage import AuditLog, Database, FieldFilter, Repository

ApprovalState = Literal["pending", "approved", "rejected", "timed-out", "cancelled"]

EXTERNAL_REQUEST_KIND = "outside"
"""The kind of a request whose text another program wrote."""
SCORES_EVIDENCE_TITLE = "Scores"
"""The first line of this evidence is the headline of its request."""
TECHNICAL_EVIDENCE_TITLES = frozenset({"Statistics", "Cost", "Digest", "Checksum", "Hazard"})
"""A surface may collapse the evidence that has one of these titles, unless it is `exact`."""

_DEFAULT_TIMEOUT_SECONDS = 300
_MAX_TIMEOUT_DAYS = 30
_AUDIT_VERBS: dict[ApprovalState, str] = {
    "pending": "Asked",
    "approved": "Approved",
    "rejected": "Rejected",
    "timed-out": "Timed out",
    "cancelled": "Cancelled",
}


class ApprovalRejectedError(TunewellError):
    """The user rejected the request, or it was cancelled."""


class ApprovalTimeoutError(TunewellError):
    """The request expired before it was resolved."""


class Evidence(FrozenModel):
    """Text that is shown with a request, to inform the decision."""

    title: str
    text: str
    exact: bool = False
    """Whether `text` is code, a diff or an address, which must be shown verbatim."""


class ApprovalPrompt(FrozenModel):
    """The action to approve, and the reason that it needs approval. An approval is bound to its digest."""

    kind: str = "operation"
    subject: str
    """The id of the workflow or goal run."""
    summary: str
    rationale: str = Field(alias="why")
    evidence: tuple[Evidence, ...] = ()
    effect: dict[str, str] = {}
    """The arguments for the effect that is registered for `kind`, if there is one."""


class ApprovalRequest(ApprovalPrompt):
    """A stored prompt with its resolution."""

    id: str
    digest: str
    created: datetime
    expires: datetime
    state: ApprovalState = "pending"
    actor: str = Field(default="", alias="by")
    reason: str = ""
    answered: datetime | None = None
    used: bool = False
    origin: Surface | None = None
    """The surface of the external program that caused the request, or None if the user did."""

    def get_remaining_seconds(self) -> float:
        """Return the time until expiry, which is 0 after it."""
        return max((self.expires - get_utc_now()).total_seconds(), 0)


def get_approval_timeout() -> float:
    """Return the lifetime of a new request in seconds, from the environment variable `HITL_TIMEOUT_SEC`."""
    value = os.environ.get("HITL_TIMEOUT_SEC") or _DEFAULT_TIMEOUT_SECONDS
    try:
        timeout_seconds = float(value)
    except ValueError:
        timeout_seconds = math.nan
    if not 0 < timeout_seconds <= timedelta(days=_MAX_TIMEOUT_DAYS).total_seconds():
        raise InvalidInputError(
            f"HITL_TIMEOUT_SEC is “{value}”. It must be a number of seconds, up to {_MAX_TIMEOUT_DAYS} days.",
            code="invalid_approval_timeout",
            value=value,
        )
    return timeout_seconds


def validate_actor(actor: str) -> str:
    """Return `actor` without surrounding whitespace. Raise `InvalidInputError` if it is blank."""
    name = actor.strip()
    if not name:
        raise InvalidInputError(
            "The name of the approver is empty. Give a name, so that the history can record who decided.",
            code="actor_required",
        )
    return name


class ApprovalQueue:
    """Creates and resolves requests, and writes every state change to the audit log.

    There is no timer: an overdue request becomes `timed-out` when the queue is next read.
    """

    def __init__(self, database: Database, audit_log: AuditLog) -> None:
        self._database = database
        self._audit_log = audit_log
        self._repository = Repository(database, "requests", ApprovalRequest)
        self._effects: dict[str, Callable[[ApprovalRequest], None]] = {}

    def register_effect(self, kind: str, effect: Callable[[ApprovalRequest], None]) -> None:
        """Run `effect` when a request of `kind` is approved, in the same transaction as the approval."""
        self._effects[kind] = effect

    def create_request(self, prompt: ApprovalPrompt) -> ApprovalRequest:
        """Store a pending request for `prompt`, attributed to the current surface."""
        created_at = get_utc_now()
        request = ApprovalRequest(
            **dict(prompt),
            id=generate_id(),
            digest=compute_digest(prompt),
            created=created_at,
            expires=created_at + timedelta(seconds=get_approval_timeout()),
            origin=get_current_surface(),
        )
        with self._database.open_transaction():
            return self._save_transition(request)

    def get_or_create_request(self, prompt: ApprovalPrompt) -> ApprovalRequest:
        """Return a pending request for an identical `prompt`, or else a new one.

        An external program reuses only a request of its own surface. The user reuses any request.
        """
        prompt_digest = compute_digest(prompt)
        with self._database.open_transaction():
            for request in self.list_pending(origin=get_current_surface()):
                if request.digest == prompt_digest:
                    return request
            return self.create_request(prompt)

    def get_request(self, request_id: str) -> ApprovalRequest:
        """Return the current state of a request. Raise `NotFoundError` if `request_id` is unknown."""
        self._expire_overdue_requests()
        return self._read_request(request_id)

    def find_request(self, request_id: str) -> ApprovalRequest | None:
        """Return a request as it is stored, without applying its expiry, or None."""
        return self._repository.find_by_key(request_id)

    def list_pending(self, subject: str | None = None, *, origin: Surface | None = None) -> list[ApprovalRequest]:
        """Return the pending requests, oldest first. `subject` and `origin` filter them unless they are None."""
        self._expire_overdue_requests()
        filters = [FieldFilter("state", "pending")]
        if subject is not None:
            filters.append(FieldFilter("subject", subject))
        if origin is not None:
            filters.append(FieldFilter("origin", origin))
        return self._repository.list_matching(*filters)

    def list_resolved(self, limit: int | None = None, *, origin: Surface | None = None) -> list[ApprovalRequest]:
        """Return up to `limit` resolved requests, newest first. `origin` filters them unless it is None."""
        self._expire_overdue_requests()
        filters = [FieldFilter("state", "pending", is_negated=True)]
        if origin is not None:
            filters.append(FieldFilter("origin", origin))
        return self._repository.list_matching(*filters, newest_first=True, limit=limit)

    def approve_request(self, request_id: str, actor: str) -> ApprovalRequest:
        """Approve a pending request, and run the effect of its kind. If the effect raises, it stays pending."""
        self._expire_overdue_requests()  # Outside the transaction, so that an error does not undo the expiry.
        with self._database.open_transaction():
            request = self._resolve_request(request_id, "approved", validate_actor(actor))
            effect = self._effects.get(request.kind)
            if effect is None:
                return request
            effect(request)
            return self.consume_approval(request_id, request.digest)

    def reject_request(self, request_id: str, actor: str, reason: str = "") -> ApprovalRequest:
        """Reject a pending request. Raise `InvalidStateError` if it is already resolved."""
        self._expire_overdue_requests()
        return self._resolve_request(request_id, "rejected", validate_actor(actor), reason)

    def cancel_request(self, request_id: str, reason: str) -> ApprovalRequest:
        """Cancel a pending request. A resolved request is returned unchanged."""
        with self._database.open_transaction():
            request = self.get_request(request_id)
            if request.state != "pending":
                return request
            return self._resolve_request(request_id, "cancelled", "", reason)

    def wait_for_approval(self, request: ApprovalRequest, job: Job) -> ApprovalRequest:
        """Block until `request` is approved, and return it. Cancelling `job` cancels the request.

        Raises:
            ApprovalRejectedError: If it is rejected or cancelled.
            ApprovalTimeoutError: If it expires.
        """
        job.report_event(ApprovalPendingEvent(request_id=request.id, summary=request.summary))
        try:
            with job.pause_clock():
                while (request := self.get_request(request.id)).state == "pending":
                    job.sleep_interruptibly()
        except BaseException:
            self.cancel_request(request.id, "The work was stopped.")
            raise
        if request.state != "approved":
            raise _build_denial_error(request)
        return request

    def consume_approval(self, request_id: str, expected_digest: str) -> ApprovalRequest:
        """Mark an approval as used. Raise `InvalidStateError` unless it is unused and has `expected_digest`."""
        with self._database.open_transaction():
            request = self._read_request(request_id)
            if request.state != "approved" or request.used or request.digest != expected_digest:
                raise InvalidStateError(
                    f"Request {request_id} does not approve this action, or has already been used.",
                    code="approval_not_usable",
                    request_id=request_id,
                )
            return self._repository.save_record(request_id, request.copy_with(used=True), request.subject)

    def _read_request(self, request_id: str) -> ApprovalRequest:
        request = self.find_request(request_id)
        if request is None:
            raise NotFoundError(f"There is no request “{request_id}”.", code="request_not_found", request_id=request_id)
        return request

    def _list_overdue_requests(self) -> list[ApprovalRequest]:
        pending_requests = self._repository.list_matching(FieldFilter("state", "pending"))
        return [request for request in pending_requests if request.get_remaining_seconds() == 0]

    def _expire_overdue_requests(self) -> None:
        if not self._list_overdue_requests():  # The queue is polled, so the common case takes no write lock.
            return
        with self._database.open_transaction():
            for request in self._list_overdue_requests():
                self._save_transition(request.copy_with(state="timed-out", answered=request.expires))

    def _resolve_request(self, request_id: str, state: ApprovalState, actor: str, reason: str = "") -> ApprovalRequest:
        with self._database.open_transaction():
            request = self.get_request(request_id)
            if request.state != "pending":
                raise _build_already_resolved_error(request)
            resolved_request = request.copy_with(state=state, actor=actor, reason=reason, answered=get_utc_now())
            return self._save_transition(resolved_request)

    def _save_transition(self, request: ApprovalRequest) -> ApprovalRequest:
        # The evidence may quote examples, so the audit log gets only the digest that covers it.
        self._audit_log.append_entry(
            "request",
            request.subject,
            f"{_AUDIT_VERBS[request.state]}: {request.summary}",
            request.actor,
            request=request.id,
            state=request.state,
            digest=request.digest,
            why=request.rationale,
            reason=request.reason,
        )
        return self._repository.save_record(request.id, request, request.subject)


def _build_already_resolved_error(request: ApprovalRequest) -> InvalidStateError:
    resolution = request.state.replace("-", " ")
    if request.actor:
        resolution += f" by {request.actor}"
    return InvalidStateError(
        f"This request was already {resolution}, so nothing was changed.",
        code="request_already_resolved",
        request_id=request.id,
        state=request.state,
    )


def _build_denial_error(request: ApprovalRequest) -> TunewellError:
    if request.state == "timed-out":
        timeout = format_duration((request.expires - request.created).total_seconds())
        message = f"Nobody answered within {timeout}, so this was not done: {request.summary}"
        return ApprovalTimeoutError(message, code="approval_timed_out", request_id=request.id)
    description = request.summary
    if request.reason:
        description += f" Reason: {request.reason}"
    if request.state == "rejected":
        message = f"{request.actor} rejected this: {description}"
        return ApprovalRejectedError(message, code="approval_rejected", request_id=request.id, actor=request.actor)
    return ApprovalRejectedError(f"This was withdrawn: {description}", code="approval_cancelled", request_id=request.id)
