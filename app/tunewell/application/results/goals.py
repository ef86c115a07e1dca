"""Results of goal runs."""

from pydantic import Field

from tunewell.application.results.base import ResultModel
from tunewell.application.results.safety import HazardCheckResult


class StepOutputResult(ResultModel):
    text: str
    note: str
    metrics: dict[str, float]
    warning: str
    batch_run_id: str | None = Field(serialization_alias="sheet_run_id", exclude_if=lambda value: value is None)


class StepResult(ResultModel):
    id: str
    action: str
    state: str
    result: StepOutputResult | None


class AuthorizationResult(ResultModel):
    summary: str
    decision: HazardCheckResult
    signature: str
    outcome: str
    actor: str = Field(serialization_alias="by")
    request: str | None


class UsageResult(ResultModel):
    seconds: float
    tokens: int
    cost: float


class GoalRunResult(ResultModel):
    """A goal run with its steps, authorization decisions and resource usage."""

    id: str
    status: str
    message: str
    steps: tuple[StepResult, ...]
    safety: tuple[AuthorizationResult, ...]
    checkpoints: tuple[str, ...]
    warnings: tuple[str, ...]
    usage: UsageResult


class GoalProgressResult(GoalRunResult):
    """A goal run with the ids of the approval requests that it waits for."""

    pending_request_ids: list[str] = Field(default=[], serialization_alias="pending")


class GoalSubmissionResult(GoalProgressResult):
    """A submitted goal run with the id of the job that executes it."""

    job_id: str = Field(serialization_alias="job")
