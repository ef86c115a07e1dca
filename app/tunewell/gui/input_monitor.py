"""Detection of user input that a modal dialog must not interrupt."""

import time

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QTableView, QWidget

FORM_IN_PROGRESS_PROPERTY = "is_form_in_progress"
"""A dynamic property. While a visible widget has it set to True, the user counts as editing."""

_TEXT_IDLE_SECONDS = 15
_KEY_IDLE_SECONDS = 2
_SUBMIT_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class InputMonitor(QObject):
    """Filters the events of the focus widget only, because an application-wide filter in Python slows every event."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._idle_at = 0.0
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch_focus_widget)

    def is_user_editing(self) -> bool:
        """Return whether a dialog, a menu, a cell editor or a form in progress is visible, or input was recent."""
        if QApplication.activeModalWidget() or QApplication.activePopupWidget() or time.monotonic() < self._idle_at:
            return True
        widgets = self._window.findChildren(QWidget)
        return any(widget.isVisible() and _has_edit_in_progress(widget) for widget in widgets)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and isinstance(watched, QWidget):
            self._idle_at = time.monotonic() + _get_idle_seconds(watched, event)
        elif isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() == Qt.FocusReason.MouseFocusReason:
            # A click into a text field precedes the first key press.
            self._idle_at = time.monotonic() + _TEXT_IDLE_SECONDS if _accepts_text(QApplication.focusWidget()) else 0
        return False

    def _watch_focus_widget(self, old_widget: QWidget | None, new_widget: QWidget | None) -> None:
        if old_widget is not None:
            old_widget.removeEventFilter(self)
        if new_widget is not None and new_widget.window() is self._window:
            new_widget.installEventFilter(self)


def _has_edit_in_progress(widget: QWidget) -> bool:
    if isinstance(widget, QTableView) and widget.state() == QTableView.State.EditingState:
        return True
    return bool(widget.property(FORM_IN_PROGRESS_PROPERTY))


def _accepts_text(widget: QWidget | None) -> bool:
    return widget is not None and widget.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)


def _get_idle_seconds(widget: QWidget, event: QKeyEvent) -> float:
    """Return the time after `event` during which the user is assumed to be still typing."""
    if isinstance(widget, QAbstractButton) and event.key() in (Qt.Key.Key_Space, *_SUBMIT_KEYS):
        return 0
    return _TEXT_IDLE_SECONDS if _accepts_text(widget) and event.key() not in _SUBMIT_KEYS else _KEY_IDLE_SECONDS
