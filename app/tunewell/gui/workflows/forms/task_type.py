"""The forms that select a task type and edit its options. Both are generated from what the task types declare."""

from decimal import Decimal
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from tunewell.gui.design import Spacing
from tunewell.gui.widgets.controls import create_label, escape_mnemonics
from tunewell.gui.widgets.inputs import NumberInput
from tunewell.gui.widgets.layouts import create_column, create_form, create_grid
from tunewell.tasks.base import NumericOption, TaskType
from tunewell.tasks.registry import get_task_type_classes


class TaskOptionsForm(QWidget):
    """One number input for each of the `editable_options` of `task_type_class`."""

    changed = Signal()

    def __init__(self, task_type_class: type[TaskType], task_type: TaskType) -> None:
        """Initialize the inputs from `task_type` if it is a `task_type_class`, and else from the defaults."""
        super().__init__()
        self._inputs: list[tuple[NumericOption, NumberInput]] = []
        for option in task_type_class.editable_options:
            if isinstance(task_type, task_type_class):
                value = float(task_type.get_option_value(option))
            else:
                value = _get_default_value(task_type_class, option)
            number_input = NumberInput(
                option.title, value, minimum=option.minimum, maximum=option.maximum, decimals=option.decimal_count
            )
            number_input.valueChanged.connect(self.changed)
            self._inputs.append((option, number_input))
        self._initial_values = {option.field_name: number_input.value() for option, number_input in self._inputs}
        self.setLayout(create_column(create_form(*((option.label, widget) for option, widget in self._inputs))))

    def apply_options(self, task_type: TaskType) -> TaskType:
        """Return `task_type` with the edited options. The others keep any decimals that their inputs do not show."""
        for option, number_input in self._inputs:
            if number_input.value() != self._initial_values[option.field_name]:
                value = Decimal(f"{number_input.value():.{option.decimal_count}f}")
                task_type = task_type.replace_option(option, value)
        return task_type


class TaskTypeForm(QWidget):
    """A radio button for each registered task type. `task_type_selected` carries the name that the user clicked."""

    task_type_selected = Signal(str)
    options_changed = Signal()

    def __init__(self, task_type: TaskType) -> None:
        super().__init__()
        self._button_group = QButtonGroup(self)
        self._buttons: dict[str, QRadioButton] = {}
        self._option_forms: dict[str, TaskOptionsForm] = {}
        rows = []
        for name, task_type_class in get_task_type_classes().items():
            button = QRadioButton(escape_mnemonics(task_type_class.title))
            button.clicked.connect(partial(self._emit_selection, name))
            self._button_group.addButton(button)
            self._buttons[name] = button
            rows.append((button, create_label(task_type_class.description, "muted")))
            if task_type_class.editable_options:
                options_form = TaskOptionsForm(task_type_class, task_type)
                options_form.hide()
                options_form.changed.connect(self.options_changed)
                button.toggled.connect(options_form.setVisible)
                self._option_forms[name] = options_form
        grid = create_grid(rows, stretch_column=1, row_spacing=Spacing.S)
        self.setLayout(create_column(grid, *self._option_forms.values()))
        self.select_task_type(task_type.name)

    @property
    def selected_name(self) -> str | None:
        return next((name for name, button in self._buttons.items() if button.isChecked()), None)

    def select_task_type(self, selected_name: str | None) -> None:
        self._button_group.setExclusive(False)  # An exclusive group cannot be cleared.
        for name, button in self._buttons.items():
            button.setChecked(name == selected_name)
        self._button_group.setExclusive(True)

    def apply_options(self, task_type: TaskType) -> TaskType:
        """Return `task_type` with the options that the user has edited."""
        options_form = self._option_forms.get(task_type.name)
        return options_form.apply_options(task_type) if options_form else task_type

    def _emit_selection(self, name: str, _is_checked: bool = True) -> None:
        self.task_type_selected.emit(name)


def _get_default_value(task_type_class: type[TaskType], option: NumericOption) -> float:
    field = task_type_class.model_fields[option.field_name]
    return option.minimum if field.is_required() else float(field.get_default(call_default_factory=True))
