"""Importing, renaming, exporting and deleting a workflow."""

from functools import partial
from pathlib import Path

from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import MenuEntry, create_line_edit
from tunewell.gui.widgets.dialogs import Dialog, ask_confirmation, show_message
from tunewell.gui.widgets.file_dialogs import select_input_file, select_output_file
from tunewell.gui.widgets.layouts import create_form
lazy from tunewell.gui.workflows.edit_dialog import open_edit_dialog
lazy from tunewell.versioning.definition import WorkflowRecord


def list_management_entries(context: AppContext, record: WorkflowRecord) -> list[MenuEntry]:
    return [
        (translate_text("Edit…"), lambda: open_edit_dialog(context, record)),
        (translate_text("Rename…"), partial(_open_rename_dialog, context, record)),
        (translate_text("Save a report…"), partial(_save_report, context, record)),
        (translate_text("Export…"), partial(_export_workflow, context, record)),
        (translate_text("Delete…"), partial(confirm_deletion, context, record.id, record.name)),
    ]


def import_workflow(context: AppContext) -> None:
    path = select_input_file(context.window, translate_text("Choose an exported workflow"), [".json"])
    if path is None:
        return
    notes: list[str] = []

    def show_imported(record: WorkflowRecord) -> None:
        context.workflow_tab_requested.emit(record.id, "")
        if notes:
            show_message(context.window, translate_text("The workflow was imported"), " ".join(notes))

    context.start_job(
        "import",
        translate_text("Importing"),
        lambda _: context.workspace.workflows.import_workflow(path, None, notes.append),
        show_imported,
    )


def confirm_deletion(context: AppContext, workflow_id: str, name: str) -> None:
    def start_deletion() -> None:
        actor = context.actor
        context.undo_stack.clear()  # Its commands may refer to the workflow.
        context.start_job(
            f"delete {workflow_id}",
            translate_text("Deleting"),
            lambda _: context.workspace.workflows.delete_workflow(workflow_id, actor),
        )

    title = translate_text("Delete “{name}”?").format(name=name)
    warning = translate_text(
        "Its examples, versions, sheets and answers are removed for good. Its entries in History stay. "
        "So do backups and other files that you saved."
    )
    ask_confirmation(context.window, title, warning, translate_text("Delete"), start_deletion, "destructive")


def _open_rename_dialog(context: AppContext, record: WorkflowRecord) -> None:
    name_edit = create_line_edit(translate_text("Name"), record.name)
    form = create_form((translate_text("Name"), name_edit))
    dialog = Dialog(context.window, translate_text("Rename the workflow"), form)
    dialog.add_action_button(
        translate_text("Rename"), lambda: context.workspace.workflows.rename_workflow(record.id, name_edit.text())
    )
    dialog.open()


def _save_report(context: AppContext, record: WorkflowRecord) -> None:
    default_path = _build_file_name(translate_text("{name} report.html").format(name=record.name))
    file_types = {".html": translate_text("Web page")}
    if path := select_output_file(context.window, translate_text("Save a report"), default_path, file_types):
        context.start_save(path, lambda: context.workspace.reports.save_report(record.id, path))


def _export_workflow(context: AppContext, record: WorkflowRecord) -> None:
    title = translate_text("Export, with all its examples")
    file_types = {".json": translate_text("Tunewell workflow")}
    if path := select_output_file(context.window, title, _build_file_name(f"{record.name}.json"), file_types):
        context.start_save(path, lambda: context.workspace.workflows.export_workflow(record.id, path))


def _build_file_name(text: str) -> Path:
    return Path(text.replace("/", " ").replace("\\", " "))
