"""Use cases for the results of a run: its counts, its rows, revertible corrections, and its report."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tunewell.application.results.counts import RunCountsResult
from tunewell.core.errors import InvalidInputError, InvalidStateError, NotFoundError
from tunewell.core.files import write_atomically
from tunewell.safety.authorization import Authorizer
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.serving.counts import CountService, RunCounts, RunFilter
from tunewell.serving.review_service import ReviewService, Scheduler
from tunewell.serving.row_search import RowCategory, RowQuery, RowWithCells, load_rows_with_cells, search_positions
from tunewell.storage import Database
from tunewell.tuning.round_repository import RoundRepository
from tunewell.tuning.version_accuracy import find_version_accuracy
from tunewell.versioning.service import WorkflowService
lazy from tunewell.reports.run_report import RunReport, render_run_report


@dataclass(frozen=True, kw_only=True)
class ResultUseCases:
    database: Database
    authorizer: Authorizer
    round_repository: RoundRepository
    workflow_service: WorkflowService
    batch_repository: BatchRepository
    count_service: CountService
    review_service: ReviewService

    def list_runs(self, name: str) -> list[BatchRun]:
        """Return the workflow's runs that get predictions, newest first."""
        runs = self.batch_repository.list_runs(self.workflow_service.get_workflow(name))
        return [run for run in runs if run.purpose != "labelling"]

    def count_labels(self, run: BatchRun) -> RunCounts | None:
        """Return the counts, shares, intervals and trend of `run`, or None unless its answers are labels."""
        record = self.workflow_service.get_workflow(run.workflow_id)
        if not record.draft.task.task_type.has_counted_labels:
            return None
        return self.count_service.count_labels(record, run)

    def summarize_counts(
        self, name: str, run_id: str | None = None, is_visible: RunFilter = lambda _: True
    ) -> RunCountsResult:
        """Return the counts of the workflow's run `run_id`: by default, its newest finished run that is no trial."""
        record = self.workflow_service.get_workflow(name)
        if not record.draft.task.task_type.has_counted_labels:
            raise InvalidStateError(
                f"The answers of “{record.name}” are not labels, so they cannot be counted.",
                code="answers_not_countable",
                workflow_name=record.name,
            )
        runs = filter(is_visible, self.list_runs(record.id))
        if run_id is None:
            run = next((run for run in runs if run.purpose == "use" and run.state == "finished"), None)
        else:
            run = next((run for run in runs if run.id == run_id), None)
        if run is None:
            description = "finished run" if run_id is None else f"run with the id “{run_id}”"
            raise NotFoundError(
                f"“{record.name}” has no {description}.", code="counted_run_not_found", workflow_name=record.name
            )
        return RunCountsResult.from_counts(self.count_service.count_labels(record, run, is_visible))

    def is_output_stale(self, run: BatchRun) -> bool:
        """Return whether an answer or a review of `run` has changed since it was saved to `run.output_path`."""
        return run.output_digest is not None and run.output_digest != self.batch_repository.compute_answers_digest(run)

    def search_positions(self, run: BatchRun, query: RowQuery) -> list[int]:
        task_type = self.workflow_service.get_workflow(run.workflow_id).draft.task.task_type
        return search_positions(self.batch_repository, run, query, task_type)

    def load_rows(self, run: BatchRun, positions: Sequence[int]) -> dict[int, RowWithCells]:
        return load_rows_with_cells(self.batch_repository, run, positions)

    def list_other_cells(self, run: BatchRun, row: BatchRow) -> list[tuple[str, str]]:
        """Return the (column name, text) of each visible, non-empty cell of `row` that is not its input."""
        stored_row = self.load_rows(run, [row.position]).get(row.position)
        cells = enumerate(zip(run.columns, stored_row.cells, strict=True)) if stored_row else ()
        return [
            (name, str(text))
            for index, (name, text) in cells
            if text.strip() not in ("", row.input)
            and f"{name}: {text.strip()}" not in row.input
            and index not in run.hidden_columns
        ]

    def get_field_confidences(self, row: BatchRow) -> dict[str, float]:
        """Return the confidence of each field of the row's prediction. There are none if that is hidden or replaced."""
        if row.is_prediction_hidden or row.human_label is not None:
            return {}
        prediction = self.batch_repository.get_prediction(row)
        return prediction.field_confidences if prediction else {}

    def correct_rows(
        self,
        run: BatchRun,
        positions: Sequence[int],
        human_label: str,
        scheduler: Scheduler | None = None,
        *,
        includes_hidden_rows: bool = False,
    ) -> list[BatchRow]:
        """Give the predicted rows at `positions` one human label, and return them as they were before.

        A hidden spot check is skipped by default, because its label must be a judgment of that row alone.
        """
        rows = [
            row
            for row in self.batch_repository.get_rows(run, positions)
            if row.status is not None and (includes_hidden_rows or not row.is_blind_pending)
        ]
        self.review_service.record_human_labels(rows, human_label, scheduler)
        return rows

    def restore_labels(self, previous_rows: Sequence[BatchRow], scheduler: Scheduler | None = None) -> None:
        """Revert the call of `correct_rows` that returned `previous_rows`. A spot check keeps its first score."""
        rows_by_label = defaultdict(list)
        for row in previous_rows:
            rows_by_label[row.human_label].append(row)
        if unlabeled_rows := rows_by_label.pop(None, []):
            self._clear_labels(unlabeled_rows)
        for human_label, rows in rows_by_label.items():
            self.review_service.record_human_labels(rows, human_label or "", scheduler)

    def save_report(self, run_id: str, path: Path, convert_to_pdf: Callable[[str], bytes] | None = None) -> None:
        """Save a one-page report on a run as HTML, or as PDF if `path` says so and `convert_to_pdf` is given."""
        converters = {".html": str.encode, ".htm": str.encode, ".pdf": convert_to_pdf}
        convert_page = converters.get(path.suffix.lower())
        if convert_page is None:
            raise InvalidInputError(
                f"The name of a report must end in .html, got “{path.name}”.",
                code="report_extension_invalid",
                file_name=path.name,
            )
        run = self.batch_repository.get_run(run_id)
        write_atomically(path, convert_page(render_run_report(self._build_report(run))), is_private=True)
        self.authorizer.log_user_action(run.workflow_id, f"Saved a report on {run.title} as {path.absolute()}.")

    def _build_report(self, run: BatchRun) -> RunReport:
        record = self.workflow_service.get_workflow(run.workflow_id)
        versions_by_number = {
            version.number: version for version in self.workflow_service.repository.list_versions(record)
        }
        versions = []
        number = run.version
        while number is not None and (version := versions_by_number.pop(number, None)):
            versions.append(version)
            number = version.replaced_version
        accuracy = find_version_accuracy(versions[0], self.round_repository.list_rounds(record)) if versions else None
        counts = self.count_labels(run)
        return RunReport(
            workflow_name=record.name,
            run=run,
            counts=counts,
            accuracy=accuracy.score if accuracy else None,
            reviewed_count=len(self.search_positions(run, RowQuery(category=RowCategory.REVIEWED))),
            corrected_count=len(self.search_positions(run, RowQuery(category=RowCategory.CORRECTED))),
            queue_count=self.review_service.count_review_queue(run),
            versions=versions,
        )

    def _clear_labels(self, rows: Sequence[BatchRow]) -> None:
        with self.database.open_transaction():
            self.review_service.clear_pending_labels(rows)
            run = self.batch_repository.get_run(rows[0].run_id)
            if any(row.human_label for row in self.batch_repository.get_rows(run, [row.position for row in rows])):
                raise InvalidStateError(
                    "The human label has become an example, so it cannot be removed.", code="human_label_adopted"
                )
