"""The button that starts each `NextAction` of a workflow."""

from functools import partial

from PySide6.QtWidgets import QPushButton

from tunewell.application.overview import NextAction, WorkflowOverview
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_button
from tunewell.gui.widgets.file_dialogs import select_input_file
lazy from tunewell.formats.tables.reader import READABLE_EXTENSIONS
lazy from tunewell.gui.workflows.commands import open_confirmation_dialog, request_activation, start_round
lazy from tunewell.gui.workflows.learning.commands import start_data_update


def create_action_button(context: AppContext, overview: WorkflowOverview, action: NextAction) -> QPushButton:
    text, icon, handler = _describe_action(context, overview, action)
    return create_button(text, handler, "primary", icon=icon)


def _describe_action(context: AppContext, overview: WorkflowOverview, action: NextAction) -> tuple[str, str, Handler]:
    """Return the text, the icon name and the handler of `action`. The lambdas defer the lazy imports to the click."""
    workflow_id = overview.id
    open_tab = partial(context.workflow_tab_requested.emit, workflow_id)
    match action:
        case NextAction.INSTALL_EXTENSION:
            return translate_text("See why"), "info", partial(open_tab, "")
        case NextAction.LABEL:
            return translate_text("Label some rows"), "tags", partial(open_tab, "Examples")
        case NextAction.CONFIRM:
            text = translate_text("Review and confirm…")
            return text, "check", lambda: open_confirmation_dialog(context, workflow_id)
        case NextAction.APPROVE:
            text = translate_text("Review and approve…")
            return text, "shield-check", lambda: request_activation(context, workflow_id)
        case NextAction.REVIEW:
            text = (
                translate_text("Review 1 row")
                if overview.review_count == 1
                else translate_text("Review {count:,} rows")
            )
            return text.format(count=overview.review_count), "list-checks", partial(open_tab, "Review")
        case NextAction.LEARN:
            text = format_update_text(overview.pending_label_count)
            return text, "sparkles", lambda: start_data_update(context, workflow_id)
        case NextAction.TUNE:
            return translate_text("Learn from examples"), "sparkles", lambda: start_round(context, workflow_id)
        case NextAction.PREDICT:
            return translate_text("Answer a sheet…"), "file-up", partial(select_prediction_table, context, workflow_id)


def format_update_text(pending_label_count: int) -> str:
    match pending_label_count:
        case 0:
            return translate_text("Apply your changes")
        case 1:
            return translate_text("Learn from 1 reviewed row")
        case count:
            return translate_text("Learn from {count:,} reviewed rows").format(count=count)


def select_prediction_table(context: AppContext, workflow_id: str) -> None:
    if path := select_input_file(context.window, translate_text("Choose a sheet"), READABLE_EXTENSIONS):
        context.prediction_requested.emit(workflow_id, path)
