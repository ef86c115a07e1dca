"""A field in which the user selects a known label or types a new one."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QSizePolicy

from tunewell.core.errors import InvalidInputError
from tunewell.gui.widgets.inputs import ValueComboBox


class LabelSelector(ValueComboBox):
    """An editable combo box whose completions are the labels that contain the typed text."""

    def __init__(self, accessible_name: str, labels: Sequence[str] = (), text: str = "") -> None:
        super().__init__(accessible_name)
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        if completer := self.completer():
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.set_labels(labels)
        self.setEditText(text)

    def setEditText(self, text: str) -> None:
        """Set `text`, and scroll to its start unless it is being edited."""
        super().setEditText(text)
        if (line_edit := self.lineEdit()) and not self.hasFocus():
            line_edit.setCursorPosition(0)

    def set_labels(self, labels: Sequence[str]) -> None:
        """Replace the options, and keep the text."""
        text = self.currentText()
        self.set_options((label, label) for label in labels)
        self.setEditText(text)

    def read_label(self) -> str:
        return require_label(self.currentText())


def require_label(text: str) -> str:
    """Return `text` without surrounding whitespace. Raises `InvalidInputError` if nothing is left."""
    if not text.strip():
        raise InvalidInputError("The label is empty.", code="label_not_entered")
    return text.strip()
