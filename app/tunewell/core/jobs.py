"""Progress events, cancellation and timing of long-running operations."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum

from tunewell.core.errors import JobCancelledError
from tunewell.core.model import FrozenModel

POLL_SECONDS = 0.05
_MIN_REPORT_INTERVAL_SECONDS = 0.1


class JobState(StrEnum):
    """The state of a job. The values are stored, and appear in public JSON."""

    RUNNING = "running"
    WAITING = "waiting"
    """Running, but blocked on an approval request."""
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    """Its process ended before it did."""
    UNKNOWN = "unknown"
    """This process has no job with the requested id."""

    @classmethod
    def from_error(cls, error: BaseException) -> JobState:
        """Return the final state of a job that raised `error`."""
        return cls.STOPPED if isinstance(error, JobCancelledError | KeyboardInterrupt) else cls.FAILED


class ProgressEvent(FrozenModel):
    """The current activity of a job. It replaces the previous progress event on screen."""

    message: str
    fraction: float | None = None
    remaining_seconds: float | None = None


class MessageEvent(FrozenModel):
    """A message that stays on screen while the job continues."""

    text: str


class ApprovalPendingEvent(FrozenModel):
    """The job is blocked until the approval request `request_id` is resolved."""

    request_id: str
    summary: str


JobEvent = ProgressEvent | MessageEvent | ApprovalPendingEvent


class JobObserver:
    """Base class of objects that track a job's resource use, and can abort it."""

    def check_limits(self) -> None:
        """Raise to abort the job. It is called many times per second, also during a model call."""

    def record_tokens(self, model_name: str, token_count: int) -> None:
        """Record tokens that `model_name` computed. Cached completions are not reported."""


class Job:
    """The context passed to every long-running operation. `listener` receives its events, on the job's thread."""

    def __init__(self, listener: Callable[[JobEvent], None] = lambda event: None) -> None:
        self.report_event = listener
        self._cancellation = threading.Event()
        self._observers: list[JobObserver] = []
        self._paused_seconds = 0.0
        self._paused_at: float | None = None

    def request_cancellation(self) -> None:
        """Make the next `raise_if_cancelled` raise. It may be called from any thread."""
        self._cancellation.set()

    def raise_if_cancelled(self) -> None:
        """Raise `JobCancelledError` if cancellation was requested, or an observer's error if a limit is exceeded."""
        if self._cancellation.is_set():
            raise JobCancelledError
        for observer in self._observers:
            observer.check_limits()

    def sleep_interruptibly(self, seconds: float = POLL_SECONDS) -> None:
        """Sleep for `seconds` or until cancellation, then call `raise_if_cancelled`."""
        self._cancellation.wait(seconds)
        self.raise_if_cancelled()

    def record_tokens(self, model_name: str, token_count: int) -> None:
        """Report tokens that `model_name` computed to every observer."""
        for observer in self._observers:
            observer.record_tokens(model_name, token_count)

    def read_clock(self) -> float:
        """Return monotonic seconds, excluding the time spent in `pause_clock`."""
        current_time = time.monotonic() if self._paused_at is None else self._paused_at
        return current_time - self._paused_seconds

    @contextmanager
    def pause_clock(self) -> Iterator[None]:
        """Exclude the block, such as a wait for approval, from `read_clock`. It may be nested."""
        if self._paused_at is not None:  # The outer block accounts for this interval.
            yield
            return
        paused_at = time.monotonic()
        self._paused_at = paused_at
        try:
            yield
        finally:
            self._paused_seconds += time.monotonic() - paused_at
            self._paused_at = None

    @contextmanager
    def suppress_progress(self) -> Iterator[None]:
        """Drop progress events in the block, so that a short subtask does not replace its caller's progress."""
        outer_listener = self.report_event

        def forward_event(event: JobEvent) -> None:
            if not isinstance(event, ProgressEvent):
                outer_listener(event)

        self.report_event = forward_event
        try:
            yield
        finally:
            self.report_event = outer_listener

    @contextmanager
    def attach_observer(self, observer: JobObserver) -> Iterator[None]:
        """Attach `observer` for the duration of the block."""
        self._observers.append(observer)
        try:
            yield
        finally:
            self._observers.remove(observer)


class ProgressTracker:
    """Reports progress through `total` units, and estimates the remaining time from the mean rate.

    `completed` is the number of units that were finished earlier. They do not count towards the rate.
    """

    def __init__(self, job: Job, message: str, total: int, completed: int = 0) -> None:
        self._job = job
        self._message = message
        self._total_count = max(total, 1)
        self._initial_count = completed
        self._completed_count = completed
        self._started_at = job.read_clock()
        self._reported_at = self._started_at
        job.report_event(ProgressEvent(message=message, fraction=completed / self._total_count))

    def advance_progress(self, amount: int = 1) -> None:
        """Add `amount` completed units, or raise if the job is cancelled. Events are limited to 10 per second."""
        self._job.raise_if_cancelled()
        self._completed_count = min(self._completed_count + amount, self._total_count)
        remaining_count = self._total_count - self._completed_count
        current_time = self._job.read_clock()
        if remaining_count and current_time - self._reported_at < _MIN_REPORT_INTERVAL_SECONDS:
            return
        self._reported_at = current_time
        timed_count = max(self._completed_count - self._initial_count, 1)
        event = ProgressEvent(
            message=self._message,
            fraction=self._completed_count / self._total_count,
            remaining_seconds=(current_time - self._started_at) * remaining_count / timed_count,
        )
        self._job.report_event(event)
