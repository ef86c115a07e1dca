"""The most frequent confusions between labels, and the confusion matrix. Each opens its train examples."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from tunewell.core.formatting import truncate_text
from tunewell.gui.design import get_color
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label, format_plain_tool_tip
from tunewell.gui.widgets.layouts import create_column, create_frame
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableView
from tunewell.gui.workflows.examples.section import Section
from tunewell.gui.workflows.examples.state import ExamplesState

type LabelPair = tuple[str, str]
"""The expected label and the predicted label."""
type _ModelIndex = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
_DATA_ROLES = {
    role.value
    for role in (
        _Role.DisplayRole,
        _Role.ToolTipRole,
        _Role.BackgroundRole,
        _Role.TextAlignmentRole,
        _Role.AccessibleTextRole,
    )
}
_COUNT_COLUMN_WIDTH = 190
_CELL_WIDTH = 42
_MAX_NAMED_COLUMN_COUNT = 6
"""With more labels, a column is headed by the number of its label."""
_MAX_HEADER_CHARACTERS = 30


class _ConfusionModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.labels: Sequence[str] = ()
        self.counts: Mapping[LabelPair, int] = {}

    @property
    def has_named_columns(self) -> bool:
        return len(self.labels) <= _MAX_NAMED_COLUMN_COUNT

    def set_counts(self, labels: Sequence[str], counts: Mapping[LabelPair, int]) -> None:
        self.beginResetModel()
        self.labels = labels
        self.counts = counts
        self.endResetModel()

    def get_pair(self, index: _ModelIndex) -> LabelPair:
        return self.labels[index.row()], self.labels[index.column()]

    def rowCount(self, parent: _ModelIndex | None = None) -> int:
        return len(self.labels)

    def columnCount(self, parent: _ModelIndex | None = None) -> int:
        return len(self.labels)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> str | None:
        if role == _Role.ToolTipRole:
            return format_plain_tool_tip(self.labels[section])
        if role != _Role.DisplayRole:
            return None
        label = truncate_text(self.labels[section], _MAX_HEADER_CHARACTERS)
        if self.has_named_columns:
            return label
        return str(section + 1) if orientation == Qt.Orientation.Horizontal else f"{section + 1}  {label}"

    def data(self, index: _ModelIndex, role: int = _Role.DisplayRole) -> object:
        if role not in _DATA_ROLES:
            return None
        pair = self.get_pair(index)
        count = self.counts.get(pair)
        if count is None:
            return None
        match role:
            case _Role.DisplayRole:
                return f"{count:,}"
            case _Role.BackgroundRole:
                return get_color("success_background" if pair[0] == pair[1] else "warning_background")
            case _Role.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignCenter
        text = f"{_describe_pair(pair)}: {count:,}"
        return format_plain_tool_tip(text) if role == _Role.ToolTipRole else text


class _MatrixView(TableView):
    """Emits `clicked` for Enter too, because one click opens a cell."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.clicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class ConfusionSection(Section):
    def __init__(self, state: ExamplesState) -> None:
        super().__init__(state)
        self._confusions: list[LabelPair] = []
        self._summary_label = create_label()
        columns = {
            translate_text("You labelled it"): STRETCH_WIDTH,
            translate_text("Tunewell says"): STRETCH_WIDTH,
            translate_text("Examples"): _COUNT_COLUMN_WIDTH,
        }
        self._list = LazyTableView(translate_text("Commonest mix-ups"), columns)
        self._list.connect_row_activated(lambda index: self._open_pair(self._confusions[index]))
        self._model = _ConfusionModel(self)
        self._matrix = _MatrixView(translate_text("Every label against every other"))
        self._matrix.setModel(self._model)
        self._matrix.setShowGrid(True)
        self._matrix.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self._matrix.verticalHeader().show()
        self._matrix.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._matrix.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self._matrix.horizontalHeader().setDefaultSectionSize(_CELL_WIDTH)
        self._matrix.clicked.connect(lambda index: self._open_pair(self._model.get_pair(index)))
        legend = translate_text(
            "Each row is your label, and each column is what Tunewell says. Green is where they agree. "
            "Click a number to see those examples."
        )
        layout = create_column(self._summary_label, self._list, create_label(legend, "muted"), self._matrix)
        layout.setStretchFactor(self._list, 2)
        layout.setStretchFactor(self._matrix, 3)
        self.set_content(create_frame(layout))
        state.analysis_changed.connect(self._show_analysis)
        self._show_analysis()

    def _show_analysis(self) -> None:
        if self.state.analysis is None or not self.state.analysis.analysis.confusion:
            self.show_analysis_placeholder()
            return
        analysis = self.state.analysis.analysis
        counts = {pair: len(indices) for pair, indices in analysis.confusion.items()}
        label_counts = {info.label: info.count for info in analysis.labels}
        confusions = sorted((pair for pair in counts if pair[0] != pair[1]), key=lambda pair: (-counts[pair], pair))
        self._confusions = confusions
        count_text = translate_text("{count:,} of its {total:,}")
        self._list.set_rows(
            [(*pair, count_text.format(count=counts[pair], total=label_counts[pair[0]])) for pair in confusions]
        )
        self._list.setHidden(not confusions)
        if confusions:
            summary = translate_text(
                "Tunewell mixes up {fraction:.0%} of the practice examples. Double-click a line to see them."
            ).format(fraction=sum(counts[pair] for pair in confusions) / sum(counts.values()))
        else:
            summary = translate_text("Tunewell mixes up none of the practice examples.")
        if 1 in label_counts.values():
            note = translate_text("Each is checked against the others, so a label's only example always counts here.")
            summary = f"{summary} {note}"
        self._summary_label.setText(summary)

        # The labels of the most frequent confusions come first, so that those cells are visible without scrolling.
        labels = dict.fromkeys([*(label for pair in confusions for label in pair), *label_counts])
        self._model.set_counts(list(labels), counts)
        resize_modes = QHeaderView.ResizeMode
        self._matrix.horizontalHeader().setSectionResizeMode(
            resize_modes.Stretch if self._model.has_named_columns else resize_modes.Fixed
        )
        self.show_content()

    def _open_pair(self, pair: LabelPair) -> None:
        loaded = self.state.analysis
        if loaded is not None and (indices := loaded.analysis.confusion.get(pair)):
            self.examples_requested.emit(_describe_pair(pair), [loaded.examples[index] for index in indices])


def _describe_pair(pair: LabelPair) -> str:
    expected, predicted = pair
    if expected == predicted:
        return translate_text("Labelled “{expected}”, and Tunewell agrees").format(expected=expected)
    text = translate_text("Labelled “{expected}”, but Tunewell says “{predicted}”")
    return text.format(expected=expected, predicted=predicted)
