"""The goal editor's lists of guardrails, checkpoints and breakpoints."""

from functools import partial
from typing import Literal

from PySide6.QtWidgets import QFrame, QLayout, QLineEdit, QWidget

from tunewell.core.text import normalize_text
from tunewell.goals.actions import ACTIONS
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals.document import GoalDocument
from tunewell.gui.goals.sentences import (
    create_sentence_row,
    format_menu_title,
    get_checkpoint_sentences,
    get_guardrail_sentences,
    list_blank_names,
)
from tunewell.gui.goals.step_outline import iterate_nodes
from tunewell.gui.goals.step_text import format_step_title
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    MenuEntry,
    create_button,
    create_checkbox,
    create_icon_button,
    create_label,
    create_line_edit,
    create_menu_button,
    toggle_visibility,
)
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.inputs import MAX_NUMBER, NumberInput, ValueComboBox
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_row, replace_items
from tunewell.gui.widgets.model_form import (
    FieldEditorFactory,
    JsonObject,
    ModelForm,
    get_field_schemas,
    get_initial_values,
)
from tunewell.safety.metric_names import get_metric_title, is_fraction_metric
from tunewell.safety.predicates import PREDICATES, Predicate

_NAME_EDIT_WIDTH = 150
_PERCENT_DECIMALS = 2
_PERCENT_INPUT_WIDTH = 84
_METRIC_LIMIT_KEYS = ("threshold", "low", "high")


class _ControlListEditor(QFrame):
    """One removable sentence for each control in the list `list_key`, and a note that is hidden while it is empty."""

    def __init__(self, document: GoalDocument, list_key: str, note_key: str, add_button: QWidget) -> None:
        super().__init__()
        self._document = document
        self._list_key = list_key
        self._note_key = note_key
        self._add_button = add_button
        self._rows_layout = create_column(spacing=Spacing.XS)
        self.setLayout(create_column(self._rows_layout, create_row(add_button, STRETCH), spacing=Spacing.XS))
        self._rebuild_rows()
        document.structure_changed.connect(self._rebuild_rows)

    def _create_sentence(self, control: JsonObject) -> QLayout:
        raise NotImplementedError

    def _rebuild_rows(self) -> None:
        controls = self._document.json[self._list_key]
        replace_items(self._rows_layout, *(self._create_row(index, control) for index, control in enumerate(controls)))

    def _create_row(self, index: int, control: JsonObject) -> QWidget:
        sentence = self._create_sentence(control)
        name_edit = self._create_text_field(control, "name", translate_text("Name"))
        name_edit.setFixedWidth(_NAME_EDIT_WIDTH)
        editors = {"note": self._create_text_field(control, self._note_key, translate_text("Note")), "name": name_edit}
        note_row = create_frame(
            create_sentence_row(translate_text("and tell me {note} under the name {name}"), editors)
        )
        if not control.get("name") and not control.get(self._note_key):
            note_row.hide()
        header = create_row(
            sentence,
            create_icon_button(
                translate_text("Note and name"), partial(toggle_visibility, note_row), icon="message-square"
            ),
            create_icon_button(translate_text("Remove"), partial(self._remove_control, index), icon="x"),
            spacing=0,
        )
        header.setStretch(0, 1)
        layout = create_column(header, note_row, spacing=Spacing.XS)
        row = create_frame(layout, "card")
        layout.setContentsMargins(Spacing.M, Spacing.S, Spacing.S, Spacing.S)
        return row

    def _add_control(self, control: JsonObject) -> None:
        self._document.json[self._list_key].append(control)
        self._document.commit_structure(translate_text("Add a rule"))

    def _remove_control(self, index: int) -> None:
        self._add_button.setFocus()
        del self._document.json[self._list_key][index]
        self._document.commit_structure(translate_text("Remove a rule"))

    def _set_value(self, control: JsonObject, key: str, value: object) -> None:
        control[key] = value
        self._document.commit_value()

    def _create_text_field(self, control: JsonObject, key: str, title: str) -> QLineEdit:
        line_edit = create_line_edit(title, control.get(key, ""), placeholder=translate_text("Optional"))
        line_edit.textChanged.connect(partial(self._set_value, control, key))
        return line_edit


class PredicateListEditor(_ControlListEditor):
    """Edits the guardrails or the checkpoints of a goal."""

    def __init__(
        self, context: AppContext, document: GoalDocument, list_key: Literal["guardrails", "checkpoints"]
    ) -> None:
        self._context = context
        if list_key == "guardrails":
            self._sentences = get_guardrail_sentences()
            self._extension_sentence = translate_text("Stop unless: {title}")
            add_text, note_key = translate_text("Add a guardrail"), "message"
        else:
            self._sentences = get_checkpoint_sentences()
            self._extension_sentence = translate_text("Warn unless: {title}")
            add_text, note_key = translate_text("Add a checkpoint"), "description"
        add_button = create_menu_button(add_text, lambda: self._list_add_entries(), icon="plus")
        super().__init__(document, list_key, note_key, add_button)

    def _list_add_entries(self) -> list[MenuEntry]:
        titles = {name: format_menu_title(sentence) for name, sentence in self._sentences.items()}
        for predicate_class in PREDICATES:
            titles.setdefault(predicate_class.name, self._extension_sentence.format(title=predicate_class.title))
        return [(title, partial(self._add_predicate, PREDICATES[name])) for name, title in titles.items()]

    def _add_predicate(self, predicate_class: type[Predicate]) -> None:
        params = get_initial_values(predicate_class)
        if "metric" in params and (plan_metrics := self._list_plan_metrics()):
            params["metric"] = plan_metrics[0]
        self._add_control({"predicate": predicate_class.name, "params": params})

    def _list_plan_metrics(self) -> list[str]:
        steps = [node.step for node in iterate_nodes(self._document.json["subtasks"])]
        return [name for step in steps for name in ACTIONS[step["action"]].get_reportable_metrics(step["params"]) or ()]

    def _create_sentence(self, control: JsonObject) -> QLayout:
        predicate_class = PREDICATES[control["predicate"]]
        params = control["params"]
        commit_value = self._document.commit_value
        sentence = self._sentences.get(predicate_class.name)
        if sentence is None:
            label = create_label(self._extension_sentence.format(title=predicate_class.title))
            return create_row(label, ModelForm(self._context, predicate_class, params, commit_value, horizontal=True))
        factory = FieldEditorFactory(self._context, predicate_class, params, commit_value)
        editors: dict[str, QWidget | QLayout] = {}
        for key in list_blank_names(sentence):
            if key == "metric":
                editors[key] = self._create_metric_selector(predicate_class, params)
            elif key == "max_prob" or (key in _METRIC_LIMIT_KEYS and is_fraction_metric(params["metric"])):
                editors[key] = self._create_percent_input(get_field_schemas(predicate_class)[key]["title"], params, key)
            else:
                editors[key] = factory.create_editor(key)
        return create_sentence_row(sentence, editors)

    def _create_percent_input(self, title: str, params: JsonObject, key: str) -> NumberInput:
        percent_input = NumberInput(
            title, 100 * float(params[key]), minimum=-MAX_NUMBER, suffix="%", decimals=_PERCENT_DECIMALS
        )
        percent_input.setRange(min(percent_input.value(), 0), max(percent_input.value(), 100))
        percent_input.setSingleStep(1)
        percent_input.setFixedWidth(_PERCENT_INPUT_WIDTH)
        percent_input.valueChanged.connect(
            lambda percent: self._set_value(params, key, round(percent / 100, _PERCENT_DECIMALS + 2))
        )
        return percent_input

    def _create_metric_selector(self, predicate_class: type[Predicate], params: JsonObject) -> QWidget:
        """Offer the metrics of the plan's steps first. The empty value asks for a metric that no action declares."""
        declared_names = [*self._list_plan_metrics(), *(name for action in ACTIONS for name in action.metrics)]
        names = {normalize_text(name): name for name in (*declared_names, params["metric"])}
        options = [(name, get_metric_title(name)) for name in names.values()]

        def set_metric(name: str) -> None:
            if not name:
                return
            if is_fraction_metric(name) and not is_fraction_metric(params["metric"]):
                params.update(get_initial_values(predicate_class))
            needs_other_inputs = is_fraction_metric(name) != was_fraction or name not in names.values()
            params["metric"] = name
            if needs_other_inputs:
                self._document.commit_structure(translate_text("Edit the goal"))
            else:
                self._document.commit_value()

        def handle_selection() -> None:
            if name := selector.currentData():
                set_metric(name)
                return
            selector.select_value(params["metric"])
            name_edit = create_line_edit(translate_text("Name of the figure"))
            dialog = Dialog(self, translate_text("Which figure does an extension's step report?"), name_edit)
            dialog.add_action_button(translate_text("Use it"), lambda: set_metric(name_edit.text().strip()))
            dialog.open()

        was_fraction = is_fraction_metric(params["metric"])
        options.append(("", translate_text("another figure…")))
        selector = ValueComboBox(translate_text("Figure"), options, handle_selection)
        selector.select_value(params["metric"])
        return selector


class BreakpointListEditor(_ControlListEditor):
    def __init__(self, document: GoalDocument) -> None:
        add_button = create_button(
            translate_text("Add a breakpoint"), lambda: self._add_control({"active": True}), icon="plus"
        )
        super().__init__(document, "breakpoints", "description", add_button)

    def _create_sentence(self, control: JsonObject) -> QLayout:
        checkbox = create_checkbox("", checked=control["active"])
        checkbox.setAccessibleName(translate_text("Breakpoint is on"))
        checkbox.toggled.connect(partial(self._set_value, control, "active"))
        sentence = translate_text("Pause and ask me before {step}")
        row = create_row(
            checkbox, create_sentence_row(sentence, {"step": self._create_step_selector(control)}), spacing=0
        )
        row.setStretch(1, 1)
        return row

    def _create_step_selector(self, control: JsonObject) -> ValueComboBox:
        titles = {"": translate_text("the first step that changes, sends or runs something")}
        for node in iterate_nodes(self._document.json["subtasks"]):
            titles[node.id] = translate_text("step {title}").format(
                title=format_step_title(node.number, node.step["action"])
            )
        selected_id = control.get("before") or ""
        titles.setdefault(selected_id, translate_text("a step that was removed"))
        selector: ValueComboBox = ValueComboBox(
            translate_text("Before which step"),
            titles.items(),
            lambda: self._set_value(control, "before", selector.currentData() or None),
        )
        selector.select_value(selected_id)
        return selector
