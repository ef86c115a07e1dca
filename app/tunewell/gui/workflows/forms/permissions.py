"""The form that selects what tuning may try: optional components, a user-defined step, and code."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tunewell.core.formatting import format_count
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_checkbox, create_label, create_line_edit, list_checked_keys
from tunewell.gui.widgets.layouts import create_column, create_form, create_grid
from tunewell.safety.policy import OPERATION_POLICIES, Operation
from tunewell.workflows.components import FollowUpPrompt, get_optional_components
from tunewell.workflows.task_spec import TaskSpec


class PermissionsForm(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext, task: TaskSpec) -> None:
        super().__init__()
        self._policy = context.workspace.authorizer.policy
        self._code_checkbox = create_checkbox(
            translate_text("Write and run code"), checked=task.allow_code, on_click=self.changed.emit
        )
        code_hint = translate_text("For a job that follows a fixed rule, such as tidying codes.")
        rows = [(self._code_checkbox, create_label(code_hint, "muted"))]
        self._step_checkboxes = {}
        for name, component_class in get_optional_components(task.task_type).items():
            checkbox = create_checkbox(
                component_class.title, checked=name in task.optional_steps, on_click=self.changed.emit
            )
            self._step_checkboxes[name] = checkbox
            rows.append((checkbox, create_label(component_class.about, "muted")))

        questions = (step.question for step in task.user_steps if isinstance(step, FollowUpPrompt))
        question_title = translate_text("Your own step")
        placeholder = translate_text("A question to ask after each reply, if you have one")
        self._question_edit = create_line_edit(question_title, next(questions, ""), placeholder)
        self._question_edit.textChanged.connect(self.changed)
        self.setLayout(
            create_column(create_grid(rows, stretch_column=1), create_form((question_title, self._question_edit)))
        )

    def apply_permissions(self, task: TaskSpec) -> TaskSpec:
        """Return `task` with the selected components and the permission for code."""
        question = self._question_edit.text().strip()
        return task.copy_with(
            optional_steps=list_checked_keys(self._step_checkboxes),
            user_steps=(FollowUpPrompt(question=question),) if question else (),
            allow_code=self._code_checkbox.isChecked(),
        )

    def format_summary(self) -> str:
        """Return one line for each operation that the workflow may perform, with its trust level."""
        method_count = len(list_checked_keys(self._step_checkboxes)) + bool(self._question_edit.text().strip())
        model_action = translate_text("Have the AI model read your rows")
        if method_count:
            methods = format_count(method_count, "method")
            model_action = translate_text(
                "Have the AI model read your rows, and try {methods} of improving its answers"
            ).format(methods=methods)
        lines = [self._format_operation(model_action, "ask_model")]
        if self._code_checkbox.isChecked():
            lines.append(self._format_operation(translate_text("Write code"), "write_code"))
            lines.append(self._format_operation(translate_text("Run code"), "run_code"))
        lines.append(self._format_operation(translate_text("Put a new version to use"), "activate"))
        return "\n".join(lines)

    def _format_operation(self, action: str, operation: Operation) -> str:
        trust_levels = {
            "high": translate_text("high trust"),
            "medium": translate_text("medium trust"),
            "low": translate_text("low trust"),
        }
        template = translate_text("{action}: does not ask you ({trust}).")
        if self._policy.modes[operation] == "enforcing":
            template = translate_text("{action}: asks you first ({trust}).")
        return template.format(action=action, trust=trust_levels[OPERATION_POLICIES[operation].trust_level])
