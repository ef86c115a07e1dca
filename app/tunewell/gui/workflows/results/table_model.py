"""The table model of a run's rows, which loads them a page at a time."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from tunewell.application.workspace import Workspace
from tunewell.core.formatting import truncate_text
from tunewell.gui.design import get_color
from tunewell.gui.icons import load_icon
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import format_plain_tool_tip
from tunewell.gui.workflows.panels.explanation import format_confidence
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.serving.row_search import ResultColumn

type ModelIndex = QModelIndex | QPersistentModelIndex

RESULT_COLUMNS = (ResultColumn.POSITION, ResultColumn.ANSWER, ResultColumn.STATUS)
"""The first columns. The user's own follow them."""
ANSWER_COLUMN = RESULT_COLUMNS.index(ResultColumn.ANSWER)
STATUS_COLUMN = RESULT_COLUMNS.index(ResultColumn.STATUS)

# `data` is called for every role of every visible cell, and comparing with Qt's enum members is slow.
_DISPLAY_ROLE = Qt.ItemDataRole.DisplayRole.value
_EDIT_ROLE = Qt.ItemDataRole.EditRole.value
_TOOL_TIP_ROLE = Qt.ItemDataRole.ToolTipRole.value
_DECORATION_ROLE = Qt.ItemDataRole.DecorationRole.value
_BACKGROUND_ROLE = Qt.ItemDataRole.BackgroundRole.value
_HANDLED_ROLES = frozenset({_DISPLAY_ROLE, _EDIT_ROLE, _TOOL_TIP_ROLE, _DECORATION_ROLE, _BACKGROUND_ROLE})
_READ_ONLY_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE_FLAGS = _READ_ONLY_FLAGS | Qt.ItemFlag.ItemIsEditable
_PAGE_SIZE = 100
_MAX_CACHED_PAGES = 20
_MAX_CELL_CHARACTERS = 300
_MAX_TOOL_TIP_CHARACTERS = 1000


class _RowStatus(NamedTuple):
    text: str
    icon_name: str = ""
    icon_color: str = "muted_text"
    is_doubtful: bool = False
    explanation: str = ""


class _DisplayedRow(NamedTuple):
    row: BatchRow
    texts: Sequence[str]
    status: _RowStatus


class ResultsModel(QAbstractTableModel):
    """`answer_edited` carries a row's position and the text that the user entered. The model stores nothing."""

    answer_edited = Signal(int, str)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._headers: list[str] = []
        self._get_page = lru_cache(maxsize=_MAX_CACHED_PAGES)(self._load_page)
        self.run: BatchRun | None = None
        self.positions: list[int] = []

    def set_rows(self, run: BatchRun, positions: list[int]) -> None:
        """Show the rows at `positions`. If they are the same rows, the selection and an open editor are kept."""
        is_same_rows = self.run is not None and self.run.id == run.id and positions == self.positions
        if not is_same_rows:
            self.beginResetModel()
        self.run = run
        self.positions = positions
        self._headers = [translate_text("Row"), translate_text("Answer"), translate_text("Status"), *run.columns]
        self.clear_cache()
        if not is_same_rows:
            self.endResetModel()

    def clear_cache(self) -> None:
        """Have the rows read again when they are next painted."""
        self._get_page.cache_clear()

    def get_row(self, row_index: int) -> BatchRow | None:
        """Return None if the run has been deleted since the search."""
        displayed_row = self._get_displayed_row(row_index)
        return displayed_row.row if displayed_row else None

    def get_texts(self, row_index: int) -> Sequence[str]:
        displayed_row = self._get_displayed_row(row_index)
        return displayed_row.texts if displayed_row else [""] * len(self._headers)

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.positions)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self._headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY_ROLE) -> str | None:
        if role == _DISPLAY_ROLE and orientation == Qt.Orientation.Horizontal:
            return self._headers[section]
        return None

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        # This reads no row, because a selection asks about rows that are not visible. The view refuses the others.
        return _EDITABLE_FLAGS if index.column() == ANSWER_COLUMN else _READ_ONLY_FLAGS

    def data(self, index: ModelIndex, role: int = _DISPLAY_ROLE) -> object:
        displayed_row = self._get_displayed_row(index.row()) if role in _HANDLED_ROLES else None
        if displayed_row is None:
            return None
        column = index.column()
        text = displayed_row.texts[column]
        status = displayed_row.status
        if role == _DISPLAY_ROLE:
            return truncate_text(text[: 2 * _MAX_CELL_CHARACTERS], _MAX_CELL_CHARACTERS)
        if role == _BACKGROUND_ROLE:
            return get_color("warning_background") if status.is_doubtful else None
        if role == _DECORATION_ROLE:
            has_icon = column == STATUS_COLUMN and status.icon_name
            return load_icon(status.icon_name, status.icon_color) if has_icon else None
        if role == _TOOL_TIP_ROLE:
            tool_tip = status.explanation if column == STATUS_COLUMN else text
            return format_plain_tool_tip(tool_tip[:_MAX_TOOL_TIP_CHARACTERS])
        return text

    def setData(self, index: ModelIndex, value: object, role: int = _EDIT_ROLE) -> bool:
        self.answer_edited.emit(self.positions[index.row()], str(value))
        return True

    def _get_displayed_row(self, row_index: int) -> _DisplayedRow | None:
        return self._get_page(row_index // _PAGE_SIZE).get(self.positions[row_index])

    def _load_page(self, page_index: int) -> dict[int, _DisplayedRow]:
        if self.run is None or (record := self._workspace.workflow_service.find_workflow(self.run.workflow_id)) is None:
            return {}
        catalog = self._workspace.catalogs.get_catalog(record)
        positions = self.positions[page_index * _PAGE_SIZE : (page_index + 1) * _PAGE_SIZE]
        page = {}
        for position, (row, cells) in self._workspace.results.load_rows(self.run, positions).items():
            status = _describe_status(row)
            answer = "" if row.is_blind_pending else row.human_label or row.answer or ""
            answer = catalog.format_answer(answer) if catalog else record.draft.task.task_type.summarize_answer(answer)
            texts = (str(self.run.first_row_number + position), answer, status.text, *map(str, cells))
            page[position] = _DisplayedRow(row, texts, status)
        return page


def _describe_status(row: BatchRow) -> _RowStatus:
    if row.status is None:
        return _RowStatus("")
    if row.is_blind_pending:
        explanation = translate_text("This row was drawn at random. Its answer is hidden until you give yours.")
        return _RowStatus(translate_text("Spot check"), "eye-off", explanation=explanation)
    if row.human_label not in (None, row.answer):
        explanation = translate_text("Tunewell had said: {answer}").format(answer=row.answer) if row.answer else ""
        return _RowStatus(translate_text("Corrected"), "pencil", "accent", explanation=explanation)
    if row.status == "reviewed":
        return _RowStatus(translate_text("Reviewed"), "check", "success")
    if row.status == "needs-review":
        text = translate_text("Needs review")
        return _RowStatus(text, "triangle-alert", "warning", is_doubtful=True, explanation=row.reason)
    return _RowStatus(format_confidence(row.confidence))
