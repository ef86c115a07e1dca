"""A read-only text of any length. Qt lays out a whole document at once, so a long text is displayed in parts."""

import math

from PySide6.QtWidgets import QFrame

from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import TextEditRole, create_label, create_text_edit
from tunewell.gui.widgets.inputs import NumberInput
from tunewell.gui.widgets.layouts import create_column, create_row

PAGE_CHARACTERS = 20_000


class PagedTextView(QFrame):
    def __init__(self, accessible_name: str, text: str, line_count: int, role: TextEditRole = "") -> None:
        super().__init__()
        self._text = text
        self.text_edit = create_text_edit(
            accessible_name, text[:PAGE_CHARACTERS], line_count=line_count, role=role, read_only=True
        )
        layout = create_column(self.text_edit, spacing=Spacing.XS)
        page_count = math.ceil(len(text) / PAGE_CHARACTERS)
        if page_count > 1:
            page_input = NumberInput(translate_text("Part"), 1, minimum=1, maximum=page_count)
            page_input.valueChanged.connect(self._show_page)
            hint = translate_text("This text is long, so it is shown in {count:,} parts. Choose a part:")
            layout.insertLayout(0, create_row(create_label(hint.format(count=page_count), "warning"), page_input))
        self.setLayout(layout)

    def _show_page(self, page_number: float) -> None:
        start = (int(page_number) - 1) * PAGE_CHARACTERS
        self.text_edit.setPlainText(self._text[start : start + PAGE_CHARACTERS])
