"""The table of a run's rows, in which an answer is edited in place."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from tunewell.application.workspace import Workspace
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.table_view import TableView
from tunewell.gui.workflows.answer_editors import CompletingLineEdit
from tunewell.gui.workflows.results.table_model import ANSWER_COLUMN, RESULT_COLUMNS, ModelIndex, ResultsModel
from tunewell.serving.batch_run import BatchRun

_RESULT_COLUMN_WIDTHS = (64, 164, 128)
_MIN_COLUMN_WIDTH = 64
_MAX_COLUMN_WIDTH = 400
_MEASURED_ROW_COUNT = 20
_MEASURED_CHARACTERS = 100


class _AnswerDelegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.known_answers: list[str] = []

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: ModelIndex) -> QWidget:
        editor = CompletingLineEdit(translate_text("Your answer"), parent)
        editor.set_completions(self.known_answers)
        # While the completion popup is open, Enter bypasses the delegate's event filter.
        editor.returnPressed.connect(partial(self._schedule_commit, editor))
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: ModelIndex) -> None:
        # Leaving the editor without a change must not count as a review.
        if isinstance(editor, QLineEdit) and editor.text() != index.data(Qt.ItemDataRole.EditRole):
            model.setData(index, editor.text())

    def _schedule_commit(self, editor: QLineEdit) -> None:
        def commit_editor() -> None:
            if editor.isVisible():  # Otherwise the event filter has committed it.
                self.commitData.emit(editor)
                self.closeEditor.emit(editor)

        QTimer.singleShot(0, editor, commit_editor)


class ResultsTableView(TableView):
    """Enter or a double click edits an answer, and on any other cell emits `explanation_requested`.

    `dialog_edit_requested` is emitted instead of editing an answer that has several fields.
    """

    explanation_requested = Signal()
    dialog_edit_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(translate_text("Answers"))
        self.results_model = ResultsModel(workspace, self)
        self.setModel(self.results_model)
        self._delegate = _AnswerDelegate(self)
        self._is_edited_in_place = True
        self.setItemDelegateForColumn(ANSWER_COLUMN, self._delegate)
        self.setEditTriggers(TableView.EditTrigger.NoEditTriggers)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setStretchLastSection(True)
        # A click on a header sorts. It must not select a column of 100,000 cells.
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        self.reset_sort_order()

    def reset_sort_order(self) -> None:
        self.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)

    def reload_rows(self) -> None:
        self.results_model.clear_cache()
        self.viewport().update()

    def show_rows(self, run: BatchRun, positions: list[int], known_answers: list[str] | None) -> None:
        """Show the rows at `positions`. `known_answers` is None if an answer does not fit in one field."""
        model = self.results_model
        is_other_run = model.run is None or model.run.id != run.id
        is_same_rows = not is_other_run and positions == model.positions
        current_index = self.currentIndex()
        current_row, current_column = current_index.row(), current_index.column()
        self._is_edited_in_place = known_answers is not None
        self._delegate.known_answers = known_answers or []
        model.set_rows(run, positions)
        self.viewport().update()
        if is_other_run:
            self._fit_columns(run)
        elif not is_same_rows and positions and current_row >= 0 and self.hasFocus():
            # A corrected row may leave the filter. The keyboard then continues with the next one.
            index = model.index(min(current_row, len(positions) - 1), current_column)
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def get_cell_texts(self, row_index: int, column_indices: Sequence[int]) -> list[str]:
        texts = self.results_model.get_texts(row_index)
        return [texts[index] for index in column_indices]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        is_typing = event.text().isalnum() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if not index.isValid() or self.state() == TableView.State.EditingState:
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._activate_cell(index)
        elif event.key() == Qt.Key.Key_F2:
            self._activate_cell(index.siblingAtColumn(ANSWER_COLUMN))
        elif is_typing:
            if index.column() == ANSWER_COLUMN:
                self._activate_cell(index, event.text())
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing. Qt's search would load every row on the GUI thread."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid():
            self._activate_cell(index)

    def _activate_cell(self, index: QModelIndex, typed_text: str = "") -> None:
        row = self.results_model.get_row(index.row())
        if row is None or row.status is None:
            return
        if not self.selectionModel().isSelected(index):
            self.setCurrentIndex(index)
        if index.column() != ANSWER_COLUMN or row.is_blind_pending:
            self.explanation_requested.emit()
        elif not self._is_edited_in_place or len(self.get_selected_indices()) > 1:
            self.dialog_edit_requested.emit()
        else:
            self.edit(index)
            editor = self.indexWidget(index)
            if typed_text and isinstance(editor, QLineEdit):
                editor.setText(typed_text)

    def _fit_columns(self, run: BatchRun) -> None:
        model = self.results_model
        samples = [model.get_texts(index) for index in range(min(model.rowCount(), _MEASURED_ROW_COUNT))]
        for column, width in enumerate(_RESULT_COLUMN_WIDTHS):
            self.setColumnWidth(column, width)
        for column, name in enumerate(run.columns, len(RESULT_COLUMNS)):
            texts = [name, *(texts[column][:_MEASURED_CHARACTERS] for texts in samples)]
            width = max(map(self.fontMetrics().horizontalAdvance, texts)) + Spacing.XL
            self.setColumnWidth(column, min(max(width, _MIN_COLUMN_WIDTH), _MAX_COLUMN_WIDTH))
            self.setColumnHidden(column, column - len(RESULT_COLUMNS) in run.hidden_columns)
