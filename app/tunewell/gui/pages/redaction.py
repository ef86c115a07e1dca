"""The Redact page: it scans a sheet, lists what it found for review, and saves a redacted copy."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QWidget

from tunewell.datasets.loading import TableReadOptions
from tunewell.formats.tables.reader import READABLE_EXTENSIONS
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.model_downloads import format_pending_download
from tunewell.gui.page import Page
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_label,
    create_line_edit,
    create_menu_button,
    set_optional_text,
)
from tunewell.gui.widgets.dialogs import ask_confirmation
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.file_dialogs import TABLE_FILE_TYPES, select_input_file, select_output_file
from tunewell.gui.widgets.layouts import (
    create_column,
    create_empty_state,
    create_frame,
    create_page_header,
    create_row,
    create_stack,
)
from tunewell.gui.widgets.progress_panel import ProgressPanel
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.llm.catalog import list_recognizer_names
from tunewell.redaction.detection import Category
from tunewell.redaction.plan import Finding, RedactionPlan
from tunewell.redaction.scan import TableScan

_SCAN_JOB_KEY = "scan for personal data"
_PLAN_QUERY = "plan"
_DEFAULT_FILE_NAME = "redacted.xlsx"
"""It does not repeat the name of the source, which may be personal data."""
_PREVIEW_COLUMN_WIDTH = 130
_PREVIEW_TEXT_COLUMN_WIDTH = 420
_PREVIEW_SAMPLE_ROW_COUNT = 50
_MIN_TEXT_LENGTH = 40


class RedactionPage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._scan: TableScan | None = None
        self._plan: RedactionPlan | None = None
        self._output_path: Path | None = None
        self._download_label = create_label(role="small")
        self._save_button = create_button(translate_text("Save a copy…"), self._save_table, "primary", icon="save")
        self._save_button.setEnabled(False)
        more_button = create_menu_button(translate_text("More"), self._list_menu_entries)
        empty_state = create_empty_state(
            translate_text("Drop a sheet here to hide its personal data"),
            translate_text(
                "Names, places, organisations, e-mail addresses, phone, bank and card numbers become placeholders "
                "such as [PERSON_1]. Your file is not changed, and nothing leaves this computer."
            ),
            create_button(translate_text("Choose a file…"), self._select_file, "primary", icon="folder-open"),
            icon="eye-off",
        )
        drop_zone = create_frame(create_column(empty_state, self._download_label), "drop_zone")
        self._stack = create_stack(drop_zone, self._create_review_view())
        header = create_page_header(translate_text("Redact"), more_button, self._save_button)
        self.setLayout(create_column(header, ProgressPanel(context, _SCAN_JOB_KEY), self._stack, spacing=Spacing.M))
        accept_dropped_files(self, lambda paths: self.load_file(paths[0]))

    def _create_review_view(self) -> QWidget:
        self._summary_label = create_label(role="strong")
        self._notes_label = create_label(role="muted")
        column_widths = {
            translate_text("Found"): 160,
            translate_text("Saved as"): 150,
            translate_text("Status"): 90,
            translate_text("Times"): 56,
            translate_text("First seen in"): STRETCH_WIDTH,
        }
        self._findings_table = LazyTableView(translate_text("What was found"), column_widths)
        self._preview_table = LazyTableView(translate_text("The copy"), {})
        self._term_edit = create_line_edit(
            translate_text("Another word to hide"), placeholder=translate_text("Missed something? Type it, then Enter")
        )
        self._term_edit.returnPressed.connect(self._hide_typed_term)
        self._decision_buttons = [
            create_button(translate_text("Hide"), partial(self._decide_selection, is_hidden=True), icon="eye-off"),
            create_button(translate_text("Keep"), partial(self._decide_selection, is_hidden=False), icon="eye"),
        ]
        self._findings_table.connect_selection_changed(self._update_decision_buttons)
        self._tabs = QTabWidget(documentMode=True)
        self._tabs.addTab(self._findings_table, translate_text("What was found"))
        self._tabs.addTab(self._preview_table, translate_text("The copy"))
        self._tabs.currentChanged.connect(lambda: self._update_decision_buttons())
        hint = translate_text(
            "Some names are missed, so read the copy before you share it. Your choices also apply to later sheets."
        )
        actions = create_row(*self._decision_buttons, self._term_edit)
        return create_frame(
            create_column(self._summary_label, self._notes_label, self._tabs, actions, create_label(hint, "small"))
        )

    def refresh_view(self) -> None:
        models = map(self.workspace.model_manager.get_model, list_recognizer_names())
        set_optional_text(self._download_label, format_pending_download(models))

    def load_file(self, path: Path, sheet: str | None = None) -> None:
        scan_file = partial(self.workspace.redaction.scan_file, path, TableReadOptions(sheet=sheet))
        self.context.start_job(_SCAN_JOB_KEY, translate_text("Looking for personal data"), scan_file, self._show_scan)

    def _select_file(self) -> None:
        if path := select_input_file(self, translate_text("Choose a sheet"), READABLE_EXTENSIONS):
            self.load_file(path)

    def _list_menu_entries(self) -> list[tuple[str, partial[None]]]:
        entries = [(translate_text("Open another file…"), partial(self._select_file))]
        if self._scan and self._scan.source:
            for sheet in self._scan.other_sheets:
                title = translate_text("Open the sheet “{name}”").format(name=sheet)
                entries.append((title, partial(self.load_file, self._scan.source, sheet)))
        if self._plan:
            entries.append((translate_text("Save the key…"), partial(self._save_key, self._plan)))
        return [*entries, (translate_text("Forget my choices…"), partial(self._confirm_clear_corrections))]

    def _show_scan(self, scan: TableScan) -> None:
        self._scan = scan
        self._output_path = None
        self._rebuild_plan()

    def _rebuild_plan(self) -> None:
        """Saving is disabled meanwhile, so that a file never lacks a correction."""
        if self._scan:
            self._plan = None
            self._save_button.setEnabled(False)
            self._update_decision_buttons()
            work = partial(self.workspace.redaction.build_plan, self._scan)
            self.context.start_query(self, _PLAN_QUERY, work, self._show_plan, self.context.report_error)

    def _show_plan(self, plan: RedactionPlan) -> None:
        self._plan = plan
        summary = translate_text("{file_name}. Hidden: {hidden_count:,}. To check: {doubtful_count:,}.").format(
            file_name=plan.scan.source.name if plan.scan.source else "",
            hidden_count=sum(plan.count_replacements().values()),
            doubtful_count=sum(finding.needs_review for finding in plan.findings),
        )
        self._summary_label.setText(summary)
        set_optional_text(self._notes_label, " ".join(plan.list_notes()))
        self._findings_table.set_row_source(len(plan.findings), lambda index: _format_finding(plan.findings[index]))
        self._preview_table.set_columns(_get_preview_widths(plan))
        self._preview_table.set_rows(plan.table.rows)
        self._save_button.setEnabled(True)
        self._stack.setCurrentIndex(1)
        self._update_decision_buttons()

    def _update_decision_buttons(self) -> None:
        has_selection = self._tabs.currentIndex() == 0 and self._findings_table.selectionModel().hasSelection()
        for button in self._decision_buttons:
            button.setEnabled(self._plan is not None and has_selection)

    def _decide_selection(self, *, is_hidden: bool) -> None:
        assert self._plan is not None
        findings = [self._plan.findings[index] for index in self._findings_table.get_selected_indices()]
        self._record_corrections({finding.text: finding.category if is_hidden else None for finding in findings})

    def _hide_typed_term(self) -> None:
        if text := self._term_edit.text().strip():
            self._term_edit.clear()
            self._record_corrections({text: Category.OTHER})

    def _record_corrections(self, decisions: Mapping[str, Category | None]) -> None:
        if self.context.try_action(partial(self.workspace.redaction.record_corrections, decisions, self.context.actor)):
            self._findings_table.clearSelection()
            self._rebuild_plan()

    def _confirm_clear_corrections(self) -> None:
        def clear_corrections() -> None:
            self.context.try_action(partial(self.workspace.redaction.clear_corrections, self.context.actor))
            self._rebuild_plan()

        text = translate_text("Every word that you chose to hide or to keep is deleted from this computer.")
        title = translate_text("Forget your choices?")
        ask_confirmation(self, title, text, translate_text("Forget them"), clear_corrections, "destructive")

    def _save_table(self) -> None:
        plan = self._plan
        path = select_output_file(self, translate_text("Save a redacted copy"), _DEFAULT_FILE_NAME, TABLE_FILE_TYPES)
        if plan and path:
            self._output_path = path
            self.context.start_save(path, partial(self.workspace.redaction.save_plan, plan, path))

    def _save_key(self, plan: RedactionPlan) -> None:
        title = translate_text("Save the key, and do not share it")
        if path := select_output_file(self, title, "key.xlsx", TABLE_FILE_TYPES):
            self.context.start_save(path, partial(self.workspace.redaction.save_key, plan, path, self._output_path))


def _format_finding(finding: Finding) -> TableRow:
    status = translate_text("Check") if finding.needs_review else ""
    if finding.is_decided:
        status = translate_text("Your choice")
    return (finding.text, finding.placeholder or translate_text("Not hidden"), status, finding.count, finding.context)


def _get_preview_widths(plan: RedactionPlan) -> dict[str, int]:
    sample = plan.table.rows[:_PREVIEW_SAMPLE_ROW_COUNT]
    return {
        name: _PREVIEW_TEXT_COLUMN_WIDTH
        if any(len(row[index]) > _MIN_TEXT_LENGTH for row in sample)
        else _PREVIEW_COLUMN_WIDTH
        for index, name in enumerate(plan.table.columns)
    }
