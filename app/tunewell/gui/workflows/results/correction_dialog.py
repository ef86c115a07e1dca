"""The dialog that gives one answer to the selected rows."""

from collections.abc import Callable

from tunewell.core.errors import TunewellError
from tunewell.gui.context import AppContext
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.workflows.editor_registry import create_answer_editor

_CANDIDATES_WIDTH = 780


def open_correction_dialog(
    context: AppContext,
    workflow_id: str,
    row_count: int,
    answer: str | None,
    on_submit: Callable[[str], object],
    input_text: str = "",
) -> None:
    """`answer` and `input_text` describe a single row. The dialog stays open if `on_submit` raises `TunewellError`."""
    workspace = context.workspace
    record = workspace.workflow_service.get_workflow(workflow_id)
    editor = create_answer_editor(record.draft.task.task_type)
    editor.attach_workflow(context, workflow_id)
    message_label = create_label(role="warning")
    if row_count == 1:
        title = translate_text("Change the answer of this row")
    else:
        title = translate_text("Change the answer of {count:,} rows").format(count=row_count)
    dialog = Dialog(context.window, title, editor, message_label)
    if record.draft.task.task_type.uses_catalog:
        dialog.setMinimumWidth(_CANDIDATES_WIDTH)

    def submit_answer() -> None:
        human_label = editor.read_answer()
        if human_label is None:
            return
        try:
            on_submit(human_label)
        except TunewellError as error:
            message_label.setText(format_user_message(error))
        else:
            dialog.accept()

    editor.submitted.connect(submit_answer)
    editor.confirmation_needed.connect(message_label.setText)
    dialog.button_row.addWidget(create_button(translate_text("Change"), submit_answer, "primary"))
    context.start_query(
        dialog, "answers", lambda _: workspace.review_service.list_known_answers(record), editor.set_known_answers
    )
    dialog.open()
    editor.set_input(input_text)
    editor.reset_answer(answer)
