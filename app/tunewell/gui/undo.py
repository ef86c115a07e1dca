"""The undo command for an edit that has been applied already."""

from collections.abc import Callable

from PySide6.QtGui import QUndoCommand


class AppliedEditCommand(QUndoCommand):
    """Skips the `redo` that `QUndoStack.push` calls. A callback that returns False removes the command."""

    def __init__(self, text: str, on_undo: Callable[[], bool], on_redo: Callable[[], bool]) -> None:
        super().__init__(text)
        self._on_undo = on_undo
        self._on_redo = on_redo
        self._is_applied = True

    def undo(self) -> None:
        self._is_applied = False
        self.setObsolete(not self._on_undo())

    def redo(self) -> None:
        if not self._is_applied:
            self._is_applied = True
            self.setObsolete(not self._on_redo())
