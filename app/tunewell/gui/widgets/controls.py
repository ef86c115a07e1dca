"""Factories for controls. Text is always displayed as plain text, never as markup."""

import html
from collections.abc import Callable, Iterable
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLabel, QLineEdit, QMenu, QPlainTextEdit, QPushButton, QSizePolicy, QWidget

from tunewell.gui.design import ICON_SIZE, Spacing
from tunewell.gui.icons import load_icon

type Handler = Callable[[], object]
type MenuEntry = tuple[str, Handler]

# A role selects a rule in resources/window.qss.
type LabelRole = Literal[
    "", "title", "metric", "lead", "heading", "strong", "muted", "small", "success", "warning", "error", "badge"
]
type ButtonRole = Literal["", "primary", "destructive", "flat", "link", "disclosure"]
type TextEditRole = Literal["", "lead", "monospace"]

_ICON_COLORS_BY_BUTTON_ROLE = {"primary": "accent_text", "destructive": "error", "link": "accent"}
_MIN_WRAPPED_LABEL_WIDTH = 40
_MAX_LINE_EDIT_LENGTH = 1_000_000
_LINE_HEIGHT = 19
_TEXT_EDIT_PADDING = 20


def create_label(text: str = "", role: LabelRole = "", *, wrap: bool = True) -> QLabel:
    label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setText(text)
    label.setProperty("role", role)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if wrap:
        label.setMinimumWidth(_MIN_WRAPPED_LABEL_WIDTH)  # One long word must not widen the window.
    return label


def create_caption(text: str = "") -> QLabel:
    """Create a muted single-line label, such as the title of a field."""
    return create_label(text, "muted", wrap=False)


def set_optional_text(label: QLabel, text: str) -> None:
    """Set the text of `label`, and hide it while the text is empty."""
    label.setText(text)
    # Showing a widget that has no parent would open it as a top-level window.
    if label.parent() or not text:
        label.setHidden(not text)


def format_plain_tool_tip(text: str) -> str:
    """Return the markup that makes a tool tip display `text` literally, with word wrap."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def set_plain_tool_tip(widget: QWidget, text: str) -> None:
    widget.setToolTip(format_plain_tool_tip(text))


def set_style_property(widget: QWidget, name: str, value: object) -> None:
    """Set a property that resources/window.qss selects on, such as "role", and restyle `widget`."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def toggle_visibility(widget: QWidget) -> None:
    widget.setHidden(not widget.isHidden())


def escape_mnemonics(text: str) -> str:
    """Escape "&", which marks a shortcut in the text of a button, a menu entry or a tab."""
    return text.replace("&", "&&")


def create_button(text: str, on_click: Handler | None = None, role: ButtonRole = "", *, icon: str = "") -> QPushButton:
    button = QPushButton(escape_mnemonics(text), autoDefault=False)
    button.setProperty("role", role)
    button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if icon:
        button.setIcon(load_icon(icon, _ICON_COLORS_BY_BUTTON_ROLE.get(role, "muted_text")))
        button.setIconSize(QSize(ICON_SIZE + (Spacing.XS if text else 0), ICON_SIZE))
    if on_click:
        button.clicked.connect(lambda: on_click())
    return button


def create_icon_button(
    accessible_name: str, on_click: Handler | None = None, role: ButtonRole = "flat", *, icon: str
) -> QPushButton:
    """Create a button without text. `accessible_name` is also its tool tip."""
    button = create_button("", on_click, role, icon=icon)
    button.setProperty("icon_only", True)
    button.setAccessibleName(accessible_name)
    set_plain_tool_tip(button, accessible_name)
    return button


def add_menu_action(menu: QMenu, text: str, on_trigger: Handler) -> QAction:
    """Add an action that calls `on_trigger` with no arguments. Mnemonics in `text` are not escaped."""
    action = menu.addAction(text)
    action.triggered.connect(lambda: on_trigger())
    return action


def attach_menu(button: QPushButton, populate_menu: Callable[[QMenu], object]) -> None:
    """Give `button` a menu that is cleared and passed to `populate_menu` each time that it opens."""
    menu = QMenu(button)
    button.setProperty("has_menu", True)
    button.setMenu(menu)

    def rebuild_menu() -> None:
        menu.clear()
        populate_menu(menu)

    menu.aboutToShow.connect(rebuild_menu)
    # Qt sends no leave event to a button whose menu grabbed the mouse, so it would keep its hover style.
    menu.aboutToHide.connect(lambda: button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))


def create_menu_button(
    text: str, list_entries: Callable[[], Iterable[MenuEntry]], role: ButtonRole = "", *, icon: str = ""
) -> QPushButton:
    """Create a button with a menu. `list_entries` is called each time that the menu opens."""

    def populate_menu(menu: QMenu) -> None:
        for title, handler in list_entries():
            add_menu_action(menu, escape_mnemonics(title), handler)

    button = create_button(text, role=role, icon=icon)
    attach_menu(button, populate_menu)
    return button


def create_checkbox(text: str, *, checked: bool = False, on_click: Handler | None = None) -> QCheckBox:
    checkbox = QCheckBox(escape_mnemonics(text))
    checkbox.setChecked(checked)
    if on_click:
        checkbox.clicked.connect(lambda: on_click())
    return checkbox


def list_checked_keys(checkboxes: dict[str, QCheckBox]) -> tuple[str, ...]:
    return tuple(key for key, checkbox in checkboxes.items() if checkbox.isChecked())


def create_line_edit(accessible_name: str, text: str = "", placeholder: str = "") -> QLineEdit:
    line_edit = QLineEdit(text, placeholderText=placeholder, maxLength=_MAX_LINE_EDIT_LENGTH)
    line_edit.setAccessibleName(accessible_name)
    return line_edit


def create_search_edit(accessible_name: str, placeholder: str = "") -> QLineEdit:
    """Create a line edit with a search icon."""
    line_edit = create_line_edit(accessible_name, placeholder=placeholder or accessible_name)
    line_edit.addAction(load_icon("search"), QLineEdit.ActionPosition.LeadingPosition).setText(accessible_name)
    return line_edit


def split_comma_separated(text: str) -> list[str]:
    """Split the text of a list field at its commas. Items are stripped, and empty ones are dropped."""
    items = (item.strip() for item in text.split(","))
    return [item for item in items if item]


def create_text_edit(
    accessible_name: str,
    text: str = "",
    *,
    line_count: int | None = 3,
    role: TextEditRole = "",
    read_only: bool = False,
) -> QPlainTextEdit:
    """Create a multi-line editor that is `line_count` lines high, or that expands if `line_count` is None."""
    text_edit = QPlainTextEdit(readOnly=read_only, tabChangesFocus=True)
    text_edit.setPlainText(text)
    text_edit.setAccessibleName(accessible_name)
    text_edit.setProperty("role", role)
    if line_count is not None:
        text_edit.setFixedHeight(_LINE_HEIGHT * line_count + _TEXT_EDIT_PADDING)
    return text_edit
