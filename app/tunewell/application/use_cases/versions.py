"""Use cases that decide on recommendations and change the active version."""

from dataclasses import dataclass

from tunewell.application.results.rounds import DecisionResult, RoundStatusResult
from tunewell.core.errors import InvalidStateError, NotFoundError
from tunewell.core.jobs import Job
from tunewell.safety.approvals import ApprovalRequest
from tunewell.storage import Database
from tunewell.tuning.promotion import PromotionService
from tunewell.tuning.recovery_plan import build_blocked_plan
from tunewell.tuning.round import Round
from tunewell.tuning.round_repository import RoundRepository
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version import WorkflowVersion
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import PipelineConfig


@dataclass(frozen=True, kw_only=True)
class VersionUseCases:
    """Activates and rolls back versions. A `round_number` of None means the latest round."""

    database: Database
    workflow_service: WorkflowService
    version_service: VersionService
    round_repository: RoundRepository
    promotion_service: PromotionService

    def decide_candidate(self, name: str, round_number: object, config: PipelineConfig, job: Job) -> DecisionResult:
        """Return the stored outcome of a round, or `block` if it tested another config or is no longer valid."""
        record = self.workflow_service.get_workflow(name)
        round_record = self.round_repository.get_round(record, round_number)
        if round_record.finalist == config:
            reason = self.promotion_service.get_invalidation_reason(record, round_record, job)
        else:
            reason = "The report is of another proposal."
        if reason:
            round_record = _block_round(round_record, reason, "Evaluate the proposal again.")
        return DecisionResult.from_round(round_record)

    def get_round_status(self, name: str, job: Job, round_number: int | None = None) -> RoundStatusResult:
        """Return the stored outcome of a round, or `block` if its unapproved recommendation is no longer valid."""
        record = self.workflow_service.get_workflow(name)
        rounds = self.round_repository.list_rounds(record)
        if not rounds:
            raise NotFoundError(
                f"“{record.name}” has had no round yet. Evaluate a proposal first.", code="no_rounds", name=record.name
            )
        round_record = rounds[-1] if round_number is None else self.round_repository.get_round(record, round_number)
        versions = self.version_service.list_versions(record)
        versions_by_round = {version.round_number: version.number for version in versions if not version.data_update}
        version_number = versions_by_round.get(round_record.number)
        if round_record.outcome == "recommend" and version_number is None:
            reason = self.promotion_service.get_invalidation_reason(record, round_record, job)
            if reason:
                round_record = _block_round(round_record, reason, "Propose it and evaluate it again.")
        return RoundStatusResult.from_round(round_record).copy_with(approved_as_version=version_number)

    def request_activation(self, name: str, job: Job, round_number: int | None = None) -> ApprovalRequest:
        """Return the pending approval request for a recommendation, and create it if there is none.

        Approving the request activates the version.
        """
        return self.promotion_service.request_approval(name, job, round_number)

    def approve_recommendation(
        self, name: str, actor: str, job: Job, round_number: int | None = None
    ) -> WorkflowVersion:
        """Request and approve the activation of a recommendation, and return the new active version."""
        return self.promotion_service.approve_recommendation(name, actor, job, round_number)

    def roll_back_version(
        self, name: str, actor: str, target_number: int | None = None, *, expected_revision: int | None = None
    ) -> WorkflowVersion:
        """Activate an approved version: by default, the one that the active version replaced.

        `expected_revision` is the `baseline_revision` that the user saw. With any other, nothing is changed.
        """
        with self.database.open_transaction():
            record = self.workflow_service.get_workflow(name)
            if expected_revision not in (None, record.baseline_revision):
                raise InvalidStateError(
                    "The active version changed before the rollback was confirmed, so nothing was changed.",
                    code="active_version_changed",
                )
            return self.version_service.roll_back_version(record.id, actor, target_number)


def _block_round(round_record: Round, reason: str, remedy: str) -> Round:
    return round_record.copy_with(outcome="block", recovery=build_blocked_plan(reason, remedy))
