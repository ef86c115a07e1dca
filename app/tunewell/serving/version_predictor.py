"""One config's predictions with their review assessments, for batch runs and single inputs alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.serving.assessment import AssessedPrediction, ReviewAssessment
from tunewell.serving.corrections import load_corrections
from tunewell.serving.label_repository import HumanLabelRepository
from tunewell.serving.review_rules import ReviewRules
from tunewell.storage import Database
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.dataset_repository import DatasetRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline
from tunewell.workflows.prediction import Prediction

_EMPTY_INPUT_ERROR = "The input is empty."
_EMPTY_INPUT_RESULT = AssessedPrediction(
    Prediction(error=_EMPTY_INPUT_ERROR),
    ReviewAssessment("needs-review", _EMPTY_INPUT_ERROR, confidence=None, is_outlier=False),
)
_REVIEWED_ASSESSMENT = ReviewAssessment("reviewed", "", confidence=None, is_outlier=False)


@dataclass(frozen=True)
class VersionPredictor:
    """Runs `config`, and applies the user's corrections and the review rules."""

    pipeline: Pipeline
    config: PipelineConfig
    rules: ReviewRules
    corrections: Mapping[str, str]
    """Human labels by normalized input. Such an input is not sent to the pipeline."""

    def predict_batch(self, texts: Sequence[str], job: Job) -> list[AssessedPrediction]:
        """Return one result for each of `texts`. A repeated text is predicted once."""
        results = {"": _EMPTY_INPUT_RESULT, **self._look_up_corrections(texts)}
        remaining_texts = [text for text in dict.fromkeys(texts) if text not in results]
        if remaining_texts:
            predictions = self.pipeline.predict_batch(self.config, remaining_texts, job)
            assessments = self.rules.assess_predictions(remaining_texts, predictions, job)
            for text, prediction, assessment in zip(remaining_texts, predictions, assessments, strict=True):
                results[text] = AssessedPrediction(prediction, assessment)
        return [results[text] for text in texts]

    def _look_up_corrections(self, texts: Sequence[str]) -> dict[str, AssessedPrediction]:
        if not self.corrections:
            return {}  # Skips normalizing every text.
        results = {}
        for text in texts:
            human_label = self.corrections.get(normalize_text(text))
            if human_label is not None:
                results[text] = AssessedPrediction(Prediction(text=human_label, source="person"), _REVIEWED_ASSESSMENT)
        return results


class VersionPredictorFactory:
    def __init__(
        self,
        database: Database,
        datasets: DatasetRepository,
        pipeline_factory: PipelineFactory,
        calibration_repository: CalibrationRepository,
    ) -> None:
        self._label_repository = HumanLabelRepository(database)
        self._datasets = datasets
        self._pipeline_factory = pipeline_factory
        self._calibration_repository = calibration_repository

    def build_predictor(self, record: WorkflowRecord, config: PipelineConfig, job: Job) -> VersionPredictor:
        """Build a predictor with the corrections and the review policy as they are now."""
        pipeline = self._pipeline_factory.get_pipeline(record)
        rules = self.build_review_rules(record, config, job)
        corrections = load_corrections(self._label_repository, self._datasets, record)
        return VersionPredictor(pipeline, config, rules, corrections)

    def build_review_rules(self, record: WorkflowRecord, config: PipelineConfig, job: Job) -> ReviewRules:
        """Build the rules of `config`, after verifying its calibration against the current model files."""
        pipeline = self._pipeline_factory.get_pipeline(record)
        calibration = self._calibration_repository.verify_calibration(record, config, job)
        return ReviewRules(pipeline, config, calibration, record.review_policy.marked_labels)
