"""Scrolling a page to one of its widgets."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

_LAYOUT_DELAY_MILLISECONDS = 30
"""A change of size takes one pass of the event loop for each nested layout."""


def scroll_into_view(widget: QWidget) -> None:
    """Scroll the nearest scroll area to `widget`, once pending layout changes have been applied."""
    ancestor = widget.parentWidget()
    while ancestor and not isinstance(ancestor, QScrollArea):
        ancestor = ancestor.parentWidget()
    if isinstance(ancestor, QScrollArea):
        QTimer.singleShot(_LAYOUT_DELAY_MILLISECONDS, widget, partial(ancestor.ensureWidgetVisible, widget))
