"""Editors in which the user enters the correct answer for a row. A task type's output shape selects the editor."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from tunewell.core.formatting import format_list, truncate_text
from tunewell.core.text import normalize_text
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.theme import apply_style_sheet
from tunewell.gui.widgets.layouts import create_column
from tunewell.tasks.base import TaskType

_MAX_SIMILAR_LABELS_CHARACTERS = 120


class AnswerEditor(QWidget):
    """The base class of answer editors.

    `submitted` is emitted when the user presses Enter. `confirmation_needed` carries the message to display when
    `read_answer` returns None.
    """

    submitted = Signal()
    confirmation_needed = Signal(str)

    displays_prediction = False
    """Whether the fields are filled with the prediction, so that it needs no label of its own."""
    displays_input = False
    """Whether the editor displays the text of `set_input`, so that the page hides its own view of it."""

    def __init__(self, task_type: TaskType) -> None:
        super().__init__()
        self._task_type = task_type

    def attach_workflow(self, context: AppContext, workflow_id: str) -> None:
        """Receive the workflow, for an editor that queries it. This is called once, before the first row."""

    def set_input(self, text: str) -> None:
        """Receive the input of the row that `reset_answer` is about to start on. It is "" for several rows."""

    def reset_answer(self, prediction: str | None) -> None:
        """Start on a new row, and take the focus. `prediction` is None if there is none or it must stay hidden."""
        raise NotImplementedError

    def set_answer(self, answer: str) -> None:
        raise NotImplementedError

    def set_field_confidences(self, confidences: Mapping[str, float]) -> None:
        """Receive the confidence of each field of the prediction that `reset_answer` was last given."""

    def read_answer(self) -> str | None:
        """Return the answer in its stored form, or None if the user must confirm it by submitting again."""
        raise NotImplementedError

    def set_known_answers(self, answers: list[str]) -> None:
        """Offer `answers` as completions, if the editor has any."""

    def set_suggestions(self, labels: Sequence[str]) -> None:
        """Receive the likeliest labels of the current row, for an editor that lists labels itself."""

    def _connect_return_key(self, line_edit: QLineEdit) -> None:
        # Queued, so that a completion that the same key press selects is in the field first.
        line_edit.returnPressed.connect(self.submitted, Qt.ConnectionType.QueuedConnection)


class CompletingLineEdit(QLineEdit):
    """Shows its completions on Down, and leaves shortcuts such as Ctrl+Z and the digits to its parent while empty."""

    def __init__(self, accessible_name: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(accessible_name)
        self._completions = QStringListModel(self)
        completer = QCompleter(
            self._completions,
            self,
            caseSensitivity=Qt.CaseSensitivity.CaseInsensitive,
            filterMode=Qt.MatchFlag.MatchContains,
        )
        self.setCompleter(completer)
        if popup := completer.popup():
            apply_style_sheet(popup)  # It has no parent from which to inherit one.
        completer.activated.connect(self.setText)  # QLineEdit connects this only while it has the focus.

    def list_completions(self) -> list[str]:
        return self._completions.stringList()

    def set_completions(self, completions: list[str]) -> None:
        if completions != self.list_completions():
            self._completions.setStringList(completions)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self.completer().setCompletionPrefix("" if self.hasSelectedText() else self.text())
            self.completer().complete()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and not self.text():
            return False
        return super().event(event)


class SingleValueEditor(AnswerEditor):
    """One text field. Leaving it empty accepts the prediction. A completion applies only if the user selects it."""

    def __init__(self, task_type: TaskType) -> None:
        super().__init__(task_type)
        self._prediction: str | None = None
        self._unconfirmed_label = ""
        self._line_edit = CompletingLineEdit(translate_text("Your answer"))
        self._connect_return_key(self._line_edit)
        self.setLayout(create_column(self._line_edit))

    def reset_answer(self, prediction: str | None) -> None:
        self._prediction = prediction
        self._unconfirmed_label = ""
        self._line_edit.setText("")  # Unlike `clear`, this empties the history, so Ctrl+Z undoes the previous review.
        if popup := self._line_edit.completer().popup():
            popup.hide()
        self._line_edit.setPlaceholderText(self._get_placeholder())
        self._line_edit.setFocus()

    def set_answer(self, answer: str) -> None:
        self._line_edit.setText(answer)

    def set_known_answers(self, answers: list[str]) -> None:
        self._line_edit.set_completions(answers)

    def read_answer(self) -> str | None:
        text = self._line_edit.text().strip()
        if not text:
            return self._prediction or ""
        if self._task_type.has_closed_label_set:
            return self._resolve_label(text)
        return text

    def _get_placeholder(self) -> str:
        if self._prediction:
            return translate_text("Or type the right answer")
        if self._task_type.accepts_input_selection:
            return translate_text("Type the answer, or select it in the text")
        return translate_text("Type the answer, or press Down for the list")

    def _resolve_label(self, text: str) -> str | None:
        """Return the known label that `text` spells. A new label may be a typo, so it must be submitted twice."""
        known_labels = self._line_edit.list_completions()
        if not known_labels or text == self._unconfirmed_label:
            return text
        normalized_text = normalize_text(text)
        for label in known_labels:
            if normalize_text(label) == normalized_text:
                return label

        self._unconfirmed_label = text
        similar_labels = [label for label in known_labels if normalized_text in normalize_text(label)]
        alternatives = truncate_text(format_list(similar_labels, translate_text("or")), _MAX_SIMILAR_LABELS_CHARACTERS)
        if similar_labels:
            message = translate_text("“{text}” is a new label. Press Enter again to add it, or Down to pick {labels}.")
        else:
            message = translate_text("“{text}” is a new label. Press Enter again to add it.")
        self.confirmation_needed.emit(message.format(text=text, labels=alternatives))
        return None
