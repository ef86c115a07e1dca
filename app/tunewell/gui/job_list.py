"""The running jobs, each with its progress, its remaining time and a button that cancels it."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.job_bridge import BackgroundTask, JobBridge
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button
from tunewell.gui.widgets.indicators import ElidedLabel
from tunewell.gui.widgets.layouts import create_column, create_row, discard_widget
from tunewell.gui.widgets.progress_panel import create_progress_bar, format_remaining_time, set_progress_fraction

_UPDATE_DELAY_MILLISECONDS = 400
"""Limits the rate of updates, and keeps most short jobs from being displayed."""
_MAX_VISIBLE_JOB_COUNT = 3


class _JobCard(QFrame):
    def __init__(self, job_bridge: JobBridge, task: BackgroundTask) -> None:
        super().__init__()
        self._task = task
        self._progress_bar = create_progress_bar(task.title)
        self._remaining_time_label = ElidedLabel(role="small")
        stop_button = create_button(translate_text("Stop"), partial(job_bridge.cancel_task, task.key), "link")
        stop_button.setAccessibleName(translate_text("Stop: {title}").format(title=task.title))
        header = create_row(ElidedLabel(task.title), stop_button, spacing=0)
        layout = create_column(header, self._progress_bar, self._remaining_time_label, spacing=Spacing.XS)
        layout.setContentsMargins(Spacing.S, Spacing.XS, Spacing.S, Spacing.S)
        self.setLayout(layout)
        self.setProperty("role", "card")

    def update_progress(self) -> None:
        progress = self._task.progress
        set_progress_fraction(self._progress_bar, progress.fraction if progress else None)
        text = (format_remaining_time(progress.remaining_seconds) or progress.message) if progress else ""
        self._remaining_time_label.setText(text)


class JobList(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._job_bridge = context.job_bridge
        self._cards: dict[BackgroundTask, _JobCard] = {}
        self._layout = create_column()
        self.setLayout(self._layout)
        self._timer = QTimer(self, singleShot=True, interval=_UPDATE_DELAY_MILLISECONDS)
        self._timer.timeout.connect(self._update_cards)
        self._job_bridge.task_changed.connect(self._schedule_update)

    def _schedule_update(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _update_cards(self) -> None:
        tasks = self._job_bridge.list_titled_tasks()[:_MAX_VISIBLE_JOB_COUNT]
        for task in self._cards.keys() - tasks:
            discard_widget(self._cards.pop(task))
        for task in tasks:
            if task not in self._cards:
                self._cards[task] = _JobCard(self._job_bridge, task)
                self._layout.addWidget(self._cards[task])
            self._cards[task].update_progress()
