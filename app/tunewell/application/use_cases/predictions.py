"""Use cases that predict single inputs and whole tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tunewell.application.results.predictions import BatchRunResult
from tunewell.core.files import check_replaceable
from tunewell.core.jobs import Job, MessageEvent
from tunewell.datasets.loading import TableReadOptions
from tunewell.formats.tables.column_inference import find_column
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.table import Table
from tunewell.formats.tables.writer import check_destination
from tunewell.safety.authorization import Authorizer
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.serving.batch_service import BatchService
from tunewell.serving.export import export_batch_run
from tunewell.serving.prediction_service import ExplainedPrediction, PredictionService
from tunewell.versioning.service import WorkflowService


@dataclass(frozen=True, kw_only=True)
class PredictionUseCases:
    """Runs the active version of a workflow."""

    authorizer: Authorizer
    workflow_service: WorkflowService
    prediction_service: PredictionService
    batch_service: BatchService
    batch_repository: BatchRepository

    def predict_one(self, name: str, text: str, job: Job) -> ExplainedPrediction:
        """Predict one input, and attach its nearest train examples."""
        return self.prediction_service.predict_one(name, text, job)

    def predict_many(self, name: str, texts: Sequence[str], job: Job) -> list[ExplainedPrediction]:
        """Predict several inputs as one batch. No batch run is stored."""
        return self.prediction_service.predict_many(name, texts, job)

    def predict_file(
        self, name: str, input_path: Path, output_path: Path, job: Job, read_options: TableReadOptions
    ) -> BatchRunResult:
        """Predict every row of a table and save the result. An unfinished run of the same table is resumed.

        `output_path` is validated before any model runs. Messages about the table are reported to `job`.
        """
        check_destination(output_path, input_path)
        table = read_table(input_path, read_options.sheet, header=read_options.header)
        check_destination(output_path, input_path, table)
        for note in table.notes:
            job.report_event(MessageEvent(text=note))
        check_replaceable(output_path)

        input_columns = [find_column(table, column_name) for column_name in read_options.inputs]
        run = self.create_batch_run(name, table, input_path, input_columns)
        run = self.execute_batch_run(run.id, job)
        self.save_batch_run(run.id, output_path)
        return BatchRunResult(
            row_count=run.row_count,
            review_count=self.batch_repository.count_rows_needing_review(run),
            version=run.version,
            output_path=output_path.absolute(),
            answer_counts=self._count_answer_labels(run),
            notice=self.workflow_service.get_workflow(name).review_policy.notice,
        )

    def create_batch_run(
        self,
        name: str,
        table: Table,
        source: Path | None,
        input_columns: Sequence[int] | None = None,
        *,
        is_trial: bool = False,
    ) -> BatchRun:
        """Store `table` for prediction, or return its unfinished run. A trial uses the latest unproven finalist."""
        return self.batch_service.create_batch_run(name, table, source, input_columns, is_trial=is_trial)

    def execute_batch_run(self, run_id: str, job: Job) -> BatchRun:
        """Predict the remaining rows, and check the finished run for drift. Cancellation keeps the finished rows."""
        return self.batch_service.execute_batch_run(run_id, job)

    def explain_row(self, row: BatchRow, job: Job) -> ExplainedPrediction:
        """Return the prediction of `row` with its nearest train examples. This reveals a pending spot check."""
        return self.prediction_service.explain_row(row, job)

    def list_likely_answers(self, rows: Sequence[BatchRow], job: Job) -> dict[int, list[str]]:
        """Return the likeliest labels of `rows` of one run, by position. A hidden spot check gets none."""
        return self.prediction_service.list_likely_answers(rows, job)

    def save_batch_run(self, run_id: str, path: Path) -> None:
        """Save the table with its predictions. The user's direct action needs no approval, and is logged."""
        run = self.batch_repository.get_run(run_id)
        record = self.workflow_service.get_workflow(run.workflow_id)
        catalog = self.workflow_service.repository.datasets.get_catalog(record)
        export_batch_run(self.batch_repository, run, record.draft.task.task_type, path, catalog)
        self.authorizer.log_user_action(run.workflow_id, f"Saved {run.title} with its answers as {path.absolute()}.")

    def delete_batch_run(self, run: BatchRun) -> None:
        """Delete the predictions and human labels of `run`. Its source file is not modified."""
        self.batch_service.delete_run(run)

    def _count_answer_labels(self, run: BatchRun) -> dict[str, int]:
        """Return the row count of each label, the most frequent first. By default an answer is its own label."""
        task_type = self.workflow_service.get_workflow(run.workflow_id).draft.task.task_type
        counts: Counter[str] = Counter()
        for answer, row_count in self.batch_repository.count_answers(run).items():
            counts.update(dict.fromkeys(task_type.list_answer_labels(answer), row_count))
        return dict(counts.most_common())
