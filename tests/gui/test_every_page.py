"""Properties of every page and tab, checked on a new workflow and on one that has been used."""

import re
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QScrollArea,
    QTabBar,
    QTableView,
    QWidget,
)

from tests.batch_runs import predict_texts
from tests.fake_model import generate_tickets
from tests.gui.scenarios import write_csv
from tunewell.gui.sidebar import get_page_texts
from tunewell.gui.workflows.view import TAB_TITLES

SMALLEST_WINDOW_SIZE = QSize(1024, 700)
MAX_CHECKED_ROW_COUNT = 30
JARGON_PATTERN = re.compile(
    r"example vote|shortlist|answer shape|\blooks? \d|\b(?:a|each|this|\d+) looks?\b|\btiers?\b|\bfloor\b"
    r"|\bweigh(?:s|ed|ing)?\b|\bvoid\b|version 0|\bfreezes\b|epsilon|union bound|chatter|run unasked|tokens? a row"
    r"|\{\{|\b[a-z]+(?:_[a-z]+)+\b|current version|\.gguf|\b[0-9a-f]{12,}\b",
    re.IGNORECASE,
)
PATH_PATTERN = re.compile(r"\S*[/\\]\S*")


class WindowShowRecorder(QObject):
    def __init__(self):
        super().__init__()
        self.class_names = []

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget) and watched.isWindow():
            self.class_names.append(type(watched).__name__)
        return False


def list_displayed_texts(widget):
    if isinstance(widget, QLabel | QAbstractButton):
        return [widget.text()]
    if isinstance(widget, QComboBox):
        return [widget.itemText(index) for index in range(widget.count())]
    if isinstance(widget, QTabBar):
        return [widget.tabText(index) for index in range(widget.count())]
    if not isinstance(widget, QTableView) or widget.model() is None:
        return []
    model = widget.model()
    columns = range(widget.horizontalHeader().count())
    rows = range(min(widget.verticalHeader().count(), MAX_CHECKED_ROW_COUNT))
    texts = [model.headerData(column, Qt.Orientation.Horizontal) for column in columns]
    return [str(text or "") for text in texts + [model.index(row, column).data() for row in rows for column in columns]]


def is_unnamed_control(widget):
    takes_focus = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and not widget.focusProxy()
    is_part_of_control = isinstance(widget.parent(), QComboBox | QAbstractItemView)
    has_own_text = isinstance(widget, QTabBar) or (isinstance(widget, QAbstractButton) and widget.text())
    return takes_focus and not is_part_of_control and not has_own_text and not widget.accessibleName()


def iterate_tab_stops(window):
    widget = window.nextInFocusChain()
    while widget is not window:
        takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        if takes_focus and widget.isVisible() and widget.isEnabled():
            yield widget
        widget = widget.nextInFocusChain()


def is_in_reading_order(widget, next_widget):
    """Return whether `next_widget` is inside `widget`, below it, or further right and so in a later column."""
    rect, next_rect = (QRect(item.mapToGlobal(QPoint()), item.size()) for item in (widget, next_widget))
    if widget.isAncestorOf(next_widget) or next_widget.isAncestorOf(widget):
        return True
    ancestor = widget.parentWidget()
    while not ancestor.isAncestorOf(next_widget):  # A widget that is scrolled out of view is where its scroll area is.
        if isinstance(ancestor, QScrollArea):
            rect = QRect(ancestor.mapToGlobal(QPoint()), ancestor.size())
        ancestor = ancestor.parentWidget()
    return next_rect.top() >= rect.bottom() or next_rect.left() >= rect.right()


def describe_control(widget):
    return repr(widget.accessibleName() or (list_displayed_texts(widget) or [type(widget).__name__])[0])


def iterate_problems(driver):
    """Yield what is wrong with the visible widgets. Details and Advanced are collapsed, and so are exempt."""
    min_size = driver.window.minimumSizeHint()
    if min_size.expandedTo(SMALLEST_WINDOW_SIZE) != SMALLEST_WINDOW_SIZE:
        yield f"needs {min_size.width()}x{min_size.height()}"
    for widget, next_widget in pairwise(iterate_tab_stops(driver.window)):
        if not is_in_reading_order(widget, next_widget):
            yield f"Tab goes back from {describe_control(widget)} to {describe_control(next_widget)}"
    for widget in driver.find_visible(QWidget):
        if is_unnamed_control(widget):
            yield f"{type(widget).__name__} in {type(widget.parent()).__name__} has no accessible name"
        if isinstance(widget, QLabel) and widget.text() and widget.textFormat() != Qt.TextFormat.PlainText:
            yield f"{widget.text()!r} is not plain text"
        if isinstance(widget, QScrollArea) and widget.horizontalScrollBar().maximum():
            yield f"a scroll area is {widget.horizontalScrollBar().maximum()} pixels too narrow"
        for text in list_displayed_texts(widget):
            if match := JARGON_PATTERN.search(PATH_PATTERN.sub("", text)):
                yield f"{match.group()!r} in {text!r}"


def iterate_views(driver, workflow_ids, table_path):
    """Show each page and tab in turn, and yield its name."""
    context = driver.window.context
    for title in get_page_texts():
        driver.window.show_page(title)
        yield title
    driver.window.show_page("Goals")
    driver.click_button("Build a goal")
    yield "Goal editor"
    for number, workflow_id in enumerate(workflow_ids, start=1):
        for title in TAB_TITLES:
            context.workflow_tab_requested.emit(workflow_id, title)
            yield f"{title} {number}"
    context.creation_requested.emit(table_path)
    yield "New workflow"


def test_every_page_is_accessible_plain_and_fits_a_small_window(
    tuned_workflow, create_workflow, workspace, open_window, job, tmp_path
):
    tickets = generate_tickets(60, seed=2)
    predict_texts(workspace, job, [ticket.input for ticket in tickets])
    new_workflow = create_workflow("<h1>$x^$ & y</h1>")
    table_path = write_csv(tmp_path / "tickets.csv", ["Message", "Team"], [(t.input, t.expected) for t in tickets])
    driver = open_window(workspace, tab_title=None)
    driver.window.resize(SMALLEST_WINDOW_SIZE)

    problems = []
    recorder = WindowShowRecorder()
    QApplication.instance().installEventFilter(recorder)
    try:
        for name in iterate_views(driver, [tuned_workflow.id, new_workflow.id], table_path):
            driver.wait_until_idle()
            driver.save_screenshot(f"small-{name}")
            problems += [f"{name}: {problem}" for problem in dict.fromkeys(iterate_problems(driver))]
    finally:
        QApplication.instance().removeEventFilter(recorder)
    assert not problems, "\n".join(problems)
    assert recorder.class_names == []
