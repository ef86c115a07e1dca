"""Table views that stay responsive at 100,000 rows, and copy their selection as tab-separated text."""

import csv
import re
import struct
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import SimpleNamespace

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    QTimer,
)
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from tunewell.core.formatting import truncate_text
from tunewell.gui.widgets.controls import Handler, format_plain_tool_tip

type TableRow = Sequence[object]
type _ModelIndex = QModelIndex | QPersistentModelIndex

STRETCH_WIDTH = 0
"""The width of a column that shares the remaining space."""

# `data` is called for every role of every visible cell, and comparing with Qt's enum members is slow.
_DISPLAY_ROLE = Qt.ItemDataRole.DisplayRole.value
_TOOL_TIP_ROLE = Qt.ItemDataRole.ToolTipRole.value

_MAX_CELL_CHARACTERS = 300
_MIN_TOOL_TIP_CHARACTERS = 26
_MAX_TOOL_TIP_CHARACTERS = 1000
_ROW_HEIGHT = 30
_HEADER_HEIGHT = 38
_COPY_SLICE_SECONDS = 0.03
_INITIAL_COLUMN_WIDTH = 100
_MAX_FITTED_ROWS = 14
_ASTRAL_PATTERN = re.compile("[\U00010000-\U0010ffff]")


class _LazyTableModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.headers: Sequence[str] = ()
        self.row_count = 0
        self.get_row: Callable[[int], TableRow] = lambda _: ()

    def rowCount(self, parent: _ModelIndex | None = None) -> int:
        return self.row_count

    def columnCount(self, parent: _ModelIndex | None = None) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY_ROLE) -> str | None:
        if role == _DISPLAY_ROLE and orientation == Qt.Orientation.Horizontal:
            return self.headers[section]
        return None

    def data(self, index: _ModelIndex, role: int = _DISPLAY_ROLE) -> str | None:
        if role not in (_DISPLAY_ROLE, _TOOL_TIP_ROLE):
            return None
        text = str(self.get_row(index.row())[index.column()])
        if role == _DISPLAY_ROLE:
            # Slicing first bounds the cost of collapsing the whitespace of a very long cell.
            return truncate_text(text[: 2 * _MAX_CELL_CHARACTERS], _MAX_CELL_CHARACTERS)
        if len(text) < _MIN_TOOL_TIP_CHARACTERS:
            return None
        return format_plain_tool_tip(text[:_MAX_TOOL_TIP_CHARACTERS])


class TableView(QTableView):
    """The base class of tables, for any model. It selects cells unless `setSelectionBehavior` is called."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self._copy_steps: Iterator[None] = iter(())
        self._copy_timer = QTimer(self)
        self._copy_timer.timeout.connect(self._continue_copy)

    def setModel(self, model: QAbstractItemModel | None) -> None:
        super().setModel(model)
        if model is None:
            return
        # To paint a section, a header that shares the selection calls `flags` for every selected row.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))
        model.modelAboutToBeReset.connect(self._copy_timer.stop)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def get_cell_texts(self, row_index: int, column_indices: Sequence[int]) -> list[str]:
        """Return the text to copy: the model's edit role, or its display role where that is None."""
        indices = (self.model().index(row_index, column_index) for column_index in column_indices)
        values = (
            index.data() if (value := index.data(Qt.ItemDataRole.EditRole)) is None else value for index in indices
        )
        return ["" if value is None else str(value) for value in values]

    def get_selected_indices(self) -> list[int]:
        """Return the indices of the rows that have a selected cell, in ascending order."""
        spans = ((block.top(), block.bottom()) for block in self.selectionModel().selection().toList())
        return sorted({index for top, bottom in spans for index in range(top, bottom + 1)})

    def copy(self) -> None:
        """Put the selected rows and columns on the clipboard. A large selection is formatted in slices."""
        self._copy_steps = self._iterate_copy_steps()
        self._copy_timer.start()
        self._continue_copy()

    def connect_row_activated(self, handler: Callable[[int], object]) -> None:
        """Call `handler` with the index of a row when the user double-clicks it or presses Enter."""
        self.activated.connect(lambda index: handler(index.row()))

    def connect_selection_changed(self, handler: Handler) -> None:
        self.selectionModel().selectionChanged.connect(lambda: handler())

    def _continue_copy(self) -> None:
        deadline = time.monotonic() + _COPY_SLICE_SECONDS
        if all(time.monotonic() < deadline for _ in self._copy_steps):
            self._copy_timer.stop()

    def _iterate_copy_steps(self) -> Iterator[None]:
        blocks = self.selectionModel().selection().toList()
        selected_columns = {index for block in blocks for index in range(block.left(), block.right() + 1)}
        column_indices = [index for index in sorted(selected_columns) if not self.isColumnHidden(index)]
        lines: list[str] = []  # `StringIO` would copy the whole text several times in the last step.
        writer = csv.writer(SimpleNamespace(write=lines.append), csv.excel_tab, lineterminator="")
        for row_index in self.get_selected_indices():
            writer.writerow(self.get_cell_texts(row_index, column_indices))
            lines[-1] = _ASTRAL_PATTERN.sub(_encode_surrogate_pair, lines[-1])
            yield
        if text := "\n".join(lines):
            yield
            QApplication.clipboard().setText(text)


class LazyTableView(TableView):
    """A read-only table that selects whole rows, and requests them only as they scroll into view.

    `column_widths` maps each header to a width in pixels, or to `STRETCH_WIDTH`.
    """

    def __init__(self, accessible_name: str, column_widths: Mapping[str, int]) -> None:
        super().__init__(accessible_name)
        self._model = _LazyTableModel(self)
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.set_columns(column_widths)

    def set_columns(self, column_widths: Mapping[str, int]) -> None:
        """Replace the columns, and remove all rows."""
        self._model.beginResetModel()
        self._model.headers = list(column_widths)
        self._model.row_count = 0
        self._model.endResetModel()
        for index, width in enumerate(column_widths.values()):
            if width == STRETCH_WIDTH:
                self.horizontalHeader().setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
                self.setColumnWidth(index, _INITIAL_COLUMN_WIDTH)
            else:
                self.horizontalHeader().setSectionResizeMode(index, QHeaderView.ResizeMode.Interactive)
                self.setColumnWidth(index, width)

    def set_row_source(self, row_count: int, get_row: Callable[[int], TableRow]) -> None:
        """Show rows on demand. If `row_count` is unchanged, the selection and the scroll position are kept."""
        self._model.get_row = get_row
        if row_count == self._model.row_count:
            self.viewport().update()
            return
        self._model.beginResetModel()
        self._model.row_count = row_count
        self._model.endResetModel()

    def set_rows(self, rows: Sequence[TableRow], *, fit_height: bool = False) -> None:
        """Show `rows`. With `fit_height`, resize the table to show all of them, up to a limit."""
        self.set_row_source(len(rows), rows.__getitem__)
        if fit_height:
            self.setFixedHeight(_ROW_HEIGHT * min(len(rows), _MAX_FITTED_ROWS) + _HEADER_HEIGHT)

    def get_cell_texts(self, row_index: int, column_indices: Sequence[int]) -> list[str]:
        row = self._model.get_row(row_index)
        return [str(row[index]) for index in column_indices]


def create_fitted_table(
    accessible_name: str, column_widths: Mapping[str, int], rows: Sequence[TableRow]
) -> LazyTableView:
    """Create a table whose height fits `rows`."""
    table = LazyTableView(accessible_name, column_widths)
    table.set_rows(rows, fit_height=True)
    return table


def _encode_surrogate_pair(match: re.Match[str]) -> str:
    """Qt stores UTF-16. One code point above U+FFFF would make its conversion of the whole text ten times slower."""
    return "".join(map(chr, struct.unpack("<2H", match.group().encode("utf-16-le"))))
