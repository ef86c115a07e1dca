"""Dialogs. They are opened with `open`, so none blocks the event loop."""

import traceback
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from tunewell.gui.design import Spacing
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    ButtonRole,
    Handler,
    create_button,
    create_label,
    create_line_edit,
    set_optional_text,
)
from tunewell.gui.widgets.layouts import STRETCH, LayoutItem, create_column, create_form, create_row

_DEFAULT_MIN_WIDTH = 540


class Dialog(QDialog):
    """A heading, `items`, an error label and a row of buttons. No button is the default, so Enter confirms nothing."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        *items: LayoutItem,
        close_text: str = "",
        min_width: int = _DEFAULT_MIN_WIDTH,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        heading = create_label(title, "lead")
        self._error_label = create_label(role="error")
        self._error_label.hide()
        self.close_button = create_button(close_text or translate_text("Cancel"), self.reject)
        self.button_row = create_row(STRETCH, self.close_button)
        layout = create_column(heading, *items, self._error_label, self.button_row, spacing=Spacing.M)
        layout.setContentsMargins(Spacing.XL, Spacing.XL, Spacing.XL, Spacing.L)
        self.setLayout(layout)
        self.setMinimumWidth(min_width)

    def sizeHint(self) -> QSize:
        # Qt would compute the height of wrapped text for a narrower dialog, which leaves gaps.
        size_hint = super().sizeHint()
        width = max(size_hint.width(), self.minimumWidth())
        height = self.heightForWidth(width) if self.hasHeightForWidth() else size_hint.height()
        return QSize(width, height)

    def add_action_button(self, text: str, action: Handler, role: ButtonRole = "primary") -> None:
        """Add a button that calls `action` and closes the dialog. If `action` raises, show the error and stay open."""
        self.button_row.addWidget(create_button(text, lambda: self._run_action(action), role))

    def _run_action(self, action: Handler) -> None:
        try:
            action()
        except Exception as error:  # noqa: BLE001 - displayed in the dialog
            set_optional_text(self._error_label, format_user_message(error))
            return
        self.accept()


def create_info_dialog(parent: QWidget, title: str, *items: LayoutItem, min_width: int = _DEFAULT_MIN_WIDTH) -> Dialog:
    """Create a dialog whose only button is Close."""
    return Dialog(parent, title, *items, close_text=translate_text("Close"), min_width=min_width)


def show_message(parent: QWidget, title: str, text: str) -> None:
    create_info_dialog(parent, title, create_label(text)).open()


def show_error(parent: QWidget, error: BaseException) -> None:
    """Show the message for `error`, with a link that copies its traceback."""
    traceback_text = "".join(traceback.format_exception(error))
    copy_button = create_button(
        translate_text("Copy details"), lambda: QApplication.clipboard().setText(traceback_text), "link"
    )
    dialog = create_info_dialog(parent, translate_text("That did not work"), create_label(format_user_message(error)))
    dialog.button_row.insertWidget(0, copy_button)
    dialog.open()


def ask_confirmation(
    parent: QWidget, title: str, text: str, action_text: str, action: Handler, role: ButtonRole = "primary"
) -> None:
    """Open a dialog that calls `action` if the user clicks the button titled `action_text`."""
    dialog = Dialog(parent, title, create_label(text))
    dialog.add_action_button(action_text, action, role)
    dialog.open()


def ask_signed_confirmation(
    parent: QWidget,
    title: str,
    details: LayoutItem,
    action_text: str,
    default_actor: str,
    action: Callable[[str], object],
) -> None:
    """Open a confirmation dialog with a name field. `action` receives the name that the user entered."""
    actor_edit = create_line_edit(translate_text("Your name"), default_actor)
    dialog = Dialog(parent, title, details, create_form((translate_text("Your name"), actor_edit)), min_width=620)
    dialog.add_action_button(action_text, lambda: action(actor_edit.text()))
    dialog.open()
