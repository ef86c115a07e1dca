"""The Results tab: a run's counts and trend, above its rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import MenuEntry, create_button, create_menu_button
from tunewell.gui.widgets.dialogs import show_message
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.indicators import ElidedLabel
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_column,
    create_empty_state,
    create_frame,
    create_row,
    create_stack,
    replace_items,
)
from tunewell.gui.widgets.progress_panel import ProgressPanel
from tunewell.gui.workflows.panels.batch_selector import BatchRunSelector
from tunewell.gui.workflows.results.commands import (
    confirm_run_deletion,
    create_resave_button,
    open_saved_file,
    save_answers,
    save_report,
)
from tunewell.gui.workflows.results.counts_panel import CountsPanel, describe_count_columns
from tunewell.gui.workflows.results.rows_panel import RowsPanel
from tunewell.gui.workflows.results.run_starter import RunStarter
from tunewell.gui.workflows.results.single_input import open_single_input_dialog
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.serving.batch_run import BatchRun
from tunewell.serving.counts import RunCounts
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.sample_workflows import SampleSheet, find_sample_workflow

_SUMMARY_QUERY = "summary"


class _RunSummary(NamedTuple):
    run: BatchRun
    queue_count: int
    counts: RunCounts | None
    is_output_stale: bool


class ResultsTab(WorkflowTab):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._starter = RunStarter(context, workflow_id, self._select_run)
        self._sample_sheets: list[SampleSheet] = []
        self._unconfirmed_state = create_empty_state(
            translate_text("Confirm the workflow first"),
            translate_text("It can answer your sheets once you have confirmed it."),
            icon="table",
        )
        self._drop_zone = self._create_drop_zone()
        self._run_view = self._create_run_view()
        self._stack = create_stack(self._unconfirmed_state, self._drop_zone, self._run_view)
        progress_panel = ProgressPanel(context, cancel_text=translate_text("Pause"))
        layout = create_column(progress_panel, self._stack)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        progress_panel.track_job(self._starter.job_key)
        for widget in (self, self._drop_zone):
            accept_dropped_files(widget, lambda paths: self.answer_file(paths[0]))
        context.second_elapsed.connect(self._poll_unfinished_run)

    def answer_file(self, path: Path) -> None:
        self._starter.load_source(path)

    def paste_clipboard(self) -> None:
        self._starter.paste_clipboard()

    def focus_search(self) -> None:
        self._rows_panel.search_edit.setFocus()
        self._rows_panel.search_edit.selectAll()

    def show_record(self, record: WorkflowRecord) -> None:
        runs = self.workspace.results.list_runs(record.id)
        self._run_selector.set_runs(runs)
        self._show_sample_buttons(record, runs)
        run = self._run_selector.selected_run
        if run is None:
            self._stack.setCurrentWidget(self._unconfirmed_state if record.active_version is None else self._drop_zone)
            return
        self._stack.setCurrentWidget(self._run_view)
        is_finished = run.state == "finished"
        is_stopped = run.state in ("paused", "interrupted") and not self.context.is_job_running(self._starter.job_key)
        self._resume_button.setVisible(is_stopped)
        self._save_button.setEnabled(is_finished)
        self._report_button.setEnabled(is_finished)
        self._rows_panel.show_run(run)

        def load_summary(_: Job) -> _RunSummary:
            queue_count = self.workspace.review_service.count_review_queue(run)
            results = self.workspace.results
            return _RunSummary(run, queue_count, results.count_labels(run), results.is_output_stale(run))

        self.context.start_query(self, _SUMMARY_QUERY, load_summary, self._show_summary)

    def _create_drop_zone(self) -> QWidget:
        self._first_sample_buttons = create_row()
        empty_state = create_empty_state(
            translate_text("Drop a sheet here to have it answered"),
            translate_text("Every row and column is kept, and the answers are added beside them."),
            create_button(translate_text("Answer a sheet…"), self._starter.browse_for_file, "primary"),
            create_button(translate_text("Paste rows"), self.paste_clipboard),
            create_button(translate_text("Try one text…"), self._try_single_input),
            icon="file-up",
        )
        self._trial_button = create_button(_get_trial_title(), self._start_trial, "link")
        links = create_row(STRETCH, self._first_sample_buttons, self._trial_button, STRETCH)
        return create_frame(create_column(STRETCH, empty_state, links, STRETCH), "drop_zone")

    def _create_run_view(self) -> QWidget:
        self._run_selector = BatchRunSelector(self.context, self.refresh_view)
        self._report_button = create_button(
            translate_text("Report…"), partial(self._apply_to_run, save_report), icon="file-text"
        )
        self._save_button = create_button(
            translate_text("Save the answers…"), partial(self._apply_to_run, save_answers), icon="save"
        )
        toolbar = create_row(
            self._run_selector,
            create_button(translate_text("Answer a sheet…"), self._starter.browse_for_file, icon="file-up"),
            self._save_button,
            self._report_button,
            create_menu_button(translate_text("Other"), self._list_menu_entries),
        )
        toolbar.setStretchFactor(self._run_selector, 1)

        self._status_label = ElidedLabel(role="strong")
        self._later_sample_buttons = create_row()
        self._open_button = create_button(
            translate_text("Open the file"), partial(self._apply_to_run, open_saved_file), "link"
        )
        self._open_button.hide()
        self._resave_button = create_resave_button(partial(self._apply_to_run, save_answers))
        self._resume_button = create_button(
            translate_text("Resume"),
            partial(self._apply_to_run, lambda _, run: self._starter.execute_run(run)),
            "primary",
        )
        self._review_button = create_button("", self._open_review, "primary")
        self._review_button.hide()
        status_row = create_row(
            self._status_label,
            self._later_sample_buttons,
            self._open_button,
            self._resave_button,
            self._resume_button,
            self._review_button,
        )
        status_row.setStretchFactor(self._status_label, 1)

        self._counts_panel = CountsPanel(self.context)
        self._counts_panel.label_activated.connect(self._show_label_rows)
        self._counts_panel.hide()
        self._rows_panel = RowsPanel(self.context, self.workflow_id)
        layout = create_column(toolbar, status_row, self._counts_panel, self._rows_panel)
        layout.setStretchFactor(self._rows_panel, 1)
        return create_frame(layout)

    def _list_menu_entries(self) -> list[MenuEntry]:
        entries: list[MenuEntry] = [
            (translate_text("Paste rows"), self.paste_clipboard),
            (translate_text("Try one text…"), self._try_single_input),
        ]
        if self.workspace.batch_service.get_trial_config(self.load_record()) is not None:
            entries.append((_get_trial_title(), self._start_trial))
        if self._counts_panel.isVisible():
            title = translate_text("What the counts mean")
            entries.append((title, partial(show_message, self, title, describe_count_columns())))
        entries.append((translate_text("Delete this sheet…"), partial(self._apply_to_run, confirm_run_deletion)))
        return entries

    def _show_sample_buttons(self, record: WorkflowRecord, runs: list[BatchRun]) -> None:
        """Offer each sheet of a sample that has not been answered yet."""
        sample = find_sample_workflow(record.draft.task.prompt)
        sources = {run.source for run in runs}
        sheets = [sheet for sheet in sample.new_row_sheets if sheet.path not in sources] if sample else []
        if not runs:
            self._trial_button.setVisible(self.workspace.batch_service.get_trial_config(record) is not None)
        if sheets == self._sample_sheets:
            return
        self._sample_sheets = sheets
        title = translate_text("Answer the sample's {title}")
        for layout in (self._first_sample_buttons, self._later_sample_buttons):
            buttons = [
                create_button(title.format(title=sheet.title), partial(self.answer_file, sheet.path), "link")
                for sheet in sheets
            ]
            replace_items(layout, *buttons)

    def _show_summary(self, summary: _RunSummary) -> None:
        self._status_label.setText(_format_status(summary))
        self._review_button.setText(
            translate_text("Review 1 row")
            if summary.queue_count == 1
            else translate_text("Review {count:,} rows").format(count=summary.queue_count)
        )
        self._review_button.setVisible(bool(summary.queue_count) and summary.run.state == "finished")
        self._open_button.setVisible(summary.run.output_path is not None and not summary.is_output_stale)
        self._resave_button.setVisible(summary.is_output_stale)
        counts = summary.counts
        self._counts_panel.setVisible(counts is not None)
        if counts is not None:
            self._counts_panel.show_counts(counts)
            self._rows_panel.set_filter_labels([count.label for count in counts.labels if count.row_count])

    def _apply_to_run(self, command: Callable[[AppContext, BatchRun], object]) -> None:
        if run := self._run_selector.selected_run:
            command(self.context, run)

    def _select_run(self, run: BatchRun) -> None:
        self._run_selector.set_runs(self.workspace.results.list_runs(self.workflow_id))
        self._run_selector.select_run(run.id)
        self.refresh_view()

    def _show_label_rows(self, run_id: str, label: str) -> None:
        if run_id != self._run_selector.currentData():
            self._run_selector.select_run(run_id)
            self.refresh_view()
        self._rows_panel.filter_by_label(label)

    def _open_review(self) -> None:
        self.context.workflow_tab_requested.emit(self.workflow_id, "Review")

    def _try_single_input(self) -> None:
        open_single_input_dialog(self.context, self.workflow_id)

    def _start_trial(self) -> None:
        self._starter.browse_for_file(is_trial=True)

    def _poll_unfinished_run(self) -> None:
        """Refresh while a run is unfinished: saving its predictions adds no entry to the audit log."""
        run = self._run_selector.selected_run
        is_loading = self._rows_panel.is_loading or self.context.is_query_running(self, _SUMMARY_QUERY)
        if run is not None and run.state != "finished" and not is_loading:
            self.refresh_if_visible()


def _get_trial_title() -> str:
    return translate_text("Try the unproven method on a sheet…")


def _format_status(summary: _RunSummary) -> str:
    run = summary.run
    if run.state == "finished" and summary.queue_count:
        text = translate_text("{done:,} of {total:,} rows answered.")
    elif run.state == "finished":
        text = translate_text("{done:,} of {total:,} rows answered. Nothing is left to review.")
    elif run.state == "paused":
        text = translate_text("Paused. {done:,} of {total:,} rows answered.")
    elif run.state == "interrupted":
        text = translate_text("Interrupted. {done:,} of {total:,} rows answered.")
    else:
        text = translate_text("{done:,} of {total:,} rows answered so far.")
    return text.format(done=run.completed_count, total=run.row_count)
