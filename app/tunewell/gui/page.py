"""The base class of pages."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tunewell.gui.context import AppContext


class Page(QWidget):
    """A view that refreshes when it is shown, and on every change to the workspace while it is visible."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.workspace = context.workspace
        context.workspace_changed.connect(self.refresh_if_visible)

    def refresh_view(self) -> None:
        """Update the widgets from the workspace."""
        raise NotImplementedError

    def refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh_view()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh_view()
