"""Sequential tests of the active version's spot checks against its accuracy floors."""

from collections.abc import Sequence
from typing import NamedTuple

from tunewell.evaluation.review_policy import ReviewPolicy, Tier
from tunewell.serving.floor import REFERENCE_CHECK_COUNT, compute_default_floor, find_floor_alarm
from tunewell.serving.spot_check_scoring import ScoredSpotCheck, SpotCheckScorer
from tunewell.serving.tiers import DEFAULT_UNREVIEWED_FLOOR
from tunewell.stats.sequential import find_rejection_time
from tunewell.tuning.round_repository import RoundRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.version import WorkflowVersion
from tunewell.versioning.version_service import VersionService


class _DefaultFloor(NamedTuple):
    value: float
    reference_count: int
    """The number of initial spot checks that it was computed from. The test must not use them."""


class AccuracyMonitor:
    """Detects a drop in accuracy. `MonitoringService` acts on it.

    The tests continue through data updates, because one week has too few spot checks for an alarm. Each check is
    judged against the floor of the version that predicted it.
    """

    def __init__(
        self, version_service: VersionService, round_repository: RoundRepository, scorer: SpotCheckScorer
    ) -> None:
        self._version_service = version_service
        self._round_repository = round_repository
        self._scorer = scorer

    def get_floor(self, record: WorkflowRecord) -> float | None:
        """Return the user's floor, or else the active version's default floor, or None if neither exists yet."""
        if record.review_policy.user_floor or record.active_version is None:
            return record.review_policy.user_floor
        version = self._version_service.get_version(record)
        default_floor = self._compute_default_floor(record, version, self._scorer.list_scored_checks(record))
        return default_floor.value if default_floor else None

    def list_monitored_versions(self, record: WorkflowRecord) -> list[int]:
        """Return the numbers of the versions whose spot checks are evidence about the active one."""
        return [version.number for version in self._version_service.list_lineage(record)]

    def get_held_out_accuracy(
        self, record: WorkflowRecord, version: WorkflowVersion | None = None
    ) -> tuple[float, int] | None:
        """Return the held-out `(correct_count, row_count)` of `version`, by default the active one, if it has one."""
        if record.active_version is None:
            return None
        version = version or self._version_service.get_version(record)
        if version.data_update and (change := version.data_update.held_out):
            return change.correct_after, change.case_count
        if version.round_number is None:
            return None
        report = self._round_repository.get_round(record, version.round_number).report
        return report.held_out_accuracy if report else None

    def describe_accuracy_drop(self, record: WorkflowRecord) -> str | None:
        """Return a clause that states the evidence for an alarm, or None if neither test rejects."""
        checks = self._scorer.list_scored_checks(record, self.list_monitored_versions(record))
        if not checks:
            return None
        return _test_unreviewed_rows(record.review_policy, checks) or self._test_all_rows(record, checks)

    def _compute_default_floor(
        self, record: WorkflowRecord, version: WorkflowVersion, checks: Sequence[ScoredSpotCheck]
    ) -> _DefaultFloor | None:
        if held_out_accuracy := self.get_held_out_accuracy(record, version):
            return _DefaultFloor(compute_default_floor(*held_out_accuracy), reference_count=0)
        if len(checks) < REFERENCE_CHECK_COUNT:
            return None
        score_sum = sum(score for _, score in checks[:REFERENCE_CHECK_COUNT])
        return _DefaultFloor(compute_default_floor(score_sum, REFERENCE_CHECK_COUNT), REFERENCE_CHECK_COUNT)

    def _test_all_rows(self, record: WorkflowRecord, checks: Sequence[ScoredSpotCheck]) -> str | None:
        """Run the CUSUM against the default floors. Held-out accuracy covers all rows, so every spot check counts."""
        policy = record.review_policy
        floors_by_version = {
            version.number: self._compute_default_floor(record, version, checks)
            for version in self._version_service.list_lineage(record)
        }
        scores = []
        floors = []
        for index, (check, score) in enumerate(checks):
            floor = floors_by_version[check.version]
            if floor is not None and index >= floor.reference_count and check.is_after(policy.since):
                scores.append(score)
                floors.append(floor.value)
        alarm_indices = find_floor_alarm(scores, floors, policy.user_floor)
        if alarm_indices is None:
            return None
        score_sum = sum(scores[index] for index in alarm_indices)
        return f"only {round(score_sum, 1):g} of {len(alarm_indices)} spot checks in a row were right."


def _test_unreviewed_rows(policy: ReviewPolicy, checks: Sequence[ScoredSpotCheck]) -> str | None:
    """Run an anytime-valid test that the accuracy of unreviewed rows is under the user's floor."""
    tier: Tier = "spot-check" if policy.tier == "spot-check" else "check-unsure"
    if policy.user_floor is None and policy.review_share is not None and tier != "spot-check":
        return None  # The user chose a review workload instead of an accuracy.
    floor = policy.user_floor or DEFAULT_UNREVIEWED_FLOOR
    recent_checks = [check for check, _ in checks if check.is_after(policy.since)]
    error_flags = [not check.is_correct for check in recent_checks if check.is_unreviewed_at(tier)]
    check_count = find_rejection_time(error_flags, 1 - floor)
    if check_count is None:
        return None
    correct_count = error_flags[:check_count].count(False)
    return (
        f"among rows that are not marked for review, only {correct_count} of {check_count} spot checks were right. "
        f"Your alarm level is {floor:.0%}."
    )
