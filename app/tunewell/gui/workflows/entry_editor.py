"""The answer editor of a matching task: the best catalog entries side by side, each on a number key."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from tunewell.application.use_cases.catalogs import MAX_CANDIDATE_COUNT
from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job
from tunewell.datasets.catalog import CatalogEntry
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    Handler,
    create_button,
    create_label,
    create_search_edit,
    escape_mnemonics,
    set_optional_text,
    set_plain_tool_tip,
    set_style_property,
)
from tunewell.gui.widgets.layouts import create_column, create_equal_width_row, create_row
from tunewell.gui.workflows.answer_editors import AnswerEditor
from tunewell.tasks.base import TaskType

_ENTRIES_QUERY = "entries"
_NO_MATCH_KEY = "0"
_SEARCH_KEY = "/"
_ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_MIN_CARD_HEIGHT = 110
_PREFERRED_CARD_HEIGHT = 190
_MAX_TITLE_CHARACTERS = 90
_MAX_ID_CHARACTERS = 24
_MAX_DETAIL_CHARACTERS = 110
_MAX_TOOL_TIP_CHARACTERS = 1000


class _EntryCard(QFrame):
    def __init__(self, key: str, on_select: Handler) -> None:
        super().__init__()
        self._key = key
        self._button = create_button("", on_select)
        self._button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._title_label = create_label(role="strong")
        self._details_label = create_label(role="small")
        self._details_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._details_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = create_column(self._button, self._title_label, self._details_label, spacing=Spacing.XS)
        layout.setStretchFactor(self._details_label, 1)
        layout.setContentsMargins(Spacing.S, Spacing.S, Spacing.S, Spacing.S)
        self.setLayout(layout)
        self.setProperty("role", "inset")
        self.setMinimumHeight(_MIN_CARD_HEIGHT)
        size_policy = self.sizePolicy()
        size_policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        size_policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(size_policy)
        self.hide()

    def sizeHint(self) -> QSize:
        """Ignore the content, so that the buttons stay where they are from row to row."""
        return QSize(0, _PREFERRED_CARD_HEIGHT)

    def hasHeightForWidth(self) -> bool:
        return False

    def show_entry(self, entry: CatalogEntry, *, is_default: bool) -> None:
        details = [f"{name}: {text}" for name, text in entry.attributes]
        marker = "  ↵" if is_default else ""
        self._button.setText(escape_mnemonics(f"{self._key}   {truncate_text(entry.id, _MAX_ID_CHARACTERS)}{marker}"))
        self._button.setAccessibleName(entry.format_label())
        set_style_property(self._button, "role", "primary" if is_default else "")
        self._title_label.setText(truncate_text(entry.title, _MAX_TITLE_CHARACTERS))
        self._details_label.setText("\n".join(truncate_text(text, _MAX_DETAIL_CHARACTERS) for text in details))
        set_plain_tool_tip(self, "\n".join([entry.format_label(), *details])[:_MAX_TOOL_TIP_CHARACTERS])
        self.show()


class EntryEditor(AnswerEditor):
    """The editor itself takes the focus, so that digits select entries. Any other character starts a search."""

    displays_prediction = True

    def __init__(self, task_type: TaskType) -> None:
        super().__init__(task_type)
        self._context: AppContext | None = None
        self._workflow_id = ""
        self._input_text = ""
        self._prediction: str | None = None
        self._answer: str | None = None
        self._entries: Sequence[CatalogEntry] = ()
        keys = [str(index + 1) for index in range(MAX_CANDIDATE_COUNT)]
        self._cards = [_EntryCard(key, partial(self._submit_key, key)) for key in keys]
        self._no_match_button = create_button("", partial(self._submit_key, _NO_MATCH_KEY))
        self._message_label = create_label(role="muted")
        self._message_label.hide()
        self._search_edit = create_search_edit(
            translate_text("Search the catalogue"), translate_text("Search the catalogue  (type, or press /)")
        )
        self._search_edit.textEdited.connect(self._load_entries)
        self._search_edit.installEventFilter(self)
        card_row = create_equal_width_row(*self._cards, spacing=Spacing.S)
        self.setLayout(
            create_column(self._message_label, card_row, create_row(self._no_match_button, self._search_edit))
        )
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName(translate_text("Candidates"))

    def attach_workflow(self, context: AppContext, workflow_id: str) -> None:
        self._context = context
        self._workflow_id = workflow_id

    def set_input(self, text: str) -> None:
        self._input_text = text

    def reset_answer(self, prediction: str | None) -> None:
        self._prediction = prediction
        self._search_edit.setText("")
        self._load_entries()
        self.setFocus()

    def set_answer(self, answer: str) -> None:
        self._answer = answer

    def read_answer(self) -> str | None:
        if self._answer is None:
            self.confirmation_needed.emit(translate_text("Press the number of an entry, or 0 for none of these."))
        return self._answer

    def keyPressEvent(self, event: QKeyEvent) -> None:
        text = event.text()
        if event.key() in _ENTER_KEYS:
            if not event.isAutoRepeat():
                self.submitted.emit()
        elif text.isdecimal():
            if not event.isAutoRepeat():
                self._submit_key(text)
        elif text.strip() and text.isprintable():
            self._search_edit.setFocus()
            self._search_edit.insert(text.removeprefix(_SEARCH_KEY))
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Make Enter leave the search field, so that digits select among its results."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _ENTER_KEYS:
            self.setFocus()
            return True
        return False

    def _load_entries(self) -> None:
        assert self._context is not None
        catalogs = self._context.workspace.catalogs
        query = self._search_edit.text().strip()
        list_entries: Callable[[Job], list[CatalogEntry]]
        if query:
            list_entries = partial(catalogs.search_entries, self._workflow_id, query)
        else:
            list_entries = partial(catalogs.list_candidates, self._workflow_id, self._input_text, self._prediction)
        # Until the results arrive, a number key must not select an entry of the previous row or search.
        self._show_entries([], None if query else self._prediction)

        def show_result(entries: list[CatalogEntry]) -> None:
            first_id = entries[0].id if entries else None
            self._show_entries(entries, first_id if query else self._prediction)
            if not entries:
                self._show_message(translate_text("No entry resembles this. Type to search the catalogue."))

        self._context.start_query(
            self,
            _ENTRIES_QUERY,
            list_entries,
            show_result,
            lambda error: self._show_message(format_user_message(error)),
        )

    def _show_message(self, text: str) -> None:
        set_optional_text(self._message_label, text)

    def _show_entries(self, entries: Sequence[CatalogEntry], default_answer: str | None) -> None:
        self._entries = entries
        self._answer = default_answer
        self._show_message("")
        for card, entry in zip(self._cards, entries, strict=False):
            card.show_entry(entry, is_default=entry.id == default_answer)
        for card in self._cards[len(entries) :]:
            card.hide()
        is_default = default_answer == ABSENT_ANSWER
        marker = "  ↵" if is_default else ""
        self._no_match_button.setText(f"{_NO_MATCH_KEY}   {translate_text('None of these')}{marker}")
        set_style_property(self._no_match_button, "role", "primary" if is_default else "")

    def _submit_key(self, key: str) -> None:
        answers = [ABSENT_ANSWER, *(entry.id for entry in self._entries)]
        if int(key) < len(answers):
            self._answer = answers[int(key)]
            self.submitted.emit()
