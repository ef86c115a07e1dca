"""Results of hazard checks, approval requests and the audit log."""

from datetime import datetime
from typing import Any

from pydantic import Field

from tunewell.application.results.base import ResultModel
from tunewell.safety.approvals import ApprovalState
from tunewell.safety.hazards import BoundStrategy, ExactDecimal, Hazard, Probability
from tunewell.safety.origin import Surface
from tunewell.safety.policy import EnforcementMode, Operation


class HazardDetailsResult(ResultModel):
    hazards: dict[str, Probability]
    epsilon: Probability
    combined_bound: ExactDecimal
    margin: ExactDecimal


class HazardCheckResult(ResultModel):
    """Whether the combined hazard bound is within epsilon."""

    is_safe: bool
    bound_value: ExactDecimal
    strategy: BoundStrategy
    details: HazardDetailsResult


class PolicySummaryResult(ResultModel):
    """The safety settings that the status shows."""

    priors: dict[Hazard, Probability]
    epsilon: Probability
    strategy: BoundStrategy
    modes: dict[Operation, EnforcementMode]
    enforced_components: tuple[str, ...]


class PolicyResult(PolicySummaryResult):
    """All safety settings."""

    code_evaluator: str | None


class ApprovalConfigResult(ResultModel):
    """The approval timeout, and the safety settings with their signature."""

    timeout_seconds: float
    policy: PolicyResult
    signature: str


class EvidenceResult(ResultModel):
    title: str
    text: str
    exact: bool


class ApprovalRequestResult(ResultModel):
    """An approval request, pending or resolved."""

    kind: str
    subject: str
    summary: str
    rationale: str = Field(serialization_alias="why")
    evidence: tuple[EvidenceResult, ...]
    effect: dict[str, str]
    id: str
    digest: str
    created: datetime
    expires: datetime
    state: ApprovalState
    actor: str = Field(serialization_alias="by")
    reason: str
    answered: datetime | None
    used: bool
    origin: Surface | None


class ApprovalStatisticsResult(ResultModel):
    """The number of requests in each state, and the median time that users took to resolve one."""

    total: int
    states: dict[ApprovalState, int]
    median_seconds_to_answer: float | None


class AuditEntryResult(ResultModel):
    """An entry of the audit log."""

    id: int
    timestamp: datetime = Field(serialization_alias="at")
    kind: str
    subject: str
    summary: str
    actor: str = Field(serialization_alias="by")
    details: dict[str, Any]
    hash: str


class RequestAuditResult(ResultModel):
    """An approval request with its audit log entries, oldest first."""

    request: ApprovalRequestResult
    entries: list[AuditEntryResult]


class ChainVerificationResult(ResultModel):
    """The length of a verified hash chain. A broken chain raises an error instead."""

    is_intact: bool = Field(default=True, serialization_alias="intact")
    entry_count: int = Field(serialization_alias="entries")
