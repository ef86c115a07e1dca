"""Acting on the spot checks of the active version: alarms, rollbacks and tier changes."""

import logging
from functools import partial

from tunewell.core.errors import InvalidStateError, TunewellError
from tunewell.core.formatting import format_count
from tunewell.core.jobs import ApprovalPendingEvent, Job, JobEvent
from tunewell.evaluation.review_policy import TIER_TITLES, Tier, get_adjacent_tier
from tunewell.safety.approvals import ApprovalQueue, ApprovalRequest, Evidence
from tunewell.safety.authorization import AuthorizationRequest, Authorizer
from tunewell.serving.accuracy_monitor import AccuracyMonitor
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRun
from tunewell.serving.drift import DriftDetector
from tunewell.serving.formatting import format_tier_eligibility
from tunewell.serving.review_service import ReviewService, Scheduler
from tunewell.serving.spot_check_scoring import ScoredSpotCheck, SpotCheckScorer
from tunewell.serving.tiers import TierEligibility, assess_next_tier
from tunewell.serving.version_comparison import VersionComparator
from tunewell.storage import Database
from tunewell.tuning.round_repository import RoundRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.request_cancellation import cancel_workflow_requests
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService

_MONITOR_ACTOR = "Tunewell's monitor"
_TIER_REQUEST_KIND = "tier"

_logger = logging.getLogger(__name__)


class MonitoringService:
    """Runs after every human label. It lowers a tier or rolls back by itself; raising a tier needs an approval.

    Whatever it does by itself is reported in `ReviewPolicy.notice`.
    """

    def __init__(
        self,
        database: Database,
        workflow_service: WorkflowService,
        version_service: VersionService,
        pipeline_factory: PipelineFactory,
        batch_repository: BatchRepository,
        round_repository: RoundRepository,
        review_service: ReviewService,
        scorer: SpotCheckScorer,
        authorizer: Authorizer,
        approval_queue: ApprovalQueue,
    ) -> None:
        workflow_repository = workflow_service.repository
        self._database = database
        self._workflow_service = workflow_service
        self._version_service = version_service
        self._review_service = review_service
        self._scorer = scorer
        self._authorizer = authorizer
        self._approval_queue = approval_queue
        self._accuracy_monitor = AccuracyMonitor(version_service, round_repository, scorer)
        self._comparator = VersionComparator(workflow_repository, version_service, pipeline_factory, scorer, authorizer)
        self._drift_detector = DriftDetector(workflow_repository, batch_repository)

    def list_scored_spot_checks(self, record: WorkflowRecord) -> list[ScoredSpotCheck]:
        """Return the monitored checks with their scores against the first human label, in sequence order."""
        return self._scorer.list_scored_checks(record, self._accuracy_monitor.list_monitored_versions(record))

    def get_floor(self, record: WorkflowRecord) -> float | None:
        """Return the user's floor, or else the active version's default floor, or None if neither exists yet."""
        return self._accuracy_monitor.get_floor(record)

    def check_active_version(self, name: str, job: Job) -> str | None:
        """Roll back, or raise an alarm, if the spot checks call for it. Return the notice of what was done."""
        record = self._workflow_service.get_workflow(name)
        if record.active_version is None:
            return None
        alarm_notice = self._check_accuracy(record)
        return self._roll_back_if_regressed(record.id, job) or alarm_notice

    def detect_drift(self, run: BatchRun) -> str | None:
        """Return a warning, and add it to the notice, if the finished `run` differs from earlier ones."""
        warning = self._drift_detector.describe_drift(run)
        if warning is not None:
            _logger.info("Detected drift in batch run %s.", run.id)
            self._add_notice(run.workflow_id, warning)
        return warning

    def get_tier_eligibility(self, record: WorkflowRecord) -> TierEligibility:
        has_held_out_result = self._accuracy_monitor.get_held_out_accuracy(record) is not None
        checks = self._scorer.list_checks(record, self._accuracy_monitor.list_monitored_versions(record))
        return assess_next_tier(record.review_policy, checks, has_held_out_result=has_held_out_result)

    def request_tier_advance(self, name: str) -> ApprovalRequest:
        """Return the approval request for the next tier. Raises `InvalidStateError` if the evidence is insufficient."""
        record = self._workflow_service.get_workflow(name)
        eligibility = self._require_eligibility(record)
        assert eligibility.next_tier is not None
        request = AuthorizationRequest(
            kind=_TIER_REQUEST_KIND,
            subject=record.id,
            summary=f"Move “{record.name}” up to “{TIER_TITLES[eligibility.next_tier]}”.",
            operations=("activate",),
            evidence=(Evidence(title="Spot checks", text=format_tier_eligibility(eligibility)),),
            effect={"workflow": record.id, "tier": eligibility.next_tier, "epoch": str(record.baseline_revision)},
        )
        prompt = self._authorizer.build_approval_prompt(request)
        assert prompt is not None  # The operation "activate" always requires approval.
        return self._approval_queue.get_or_create_request(prompt)

    def lower_tier(self, name: str, actor: str = "") -> WorkflowRecord:
        """Move to the adjacent tier at which more rows are reviewed."""
        record = self._workflow_service.get_workflow(name)
        return self._set_lower_tier(record, get_adjacent_tier(record.review_policy.tier, -1), actor)

    def _set_lower_tier(self, record: WorkflowRecord, tier: Tier, actor: str) -> WorkflowRecord:
        cancel_workflow_requests(
            self._approval_queue, record.id, "More answers are being checked now.", [_TIER_REQUEST_KIND]
        )
        summary = f"Moved “{record.name}” down to “{TIER_TITLES[tier]}”."
        return self._workflow_service.update_review_policy(record.id, summary, actor, tier=tier)

    def _require_eligibility(self, record: WorkflowRecord) -> TierEligibility:
        eligibility = self.get_tier_eligibility(record)
        if not eligibility.is_eligible:
            evidence = format_tier_eligibility(eligibility)
            raise InvalidStateError(
                f"“{record.name}” has not earned less checking yet. {evidence}",
                code="tier_not_eligible",
                workflow_name=record.name,
                evidence=evidence,
            )
        return eligibility

    def advance_tier(self, request: ApprovalRequest) -> None:
        """Apply an approved tier request, if the evidence and the baseline are still those that it was made for."""
        record = self._workflow_service.get_workflow(request.effect["workflow"])
        tier = self._require_eligibility(record).next_tier
        is_same_baseline = str(record.baseline_revision) == request.effect["epoch"]
        if tier is None or tier != request.effect["tier"] or not is_same_baseline:
            raise InvalidStateError(
                "The workflow has changed since this was asked, so nothing was changed.",
                code="tier_request_outdated",
                request_id=request.id,
            )
        summary = f"Moved “{record.name}” up to “{TIER_TITLES[tier]}”."
        self._workflow_service.update_review_policy(record.id, summary, request.actor, tier=tier)

    def handle_human_label(self, workflow_id: str, scheduler: Scheduler | None) -> None:
        """Run the tests. The label is committed, so a failure is only logged; the next label repeats the tests."""
        try:
            record = self._workflow_service.get_workflow(workflow_id)
            if record.active_version is None:
                return
            self._check_accuracy(record)
            if not self._comparator.list_checks_to_compare(record):
                return
            if scheduler is None:
                self._compare_unattended(record)
            else:
                scheduler(partial(self._roll_back_if_regressed, workflow_id))
        except Exception:
            _logger.exception("The monitor failed after a human label on workflow %s.", workflow_id)

    def _check_accuracy(self, record: WorkflowRecord) -> str | None:
        """On an alarm, move to the tier "check-all" and return the notice."""
        evidence = self._accuracy_monitor.describe_accuracy_drop(record)
        if evidence is None:
            return None
        notice = (
            f"The work seems to have changed: {evidence} Every answer now needs review. "
            "Learn from your reviews, or run a round."
        )
        with self._database.open_transaction():
            current_record = self._workflow_service.get_workflow(record.id)
            is_same_baseline = current_record.baseline_revision == record.baseline_revision
            if not is_same_baseline or current_record.review_policy.since != record.review_policy.since:
                return None  # Another thread has acted on the same checks.
            self._set_lower_tier(record, "check-all", _MONITOR_ACTOR)
            self._record_intervention(record.id, notice)
        _logger.warning("Raised an accuracy alarm on workflow %s.", record.id)
        return notice

    def _compare_unattended(self, record: WorkflowRecord) -> None:
        """Compare the versions in the calling thread. If that needs a download or an approval, add a notice."""

        def cancel_on_approval(event: JobEvent) -> None:
            if isinstance(event, ApprovalPendingEvent):
                job.request_cancellation()

        job = Job(cancel_on_approval)
        replaced_version = self._version_service.get_rollback_target(record)
        try:
            if self._comparator.can_run_unattended(record, replaced_version):
                self._roll_back_if_regressed(record.id, job)
                return
        except TunewellError as error:
            _logger.info("Could not run version %d of workflow %s: %s.", replaced_version.number, record.id, error.code)
        notice = (
            f"Version {record.active_version} got several spot checks wrong, and version {replaced_version.number} "
            "could not be run to compare. In the window, choose “Has it got worse?” under Review."
        )
        self._add_notice(record.id, notice)

    def _roll_back_if_regressed(self, workflow_id: str, job: Job) -> str | None:
        """Roll back if the replaced version scores significantly better, and return the notice."""
        regression = self._comparator.find_regression(workflow_id, job)
        if regression is None:
            return None
        target_number = regression.replaced_version.number
        checks = format_count(len(regression.check_ids), "spot check")
        notice = (
            f"Tunewell went back to version {target_number}. On {checks}, version {regression.record.active_version} "
            f"got {round(regression.active_score_sum, 1):g} right and version {target_number} got "
            f"{round(regression.replaced_score_sum, 1):g}. That is unlikely to be luck."
        )
        with self._database.open_transaction():
            current_record = self._workflow_service.get_workflow(workflow_id)
            if current_record.baseline_revision != regression.record.baseline_revision:
                return None
            self._scorer.repository.mark_rollback_evidence(regression.check_ids)
            self._version_service.roll_back_version(workflow_id, _MONITOR_ACTOR, target_number, is_automatic=True)
            self._record_intervention(workflow_id, notice)
        return notice

    def _record_intervention(self, workflow_id: str, notice: str) -> None:
        """Replace the notice, and exclude the spot checks so far from later accuracy tests."""
        last_sequence = self._review_service.get_last_sequence(workflow_id)
        self._workflow_service.update_review_policy(
            workflow_id, notice, _MONITOR_ACTOR, notice=notice, since=last_sequence
        )

    def _add_notice(self, workflow_id: str, text: str) -> None:
        """Add `text` to the notice. The first line of an unread notice is kept, because it may be an alarm."""
        with self._database.open_transaction():
            lines = self._workflow_service.get_workflow(workflow_id).review_policy.notice.splitlines()
            if text not in lines:
                notice = "\n".join([*lines[:1], text])
                self._workflow_service.update_review_policy(workflow_id, text, _MONITOR_ACTOR, notice=notice)
