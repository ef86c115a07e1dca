"""The Versions tab: a card for each version, rollback, and under Advanced the comparison, skills and code."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.dialogs import ask_signed_confirmation
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.indicators import create_badge
from tunewell.gui.widgets.layouts import (
    STRETCH,
    LayoutItem,
    add_tab_margin,
    create_card,
    create_column,
    create_empty_state,
    create_row,
    create_scroll_area,
    replace_items,
)
from tunewell.gui.widgets.scrolling import scroll_into_view
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.gui.workflows.versions.entries import VersionEntry, format_version_title, list_version_entries
from tunewell.versioning.definition import WorkflowRecord
from tunewell.workflows.diff import describe_changes
lazy from tunewell.gui.workflows.tabs.code import CodeTab
lazy from tunewell.gui.workflows.tabs.skills import SkillsTab
lazy from tunewell.gui.workflows.tabs.version_comparison import VersionComparisonTab

_PAGE_SIZE = 8
_MAX_CHANGE_COUNT = 4
_MAX_CHANGE_LENGTH = 240
_ADVANCED_HEIGHT = 440


class VersionsTab(WorkflowTab):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._entries: list[VersionEntry] | None = None
        self._visible_count = _PAGE_SIZE
        self._cards_layout = create_column()
        self._code_tab: QWidget | None = None
        self._advanced_tabs = QTabWidget()
        self._advanced_tabs.setAccessibleName(translate_text("Advanced tools"))
        self._advanced_tabs.setMinimumHeight(_ADVANCED_HEIGHT)
        advanced_section = DetailsSection(translate_text("Advanced"), self._advanced_tabs)
        advanced_section.toggled.connect(self._load_advanced_tabs)
        body = create_column(self._cards_layout, advanced_section, STRETCH, spacing=Spacing.M)
        self.setLayout(create_column(create_scroll_area(body)))

    def show_record(self, record: WorkflowRecord) -> None:
        def load_entries(job: Job) -> list[VersionEntry]:
            return list_version_entries(self.workspace.version_service, self.workspace.tuning.get_scoreboard(record))

        self.context.start_query(self, "versions", load_entries, self._show_entries)
        if self._code_tab:
            code_index = self._advanced_tabs.indexOf(self._code_tab)
            self._advanced_tabs.setTabVisible(code_index, record.draft.task.allow_code)

    def _load_advanced_tabs(self, is_expanded: bool) -> None:
        if self._code_tab is None:
            self._code_tab = CodeTab(self.context, self.workflow_id)
            tabs = {
                translate_text("Compare"): VersionComparisonTab(self.context, self.workflow_id),
                translate_text("Skills"): SkillsTab(self.context, self.workflow_id),
                translate_text("Code"): self._code_tab,
            }
            for title, tab in tabs.items():
                add_tab_margin(tab)
                self._advanced_tabs.addTab(tab, title)
            self.refresh_view()
        if is_expanded:
            scroll_into_view(self._advanced_tabs)

    def _show_entries(self, entries: list[VersionEntry]) -> None:
        if entries != self._entries:
            self._entries = entries
            self._rebuild_cards()

    def _rebuild_cards(self) -> None:
        if not self._entries:
            text = translate_text("Once you confirm the workflow, each version that you approve is kept here.")
            replace_items(
                self._cards_layout, create_empty_state(translate_text("No versions yet"), text, icon="layers")
            )
            return
        items: list[LayoutItem] = [
            self._create_card(entry)
            for index, entry in enumerate(self._entries)
            if index < self._visible_count or entry.is_active
        ]
        if len(items) < len(self._entries):
            items.append(create_button(translate_text("Show older versions"), self._show_older_versions, "flat"))
        replace_items(self._cards_layout, *items)

    def _show_older_versions(self) -> None:
        self._visible_count += _PAGE_SIZE
        self._rebuild_cards()

    def _create_card(self, entry: VersionEntry) -> QWidget:
        number = entry.version.number
        header = create_row(create_label(format_version_title(number), "heading", wrap=False))
        if entry.is_active:
            header.addWidget(create_badge(translate_text("In use"), "success"))
        if entry.version.data_update:
            header.addWidget(create_badge(translate_text("Learned from new examples"), "accent"))
        header.addStretch()
        if entry.can_roll_back:
            title = translate_text("Go back to version {number}…").format(number=number)
            if not number:
                title = translate_text("Go back to the untuned version…")
            header.addWidget(create_button(title, partial(self._confirm_rollback, number), icon="undo-2"))

        changes = [truncate_text(change, _MAX_CHANGE_LENGTH) for change in entry.changes[:_MAX_CHANGE_COUNT]]
        if len(changes) < len(entry.changes):
            changes.append(translate_text("The other changes are under Advanced."))
        labels = [
            create_label(entry.accuracy, "strong"),
            create_label("\n".join(changes)),
            create_label(entry.warning, "warning"),
            create_label(entry.approval, "muted"),
        ]
        return create_card(header, create_column(*(label for label in labels if label.text()), spacing=Spacing.XS))

    def _confirm_rollback(self, number: int) -> None:
        self.context.try_action(partial(self._open_rollback_dialog, number))

    def _open_rollback_dialog(self, number: int) -> None:
        record = self.load_record()
        version_service = self.workspace.version_service
        target = version_service.get_rollback_target(record, number)
        changes = describe_changes(version_service.get_version(record).config, target.config)
        if prompt_change := version_service.describe_prompt_change(record, target):
            changes.append(prompt_change)

        def roll_back(actor: str) -> None:
            self.context.remember_actor(actor)
            self.workspace.versions.roll_back_version(
                self.workflow_id, actor, number, expected_revision=record.baseline_revision
            )

        hint = translate_text("It needs no new test. Every version is kept, so you can change your mind.")
        changes_card = create_card(create_label("\n".join(changes)), title=translate_text("What changes"))
        details = create_column(changes_card, create_label(hint, "muted"))
        title = translate_text("Go back to version {number}?").format(number=number)
        if not number:
            title = translate_text("Go back to the untuned version?")
        ask_signed_confirmation(self, title, details, translate_text("Go back"), self.context.actor, roll_back)
