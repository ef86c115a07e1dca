"""Drives a real window as a user does, finding widgets by their visible text or accessible name."""

import os
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from tunewell.gui.theme import apply_theme

DEFAULT_TIMEOUT_SECONDS = 20


class GuiDriver:
    def __init__(self, qtbot, window, monkeypatch):
        self.qtbot = qtbot
        self.window = window
        self._monkeypatch = monkeypatch

    @property
    def active_widget(self):
        """The open modal dialog, or else the window."""
        return QApplication.activeModalWidget() or self.window

    def find_visible(self, widget_class):
        return [widget for widget in self.active_widget.findChildren(widget_class) if widget.isVisible()]

    def get_visible_text(self):
        lines = [widget.text() for widget in self.find_visible(QLabel) + self.find_visible(QAbstractButton)]
        lines += [text_edit.toPlainText() for text_edit in self.find_visible(QPlainTextEdit)]
        return "\n".join(lines)

    def wait_until(self, condition, timeout_seconds=DEFAULT_TIMEOUT_SECONDS):
        try:
            self.qtbot.waitUntil(lambda: bool(condition()), timeout=timeout_seconds * 1000)
        except self.qtbot.TimeoutError:
            pytest.fail(f"Timed out after {timeout_seconds} seconds. Visible text:\n{self.get_visible_text()}")

    def wait_until_idle(self, timeout_seconds=DEFAULT_TIMEOUT_SECONDS):
        """Wait until no background job is running. This checks twice, because a finished job can start a refresh."""
        for _ in range(2):
            self.qtbot.wait(5)
            self.wait_until(self.window.context.job_bridge.is_idle, timeout_seconds)

    def wait_for_text(self, expected_text, timeout_seconds=DEFAULT_TIMEOUT_SECONDS):
        self.wait_until(lambda: expected_text in self.get_visible_text(), timeout_seconds)

    def find_button(self, title, timeout_seconds=DEFAULT_TIMEOUT_SECONDS):
        def has_title(button):
            return title in (button.text().rstrip("…"), button.accessibleName())

        return self._find_widget(QAbstractButton, has_title, timeout_seconds)

    def find_field(self, accessible_name, widget_class=QWidget):
        return self._find_widget(widget_class, lambda widget: widget.accessibleName() == accessible_name)

    def click_button(self, title, timeout_seconds=DEFAULT_TIMEOUT_SECONDS):
        button = self.find_button(title, timeout_seconds)
        # The center of a wide checkbox is outside its clickable area.
        position = QPoint(8, button.height() // 2)
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=position)

    def trigger_menu_entry(self, button_title, entry_prefix):
        menu = self.find_button(button_title).menu()
        menu.aboutToShow.emit()
        action = next(action for action in menu.actions() if action.text().startswith(entry_prefix))
        action.trigger()

    def trigger_menu_bar_entry(self, *entry_prefixes):
        """Follow `entry_prefixes`, which have no "&", from the menu bar to an action, and trigger it."""
        actions = self.window.menuBar().actions()
        for prefix in entry_prefixes:
            action = next(action for action in actions if action.text().replace("&", "").startswith(prefix))
            if menu := action.menu():
                menu.aboutToShow.emit()
                actions = menu.actions()
        action.trigger()

    def press_shortcut(self, keys):
        """Send `keys`, such as "Ctrl+Z", to the focused widget of the active window."""
        self.active_widget.activateWindow()
        self.wait_until(self.active_widget.isActiveWindow)
        self.qtbot.keySequence(QApplication.focusWidget() or self.active_widget, QKeySequence(keys))

    def drop_file(self, widget, path):
        """Drop `path` on `widget`. As in a real drop, it goes to the nearest ancestor that accepts drops."""
        while not widget.acceptDrops():
            widget = widget.parentWidget()
        mime_data = QMimeData()
        mime_data.setUrls([QUrl.fromLocalFile(path)])
        arguments = (Qt.DropAction.CopyAction, mime_data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        for event_class in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(widget, event_class(QPointF(widget.rect().center()), *arguments))

    def select_option(self, accessible_name, option_prefix):
        combo_box = self.find_field(accessible_name, QComboBox)
        index = combo_box.findText(option_prefix, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        combo_box.setCurrentIndex(index)
        combo_box.activated.emit(index)

    def set_text(self, accessible_name, text):
        field = self.find_field(accessible_name)
        if isinstance(field, QLineEdit):
            field.setText(text)
        else:
            field.setPlainText(text)

    def press_key(self, accessible_name, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.find_field(accessible_name), key, modifier)
        self.qtbot.wait(5)

    def select_tab(self, title):
        """Select a visible tab. From Home, open the last workflow first."""
        navigator = self.window.navigator
        if navigator.get_location() == ("Home",) and self.active_widget is self.window:
            navigator.show_workflow(self.window.context.workspace.workflow_service.list_summaries()[-1].id)

        def find_tab():
            for tab_widget in self.find_visible(QTabWidget):
                for index in range(tab_widget.count()):
                    if tab_widget.tabText(index) == title:
                        return tab_widget, index
            return None

        self.wait_until(find_tab)
        tab_widget, index = find_tab()
        tab_widget.setCurrentIndex(index)

    def get_table_rows(self, accessible_name):
        model = self.find_field(accessible_name).model()
        columns = range(model.columnCount())
        return [[model.index(row, column).data() for column in columns] for row in range(model.rowCount())]

    def activate_table_row(self, accessible_name, row_index):
        table = self.find_field(accessible_name)
        table.activated.emit(table.model().index(row_index, 0))

    def stub_file_dialog(self, path):
        """Make the dialogs that open or save a file return `path`."""
        for method_name in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, method_name, lambda *_: (str(path), ""))

    def save_screenshot(self, name):
        """Save the active widget in both themes, if TUNEWELL_SCREENSHOTS names an output directory."""
        output_directory = os.environ.get("TUNEWELL_SCREENSHOTS")
        if not output_directory:
            return
        job_bridge = self.window.context.job_bridge
        for theme_name in ("dark", "light"):
            apply_theme(theme_name)
            for _ in range(2):  # Charts are redrawn in the background, after a delay.
                self.qtbot.wait(150)
                self.wait_until(lambda: job_bridge.list_titles() or job_bridge.is_idle())
            self.active_widget.grab().save(str(Path(output_directory, f"{name}-{theme_name}.png")))

    def _find_widget(self, widget_class, predicate, timeout_seconds=DEFAULT_TIMEOUT_SECONDS):
        """Wait for an enabled widget that satisfies `predicate`, and scroll to it. Of several, return the lowest."""

        def find_matches():
            return [widget for widget in self.find_visible(widget_class) if widget.isEnabled() and predicate(widget)]

        self.qtbot.wait(2)  # A widget that has just been added is shown by the event loop.
        self.wait_until(find_matches, timeout_seconds)
        widget = max(find_matches(), key=lambda match: match.mapToGlobal(QPoint()).y())
        for scroll_area in self.find_visible(QScrollArea):
            if scroll_area.isAncestorOf(widget):
                scroll_area.ensureWidgetVisible(widget)
        return widget
