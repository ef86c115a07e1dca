import gc
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from tunewell.gui.database_recovery import open_workspace
from tunewell.gui.main_window import MainWindow
from tunewell.gui.preloading import Preloader


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can be without a display.")
def test_missing_display_is_reported_with_a_remedy():
    environment = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    process = subprocess.run([sys.executable, "-m", "tunewell"], env=environment, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr.startswith("There is no display to open the window on. Start Tunewell from a desktop.")


def test_missing_qt_plugin_is_reported_instead_of_aborting():
    environment = {**os.environ, "QT_QPA_PLATFORM": "not-installed"}
    process = subprocess.run([sys.executable, "-m", "tunewell"], env=environment, capture_output=True, text=True)
    assert process.returncode == 1
    assert "A system library is missing. On Debian or Ubuntu, run: sudo apt install" in process.stderr


def test_corrupt_database_is_quarantined_and_restored_from_a_backup(
    tuned_workflow, workspace, data_directory, tmp_path, qtbot, monkeypatch
):
    workspace.system.create_backup(tmp_path / "backup.db")
    workspace.close()
    (data_directory / "tunewell.db").write_bytes(b"not a database" * 100)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "backup.db"), ""))

    def click_restore():
        buttons = QApplication.activeModalWidget().findChildren(QPushButton)
        next(button for button in buttons if button.text().startswith("Restore")).click()

    QTimer.singleShot(0, click_restore)
    with open_workspace() as restored_workspace:
        assert restored_workspace.workflow_service.get_workflow("Tickets").active_version == 1
    assert next(data_directory.glob("damaged-*.db")).read_bytes().startswith(b"not a database")


def test_saved_location_is_restored_after_the_first_paint(create_workflow, workspace, qtbot, monkeypatch):
    freeze_calls = []
    monkeypatch.setattr(gc, "freeze", lambda: freeze_calls.append(True))
    location = (create_workflow().id, "Versions")
    workspace.system.update_preferences(last_location=location)
    window = MainWindow(workspace)
    qtbot.addWidget(window, before_close_func=MainWindow.force_close)
    Preloader(window.context, window.navigator.list_initial_modules(), window.navigator.restore_location)
    window.show()
    qtbot.waitUntil(lambda: window.navigator.get_location() == location)
    qtbot.waitUntil(lambda: len(freeze_calls) == 2, timeout=30_000)
    assert "tunewell.gui.pages.settings" in sys.modules


def test_window_fills_in_home_without_importing_unused_modules(create_workflow, data_directory):
    create_workflow()
    script = """
import os, sys
from tunewell.cli import main
from tunewell.gui import preloading

def exit_after_first_query(preloader):
    from tunewell.application.overview import load_workspace_overview
    assert load_workspace_overview(preloader._context.workspace).workflows
    print(*sys.modules, flush=True)
    os._exit(0)

preloading.Preloader._start_second_stage = exit_after_first_query
main([])
"""
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "TUNEWELL_HOME": str(data_directory)}
    process = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True, timeout=60
    )
    unused_modules = {"typer", "lucide.search", "tunewell.goals.actions", "tunewell.formats.tables.reader"}
    assert unused_modules.intersection(process.stdout.split()) == set()


def test_qt_import_error_is_reported_with_a_remedy(tmp_path):
    (tmp_path / "PySide6.py").write_text("raise ImportError('libEGL.so.1: cannot open shared object file')")
    python_path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": python_path}
    process = subprocess.run([sys.executable, "-m", "tunewell"], env=environment, capture_output=True, text=True)
    assert process.returncode == 1
    assert "libEGL.so.1" in process.stderr
    assert "sudo apt install" in process.stderr


@pytest.mark.parametrize(
    ("imported_module", "deferred_modules"),
    [
        ("tunewell.gui", {"PySide6"}),
        (
            "tunewell.gui.main_window",
            {"tunewell.gui.home.page", "tunewell.gui.workflows.view", "tunewell.versioning.definition", "matplotlib"},
        ),
    ],
)
def test_import_defers_slow_modules(imported_module, deferred_modules):
    script = f"import sys, {imported_module}; print(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert deferred_modules.intersection(process.stdout.split()) == set()
