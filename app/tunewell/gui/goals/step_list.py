"""The goal editor's numbered list of steps."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from tunewell.goals.actions import ACTIONS
from tunewell.goals.actions.workflows import ActivateVersion, WorkflowAction
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals.document import GoalDocument
from tunewell.gui.goals.step_card import StepCard
from tunewell.gui.goals.step_outline import StepNode, add_step, iterate_nodes, list_nodes
from tunewell.gui.goals.step_text import format_step_title
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import MenuEntry, create_button, create_label, create_menu_button
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_row, replace_items
from tunewell.gui.widgets.model_form import JsonObject
from tunewell.gui.widgets.step_references import StepReferences

_MAX_INITIALLY_EXPANDED = 3
_PAGE_SIZE = 12
"""Cards are built for this many steps at a time, to bound the time of a rebuild."""


class StepListEditor(QFrame):
    """Edits the steps of `document`. `extra_buttons` follow the button that adds a step."""

    focus_requested = Signal(QWidget)
    layout_changed = Signal()

    def __init__(self, context: AppContext, document: GoalDocument, *extra_buttons: QWidget) -> None:
        super().__init__()
        self._context = context
        self._document = document
        self._cards: dict[str, StepCard] = {}
        self._expanded_ids: set[str] = set()
        self._step_titles: dict[str, str] = {}
        self._workflow_step_numbers: dict[str, str] = {}
        self._page_start = 0
        self._cards_layout = create_column(spacing=Spacing.XS)
        self._add_button = create_menu_button(translate_text("Add a step"), self._list_add_entries, icon="plus")
        self.setLayout(create_column(self._cards_layout, create_row(self._add_button, *extra_buttons, STRETCH)))
        self._rebuild_cards()
        document.structure_changed.connect(self._rebuild_cards)

    def expand_incomplete_steps(self) -> None:
        incomplete_cards = [card for card in self._cards.values() if card.list_missing_fields()]
        for card in incomplete_cards[:_MAX_INITIALLY_EXPANDED]:
            card.set_expanded(True)

    @property
    def _steps(self) -> list[JsonObject]:
        steps: list[JsonObject] = self._document.json["subtasks"]
        return steps

    def _list_outline(self, parent: StepNode | None = None) -> list[StepNode]:
        """Return the steps in the order in which they are displayed: each before its subtasks."""
        nodes = list_nodes(parent.step["subtasks"], parent) if parent else list_nodes(self._steps)
        return [item for node in nodes for item in (node, *self._list_outline(node))]

    def _rebuild_cards(self) -> None:
        nodes = self._list_outline()
        self._step_titles = {
            node.id: format_step_title(node.number, node.step["action"]) for node in iterate_nodes(self._steps)
        }
        self._workflow_step_numbers = {
            node.id: node.number
            for node in nodes
            if issubclass(ACTIONS[node.step["action"]], WorkflowAction | ActivateVersion)
        }
        self._page_start = min(self._page_start, max(len(nodes) - 1, 0) // _PAGE_SIZE * _PAGE_SIZE)
        self._cards = {}
        rows = [self._create_row(node) for node in nodes[self._page_start : self._page_start + _PAGE_SIZE]]
        if not nodes:
            hint = translate_text("No steps yet. Add them yourself, or have a plan drafted for you to review.")
            rows.append(create_label(hint, "muted"))
        if len(nodes) > _PAGE_SIZE:
            rows.append(self._create_pager(len(nodes)))
        replace_items(self._cards_layout, *rows)

    def _create_row(self, node: StepNode) -> QWidget:
        step_ids = list(self._step_titles)
        references = StepReferences(self._step_titles, step_ids[: step_ids.index(node.id)], self._workflow_step_numbers)
        card = self._cards[node.id] = StepCard(self._context, self._document, node, references)
        if node.id in self._expanded_ids:
            card.set_expanded(True)
        card.expansion_changed.connect(partial(self._remember_expansion, node.id))
        card.structure_edited.connect(self._commit_structure)
        card.subtask_requested.connect(partial(self._add_step, node.step["subtasks"]))
        layout = create_column(card, spacing=Spacing.XS)
        if node.parent and node.position == 0:
            caption = translate_text("Done first, as part of step {number}:").format(number=node.parent.number)
            layout.insertWidget(0, create_label(caption, "small"))
        layout.setContentsMargins(Spacing.XL * min(node.number.count("."), 4), 0, 0, 0)
        return create_frame(layout)

    def _create_pager(self, step_count: int) -> QWidget:
        last_number = min(self._page_start + _PAGE_SIZE, step_count)
        text = translate_text("Showing {first} to {last} of {total} steps")
        label = create_label(text.format(first=self._page_start + 1, last=last_number, total=step_count), "muted")
        previous_button = create_button(translate_text("Earlier steps"), partial(self._turn_page, -1))
        next_button = create_button(translate_text("Later steps"), partial(self._turn_page, 1))
        previous_button.setEnabled(self._page_start > 0)
        next_button.setEnabled(last_number < step_count)
        return create_frame(create_row(label, previous_button, next_button))

    def _turn_page(self, offset: int) -> None:
        self._page_start += offset * _PAGE_SIZE
        self._rebuild_cards()
        self.layout_changed.emit()
        self.focus_requested.emit(next(iter(self._cards.values())))

    def _remember_expansion(self, step_id: str, is_expanded: bool) -> None:
        if is_expanded:
            self._expanded_ids.add(step_id)
        else:
            self._expanded_ids.discard(step_id)
        self.layout_changed.emit()

    def _list_add_entries(self) -> list[MenuEntry]:
        return [(action.title, partial(self._add_step, self._steps, action.name)) for action in ACTIONS]

    def _add_step(self, siblings: list[JsonObject], action_name: str) -> None:
        step_id = add_step(self._steps, siblings, action_name)
        self._expanded_ids = {
            step_id,
            *(key for key, card in self._cards.items() if card.is_expanded and card.list_missing_fields()),
        }
        self._commit_structure(translate_text("Add a step"), step_id, "")

    def _commit_structure(self, description: str, step_id: str, button_name: str) -> None:
        """Rebuild the cards, and return the focus to the button `button_name` of the step `step_id`."""
        step_ids = [node.id for node in self._list_outline()]
        if step_id in step_ids:
            self._page_start = step_ids.index(step_id) // _PAGE_SIZE * _PAGE_SIZE
        self._document.commit_structure(description)
        card = self._cards.get(step_id)
        button = card.buttons.get(button_name) if card else self._add_button
        self.focus_requested.emit(button if button and button.isEnabled() else card)
