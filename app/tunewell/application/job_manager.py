"""Background jobs of the REST server, the MCP server and the window."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Literal
lazy import asyncio

from pydantic import Field, JsonValue
from pydantic_core import to_jsonable_python

from tunewell.core.errors import InvalidStateError, TunewellError, format_error, get_error_code
from tunewell.core.ids import generate_id
from tunewell.core.jobs import POLL_SECONDS, ApprovalPendingEvent, Job, JobEvent, JobState, ProgressEvent
from tunewell.core.model import FrozenModel
from tunewell.safety.approvals import ApprovalQueue
from tunewell.safety.origin import Origin, attribute_requests
from tunewell.storage import Database, JobKind, JobRepository

MAX_RETAINED_RESULT_COUNT = 200
_MAX_READ_THREAD_COUNT = 32
_CLOSE_TIMEOUT_SECONDS = 10
_UNKNOWN_JOB_MESSAGE = (
    "This job is unknown. Jobs end with the server that ran them, so do not take it as done. "
    "The ledger says what really happened: tunewell history list"
)

_logger = logging.getLogger(__name__)


class JobStatus(FrozenModel):
    """The status of a job. Only a `done` job has a result."""

    job: str
    state: Literal[
        JobState.RUNNING, JobState.WAITING, JobState.DONE, JobState.FAILED, JobState.STOPPED, JobState.UNKNOWN
    ] = JobState.RUNNING
    message: str = ""
    request: str | None = None
    """The id of the approval request that blocks a `waiting` job."""
    result: JsonValue = None
    code: str | None = Field(default=None, exclude_if=lambda code: code is None)
    """The error code of a `failed` or `stopped` job."""


class JobFailedError(TunewellError):
    """Carries the message and the error code of a job that ended without a result."""

    def __init__(self, status: JobStatus) -> None:
        super().__init__(status.message, code=status.code or "job_failed", job_id=status.job)


class _PolledJob:
    """The latest status of a job that an external program polls. Only the job's thread updates it."""

    def __init__(self) -> None:
        self.status = JobStatus(job=generate_id())
        self.job = Job(self._handle_event)
        self.last_request_id: str | None = None

    def record_result(self, result: JsonValue) -> None:
        self.status = self.status.copy_with(state=JobState.DONE, message="", result=result)

    def record_error(self, error: BaseException) -> None:
        is_stopped = JobState.from_error(error) is JobState.STOPPED
        self.status = self.status.copy_with(
            state=JobState.STOPPED if is_stopped else JobState.FAILED,
            message=format_error(error),
            code=get_error_code(error),
        )

    def _handle_event(self, event: JobEvent) -> None:
        if isinstance(event, ApprovalPendingEvent):
            self.last_request_id = event.request_id
        elif isinstance(event, ProgressEvent):
            self.status = self.status.copy_with(message=event.message)


class JobManager:
    """Runs jobs on background threads and records them in the jobs table.

    Progress and results exist only in this process, so a job's id is unknown after a restart.
    """

    def __init__(self, database: Database, approval_queue: ApprovalQueue) -> None:
        self._job_repository = JobRepository(database)
        self._approval_queue = approval_queue
        # Short reads reuse threads, because each new thread opens its own database connection.
        self._read_pool = ThreadPoolExecutor(_MAX_READ_THREAD_COUNT, thread_name_prefix="tunewell-read")
        self._condition = threading.Condition()
        self._unfinished_jobs: set[Job] = set()
        self._polled_jobs: dict[str, _PolledJob] = {}
        self._is_closed = False

    def start_job(self, work: Callable[[Job], object], origin: Origin) -> JobStatus:
        """Start `work` for an external program, which polls for its result as JSON.

        The approval requests that `work` creates are attributed to `origin`.
        """

        def compute_result(job: Job) -> JsonValue:
            with attribute_requests(origin):
                result: JsonValue = to_jsonable_python(work(job))
            return result

        polled_job = _PolledJob()
        initial_status = polled_job.status
        with self._condition:
            self._launch_job(
                polled_job.job,
                compute_result,
                on_success=polled_job.record_result,
                on_error=polled_job.record_error,
                kind=JobKind(origin.surface),
                job_id=initial_status.job,
            )
            self._discard_old_results()
            self._polled_jobs[initial_status.job] = polled_job
        return initial_status

    def submit_work[T](
        self,
        work: Callable[[Job], T],
        *,
        listener: Callable[[JobEvent], None],
        on_success: Callable[[T], object],
        on_error: Callable[[BaseException], object],
        is_recorded: bool = True,
    ) -> Job:
        """Start `work` for the window, and return the `Job` through which it can be cancelled.

        Args:
            work: The function to run.
            listener: Receives the job's events. Like the other callbacks, it is called on the job's thread.
            on_success: Receives the result of `work`.
            on_error: Receives the exception instead, which is `JobCancelledError` after a cancellation.
            is_recorded: False for a short read, which gets no row in the jobs table.
        """
        job = Job(listener)
        kind = JobKind.WINDOW if is_recorded else None
        self._launch_job(job, work, on_success=on_success, on_error=on_error, kind=kind, job_id=generate_id())
        return job

    def get_status(self, job_id: str) -> JobStatus:
        """Return the status of a job from `start_job`. The state is `unknown` for any other `job_id`."""
        polled_job = self._polled_jobs.get(job_id)
        if polled_job is None:
            return JobStatus(job=job_id, state=JobState.UNKNOWN, message=_UNKNOWN_JOB_MESSAGE)
        status = polled_job.status
        request_id = polled_job.last_request_id
        if status.state is not JobState.RUNNING or request_id is None:
            return status
        request = self._approval_queue.get_request(request_id)
        if request.state != "pending":
            return status
        message = (
            f"A person must approve: {request.summary} "
            f"They can answer in the window, or with: tunewell approvals approve {request_id}"
        )
        return status.copy_with(state=JobState.WAITING, request=request_id, message=message)

    async def wait_for_job(self, job_id: str, timeout_seconds: float = math.inf) -> JobStatus:
        """Return the status once the job has ended or waits for approval, or after `timeout_seconds`."""
        deadline = time.monotonic() + timeout_seconds
        while True:
            status = await asyncio.to_thread(self.get_status, job_id)
            if status.state is not JobState.RUNNING or time.monotonic() >= deadline:
                return status
            await asyncio.sleep(POLL_SECONDS)

    def cancel_job(self, job_id: str) -> None:
        """Request the cancellation of a job from `start_job`. An unknown `job_id` is ignored."""
        polled_job = self._polled_jobs.get(job_id)
        if polled_job is not None:
            polled_job.job.request_cancellation()

    def close(self, timeout_seconds: float | None = _CLOSE_TIMEOUT_SECONDS) -> None:
        """Cancel every job, and wait up to `timeout_seconds` for them to withdraw requests and save their results."""
        with self._condition:
            self._is_closed = True
            for job in self._unfinished_jobs:
                job.request_cancellation()
            has_finished = self._condition.wait_for(lambda: not self._unfinished_jobs, timeout_seconds)
            if not has_finished:
                _logger.warning("%d jobs were still running at shutdown.", len(self._unfinished_jobs))
        self._read_pool.shutdown(wait=has_finished)

    def _launch_job[T](
        self,
        job: Job,
        work: Callable[[Job], T],
        *,
        on_success: Callable[[T], object],
        on_error: Callable[[BaseException], object],
        kind: JobKind | None,
        job_id: str,
    ) -> None:
        """Run `work` on a new thread as a recorded job of `kind`, or on a pooled thread if `kind` is None."""

        def execute_work() -> None:
            try:
                with self._record_job(kind, job_id):
                    job.raise_if_cancelled()
                    result = work(job)
            except BaseException as error:  # A user's function may call exit(), and the job must still end.
                if JobState.from_error(error) is JobState.FAILED:
                    _logger.exception("Job %s failed.", job_id)
                on_error(error)
            else:
                on_success(result)
            finally:
                with self._condition:
                    self._unfinished_jobs.remove(job)
                    self._condition.notify_all()

        with self._condition:
            if self._is_closed:
                raise InvalidStateError("Tunewell is shutting down, so no job can start.", code="job_manager_closed")
            if kind is None:
                self._read_pool.submit(execute_work)
            else:
                threading.Thread(target=execute_work, name=f"tunewell-job-{job_id}", daemon=True).start()
            self._unfinished_jobs.add(job)

    def _record_job(self, kind: JobKind | None, job_id: str) -> AbstractContextManager[object]:
        return nullcontext() if kind is None else self._job_repository.record_job(kind, job_id=job_id)

    def _discard_old_results(self) -> None:
        ended_ids = [job_id for job_id, job in self._polled_jobs.items() if job.status.state is not JobState.RUNNING]
        for job_id in ended_ids[:-MAX_RETAINED_RESULT_COUNT]:
            del self._polled_jobs[job_id]
