"""The questions that define a workflow."""

from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import truncate_text
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_checkbox, create_label, create_text_edit
from tunewell.gui.widgets.layouts import create_column, create_divider, create_frame
from tunewell.gui.workflows.forms.models import ModelsForm
from tunewell.gui.workflows.forms.permissions import PermissionsForm
from tunewell.gui.workflows.forms.question import QuestionRow, update_tab_order
from tunewell.gui.workflows.forms.task_type import TaskTypeForm
from tunewell.gui.workflows.forms.validators import ValidatorsForm
from tunewell.safety.risk_keywords import describe_high_stakes
from tunewell.tasks.base import TaskType
from tunewell.versioning.definition import WorkflowBudget
from tunewell.versioning.task_type_change import adapt_task
from tunewell.workflows.task_spec import TaskSpec

_MAX_PROMPT_SUMMARY_CHARACTERS = 240


class DefinitionForm(QWidget):
    """Edits a task and a budget.

    `task_type_selected` carries the name of the task type that the user selected. The owner checks it against the
    examples, and then calls `set_task_type`.
    """

    task_type_selected = Signal(str)

    def __init__(
        self,
        context: AppContext,
        task: TaskSpec,
        budget: WorkflowBudget,
        *,
        split_row: QuestionRow | None = None,
        accepts_risk: bool = False,
        suggests_minutes: bool = False,
    ) -> None:
        super().__init__()
        self._context = context
        self._task = task
        self._prompt_edit = create_text_edit(translate_text("Task"), task.prompt)
        self._prompt_edit.textChanged.connect(self._show_prompt)
        self._task_type_form = TaskTypeForm(task.task_type)
        self._task_type_form.task_type_selected.connect(self.task_type_selected)
        self._task_type_form.options_changed.connect(self._update_summaries)
        self.models_form = ModelsForm(context, task.models, task.encoders, budget, suggests_minutes=suggests_minutes)
        self.models_form.changed.connect(self._update_summaries)

        prompt_hint = create_label(translate_text("Say it as you would to a new colleague."), "small")
        prompt_editor = create_frame(create_column(self._prompt_edit, prompt_hint, spacing=Spacing.XS))
        self._prompt_row = QuestionRow("message-square-text", translate_text("What is the task?"), prompt_editor)
        self._task_type_row = QuestionRow(
            "target", translate_text("What does a right answer look like?"), self._task_type_form
        )
        self._validators_row = QuestionRow("list-checks", translate_text("Which checks must always run?"))
        self._permissions_row = QuestionRow("shield-check", translate_text("What may it do?"))
        self._models_row = QuestionRow("cpu", translate_text("Which model, and how much time?"), self.models_form)
        rows = [self._prompt_row, self._task_type_row, self._validators_row, self._permissions_row]
        rows += [split_row, self._models_row] if split_row else [self._models_row]
        divided_rows = [widget for row in rows for widget in (create_divider(), row)][1:]

        self._risk_label = create_label()
        self._risk_checkbox = create_checkbox(
            translate_text("I accept this, so that each run need not ask me"), checked=accepts_risk
        )
        self._risk_banner = create_frame(create_column(self._risk_label, self._risk_checkbox), "warning")
        self.setLayout(create_column(self._risk_banner, create_frame(create_column(*divided_rows), "card")))
        self._create_task_type_editors()
        self._show_prompt()

    @property
    def task_prompt(self) -> str:
        return self._prompt_edit.toPlainText().strip()

    @property
    def accepts_risk(self) -> bool:
        return self._risk_checkbox.isChecked() and not self._risk_banner.isHidden()

    def set_task_prompt(self, task_prompt: str) -> None:
        self._prompt_edit.setPlainText(task_prompt)

    def set_task_type(self, task_type: TaskType) -> None:
        """Select `task_type`, and keep the edits to validators and permissions that apply to it."""
        self._task_type_form.select_task_type(task_type.name)
        if task_type != self._task.task_type:
            task = self._permissions_form.apply_permissions(self._task)
            with suppress(InvalidInputError):  # An incomplete validator is discarded.
                task = task.copy_with(checks=self._validators_form.read_validators())
            self._task = adapt_task(task, task_type)
            self._create_task_type_editors()
            update_tab_order(self)
        self._update_summaries()

    def request_task_type(self, reason: str) -> None:
        """Deselect the task type and open its editor, so that the user must select one."""
        self._task_type_form.select_task_type(None)
        self._task_type_row.set_summary(reason, needs_attention=True)
        self._task_type_row.open_editor()

    def read_task(self) -> TaskSpec:
        """Return the task as edited. If an answer is invalid, open its editor and raise `InvalidInputError`."""
        if not self.task_prompt:
            self._prompt_row.open_editor()
            raise InvalidInputError("The task prompt is empty.", code="task_prompt_not_entered")
        if self._task_type_form.selected_name != self._task.task_type.name:
            self._task_type_row.open_editor()
            raise InvalidInputError("No usable task type is selected.", code="task_type_not_selected")
        try:
            validators = self._validators_form.read_validators()
        except InvalidInputError:
            self._validators_row.open_editor()
            raise
        return self._permissions_form.apply_permissions(self._task).copy_with(
            prompt=self.task_prompt,
            task_type=self._task_type_form.apply_options(self._task.task_type),
            checks=validators,
            models=self.models_form.model_names,
            encoders=self.models_form.encoder_names,
        )

    def _create_task_type_editors(self) -> None:
        self._validators_form = ValidatorsForm(self._context, self._task.checks, self._task.task_type)
        self._validators_form.changed.connect(self._update_summaries)
        self._validators_row.set_editor(self._validators_form)
        self._permissions_form = PermissionsForm(self._context, self._task)
        self._permissions_form.changed.connect(self._update_summaries)
        self._permissions_row.set_editor(self._permissions_form)
        self._update_summaries()

    def _show_prompt(self) -> None:
        self._prompt_row.set_summary(truncate_text(self.task_prompt, _MAX_PROMPT_SUMMARY_CHARACTERS))
        risk_warning = describe_high_stakes(self.task_prompt) or ""
        if self._risk_label.text() not in ("", risk_warning):
            self._risk_checkbox.setChecked(False)  # The acceptance was for another risk.
        self._risk_label.setText(risk_warning)
        self._risk_banner.setHidden(not risk_warning)

    def _update_summaries(self) -> None:
        if self._task_type_form.selected_name == self._task.task_type.name:
            task_type = self._task_type_form.apply_options(self._task.task_type)
            self._task_type_row.set_summary(f"{task_type.format_description()}. {task_type.description}")
        self._validators_row.set_summary(self._validators_form.format_summary())
        self._permissions_row.set_summary(self._permissions_form.format_summary())
        self._models_row.set_summary(self.models_form.format_summary())
