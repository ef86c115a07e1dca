"""Keyboard shortcuts that are local to a widget."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from tunewell.gui.widgets.controls import Handler


def add_shortcut(widget: QWidget, keys: str, handler: Handler) -> QShortcut:
    """Call `handler` when `keys` are pressed while the focus is in `widget`. Holding them down does not repeat it."""
    shortcut = QShortcut(QKeySequence(keys), widget, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
    shortcut.setAutoRepeat(False)
    shortcut.activated.connect(handler)
    return shortcut
