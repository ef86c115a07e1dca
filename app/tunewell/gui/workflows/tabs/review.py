"""The Review tab, where the user answers the doubtful rows and the spot checks with one key each."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QProgressBar, QWidget

from tunewell.core.errors import TunewellError
from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_caption, create_label
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_column,
    create_empty_state,
    create_frame,
    create_row,
    create_scroll_area,
    create_stack,
)
from tunewell.gui.workflows.panels.batch_selector import BatchRunSelector
from tunewell.gui.workflows.panels.explanation import ExplanationPanel
from tunewell.gui.workflows.results.corrections import CorrectionRecorder
from tunewell.gui.workflows.review.completion_panel import CompletionPanel
from tunewell.gui.workflows.review.options import AnswerOptions
from tunewell.gui.workflows.review.queue import ReviewQueue
from tunewell.gui.workflows.review.row_card import RowCard
from tunewell.gui.workflows.review.shortcuts import add_shortcut
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.serving.batch_run import BatchRow, BatchRun, RowFilter
from tunewell.tasks.base import TaskType
from tunewell.versioning.definition import WorkflowRecord
lazy from tunewell.gui.workflows.review.settings_panel import ReviewSettingsPanel

_QUEUE_QUERY = "queue"
_EXPLANATION_WIDTH = 250
_MAX_FEEDBACK_INPUT_CHARACTERS = 40
_MAX_FEEDBACK_ANSWER_CHARACTERS = 30


class _QueuePage(NamedTuple):
    rows: list[BatchRow]
    remaining_count: int
    labeled_count: int
    known_answers: list[str]
    pending_label_count: int
    is_output_stale: bool


class ReviewTab(WorkflowTab):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._queue = ReviewQueue(None)
        self._displayed_row: BatchRow | None = None
        self._recorder = CorrectionRecorder(context, workflow_id)
        self._options = AnswerOptions(context, self, self._show_options)
        self._settings_panel: ReviewSettingsPanel | None = None

        self._run_selector = BatchRunSelector(context, self.refresh_view)
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName(translate_text("Review progress"))
        self._progress_label = create_caption()
        self._settings_button = create_button(
            translate_text("How much to check"), self.refresh_view, icon="sliders-horizontal"
        )
        self._settings_button.setCheckable(True)
        progress_row = create_row(self._run_selector, self._progress_bar, self._progress_label, spacing=Spacing.M)
        progress_row.setStretch(0, 1)
        progress_row.setStretch(1, 1)
        self._progress_frame = create_frame(progress_row)
        toolbar = create_row(self._progress_frame, STRETCH, self._settings_button)
        toolbar.setStretchFactor(self._progress_frame, 100)

        self._empty_state = create_empty_state(
            translate_text("Nothing to review"),
            translate_text("Answer a sheet under Results. The rows that need a second look come here."),
            icon="list-checks",
        )
        self._row_view = self._create_row_view()
        self._completion_panel = CompletionPanel(context, workflow_id)
        self._stack = create_stack(create_frame(create_column()), self._empty_state, self._row_view)
        self._stack.addWidget(self._completion_panel)

        self._back_button = create_button(translate_text("Back  (Page Up)"), self._go_back, icon="arrow-left")
        self._skip_button = create_button(translate_text("Skip  (Page Down)"), self._skip_row)
        self._feedback_label = create_label(role="muted")
        self._footer = create_frame(create_row(self._back_button, self._skip_button, self._feedback_label))
        layout = create_column(toolbar, self._stack, self._footer)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        add_shortcut(self, "PgUp", self._go_back)
        add_shortcut(self, "PgDown", self._skip_row)

    def show_record(self, record: WorkflowRecord) -> None:
        self._run_selector.set_runs(self.workspace.results.list_runs(record.id))
        run = self._run_selector.selected_run
        self._progress_frame.setVisible(run is not None)
        self._settings_button.setEnabled(record.active_version is not None)
        if record.draft.task.task_type != self._card.task_type:
            self._replace_card(record)
        if self._run_selector.currentData() != self._queue.run_id:
            self._queue = ReviewQueue(self._run_selector.currentData())
            self._options.clear_rankings()
            self._feedback_label.clear()
            self._displayed_row = None
        if self._settings_button.isChecked() and record.active_version is not None:
            self._show_settings(record, run)
        elif run is None:
            self._show_page(self._empty_state)
        if run is not None:
            self._load_queue(run)

    def _create_row_view(self) -> QWidget:
        self._card = self._create_card(self.load_record())
        self._explanation_panel = ExplanationPanel(shows_answer=False)
        self._explanation_area = create_scroll_area(create_column(self._explanation_panel, STRETCH))
        self._explanation_area.setFixedWidth(_EXPLANATION_WIDTH)
        self._row_layout = create_row(self._card, self._explanation_area, spacing=Spacing.L)
        return create_frame(self._row_layout)

    def _create_card(self, record: WorkflowRecord) -> RowCard:
        card = RowCard(record.draft.task.task_type)
        card.editor.attach_workflow(self.context, record.id)
        card.answer_submitted.connect(self._submit_label)
        card.absent_answer_submitted.connect(
            lambda: self._submit_label(self.workspace.review_service.get_absent_answer(self.load_record()))
        )
        card.message_posted.connect(lambda text: self._feedback_label.setText(text))
        return card

    def _replace_card(self, record: WorkflowRecord) -> None:
        old_card, self._card = self._card, self._create_card(record)
        self._row_layout.replaceWidget(old_card, self._card)
        old_card.deleteLater()
        self._displayed_row = None

    def _show_settings(self, record: WorkflowRecord, run: BatchRun | None) -> None:
        if self._settings_panel is None:
            self._settings_panel = ReviewSettingsPanel(self.context, self.workflow_id)
            self._stack.addWidget(self._settings_panel)
        self._settings_panel.show_record(record, run)
        self._show_page(self._settings_panel)

    def _show_page(self, page: QWidget) -> None:
        self._stack.setCurrentWidget(page)
        self._footer.setVisible(page in (self._row_view, self._completion_panel))
        self._skip_button.setVisible(page is self._row_view)
        self._back_button.setEnabled(self._queue.previous_position is not None)

    def _load_queue(self, run: BatchRun) -> None:
        fetch_size = self._queue.fetch_size
        workspace = self.workspace

        def fetch_page(_: Job) -> _QueuePage:
            return _QueuePage(
                rows=workspace.review_service.list_review_queue(run, fetch_size),
                remaining_count=workspace.review_service.count_review_queue(run),
                labeled_count=run.row_count - workspace.batch_repository.count_rows(run, RowFilter.UNLABELED),
                known_answers=workspace.review_service.list_known_answers(self.load_record()),
                pending_label_count=workspace.learning.get_pending_changes(run.workflow_id).label_count,
                is_output_stale=workspace.results.is_output_stale(run),
            )

        self.context.start_query(self, _QUEUE_QUERY, fetch_page, partial(self._show_queue, run))

    def _show_queue(self, run: BatchRun, page: _QueuePage) -> None:
        self._queue.replace_rows(page.rows, page.remaining_count)
        self._card.editor.set_known_answers(page.known_answers)
        self._options.set_labels(page.known_answers if self._card.task_type.has_label_targets else [])
        total_count = page.labeled_count + page.remaining_count
        self._progress_bar.setRange(0, max(total_count, 1))
        self._progress_bar.setValue(page.labeled_count if total_count else 1)
        text = translate_text("{done:,} done, {remaining:,} to go")
        self._progress_label.setText(text.format(done=page.labeled_count, remaining=page.remaining_count))
        self._completion_panel.show_state(run, page.pending_label_count, is_output_stale=page.is_output_stale)
        self._show_current_row()

    def _show_current_row(self) -> None:
        run = self._run_selector.selected_run
        row = self._queue.current_row
        if run is None or self._settings_button.isChecked():
            return
        if row is None:
            self._displayed_row = None
            was_reviewing = self._stack.currentWidget() is not self._completion_panel
            self._show_page(self._completion_panel)
            if was_reviewing:
                self._completion_panel.setFocus()  # Not a button, which a key that was meant for a row would press.
            return
        self._show_page(self._row_view)
        self._options.prefetch_rankings(self._queue.rows)
        if row != self._displayed_row:  # Otherwise keep what the user is typing.
            self._displayed_row = row
            self._card.show_row(row, self.workspace.results.list_other_cells(run, row))
            if self._card.task_type.is_record:
                self._card.editor.set_field_confidences(self.workspace.results.get_field_confidences(row))
            self._explain_row(row)
        self._show_options()

    def _show_options(self) -> None:
        if self._displayed_row is not None:
            self._card.set_options(self._options.list_options(self._displayed_row), self._options.fixed_options)

    def _explain_row(self, row: BatchRow) -> None:
        # Catalog candidates need the width, and the ids of similar examples explain nothing.
        is_explained = not row.is_prediction_hidden and not self._card.task_type.uses_catalog
        self._explanation_area.setVisible(is_explained)
        if not is_explained:
            self._explanation_panel.cancel_loading(self.context)
        else:
            self._explanation_panel.load_row(self.context, row)

    def _submit_label(self, human_label: str) -> None:
        run = self._run_selector.selected_run
        row = self._queue.current_row
        if run is None or row is None:
            return
        try:
            self._recorder.record_review(run, row, human_label, partial(_restore_row, self.context, self._queue, row))
        except TunewellError as error:
            self._feedback_label.setText(format_user_message(error))
            return
        self._feedback_label.setText(_format_label_feedback(row, human_label, self._card.task_type))
        self._queue.complete_current_row()
        self._show_next_row(run)

    def _skip_row(self) -> None:
        run = self._run_selector.selected_run
        row = self._queue.current_row
        if run is None or row is None or not self._row_view.isVisible():
            return
        if self.context.try_action(partial(self.workspace.reviews.skip_row, row)):
            self._queue.skip_current_row()
            self._feedback_label.setText("" if row.human_label else translate_text("Skipped. It will come back."))
            self._show_next_row(run)

    def _show_next_row(self, run: BatchRun) -> None:
        if self._queue.current_row is not None:  # Otherwise only the query can tell whether the queue is empty.
            self._show_current_row()
        self._load_queue(run)

    def _go_back(self) -> None:
        run = self._run_selector.selected_run
        position = self._queue.previous_position
        if run is not None and position is not None and self._footer.isVisible():
            self._queue.restore_row(*self.workspace.batch_repository.get_rows(run, [position]))
            self._feedback_label.clear()
            self._show_next_row(run)


def _restore_row(context: AppContext, queue: ReviewQueue, row: BatchRow) -> None:
    """Return to `row` after an undo, which may happen when the tab no longer exists."""
    repository = context.workspace.batch_repository
    queue.restore_row(*repository.get_rows(repository.get_run(row.run_id), [row.position]))
    if row.is_prediction_hidden:
        context.show_status(translate_text("Undone. The spot checks still count your first answer."))


def _format_label_feedback(row: BatchRow, human_label: str, task_type: TaskType) -> str:
    if row.is_prediction_hidden and row.answer:
        text = translate_text("“{text}” is {answer}. Tunewell had said {prediction}.")
    else:
        text = translate_text("“{text}” is {answer}.")
    return text.format(
        text=truncate_text(row.input, _MAX_FEEDBACK_INPUT_CHARACTERS),
        answer=truncate_text(task_type.summarize_answer(human_label), _MAX_FEEDBACK_ANSWER_CHARACTERS),
        prediction=truncate_text(task_type.summarize_answer(row.answer or ""), _MAX_FEEDBACK_ANSWER_CHARACTERS),
    )
