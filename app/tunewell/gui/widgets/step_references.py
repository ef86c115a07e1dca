"""Displays a reference to a step's result as a highlighted phrase, which is deleted as a whole."""

import re
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from tunewell.goals.definition import format_step_reference, replace_step_references
from tunewell.gui.design import get_color
from tunewell.gui.text import translate_text

_TOKEN = re.compile("«[^«»]*»")
_BYTES_PER_CODE_UNIT = 2


class StepReferences:
    """Converts between stored text and displayed text, in which each reference is a token in guillemets.

    Args:
        step_titles: The unique title of every step, by id.
        selectable_ids: The steps that the form offers.
        workflow_step_numbers: The outline number of each step whose result is a workflow's name, by id.
    """

    def __init__(
        self, step_titles: Mapping[str, str], selectable_ids: Sequence[str], workflow_step_numbers: Mapping[str, str]
    ) -> None:
        self._workflow_step_numbers = workflow_step_numbers
        self._step_titles = step_titles
        self._selectable_ids = selectable_ids
        self._step_ids_by_token: dict[str, str] = {}

    def list_tokens(self) -> dict[str, str]:
        """Return the token of each selectable step, by menu title."""
        tokens = map(self._register_token, self._selectable_ids)
        return {token[1:-1]: token for token in tokens}

    def encode_text(self, stored_text: str) -> str:
        return replace_step_references(stored_text, self._register_token)

    def decode_text(self, displayed_text: str) -> str:
        def decode_token(match: re.Match[str]) -> str:
            step_id = self._step_ids_by_token.get(match[0])
            return match[0] if step_id is None else format_step_reference(step_id)

        for step_id in self._selectable_ids:  # A token may have been pasted from another field.
            self._register_token(step_id)
        return _TOKEN.sub(decode_token, displayed_text)

    def find_token_spans(self, displayed_text: str) -> list[tuple[int, int]]:
        """Return the (start, end) of each token in UTF-16 code units, in which Qt counts positions."""
        return [
            (_count_code_units(displayed_text[: match.start()]), _count_code_units(displayed_text[: match.end()]))
            for match in _TOKEN.finditer(displayed_text)
            if match[0] in self._step_ids_by_token
        ]

    def attach_editor(self, editor: QLineEdit | QPlainTextEdit) -> None:
        editor.installEventFilter(_TokenDeletionFilter(editor, self))
        if isinstance(editor, QPlainTextEdit):
            _TokenHighlighter(editor, self)

    def _register_token(self, step_id: str) -> str:
        if number := self._workflow_step_numbers.get(step_id):
            text = translate_text("The workflow used in step {number}").format(number=number)
        elif step_id in self._step_titles:
            text = translate_text("Result of step {title}").format(title=self._step_titles[step_id])
        else:
            text = translate_text("Result of a removed step ({name})").format(name=step_id)
        token = "«" + re.sub("[«»]", '"', text) + "»"
        self._step_ids_by_token[token] = step_id
        return token


class _TokenHighlighter(QSyntaxHighlighter):
    def __init__(self, editor: QPlainTextEdit, references: StepReferences) -> None:
        super().__init__(editor.document())
        self._references = references

    def highlightBlock(self, text: str) -> None:
        text_format = QTextCharFormat()
        text_format.setBackground(get_color("accent_background"))
        text_format.setForeground(get_color("accent"))
        for start, end in self._references.find_token_spans(text):
            self.setFormat(start, end - start, text_format)


class _TokenDeletionFilter(QObject):
    """Selects the token that Backspace or Delete is about to break, so that the key removes all of it."""

    def __init__(self, editor: QLineEdit | QPlainTextEdit, references: StepReferences) -> None:
        super().__init__(editor)
        self._references = references

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() not in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            return False
        offset = -1 if event.key() == Qt.Key.Key_Backspace else 0
        if isinstance(watched, QLineEdit) and not watched.hasSelectedText():
            if span := self._find_span(watched.text(), watched.cursorPosition() + offset):
                watched.setSelection(span[0], span[1] - span[0])
        elif isinstance(watched, QPlainTextEdit) and not watched.textCursor().hasSelection():
            cursor = watched.textCursor()
            if span := self._find_span(watched.toPlainText(), cursor.position() + offset):
                cursor.setPosition(span[0])
                cursor.setPosition(span[1], QTextCursor.MoveMode.KeepAnchor)
                watched.setTextCursor(cursor)
        return False

    def _find_span(self, text: str, position: int) -> tuple[int, int] | None:
        return next((span for span in self._references.find_token_spans(text) if span[0] <= position < span[1]), None)


def _count_code_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // _BYTES_PER_CODE_UNIT
