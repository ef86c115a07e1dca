"""Start-up time of the window and the command line, compared with an empty Qt window and bare Python.

The window paints its frame first, and fills in the page after importing the rest. Both moments are measured.
"""

import os
import subprocess
import sys
import time
from statistics import median

from tests.benchmarks.task_sets import create_confirmed_workflow, open_temporary_workspace
from tunewell.versioning.creation import WorkflowRequest
from tunewell.versioning.sample_workflows import list_sample_workflows

_EXIT_AFTER_PAINT = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow

def exit_if_ready():
    windows = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    labels = (label for window in windows for label in window.findChildren(QLabel))
    if not {expected_text!r} or any(label.isVisible() and {expected_text!r} in label.text() for label in labels):
        QApplication.processEvents()
        os._exit(0)
    QTimer.singleShot(10, exit_if_ready)

def run_until_painted(_application, run_event_loop=QApplication.exec):
    QTimer.singleShot(0, exit_if_ready)
    run_event_loop()

QApplication.exec = run_until_painted
"""
_SHOW_EMPTY_WINDOW = """
application = QApplication([])
window = QMainWindow()
window.show()
application.exec()
"""
_TIMEOUT_SECONDS = 60


def measure_startup(repeat_count):
    """Yield the median time of `repeat_count` starts of each script. It alternates with its baseline."""
    empty_window_script = _EXIT_AFTER_PAINT.format(expected_text="") + _SHOW_EMPTY_WINDOW
    with open_temporary_workspace() as workspace:
        environment = os.environ | {"TUNEWELL_HOME": str(workspace.data_directory), "PYTHONDONTWRITEBYTECODE": ""}

        def measure_window(title, expected_text=""):
            script = _EXIT_AFTER_PAINT.format(expected_text=expected_text) + "from tunewell.cli import main; main([])"
            return _compare_scripts(title, empty_window_script, script, environment, repeat_count)

        yield measure_window("first paint, with no workflow")
        yield measure_window("the welcome page", "Welcome to Tunewell")
        sample = list_sample_workflows()[0]
        request = WorkflowRequest(task_prompt=sample.task_prompt, examples=sample.examples_path)
        create_confirmed_workflow(workspace, sample.name, request)
        yield measure_window("first paint, with a workflow")
        yield measure_window("Home with the workflow's card", "Gets right")
        help_script = "from tunewell.cli import main; main(['--help'])"
        yield _compare_scripts("--help", "pass", help_script, environment, repeat_count)


def _compare_scripts(title, baseline_script, script, environment, repeat_count):
    baseline_durations = []
    durations = []
    for _ in range(repeat_count):
        baseline_durations.append(_measure_script_time(baseline_script, environment))
        durations.append(_measure_script_time(script, environment))
    baseline_seconds = median(baseline_durations)
    seconds = median(durations)
    return (
        f"{title}: {seconds:.2f} s against {baseline_seconds:.2f} s, which is {seconds - baseline_seconds:.2f} s more"
    )


def _measure_script_time(script, environment):
    # The `timeout` of `subprocess.run` polls, which would round the time up. The script's watchdog does not.
    watchdog = f"import faulthandler; faulthandler.dump_traceback_later({_TIMEOUT_SECONDS}, exit=True)\n"
    start_time = time.perf_counter()
    subprocess.run([sys.executable, "-c", watchdog + script], env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start_time
