"""Creating, executing and deleting batch runs."""

import logging
import math
import random
from collections.abc import Sequence
from pathlib import Path

from tunewell.core.digest import compute_digest
from tunewell.core.errors import InvalidStateError
from tunewell.core.formatting import format_count
from tunewell.core.jobs import Job, ProgressEvent, ProgressTracker
from tunewell.core.text import normalize_text
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.input_table import UnlabeledTable
from tunewell.formats.tables.column_inference import infer_input_columns
from tunewell.formats.tables.table import Table
from tunewell.safety.authorization import Authorizer
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.serving.calibration_service import CalibrationService
from tunewell.serving.corrections import load_corrections
from tunewell.serving.label_repository import HumanLabelRepository
from tunewell.serving.monitoring import MonitoringService
from tunewell.serving.spot_checks import SpotCheckRepository
from tunewell.serving.version_predictor import VersionPredictor, VersionPredictorFactory
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.storage import Database, JobKind, JobRepository
from tunewell.tuning.round_repository import RoundRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.run_authorization import authorize_run
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import PipelineConfig

SPOT_CHECK_FRACTION = 0.05
MAX_SPOT_CHECK_COUNT = 50
_MIN_CHUNK_SIZE = 32
_MAX_CHUNK_SIZE = 4096
_TARGET_CHUNK_SECONDS = 2
"""Each chunk is committed separately. Its size adapts to this duration, which bounds the work lost in a crash."""
_DIGEST_CHUNK_SIZE = 4096
"""Part of the stored `content_digest`: changing it would stop unfinished runs from being resumed."""

_logger = logging.getLogger(__name__)


class BatchService:
    """Creates and executes batch runs.

    All the predictions of one run come from the same config and the same model files.
    """

    def __init__(
        self,
        database: Database,
        workflow_service: WorkflowService,
        version_service: VersionService,
        pipeline_factory: PipelineFactory,
        predictor_factory: VersionPredictorFactory,
        calibration_service: CalibrationService,
        batch_repository: BatchRepository,
        spot_check_repository: SpotCheckRepository,
        round_repository: RoundRepository,
        monitoring_service: MonitoringService,
        authorizer: Authorizer,
    ) -> None:
        self._database = database
        self._workflow_repository = workflow_service.repository
        self._erasure = workflow_service.erasure
        self._version_service = version_service
        self._pipeline_factory = pipeline_factory
        self._predictor_factory = predictor_factory
        self._calibration_service = calibration_service
        self._batch_repository = batch_repository
        self._spot_check_repository = spot_check_repository
        self._round_repository = round_repository
        self._monitoring_service = monitoring_service
        self._authorizer = authorizer
        self._label_repository = HumanLabelRepository(database)
        self._jobs = JobRepository(database)

    def create_batch_run(
        self,
        name: str,
        table: Table,
        source: Path | None,
        input_columns: Sequence[int] | None = None,
        *,
        is_trial: bool = False,
    ) -> BatchRun:
        """Store `table` for prediction, or return the unfinished run that already has the same content.

        `input_columns` are column indices, inferred by default. `source` is None for pasted rows.
        """
        record = self._workflow_repository.get_workflow(name)
        definition = record.get_confirmed_definition()
        input_columns = input_columns or infer_input_columns(table, definition.input_columns)
        unlabeled_table = UnlabeledTable(table, source, input_columns)
        inputs = unlabeled_table.inputs
        content_digest = _compute_content_digest(table, input_columns, is_trial=is_trial)
        for existing_run in self._batch_repository.list_runs(record):
            if existing_run.content_digest == content_digest and existing_run.state != "finished":
                return existing_run
        run = BatchRun.from_table(record.id, unlabeled_table, "trial" if is_trial else "use", content_digest)
        run = self._batch_repository.add_run(run, table.rows, inputs, self._draw_spot_checks(record, inputs))
        summary = f"Took in {run.title}, {format_count(run.row_count, 'row')}, for “{record.name}”."
        self._workflow_repository.log_event(record, summary, run=run.id)
        return run

    def execute_batch_run(self, run_id: str, job: Job) -> BatchRun:
        """Predict the remaining rows. Cancelling `job`, or an error, pauses the run and keeps its completed rows."""
        run = self._batch_repository.get_run(run_id)
        record = self._workflow_repository.get_workflow(run.workflow_id)
        config, version_number = self._select_config(record, run)
        predictor_name = "a trial candidate" if version_number is None else f"version {version_number}"
        row_description = f"{format_count(run.row_count, 'row')} of {run.title} with {predictor_name}"
        with (
            self._workflow_repository.locks.lock_workflow(record, "answer"),
            self._jobs.record_job(JobKind.BATCH_RUN, run.id, owner=record.id),
        ):
            summary = f"Answer {row_description} of “{record.name}”."
            authorize_run(self._authorizer, record, summary, job, [config], is_live=True)
            job.report_event(ProgressEvent(message="Getting ready"))
            self._pipeline_factory.fetch_models(record, [*config.models, *config.required_encoders], job)
            predictor = self._predictor_factory.build_predictor(record, config, job)
            run = self._start_run(record, run.id, config, version_number, job)
            try:
                self._predict_remaining_rows(run, predictor, job)
            finally:
                run = self._end_run(run.id)
                summary = f"Answered {run.completed_count:,} of {row_description}."
                self._workflow_repository.log_event(record, summary, run=run.id, recipe=config.digest)
        if run.purpose == "use":
            self._monitoring_service.detect_drift(run)
        return run

    def get_trial_config(self, record: WorkflowRecord) -> PipelineConfig | None:
        """Return the latest finalist, if the gate refused it or there are too few held-out examples to test it."""
        for round_record in reversed(self._round_repository.list_rounds(record)):
            if round_record.train_comparison is None or round_record.finalist is None:
                continue
            is_refused = round_record.outcome == "refuse" and round_record.workflow_digest == record.draft.digest
            is_untestable = record.draft.held_out.count < MIN_CASE_COUNT
            return round_record.finalist if is_refused or is_untestable else None
        return None

    def delete_run(self, run: BatchRun) -> None:
        """Erase `run` and its rows from the data directory. Its spot checks keep their scores."""
        record = self._workflow_repository.get_workflow(run.workflow_id)
        with (
            self._workflow_repository.locks.lock_workflow(record, "answer"),
            self._erasure.erase_batch_run(record.id, run.id),
        ):
            self._workflow_repository.log_event(record, f"Deleted the sheet {run.title} from “{record.name}”.")

    def _draw_spot_checks(self, record: WorkflowRecord, inputs: Sequence[str]) -> set[int]:
        """Return random positions among the `inputs` whose target is not known from an example or a human label."""
        corrected_inputs = {"", *load_corrections(self._label_repository, self._workflow_repository.datasets, record)}
        example_hashes = self._spot_check_repository.get_example_hashes(record)
        eligible = []
        for position, text in enumerate(inputs):
            if normalize_text(text) not in corrected_inputs and compute_input_hash(text) not in example_hashes:
                eligible.append(position)
        sample_size = min(math.ceil(len(eligible) * SPOT_CHECK_FRACTION), MAX_SPOT_CHECK_COUNT)
        return set(random.SystemRandom().sample(eligible, sample_size))

    def _select_config(self, record: WorkflowRecord, run: BatchRun) -> tuple[PipelineConfig, int | None]:
        """Return the config that predicts `run`, and its version number, which is None for a trial."""
        version = self._version_service.get_version(record)
        if run.purpose != "trial":
            return version.config, version.number
        config = self.get_trial_config(record)
        if config is None:
            raise InvalidStateError("There is no candidate to try. Run a round first.", code="no_trial_candidate")
        return config, None

    def _start_run(
        self, record: WorkflowRecord, run_id: str, config: PipelineConfig, version_number: int | None, job: Job
    ) -> BatchRun:
        """Mark the run as running. Predictions from another config or other model files are discarded."""
        model_digests = self._pipeline_factory.get_model_digests(record, [config], job)
        with self._database.open_transaction():
            stored_run = self._batch_repository.get_run(run_id)
            if stored_run.config not in (None, config) or stored_run.model_digests not in (None, model_digests):
                _logger.info("Restarting batch run %s: its config or a model has changed.", run_id)
                self._batch_repository.clear_predictions(stored_run)
            run = self._batch_repository.update_run(
                run_id,
                state="running",
                config=config,
                version=version_number,
                model_digests=model_digests,
                threshold=self._calibration_service.compute_threshold(record, config),
            )
        _logger.info("Started batch run %s at row %d of %d.", run.id, run.completed_count, run.row_count)
        return run

    def _end_run(self, run_id: str) -> BatchRun:
        run = self._batch_repository.get_run(run_id)
        state = "finished" if run.completed_count == run.row_count else "paused"
        _logger.info("Batch run %s is %s at row %d of %d.", run.id, state, run.completed_count, run.row_count)
        return self._batch_repository.update_run(run.id, state=state)

    def _predict_remaining_rows(self, run: BatchRun, predictor: VersionPredictor, job: Job) -> None:
        predictor.pipeline.prepare_config(predictor.config, job)
        progress = ProgressTracker(job, f"Answering {run.title}", run.row_count, run.completed_count)
        completed_count = run.completed_count
        chunk_size = _MIN_CHUNK_SIZE
        while rows := self._batch_repository.list_rows(run, start_position=completed_count, limit=chunk_size):
            start_time = job.read_clock()
            self._predict_chunk(run, rows, predictor, job)
            completed_count += len(rows)
            progress.advance_progress(len(rows))
            if job.read_clock() - start_time < _TARGET_CHUNK_SECONDS:
                chunk_size = min(2 * chunk_size, _MAX_CHUNK_SIZE)
            else:
                chunk_size = max(chunk_size // 2, _MIN_CHUNK_SIZE)

    def _predict_chunk(self, run: BatchRun, rows: Sequence[BatchRow], predictor: VersionPredictor, job: Job) -> None:
        """Predict consecutive `rows`, and commit them with the run's progress. Blank rows get no prediction."""
        blank_positions = self._batch_repository.find_blank_rows(run, [row.position for row in rows if not row.input])
        pending_rows = [row for row in rows if row.position not in blank_positions]
        results = predictor.predict_batch([row.input for row in pending_rows], job)
        with self._database.open_transaction():
            self._batch_repository.save_predictions(run, [row.position for row in pending_rows], results)
            self._batch_repository.update_run(run.id, completed_count=rows[-1].position + 1)


def _compute_content_digest(table: Table, input_columns: Sequence[int], *, is_trial: bool) -> str:
    # One digest of a large table would hold the GIL, and stall the GUI thread.
    starts = range(0, len(table.rows), _DIGEST_CHUNK_SIZE)
    chunk_digests = [compute_digest(table.rows[start : start + _DIGEST_CHUNK_SIZE]) for start in starts]
    return compute_digest(is_trial, table.columns, input_columns, chunk_digests)
