"""A form generated from the JSON schema of a pydantic model: a validator, a predicate or a goal action.

A field's `pick` keyword, which extensions may use too, selects the choices or the menu that the form offers for it.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QLineEdit, QPlainTextEdit, QWidget

from tunewell.core.model import FrozenModel
from tunewell.formats.tables.reader import READABLE_EXTENSIONS
from tunewell.goals.actions import ACTIONS
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    Handler,
    MenuEntry,
    create_caption,
    create_checkbox,
    create_line_edit,
    create_menu_button,
    create_text_edit,
    split_comma_separated,
)
from tunewell.gui.widgets.file_dialogs import select_directory, select_input_file, select_output_file
from tunewell.gui.widgets.inputs import FINE_DECIMALS, FRACTIONAL_STEP, MAX_NUMBER, NumberInput, ValueComboBox
from tunewell.gui.widgets.layouts import create_column, create_form, create_row
from tunewell.gui.widgets.step_references import StepReferences
from tunewell.safety.hazards import HAZARD_TITLES
from tunewell.versioning.sample_workflows import list_sample_workflows

type JsonObject = dict[str, Any]
type _FieldSchema = Mapping[str, Any]
type _ValueSetter = Callable[[Any], object]

NUMBER_INPUT_WIDTH = 104


@cache
def get_field_schemas(model_class: type[FrozenModel]) -> dict[str, _FieldSchema]:
    """Return the JSON schema of each editable field of `model_class`, by JSON key."""
    properties = model_class.model_json_schema()["properties"]
    return {key: field_schema for key, field_schema in properties.items() if "const" not in field_schema}


def get_initial_values(model_class: type[FrozenModel]) -> JsonObject:
    """Return the first example or the first choice of each required field of `model_class` that has one."""
    schema = model_class.model_json_schema()
    values = {}
    for key in schema.get("required", ()):
        field_schema = schema["properties"][key]
        candidates = field_schema.get("examples") or [value for value, _ in _list_choices(field_schema)]
        if candidates:
            values[key] = candidates[0]
    return values


class ModelForm(QFrame):
    """A captioned editor for each field of `model_class`. `FieldEditorFactory` describes the arguments."""

    def __init__(
        self,
        context: AppContext,
        model_class: type[FrozenModel],
        values: JsonObject,
        on_change: Handler | None = None,
        *,
        references: StepReferences | None = None,
        horizontal: bool = False,
    ) -> None:
        super().__init__()
        factory = FieldEditorFactory(context, model_class, values, on_change, references)
        rows = [(schema["title"], factory.create_editor(key)) for key, schema in get_field_schemas(model_class).items()]
        if horizontal:
            self.setLayout(create_row(*(item for title, editor in rows for item in (create_caption(title), editor))))
        else:
            self.setLayout(create_column(create_form(*rows)))


class FieldEditorFactory:
    """Its editors change `values` in place, setting only the keys that the user edits, and then call `on_change`.

    With `references`, text fields offer the results of a goal's steps.
    """

    def __init__(
        self,
        context: AppContext,
        model_class: type[FrozenModel],
        values: JsonObject,
        on_change: Handler | None = None,
        references: StepReferences | None = None,
    ) -> None:
        self._workspace = context.workspace
        self._field_schemas = get_field_schemas(model_class)
        self._values = values
        self._on_change = on_change
        self._references = references

    def create_editor(self, key: str) -> QWidget | QLayout:
        field_schema = self._field_schemas[key]
        value = self._values.get(key, field_schema.get("default"))
        set_value = partial(self.set_value, key)
        if _list_choices(field_schema):
            return _create_choice_editor(field_schema, value, set_value)

        # An optional field has its type and its limits in the first member of `anyOf`.
        alternatives = field_schema.get("anyOf", [{}])
        is_optional = {"type": "null"} in alternatives
        merged_schema = {**alternatives[0], **field_schema}
        match merged_schema.get("type"):
            case "boolean":
                return _create_boolean_editor(merged_schema, value, set_value)
            case "integer" | "number" if not is_optional:
                return _create_number_editor(merged_schema, value, set_value)
            case "array":
                return _create_list_editor(merged_schema, value, set_value)
        empty_value = None if is_optional else ""
        text = "" if value is None else str(value)
        return self._create_text_editor(field_schema, text, lambda new_text: set_value(new_text or empty_value))

    def set_value(self, key: str, value: object) -> None:
        self._values[key] = value
        if self._on_change:
            self._on_change()

    def _create_text_editor(self, field_schema: _FieldSchema, stored_text: str, set_text: _ValueSetter) -> QLayout:
        title = field_schema["title"]
        picker_name = field_schema.get("pick", "")
        references = self._references
        text = references.encode_text(stored_text) if references else stored_text

        def save_text(new_text: str) -> None:
            nonlocal text
            if new_text != text:  # A highlighter emits `textChanged` too.
                text = new_text
                set_text(references.decode_text(text) if references else text)

        editor: QLineEdit | QPlainTextEdit
        if picker_name == "text":
            editor = text_edit = create_text_edit(title, text)
            text = text_edit.toPlainText()  # It normalizes line breaks, which is not an edit.
            text_edit.textChanged.connect(lambda: save_text(text_edit.toPlainText()))
            apply_text = text_edit.insertPlainText
            menu_title = translate_text("Insert")
        else:
            editor = create_line_edit(title, text, translate_text("The usual one") if picker_name == "model" else "")
            editor.textChanged.connect(save_text)
            apply_text = editor.setText
            menu_title = translate_text("Choose")
        if references:
            references.attach_editor(editor)

        row = create_row(editor, spacing=Spacing.S)
        list_entries = partial(self._list_menu_entries, editor, picker_name, apply_text)
        if _get_path_selector(editor, picker_name) or list_entries():
            menu_button = create_menu_button(menu_title, list_entries)
            menu_button.setAccessibleName(translate_text("Choose: {title}").format(title=title))
            row.addWidget(menu_button, alignment=Qt.AlignmentFlag.AlignTop)
        return row

    def _list_menu_entries(self, editor: QWidget, picker_name: str, apply_text: _ValueSetter) -> list[MenuEntry]:
        entries: list[MenuEntry] = []
        if select_path := _get_path_selector(editor, picker_name):

            def browse_for_path() -> None:
                if path := select_path():
                    apply_text(str(path))

            entries.append((translate_text("Browse…"), browse_for_path))
        texts = self._list_suggestions(picker_name) | (self._references.list_tokens() if self._references else {})
        return entries + [(title, partial(apply_text, text)) for title, text in texts.items()]

    def _list_suggestions(self, picker_name: str) -> dict[str, str]:
        """Return the values to offer for a text field, by menu title."""
        match picker_name:
            case "sheet":
                title = translate_text("Sample: {name}")
                return {title.format(name=sample.name): str(sample.examples_path) for sample in list_sample_workflows()}
            case "model":
                names = [model.name for model in self._workspace.model_manager.list_models() if model.role == "chat"]
            case "workflow":
                names = [summary.name for summary in self._workspace.workflow_service.list_summaries()]
            case "metric":
                names = [metric for action_class in ACTIONS for metric in action_class.metrics]
            case _:
                names = []
        return {name: name for name in names}


def _get_path_selector(parent: QWidget, picker_name: str) -> Callable[[], Path | None] | None:
    selectors = {
        "file": partial(select_input_file, parent, translate_text("Choose a file")),
        "sheet": partial(select_input_file, parent, translate_text("Choose a sheet"), READABLE_EXTENSIONS),
        "new-file": partial(select_output_file, parent, translate_text("Choose where to save"), "", {}),
        "folder": partial(select_directory, parent, translate_text("Choose a folder")),
    }
    return selectors.get(picker_name)


def _list_choices(field_schema: _FieldSchema) -> list[tuple[str, str]]:
    """Return the (value, title) pairs of a field with a closed set of values, or []."""
    hazards = [(str(name), title[0].lower() + title[1:]) for name, title in HAZARD_TITLES.items()]
    match field_schema.get("pick"):
        case "hazard":
            return hazards
        case "hazard-or-action":
            title = translate_text("the step “{title}”")
            return hazards + [(action_class.name, title.format(title=action_class.title)) for action_class in ACTIONS]
    return [(value, value) for value in field_schema.get("enum", ())]


def _create_choice_editor(field_schema: _FieldSchema, value: object, set_value: _ValueSetter) -> QWidget:
    combo_box: ValueComboBox = ValueComboBox(
        field_schema["title"], _list_choices(field_schema), lambda: set_value(combo_box.currentData())
    )
    combo_box.select_value(value)
    return combo_box


def _create_boolean_editor(field_schema: _FieldSchema, value: object, set_value: _ValueSetter) -> QWidget:
    checkbox = create_checkbox("", checked=bool(value))
    checkbox.setAccessibleName(field_schema["title"])
    checkbox.toggled.connect(set_value)
    return checkbox


def _create_number_editor(field_schema: _FieldSchema, value: object, set_value: _ValueSetter) -> QWidget:
    is_integer = field_schema["type"] == "integer"
    number_input = NumberInput(
        field_schema["title"],
        _parse_number(value),
        minimum=field_schema.get("minimum", field_schema.get("exclusiveMinimum", -MAX_NUMBER)),
        maximum=field_schema.get("maximum", MAX_NUMBER),
        decimals=0 if is_integer else FINE_DECIMALS,
    )
    is_fraction = not is_integer and abs(number_input.value()) <= 1
    number_input.setSingleStep(FRACTIONAL_STEP if is_fraction else 1)
    number_input.setFixedWidth(NUMBER_INPUT_WIDTH)
    number_input.valueChanged.connect(lambda: set_value(number_input.get_rounded_value()))
    return number_input


def _parse_number(value: Any) -> float:
    """Return 0 for a value that is not a number. A draft's params are not validated until it runs."""
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return 0


def _create_list_editor(field_schema: _FieldSchema, value: list[str] | None, set_value: _ValueSetter) -> QWidget:
    placeholder = translate_text("Separate them with commas")
    line_edit = create_line_edit(field_schema["title"], ", ".join(value or ()), placeholder)
    line_edit.textChanged.connect(lambda text: set_value(split_comma_separated(text)))
    return line_edit
