"""What every page receives: the workspace, background jobs, and the signals that connect the pages."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from tunewell.application.job_manager import JobManager
from tunewell.application.workspace import Workspace
from tunewell.core.errors import JobCancelledError
from tunewell.core.jobs import Job
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.job_bridge import BackgroundTask, JobBridge
from tunewell.gui.text import translate_text
from tunewell.gui.undo import AppliedEditCommand

logger = logging.getLogger(__name__)

type ErrorHandler = Callable[[BaseException], object]

_POLL_INTERVAL_MILLISECONDS = 250
_MILLISECONDS_PER_SECOND = 1000
_MAX_RECENT_FILES = 10


class AppContext(QObject):
    workspace_changed = Signal()
    """The audit log has grown, through this process or another."""
    second_elapsed = Signal()
    """For state that changes without an audit log entry."""
    status_message_posted = Signal(str)
    error_reported = Signal(object)
    approval_dialog_requested = Signal(str)
    """Carries the id of an approval request."""
    workflow_tab_requested = Signal(str, str)
    """Carries the id of a workflow and the untranslated title of a tab, or "" for its default tab."""
    page_requested = Signal(str)
    """Carries the untranslated title of a page."""
    creation_requested = Signal(object)
    """Carries the initial data of a new workflow: a sample, a table source or None."""
    prediction_requested = Signal(str, object)
    """Carries the id of a workflow and the path of a table."""
    goal_requested = Signal(str)
    """Carries the id of a goal whose runs are to be shown."""
    notification_posted = Signal(str, str)
    """Carries a title and a text."""

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self.workspace = workspace
        self.window = window
        self.job_bridge = JobBridge(JobManager(workspace.database, workspace.approval_queue), self)
        self.undo_stack = QUndoStack(self)
        self._audit_entry_count = workspace.audit_log.count_entries()
        self._poll_timer = QTimer(self)
        self._poll_timer.timeout.connect(self.poll_changes)
        self._poll_timer.start(_POLL_INTERVAL_MILLISECONDS)
        self._second_timer = QTimer(self)
        self._second_timer.timeout.connect(self.second_elapsed)
        self._second_timer.start(_MILLISECONDS_PER_SECOND)

    @property
    def actor(self) -> str:
        """The name under which the user's decisions are recorded: the saved one, or else the login name."""
        return self.workspace.system.get_default_actor()

    def remember_actor(self, actor: str) -> None:
        """Save `actor` as the default name, unless it is blank."""
        if name := actor.strip():
            self.workspace.system.update_preferences(name=name)

    def poll_changes(self) -> None:
        """Emit `workspace_changed` if the length of the audit log has changed."""
        entry_count = self.workspace.audit_log.count_entries()
        if entry_count != self._audit_entry_count:
            self._audit_entry_count = entry_count
            self.workspace_changed.emit()

    def show_status(self, message: str) -> None:
        self.status_message_posted.emit(message)

    def show_notification(self, title: str, text: str = "") -> None:
        """Display a notification in the window, and on the desktop too while the window is inactive."""
        self.notification_posted.emit(title, text)

    def remember_file(self, path: Path) -> None:
        """Put `path` first among the recent files."""
        recent_files = dict.fromkeys([str(path.absolute()), *self.workspace.preferences.get_value().recent_files])
        self.workspace.system.update_preferences(recent_files=tuple(recent_files)[:_MAX_RECENT_FILES])

    def record_edit(self, text: str, undo: Callable[[], object], redo: Callable[[], object]) -> None:
        """Push an edit that has been applied already on `undo_stack`. The callbacks run through `try_action`."""
        self.undo_stack.push(AppliedEditCommand(text, partial(self.try_action, undo), partial(self.try_action, redo)))

    def report_error(self, error: BaseException) -> None:
        """Display `error` in the status bar and in a dialog, unless it is a cancellation."""
        if not isinstance(error, JobCancelledError):
            self._show_error_status(error)
            self.error_reported.emit(error)

    def try_action(self, action: Callable[[], object]) -> bool:
        """Call the quick `action` on the GUI thread. Report any error, and return whether it succeeded."""
        try:
            action()
        except Exception as error:
            logger.exception("An action failed.")
            self.report_error(error)
            return False
        self.poll_changes()
        return True

    def start_job[T](
        self,
        key: str,
        title: str,
        work: Callable[[Job], T],
        on_success: Callable[[T], object] | None = None,
        on_error: ErrorHandler | None = None,
    ) -> None:
        """Run `work`, which the user started, in the background, unless a job with `key` is running.

        The pages refresh before either callback is called. `on_error` defaults to `report_error`.
        """
        task = BackgroundTask(
            key,
            title,
            on_success=partial(self._finish_job, on_success),
            on_error=partial(self._finish_job, on_error or self.report_error),
        )
        self.job_bridge.start_task(task, work)

    def is_job_running(self, key: str) -> bool:
        return self.job_bridge.find_task(key) is not None

    def start_save(self, path: Path, write_file: Callable[[], object]) -> None:
        """Call `write_file` in the background, and then report that `path` was saved."""

        def report_saved(_: object) -> None:
            backup_note = self.workspace.saved_files.describe_kept_copy(path)
            saved_text = translate_text("Saved {path}.").format(path=path)
            self.show_status(f"{saved_text} {backup_note}".strip())

        title = translate_text("Saving {file_name}").format(file_name=path.name)
        self.start_job(f"save {path}", title, lambda _: write_file(), report_saved)

    def start_query[T](
        self,
        owner: QObject,
        name: str,
        work: Callable[[Job], T],
        on_success: Callable[[T], object],
        on_error: ErrorHandler | None = None,
    ) -> None:
        """Run a read that may be slow in the background, replacing the query of `owner` that has the same `name`.

        No callback is called if `owner` has been deleted. By default, an error goes to the status bar only.
        """
        self.cancel_query(owner, name)
        task = BackgroundTask(
            _build_query_key(owner, name),
            title="",
            on_success=partial(_call_if_valid, owner, on_success),
            on_error=partial(_call_if_valid, owner, on_error or self._show_error_status),
        )
        self.job_bridge.start_task(task, work)

    def cancel_query(self, owner: QObject, name: str) -> None:
        self.job_bridge.discard_task(_build_query_key(owner, name))

    def is_query_running(self, owner: QObject, name: str) -> bool:
        return self.is_job_running(_build_query_key(owner, name))

    def shut_down(self) -> None:
        """Stop the timers, cancel all jobs, and wait for them."""
        self._poll_timer.stop()
        self._second_timer.stop()
        self.job_bridge.shut_down()

    def _finish_job(self, callback: Callable[..., object] | None, outcome: object) -> None:
        self.poll_changes()
        if callback:
            callback(outcome)

    def _show_error_status(self, error: BaseException) -> None:
        self.show_status(format_user_message(error))


def _build_query_key(owner: QObject, name: str) -> str:
    return f"query {name} {id(owner)}"


def _call_if_valid(owner: QObject, callback: Callable[..., object], outcome: object) -> None:
    if isValid(owner):
        callback(outcome)
