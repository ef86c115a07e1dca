"""Dialogs that add examples, unlabeled rows and reference notes from a file or from pasted cells."""

from functools import partial

from tunewell.application.table_preview import ImportedTable, TableSource
from tunewell.core.errors import InvalidInputError
from tunewell.formats.documents.reader import DOCUMENT_EXTENSIONS
from tunewell.gui.job_keys import build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_checkbox, create_label
from tunewell.gui.widgets.dialogs import ask_confirmation
from tunewell.gui.widgets.file_dialogs import select_input_file
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.gui.workflows.panels.table_import import TableImportPanel, open_table_import_dialog
from tunewell.versioning.example_service import SplitName


def open_examples_import(state: ExamplesState, source: TableSource | None = None, *, is_held_out: bool = False) -> None:
    """Preview a table of examples, and add them. Pasted cells are taken to be selected, so none is held out."""
    unbiased_checkbox = create_checkbox(
        translate_text("These are ordinary rows, labelled with no suggestion showing, so some may be held out"),
        checked=not isinstance(source, str),
    )
    held_out_checkbox = create_checkbox(translate_text("Hold all of them out"), checked=is_held_out)
    held_out_checkbox.setEnabled(unbiased_checkbox.isChecked())
    unbiased_checkbox.toggled.connect(held_out_checkbox.setEnabled)

    def get_split_name() -> SplitName:
        if not unbiased_checkbox.isChecked():
            return "practice"
        return "held-out" if held_out_checkbox.isChecked() else "both"

    def submit_examples(table: ImportedTable) -> None:
        if table.loaded_examples is None:
            raise InvalidInputError("No answer column is selected.", code="answer_column_not_selected")
        add_examples = partial(
            state.workspace.examples.add_examples, state.workflow_id, table.examples, get_split_name(), table.title
        )
        state.editor.submit_dataset_edit(translate_text("add examples"), add_examples)

    panel = TableImportPanel(state.context, allows_empty_answers=state.record.draft.task.task_type.allows_empty_answer)
    hint = create_label(translate_text("Held-out rows are never learned from. They test each version."), "muted")
    title = translate_text("Add examples")
    options = (unbiased_checkbox, held_out_checkbox, hint)
    open_table_import_dialog(state.context, title, translate_text("Add"), panel, submit_examples, *options)
    if source is not None:
        panel.load_source(source)


def open_pool_import(state: ExamplesState) -> None:
    """Preview a table without answers, and add its rows to those that wait for a label."""
    context = state.context

    def add_pool(table: ImportedTable) -> None:
        context.start_job(
            build_workflow_key(state.workflow_id),
            translate_text("Adding the rows to label"),
            lambda _: state.workspace.labeling.add_pool(
                state.workflow_id, table.table, table.path, table.columns.inputs
            ),
            lambda _: context.workspace_changed.emit(),
        )

    panel = TableImportPanel(context, state.record.draft.input_columns, has_answers=False)
    open_table_import_dialog(context, translate_text("Add rows to label"), translate_text("Add"), panel, add_pool)


def select_reference_notes(state: ExamplesState) -> None:
    window = state.context.window
    path = select_input_file(window, translate_text("Choose a document"), DOCUMENT_EXTENSIONS)
    if path is None:
        return
    add_notes = partial(state.workspace.examples.add_reference_notes, state.workflow_id, path)
    ask_confirmation(
        window,
        translate_text("Use {file_name} as reference notes?").format(file_name=path.name),
        translate_text("The next round of tuning tries showing the model the passages that match each row."),
        translate_text("Use it"),
        partial(state.editor.submit_dataset_edit, translate_text("add reference notes"), add_notes),
    )


def remove_reference_notes(state: ExamplesState) -> None:
    clear_notes = partial(state.workspace.examples.clear_reference_notes, state.workflow_id)
    state.editor.submit_dataset_edit(translate_text("remove the reference notes"), clear_notes)
