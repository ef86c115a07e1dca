"""The History page, which filters, verifies and exports the audit log."""

import json
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import get_args

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QLayout, QWidget

from tunewell.gui.approval_dialog import REQUEST_DIALOG_HEIGHT, REQUEST_DIALOG_WIDTH
from tunewell.gui.approval_evidence import create_evidence_view, format_heading
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.page import Page
from tunewell.gui.pages.history_events import EventFilter, EventKind, EventLog, HistoryEvent, filter_events, load_events
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_caption,
    create_label,
    create_menu_button,
    create_search_edit,
    create_text_edit,
)
from tunewell.gui.widgets.dialogs import create_info_dialog, show_message
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.file_dialogs import TABLE_FILE_TYPES, select_output_file
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_column,
    create_empty_state,
    create_frame,
    create_page_header,
    create_row,
    create_stack,
    create_text_form,
)
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow

_ALL_DAYS = 0
_CUSTOM_DAYS = -1
_MAX_WORKFLOW_SELECTOR_WIDTH = 200


class HistoryPage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._log = EventLog()
        self._events: Sequence[HistoryEvent] = ()
        column_widths = {
            translate_text("When"): 140,
            translate_text("What happened"): STRETCH_WIDTH,
            translate_text("Who"): 140,
        }
        self._table = LazyTableView(translate_text("History"), column_widths)
        self._table.connect_row_activated(self._show_event)
        self._summary_label = create_label(translate_text("Reading the history…"), "muted")

        more_entries = [(translate_text("Check that nothing was altered"), self._verify_chain)]
        header = create_page_header(
            translate_text("History"),
            create_button(translate_text("Save…"), self._export_entries, icon="download"),
            create_menu_button(translate_text("More"), lambda: more_entries),
        )
        empty_state = create_empty_state(
            translate_text("Nothing to show"),
            translate_text("Every round, decision and action is recorded here. Try other words or filters."),
            icon="scroll-text",
        )
        self._stack = create_stack(self._table, empty_state)
        self.setLayout(
            create_column(header, self._create_filters(), self._stack, self._summary_label, spacing=Spacing.M)
        )

    def focus_search(self) -> None:
        self._search_edit.setFocus()
        self._search_edit.selectAll()

    def refresh_view(self) -> None:
        workflows = [(summary.id, summary.name) for summary in self.workspace.workflow_service.list_summaries()]
        self._workflow_selector.set_options([("", translate_text("Any workflow")), *workflows])
        self._start_loading()

    def _create_filters(self) -> QLayout:
        self._search_edit = create_search_edit(translate_text("Find"))
        self._search_edit.textChanged.connect(self._apply_filter)
        kinds = [
            ("main", translate_text("Main events")),
            ("approval", translate_text("Approvals")),
            ("workflow", translate_text("Workflows")),
            ("goal", translate_text("Goals")),
            ("file", translate_text("Saved files")),
            ("model", translate_text("Models")),
            ("settings", translate_text("Settings")),
            ("check", translate_text("Safety checks")),
            ("all", translate_text("Everything")),
        ]
        periods = [
            (_ALL_DAYS, translate_text("Any time")),
            (1, translate_text("Today")),
            (7, translate_text("Last 7 days")),
            (30, translate_text("Last 30 days")),
            (_CUSTOM_DAYS, translate_text("Between dates")),
        ]
        self._kind_selector = ValueComboBox(translate_text("Kind"), kinds, self._apply_filter)
        self._workflow_selector = ValueComboBox(translate_text("Workflow"), on_select=self._apply_filter)
        self._workflow_selector.setMaximumWidth(_MAX_WORKFLOW_SELECTOR_WIDTH)
        self._period_selector = ValueComboBox(translate_text("Dates"), periods, self._apply_filter)
        self._first_date_edit = self._create_date_edit(translate_text("From"), QDate.currentDate().addMonths(-1))
        self._last_date_edit = self._create_date_edit(translate_text("To"), QDate.currentDate())
        self._dates_row = create_frame(
            create_row(
                STRETCH,
                create_caption(translate_text("From")),
                self._first_date_edit,
                create_caption(translate_text("To")),
                self._last_date_edit,
            )
        )
        self._dates_row.hide()
        filters = create_row(self._search_edit, self._kind_selector, self._workflow_selector, self._period_selector)
        return create_column(filters, self._dates_row)

    def _create_date_edit(self, accessible_name: str, initial_date: QDate) -> QDateEdit:
        date_edit = QDateEdit(initial_date)
        date_edit.setCalendarPopup(True)
        date_edit.setDisplayFormat("yyyy-MM-dd")
        date_edit.setAccessibleName(accessible_name)
        date_edit.dateChanged.connect(self._apply_filter)
        return date_edit

    def _read_filter(self) -> EventFilter:
        kinds = set(get_args(EventKind.__value__))
        selected_kind = self._kind_selector.currentData()
        if selected_kind == "main":
            kinds.remove("check")
        elif selected_kind != "all":
            kinds = {selected_kind}
        first_date, last_date = date.min, date.max
        day_count = self._period_selector.currentData()
        if day_count == _CUSTOM_DAYS:
            first_date, last_date = sorted(
                date(edit.date().year(), edit.date().month(), edit.date().day())
                for edit in (self._first_date_edit, self._last_date_edit)
            )
        elif day_count != _ALL_DAYS:
            first_date = datetime.now().astimezone().date() - timedelta(days=day_count - 1)
        subject = self._workflow_selector.currentData() or ""
        return EventFilter(kinds, subject, first_date, last_date, self._search_edit.text())

    def _start_loading(self) -> None:
        if self.context.is_query_running(self, "log"):  # Restarting it would starve the first read of a busy log.
            return
        known_log = self._log
        audit_log = self.workspace.audit_log
        entry_count = audit_log.count_entries()

        def store_log(log: EventLog) -> None:
            self._log = log
            self._apply_filter()
            if audit_log.count_entries() != entry_count:
                self._start_loading()

        self.context.start_query(self, "log", lambda job: load_events(audit_log, known_log, job), store_log)

    def _apply_filter(self) -> None:
        self._dates_row.setVisible(self._period_selector.currentData() == _CUSTOM_DAYS)
        events = self._log.events
        event_filter = self._read_filter()
        self.context.start_query(self, "filter", lambda _: filter_events(events, event_filter), self._show_events)

    def _show_events(self, events: Sequence[HistoryEvent]) -> None:
        self._events = events
        self._stack.setCurrentIndex(0 if events else 1)
        self._table.set_row_source(len(events), lambda index: _format_row(events[index]))
        text = translate_text("Showing {count:,} of {total:,}. Double-click a line for its details.")
        self._summary_label.setText(text.format(count=len(events), total=len(self._log.events)) if events else "")

    def _show_event(self, index: int) -> None:
        event = self._events[index]
        entry = self.workspace.audit_log.get_entry(event.entry_id)
        fields = {translate_text("When"): event.local_time, translate_text("Who"): entry.actor or "Tunewell"}
        record_json = json.dumps(entry.model_dump(mode="json"), indent=2, ensure_ascii=False)
        request = self.workspace.approval_queue.find_request(entry.details.get("request") or "")
        title = translate_text("The record as it is stored")
        body: QWidget | QLayout = create_text_edit(title, record_json, line_count=14, role="monospace", read_only=True)
        if request:
            body = create_evidence_view(request, DetailsSection(title, body))
        else:
            body = create_column(create_label(title, "strong"), body, STRETCH, spacing=Spacing.XS)
        dialog = create_info_dialog(
            self, format_heading(event.text), create_text_form(fields.items()), body, min_width=REQUEST_DIALOG_WIDTH
        )
        if request:
            dialog.resize(REQUEST_DIALOG_WIDTH, REQUEST_DIALOG_HEIGHT)
        dialog.open()

    def _verify_chain(self) -> None:
        def show_result(entry_count: int) -> None:
            text = translate_text("Entries checked against the hash chain: {count:,}. None was changed or removed.")
            show_message(self, translate_text("The history is intact"), text.format(count=entry_count))

        title = translate_text("Checking the history")
        self.context.start_job("verify", title, lambda _: self.workspace.audit_log.verify_chain(), show_result)

    def _export_entries(self) -> None:
        entry_ids = {event.entry_id for event in self._events}
        title = translate_text("Save the lines that are shown")
        if path := select_output_file(self, title, "Tunewell history.xlsx", TABLE_FILE_TYPES):
            self.context.start_save(path, lambda: self.workspace.reports.save_history(path, entry_ids=entry_ids))


def _format_row(event: HistoryEvent) -> TableRow:
    return (event.local_time, event.text, event.actor)
