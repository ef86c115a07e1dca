"""The progress of a background job, with its remaining time and a button that cancels it."""

from PySide6.QtWidgets import QFrame, QProgressBar

from tunewell.core.formatting import format_duration
from tunewell.core.jobs import ProgressEvent
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_caption, create_label, set_optional_text
from tunewell.gui.widgets.layouts import create_column, create_row

_PROGRESS_BAR_STEPS = 1000
_MAX_VISIBLE_MESSAGES = 4


def create_progress_bar(accessible_name: str) -> QProgressBar:
    progress_bar = QProgressBar(textVisible=False)
    progress_bar.setAccessibleName(accessible_name)
    return progress_bar


def set_progress_fraction(progress_bar: QProgressBar, fraction: float | None) -> None:
    """A `fraction` of None makes `progress_bar` indeterminate."""
    progress_bar.setRange(0, 0 if fraction is None else _PROGRESS_BAR_STEPS)
    if fraction is not None:
        progress_bar.setValue(round(_PROGRESS_BAR_STEPS * min(fraction, 1)))


class ProgressPanel(QFrame):
    """Displays the job with the key `job_key`, and is hidden while there is none."""

    def __init__(self, context: AppContext, job_key: str = "", cancel_text: str = "") -> None:
        super().__init__()
        self._job_bridge = context.job_bridge
        self.job_key = job_key
        self._activity_label = create_label()
        self._remaining_time_label = create_caption()
        self._messages_label = create_label(role="muted")
        self._progress_bar = create_progress_bar(translate_text("Progress"))
        cancel_button = create_button(cancel_text or translate_text("Stop"), self._cancel_job)

        header = create_row(self._activity_label, self._remaining_time_label, cancel_button)
        layout = create_column(header, self._progress_bar, self._messages_label, spacing=Spacing.S)
        layout.setContentsMargins(Spacing.M, Spacing.S, Spacing.M, Spacing.M)
        self.setLayout(layout)
        self.setProperty("role", "notice")
        self.hide()
        self._job_bridge.task_changed.connect(self._update_progress)

    def track_job(self, job_key: str) -> None:
        """Display the job with `job_key`, which may be running already. The panel must have a parent."""
        self.job_key = job_key
        self._update_progress(job_key)

    def _cancel_job(self) -> None:
        self._job_bridge.cancel_task(self.job_key)

    def _update_progress(self, job_key: str) -> None:
        if job_key != self.job_key:
            return
        task = self._job_bridge.find_task(job_key)
        self.setHidden(task is None)
        if task is None:
            return
        progress = task.progress or ProgressEvent(message=task.title)
        self._activity_label.setText(progress.message)
        self._remaining_time_label.setText(format_remaining_time(progress.remaining_seconds))
        set_progress_fraction(self._progress_bar, progress.fraction)
        unique_messages = list(dict.fromkeys(task.messages))
        set_optional_text(self._messages_label, "\n".join(unique_messages[-_MAX_VISIBLE_MESSAGES:]))


def format_remaining_time(seconds: float | None) -> str:
    if seconds is None or seconds < 1:
        return ""
    return translate_text("About {duration} left").format(duration=format_duration(seconds))
