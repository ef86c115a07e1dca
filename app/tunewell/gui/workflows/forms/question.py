"""A question about a workflow, with its current answer and an editor that opens on demand."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label, set_style_property
from tunewell.gui.widgets.indicators import IconView
from tunewell.gui.widgets.layouts import create_column, create_frame, create_row, replace_items


class QuestionRow(QFrame):
    def __init__(self, icon: str, title: str, editor: QWidget | None = None) -> None:
        super().__init__()
        self._summary_label = create_label(role="muted")
        self._toggle_button = create_button(translate_text("Change"), role="link")
        self._toggle_button.setAccessibleName(translate_text("Change: {question}").format(question=title))
        self._toggle_button.setCheckable(True)
        self._toggle_button.toggled.connect(self._show_editor)
        self._editor_layout = create_column(*([editor] if editor else []))
        self._editor_layout.setContentsMargins(0, Spacing.S, 0, Spacing.XS)
        self._editor_frame = create_frame(self._editor_layout)
        self._editor_frame.hide()

        header = create_row(create_label(title, "strong"), self._toggle_button)
        content = create_column(header, self._summary_label, self._editor_frame, spacing=0)
        icon_view = IconView(icon)
        icon_column = create_column(icon_view)
        icon_column.setContentsMargins(0, Spacing.XS, 0, 0)
        icon_column.setAlignment(icon_view, Qt.AlignmentFlag.AlignTop)
        self.setLayout(create_row(icon_column, content, spacing=Spacing.M))

    def set_summary(self, text: str, *, needs_attention: bool = False) -> None:
        self._summary_label.setText(text)
        set_style_property(self._summary_label, "role", "warning" if needs_attention else "muted")

    def set_editor(self, editor: QWidget) -> None:
        replace_items(self._editor_layout, editor)

    def open_editor(self) -> None:
        self._toggle_button.setChecked(True)

    def _show_editor(self, is_open: bool) -> None:
        self._toggle_button.setText(translate_text("Done") if is_open else translate_text("Change"))
        self._editor_frame.setVisible(is_open)


def update_tab_order(root: QWidget) -> None:
    """Make the tab order within `root` follow its layouts. Qt puts a widget that is added later at the end."""
    for previous_widget, widget in pairwise(_iterate_focusable_widgets(root)):
        QWidget.setTabOrder(previous_widget, widget)


def _iterate_focusable_widgets(item: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(item, QScrollArea):
        yield from _iterate_focusable_widgets(item.widget())
    elif isinstance(item, QLayout):
        for child in filter(None, map(item.itemAt, range(item.count()))):
            yield from _iterate_focusable_widgets(child.widget() or child.layout())
    elif item is not None and item.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield item
    elif item is not None:
        yield from _iterate_focusable_widgets(item.layout())
