"""A row of toggle buttons, and the widget that the checked one selects."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QPushButton, QStackedWidget, QWidget

from tunewell.gui.design import Spacing
from tunewell.gui.widgets.controls import create_button
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_row
from tunewell.gui.widgets.tab_order import sort_tab_order


class SectionStack(QWidget):
    """A widget is built when it is first selected: building all of them at once would stall the event loop."""

    def __init__(self, *trailing_widgets: QWidget) -> None:
        """`trailing_widgets` are placed at the end of the row of buttons."""
        super().__init__()
        self.current_name = ""
        self._factories: dict[str, Callable[[], QWidget]] = {}
        self._widgets: dict[str, QWidget] = {}
        self._buttons: dict[str, QPushButton] = {}
        self._titles: dict[str, str] = {}
        self._button_group = QButtonGroup(self)
        self._button_row = create_row(STRETCH, *trailing_widgets, spacing=Spacing.XS)
        self.button_bar = create_frame(self._button_row)
        self._stack = QStackedWidget()
        self.setLayout(create_column(self.button_bar, self._stack, spacing=Spacing.M))

    def add_section(self, name: str, title: str, create_widget: Callable[[], QWidget]) -> None:
        button = create_button(title, partial(self.show_section, name), "flat")
        button.setCheckable(True)
        button.setAccessibleName(title)
        self._button_group.addButton(button)
        self._button_row.insertWidget(len(self._buttons), button)
        self._buttons[name] = button
        self._titles[name] = title
        self._factories[name] = create_widget

    def showEvent(self, event: QShowEvent) -> None:
        sort_tab_order(self.button_bar)  # Without a parent, the cyclic focus chain would count as sorted already.

    def set_count(self, name: str, count: int) -> None:
        """Display `count` after the title of a section, unless it is 0."""
        self._buttons[name].setText(f"{self._titles[name]} ({count:,})" if count else self._titles[name])

    def set_available(self, name: str, is_available: bool) -> None:
        self._buttons[name].setHidden(not is_available)

    def show_section(self, name: str) -> QWidget:
        if name not in self._widgets:
            self._widgets[name] = self._factories[name]()
            self._stack.addWidget(self._widgets[name])
        self.current_name = name
        self._buttons[name].setChecked(True)
        self._stack.setCurrentWidget(self._widgets[name])
        return self._widgets[name]
