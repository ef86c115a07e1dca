"""Starting a run from a file or from pasted cells."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication

from tunewell.application.table_preview import ImportedTable, TableSource, import_table
from tunewell.core.jobs import Job
from tunewell.formats.tables.reader import READABLE_EXTENSIONS
from tunewell.gui.context import AppContext
from tunewell.gui.job_keys import build_batch_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.file_dialogs import select_input_file
from tunewell.serving.batch_run import BatchRun
lazy from tunewell.gui.workflows.panels.table_import import TableImportPanel, open_table_import_dialog


class RunStarter:
    """Reads a table, has the user check it if it is unexpected, stores it and predicts it.

    `on_start` is called with a run once its prediction has been started.
    """

    def __init__(self, context: AppContext, workflow_id: str, on_start: Callable[[BatchRun], object]) -> None:
        self._context = context
        self._workflow_id = workflow_id
        self._on_start = on_start
        self.job_key = build_batch_key(workflow_id)

    def browse_for_file(self, *, is_trial: bool = False) -> None:
        if path := select_input_file(self._context.window, translate_text("Choose a sheet"), READABLE_EXTENSIONS):
            self.load_source(path, is_trial=is_trial)

    def paste_clipboard(self) -> None:
        self.load_source(QApplication.clipboard().text())

    def load_source(self, source: TableSource, *, is_trial: bool = False) -> None:
        if self._context.is_job_running(self.job_key):
            self._context.show_status(translate_text("Another sheet is being answered. Try again when it is done."))
            return
        input_columns = self._context.workspace.workflow_service.get_workflow(self._workflow_id).draft.input_columns
        create_run = partial(self._create_run, is_trial=is_trial)

        def handle_table(imported_table: ImportedTable) -> None:
            if not imported_table.needs_confirmation(input_columns):
                create_run(imported_table)
                return
            panel = TableImportPanel(self._context, input_columns, has_answers=False)
            title = translate_text("Is this read correctly?")
            open_table_import_dialog(self._context, title, translate_text("Answer it"), panel, create_run)
            panel.show_table(imported_table)

        read_source = partial(import_table, source, input_columns, has_answers=False)
        title = translate_text("Reading the sheet")
        self._context.start_job(self.job_key, title, lambda _: read_source(), handle_table)

    def execute_run(self, run: BatchRun) -> None:
        execute_run = partial(self._context.workspace.predictions.execute_batch_run, run.id)
        self._context.start_job(self.job_key, translate_text("Answering a sheet"), execute_run)
        self._on_start(run)

    def _create_run(self, imported_table: ImportedTable, *, is_trial: bool) -> None:
        def create_run(_: Job) -> BatchRun:
            return self._context.workspace.predictions.create_batch_run(
                self._workflow_id,
                imported_table.table,
                imported_table.path,
                imported_table.columns.inputs,
                is_trial=is_trial,
            )

        self._context.start_job(self.job_key, translate_text("Storing the sheet"), create_run, self.execute_run)
