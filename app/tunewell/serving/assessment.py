"""The review status of a prediction, and the confidence threshold that finalizes it."""

from typing import NamedTuple

from tunewell.evaluation.calibration import UNREACHABLE_THRESHOLD
from tunewell.versioning.definition import WorkflowRecord
from tunewell.workflows.prediction import Prediction, ReviewStatus

_UNREACHABLE_REASON = "This version is not known to be right often enough for any row to go unchecked."
_LOW_CONFIDENCE_REASON = "The answer is not sure enough."
_TRIAL_REASON = "A candidate that is not proven gave this answer."
_ROLLED_BACK_REASON = "The version that gave this answer has been rolled back."
_DISTRUSTED_REASON = "The version that gave this answer was rolled back, or replaced while in doubt."
_CHECK_ALL_REASON = "Every answer is being checked, until spot checks show that this version can be trusted."


class ReviewThreshold(NamedTuple):
    """The confidence under which a row needs review, and the reason that such a row is given."""

    value: float
    reason: str


class ReviewAssessment(NamedTuple):
    """The review status of one prediction before the confidence threshold, which the user can change later."""

    status: ReviewStatus
    reason: str
    """For a draft, what follows the threshold's reason if the row falls under the threshold."""
    confidence: float | None
    is_outlier: bool

    def apply_threshold(self, threshold: ReviewThreshold) -> ReviewAssessment:
        """Return the final assessment. `BatchRepository` makes the same comparison in SQL."""
        if self.status in ("needs-review", "reviewed"):
            return self
        if (self.confidence or 0) >= threshold.value:
            return self._replace(reason="")
        return self._replace(status="needs-review", reason=f"{threshold.reason} {self.reason}".strip())


class AssessedPrediction(NamedTuple):
    prediction: Prediction
    assessment: ReviewAssessment


def resolve_threshold(
    record: WorkflowRecord, version_number: int | None, calibrated_threshold: float
) -> ReviewThreshold:
    """Apply the workflow's review tier to the `calibrated_threshold` of `version_number`, which is None for a trial."""
    if version_number is None:
        return ReviewThreshold(UNREACHABLE_THRESHOLD, _TRIAL_REASON)
    if version_number > (record.active_version or 0):
        return ReviewThreshold(UNREACHABLE_THRESHOLD, _ROLLED_BACK_REASON)
    if version_number in record.distrusted_versions:
        return ReviewThreshold(UNREACHABLE_THRESHOLD, _DISTRUSTED_REASON)
    if version_number == record.active_version:
        if record.review_policy.tier == "check-all":
            return ReviewThreshold(UNREACHABLE_THRESHOLD, _CHECK_ALL_REASON)
        if record.review_policy.tier == "spot-check":
            return ReviewThreshold(0, "")
    if calibrated_threshold >= UNREACHABLE_THRESHOLD:
        return ReviewThreshold(calibrated_threshold, _UNREACHABLE_REASON)
    return ReviewThreshold(calibrated_threshold, _LOW_CONFIDENCE_REASON)
