"""The sidebar: the pages, the workflows, and the running jobs."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from tunewell.gui.context import AppContext
from tunewell.gui.design import ICON_SIZE, Spacing
from tunewell.gui.icons import load_icon
from tunewell.gui.job_list import JobList
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_icon_button, create_label, format_plain_tool_tip
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_row

CREATION_KEY = "New workflow"

_WIDTH = 192
_KEY_ROLE = Qt.ItemDataRole.UserRole
_PAGE_ICONS = {
    "Home": "house",
    "Goals": "target",
    "Redact": "eye-off",
    "Approvals": "shield-check",
    "History": "scroll-text",
    "Models": "cpu",
    "Settings": "settings",
}


def get_page_texts() -> dict[str, str]:
    """Return the translated title of each page of the sidebar, by its untranslated title."""
    return {
        "Home": translate_text("Home"),
        "Goals": translate_text("Goals"),
        "Redact": translate_text("Redact"),
        "Approvals": translate_text("Approvals"),
        "History": translate_text("History"),
        "Models": translate_text("Models"),
        "Settings": translate_text("Settings"),
    }


class Sidebar(QFrame):
    """An entry's key is the untranslated title of a page, the id of a workflow, or `CREATION_KEY`."""

    entry_selected = Signal(str)
    """Carries the key of the entry that the user selected. `select_entry` does not emit it."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.setFixedWidth(_WIDTH)
        self._selected_key = ""
        self._workflow_entries: list[tuple[str, str]] = []
        self._list = QListWidget()
        self._list.setObjectName("sidebar")
        self._list.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a click, the keys go to the page.
        self._list.setAccessibleName(translate_text("Pages and workflows"))
        self._list.setIconSize(QSize(ICON_SIZE + Spacing.XS, ICON_SIZE))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._items = {key: self._add_item(key, text, _PAGE_ICONS[key]) for key, text in get_page_texts().items()}
        self._workflows_heading = self._add_heading(translate_text("Workflows"))
        self._list.currentItemChanged.connect(self._emit_selection)

        new_button = create_icon_button(
            translate_text("New workflow"), lambda: context.creation_requested.emit(None), icon="plus"
        )
        header = create_row(create_label("Tunewell", "heading", wrap=False), STRETCH, new_button)
        header.setContentsMargins(Spacing.S, 0, 0, 0)
        layout = create_column(header, self._list, JobList(context))
        layout.setContentsMargins(Spacing.S, Spacing.S, Spacing.S, 0)
        self.setLayout(layout)
        self.setFocusProxy(self._list)

    def has_entry(self, key: str) -> bool:
        return key in self._items

    def select_entry(self, key: str) -> None:
        self._selected_key = key
        self._list.blockSignals(True)
        self._list.setCurrentRow(self._list.row(self._items[key]) if key in self._items else -1)
        self._list.blockSignals(False)

    def set_workflows(self, names_by_key: Mapping[str, str]) -> None:
        if list(names_by_key.items()) == self._workflow_entries:
            return
        self._list.blockSignals(True)
        for key, _ in self._workflow_entries:
            self._list.takeItem(self._list.row(self._items.pop(key)))
        for key, name in names_by_key.items():
            self._items[key] = self._add_item(key, name, "file-plus" if key == CREATION_KEY else "sheet")
            self._items[key].setToolTip(format_plain_tool_tip(name))
        self._list.blockSignals(False)
        self._workflow_entries = list(names_by_key.items())
        self._workflows_heading.setHidden(not names_by_key)
        self.select_entry(self._selected_key)

    def set_pending_count(self, pending_count: int) -> None:
        text = translate_text("Approvals ({count})") if pending_count else translate_text("Approvals")
        self._items["Approvals"].setText(text.format(count=pending_count))
        self._items["Approvals"].setIcon(
            load_icon(_PAGE_ICONS["Approvals"], "accent" if pending_count else "muted_text")
        )

    def _add_item(self, key: str, text: str, icon: str) -> QListWidgetItem:
        item = QListWidgetItem(load_icon(icon), text, self._list)
        item.setData(_KEY_ROLE, key)
        return item

    def _add_heading(self, text: str) -> QListWidgetItem:
        item = QListWidgetItem(text, self._list)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setSizeHint(QSize(0, 2 * Spacing.XL))
        item.setTextAlignment(Qt.AlignmentFlag.AlignLeading | Qt.AlignmentFlag.AlignBottom)
        item.setHidden(True)
        return item

    def _emit_selection(self, item: QListWidgetItem | None) -> None:
        if item and (key := item.data(_KEY_ROLE)):
            self.entry_selected.emit(key)
