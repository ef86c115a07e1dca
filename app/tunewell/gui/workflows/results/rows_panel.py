"""The rows of a run, with their filters, corrections and explanations."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from tunewell.core.errors import TunewellError
from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_caption, create_search_edit
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import create_column, create_row
from tunewell.gui.workflows.panels.explanation import open_row_explanation
from tunewell.gui.workflows.results.correction_dialog import open_correction_dialog
from tunewell.gui.workflows.results.corrections import CorrectionRecorder
from tunewell.gui.workflows.results.new_label_dialog import resolve_label
from tunewell.gui.workflows.results.table_model import RESULT_COLUMNS
from tunewell.gui.workflows.results.table_view import ResultsTableView
from tunewell.serving.batch_run import BatchRun
from tunewell.serving.row_search import RowCategory, RowQuery

_ROWS_QUERY = "rows"
_SEARCH_DELAY_MILLISECONDS = 120
_LABEL_PREFIX = "label:"
_FILTER_WIDTH = 170


class RowsPanel(QWidget):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__()
        self._context = context
        self._workflow_id = workflow_id
        self._recorder = CorrectionRecorder(context, workflow_id)
        self._run: BatchRun | None = None
        self._filter_labels: list[str] = []
        self._known_answers: list[str] = []
        self._displayed_query: tuple[BatchRun, RowQuery] | None = None

        self.search_edit = create_search_edit(translate_text("Search"), translate_text("Search the rows"))
        search_timer = QTimer(self, singleShot=True, interval=_SEARCH_DELAY_MILLISECONDS)
        search_timer.timeout.connect(self._search_rows)
        self.search_edit.textChanged.connect(lambda: search_timer.start())
        self._filter_selector = ValueComboBox(translate_text("Show"), on_select=self._search_rows)
        self._filter_selector.setFixedWidth(_FILTER_WIDTH)
        self._count_label = create_caption()
        self._change_button = create_button(translate_text("Change answer…"), self._change_answers, icon="pencil")
        self._explain_button = create_button(translate_text("Why?"), self._explain_current_row, icon="info")

        self.table = ResultsTableView(context.workspace)
        self.table.results_model.answer_edited.connect(self._correct_row, Qt.ConnectionType.QueuedConnection)
        self.table.dialog_edit_requested.connect(self._change_answers)
        self.table.explanation_requested.connect(self._explain_current_row)
        self.table.horizontalHeader().sortIndicatorChanged.connect(lambda: self._search_rows())
        self.table.connect_selection_changed(self._update_buttons)
        toolbar = create_row(
            self.search_edit, self._filter_selector, self._count_label, self._change_button, self._explain_button
        )
        self.setLayout(create_column(toolbar, self.table))
        self.set_filter_labels([])
        self._update_buttons()

    @property
    def is_loading(self) -> bool:
        return self._context.is_query_running(self, _ROWS_QUERY)

    def show_run(self, run: BatchRun) -> None:
        is_other_run = self._run is None or self._run.id != run.id
        self._run = run
        if is_other_run:
            self.search_edit.setText("")
            self._filter_selector.select_value(RowCategory.ALL.name)
            self.table.reset_sort_order()
        self.table.reload_rows()
        self._search_rows()

    def set_filter_labels(self, labels: Sequence[str]) -> None:
        """Offer a filter for each of `labels`, and for the selected label even if no row has it any more."""
        selected_label = self._build_query().label
        self._filter_labels = sorted({*labels, *([selected_label] if selected_label else [])}, key=str.casefold)
        category_titles = {
            RowCategory.ALL: translate_text("All rows"),
            RowCategory.NEEDS_REVIEW: translate_text("Needs review"),
            RowCategory.HIDDEN_SPOT_CHECKS: translate_text("Spot checks"),
            RowCategory.REVIEWED: translate_text("Reviewed"),
            RowCategory.CORRECTED: translate_text("Corrected"),
        }
        options = [(category.name, title) for category, title in category_titles.items()]
        self._filter_selector.set_options([*options, *((_LABEL_PREFIX + name, name) for name in self._filter_labels)])

    def filter_by_label(self, label: str) -> None:
        self.set_filter_labels([*self._filter_labels, label])
        self._filter_selector.select_value(_LABEL_PREFIX + label)
        self.search_edit.setText("")
        self._search_rows()

    def hideEvent(self, event: QHideEvent) -> None:
        self._displayed_query = None  # The rows are sorted again when the panel is next shown.

    def _build_query(self) -> RowQuery:
        header = self.table.horizontalHeader()
        section = max(header.sortIndicatorSection(), 0)
        query = RowQuery(
            search_text=self.search_edit.text().strip(),
            sort_column=RESULT_COLUMNS[section] if section < len(RESULT_COLUMNS) else section - len(RESULT_COLUMNS),
            is_descending=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        value = self._filter_selector.currentData() or RowCategory.ALL.name
        if value.startswith(_LABEL_PREFIX):
            return replace(query, label=value.removeprefix(_LABEL_PREFIX))
        return replace(query, category=RowCategory[value])

    def _search_rows(self) -> None:
        run = self._run
        if run is None:
            return
        workspace = self._context.workspace
        query = self._build_query()
        displayed_positions = self.table.results_model.positions if (run, query) == self._displayed_query else []

        def search_rows(_: Job) -> tuple[list[int], list[str] | None]:
            record = workspace.workflow_service.get_workflow(run.workflow_id)
            if catalog := workspace.catalogs.get_catalog(record):
                catalog.load_entries()  # The table shows their titles, and must not read them on the GUI thread.
            task_type = record.draft.task.task_type
            needs_dialog = bool(task_type.field_names or task_type.is_multi_label or catalog)
            known_answers = None if needs_dialog else workspace.review_service.list_known_answers(record)
            return _preserve_order(workspace.results.search_positions(run, query), displayed_positions), known_answers

        self._context.start_query(self, _ROWS_QUERY, search_rows, lambda result: self._show_rows(run, query, *result))

    def _show_rows(self, run: BatchRun, query: RowQuery, positions: list[int], known_answers: list[str] | None) -> None:
        self._displayed_query = (run, query)
        self._known_answers = known_answers or []
        self.table.show_rows(run, positions, known_answers)
        text = translate_text("{count:,} of {total:,}").format(count=len(positions), total=run.row_count)
        self._count_label.setText(text)
        self._count_label.setVisible(len(positions) != run.row_count)
        self._update_buttons()

    def _update_buttons(self) -> None:
        has_selection = bool(self.table.selectionModel().selection().count())
        self._change_button.setEnabled(has_selection)
        self._explain_button.setEnabled(has_selection)

    def _correct_row(self, position: int, text: str) -> None:
        run = self.table.results_model.run
        if run is None or not text.strip():
            return
        task_type = self._context.workspace.workflow_service.get_workflow(self._workflow_id).draft.task.task_type
        known_labels = self._known_answers if task_type.has_closed_label_set else []
        resolve_label(self._context.window, text.strip(), known_labels, partial(self._save_label, run, position))

    def _save_label(self, run: BatchRun, position: int, human_label: str) -> None:
        try:
            self._recorder.correct_rows(run, [position], human_label)
        except TunewellError as error:
            self._context.show_notification(translate_text("The answer was not changed."), format_user_message(error))

    def _change_answers(self) -> None:
        model = self.table.results_model
        row_indices = self.table.get_selected_indices()
        if model.run is None or not row_indices:
            return
        only_row = model.get_row(row_indices[0]) if len(row_indices) == 1 else None
        if only_row is not None and only_row.is_blind_pending:
            self._show_spot_check_hint()
            return
        positions = [model.positions[index] for index in row_indices]
        correct_rows = partial(self._recorder.correct_rows, model.run, positions)
        answer = (only_row.human_label or only_row.answer) if only_row else None
        input_text = only_row.input if only_row else ""
        open_correction_dialog(self._context, self._workflow_id, len(positions), answer, correct_rows, input_text)

    def _explain_current_row(self) -> None:
        index = self.table.currentIndex()
        row = self.table.results_model.get_row(index.row()) if index.isValid() else None
        if row is None or row.status is None:
            return
        if row.is_blind_pending:
            self._show_spot_check_hint()
        else:
            open_row_explanation(self._context, row)

    def _show_spot_check_hint(self) -> None:
        self._context.show_notification(
            translate_text("This row is a spot check."),
            translate_text("Its answer stays hidden until you have given yours in Review."),
        )


def _preserve_order(positions: list[int], displayed_positions: list[int]) -> list[int]:
    """Return `positions` in their displayed order, unless one is new, so that an edit does not move its row."""
    position_set = set(positions)
    retained_positions = [position for position in displayed_positions if position in position_set]
    return retained_positions if len(retained_positions) == len(positions) else positions
