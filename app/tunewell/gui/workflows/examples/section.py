"""The base class of the sections of the Examples tab."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler
from tunewell.gui.widgets.layouts import create_column, create_empty_state, discard_widget
from tunewell.gui.workflows.examples.state import ExamplesState


class Section(QWidget):
    """Displays either its content or a placeholder.

    `examples_requested` carries a description, and the train examples that the table of examples should be limited to.
    """

    examples_requested = Signal(str, object)

    def __init__(self, state: ExamplesState) -> None:
        super().__init__()
        self.state = state
        self.context = state.context
        self.workspace = state.workspace
        self._stack = QStackedWidget()
        self._placeholder: QWidget | None = None
        self.setLayout(create_column(self._stack))

    def set_content(self, content: QWidget) -> None:
        self._stack.insertWidget(0, content)

    def show_content(self) -> None:
        self._stack.setCurrentIndex(0)

    def show_placeholder(self, title: str, text: str, *buttons: QWidget, icon: str) -> None:
        if self._placeholder is not None:
            self._stack.removeWidget(self._placeholder)
            discard_widget(self._placeholder)
        self._placeholder = create_empty_state(title, text, *buttons, icon=icon)
        self._stack.addWidget(self._placeholder)
        self._stack.setCurrentWidget(self._placeholder)

    def show_analysis_placeholder(self) -> None:
        """Say why the state has no analysis."""
        if self.state.analysis_error:
            title = translate_text("The examples could not be checked")
            self.show_placeholder(title, self.state.analysis_error, icon="triangle-alert")
        elif self.state.is_loaded and not self.state.examples.train_set.examples:
            text = translate_text("Add some examples, and they are checked here.")
            self.show_placeholder(translate_text("No examples yet"), text, icon="inbox")
        else:
            text = translate_text("Each example is answered from all the others. This takes a few seconds.")
            self.show_placeholder(translate_text("Checking your examples…"), text, icon="clock")

    def guard_action(self, action: Handler) -> Callable[[], bool]:
        """Return a handler that calls `action`, and reports any error."""
        return lambda: self.context.try_action(action)


def add_shortcut(widget: QWidget, keys: str, handler: Handler) -> QShortcut:
    """Call `handler` when `keys` are pressed while `widget` or one of its children has the focus."""
    shortcut = QShortcut(QKeySequence(keys), widget, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
    shortcut.activated.connect(lambda: handler())
    return shortcut
