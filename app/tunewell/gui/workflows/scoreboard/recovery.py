"""The recovery plan of the latest round, with a button for each step that the window can take."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label, set_style_property
from tunewell.gui.widgets.indicators import create_badge
from tunewell.gui.widgets.layouts import LayoutItem, create_card, create_divider, create_row
from tunewell.gui.workflows.commands import start_round
from tunewell.tuning.recovery_plan import HELD_OUT_INSTRUCTIONS, RecoveryPlan, Remedy
from tunewell.tuning.scoreboard import Scoreboard
lazy from tunewell.gui.workflows.edit_dialog import open_edit_dialog

type ExamplesHandler = Callable[[Sequence[int]], object]
"""Displays the train examples with these indices, or all of them for ()."""


def create_recovery_card(
    context: AppContext, scoreboard: Scoreboard, plan: RecoveryPlan, show_examples: ExamplesHandler
) -> QWidget:
    items: list[LayoutItem] = [create_label(plan.reason, "muted")]
    buttons = []
    for number, remedy in enumerate(plan.remedies, 1):
        row = create_row(create_badge(str(number)), create_label(remedy.text.removesuffix(HELD_OUT_INSTRUCTIONS)))
        if button := _create_remedy_button(context, scoreboard, remedy, show_examples):
            row.addWidget(button)
            buttons.append(button)
        items += [create_divider(), row]
    if buttons and scoreboard.next_action == "recover":
        set_style_property(buttons[0], "role", "primary")
    return create_card(*items, title=translate_text("What to do next"))


def _create_remedy_button(
    context: AppContext, scoreboard: Scoreboard, remedy: Remedy, show_examples: ExamplesHandler
) -> QPushButton | None:
    record = scoreboard.record
    if remedy.assignee == "candidate":
        run_remedy = partial(start_round, context, record.id, remedy.minutes, remedy.candidates, search_further=True)
        return create_button(translate_text("Run it"), run_remedy)
    if remedy.where == "workflow":
        return create_button(translate_text("Edit the workflow…"), lambda: open_edit_dialog(context, record))
    # The indices refer to the train set of the round, so they are invalid once the workflow has changed.
    if remedy.indices and scoreboard.rounds[-1].workflow_digest == record.draft.digest:
        return create_button(translate_text("Open the rows"), partial(show_examples, remedy.indices))
    if remedy.indices or remedy.where == "examples":
        return create_button(translate_text("Go to Examples"), partial(show_examples, ()))
    return None
