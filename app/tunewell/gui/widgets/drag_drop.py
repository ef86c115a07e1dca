"""Accepting files that are dropped on a widget."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from tunewell.gui.widgets.controls import set_style_property

type PathsHandler = Callable[[list[Path]], object]


class _FileDropFilter(QObject):
    def __init__(self, widget: QWidget, on_paths: PathsHandler) -> None:
        super().__init__(widget)
        self._on_paths = on_paths

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            if event.type() == QEvent.Type.DragLeave and isinstance(watched, QWidget):
                set_style_property(watched, "drop_active", False)
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths or not isinstance(watched, QWidget):
            return False
        event.acceptProposedAction()
        is_dropped = event.type() == QEvent.Type.Drop
        set_style_property(watched, "drop_active", not is_dropped)
        if is_dropped:
            self._on_paths(paths)
        return True


def accept_dropped_files(widget: QWidget, on_paths: PathsHandler) -> None:
    """Call `on_paths` with the local files, at least one, that are dropped on `widget`.

    The innermost accepting widget gets the drop. A card or a drop zone is highlighted while files are dragged over it.
    """
    widget.setAcceptDrops(True)
    widget.installEventFilter(_FileDropFilter(widget, on_paths))
