"""Duration of the window's operations, and the longest stall of its event loop during each.

The window starts as it does for a user. Every page and tab is opened during a round on the bundled support messages.
The version that wins the round then predicts a large table, which repeats the sample's weekly messages.
"""

import csv
import random
import time
from functools import partial
from itertools import cycle, islice, pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from tests.benchmarks.task_sets import ACTOR, create_confirmed_workflow, open_temporary_workspace
from tunewell.gui.job_keys import build_tuning_key
from tunewell.gui.main_window import MainWindow
from tunewell.gui.preloading import Preloader
from tunewell.versioning.creation import WorkflowRequest
from tunewell.versioning.sample_workflows import list_sample_workflows
lazy from tunewell.goals.planner import load_goal_templates
lazy from tunewell.gui.widgets.chart_canvas import ChartCanvas
lazy from tunewell.gui.workflows.results.rows_panel import RowsPanel
lazy from tunewell.gui.workflows.review.row_card import RowCard
lazy from tunewell.gui.workflows.view import TAB_TITLES

_MODEL_NAME = "smollm2-135m"
_ENCODER_NAME = "potion-8m"
_PAGE_TITLES = ("Home", "Goals", "Redact", "Approvals", "History", "Models", "Settings")
_ROUND_MINUTES = 0.4
_TICK_INTERVAL_MILLISECONDS = 5
_CLICK_INTERVAL_MILLISECONDS = 300
_SCROLL_JUMP_COUNT = 200
_IDLE_SECONDS = 0.3


def measure_window(row_count):
    """Yield one line per operation. The large table has `row_count` rows."""
    QApplication.instance() or QApplication([])
    sample = list_sample_workflows()[0]
    with open_temporary_workspace() as workspace:
        request = WorkflowRequest(
            task_prompt=sample.task_prompt, examples=sample.examples_path, model_names=(_MODEL_NAME,)
        )
        record = create_confirmed_workflow(workspace, sample.name, request, encoders=(_ENCODER_NAME,))
        table_path = workspace.data_directory / "messages.csv"
        _write_repeated_rows(sample.unlabeled_rows_path, table_path, row_count)
        window = MainWindow(workspace)
        Preloader(window.context, window.navigator.list_initial_modules(), window.navigator.restore_location)
        window.show()
        try:
            yield _measure_until_idle(window, "filling in Home, and preloading", lambda: None)
            yield from _measure_round(window, record)
            yield from _measure_large_table(window, record, table_path, row_count)
            yield from _measure_review_and_history(window, record.id)
            yield from _measure_saves(window, record)
            yield from _measure_forms(window, sample)
        finally:
            window.force_close()


def _measure_operation(title, start_operation, is_finished, on_tick=lambda: None, idle_seconds=0):
    """Run the event loop until `is_finished()`. Format the total time and the longest gap between timer ticks.

    `idle_seconds` is how long `is_finished` waits after the operation. It is subtracted from the total.
    """
    event_loop = QEventLoop()
    tick_times = [time.perf_counter()]

    def handle_tick():
        on_tick()
        tick_times.append(time.perf_counter())
        if is_finished():
            event_loop.quit()

    timer = QTimer()
    timer.timeout.connect(handle_tick)
    timer.start(_TICK_INTERVAL_MILLISECONDS)
    QTimer.singleShot(0, start_operation)
    event_loop.exec()
    timer.stop()
    total_seconds = tick_times[-1] - tick_times[0] - idle_seconds
    max_stall_seconds = max(later - earlier for earlier, later in pairwise(tick_times))
    return f"{title}: {total_seconds:.2f} s in total, longest stall {1000 * max_stall_seconds:.0f} ms"


def _measure_until_idle(window: MainWindow, title, start_operation):
    """Queries and charts start after a debounce delay, so this waits until the window has been idle for longer."""
    last_busy_time = None

    def is_finished():
        nonlocal last_busy_time
        if last_busy_time is None or not window.context.job_bridge.is_idle():
            last_busy_time = time.perf_counter()
        return time.perf_counter() - last_busy_time > _IDLE_SECONDS

    return _measure_operation(title, start_operation, is_finished, idle_seconds=_IDLE_SECONDS)


def _measure_round(window: MainWindow, record):
    context = window.context
    workspace = context.workspace
    job_key = build_tuning_key(record.id)
    page_clicks = [partial(window.show_page, title) for title in _PAGE_TITLES]
    tab_clicks = [partial(_open_tab, window, record.id, tab_title) for tab_title in TAB_TITLES]
    clicks = cycle(page_clicks + tab_clicks)

    def run_round(job):
        workspace.tuning.run_round(record.id, job, _ROUND_MINUTES)
        workspace.versions.approve_recommendation(record.id, ACTOR, job)

    click_timer = QTimer()
    click_timer.timeout.connect(lambda: next(clicks)())
    click_timer.start(_CLICK_INTERVAL_MILLISECONDS)
    yield _measure_operation(
        f"a round, with a click every {_CLICK_INTERVAL_MILLISECONDS} ms",
        partial(context.start_job, job_key, "Tuning", run_round),
        is_finished=lambda: not context.is_job_running(job_key),
    )
    click_timer.stop()
    yield _measure_until_idle(window, "the first charts", partial(_open_tab, window, record.id, "Scoreboard"))
    assert not _find_visible_widget(window, ChartCanvas).pixmap.isNull(), "The chart was not rendered."


def _measure_large_table(window: MainWindow, record, table_path, row_count):
    context = window.context
    yield _measure_until_idle(
        window, f"predicting {row_count:,} rows", partial(context.prediction_requested.emit, record.id, table_path)
    )
    (batch_run,) = context.workspace.batch_repository.list_runs(record)
    assert (batch_run.state, batch_run.completed_count) == ("finished", row_count)

    panel = _find_visible_widget(window, RowsPanel)
    scroll_bar = panel.table.verticalScrollBar()
    pending_positions = random.Random(0).choices(range(row_count), k=_SCROLL_JUMP_COUNT)
    yield _measure_operation(
        f"{_SCROLL_JUMP_COUNT} jumps of the scroll bar",
        lambda: None,
        is_finished=lambda: not pending_positions,
        on_tick=lambda: scroll_bar.setValue(pending_positions.pop()),
    )
    for query in ("order", ""):
        yield _measure_until_idle(window, f"filtering for “{query}”", partial(panel.search_edit.setText, query))
    sort_rows = partial(panel.table.horizontalHeader().setSortIndicator, 1, Qt.SortOrder.DescendingOrder)
    yield _measure_until_idle(window, "sorting", sort_rows)
    yield _measure_until_idle(window, "selecting every row", panel.table.selectAll)
    copy_signals = []
    QApplication.clipboard().dataChanged.connect(lambda: copy_signals.append(True))
    yield _measure_operation("copying every row", panel.table.copy, is_finished=lambda: copy_signals)


def _measure_review_and_history(window: MainWindow, workflow_id):
    yield _measure_until_idle(window, "opening Review", partial(_open_tab, window, workflow_id, "Review"))
    option_button = _find_visible_widget(_find_visible_widget(window, RowCard), QPushButton)
    yield _measure_until_idle(window, "reviewing a row", option_button.click)
    for title in ("Home", "History"):
        yield _measure_until_idle(window, f"opening {title}", partial(window.show_page, title))
    search_edit = _find_visible_widget(window.show_page("History"), QLineEdit)
    yield _measure_until_idle(window, "searching History", partial(search_edit.setText, "round"))


def _measure_saves(window: MainWindow, record):
    workspace = window.context.workspace
    batch_run = workspace.batch_repository.list_runs(record)[0]
    writers_by_file_name = {
        "answers.xlsx": partial(workspace.predictions.save_batch_run, batch_run.id),
        "report.html": partial(workspace.reports.save_report, record.id),
        "export.json": partial(workspace.workflows.export_workflow, record.id),
    }
    for file_name, write_file in writers_by_file_name.items():
        path = workspace.data_directory / file_name
        start_save = partial(window.context.start_save, path, partial(write_file, path))
        yield _measure_until_idle(window, f"saving {file_name}", start_save)
        assert path.exists(), f"{file_name} was not saved"


def _measure_forms(window: MainWindow, sample):
    goals_page = window.show_page("Goals")
    template_title = load_goal_templates()[0].goal
    (button,) = [button for button in goals_page.findChildren(QPushButton) if button.accessibleName() == template_title]
    yield _measure_until_idle(window, "opening a goal template", button.click)
    yield _measure_until_idle(window, "opening New workflow", partial(window.navigator.open_creation_page, sample))


def _write_repeated_rows(source_path, output_path, row_count):
    with source_path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    with output_path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *islice(cycle(rows), row_count)])


def _open_tab(window: MainWindow, workflow_id, tab_title):
    window.context.workflow_tab_requested.emit(workflow_id, tab_title)


def _find_visible_widget(parent, widget_class):
    return next(widget for widget in parent.findChildren(widget_class) if widget.isVisible())
