"""The Edit menu. Each command goes to the focused widget if it supports it, and otherwise to the visible page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QMenu, QPlainTextEdit, QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import add_menu_action, escape_mnemonics

_Key = QKeySequence.StandardKey


class EditMenu(QMenu):
    def __init__(self, context: AppContext) -> None:
        super().__init__(translate_text("&Edit"), context.window)
        self._context = context
        self._undo_action = add_menu_action(self, "", self._undo_edit)
        self._undo_action.setShortcuts(_Key.Undo)
        self._redo_action = add_menu_action(self, "", self._redo_edit)
        self._redo_action.setShortcuts(list({*QKeySequence.keyBindings(_Key.Redo), QKeySequence("Ctrl+Y")}))
        self.addSeparator()
        add_menu_action(self, translate_text("Cu&t"), partial(self._call_focused_widget, "cut")).setShortcut(_Key.Cut)
        add_menu_action(self, translate_text("&Copy"), self._copy_selection).setShortcut(_Key.Copy)
        add_menu_action(self, translate_text("&Paste"), self._paste_clipboard).setShortcut(_Key.Paste)
        self.addSeparator()
        add_menu_action(self, translate_text("&Find"), self._focus_search).setShortcut(_Key.Find)
        self._update_texts()
        self.aboutToShow.connect(self._update_texts)

    def _update_texts(self) -> None:
        stack = self._context.undo_stack
        self._undo_action.setText(
            translate_text("&Undo {edit}").format(edit=escape_mnemonics(stack.undoText())).strip()
        )
        self._redo_action.setText(
            translate_text("&Redo {edit}").format(edit=escape_mnemonics(stack.redoText())).strip()
        )

    def _undo_edit(self) -> None:
        editor = self._context.window.focusWidget()
        stack = self._context.undo_stack
        if isinstance(editor, QLineEdit | QPlainTextEdit) and _get_history_state(editor)[0]:
            editor.undo()
        elif stack.canUndo():
            self._context.show_status(translate_text("Undone: {edit}").format(edit=stack.undoText()))
            stack.undo()
        else:
            self._context.show_status(translate_text("There is nothing to undo."))

    def _redo_edit(self) -> None:
        editor = self._context.window.focusWidget()
        stack = self._context.undo_stack
        if isinstance(editor, QLineEdit | QPlainTextEdit) and _get_history_state(editor)[1]:
            editor.redo()
        elif stack.canRedo():
            self._context.show_status(translate_text("Redone: {edit}").format(edit=stack.redoText()))
            stack.redo()
        else:
            self._context.show_status(translate_text("There is nothing to redo."))

    def _copy_selection(self) -> None:
        widget = self._context.window.focusWidget()
        if isinstance(widget, QLabel) and widget.hasSelectedText():
            QApplication.clipboard().setText(widget.selectedText())
        else:
            self._call_focused_widget("copy")

    def _paste_clipboard(self) -> None:
        if not self._call_focused_widget("paste") and not self._call_visible_widget("paste_clipboard"):
            self._context.show_status(translate_text("Nothing can be pasted on this page."))

    def _focus_search(self) -> None:
        if not self._call_visible_widget("focus_search"):
            self._context.show_status(translate_text("There is nothing to search on this page."))

    def _call_focused_widget(self, method_name: str) -> bool:
        """Call the method `method_name` of the focused widget. Return whether it has one."""
        method: Callable[[], object] | None = getattr(self._context.window.focusWidget(), method_name, None)
        if method:
            method()
        return method is not None

    def _call_visible_widget(self, method_name: str) -> bool:
        """Call the method `method_name` of the outermost visible widget that has one. Return whether there is one."""
        for widget in self._context.window.findChildren(QWidget):
            if widget.isVisible() and widget.isEnabled() and hasattr(widget, method_name):
                getattr(widget, method_name)()
                return True
        return False


def _get_history_state(editor: QLineEdit | QPlainTextEdit) -> tuple[bool, bool]:
    """Return whether `editor` can undo, and whether it can redo."""
    history = editor if isinstance(editor, QLineEdit) else editor.document()
    return history.isUndoAvailable(), history.isRedoAvailable()
