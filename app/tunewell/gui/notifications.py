"""Notifications: a toast in the window, and a desktop message while the window is inactive."""

import time

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QApplication, QFrame, QSystemTrayIcon

from tunewell.core.errors import JobCancelledError
from tunewell.core.formatting import truncate_text
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.job_bridge import BackgroundTask
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_button, create_icon_button, create_label, set_optional_text
from tunewell.gui.widgets.indicators import IconView
from tunewell.gui.widgets.layouts import create_column, create_row
from tunewell.gui.widgets.progress_panel import ProgressPanel

MIN_NOTIFIED_JOB_SECONDS = 5.0

_TOAST_WIDTH = 380
_TOAST_TIMEOUT_MILLISECONDS = 10_000
_MAX_TEXT_CHARACTERS = 240
# Some desktops interpret markup in a notification.
_MARKUP_REPLACEMENTS = str.maketrans("<>", "()")


class NotificationToast(QFrame):
    """Displays the latest notification in a corner of the window. It stays until the window has been active."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self._window = context.window
        self._tray_icon: QSystemTrayIcon | None = None
        self._title_label = create_label(role="strong")
        self._text_label = create_label(role="muted")
        self._hide_timer = QTimer(self, singleShot=True, interval=_TOAST_TIMEOUT_MILLISECONDS)
        self._hide_timer.timeout.connect(self._hide_if_seen)

        self._action: Handler | None = None
        self._action_button = create_button("", self._trigger_action, "primary")
        texts = create_column(self._title_label, self._text_label, spacing=0)
        close_button = create_icon_button(translate_text("Dismiss the notification"), self.hide, icon="x")
        layout = create_row(IconView("bell", "accent"), texts, self._action_button, close_button, spacing=Spacing.M)
        layout.setStretchFactor(texts, 1)
        layout.setContentsMargins(Spacing.L, Spacing.M, Spacing.S, Spacing.M)
        self.setLayout(layout)
        self.setProperty("role", "toast")
        self.hide()
        context.notification_posted.connect(self._show_notification)
        context.job_bridge.task_ended.connect(self._report_ended_task)

    def attach_action(self, text: str, action: Handler) -> None:
        """Add a button to the current notification, which then has no timeout."""
        self._action = action
        self._action_button.setText(text)
        self._action_button.show()
        self._move_to_corner()

    def withdraw_action(self) -> None:
        """Hide the current notification if it has an action."""
        if self._action:
            self._action = None
            self.hide()

    def _trigger_action(self) -> None:
        if action := self._action:
            self.withdraw_action()
            action()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._move_to_corner()
        elif event.type() == QEvent.Type.WindowActivate:
            self._hide_timer.start()
        return False

    def _report_ended_task(self, task: BackgroundTask, error: BaseException | None) -> None:
        """Notify of a long job, unless the user cancelled it or was watching its progress."""
        if not task.title or time.monotonic() - task.start_time < MIN_NOTIFIED_JOB_SECONDS:
            return
        if task.posts_own_notification and error is None:
            return
        panels = self._window.findChildren(ProgressPanel)
        is_displayed = any(panel.isVisible() and panel.job_key == task.key for panel in panels)
        if isinstance(error, JobCancelledError) or (is_displayed and self._window.isActiveWindow()):
            return
        self._show_notification(translate_text("Did not finish") if error else translate_text("Finished"), task.title)

    def _show_notification(self, title: str, text: str) -> None:
        title, text = (truncate_text(part, _MAX_TEXT_CHARACTERS) for part in (title, text))
        self._action = None
        self._action_button.hide()
        self._title_label.setText(title)
        set_optional_text(self._text_label, text)
        self.show()
        self.raise_()
        self._move_to_corner()
        self._window.installEventFilter(self)
        self._hide_timer.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, f"{title}. {text}"))
        if QApplication.activeWindow() is None:
            self._notify_desktop(title, text)

    def _notify_desktop(self, title: str, text: str) -> None:
        QApplication.alert(self._window)
        if not QSystemTrayIcon.isSystemTrayAvailable():
            return
        if self._tray_icon is None:
            self._tray_icon = QSystemTrayIcon(self._window.windowIcon(), self)
            self._tray_icon.messageClicked.connect(self._window.activateWindow)
        self._tray_icon.show()
        self._tray_icon.showMessage(title.translate(_MARKUP_REPLACEMENTS), text.translate(_MARKUP_REPLACEMENTS))

    def _hide_if_seen(self) -> None:
        if self._action is None and QApplication.activeWindow() is not None:
            self.hide()

    def _move_to_corner(self) -> None:
        self.resize(_TOAST_WIDTH, self.heightForWidth(_TOAST_WIDTH))
        free_size = self._window.size() - self.size()
        self.move(free_size.width() - Spacing.XL, free_size.height() - Spacing.XL - Spacing.L)
