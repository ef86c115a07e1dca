"""Starting a data update, which several views do."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tunewell.application.results.learning import DataUpdateResult
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.formats.tables.reader import READABLE_EXTENSIONS
from tunewell.gui.context import AppContext
from tunewell.gui.job_keys import build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler
from tunewell.gui.widgets.file_dialogs import select_input_file
from tunewell.learning.data_update import DataUpdate
lazy from tunewell.gui.workflows.learning.harm_dialog import HarmfulUpdateDialog


def start_data_update(
    context: AppContext,
    workflow_id: str,
    path: Path | None = None,
    *,
    on_applied: Handler | None = None,
    catalog_path: Path | None = None,
) -> None:
    """Learn from all pending changes and from the sheet at `path`, after approval. Then call `on_applied`."""
    if context.is_job_running(build_workflow_key(workflow_id)):
        context.show_status(translate_text("This workflow is busy. Try again when its current work has finished."))
        return
    _DataUpdateFlow(context, workflow_id, path, on_applied, catalog_path).prepare_update()


def select_learning_sheet(context: AppContext, workflow_id: str) -> None:
    """Ask for a sheet of examples or an edited result sheet, and start a data update with it."""
    title = translate_text("Choose a sheet of examples, or a saved sheet that you corrected")
    if path := select_input_file(context.window, title, READABLE_EXTENSIONS):
        start_data_update(context, workflow_id, path)


def select_new_catalog(context: AppContext, workflow_id: str) -> None:
    """Ask for a table that replaces the workflow's catalog, and start a data update with it."""
    if path := select_input_file(context.window, translate_text("Choose the whole new catalogue"), READABLE_EXTENSIONS):
        start_data_update(context, workflow_id, catalog_path=path)


class _DataUpdateFlow:
    """Prepares an update, again after each revision of a harmful one, and requests its approval."""

    def __init__(
        self,
        context: AppContext,
        workflow_id: str,
        path: Path | None,
        on_applied: Handler | None,
        catalog_path: Path | None,
    ) -> None:
        self._context = context
        self._workflow_id = workflow_id
        self._path = path
        self._catalog_path = catalog_path
        self._on_applied = on_applied
        self._job_key = build_workflow_key(workflow_id)
        self._corrections: dict[str, Example] = {}
        self._excluded_inputs: list[str] = []

    def prepare_update(self, corrections: Sequence[Example] = (), excluded_inputs: Sequence[str] = ()) -> None:
        """Prepare the update. `corrections` and `excluded_inputs` are added to those of earlier calls."""
        self._corrections |= {example.input: example for example in corrections}
        self._excluded_inputs += excluded_inputs
        prepare_update = partial(
            self._context.workspace.learning.prepare_update,
            self._workflow_id,
            path=self._path,
            catalog_path=self._catalog_path,
            examples=tuple(self._corrections.values()),
            excluded_inputs=tuple(self._excluded_inputs),
        )
        title = translate_text("Checking what there is to learn")
        self._context.start_job(self._job_key, title, prepare_update, self._review_update)

    def _review_update(self, update: DataUpdate) -> None:
        if update.harm_reason:
            accept_update = partial(self._request_update, update, accept_harmful=True)
            HarmfulUpdateDialog(self._context, self._workflow_id, update, self.prepare_update, accept_update).open()
        else:
            self._request_update(update, accept_harmful=False)

    def _request_update(self, update: DataUpdate, *, accept_harmful: bool) -> None:
        def request_update(job: Job) -> DataUpdateResult:
            return self._context.workspace.learning.request_update(update, job, accept_harmful=accept_harmful)

        title = translate_text("Learning from your changes")
        self._context.start_job(self._job_key, title, request_update, partial(self._report_result, update))

    def _report_result(self, update: DataUpdate, result: DataUpdateResult) -> None:
        if update.creates_version:
            title = translate_text("Learned. Version {number} is now in use.").format(number=result.active_version)
        else:
            title = translate_text("The examples are up to date.")
        self._context.show_notification(title, " ".join([update.format_changes(), *update.notes]))
        if self._on_applied:
            self._on_applied()
