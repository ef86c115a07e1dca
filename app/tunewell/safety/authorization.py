"""The single authorization path of every action: guardrails, the hazard check, and approval where it is required."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, Protocol

from pydantic import Field

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job, MessageEvent
from tunewell.core.model import FrozenModel
from tunewell.core.validation import build_unknown_name_error, validate_input
from tunewell.safety.approvals import (
    ApprovalPrompt,
    ApprovalQueue,
    ApprovalRejectedError,
    ApprovalRequest,
    ApprovalTimeoutError,
    Evidence,
    validate_actor,
)
from tunewell.safety.code_evaluators import CODE_EVALUATORS
from tunewell.safety.hazards import HazardDecision
from tunewell.safety.policy import OPERATION_POLICIES, Operation, SafetyPolicy, list_hazards
from tunewell.storage import AuditLog, Database, SettingRepository

AuthorizationOutcome = Literal["advisory", "approved", "rejected", "timed-out"]

_AUDIT_VERBS: dict[AuthorizationOutcome, str] = {
    "advisory": "Warning, no approval needed",
    "approved": "Allowed",
    "rejected": "Blocked",
    "timed-out": "Blocked",
}


class AuthorizationRequest(FrozenModel):
    """An action that is about to run. An approval is valid only while every field is unchanged."""

    subject: str
    summary: str
    operations: tuple[Operation, ...]
    components: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    approval_reasons: tuple[str, ...] = ()
    """Reasons that require approval in any enforcement mode, such as a breakpoint or a high-stakes task prompt."""
    is_whole_plan: bool = False
    """Whether enforcement modes are ignored, because each step of the plan is authorized again when it runs."""
    kind: str = "operation"
    effect: dict[str, str] = {}


class AuthorizationDecision(FrozenModel):
    """The result of one authorization."""

    summary: str
    decision: HazardDecision
    signature: str
    """The signature of the safety policy that was in force."""
    outcome: AuthorizationOutcome
    actor: str = Field(default="", alias="by")
    request: str | None = None
    """The id of the approval request, if there was one."""


class AuthorizationObserver(Protocol):
    """Called for every authorization of one job, including those nested in a goal step."""

    def check_request(self, request: AuthorizationRequest) -> None:
        """Raise if a guardrail forbids `request`."""

    def record_decision(self, decision: AuthorizationDecision) -> None:
        """Record `decision`, whether or not it allows the action."""


class Authorizer:
    """Applies the safety policy to actions, and writes every decision to the audit log."""

    def __init__(self, database: Database, audit_log: AuditLog, approval_queue: ApprovalQueue) -> None:
        self._database = database
        self._audit_log = audit_log
        self._approval_queue = approval_queue
        self._policy_setting = SettingRepository(database, "safety", SafetyPolicy)
        self._observers: dict[Job, AuthorizationObserver] = {}

    @property
    def policy(self) -> SafetyPolicy:
        """The stored policy. It is read on each access, because another process may change it."""
        return self._policy_setting.get_value()

    def update_policy(self, actor: str, **changes: object) -> SafetyPolicy:
        """Validate and store `changes` to the fields of `SafetyPolicy`, and return the new policy."""
        with self._database.open_transaction():
            old_policy = self.policy
            new_policy = validate_input(SafetyPolicy, {**dict(old_policy), **changes}, "The safety settings")
            evaluator_name = new_policy.code_evaluator
            # An unchanged name stays valid after its extension is removed, so that other settings can be saved.
            if evaluator_name not in (None, old_policy.code_evaluator) and evaluator_name not in CODE_EVALUATORS:
                known_names = CODE_EVALUATORS.get_classes_by_name()
                raise build_unknown_name_error("safety evaluator", evaluator_name, known_names)
            changed_fields = {name: value for name, value in new_policy if value != getattr(old_policy, name)}
            if changed_fields:
                self._audit_log.append_entry(
                    "settings",
                    "safety",
                    "Changed the safety settings.",
                    validate_actor(actor),
                    signature=new_policy.signature,
                    **changed_fields,
                )
            return self._policy_setting.save_value(new_policy)

    def build_approval_prompt(self, request: AuthorizationRequest) -> ApprovalPrompt | None:
        """Return the prompt for `request`, or None if the action needs no approval."""
        policy = self.policy
        reasons = _list_approval_reasons(request, policy)
        evidence = list(request.evidence)
        hazard_decision = policy.verify_hazards(list_hazards(request.operations))
        if not hazard_decision.is_safe:
            reasons.append("It carries more risk than your settings allow without asking.")
            evidence.append(Evidence(title="Hazard", text=str(hazard_decision)))
        if not reasons:
            return None
        return ApprovalPrompt(
            kind=request.kind,
            subject=request.subject,
            summary=request.summary,
            rationale=" ".join(reasons),
            evidence=tuple(evidence),
            effect=request.effect,
        )

    @contextmanager
    def attach_observer(self, job: Job, observer: AuthorizationObserver) -> Iterator[None]:
        """Call `observer` for each authorization of `job` during the block."""
        self._observers[job] = observer
        try:
            yield
        finally:
            del self._observers[job]

    def authorize_action(self, build_request: Callable[[], AuthorizationRequest], job: Job) -> AuthorizationDecision:
        """Return only if the action may run now, blocking for approval if it is required.

        `build_request` is called again after an approval. If its result differs, the approval is discarded and a new
        one is requested.

        Raises:
            ApprovalRejectedError: If the approval request is rejected or cancelled.
            ApprovalTimeoutError: If it expires.
        """
        while True:
            request = self._build_checked_request(build_request, job)
            prompt = self.build_approval_prompt(request)
            if prompt is None:
                return self._record_decision(request, job, "advisory")
            approval = self._request_approval(request, prompt, job)
            if not approval.used:  # An approval with a registered effect is consumed when it is given.
                if self._build_checked_request(build_request, job) != request:
                    message = "Something changed after you were asked, so you are asked again."
                    job.report_event(MessageEvent(text=message))
                    continue
                self._approval_queue.consume_approval(approval.id, compute_digest(prompt))
            return self._record_decision(request, job, "approved", approval)

    def verify_hazards(self, hazards: Sequence[str], subject: str = "safety", **overrides: object) -> HazardDecision:
        """Run and log a hazard check, without running an action or requesting approval.

        `overrides` replace fields of the policy for this check only. A value of None is ignored.
        """
        changes = {name: value for name, value in overrides.items() if value is not None}
        policy = validate_input(SafetyPolicy, {**dict(self.policy), **changes}, "The hazard check")
        decision = policy.verify_hazards(hazards)
        self._audit_log.append_entry(
            "safety", subject, f"Checked {subject}. {decision}", decision=decision, signature=policy.signature
        )
        return decision

    def log_user_action(self, subject: str, summary: str, actor: str = "", **details: object) -> None:
        """Log an action that the user performs directly, which therefore needs no approval."""
        self._audit_log.append_entry("direct", subject, summary, actor, signature=self.policy.signature, **details)

    def _build_checked_request(
        self, build_request: Callable[[], AuthorizationRequest], job: Job
    ) -> AuthorizationRequest:
        job.raise_if_cancelled()
        request = build_request()
        if observer := self._observers.get(job):
            observer.check_request(request)
        return request

    def _request_approval(self, request: AuthorizationRequest, prompt: ApprovalPrompt, job: Job) -> ApprovalRequest:
        """Return the approved request, or record the denial and raise."""
        approval = self._approval_queue.create_request(prompt)
        try:
            return self._approval_queue.wait_for_approval(approval, job)
        except ApprovalRejectedError:
            self._record_decision(request, job, "rejected", self._approval_queue.get_request(approval.id))
            raise
        except ApprovalTimeoutError:
            self._record_decision(request, job, "timed-out", approval)
            raise

    def _record_decision(
        self,
        request: AuthorizationRequest,
        job: Job,
        outcome: AuthorizationOutcome,
        approval: ApprovalRequest | None = None,
    ) -> AuthorizationDecision:
        policy = self.policy
        decision = AuthorizationDecision(
            summary=request.summary,
            decision=policy.verify_hazards(list_hazards(request.operations)),
            signature=policy.signature,
            outcome=outcome,
            actor=approval.actor if approval else "",
            request=approval.id if approval else None,
        )
        summary = f"{_AUDIT_VERBS[outcome]}: {request.summary}"
        details = decision.model_dump(mode="json", exclude={"summary", "actor"})
        self._audit_log.append_entry("safety", request.subject, summary, decision.actor, **details)
        if observer := self._observers.get(job):
            observer.record_decision(decision)
        return decision


def _list_approval_reasons(request: AuthorizationRequest, policy: SafetyPolicy) -> list[str]:
    reasons = list(request.approval_reasons)
    if request.is_whole_plan:
        return reasons
    for operation in request.operations:
        if policy.modes[operation] == "enforcing":
            reasons.append(f"{OPERATION_POLICIES[operation].title} needs a person's approval.")
    for component_name in request.components:
        if component_name in policy.enforced_components:
            reasons.append(f"Your settings ask for approval of the component “{component_name}”.")
    return reasons
