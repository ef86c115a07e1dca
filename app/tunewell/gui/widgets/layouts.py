"""Factories for layouts and containers."""

from collections.abc import Iterable, Sequence
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from tunewell.gui.design import LARGE_ICON_SIZE, Spacing
from tunewell.gui.widgets.controls import create_button, create_caption, create_label, toggle_visibility
from tunewell.gui.widgets.indicators import IconView

type LayoutItem = QWidget | QLayout | None
type FormRow = tuple[str, QWidget | QLayout]
type FrameRole = Literal["", "card", "inset", "notice", "success", "warning", "error", "drop_zone", "sidebar"]
"""Selects a rule in resources/window.qss."""

STRETCH = None
"""The layout item that expands to take the remaining space."""

_DEFAULT_SPACING = Spacing.S
_BANNER_ICONS = {
    "notice": ("info", "accent"),
    "success": ("circle-check", "success"),
    "warning": ("triangle-alert", "warning"),
    "error": ("circle-alert", "error"),
}


def replace_items(layout: QBoxLayout, *items: LayoutItem) -> None:
    """Delete the contents of `layout`, and add `items`."""
    _clear_layout(layout)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            # A label that wraps takes the remaining width of its row.
            is_expanding = isinstance(layout, QHBoxLayout) and isinstance(item, QLabel) and item.wordWrap()
            layout.addWidget(item, stretch=int(is_expanding))
        else:
            layout.addLayout(item)


def _clear_layout(layout: QBoxLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard_widget(widget)
            continue
        child_layout = item.layout()
        if isinstance(child_layout, QBoxLayout):
            _clear_layout(child_layout)
            child_layout.deleteLater()


def discard_widget(widget: QWidget) -> None:
    """Hide `widget` now, and delete it when control returns to the event loop."""
    widget.hide()
    widget.deleteLater()


def _populate_layout[LayoutT: QBoxLayout](layout: LayoutT, items: Sequence[LayoutItem], spacing: int) -> LayoutT:
    replace_items(layout, *items)
    layout.setSpacing(spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    return layout


def create_row(*items: LayoutItem, spacing: int = _DEFAULT_SPACING) -> QHBoxLayout:
    return _populate_layout(QHBoxLayout(), items, spacing)


def create_equal_width_row(*items: LayoutItem, spacing: int) -> QHBoxLayout:
    row = create_row(*items, spacing=spacing)
    for index in range(row.count()):
        row.setStretch(index, 1)
    return row


def create_column(*items: LayoutItem, spacing: int = _DEFAULT_SPACING) -> QVBoxLayout:
    return _populate_layout(QVBoxLayout(), items, spacing)


def create_stack(*widgets: QWidget) -> QStackedWidget:
    # A QStackedLayout without a parent would show its first widget as a top-level window, which takes the focus.
    stack = QStackedWidget()
    for widget in widgets:
        stack.addWidget(widget)
    return stack


def create_grid(
    rows: Iterable[Sequence[QWidget]], *, stretch_column: int | None = None, row_spacing: int = 6
) -> QGridLayout:
    """Create a grid in which the column with the index `stretch_column` takes the remaining width."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(Spacing.L)
    grid.setVerticalSpacing(row_spacing)
    for row_index, widgets in enumerate(rows):
        for column_index, widget in enumerate(widgets):
            grid.addWidget(widget, row_index, column_index)
    if stretch_column is not None:
        grid.setColumnStretch(stretch_column, 1)
    return grid


def create_frame(layout: QLayout, role: FrameRole = "") -> QFrame:
    """Wrap `layout` in a widget. A frame with a `role` is styled and padded."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    if role:
        layout.setContentsMargins(Spacing.L, Spacing.M, Spacing.L, Spacing.M)
    return frame


def create_card(*items: LayoutItem, title: str = "") -> QFrame:
    heading = [create_label(title, "heading")] if title else []
    return create_frame(create_column(*heading, *items), "card")


def create_banner(text: str, *buttons: QWidget, role: FrameRole) -> QFrame:
    """Create a message with an icon. `role` is "notice", "success", "warning" or "error"."""
    row = create_row(IconView(*_BANNER_ICONS[role]), create_label(text), *buttons)
    banner = create_frame(row, role)
    row.setContentsMargins(Spacing.M, Spacing.S, Spacing.M, Spacing.S)
    return banner


def create_divider() -> QFrame:
    divider = QFrame()
    divider.setProperty("role", "divider")
    return divider


def create_page_header(title: str, *buttons: QWidget, subtitle: str = "") -> QHBoxLayout:
    """Create the first row of a page: its title above an optional `subtitle`, and `buttons` at the end."""
    subtitles = [create_label(subtitle, "muted")] if subtitle else []
    titles = create_column(create_label(title, "title"), *subtitles, spacing=Spacing.XS)
    header = create_row(titles, *buttons)
    header.setStretchFactor(titles, 1)
    return header


def create_form(*rows: FormRow) -> QFrame:
    layout = QFormLayout(horizontalSpacing=Spacing.L, verticalSpacing=Spacing.S)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in rows:
        layout.addRow(create_caption(title), field)
    return create_frame(layout)


def create_text_form(rows: Iterable[tuple[str, str]]) -> QFrame:
    """Create a read-only form from (title, text) pairs."""
    return create_form(*((title, create_label(text)) for title, text in rows))


def create_scroll_area(layout: QLayout) -> QScrollArea:
    scroll_area = QScrollArea(widgetResizable=True)
    scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroll_area.setWidget(create_frame(layout))
    layout.setContentsMargins(0, 0, Spacing.XS, 0)
    return scroll_area


def add_tab_margin(content: QWidget | QLayout) -> None:
    """Separate the `content` of a tab from the tab bar above it."""
    content.setContentsMargins(0, Spacing.M, 0, 0)


def create_collapsible(title: str, *items: LayoutItem) -> QFrame:
    """Create a link that shows and hides `items`, which start hidden."""
    body = create_frame(create_column(*items))
    body.hide()
    toggle_button = create_button(title, lambda: toggle_visibility(body), "link")
    return create_frame(create_column(toggle_button, body, spacing=4))


def create_empty_state(title: str, text: str, *buttons: QWidget, icon: str = "") -> QFrame:
    """Create the centered placeholder of a view that has no content. `text` should say what to do next."""
    labels = [create_label(title, "lead"), create_label(text, "muted")]
    for label in labels:
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    button_row = create_row(STRETCH, *buttons, STRETCH)
    icon_rows = [create_row(STRETCH, IconView(icon, size=LARGE_ICON_SIZE), STRETCH)] if icon else []
    return create_frame(create_column(STRETCH, *icon_rows, *labels, button_row, STRETCH, spacing=Spacing.M))
