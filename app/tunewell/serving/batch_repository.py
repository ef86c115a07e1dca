"""Storage of batch runs: every original cell, and each row's prediction."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tunewell.core.digest import compute_digest
from tunewell.core.errors import NotFoundError
from tunewell.serving.assessment import AssessedPrediction, resolve_threshold
from tunewell.serving.batch_run import BatchRow, BatchRun, RowFilter, RowOrder
from tunewell.storage import Database, JobRepository, Repository
from tunewell.storage.repository import NO_LIMIT
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.errors import detect_missing_extension
from tunewell.versioning.repository import WorkflowRepository
from tunewell.versioning.summary import WorkflowSummary
from tunewell.workflows.prediction import Prediction
lazy from tunewell.formats.tables.row_serialization import deserialize_row, serialize_row
lazy from tunewell.formats.tables.table import Table, is_blank

STATUS_SQL = """CASE
    WHEN verdict IS NOT NULL THEN 'reviewed'
    WHEN status IN ('draft', 'qualified-draft') AND coalesce(confidence, 0) < :threshold THEN 'needs-review'
    ELSE status END"""
"""A row's effective status. The stored one ignores the human label and the threshold, which can change later."""
_REASON = f"""CASE
    WHEN {STATUS_SQL} IS NOT 'needs-review' THEN ''
    WHEN status = 'needs-review' AND reason != '' THEN reason
    ELSE trim(:threshold_reason || ' ' || reason) END"""
IS_HIDDEN_SQL = "spot AND verdict IS NULL AND NOT is_revealed"
_HASHED_POSITION = "(position + 1) * 2654435761 % 4294967296"
"""Fibonacci hashing. In position order, a prefix of a sorted table's spot checks would not represent the table."""
_ROW_COLUMNS = (
    f"run, position, input, answer, confidence, {STATUS_SQL}, unfamiliar, spot, verdict, reviewed, is_revealed, "
    f"{_REASON}"
)
"""In the order of the fields of `BatchRow`."""
_FILTER_CONDITIONS = {
    RowFilter.ALL: "1",
    RowFilter.PREDICTED: "status IS NOT NULL",
    RowFilter.ASSESSABLE: "status != 'reviewed' AND input != ''",
    RowFilter.NEEDS_REVIEW: f"{STATUS_SQL} = 'needs-review'",
    RowFilter.SPOT_CHECKS: "spot",
    RowFilter.NOT_SPOT_CHECKS: "NOT spot",
    RowFilter.HIDDEN_SPOT_CHECKS: IS_HIDDEN_SQL,
    RowFilter.UNLABELED: "verdict IS NULL",
    RowFilter.REVIEW_QUEUE: f"verdict IS NULL AND status IS NOT NULL AND (spot OR {STATUS_SQL} = 'needs-review')",
    RowFilter.PENDING_ADOPTION: "reviewed IS NOT NULL AND NOT adopted",
}
_ORDER_CLAUSES = {
    RowOrder.POSITION: "position",
    RowOrder.REVIEW_PRIORITY: f"spot DESC, iif(spot, {_HASHED_POSITION}, 0), NOT unfamiliar, confidence, position",
    RowOrder.SHUFFLED: _HASHED_POSITION,
}


class InputStatistics(NamedTuple):
    """Counts over a set of distinct inputs."""

    input_count: int
    outlier_count: int
    answer_counts: Counter[str]


class BatchRepository:
    """Runs and their rows. Row statuses reflect the workflow's review policy at the time of the query."""

    def __init__(self, database: Database, workflow_repository: WorkflowRepository) -> None:
        self._database = database
        self._workflow_repository = workflow_repository
        self._runs = Repository(database, "sheet_runs", BatchRun)
        self._jobs = JobRepository(database)

    def list_runs(self, record: WorkflowRecord) -> list[BatchRun]:
        """Return the runs of `record`, newest first."""
        with detect_missing_extension(record.name):
            runs = self._runs.list_by_owner(record.id)
        return [self._mark_if_interrupted(run) for run in reversed(runs)]

    def list_pools(self, record: WorkflowRecord) -> list[BatchRun]:
        """Return the runs whose rows are only to be labeled, newest first."""
        return [run for run in self.list_runs(record) if run.purpose == "labelling"]

    def get_run(self, run_id: str) -> BatchRun:
        return self._mark_if_interrupted(self._load_run(run_id))

    def save_run(self, run: BatchRun) -> BatchRun:
        return self._runs.save_record(run.id, run, run.workflow_id)

    def update_run(self, run_id: str, **changes: Any) -> BatchRun:
        """Set the `BatchRun` fields in `changes` atomically."""
        with self._database.open_transaction():
            return self.save_run(self._load_run(run_id).copy_with(**changes))

    def add_run(
        self, run: BatchRun, rows: Iterable[list[str]], inputs: Sequence[str], spot_check_positions: Collection[int]
    ) -> BatchRun:
        """Store a new `run`, with the cells of its `rows` and one of `inputs` per row."""
        values = [
            (run.workflow_id, run.id, position, serialize_row(row), inputs[position], position in spot_check_positions)
            for position, row in enumerate(rows)
        ]
        statement = "INSERT INTO sheet_rows (owner, run, position, cells, input, spot) VALUES (?, ?, ?, ?, ?, ?)"
        with self._database.open_transaction():
            self._database.connection.conn.executemany(statement, values)
            return self.save_run(run)

    def list_source_paths(self, workflow: WorkflowSummary) -> list[Path]:
        """Return the files that the workflow's runs were read from. This needs none of its extensions."""
        query = "SELECT body ->> 'source' AS source FROM sheet_runs WHERE owner = ? AND source IS NOT NULL"
        return [Path(source) for (source,) in self._database.connection.execute(query, [workflow.id])]

    def list_titles_containing(self, workflow_id: str, inputs: Collection[str]) -> list[str]:
        """Return the distinct titles of the workflow's runs that have one of `inputs` as a row."""
        query = """
            SELECT DISTINCT body ->> 'title' FROM sheet_runs
            WHERE key IN (SELECT run FROM sheet_rows WHERE owner = ? AND input IN (SELECT value FROM json_each(?)))
        """
        rows = self._database.connection.execute(query, [workflow_id, json.dumps(list(inputs))])
        return [title for (title,) in rows]

    def list_rows(
        self,
        run: BatchRun,
        row_filter: RowFilter = RowFilter.ALL,
        *,
        order: RowOrder = RowOrder.POSITION,
        start_position: int = 0,
        limit: int | None = None,
    ) -> list[BatchRow]:
        """Return at most `limit` of the rows at or after `start_position` that match `row_filter`."""
        query = f"""
            SELECT {_ROW_COLUMNS} FROM sheet_rows
            WHERE run = :run AND position >= :start_position AND ({_FILTER_CONDITIONS[row_filter]})
            ORDER BY {_ORDER_CLAUSES[order]} LIMIT :limit
        """
        rows = self.query_rows(run, query, start_position=start_position, limit=NO_LIMIT if limit is None else limit)
        return list(map(BatchRow._make, rows))

    def get_rows(self, run: BatchRun, positions: Sequence[int]) -> list[BatchRow]:
        """Return the rows at `positions`, ordered by position."""
        query = f"""
            SELECT {_ROW_COLUMNS} FROM sheet_rows
            WHERE run = :run AND position IN (SELECT value FROM json_each(:positions)) ORDER BY position
        """
        return list(map(BatchRow._make, self.query_rows(run, query, positions=json.dumps(list(positions)))))

    def count_rows(self, run: BatchRun, row_filter: RowFilter) -> int:
        query = f"SELECT count(*) FROM sheet_rows WHERE run = :run AND ({_FILTER_CONDITIONS[row_filter]})"
        return int(self.query_rows(run, query).fetchone()[0])

    def count_rows_needing_review(self, run: BatchRun) -> int:
        return self.count_rows(run, RowFilter.NEEDS_REVIEW)

    def count_answers(self, run: BatchRun) -> dict[str, int]:
        """Return the row count of each answer, the most frequent first. A human label replaces the prediction."""
        query = """
            SELECT coalesce(verdict, answer) AS label, count(*) AS row_count FROM sheet_rows
            WHERE run = ? AND label IS NOT NULL GROUP BY label ORDER BY row_count DESC, label
        """
        return dict(self._database.connection.execute(query, [run.id]).fetchall())

    def compute_answers_digest(self, run: BatchRun) -> str:
        """Return a digest that changes when a human label of `run` changes, or one of its answers is renamed."""
        query = """
            SELECT group_concat(position || ':' || verdict, char(31)) FROM (
                SELECT position, verdict FROM sheet_rows WHERE run = ? AND verdict IS NOT NULL ORDER BY position
            )
        """
        (human_labels,) = self._database.connection.execute(query, [run.id]).fetchone()
        return compute_digest(human_labels, self.count_answers(run))

    def compute_input_statistics(self, runs: Sequence[BatchRun]) -> InputStatistics:
        """Count over the predicted inputs of `runs`. A repeated input counts once, as repeats are not independent."""
        query = """
            SELECT answer, count(*), sum(unfamiliar) FROM (
                SELECT answer, unfamiliar FROM sheet_rows
                WHERE run IN (SELECT value FROM json_each(?)) AND status IS NOT NULL AND input != '' GROUP BY input
            ) GROUP BY answer
        """
        groups = self._database.connection.execute(query, [json.dumps([run.id for run in runs])]).fetchall()
        return InputStatistics(
            input_count=sum(input_count for _, input_count, _ in groups),
            outlier_count=sum(outlier_count for _, _, outlier_count in groups),
            answer_counts=Counter({answer: input_count for answer, input_count, _ in groups if answer is not None}),
        )

    def find_blank_rows(self, run: BatchRun, positions: Sequence[int]) -> frozenset[int]:
        """Return those of `positions` whose cells are all empty."""
        query = "SELECT position, cells FROM sheet_rows WHERE run = ? AND position IN (SELECT value FROM json_each(?))"
        rows = self._database.connection.execute(query, [run.id, json.dumps(positions)])
        return frozenset(position for position, cells in rows if is_blank(deserialize_row(cells)))

    def load_table(self, run: BatchRun) -> Table:
        """Return the original table of `run`."""
        query = "SELECT cells FROM sheet_rows WHERE run = ? ORDER BY position"
        rows = [deserialize_row(cells) for (cells,) in self._database.connection.execute(query, [run.id])]
        row_numbers = list(range(run.first_row_number, run.first_row_number + len(rows)))
        return Table(
            list(run.columns),
            rows,
            row_numbers,
            run.sheet_name,
            has_header=run.has_header,
            separator=run.separator,
            hidden_columns=run.hidden_columns,
            hidden_rows=run.hidden_rows,
        )

    def get_prediction(self, row: BatchRow) -> Prediction | None:
        """Return the full prediction of `row`, or None if it has none."""
        query = "SELECT detail FROM sheet_rows WHERE run = ? AND position = ?"
        (prediction_json,) = self._database.connection.execute(query, [row.run_id, row.position]).fetchone()
        return Prediction.model_validate_json(prediction_json) if prediction_json else None

    def load_field_confidences(self, run: BatchRun) -> dict[int, dict[str, float]]:
        """Return the `field_confidences` of each prediction of `run` that has them, by position."""
        query = """
            SELECT position, detail -> 'field_confidences' AS confidences FROM sheet_rows
            WHERE run = ? AND confidences IS NOT NULL
        """
        return {position: json.loads(text) for position, text in self._database.connection.execute(query, [run.id])}

    def save_predictions(self, run: BatchRun, positions: Sequence[int], results: Sequence[AssessedPrediction]) -> None:
        """Store one of `results` for each of `positions`."""
        statement = """
            UPDATE sheet_rows SET answer = ?, detail = ?, status = ?, reason = ?, confidence = ?, unfamiliar = ?
            WHERE run = ? AND position = ?
        """
        values = []
        for position, (prediction, assessment) in zip(positions, results, strict=True):
            prediction_json = prediction.model_dump_json(exclude_defaults=True)
            status, reason, confidence, is_outlier = assessment
            values.append((prediction.text, prediction_json, status, reason, confidence, is_outlier, run.id, position))
        with self._database.open_transaction():
            self._database.connection.conn.executemany(statement, values)

    def clear_predictions(self, run: BatchRun) -> None:
        """Delete the predictions of `run`, and reset its progress. Human labels are kept."""
        statement = """
            UPDATE sheet_rows
            SET answer = NULL, confidence = NULL, status = NULL, reason = '', detail = NULL, unfamiliar = 0
            WHERE run = ?
        """
        with self._database.open_transaction():
            self._database.connection.execute(statement, [run.id])
            self.update_run(run.id, completed_count=0)

    def reveal_spot_checks(self, run: BatchRun, position: int | None = None) -> None:
        """Record that the predictions of unlabeled spot checks were displayed: all, or the one at `position`."""
        statement = """
            UPDATE sheet_rows SET is_revealed = 1
            WHERE run = :run AND spot AND verdict IS NULL AND position = coalesce(:position, position)
        """
        self._database.connection.execute(statement, {"run": run.id, "position": position})

    def query_rows(self, run: BatchRun, query: str, **parameters: object) -> sqlite3.Cursor:
        """Execute `query` with `:run`, and with the threshold parameters of `STATUS_SQL` and `_REASON`."""
        record = self._workflow_repository.get_workflow(run.workflow_id)
        threshold = resolve_threshold(record, run.version, run.threshold)
        parameters |= {"run": run.id, "threshold": threshold.value, "threshold_reason": threshold.reason}
        return self._database.connection.execute(query, parameters)

    def _load_run(self, run_id: str) -> BatchRun:
        run = self._runs.find_by_key(run_id)
        if run is None:
            raise NotFoundError(f"There is no batch run {run_id}.", code="batch_run_not_found", run_id=run_id)
        return run

    def _mark_if_interrupted(self, run: BatchRun) -> BatchRun:
        def is_stored_as_running() -> bool:
            stored_run = self._runs.get_record(run.id, run.workflow_id)
            return stored_run is not None and stored_run.state == "running"

        if run.state == "running" and self._jobs.is_interrupted(run.id, is_stored_as_running):
            return run.copy_with(state="interrupted")
        return run
