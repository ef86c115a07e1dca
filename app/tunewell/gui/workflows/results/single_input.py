"""The dialog in which the user tries the active version on one text."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut

from tunewell.gui.context import AppContext
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_text_edit
from tunewell.gui.widgets.dialogs import create_info_dialog
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_scroll_area
from tunewell.gui.workflows.panels.explanation import DIALOG_SIZE, ExplanationPanel


def open_single_input_dialog(context: AppContext, workflow_id: str) -> None:
    input_edit = create_text_edit(translate_text("Text to try"))
    input_edit.setPlaceholderText(translate_text("Type or paste one text. Nothing is stored."))
    panel = ExplanationPanel(shows_answer=True)
    body = create_scroll_area(create_column(panel, STRETCH))
    dialog = create_info_dialog(context.window, translate_text("Try one text"), input_edit, body)

    def predict_input() -> None:
        panel.show_message(translate_text("Answering…"))
        predict_text = partial(context.workspace.predictions.predict_one, workflow_id, input_edit.toPlainText())
        context.start_query(
            panel,
            "prediction",
            predict_text,
            panel.show_explanation,
            lambda error: panel.show_message(format_user_message(error)),
        )

    dialog.button_row.addWidget(create_button(translate_text("Answer"), predict_input, "primary"))
    QShortcut(QKeySequence("Ctrl+Return"), dialog).activated.connect(predict_input)
    dialog.resize(*DIALOG_SIZE)
    dialog.open()
    input_edit.setFocus()
