"""Use cases for human labels, the review policy and monitoring."""

from collections.abc import Sequence
from dataclasses import dataclass

from tunewell.application.results.predictions import OperatingPointResult, ReviewTargetResult
from tunewell.core.jobs import Job
from tunewell.safety.approvals import ApprovalRequest
from tunewell.serving.batch_run import BatchRow
from tunewell.serving.calibration_service import CalibrationService
from tunewell.serving.monitoring import MonitoringService
from tunewell.serving.review_policy_service import ReviewPolicyService
from tunewell.serving.review_service import ReviewService, Scheduler
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService


@dataclass(frozen=True, kw_only=True)
class ReviewUseCases:
    """Records the user's reviews, and controls which rows need one."""

    workflow_service: WorkflowService
    version_service: VersionService
    review_service: ReviewService
    review_policy_service: ReviewPolicyService
    calibration_service: CalibrationService
    monitoring_service: MonitoringService

    def record_human_label(self, row: BatchRow, human_label: str, scheduler: Scheduler | None = None) -> None:
        """Record `human_label` and run the monitor. With a `scheduler`, no model runs in the calling thread."""
        self.review_service.record_human_label(row, human_label, scheduler)

    def skip_row(self, row: BatchRow) -> None:
        """Leave `row` in the review queue. A skipped spot check counts against a higher tier."""
        self.review_service.skip_row(row)

    def set_review_target(self, name: str, *, target: float | None = None, review_share: float | None = None) -> None:
        """Set the required accuracy of unreviewed rows, or else the fraction of rows that can be reviewed."""
        self.review_policy_service.set_review_target(name, target=target, review_share=review_share)

    def mark_labels(self, name: str, labels: Sequence[str], job: Job) -> None:
        """Replace the labels that must not be missed, and reassess the batch runs of the active version."""
        self.review_policy_service.mark_labels(name, labels, job)

    def update_review_target(
        self, name: str, job: Job, *, target: float | None = None, marked_labels: Sequence[str] | None = None
    ) -> ReviewTargetResult:
        """Apply each argument that is not None, and return the resulting target. The workflow must be confirmed."""
        config = self.version_service.get_version(self.workflow_service.get_workflow(name)).config
        if marked_labels is not None:
            self.mark_labels(name, marked_labels, job)
        if target is not None:
            self.set_review_target(name, target=target)
        record = self.workflow_service.get_workflow(name)
        point = self.calibration_service.get_calibration(record, config).find_operating_point(record.review_policy)
        return ReviewTargetResult(
            target=record.review_policy.required_accuracy,
            operating_point=OperatingPointResult.from_attributes(point) if point else None,
            marked_labels=record.review_policy.marked_labels,
        )

    def set_floor(self, name: str, floor: float | None, actor: str) -> None:
        """Set the accuracy below which the monitor raises an alarm. None restores the default."""
        record = self.workflow_service.get_workflow(name)
        description = f"{floor:.0%}" if floor else "the target less 5 points"
        summary = f"Set the floor of “{record.name}” to {description}."
        self.workflow_service.update_review_policy(name, summary, actor, floor=floor)

    def dismiss_notice(self, name: str, actor: str) -> None:
        """Clear the monitor's notice."""
        self.workflow_service.update_review_policy(name, "Read the monitor's notice.", actor, notice="")

    def run_monitor(self, name: str, job: Job) -> str | None:
        """Roll back or raise an alarm if the spot checks require it, and return the notice of that action."""
        return self.monitoring_service.check_active_version(name, job)

    def request_tier_advance(self, name: str) -> ApprovalRequest:
        """Return the approval request for the next tier. Approving it changes the tier."""
        return self.monitoring_service.request_tier_advance(name)

    def lower_tier(self, name: str, actor: str) -> None:
        self.monitoring_service.lower_tier(name, actor)
