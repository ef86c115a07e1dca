"""The card of one workflow on the Home page."""

from functools import partial

from PySide6.QtCore import QDate, QLocale, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from tunewell.application.overview import NextAction, WorkflowOverview
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_icon_button, create_label
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.indicators import ElidedLabel, create_badge
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_divider, create_equal_width_row, create_row
from tunewell.gui.workflows.next_actions import create_action_button

_NO_VALUE = "–"


class WorkflowCard(QFrame):
    """A click opens the workflow, and a dropped file is predicted by it."""

    def __init__(self, context: AppContext, overview: WorkflowOverview, *, is_busy: bool) -> None:
        super().__init__()
        self._open_workflow = partial(context.workflow_tab_requested.emit, overview.id, "")
        self.setProperty("role", "card")
        self.setAccessibleName(overview.name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

        open_title = translate_text("Open {name}").format(name=overview.name)
        open_button = create_icon_button(open_title, self._open_workflow, icon="chevron-right")
        header = create_row(ElidedLabel(overview.name, "lead"), *_create_badges(overview), STRETCH, open_button)
        figures = create_equal_width_row(
            _create_accuracy_figure(overview),
            _create_last_run_figure(overview),
            _create_review_figure(overview),
            spacing=Spacing.M,
        )
        if is_busy:
            action_button = create_button(translate_text("See progress"), self._open_workflow, icon="loader")
        else:
            action_button = create_action_button(context, overview, overview.next_action)
        footer = create_row(action_button, STRETCH)
        if overview.next_action is not NextAction.INSTALL_EXTENSION:
            footer.addWidget(ElidedLabel(translate_text("Drop a sheet here"), "small"))
            accept_dropped_files(self, lambda paths: context.prediction_requested.emit(overview.id, paths[0]))
        layout = create_column(header, figures, create_divider(), footer, spacing=Spacing.M)
        layout.setContentsMargins(Spacing.L, Spacing.M, Spacing.L, Spacing.M)
        self.setLayout(layout)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self._open_workflow()


def _create_badges(overview: WorkflowOverview) -> list[QWidget]:
    if overview.next_action is NextAction.INSTALL_EXTENSION:
        return [create_badge(translate_text("Cannot be opened"), "error")]
    if overview.monitoring_notice:
        return [create_badge(translate_text("Has a warning"), "warning")]
    if overview.next_action is NextAction.APPROVE:
        return [create_badge(translate_text("Better version found"), "accent")]
    if overview.version_number is None:
        return []
    return [create_badge(translate_text("Version {number}").format(number=overview.version_number))]


def _create_figure(title: str, value: str, caption: str) -> QLayout:
    value_label = create_label(value, "title", wrap=False)
    value_label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
    return create_column(ElidedLabel(title, "small"), value_label, ElidedLabel(caption, "small"), spacing=0)


def _create_accuracy_figure(overview: WorkflowOverview) -> QLayout:
    title = translate_text("Gets right")
    if overview.accuracy is None:
        return _create_figure(title, _NO_VALUE, translate_text("Not tested yet"))
    score = overview.accuracy.score
    caption = translate_text("of {count:,} tested").format(count=score.row_count)
    return _create_figure(title, f"{score.accuracy:.0%}", caption)


def _create_last_run_figure(overview: WorkflowOverview) -> QLayout:
    title = translate_text("Last sheet")
    if overview.last_run is None:
        return _create_figure(title, _NO_VALUE, translate_text("None yet"))
    created = overview.last_run.created.astimezone()
    date = QDate(created.year, created.month, created.day)
    date_text = translate_text("Today") if date == QDate.currentDate() else QLocale().toString(date, "d MMM")
    return _create_figure(title, date_text, _format_row_count(overview.last_run.row_count))


def _create_review_figure(overview: WorkflowOverview) -> QLayout:
    title = translate_text("To review")
    if overview.last_run is None:
        return _create_figure(title, _NO_VALUE, translate_text("None yet"))
    caption = translate_text("in that sheet") if overview.review_count else translate_text("All done")
    return _create_figure(title, f"{overview.review_count:,}", caption)


def _format_row_count(row_count: int) -> str:
    return translate_text("1 row") if row_count == 1 else translate_text("{count:,} rows").format(count=row_count)
