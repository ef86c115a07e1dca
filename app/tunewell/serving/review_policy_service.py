"""Changing a workflow's review target and marked labels, and updating its stored batch runs to match."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import batched

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_count
from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.core.validation import build_unknown_name_error, validate_input
from tunewell.evaluation.review_policy import ReviewPolicy
from tunewell.serving.assessment import AssessedPrediction
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRun, RowFilter
from tunewell.serving.calibration_service import CalibrationService
from tunewell.serving.format_1_runs import list_runs_without_threshold
from tunewell.serving.formatting import format_review_target
from tunewell.serving.review_rules import ReviewRules
from tunewell.serving.version_predictor import VersionPredictorFactory
from tunewell.storage import Database
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.errors import MissingExtensionError, detect_missing_extension
from tunewell.versioning.service import WorkflowService
from tunewell.workflows.prediction import Prediction

_REASSESSMENT_BATCH_SIZE = 4096


class ReviewPolicyService:
    """A review policy claims no gain in accuracy, so these changes need no confirmation."""

    def __init__(
        self,
        database: Database,
        workflow_service: WorkflowService,
        predictor_factory: VersionPredictorFactory,
        calibration_repository: CalibrationRepository,
        calibration_service: CalibrationService,
        batch_repository: BatchRepository,
    ) -> None:
        self._database = database
        self._workflow_service = workflow_service
        self._workflow_repository = workflow_service.repository
        self._predictor_factory = predictor_factory
        self._calibration_repository = calibration_repository
        self._calibration_service = calibration_service
        self._batch_repository = batch_repository

    def set_review_target(
        self, name: str, *, target: float | None = None, review_share: float | None = None
    ) -> WorkflowRecord:
        """Set the required accuracy of unreviewed rows (`target`), or the fraction of rows to review.

        With neither, the default accuracy applies. The thresholds of stored batch runs are recomputed.
        """
        policy = validate_input(ReviewPolicy, {"target": target, "review_share": review_share}, "The aim")
        with self._database.open_transaction():
            record = self._workflow_repository.get_workflow(name)
            summary = f"Set the aim of “{record.name}”: {format_review_target(policy)}."
            record = self._workflow_service.update_review_policy(
                record.id, summary, target=target, review_share=review_share
            )
            compute_threshold = cache(partial(self._calibration_service.compute_threshold, record))
            for run in self._batch_repository.list_runs(record):
                if run.purpose == "use" and run.config is not None:
                    self._batch_repository.update_run(run.id, threshold=compute_threshold(run.config))
            return record

    def apply_default_thresholds(self) -> None:
        """Set the threshold of batch runs from format 1. A schema migration cannot, as it has no calibrations.

        A run that needs an uninstalled extension is skipped, and is tried again at the next call.
        """
        for workflow_id, run_id in list_runs_without_threshold(self._database):
            with suppress(MissingExtensionError), detect_missing_extension(workflow_id):
                record = self._workflow_repository.get_workflow(workflow_id)
                config = self._batch_repository.get_run(run_id).config
                assert config is not None
                calibration = self._calibration_repository.get_calibration(record, config)
                if threshold := calibration.compute_threshold(record.review_policy):
                    self._batch_repository.update_run(run_id, threshold=threshold)

    def mark_labels(self, name: str, labels: Sequence[str], job: Job) -> WorkflowRecord:
        """Replace the labels whose recall is protected, and reassess the active version's batch runs."""
        record = self._workflow_repository.get_workflow(name)
        marked_labels = self._resolve_labels(record, labels)
        summary = f"Marked {format_count(len(marked_labels), 'label')} of “{record.name}” as not to be missed."
        with self._workflow_repository.locks.lock_workflow(record, "answer"):
            record = self._workflow_service.update_review_policy(record.id, summary, marked_labels=marked_labels)
            for run in self._batch_repository.list_runs(record):
                if run.config is not None and run.version == record.active_version:
                    rules = self._predictor_factory.build_review_rules(record, run.config, job)
                    self._reassess_rows(run, rules, job)
        return record

    def list_labels(self, record: WorkflowRecord) -> list[str]:
        """Return the labels of the train set, or an empty list if the task type has no closed label set."""
        task_type = record.draft.task.task_type
        if not task_type.has_closed_label_set:
            return []
        train_set = self._workflow_repository.datasets.get_train_set(record.id, record.draft.train.digest)
        return list(task_type.infer_output_schema(train_set.examples).labels)

    def _resolve_labels(self, record: WorkflowRecord, labels: Sequence[str]) -> tuple[str, ...]:
        """Return the distinct `labels`, spelled as in the train set."""
        spellings = {normalize_text(label): label for label in self.list_labels(record)}
        if labels and not spellings:
            raise InvalidInputError(
                f"Only a workflow with a closed label set has labels to mark, and “{record.name}” has none.",
                code="workflow_has_no_labels",
                workflow_name=record.name,
            )
        for label in labels:
            if normalize_text(label) not in spellings:
                raise build_unknown_name_error("label", label, spellings.values())
        return tuple(dict.fromkeys(spellings[normalize_text(label)] for label in labels))

    def _reassess_rows(self, run: BatchRun, rules: ReviewRules, job: Job) -> None:
        assessable_rows = self._batch_repository.list_rows(run, RowFilter.ASSESSABLE)
        for rows in batched(assessable_rows, _REASSESSMENT_BATCH_SIZE, strict=False):
            predictions = [self._batch_repository.get_prediction(row) or Prediction() for row in rows]
            assessments = rules.assess_predictions([row.input for row in rows], predictions, job)
            results = list(map(AssessedPrediction, predictions, assessments, strict=True))
            self._batch_repository.save_predictions(run, [row.position for row in rows], results)
