"""The jobs table, and the detection of jobs whose process has ended."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum

from tunewell.core.clock import get_utc_now
from tunewell.core.errors import InvalidStateError, TunewellError, get_error_code
from tunewell.core.ids import generate_id
from tunewell.core.jobs import JobState
from tunewell.core.model import FrozenModel
from tunewell.storage.database import Database

MAX_ENDED_JOB_COUNT = 500

_logger = logging.getLogger(__name__)


class JobKind(StrEnum):
    """What a job executes, or which surface started it. The values are stored."""

    ROUND = "round"
    BATCH_RUN = "batch_run"
    GOAL_RUN = "goal_run"
    REST = "rest"
    MCP = "mcp"
    WINDOW = "window"


class JobRecord(FrozenModel):
    """One row of the jobs table. It has no input, result or message, so it never needs redaction."""

    id: str
    kind: JobKind
    subject: str | None
    """The id of the round or run that the job executes."""
    owner: str
    state: JobState
    error_code: str | None
    started_at: datetime
    ended_at: datetime | None


class ActiveJob:
    """A job inside its `record_job` block."""

    def __init__(self, job_id: str) -> None:
        self.id = job_id
        self.final_state = JobState.DONE
        self.error_code: str | None = None

    def record_error(self, error: BaseException) -> None:
        """End the job as stopped or failed. Call it for an error that is handled inside the block."""
        self.final_state = JobState.from_error(error)
        self.error_code = get_error_code(error) if self.final_state is JobState.FAILED else None


class JobRepository:
    """Records jobs. A job holds a lock while it runs, so one that is stored as running without it was interrupted."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._locks = database.locks

    @contextmanager
    def record_job(
        self,
        kind: JobKind,
        subject: str | None = None,
        *,
        owner: str = "",
        busy_error: TunewellError | None = None,
        job_id: str | None = None,
    ) -> Iterator[ActiveJob]:
        """Record the block as a job that ends as done, stopped or failed. It must not be inside a transaction.

        Args:
            kind: What the job executes.
            subject: The id of the round or run. Only one job at a time can have it, and that job blocks a restore.
            owner: The id of the workflow or goal with which the row is erased.
            busy_error: The error to raise if another job has `subject`.
            job_id: The id of the job, if the caller needs it in advance.
        """
        active_job = ActiveJob(job_id or generate_id())
        lock_name = _get_lock_name(active_job.id, subject)
        if busy_error is None:
            busy_error = InvalidStateError(
                f"Another job is already running for {subject}.", code="job_already_running", subject=subject
            )
        try:
            with self._locks.acquire_lock(lock_name, busy_error):
                self._save_start(active_job.id, kind, subject, owner)
                try:
                    yield active_job
                except BaseException as error:
                    active_job.record_error(error)
                    raise
                finally:
                    self._save_end(active_job)
        finally:
            if subject is None:
                self._locks.delete_lock_file(lock_name)

    def is_running(self, subject: str) -> bool:
        """Return whether any process is running a job for `subject`."""
        return self._locks.is_locked(subject)

    def is_interrupted(self, subject: str, is_stored_as_running: Callable[[], bool]) -> bool:
        """Return whether the record of `subject` is stored as running although no job is running for it.

        The result does not depend on a row in the jobs table, which a record of format 1 lacks.

        Args:
            subject: The id that was passed to `record_job`.
            is_stored_as_running: Reads the record again, because its job may have ended since the caller read it.
        """
        # The second lock check covers a job that resumed the subject after the first.
        return not self.is_running(subject) and is_stored_as_running() and not self.is_running(subject)

    def list_jobs(self, owner: str | None = None) -> list[JobRecord]:
        """Return the jobs of `owner`, or all jobs, oldest first."""
        self._mark_interrupted_jobs()
        query = "SELECT * FROM jobs WHERE owner = coalesce(?, owner) ORDER BY rowid"
        return [JobRecord.model_validate(row) for row in self._database.connection.query(query, [owner])]

    def _save_start(self, job_id: str, kind: JobKind, subject: str | None, owner: str) -> None:
        _logger.info("Job %s (%s) started.", job_id, kind)
        with _ignore_write_failure(job_id), self._database.open_transaction():
            self._mark_interrupted_jobs(acquired_subject=subject)
            self._database.connection.execute(
                "INSERT INTO jobs (id, kind, subject, owner, state, started_at) VALUES (?, ?, ?, ?, ?, ?)",
                [job_id, kind, subject, owner, JobState.RUNNING, get_utc_now().isoformat()],
            )

    def _save_end(self, job: ActiveJob) -> None:
        _logger.info("Job %s ended: state=%s, error_code=%s.", job.id, job.final_state, job.error_code)
        with _ignore_write_failure(job.id), self._database.open_transaction():
            # An update does not recreate a row that was erased with its owner while the job ran.
            self._database.connection.execute(
                "UPDATE jobs SET state = ?, error_code = ?, ended_at = ? WHERE id = ?",
                [job.final_state, job.error_code, get_utc_now().isoformat(), job.id],
            )
            self._prune_ended_jobs()

    def _mark_interrupted_jobs(self, acquired_subject: str | None = None) -> None:
        """Update the running rows whose lock is free, or is that of `acquired_subject`, which a new job now holds."""
        connection = self._database.connection
        rows = connection.execute("SELECT id, subject FROM jobs WHERE state = ?", [JobState.RUNNING]).fetchall()
        for job_id, subject in rows:
            lock_name = _get_lock_name(job_id, subject)
            if lock_name != acquired_subject and self._locks.is_locked(lock_name):
                continue
            # The state is tested again, because the job may have ended since the query.
            update = "UPDATE jobs SET state = ? WHERE id = ? AND state = ?"
            connection.execute(update, [JobState.INTERRUPTED, job_id, JobState.RUNNING])
            if subject is None:
                self._locks.delete_lock_file(lock_name)

    def _prune_ended_jobs(self) -> None:
        statement = """
            DELETE FROM jobs
            WHERE rowid IN (SELECT rowid FROM jobs WHERE state != ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)
        """
        self._database.connection.execute(statement, [JobState.RUNNING, MAX_ENDED_JOB_COUNT])


def _get_lock_name(job_id: str, subject: str | None) -> str:
    # A restore ignores the subdirectory, because the window runs the restore itself as a job without a subject.
    return f"jobs/{job_id}" if subject is None else subject


@contextmanager
def _ignore_write_failure(job_id: str) -> Iterator[None]:
    """Log a database error and continue.

    If the disk is full or the database is damaged, the job may be the deletion or restore that repairs it. A job's own
    error must not be replaced by this one either.
    """
    try:
        yield
    except sqlite3.Error as error:
        _logger.warning("Could not save the state of job %s.", job_id, exc_info=error)
