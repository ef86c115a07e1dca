"""Predicting individual inputs with a workflow's active version, and explaining predictions."""

from collections.abc import Sequence

from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.core.formatting import format_count
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.datasets.example import Example
from tunewell.safety.authorization import Authorizer
from tunewell.serving.answer_evidence import find_deciding_phrases, list_likely_answers
from tunewell.serving.assessment import resolve_threshold
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow
from tunewell.serving.calibration_service import CalibrationService
from tunewell.serving.version_predictor import VersionPredictorFactory
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.repository import WorkflowRepository
from tunewell.versioning.run_authorization import authorize_run
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline
from tunewell.workflows.prediction import Prediction, ReviewStatus

_NEAREST_EXAMPLE_COUNT = 4


class ExplainedPrediction(FrozenModel):
    """A prediction with its final review status and its provenance."""

    input: str
    prediction: Prediction
    answer: str | None
    """The text of `prediction` as it is written in public JSON."""
    confidence: float | None
    status: ReviewStatus
    reason: str
    """Why it needs review. Empty for any other status."""
    version: int | None
    """None for a trial."""
    config_summary: str
    nearest_examples: tuple[Example, ...] = ()
    deciding_phrases: tuple[str, ...] = ()
    """The words that support a classifier's prediction most."""
    is_outlier: bool = False
    answer_summaries: dict[str, str] = {}
    """The `TaskType.summarize_answer` form of the prediction and of the answer of each of `nearest_examples`."""

    def get_answer_summary(self, answer: str) -> str:
        return self.answer_summaries.get(answer, answer)


class PredictionService:
    """Stores nothing but the models' cached outputs. `BatchService` handles tables."""

    def __init__(
        self,
        workflow_repository: WorkflowRepository,
        version_service: VersionService,
        pipeline_factory: PipelineFactory,
        predictor_factory: VersionPredictorFactory,
        calibration_service: CalibrationService,
        batch_repository: BatchRepository,
        authorizer: Authorizer,
    ) -> None:
        self._workflow_repository = workflow_repository
        self._version_service = version_service
        self._pipeline_factory = pipeline_factory
        self._predictor_factory = predictor_factory
        self._calibration_service = calibration_service
        self._batch_repository = batch_repository
        self._authorizer = authorizer

    def predict_one(self, name: str, text: str, job: Job) -> ExplainedPrediction:
        """Predict `text` with the workflow `name`, and fill in `nearest_examples` and `deciding_phrases`."""
        (result,) = self.predict_many(name, [text], job)
        record = self._workflow_repository.get_workflow(name)
        config = self._version_service.get_version(record, result.version).config
        return self._attach_evidence(result, record, config, job)

    def predict_many(self, name: str, texts: Sequence[str], job: Job) -> list[ExplainedPrediction]:
        """Predict each of `texts`, none of which may be blank. `nearest_examples` stays empty."""
        record = self._workflow_repository.get_workflow(name)
        version = self._version_service.get_version(record)
        texts = [text.strip() for text in texts]
        if not texts or not all(texts):
            raise InvalidInputError("There is nothing to answer: an input is empty.", code="input_empty")
        summary = f"Answer {format_count(len(texts), 'input')} with version {version.number} of “{record.name}”."
        authorize_run(self._authorizer, record, summary, job, [version.config], is_live=True)

        predictor = self._predictor_factory.build_predictor(record, version.config, job)
        calibrated_threshold = self._calibration_service.compute_threshold(record, version.config)
        threshold = resolve_threshold(record, version.number, calibrated_threshold)
        config_summary = version.config.format_summary()
        results = []
        for text, (prediction, assessment) in zip(texts, predictor.predict_batch(texts, job), strict=True):
            final_assessment = assessment.apply_threshold(threshold)
            result = ExplainedPrediction(
                input=text,
                prediction=prediction,
                answer=_format_answer(record, prediction),
                confidence=final_assessment.confidence,
                status=final_assessment.status,
                reason=final_assessment.reason,
                version=version.number,
                config_summary=config_summary,
                is_outlier=final_assessment.is_outlier,
            )
            results.append(result)
        return results

    def explain_row(self, row: BatchRow, job: Job) -> ExplainedPrediction:
        """Return the stored prediction of `row`. An unlabeled spot check stays in the sample, marked as revealed."""
        run = self._batch_repository.get_run(row.run_id)
        prediction = self._batch_repository.get_prediction(row)
        if prediction is None or run.config is None or row.status is None:
            raise InvalidStateError(
                f"The row at position {row.position} has no prediction yet.",
                code="row_not_predicted",
                position=row.position,
            )
        self._batch_repository.reveal_spot_checks(run, row.position)
        record = self._workflow_repository.get_workflow(run.workflow_id)
        result = ExplainedPrediction(
            input=row.input,
            prediction=prediction,
            answer=_format_answer(record, prediction),
            confidence=row.confidence,
            status=row.status,
            reason=row.reason,
            version=run.version,
            config_summary=run.config.format_summary(),
            is_outlier=row.is_outlier,
        )
        return self._attach_evidence(result, record, run.config, job)

    def list_likely_answers(self, rows: Sequence[BatchRow], job: Job) -> dict[int, list[str]]:
        """Return the labels that the run's config finds likeliest, by position. Hidden spot checks are omitted."""
        rows = [row for row in rows if row.input and not row.is_prediction_hidden]
        if not rows:
            return {}
        run = self._batch_repository.get_run(rows[0].run_id)
        pipeline = self._pipeline_factory.get_pipeline(self._workflow_repository.get_workflow(run.workflow_id))
        if run.config is None or not _has_labeled_examples(pipeline, run.config):
            return {}
        rankings = list_likely_answers(pipeline.fit_classifier(run.config, job), [row.input for row in rows], job)
        return {row.position: labels for row, labels in zip(rows, rankings, strict=True)}

    def _attach_evidence(
        self, result: ExplainedPrediction, record: WorkflowRecord, config: PipelineConfig, job: Job
    ) -> ExplainedPrediction:
        pipeline = self._pipeline_factory.get_pipeline(record)
        training_context = pipeline.get_training_context(config.train_set_digest)
        if not training_context.examples or not result.input:
            return result
        neighbor_index = pipeline.get_review_index(config, job)
        (neighbors,) = neighbor_index.find_neighbors([result.input], [None], _NEAREST_EXAMPLE_COUNT, job)
        examples = tuple(training_context.examples[index] for index, _ in neighbors)
        answers = filter(None, [result.prediction.text, *(example.expected for example in examples)])
        return result.copy_with(
            nearest_examples=examples,
            answer_summaries={answer: pipeline.task.task_type.summarize_answer(answer) for answer in answers},
            deciding_phrases=tuple(_find_deciding_phrases(result, pipeline, config, job)),
        )


def _format_answer(record: WorkflowRecord, prediction: Prediction) -> str | None:
    return None if prediction.text is None else record.draft.task.task_type.format_answer(prediction.text)


def _has_labeled_examples(pipeline: Pipeline, config: PipelineConfig) -> bool:
    context = pipeline.get_training_context(config.train_set_digest)
    return context.task_type.has_label_targets and bool(context.examples)


def _find_deciding_phrases(
    result: ExplainedPrediction, pipeline: Pipeline, config: PipelineConfig, job: Job
) -> list[str]:
    """Return none unless a classifier gave the answer, and can be probed without running a chat model."""
    predictor = config.cascade.predictor if config.cascade else None
    if result.prediction.source != "vote" or (predictor and predictor.uses_llm_features):
        return []
    if result.prediction.text is None or not _has_labeled_examples(pipeline, config):
        return []
    labels = pipeline.task.task_type.list_answer_labels(result.prediction.text)
    return find_deciding_phrases(pipeline.fit_classifier(config, job), result.input, labels, job)
