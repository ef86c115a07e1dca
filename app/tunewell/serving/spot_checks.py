"""The spot check sample. A check keeps its first human label through undo, relabeling and deletion of its run."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tunewell.datasets.hashing import compute_input_hash
from tunewell.evaluation.review_policy import Tier
from tunewell.metrics.base import Metric
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.storage import Database
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.repository import WorkflowRepository


class SpotCheck(NamedTuple):
    """A randomly drawn batch row, by which one version is monitored."""

    id: int
    run_id: str
    position: int
    input: str | None
    """None once the run is deleted, as are `answer` and `human_label`."""
    answer: str | None
    confidence: float | None
    threshold: float
    is_flagged: bool
    """Whether the row needs review for a reason other than the confidence threshold and the tier."""
    is_outlier: bool
    sequence: int | None
    """The sequence number of the first human label. None while the check is pending."""
    human_label: str | None
    is_revealed: bool
    """Whether the prediction was displayed before the first human label."""
    score: float | None
    """The metric's score of `answer` against `human_label`. None until it has been computed."""
    replaced_score: float | None
    """The score of the version that this check's version replaced, once that has predicted the row."""
    has_caused_rollback: bool
    version: int

    @property
    def is_pending(self) -> bool:
        return self.sequence is None

    @property
    def is_correct(self) -> bool:
        """False while the check has no score."""
        return self.score is not None and Metric.is_correct(self.score)

    def is_after(self, sequence: int) -> bool:
        """Return whether the check was labeled after the label with the number `sequence`."""
        return self.sequence is not None and self.sequence > sequence

    def is_unreviewed_at(self, tier: Tier) -> bool:
        """Return whether `tier` would leave this row unreviewed if it were not a spot check."""
        if tier == "check-all" or self.is_flagged:
            return False
        return tier == "spot-check" or (self.confidence or 0) >= self.threshold


class SpotCheckRepository:
    """Checks are never removed, because which ones a user would remove could depend on their outcome."""

    def __init__(self, database: Database, workflow_repository: WorkflowRepository) -> None:
        self._database = database
        self._workflow_repository = workflow_repository
        self._example_hash_cache: tuple[object, frozenset[str]] = (None, frozenset())

    def list_checks(self, record: WorkflowRecord, version_numbers: Sequence[int] = ()) -> list[SpotCheck]:
        """Return the checks of these versions, by default the active one: pending ones first, then by sequence."""
        query = """
            SELECT checks.rowid, run, position, input, checks.answer, checks.confidence,
                coalesce(body ->> 'threshold', threshold), is_flagged, is_outlier, sequence, checks.verdict,
                checks.is_revealed, score, replaced_score, has_caused_rollback, version
            FROM spot_checks AS checks LEFT JOIN sheet_rows USING (run, position)
            LEFT JOIN sheet_runs
                ON sheet_runs.owner = checks.owner AND sheet_runs.key = run AND body ->> 'version' = version
            WHERE checks.owner = ? AND version IN (SELECT value FROM json_each(?)) ORDER BY sequence
        """
        rows = self._database.connection.execute(
            query, [record.id, json.dumps(version_numbers or [record.active_version])]
        )
        return list(map(SpotCheck._make, rows))

    def get_last_sequence(self, workflow_id: str) -> int:
        """Return the highest sequence number among the checks of all versions, or 0."""
        query = "SELECT max(sequence) FROM spot_checks WHERE owner = ?"
        (sequence,) = self._database.connection.execute(query, [workflow_id]).fetchone()
        return int(sequence or 0)

    def get_example_hashes(self, record: WorkflowRecord) -> frozenset[str]:
        """Return the hash of every input that is held out, or is or was in the train set."""
        draft = record.draft
        dataset_digests = (draft.train.digest, draft.held_out.digest, draft.prompt_examples_digest)
        cache_key = (record.id, dataset_digests, record.used_train_hashes)
        cached_key, hashes = self._example_hash_cache  # One tuple, so that threads see a consistent pair.
        if cache_key != cached_key:
            held_out_set = self._workflow_repository.datasets.get_held_out_set(record.id, draft.held_out.digest)
            held_out_hashes = {compute_input_hash(example.input) for example in held_out_set.examples}
            hashes = self._workflow_repository.get_used_train_hashes(record) | held_out_hashes
            self._example_hash_cache = (cache_key, hashes)
        return hashes

    def enroll_run(self, record: WorkflowRecord, run: BatchRun) -> None:
        """Add the predicted, unlabeled spot checks of `run` that are not examples. Call it in a transaction."""
        if run.purpose != "use" or run.version is None:
            return
        query = """
            SELECT input, position, confidence, status = 'needs-review' OR unfamiliar, unfamiliar, answer
            FROM sheet_rows
            WHERE run = :run AND spot AND verdict IS NULL AND status IS NOT NULL
                AND position NOT IN (SELECT position FROM spot_checks WHERE run = :run AND version = :version)
        """
        rows = self._database.connection.execute(query, {"run": run.id, "version": run.version}).fetchall()
        if not rows:
            return
        example_hashes = self.get_example_hashes(record)
        values = []
        for input_text, *row_values in rows:
            if compute_input_hash(input_text) not in example_hashes:
                values.append((record.id, run.version, run.id, run.threshold, *row_values))
        statement = """
            INSERT INTO spot_checks
                (owner, version, run, threshold, position, confidence, is_flagged, is_outlier, answer)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        """
        self._database.connection.conn.executemany(statement, values)

    def record_first_label(self, run: BatchRun, row: BatchRow, human_label: str, sequence: int) -> None:
        """Store `human_label` if `row` is a pending check of the sample. Otherwise do nothing."""
        statement = """
            UPDATE spot_checks SET verdict = ?, sequence = ?, is_revealed = ?, threshold = ?
            WHERE run = ? AND position = ? AND version = ? AND sequence IS NULL
        """
        values = [human_label, sequence, row.is_revealed, run.threshold, run.id, row.position, run.version]
        self._database.connection.execute(statement, values)

    def end_pending_checks(self, run_id: str) -> None:
        """Make all the unlabeled spot checks of a run ordinary rows. Which ones end does not depend on any outcome."""
        self._database.connection.execute("UPDATE sheet_rows SET spot = 0 WHERE run = ? AND verdict IS NULL", [run_id])

    def clear_scores(self, workflow_id: str, labels: Sequence[str]) -> None:
        """Have the checks whose human label is one of `labels` scored again."""
        statement = """
            UPDATE spot_checks SET score = NULL, replaced_score = NULL
            WHERE owner = ? AND verdict IN (SELECT value FROM json_each(?))
        """
        self._database.connection.execute(statement, [workflow_id, json.dumps(labels)])

    def save_scores(self, scores: Mapping[int, float]) -> None:
        """Set `SpotCheck.score` for each check id in `scores`."""
        self._update_column("score", scores.items())

    def save_replaced_scores(self, scores: Mapping[int, float]) -> None:
        """Set `SpotCheck.replaced_score` for each check id in `scores`."""
        self._update_column("replaced_score", scores.items())

    def mark_rollback_evidence(self, check_ids: Iterable[int]) -> None:
        """Set `SpotCheck.has_caused_rollback`, so that the same checks cannot cause a second rollback."""
        self._update_column("has_caused_rollback", [(check_id, True) for check_id in check_ids])

    def _update_column(self, column: str, values_by_id: Iterable[tuple[int, float]]) -> None:
        statement = f"UPDATE spot_checks SET {column} = ?2 WHERE rowid = ?1"
        with self._database.open_transaction():
            self._database.connection.conn.executemany(statement, values_by_id)
