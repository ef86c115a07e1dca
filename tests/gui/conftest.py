"""Fixtures that open a real window."""

import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tests.gui.driver import GuiDriver
from tunewell.gui.main_window import MainWindow


@pytest.fixture
def open_window(qtbot, monkeypatch):
    """Yield a function that opens a window on a workspace and returns its driver. Fail if a widget stays visible."""
    windows = []

    def create_driver(workspace, tab_title="Scoreboard"):
        """Show `tab_title` of the first workflow, if there is one. With None, stay where the window opens."""
        window = MainWindow(workspace)
        if tab_title and (summaries := workspace.workflow_service.list_summaries()):
            window.navigator.show_workflow(summaries[0].id, tab_title)
        window.navigator.restore_location()
        windows.append(window)
        window.showNormal()
        window.resize(1280, 720)
        window.activateWindow()
        return GuiDriver(qtbot, window, monkeypatch)

    yield create_driver
    for window in windows:
        while dialog := QApplication.activeModalWidget():
            dialog.reject()
        window.force_close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def driver(workspace, open_window):
    return open_window(workspace)


@pytest.fixture
def tuned_driver(tuned_workflow, workspace, open_window):
    """A driver whose window opens on the Tickets workflow, with version 1 active."""
    return open_window(workspace)
