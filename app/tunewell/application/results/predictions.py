"""Results of predictions, batch runs and review settings."""

from pathlib import Path
from typing import Self

from pydantic import Field

from tunewell.application.results.base import ResultModel
from tunewell.evaluation.review_policy import Tier
from tunewell.serving.prediction_service import ExplainedPrediction
from tunewell.workflows.prediction import ReviewStatus


class PredictionResult(ResultModel):
    """The answer for one input. `reason` is empty unless the status is `needs-review`."""

    answer: str | None
    confidence: float | None
    status: ReviewStatus
    reason: str
    version: int | None
    problems: list[str]
    field_confidences: dict[str, float] = Field(default={}, exclude_if=lambda confidences: not confidences)
    """Present only for a record that a predictor gave."""

    @classmethod
    def from_prediction(cls, explained_prediction: ExplainedPrediction) -> Self:
        return cls(
            answer=explained_prediction.answer,
            confidence=explained_prediction.confidence,
            status=explained_prediction.status,
            reason=explained_prediction.reason,
            version=explained_prediction.version,
            problems=explained_prediction.prediction.describe_problems(),
            field_confidences=explained_prediction.prediction.field_confidences,
        )


class PredictionListResult(ResultModel):
    """The answers for several inputs, with the monitor's unread notice."""

    answers: list[PredictionResult]
    notice: str


class BatchRunResult(ResultModel):
    """A finished batch run that has been saved to `output_path`."""

    row_count: int = Field(serialization_alias="rows")
    review_count: int = Field(serialization_alias="needs_review")
    version: int | None
    output_path: Path = Field(serialization_alias="out")
    answer_counts: dict[str, int] = Field(serialization_alias="counts")
    notice: str


class OperatingPointResult(ResultModel):
    """The expected share and accuracy of the rows whose confidence reaches `threshold`."""

    threshold: float
    share: float
    accuracy: float
    low: float
    high: float
    mean_confidence: float = Field(serialization_alias="promised")
    effective_count: float


class ReviewTargetResult(ResultModel):
    """The review target. `operating_point` is None if no threshold meets it."""

    target: float
    operating_point: OperatingPointResult | None = Field(serialization_alias="expected")
    marked_labels: tuple[str, ...]


class TierResult(ResultModel):
    tier: Tier


class TierRejectionResult(TierResult):
    rejected_request_ids: list[str] = Field(serialization_alias="rejected")
