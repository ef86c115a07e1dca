"""Delivers the events and results of background jobs to the GUI thread. No widget starts a thread."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from tunewell.application.job_manager import JobManager
from tunewell.core.jobs import Job, JobEvent, MessageEvent, ProgressEvent
from tunewell.gui.text import translate_text

# After each query or file read, the GUI thread waits up to this long to take the GIL back from a busy worker.
_THREAD_SWITCH_INTERVAL_SECONDS = 0.0001


@dataclass(eq=False)
class BackgroundTask:
    """The window's record of a job. The callbacks run on the GUI thread, and not at all once it is discarded."""

    key: str
    title: str
    """Empty for a query: a read that is neither displayed nor recorded in the jobs table."""
    on_success: Callable[[Any], object]
    on_error: Callable[[BaseException], object]
    progress: ProgressEvent | None = None
    messages: list[str] = field(default_factory=list)
    is_discarded: bool = False
    posts_own_notification: bool = False
    """Whether `on_success` reports the outcome, so that the generic notification is omitted."""
    start_time: float = field(default_factory=time.monotonic)


class JobBridge(QObject):
    """Submits tasks to `job_manager`. `task_changed` carries the key of a task that started, progressed or ended."""

    task_changed = Signal(str)
    task_ended = Signal(object, object)
    """Carries the task and its error or None. It precedes the last `task_changed`."""
    _call_requested = Signal(object)

    def __init__(self, job_manager: JobManager, parent: QObject) -> None:
        super().__init__(parent)
        self._job_manager = job_manager
        self._jobs: dict[BackgroundTask, Job] = {}
        self._is_shut_down = False
        self._call_requested.connect(self._run_call, Qt.ConnectionType.QueuedConnection)
        sys.setswitchinterval(_THREAD_SWITCH_INTERVAL_SECONDS)

    def find_task(self, key: str) -> BackgroundTask | None:
        return next((task for task in self._jobs if task.key == key and not task.is_discarded), None)

    def list_titled_tasks(self) -> list[BackgroundTask]:
        """Return the tasks that are not queries."""
        return [task for task in self._jobs if task.title]

    def list_titles(self) -> list[str]:
        return [task.title for task in self.list_titled_tasks()]

    def is_idle(self) -> bool:
        return not self._jobs

    def start_task(self, task: BackgroundTask, work: Callable[[Job], object]) -> None:
        """Run `work` in the background, unless a task with the same key is running or the bridge is shut down."""
        if self._is_shut_down or self.find_task(task.key):
            return
        self._jobs[task] = self._job_manager.submit_work(
            work,
            listener=partial(self._queue_call, self._handle_event, task),
            on_success=partial(self._queue_call, self._handle_success, task),
            on_error=partial(self._queue_call, self._handle_error, task),
            is_recorded=bool(task.title),
        )
        self.task_changed.emit(task.key)

    def cancel_task(self, key: str) -> None:
        """Request cancellation of the task with `key`, if there is one. Its callback is still called."""
        if task := self.find_task(key):
            self._jobs[task].request_cancellation()

    def discard_task(self, key: str) -> None:
        """Cancel the task with `key`, if there is one, and drop its result. The key is free at once."""
        if task := self.find_task(key):
            task.is_discarded = True
            self._jobs[task].request_cancellation()

    def shut_down(self) -> None:
        """Discard all tasks, and wait for their threads."""
        self._is_shut_down = True
        for task in self._jobs:
            task.is_discarded = True
        self._job_manager.close(timeout_seconds=None)

    def _queue_call(self, handler: Callable[[BackgroundTask, Any], None], task: BackgroundTask, value: object) -> None:
        """Schedule `handler(task, value)` on the GUI thread. This is the only method that worker threads call."""
        self._call_requested.emit(partial(handler, task, value))

    def _run_call(self, call: Callable[[], None]) -> None:
        call()

    def _handle_event(self, task: BackgroundTask, event: JobEvent) -> None:
        match event:
            case MessageEvent():
                task.messages.append(event.text)
            case ProgressEvent():
                task.progress = event
            case _:
                task.progress = ProgressEvent(message=translate_text("Waiting for your approval"))
        self.task_changed.emit(task.key)

    def _handle_success(self, task: BackgroundTask, result: object) -> None:
        self._finish_task(task, task.on_success, result)

    def _handle_error(self, task: BackgroundTask, error: BaseException) -> None:
        self._finish_task(task, task.on_error, error)

    def _finish_task[T](self, task: BackgroundTask, callback: Callable[[T], object], outcome: T) -> None:
        del self._jobs[task]
        if not task.is_discarded:
            self.task_ended.emit(task, outcome if isinstance(outcome, BaseException) else None)
            self.task_changed.emit(task.key)
            callback(outcome)
