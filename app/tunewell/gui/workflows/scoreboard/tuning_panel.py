"""The card that starts a round, and says what gain the round can prove."""

from functools import partial

from PySide6.QtWidgets import QFrame

from tunewell.core.formatting import format_duration
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_caption,
    create_label,
    create_text_edit,
    set_optional_text,
    set_plain_tool_tip,
    set_style_property,
)
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.inputs import create_minutes_input
from tunewell.gui.widgets.layouts import STRETCH, create_card, create_column, create_row
from tunewell.gui.workflows.commands import start_round
from tunewell.tuning.round_summary import QUICK_ROUND_NOTE
from tunewell.tuning.scoreboard import Scoreboard

_SECONDS_PER_MINUTE = 60
_OVERNIGHT_MINUTES = 8 * 60
_RULES_LINE_COUNT = 6


class TuningPanel(QFrame):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__()
        self._context = context
        self._workflow_id = workflow_id
        self._budget_minutes: float | None = None
        self._provable_gain_key: object = None

        self._title_label = create_label(role="heading")
        self._note_label = create_label()
        self._provable_gain_label = create_label(role="muted")
        self._minutes_input = create_minutes_input(translate_text("Minutes"), 1)
        self._tune_button = create_button(translate_text("Tune"), self.start_round)
        self._search_button = create_button(translate_text("Search further"), self._start_full_search)
        search_overnight = partial(start_round, context, workflow_id, _OVERNIGHT_MINUTES, search_further=True)
        self._overnight_button = create_button(
            translate_text("Search overnight"), search_overnight, "flat", icon="moon"
        )
        set_plain_tool_tip(self._tune_button, translate_text("Stops as soon as one way of answering wins clearly."))
        set_plain_tool_tip(self._search_button, translate_text("Also tries other ways of asking the chat model."))
        set_plain_tool_tip(self._overnight_button, translate_text("Searches further for up to 8 hours."))
        rules_button = create_button(translate_text("Teach it a rule…"), self._edit_user_rules, "flat", icon="pencil")
        header = create_row(self._title_label, rules_button)
        controls = create_row(
            self._tune_button,
            self._search_button,
            create_caption(translate_text("for at most")),
            self._minutes_input,
            STRETCH,
            self._overnight_button,
        )
        self.setLayout(create_column(create_card(header, self._note_label, self._provable_gain_label, controls)))

    def show_scoreboard(self, scoreboard: Scoreboard) -> None:
        has_rounds = bool(scoreboard.rounds)
        is_quick = bool(scoreboard.latest_round and scoreboard.latest_round.is_quick)
        self._title_label.setText(
            translate_text("Try to do better") if has_rounds else translate_text("Run the first round")
        )
        set_style_property(self._tune_button, "role", "" if has_rounds else "primary")
        self._search_button.setVisible(has_rounds)
        self._overnight_button.setVisible(is_quick)
        if self._budget_minutes != scoreboard.record.draft.budget.minutes:
            self._budget_minutes = scoreboard.record.draft.budget.minutes
            self._minutes_input.setValue(self._budget_minutes)

        notes = [QUICK_ROUND_NOTE] if is_quick else []
        if has_rounds:
            notes.append(
                translate_text(
                    "“Tune” is the quick try: it stops at the first clear winner. “Search further” takes longer, and "
                    "also tries other ways of asking the chat model."
                )
            )
        else:
            notes.append(
                translate_text(
                    "A round tries ways to answer your practice examples. Then it tests the best one on the held-out "
                    "examples, which it never learned from. Nothing changes until you approve it."
                )
            )
        if (minutes := scoreboard.required_minutes) and minutes > 1:
            duration = format_duration(minutes * _SECONDS_PER_MINUTE)
            notes.append(translate_text("Allow at least {duration} on this computer.").format(duration=duration))
        set_optional_text(self._note_label, " ".join(notes))
        self._update_provable_gain(scoreboard)

    def start_round(self) -> None:
        start_round(self._context, self._workflow_id, self._minutes_input.value())

    def _start_full_search(self) -> None:
        start_round(self._context, self._workflow_id, self._minutes_input.value(), search_further=True)

    def _update_provable_gain(self, scoreboard: Scoreboard) -> None:
        """Estimate it in the background, when the examples have changed or a held-out test has spent alpha."""
        record = scoreboard.record
        key = (record.draft.digest, sum(round_record.look is not None for round_record in scoreboard.rounds))
        if key != self._provable_gain_key and record.draft.train.count:
            self._provable_gain_key = key
            estimate_gain = partial(self._context.workspace.tuning.estimate_provable_gain, record)
            label = self._provable_gain_label
            self._context.start_query(self, "provable gain", estimate_gain, lambda gain: label.setText(str(gain)))

    def _edit_user_rules(self) -> None:
        workspace = self._context.workspace
        user_rules = workspace.workflow_service.get_workflow(self._workflow_id).user_rules
        rules_edit = create_text_edit(translate_text("Rules"), "\n".join(user_rules), line_count=_RULES_LINE_COUNT)
        rules_edit.setPlaceholderText(translate_text("Anything about a chargeback is Billing"))

        def save_rules() -> None:
            workspace.tuning.set_user_rules(self._workflow_id, rules_edit.toPlainText().splitlines())

        def save_rules_and_tune() -> None:
            save_rules()
            self._start_full_search()

        hint = translate_text("One rule a line. The next search tries each, and keeps it only if it proves itself.")
        dialog = Dialog(
            self._context.window, translate_text("Teach it a rule"), create_label(hint, "muted"), rules_edit
        )
        dialog.add_action_button(translate_text("Save"), save_rules, role="")
        dialog.add_action_button(translate_text("Save and tune"), save_rules_and_tune)
        dialog.open()
