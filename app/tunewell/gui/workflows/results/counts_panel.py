"""The count and share of each label in a run, beside their trend across runs."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QWidget

from tunewell.core.formatting import truncate_text
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.chart_view import ChartView
from tunewell.gui.widgets.controls import set_plain_tool_tip
from tunewell.gui.widgets.layouts import create_row
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.reports.count_charts import build_trend_chart, format_share, format_share_change, format_share_interval
from tunewell.serving.counts import LabelCount, RunCounts
from tunewell.serving.share_intervals import ShareInterval

_PANEL_HEIGHT = 178
_CHART_HEIGHT = 122
_ROW_HEIGHT = 26
_MAX_TITLE_LABEL_CHARACTERS = 15
_HEADER_CHARACTER_WIDTH = 8
_MAX_INTERVAL_WIDTH = 0.5
"""A wider interval of a share is too uninformative to display."""
_TABLE_STRETCH = 3
_CHART_STRETCH = 2


class CountsPanel(QWidget):
    """`label_activated` carries the id of a run and a label whose rows the user wants to see."""

    label_activated = Signal(str, str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._counts: RunCounts | None = None
        self._columns: dict[str, int] = {}
        self._chart_state: object = None
        self._table = LazyTableView(translate_text("Rows for each label"), {})
        self._table.setSelectionMode(LazyTableView.SelectionMode.ExtendedSelection)
        self._table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self._table.clicked.connect(self._activate_row)
        self._table.activated.connect(self._activate_row)
        self._table.connect_selection_changed(self._update_chart)
        set_plain_tool_tip(self._table.horizontalHeader(), describe_count_columns())
        self._chart_view = ChartView(context, height=_CHART_HEIGHT)
        self._chart_view.mark_activated.connect(lambda key: self.label_activated.emit(*key))
        layout = create_row(self._table, self._chart_view)
        layout.setStretchFactor(self._table, _TABLE_STRETCH)
        layout.setStretchFactor(self._chart_view, _CHART_STRETCH)
        self.setLayout(layout)
        self.setFixedHeight(_PANEL_HEIGHT)

    def show_counts(self, counts: RunCounts) -> None:
        if self._counts is not None and _list_labels(self._counts) != _list_labels(counts):
            self._table.clearSelection()
        self._counts = counts
        columns = _build_columns(counts)
        if columns != self._columns:
            self._columns = columns
            self._table.set_columns(columns)
        rows = [_format_count(count) for count in counts.labels]
        uncounted_rows = {
            translate_text("(spot checks)"): counts.hidden_count,
            translate_text("(no answer)"): counts.unanswered_count,
        }
        rows += [(title, f"{count:,}", "", "", "") for title, count in uncounted_rows.items() if count]
        self._table.set_rows(rows)
        self._update_chart()

    def _activate_row(self, index: QModelIndex) -> None:
        if self._counts is not None and index.row() < len(self._counts.labels):
            self.label_activated.emit(self._counts.trend[-1].run.id, self._counts.labels[index.row()].label)

    def _update_chart(self) -> None:
        """Chart the selected labels, or else the most frequent one."""
        if self._counts is None:
            return
        labels = _list_labels(self._counts)
        labels = [labels[index] for index in self._table.get_selected_indices() if index < len(labels)] or labels[:1]
        state = (labels, self._counts.trend)
        if state != self._chart_state:
            self._chart_state = state
            self._chart_view.set_chart(build_trend_chart(_format_chart_title(labels), self._counts.trend, labels))


def describe_count_columns() -> str:
    return translate_text(
        "Rows and shares include your corrections. Spot checks count once you have answered them, so until then "
        "shares are of the other rows.\n\n"
        "“Could really be” is the share that you would find by checking every row yourself, 19 times in 20. "
        "It narrows as you review.\n\n"
        "Change is the difference from the sheet before, in percentage points."
    )


def _format_chart_title(labels: list[str]) -> str:
    if len(labels) != 1:
        return translate_text("Trend")
    return translate_text("Trend: {label}").format(label=truncate_text(labels[0], _MAX_TITLE_LABEL_CHARACTERS))


def _list_labels(counts: RunCounts) -> list[str]:
    return [count.label for count in counts.labels]


def _build_columns(counts: RunCounts) -> dict[str, int]:
    share_title = translate_text("% of {count:,}").format(count=counts.trend[-1].row_count)
    columns = {
        translate_text("Label"): STRETCH_WIDTH,
        translate_text("Rows"): 60,
        share_title: max(64, _HEADER_CHARACTER_WIDTH * len(share_title) + Spacing.S),
        translate_text("Could really be"): 108,
    }
    return columns | ({translate_text("Change"): 68} if len(counts.trend) > 1 else {})


def _format_interval(interval: ShareInterval) -> str:
    low, high = interval
    return translate_text("Not known yet") if high - low > _MAX_INTERVAL_WIDTH else format_share_interval(interval)


def _format_count(count: LabelCount) -> TableRow:
    return (
        count.label,
        f"{count.row_count:,}",
        format_share(count.share),
        _format_interval(count.interval) if count.interval else "",
        "" if count.share_change is None else format_share_change(count.share_change),
    )
