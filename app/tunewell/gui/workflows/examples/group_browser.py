"""Groups of similar rows, in which the user gives one label to the rows that they check."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTableView, QWidget

from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_caption, format_plain_tool_tip
from tunewell.gui.widgets.indicators import ElidedLabel
from tunewell.gui.widgets.layouts import create_column, create_row
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.gui.workflows.learning.label_selector import LabelSelector
from tunewell.learning.groups import Topic
from tunewell.serving.batch_run import BatchRow, RowFilter

type _RowKey = tuple[str, int]
"""The id of a batch run, and a position in it."""

_COUNT_COLUMN_WIDTH = 64
_MAX_ROW_CHARACTERS = 300
_MAX_LISTED_ROW_COUNT = 500
"""Only listed rows are labeled. The others of a larger group take their place afterwards."""


class GroupBrowser(QWidget):
    """Rows that have a human label are not listed, so they return after an undo."""

    def __init__(self, state: ExamplesState, accessible_name: str) -> None:
        super().__init__()
        self._state = state
        self._groups: Sequence[Topic] = ()
        self._labels: Sequence[str] = ()
        self._unlabeled_rows: list[list[BatchRow]] = []
        self._listed_rows: list[BatchRow] = []
        self._listed_index: int | None = None
        self._excluded_keys: set[_RowKey] = set()
        """The rows that were unchecked when their group was labeled."""

        columns = {accessible_name: STRETCH_WIDTH, translate_text("Rows"): _COUNT_COLUMN_WIDTH}
        self._group_table = LazyTableView(accessible_name, columns)
        self._group_table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self._group_table.connect_selection_changed(self._show_selected_group)
        self._keywords_label = ElidedLabel(role="muted")
        self._row_list = QListWidget()
        self._row_list.setUniformItemSizes(True)
        self._row_list.setAccessibleName(translate_text("Rows of the group"))
        self._row_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._row_list.itemChanged.connect(self._update_buttons)
        self._toggle_button = create_button("", self._toggle_all_rows, "link")
        self._label_selector = LabelSelector(translate_text("Label for these rows"))
        self._label_button = create_button("", lambda: state.context.try_action(self._label_checked_rows), "primary")

        header = create_row(self._keywords_label, self._toggle_button)
        header.setStretch(0, 1)
        footer = create_row(create_caption(translate_text("Label")), self._label_selector, self._label_button)
        layout = create_row(self._group_table, create_column(header, self._row_list, footer), spacing=Spacing.M)
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.setLayout(layout)
        state.context.workspace_changed.connect(self.refresh_rows)

    def set_groups(self, groups: Sequence[Topic], labels: Sequence[str]) -> None:
        """Display `groups`. `labels` has the label to propose for each, which may be empty."""
        self._groups = groups
        self._labels = labels
        self._listed_index = None
        self._show_rows([list(group.rows) for group in groups])
        self.refresh_rows()

    def refresh_rows(self) -> None:
        groups = self._groups
        if not groups or not self.isVisible():
            return
        repository = self._state.workspace.batch_repository

        def load_unlabeled_rows(_: Job) -> list[list[BatchRow]]:
            runs = map(repository.get_run, {row.run_id for group in groups for row in group.rows})
            keys = {_get_key(row) for run in runs for row in repository.list_rows(run, RowFilter.UNLABELED)}
            return [[row for row in group.rows if _get_key(row) in keys] for group in groups]

        self._state.context.start_query(self, "rows", load_unlabeled_rows, self._show_rows)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh_rows()

    def _show_rows(self, unlabeled_rows: list[list[BatchRow]]) -> None:
        self._unlabeled_rows = unlabeled_rows
        self._group_table.set_rows(
            [
                (label or group.name, f"{len(rows):,}" if rows else "✓")
                for group, label, rows in zip(self._groups, self._labels, unlabeled_rows, strict=True)
            ]
        )
        if not self._group_table.get_selected_indices():
            self._group_table.selectRow(0)
        self._show_selected_group()

    def _show_selected_group(self) -> None:
        self._label_selector.set_labels(self._state.list_label_names())
        for index in self._group_table.get_selected_indices():
            rows = self._unlabeled_rows[index][:_MAX_LISTED_ROW_COUNT]
            is_new_group = index != self._listed_index
            if is_new_group:
                keywords = ", ".join(self._groups[index].keywords)
                self._keywords_label.setText(translate_text("Typical words: {words}").format(words=keywords))
                self._label_selector.setEditText(self._labels[index])
            if is_new_group or rows != self._listed_rows:
                self._list_rows(rows, self._excluded_keys)
            self._listed_index = index

    def _list_rows(self, rows: list[BatchRow], unchecked_keys: Collection[_RowKey]) -> None:
        self._listed_rows = rows
        self._row_list.clear()
        for row in rows:
            item = QListWidgetItem(truncate_text(row.input, _MAX_ROW_CHARACTERS))
            item.setToolTip(format_plain_tool_tip(item.text()))
            item.setCheckState(Qt.CheckState.Unchecked if _get_key(row) in unchecked_keys else Qt.CheckState.Checked)
            self._row_list.addItem(item)
        self._update_buttons()

    def _get_checked_rows(self) -> list[BatchRow]:
        return [
            row
            for index, row in enumerate(self._listed_rows)
            if self._row_list.item(index).checkState() == Qt.CheckState.Checked
        ]

    def _toggle_all_rows(self) -> None:
        self._list_rows(self._listed_rows, set(map(_get_key, self._listed_rows)) if self._get_checked_rows() else ())

    def _update_buttons(self) -> None:
        checked_count = len(self._get_checked_rows())
        self._toggle_button.setText(translate_text("Untick all") if checked_count else translate_text("Tick all"))
        self._toggle_button.setEnabled(bool(self._listed_rows))
        self._label_button.setText(translate_text("Label the ticked rows ({count:,})").format(count=checked_count))
        self._label_button.setEnabled(checked_count > 0)

    def _label_checked_rows(self) -> None:
        checked_rows = self._get_checked_rows()
        self._state.editor.label_rows(checked_rows, self._label_selector.read_label())
        self._excluded_keys.update(map(_get_key, self._listed_rows))
        self._excluded_keys.difference_update(map(_get_key, checked_rows))
        if self._listed_index is not None:
            self._group_table.selectRow(min(self._listed_index + 1, len(self._groups) - 1))


def _get_key(row: BatchRow) -> _RowKey:
    return (row.run_id, row.position)
