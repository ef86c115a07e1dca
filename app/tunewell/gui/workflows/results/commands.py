"""Saving, opening and deleting a run."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QPushButton

from tunewell.gui.context import AppContext
from tunewell.gui.job_keys import build_batch_key
from tunewell.gui.pdf_writer import convert_html_to_pdf
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_button, create_label
from tunewell.gui.widgets.dialogs import Dialog, ask_confirmation
from tunewell.gui.widgets.file_dialogs import TABLE_FILE_TYPES, select_output_file
from tunewell.serving.batch_run import BatchRun, RowFilter
from tunewell.versioning.sample_workflows import list_sample_workflows


def save_answers(context: AppContext, run: BatchRun) -> None:
    """Ask where to save `run` with its answers. If that would reveal spot checks, offer to review them first."""
    hidden_count = context.workspace.batch_repository.count_rows(run, RowFilter.HIDDEN_SPOT_CHECKS)
    if not hidden_count:
        _select_and_save_table(context, run)
        return
    text = translate_text(
        "Spot checks waiting in Review: {count:,}. The saved file shows every answer, so checks that you do "
        "afterwards can still raise an alarm, but no longer measure how often Tunewell is right."
    )
    title = translate_text("Save before the spot checks?")
    dialog = Dialog(context.window, title, create_label(text.format(count=hidden_count)))
    dialog.add_action_button(translate_text("Save now"), partial(_select_and_save_table, context, run), "")
    open_review = partial(context.workflow_tab_requested.emit, run.workflow_id, "Review")
    dialog.add_action_button(translate_text("Review first"), open_review)
    dialog.open()


def create_resave_button(handler: Handler) -> QPushButton:
    """Create a hidden button, to be shown while the saved file lacks the latest answers."""
    text = translate_text("The saved file is out of date. Save again…")
    button = create_button(text, handler, "link", icon="triangle-alert")
    button.hide()
    return button


def save_report(context: AppContext, run: BatchRun) -> None:
    file_types = {".pdf": "PDF", ".html": translate_text("Web page")}
    default_path = _build_default_path(run, translate_text("{name} report.pdf"))
    if path := select_output_file(context.window, translate_text("Save the report"), default_path, file_types):
        context.start_save(path, partial(context.workspace.results.save_report, run.id, path, convert_html_to_pdf))


def open_saved_file(context: AppContext, run: BatchRun) -> None:
    """Open the table that was last saved from `run` in the system's application for it."""
    path = run.output_path
    if path is not None and not (path.exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(path))):
        context.show_status(translate_text("{path} could not be opened. It may have been moved.").format(path=path))


def confirm_run_deletion(context: AppContext, run: BatchRun) -> None:
    def start_deletion() -> None:
        context.start_job(
            build_batch_key(run.workflow_id),
            translate_text("Deleting the sheet"),
            lambda _: context.workspace.predictions.delete_batch_run(run),
        )

    title = translate_text("Delete {title}?").format(title=run.title)
    text = translate_text("Its answers and your reviews of it are removed from Tunewell. Your own file is not touched.")
    ask_confirmation(context.window, title, text, translate_text("Delete"), start_deletion, "destructive")


def _select_and_save_table(context: AppContext, run: BatchRun) -> None:
    default_path = run.output_path or _build_default_path(run, translate_text("{name} answered.xlsx"))
    if path := select_output_file(context.window, translate_text("Save the answers"), default_path, TABLE_FILE_TYPES):
        context.start_save(path, partial(context.workspace.predictions.save_batch_run, run.id, path))


def _build_default_path(run: BatchRun, name_template: str) -> Path:
    """Return a path beside the run's source. It is relative if there is none, or if that is a bundled sample."""
    directory = run.source.parent if run.source else Path()
    is_sample = any(directory == sample.directory for sample in list_sample_workflows())
    return (Path() if is_sample else directory) / name_template.format(name=Path(run.title).stem)
