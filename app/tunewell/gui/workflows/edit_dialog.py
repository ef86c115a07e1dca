"""The dialog that edits a workflow's definition."""

from functools import partial

from PySide6.QtWidgets import QWidget

from tunewell.core.formatting import truncate_text
from tunewell.gui.context import AppContext
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.dialogs import Dialog, ask_confirmation
from tunewell.gui.widgets.layouts import STRETCH, create_banner, create_column, create_scroll_area, replace_items
from tunewell.gui.workflows.commands import open_confirmation_dialog
from tunewell.gui.workflows.forms.definition import DefinitionForm
from tunewell.gui.workflows.forms.question import update_tab_order
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.task_type_change import TaskTypeCompatibility

_MIN_DIALOG_WIDTH = 780
_DIALOG_HEIGHT = 600
_MAX_QUOTED_CHARACTERS = 40
_PREVIEW_QUERY_NAME = "task type"


class _DefinitionEditor(QWidget):
    def __init__(self, context: AppContext, record: WorkflowRecord) -> None:
        super().__init__()
        self._context = context
        self._record = record
        self._compatibility: TaskTypeCompatibility | None = None
        draft = record.draft
        self._form = DefinitionForm(context, draft.task, draft.budget, accepts_risk=bool(draft.risk_accepted_by))
        self._form.task_type_selected.connect(self._preview_task_type)
        self._banner_layout = create_column()
        self.setLayout(create_column(create_scroll_area(create_column(self._form, STRETCH)), self._banner_layout))
        self._show_original_task_type()

    def save_definition(self) -> None:
        """Save the edits, and ask the user to confirm them. Raises `TunewellError` if one is invalid."""
        context, record, form = self._context, self._record, self._form
        workflows = context.workspace.workflows
        arguments = (form.read_task(), form.models_form.budget, context.actor)
        if self._compatibility is None:
            if not workflows.edit_definition(record.id, *arguments, accept_risky=form.accepts_risk).is_confirmed:
                open_confirmation_dialog(context, record.id)
            return
        change_task_type = partial(workflows.change_task_type, record, *arguments, accept_risky=form.accepts_risk)
        job_title = translate_text("Changing the kind of answer")
        ask_confirmation(
            context.window,
            translate_text("Change the kind of answer to “{title}”?").format(title=self._compatibility.task_type.title),
            _describe_consequences(self._compatibility),
            translate_text("Change it"),
            lambda: context.start_job(f"change task type {record.id}", job_title, lambda _: change_task_type()),
            role="destructive",
        )

    def _preview_task_type(self, task_type_name: str) -> None:
        if task_type_name == self._record.draft.task.task_type.name:
            self._context.cancel_query(self, _PREVIEW_QUERY_NAME)
            self._show_original_task_type()
            return
        preview = partial(self._context.workspace.workflows.preview_task_type_change, self._record.id, task_type_name)
        self._context.start_query(
            self, _PREVIEW_QUERY_NAME, lambda _: preview(), self._show_compatibility, self._show_incompatibility
        )

    def _show_original_task_type(self) -> None:
        self._compatibility = None
        self._form.set_task_type(self._record.draft.task.task_type)
        text = translate_text("The version in use carries on. A new version that is waiting for approval is withdrawn.")
        replace_items(self._banner_layout, create_banner(text, role="notice"))

    def _show_compatibility(self, compatibility: TaskTypeCompatibility) -> None:
        self._compatibility = compatibility
        self._form.set_task_type(compatibility.task_type)
        replace_items(self._banner_layout, create_banner(_describe_consequences(compatibility), role="warning"))

    def _show_incompatibility(self, error: BaseException) -> None:
        replace_items(self._banner_layout, create_banner(format_user_message(error), role="error"))


def _describe_consequences(compatibility: TaskTypeCompatibility) -> str:
    template = translate_text("All {total:,} examples fit this kind.")
    if compatibility.invalid_count:
        template = translate_text("This kind does not fit {count:,} of your {total:,} examples, which will be removed.")
    elif compatibility.has_unique_labels:
        template = translate_text("Most of your answers occur only once, so they make a poor list.")
    sentences = [template.format(count=compatibility.invalid_count, total=compatibility.example_count)]
    if example := compatibility.invalid_train_example:
        answer = truncate_text(example.expected, _MAX_QUOTED_CHARACTERS)
        sentences.append(translate_text("One has the answer “{answer}”.").format(answer=answer))
    sentences.append(translate_text("The workflow starts again untuned, and you cannot go back to earlier versions."))
    return " ".join(sentences)


def open_edit_dialog(context: AppContext, record: WorkflowRecord) -> None:
    """Open the editor for the draft of `record`."""
    if not context.try_action(lambda: context.workspace.workflows.validate_editable(record)):
        return
    editor = _DefinitionEditor(context, record)
    title = translate_text("Edit “{name}”").format(name=record.name)
    dialog = Dialog(context.window, title, editor, min_width=_MIN_DIALOG_WIDTH)
    dialog.add_action_button(translate_text("Save"), editor.save_definition)
    update_tab_order(dialog)
    dialog.resize(_MIN_DIALOG_WIDTH, _DIALOG_HEIGHT)
    dialog.open()
