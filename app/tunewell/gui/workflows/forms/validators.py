"""The form that edits a workflow's validators, which the window calls checks."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_list
from tunewell.core.validation import validate_input
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import MenuEntry, create_button, create_label, create_menu_button
from tunewell.gui.widgets.layouts import create_column, create_frame, create_row, replace_items
from tunewell.gui.widgets.model_form import JsonObject, ModelForm, get_initial_values
from tunewell.gui.workflows.forms.question import update_tab_order
from tunewell.tasks.base import TaskType
from tunewell.tasks.validators import VALIDATORS, Validator, get_selectable_validators


class ValidatorsForm(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext, validators: Sequence[Validator], task_type: TaskType) -> None:
        super().__init__()
        self._context = context
        self._task_type = task_type
        self._validator_values: list[JsonObject] = [validator.model_dump(mode="json") for validator in validators]
        self._cards_layout = create_column()
        add_button = create_menu_button(translate_text("Add a check"), self._list_add_entries, icon="plus")
        hint = translate_text("An answer that fails a check is marked for review. Tuning never removes a check.")
        self.setLayout(create_column(self._cards_layout, create_row(add_button, create_label(hint, "small"))))
        self._rebuild_cards()

    def read_validators(self) -> tuple[Validator, ...]:
        """Return the validators as edited. Raise `InvalidInputError` if a field is missing or invalid."""
        validators = []
        for values in self._validator_values:
            validator_class = VALIDATORS[values["name"]]
            validators.append(validate_input(validator_class, values, f"“{validator_class.title}”"))
        return tuple(validators)

    def format_summary(self) -> str:
        try:
            requirements = [validator.format_requirement() for validator in self.read_validators()]
        except InvalidInputError:
            return translate_text("A check is not filled in yet.")
        if not requirements:
            return translate_text("None. Until you add one, every answer is marked as a draft.")
        return translate_text("Each answer must {requirements}.").format(requirements=format_list(requirements))

    def _list_add_entries(self) -> list[MenuEntry]:
        selectable = get_selectable_validators(self._task_type)
        return [(selectable[name].title, partial(self._add_validator, name)) for name in selectable]

    def _add_validator(self, name: str) -> None:
        self._validator_values.append({"name": name, **get_initial_values(VALIDATORS[name])})
        self._rebuild_cards()

    def _remove_validator(self, index: int) -> None:
        del self._validator_values[index]
        self._rebuild_cards()

    def _rebuild_cards(self) -> None:
        widgets = [self._create_card(index, values) for index, values in enumerate(self._validator_values)]
        replace_items(self._cards_layout, *widgets)
        update_tab_order(self.window())
        self.changed.emit()

    def _create_card(self, index: int, values: JsonObject) -> QWidget:
        validator_class = VALIDATORS[values["name"]]
        title = translate_text("The answer must: {requirement}").format(requirement=validator_class.title.lower())
        remove_button = create_button(translate_text("Remove"), partial(self._remove_validator, index), "link")
        layout = create_column(create_row(create_label(title), remove_button))
        if validator_class.model_fields.keys() != {"name"}:
            layout.addWidget(ModelForm(self._context, validator_class, values, self.changed.emit, horizontal=True))
        return create_frame(layout, "inset")
