"""The buttons that submit an answer with one key."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from tunewell.gui.design import Spacing
from tunewell.gui.widgets.controls import escape_mnemonics, set_plain_tool_tip
from tunewell.gui.widgets.layouts import create_grid
from tunewell.gui.workflows.review.shortcuts import add_shortcut

_OPTION_KEYS = (*"1234567890", *(f"F{number}" for number in range(2, 10)))
"""No letter is among them, because a letter starts a typed answer. F1 and F10 belong to the window."""
_MAX_TWO_COLUMN_OPTION_COUNT = 10
_MAX_COLUMN_COUNT = 3


class _OptionButton(QPushButton):
    """Elides its option in the middle, because long labels often share a prefix."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, autoDefault=False)
        self.option = ""
        self._key = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def set_option(self, key: str, option: str, *, is_emphasized: bool) -> None:
        style_sheet = "text-align: left; font-weight: bold" if is_emphasized else "text-align: left"
        if style_sheet != self.styleSheet():
            self.setStyleSheet(style_sheet)
        self._key, self.option = key, option
        self.setAccessibleName(option)
        self.setAccessibleDescription(key)
        set_plain_tool_tip(self, option)
        self._update_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._update_text()

    def _update_text(self) -> None:
        prefix = f"{self._key}   "
        width = self.width() - self.fontMetrics().horizontalAdvance(prefix) - Spacing.XL - Spacing.XS
        text = self.fontMetrics().elidedText(self.option, Qt.TextElideMode.ElideMiddle, width)
        self.setText(escape_mnemonics(prefix + text))


class OptionGrid(QWidget):
    """`option_selected` carries the option. The keys work while the focus is in `shortcut_scope`."""

    option_selected = Signal(str)

    def __init__(self, shortcut_scope: QWidget) -> None:
        super().__init__()
        self._options_by_key: dict[str, str] = {}
        self._shortcuts = {
            key: add_shortcut(shortcut_scope, key, partial(self._select_option, key)) for key in _OPTION_KEYS
        }
        self._buttons = [_OptionButton(self) for _ in _OPTION_KEYS]
        for button in self._buttons:
            button.clicked.connect(lambda _=False, button=button: self.option_selected.emit(button.option))
        self._grid = create_grid([])
        self._grid.setHorizontalSpacing(Spacing.S)
        self.setLayout(self._grid)
        self.set_options([])

    def set_options(self, options: Sequence[str], emphasized_options: Sequence[str] = ()) -> None:
        """Assign `options` to the keys in order. If all are digits, such as ratings, each gets its own key."""
        is_rating = all(option.isdigit() and option in _OPTION_KEYS for option in options)
        self._options_by_key = dict(zip(options if is_rating else _OPTION_KEYS, options, strict=False))
        column_count = _MAX_COLUMN_COUNT if len(options) > _MAX_TWO_COLUMN_OPTION_COUNT else 2
        for index, (button, (key, option)) in enumerate(zip(self._buttons, self._options_by_key.items(), strict=False)):
            button.set_option(key, option, is_emphasized=option in emphasized_options)
            self._grid.addWidget(button, *divmod(index, column_count))
        for column in range(_MAX_COLUMN_COUNT):
            self._grid.setColumnStretch(column, int(column < column_count))
        for key, shortcut in self._shortcuts.items():
            shortcut.setEnabled(key in self._options_by_key)
        for index, button in enumerate(self._buttons):
            button.setVisible(index < len(options))
        self.setVisible(bool(options))

    def _select_option(self, key: str) -> None:
        self.option_selected.emit(self._options_by_key[key])
