"""Why a prediction was made: the reason for review, the deciding words, and similar examples."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from tunewell.core.formatting import truncate_text
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import LabelRole, create_label, create_text_edit
from tunewell.gui.widgets.dialogs import create_info_dialog
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.layouts import (
    STRETCH,
    LayoutItem,
    create_banner,
    create_column,
    create_scroll_area,
    create_text_form,
    replace_items,
)
from tunewell.serving.batch_run import BatchRow
lazy from tunewell.serving.prediction_service import ExplainedPrediction

DIALOG_SIZE = (640, 600)
_MAX_DISPLAYED_CONFIDENCE = 0.99
_MAX_EXAMPLE_CHARACTERS = 160
_MAX_ANSWER_CHARACTERS = 300
_EXPLANATION_QUERY = "explanation"


def format_confidence(confidence: float | None) -> str:
    """Return text such as "92% sure", which never rounds up to 100%, or "" if `confidence` is None."""
    if confidence is None:
        return ""
    return translate_text("{confidence:.0%} sure").format(confidence=min(confidence, _MAX_DISPLAYED_CONFIDENCE))


class ExplanationPanel(QWidget):
    """With `shows_answer`, it also displays the answer, its status and its provenance."""

    def __init__(self, *, shows_answer: bool) -> None:
        super().__init__()
        self._shows_answer = shows_answer
        self._layout = create_column(spacing=Spacing.M)
        self.setLayout(self._layout)

    def show_message(self, text: str) -> None:
        replace_items(self._layout, create_label(text, "muted"))

    def load_row(self, context: AppContext, row: BatchRow) -> None:
        """Explain `row` in the background. This reveals the prediction of a spot check."""
        self.show_message(translate_text("Finding similar examples…"))
        context.start_query(
            self,
            _EXPLANATION_QUERY,
            partial(context.workspace.predictions.explain_row, row),
            self.show_explanation,
            lambda error: self.show_message(format_user_message(error)),
        )

    def cancel_loading(self, context: AppContext) -> None:
        context.cancel_query(self, _EXPLANATION_QUERY)

    def show_explanation(self, result: ExplainedPrediction) -> None:
        items = _create_evidence(result)
        if self._shows_answer:
            details = DetailsSection(translate_text("Details"), create_text_form(_list_details(result)))
            items = [*_create_summary(result), *items, details]
        replace_items(self._layout, *items)


def open_row_explanation(context: AppContext, row: BatchRow) -> None:
    panel = ExplanationPanel(shows_answer=True)
    input_view = create_text_edit(translate_text("Text"), row.input, read_only=True)
    body = create_scroll_area(create_column(panel, STRETCH))
    dialog = create_info_dialog(context.window, translate_text("Why this answer"), input_view, body)
    panel.load_row(context, row)
    dialog.resize(*DIALOG_SIZE)
    dialog.open()


def _create_summary(result: ExplainedPrediction) -> list[LayoutItem]:
    answer = result.get_answer_summary(result.prediction.text or "")
    answer = truncate_text(answer or translate_text("No answer"), _MAX_ANSWER_CHARACTERS)
    if result.prediction.source == "person":
        status = translate_text("You gave this answer to the same text before.")
    else:
        status = format_confidence(result.confidence)
    items: list[LayoutItem] = [
        create_column(_create_quotation(answer, "lead"), create_label(status, "muted"), spacing=0)
    ]
    if result.status == "needs-review":
        text = translate_text("Needs review. {reason}").format(reason=result.reason)
        items.append(create_banner(text, role="warning"))
    return items


def _create_evidence(result: ExplainedPrediction) -> list[LayoutItem]:
    items: list[LayoutItem] = []
    if result.deciding_phrases:
        heading = create_label(translate_text("Deciding words"), "heading")
        phrases = ",  ".join(f"“{phrase}”" for phrase in result.deciding_phrases)
        items.append(create_column(heading, _create_quotation(phrases), spacing=Spacing.XS))
    if result.nearest_examples:
        examples = [
            create_column(
                _create_quotation(truncate_text(example.input, _MAX_EXAMPLE_CHARACTERS), "muted"),
                _create_quotation(
                    truncate_text(result.get_answer_summary(example.expected), _MAX_EXAMPLE_CHARACTERS), "strong"
                ),
                spacing=0,
            )
            for example in result.nearest_examples
        ]
        items.append(create_column(create_label(translate_text("Similar examples"), "heading"), *examples))
    return items or [create_label(translate_text("There are no examples to compare this with."), "muted")]


def _create_quotation(text: str, role: LabelRole = "") -> QLabel:
    """Create a label that is left-aligned even if `text` is in a right-to-left script."""
    label = create_label(text, role)
    label.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
    return label


def _list_details(result: ExplainedPrediction) -> list[tuple[str, str]]:
    """Return the (title, text) pairs that describe how the prediction was made, without the empty ones."""
    prediction = result.prediction
    source_titles = {
        "vote": translate_text("What it learned from your examples"),
        "model": translate_text("The chat model"),
        "code": translate_text("The code"),
        "person": translate_text("Your earlier review of the same text"),
    }
    version_title = translate_text("A trial") if result.version is None else result.version
    check_template = translate_text("Passed: it must {requirement}.")
    reply = "" if prediction.completion_text == prediction.text else prediction.completion_text
    details = {
        translate_text("Version"): f"{version_title}: {result.config_summary}",
        translate_text("Answered by"): source_titles[prediction.source],
        translate_text("Checks"): "\n".join(
            check_template.format(requirement=name) for name in prediction.passed_checks
        ),
        translate_text("Skills"): ", ".join(prediction.skills),
        translate_text("The model's reply"): reply,
    }
    return [(title, text) for title, text in details.items() if text]
