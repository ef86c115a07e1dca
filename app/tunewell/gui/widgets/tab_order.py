"""Restores the tab order of a form whose rows were rebuilt."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def sort_tab_order(root: QWidget) -> None:
    """Make Tab follow the layouts under `root`. Qt appends a widget that is added later to the end of the chain."""
    for previous_widget, widget in pairwise(_iterate_tab_stops(root)):
        QWidget.setTabOrder(previous_widget, widget)


def _iterate_tab_stops(item: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(item, QLayout):
        for child in filter(None, map(item.itemAt, range(item.count()))):
            yield from _iterate_tab_stops(child.widget() or child.layout())
    elif isinstance(item, QScrollArea):
        yield from _iterate_tab_stops(item.widget())
    elif item is not None and item.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield item
    elif item is not None:
        yield from _iterate_tab_stops(item.layout())
