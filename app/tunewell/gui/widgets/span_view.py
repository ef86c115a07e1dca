"""A read-only text in which spans are highlighted, and from which the user selects text."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QToolTip

from tunewell.gui.design import HIGHLIGHT_COLOR_COUNT, get_color
from tunewell.gui.widgets.controls import format_plain_tool_tip

type LabeledSpan = tuple[int, int, str]
"""The start offset, end offset and label of a span. Offsets index a Python string."""

_SUPPLEMENTARY_CHARACTER = re.compile("[\U00010000-\U0010ffff]")


class SpanView(QPlainTextEdit):
    """`range_selected` carries offsets, after a mouse selection or Enter. `span_clicked` carries a span's index.

    Qt counts UTF-16 code units. Every offset in this interface counts code points.
    """

    range_selected = Signal(int, int)
    span_clicked = Signal(int)

    def __init__(self, accessible_name: str) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(accessible_name)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self._text = ""
        self._supplementary_offsets: list[int] = []
        self._supplementary_positions: list[int] = []
        self._spans: Sequence[LabeledSpan] = ()
        self._labels: list[str] = []
        self._active_label: str | None = None

    def set_text(self, text: str) -> None:
        """Display `text`, with no span."""
        self._text = text
        self._supplementary_offsets = [match.start() for match in _SUPPLEMENTARY_CHARACTER.finditer(text)]
        self._supplementary_positions = [offset + index for index, offset in enumerate(self._supplementary_offsets)]
        # Qt stores CRLF as one character, which would shift the offsets after it.
        self.setPlainText(text.replace("\r\n", " \n"))
        self.set_spans(())

    def set_labels(self, labels: Sequence[str]) -> None:
        """Assign the highlight colors to `labels` in order. Other labels get the following colors on first use."""
        self._labels = list(labels)

    def set_spans(self, spans: Sequence[LabeledSpan], active_label: str | None = None) -> None:
        """Highlight `spans`. Those of `active_label` are also underlined."""
        self._spans = spans
        self._active_label = active_label
        self._update_highlights()

    def get_label_color(self, label: str) -> QColor:
        """Return the background color of the spans of `label` in the active theme."""
        if label not in self._labels:
            self._labels.append(label)
        return get_color(f"highlight_{self._labels.index(label) % HIGHLIGHT_COLOR_COUNT}")

    def get_selected_range(self) -> tuple[int, int] | None:
        """Return the offsets of the selection without its outer whitespace, or None if nothing else is selected."""
        cursor = self.textCursor()
        start = self._convert_to_offset(cursor.selectionStart())
        selected_text = self._text[start : self._convert_to_offset(cursor.selectionEnd())]
        start += len(selected_text) - len(selected_text.lstrip())
        length = len(selected_text.strip())
        return (start, start + length) if length else None

    def select_range(self, start: int, end: int) -> None:
        self.setTextCursor(self._create_cursor(start, end))

    def scroll_to_offset(self, offset: int) -> None:
        """Move the cursor to `offset`, and center it if it was out of view. This clears the selection."""
        cursor = self._create_cursor(offset, offset)
        is_visible = self.viewport().rect().contains(self.cursorRect(cursor))
        self.setTextCursor(cursor)
        if not is_visible:
            self.centerCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if selected_range := self.get_selected_range():
            self.range_selected.emit(*selected_range)
        elif (span_index := self._find_span_index(event.position().toPoint())) is not None:
            self.span_clicked.emit(span_index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (selected_range := self.get_selected_range()):
            self.range_selected.emit(*selected_range)
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            span_index = self._find_span_index(event.pos())
            label = "" if span_index is None else self._spans[span_index][2]
            QToolTip.showText(event.globalPos(), format_plain_tool_tip(label), self)
            return True
        return super().viewportEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.extraSelections():
            self._update_highlights()

    def _update_highlights(self) -> None:
        selections = []
        for start, end, label in self._spans:
            selection = QTextEdit.ExtraSelection()
            selection.cursor = self._create_cursor(start, end)
            selection.format.setBackground(self.get_label_color(label))
            selection.format.setFontUnderline(label == self._active_label)
            selections.append(selection)
        self.setExtraSelections(selections)

    def _find_span_index(self, point: QPoint) -> int | None:
        offset = self._convert_to_offset(self.cursorForPosition(point).position())
        return next((index for index, (start, end, _) in enumerate(self._spans) if start <= offset <= end), None)

    def _create_cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(self._convert_to_position(start))
        cursor.setPosition(self._convert_to_position(end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _convert_to_position(self, offset: int) -> int:
        return offset + bisect_left(self._supplementary_offsets, offset)

    def _convert_to_offset(self, position: int) -> int:
        return position - bisect_left(self._supplementary_positions, position)
