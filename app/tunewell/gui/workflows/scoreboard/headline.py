"""The card at the top of the Scoreboard: the accuracy, the version that it belongs to, and one next action."""

from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_button, create_label
from tunewell.gui.widgets.layouts import create_card, create_column, create_row
from tunewell.gui.workflows.commands import request_activation
from tunewell.gui.workflows.next_actions import select_prediction_table
from tunewell.tuning.round_summary import format_accuracy_headline
from tunewell.tuning.scoreboard import Scoreboard
from tunewell.tuning.version_accuracy import VersionAccuracy


def format_headline_lines(scoreboard: Scoreboard) -> tuple[str, str, str]:
    """Return the headline, the status and the footnote. The first interval imports SciPy, so call this in a query."""
    status = " ".join(filter(None, [_format_version_status(scoreboard), _format_round_status(scoreboard)]))
    if accuracy := scoreboard.accuracy:
        return format_accuracy_headline(accuracy), status, _format_footnote(accuracy)
    if scoreboard.next_action == "wait":
        return translate_text("Finding the best way to answer your rows…"), status, ""
    if scoreboard.next_action == "recover":
        return translate_text("No gain is proven yet."), status, ""
    return translate_text("Not measured yet."), status, ""


def create_headline_card(
    context: AppContext, scoreboard: Scoreboard, lines: tuple[str, str, str], start_round: Handler
) -> QWidget:
    headline, status, footnote = lines
    details = create_column(create_label(status), spacing=Spacing.XS)
    if footnote:
        details.addWidget(create_label(footnote, "muted"))
    row = create_row(details, spacing=Spacing.L)
    row.setStretchFactor(details, 1)
    if button := _create_action_button(context, scoreboard, start_round):
        row.addWidget(button)
    return create_card(create_label(headline, "metric"), row)


def _create_action_button(context: AppContext, scoreboard: Scoreboard, start_round: Handler) -> QPushButton | None:
    """Return None while a round runs, and if the next action is the first step of the recovery plan."""
    workflow_id = scoreboard.record.id
    open_tab = partial(context.workflow_tab_requested.emit, workflow_id)
    match scoreboard.next_action:
        case "approve":
            request_approval = partial(request_activation, context, workflow_id)
            return create_button(translate_text("Review and approve…"), request_approval, "primary", icon="check")
        case "predict":
            select_table = partial(select_prediction_table, context, workflow_id)
            return create_button(translate_text("Answer a sheet…"), select_table, "primary", icon="file-up")
        case "add_examples":
            return create_button(translate_text("Add examples"), partial(open_tab, "Examples"), "primary", icon="plus")
        case "tune":
            return create_button(translate_text("Tune again"), start_round, "primary", icon="play")
        case "wait" | "recover":
            return None


def _format_version_status(scoreboard: Scoreboard) -> str:
    recommendation = scoreboard.recommendation
    if recommendation and recommendation.finalist:
        text = translate_text("Round {number} found a better version: {method}. Nothing changes until you approve it.")
        return text.format(number=recommendation.number, method=recommendation.finalist.format_summary().lower())
    version = scoreboard.active_version
    if version is None:
        return ""
    if version.number == 0:
        return translate_text("The untuned version is in use: it only puts your question to the chat model.")
    text = translate_text("Version {number} is in use: {method}.")
    return text.format(number=version.number, method=version.config.format_summary().lower())


def _format_round_status(scoreboard: Scoreboard) -> str:
    """Describe the latest round, unless it produced the version that the headline is about."""
    latest_round = scoreboard.latest_round
    if latest_round is None or scoreboard.recommendation or scoreboard.find_approved_version(latest_round):
        return ""
    if latest_round.state == "running":
        text = translate_text("Round {number} is under way. You can go on working.")
    elif latest_round.is_recommendation:
        text = translate_text("Round {number} found a better version, but it can no longer be approved.")
    elif latest_round.outcome == "refuse":
        text = translate_text("Round {number} proved nothing better.")
    else:
        text = translate_text("Round {number} ended with no result.")
    return text.format(number=latest_round.number)


def _format_footnote(accuracy: VersionAccuracy) -> str:
    low, high = accuracy.score.interval
    text = translate_text(
        "Tested on {count:,} held-out examples: rows set aside, which it never learned from. "
        "The brackets give its likely range on new rows like them: {low:.0%} to {high:.0%}."
    ).format(count=accuracy.score.row_count, low=low, high=high)
    if accuracy.is_data_update and accuracy.previous_score:
        comparison = translate_text("It got {count:,.0f} of them right, and the version before it {previous:,.0f}.")
        text += " " + comparison.format(count=accuracy.score.score_sum, previous=accuracy.previous_score.score_sum)
    return text
