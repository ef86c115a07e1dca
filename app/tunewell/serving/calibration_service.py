"""Calibrations updated with spot checks, and the review thresholds that follow from them."""

from collections.abc import Sequence

from tunewell.evaluation.calibration import Calibration, Observation
from tunewell.serving.spot_check_scoring import ScoredSpotCheck, SpotCheckScorer
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import PipelineConfig


class CalibrationService:
    def __init__(
        self, version_service: VersionService, calibration_repository: CalibrationRepository, scorer: SpotCheckScorer
    ) -> None:
        self._version_service = version_service
        self._calibration_repository = calibration_repository
        self._scorer = scorer

    def get_calibration(self, record: WorkflowRecord, config: PipelineConfig) -> Calibration:
        """Return the calibration of `config`, updated with the spot checks if it is the active version's.

        A label entered with the prediction visible tends to agree with it, so such checks count only if they raise
        the threshold.
        """
        calibration = self._calibration_repository.get_calibration(record, config)
        if not calibration.curves or config != self._version_service.get_version(record).config:
            return calibration
        all_checks = self._scorer.list_scored_checks(record)
        blind_checks = [scored_check for scored_check in all_checks if not scored_check.check.is_revealed]
        candidates = [calibration.add_spot_checks(_build_observations(checks)) for checks in (all_checks, blind_checks)]
        return max(candidates, key=lambda candidate: candidate.compute_threshold(record.review_policy))

    def compute_threshold(self, record: WorkflowRecord, config: PipelineConfig) -> float:
        """Return the confidence threshold of `config` that meets the workflow's review target."""
        return self.get_calibration(record, config).compute_threshold(record.review_policy)


def _build_observations(checks: Sequence[ScoredSpotCheck]) -> list[Observation]:
    return [Observation(check.confidence, check.is_correct) for check, _ in checks]
