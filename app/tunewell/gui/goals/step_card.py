"""The card of one step in the goal editor."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QPushButton

from tunewell.core.formatting import format_list
from tunewell.goals.actions import ACTIONS
from tunewell.goals.definition import Subtask
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals import step_outline
from tunewell.gui.goals.document import GoalDocument
from tunewell.gui.goals.step_outline import StepNode, iterate_nodes
from tunewell.gui.goals.step_text import format_step_title
from tunewell.gui.icons import load_icon
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    add_menu_action,
    attach_menu,
    create_button,
    create_caption,
    create_icon_button,
    create_label,
    escape_mnemonics,
    set_optional_text,
)
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.indicators import ElidedLabel, create_badge
from tunewell.gui.widgets.inputs import NumberInput
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_row
from tunewell.gui.widgets.model_form import NUMBER_INPUT_WIDTH, ModelForm, get_field_schemas
from tunewell.gui.widgets.step_references import StepReferences

_MAX_PRIORITY = 999
_MAX_SUMMARY_CHARACTERS = 200


class StepCard(QFrame):
    """A header, and a form that is built when the card is first expanded."""

    expansion_changed = Signal(bool)
    structure_edited = Signal(str, str, str)
    """Carries a description of the edit, the id of the step to focus, and the name of its button to focus."""
    subtask_requested = Signal(str)
    """Carries the name of an action."""

    def __init__(self, context: AppContext, document: GoalDocument, node: StepNode, references: StepReferences) -> None:
        super().__init__()
        self._context = context
        self._document = document
        self._node = node
        self._references = references
        self._action_class = ACTIONS[node.step["action"]]
        self._body: QFrame | None = None

        title = format_step_title(node.number, self._action_class.name)
        self._toggle_button = create_button(title, self._toggle_body, "flat", icon="chevron-right")
        self._summary_label = ElidedLabel(role="muted")
        self._missing_badge = create_badge("", "warning")
        self.buttons = self._create_buttons()
        header = create_row(self._toggle_button, self._summary_label, self._missing_badge, spacing=Spacing.XS)
        header.setStretchFactor(self._summary_label, 1)
        if context.workspace.authorizer.policy.modes[self._action_class.operation] == "enforcing":
            header.addWidget(create_badge(translate_text("Asks you first")))
        for button in self.buttons.values():
            header.addWidget(button)
        self._layout = create_column(header, spacing=Spacing.XS)
        self._layout.setContentsMargins(Spacing.XS, Spacing.XS, Spacing.XS, Spacing.XS)
        self.setLayout(self._layout)
        self.setProperty("role", "card")
        self.setFocusProxy(self._toggle_button)
        self._update_header()

    @property
    def is_expanded(self) -> bool:
        return self._body is not None and not self._body.isHidden()

    def list_missing_fields(self) -> list[str]:
        step = Subtask(action=self._action_class.name, params=self._node.step["params"])
        return step.get_missing_fields(self._context.workspace.goal_executor.services)

    def set_expanded(self, is_expanded: bool) -> None:
        if self._body is None:
            self._body = self._create_body()
            self._layout.addWidget(self._body)
        self._body.setVisible(is_expanded)
        self._toggle_button.setIcon(load_icon("chevron-down" if is_expanded else "chevron-right"))
        self._update_header()
        self.expansion_changed.emit(is_expanded)

    def _toggle_body(self) -> None:
        self.set_expanded(not self.is_expanded)

    def _update_header(self) -> None:
        missing_fields = format_list(self.list_missing_fields()).lower()
        missing_text = translate_text("Needs: {fields}").format(fields=missing_fields) if missing_fields else ""
        set_optional_text(self._missing_badge, missing_text)
        params = self._node.step["params"]
        texts = [params.get(key) for key in get_field_schemas(self._action_class)]
        summary = next((text for text in texts if text and isinstance(text, str)), "")
        summary = self._references.encode_text(summary)[:_MAX_SUMMARY_CHARACTERS]
        self._summary_label.setText("" if self.is_expanded else summary)

    def _create_buttons(self) -> dict[str, QPushButton]:
        node = self._node
        up_button = create_icon_button(
            translate_text("Move step {number} up").format(number=node.number), icon="arrow-up"
        )
        down_button = create_icon_button(
            translate_text("Move step {number} down").format(number=node.number), icon="arrow-down"
        )
        up_button.clicked.connect(lambda: self._move_step(-1, "up"))
        down_button.clicked.connect(lambda: self._move_step(1, "down"))
        up_button.setEnabled(node.position > 0)
        down_button.setEnabled(node.position + 1 < len(node.siblings))
        menu_button = create_icon_button(
            translate_text("More for step {number}").format(number=node.number), icon="ellipsis"
        )
        attach_menu(menu_button, self._populate_menu)
        return {"up": up_button, "down": down_button, "menu": menu_button}

    def _populate_menu(self, menu: QMenu) -> None:
        node = self._node

        def add_edit(title: str, edit: Callable[[], None]) -> None:
            add_menu_action(menu, title, partial(self._apply_edit, title, edit, "menu"))

        if node.position > 0:
            add_edit(translate_text("Put inside the step above"), partial(step_outline.nest_step, node, -1))
        if node.position + 1 < len(node.siblings):
            add_edit(translate_text("Put inside the step below"), partial(step_outline.nest_step, node, 1))
        if node.parent:
            title = translate_text("Take out of step {number}").format(number=node.parent.number)
            add_edit(title, partial(step_outline.unnest_step, node))
        submenu = menu.addMenu(translate_text("Add a step inside"))
        for action_class in ACTIONS:
            add_menu_action(
                submenu, escape_mnemonics(action_class.title), partial(self.subtask_requested.emit, action_class.name)
            )
        menu.addSeparator()
        add_edit(
            translate_text("Remove the step"), partial(step_outline.remove_step, self._document.json["subtasks"], node)
        )

    def _move_step(self, offset: int, button_name: str) -> None:
        self._apply_edit(
            translate_text("Move the step"), partial(step_outline.move_step, self._node, offset), button_name
        )

    def _apply_edit(self, description: str, edit: Callable[[], None], button_name: str) -> None:
        edit()
        self.structure_edited.emit(description, self._node.id, button_name)

    def _create_body(self) -> QFrame:
        form = ModelForm(
            self._context,
            self._action_class,
            self._node.step["params"],
            self._commit_params,
            references=self._references,
        )
        ordering_section = DetailsSection(translate_text("When it runs"), self._create_ordering_row())
        ordering_section.set_expanded(bool(self._node.step["needs"]) or self._node.step["priority"] != 1)
        layout = create_column(form, ordering_section, spacing=Spacing.XS)
        layout.setContentsMargins(Spacing.M, Spacing.XS, Spacing.S, Spacing.XS)
        return create_frame(layout)

    def _commit_params(self) -> None:
        self._update_header()
        self._document.commit_value()

    def _create_ordering_row(self) -> QLayout:
        priority_input = NumberInput(
            translate_text("Priority"), self._node.step["priority"], minimum=-_MAX_PRIORITY, maximum=_MAX_PRIORITY
        )
        priority_input.setFixedWidth(NUMBER_INPUT_WIDTH)
        priority_input.valueChanged.connect(lambda priority: self._set_value("priority", int(priority)))
        self._dependencies_button = create_button("")
        self._dependencies_button.setAccessibleName(translate_text("Waits for"))
        attach_menu(self._dependencies_button, self._populate_dependencies_menu)
        self._update_dependencies_button()
        hint = translate_text(
            "A step waits for the steps inside it, and for those whose results it uses. "
            "Of the steps that are ready, the lowest priority number goes first."
        )
        row = create_row(
            create_caption(translate_text("Also waits for")),
            self._dependencies_button,
            create_caption(translate_text("Priority")),
            priority_input,
            STRETCH,
        )
        return create_column(create_label(hint, "muted"), row)

    def _populate_dependencies_menu(self, menu: QMenu) -> None:
        for node in iterate_nodes(self._document.json["subtasks"]):
            if node.id != self._node.id:
                title = escape_mnemonics(format_step_title(node.number, node.step["action"]))
                action = add_menu_action(menu, title, partial(self._toggle_dependency, node.id))
                action.setCheckable(True)
                action.setChecked(node.id in self._node.step["needs"])

    def _toggle_dependency(self, step_id: str) -> None:
        self._set_value("needs", sorted(set(self._node.step["needs"]) ^ {step_id}))
        self._update_dependencies_button()

    def _update_dependencies_button(self) -> None:
        dependency_ids = self._node.step["needs"]
        numbers = [node.number for node in iterate_nodes(self._document.json["subtasks"]) if node.id in dependency_ids]
        text = translate_text("Step {numbers}").format(numbers=format_list(numbers))
        self._dependencies_button.setText(text if numbers else translate_text("No other step"))

    def _set_value(self, key: str, value: object) -> None:
        self._node.step[key] = value
        self._document.commit_value()
