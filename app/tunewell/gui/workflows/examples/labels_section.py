"""The table of labels, with their counts, precision, recall and descriptions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt

from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_row
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.gui.workflows.examples import label_dialogs
from tunewell.gui.workflows.examples.section import Section, add_shortcut
from tunewell.gui.workflows.examples.state import ExamplesState

_LABEL_COLUMN_WIDTH = 220
_NUMBER_COLUMN_WIDTH = 95
_PRECISION_COLUMN_WIDTH = 150
_MISSING_VALUE = "–"


class _LabelRow(NamedTuple):
    """The fields are in the order of the columns."""

    label: str
    example_count: int
    recall: float | None
    precision: float | None
    description: str


class LabelsSection(Section):
    def __init__(self, state: ExamplesState) -> None:
        super().__init__(state)
        self._rows: list[_LabelRow] = []
        self._label_buttons = [
            create_button(translate_text("Show its examples"), partial(self._run_action, self._show_examples)),
            create_button(translate_text("Rename or describe…"), partial(self._run_action, self._edit_label)),
            create_button(translate_text("Merge…"), partial(self._run_action, self._merge_labels)),
            create_button(translate_text("Split…"), partial(self._run_action, self._split_label)),
            create_button(translate_text("Retire…"), partial(self._run_action, self._retire_labels), "destructive"),
        ]
        add_label = partial(label_dialogs.open_label_dialog, state, None)
        toolbar = create_row(
            *self._label_buttons, STRETCH, create_button(translate_text("Add a label…"), add_label, icon="plus")
        )
        columns = {
            translate_text("Label"): _LABEL_COLUMN_WIDTH,
            translate_text("Examples"): _NUMBER_COLUMN_WIDTH,
            translate_text("Caught"): _NUMBER_COLUMN_WIDTH,
            translate_text("Belong there"): _PRECISION_COLUMN_WIDTH,
            translate_text("Description"): STRETCH_WIDTH,
        }
        self._table = LazyTableView(translate_text("All labels"), columns)
        self._table.connect_row_activated(lambda _: self._run_action(self._show_examples))
        self._table.connect_selection_changed(self._update_buttons)
        add_shortcut(self._table, "F2", partial(self._run_action, self._edit_label))
        header = self._table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(_LabelRow._fields.index("example_count"), Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(self._update_table)
        legend = translate_text(
            "Caught 90%: of 10 rows that belong under this label, Tunewell puts 9 there and misses 1.\n"
            "Belong there 90%: of 10 rows that Tunewell puts under this label, 9 belong there and 1 does not."
        )
        self.set_content(create_frame(create_column(toolbar, self._table, create_label(legend, "small"))))
        state.examples_changed.connect(self._update_table)
        state.analysis_changed.connect(self._update_table)
        self._update_table()

    def _update_table(self) -> None:
        selected_labels = self._get_selected_labels()
        analysis = self.state.analysis
        scores = {info.label: (info.recall, info.precision) for info in analysis.analysis.labels} if analysis else {}
        rows = [
            _LabelRow(info.label, info.count, *scores.get(info.label, (None, None)), info.description)
            for info in self.state.examples.labels
        ]
        header = self._table.horizontalHeader()
        column_index = header.sortIndicatorSection()
        rows.sort(key=lambda row: row.label.casefold())
        rows.sort(
            key=lambda row: _build_sort_key(row[column_index]),
            reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        self._rows = rows
        self._table.set_rows([_format_row(row) for row in rows])
        if self._get_selected_labels() != selected_labels:
            self._table.clearSelection()
            labels = [row.label for row in rows]
            if selected_labels and selected_labels[0] in labels:
                self._table.selectRow(labels.index(selected_labels[0]))
        self._update_buttons()

    def _get_selected_labels(self) -> list[str]:
        return [self._rows[index].label for index in self._table.get_selected_indices()]

    def _update_buttons(self) -> None:
        for button in self._label_buttons:
            button.setEnabled(self._table.selectionModel().hasSelection())

    def _run_action(self, action: Callable[[Sequence[str]], object]) -> None:
        if labels := self._get_selected_labels():
            self.context.try_action(partial(action, labels))

    def _show_examples(self, labels: Sequence[str]) -> None:
        examples = [example for example in self.state.examples.train_set.examples if example.expected in labels]
        self.examples_requested.emit(translate_text("Labelled {labels}").format(labels=", ".join(labels)), examples)

    def _edit_label(self, labels: Sequence[str]) -> None:
        label_dialogs.open_label_dialog(self.state, labels[0])

    def _merge_labels(self, labels: Sequence[str]) -> None:
        label_dialogs.open_merge_dialog(self.state, labels)

    def _split_label(self, labels: Sequence[str]) -> None:
        label_dialogs.confirm_split(self.state, labels[0])

    def _retire_labels(self, labels: Sequence[str]) -> None:
        label_dialogs.confirm_retirement(self.state, labels)


def _build_sort_key(value: str | float | None) -> tuple[float, str]:
    if isinstance(value, str):
        return (0, value.casefold())
    return (-1 if value is None else value, "")


def _format_row(row: _LabelRow) -> TableRow:
    recall, precision = (_MISSING_VALUE if value is None else f"{value:.0%}" for value in (row.recall, row.precision))
    return (row.label, f"{row.example_count:,}", recall, precision, row.description)
