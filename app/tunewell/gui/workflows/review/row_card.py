"""The card that displays one row under review, and takes its answer."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy

from tunewell.core.formatting import truncate_text
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_label,
    create_text_edit,
    set_optional_text,
    set_plain_tool_tip,
    set_style_property,
)
from tunewell.gui.widgets.layouts import STRETCH, create_card, create_column, create_row
from tunewell.gui.workflows.editor_registry import create_answer_editor
from tunewell.gui.workflows.panels.explanation import format_confidence
from tunewell.gui.workflows.review.option_grid import OptionGrid
from tunewell.gui.workflows.review.shortcuts import add_shortcut
from tunewell.serving.batch_run import BatchRow
from tunewell.tasks.base import TaskType

_MAX_PREDICTION_CHARACTERS = 300
_MAX_CELL_CHARACTERS = 60
_MAX_CELLS_CHARACTERS = 220
_EMPHASIZED_OPTION_COUNT = 2
_MIN_INPUT_HEIGHT = 56
_MAX_INPUT_HEIGHT = 220


class RowCard(QFrame):
    """`answer_submitted` carries the user's answer, and `message_posted` a request to confirm a new label."""

    answer_submitted = Signal(str)
    absent_answer_submitted = Signal()
    message_posted = Signal(str)

    def __init__(self, task_type: TaskType) -> None:
        super().__init__()
        self.task_type = task_type
        self._is_prediction_hidden = True
        self._input_view = create_text_edit(translate_text("Text"), line_count=None, role="lead", read_only=True)
        self._input_view.setMinimumHeight(_MIN_INPUT_HEIGHT)
        self._input_view.setMaximumHeight(_MAX_INPUT_HEIGHT)
        self._input_view.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._cells_label = create_label(role="small")
        self._prediction_label = create_label(role="lead")
        self._reason_label = create_label(role="muted")
        self.editor = create_answer_editor(task_type)
        self.editor.submitted.connect(self._submit_editor)
        self.editor.confirmation_needed.connect(self.message_posted)
        add_shortcut(self._input_view, "Return", self._submit_editor)
        if task_type.accepts_input_selection:
            self._input_view.selectionChanged.connect(self._copy_selection)

        self._ranking_label = create_label(
            translate_text("Likeliest first, so the keys differ from row to row."), "small"
        )
        self._ranking_label.hide()
        self.option_grid = OptionGrid(self)
        self.option_grid.option_selected.connect(self.answer_submitted)
        buttons = [create_button(translate_text("Accept  (Enter)"), self._submit_editor, "primary")]
        if task_type.is_extractive:
            title = translate_text("It is not there  (Ctrl+Enter)")
            buttons.append(create_button(title, self.absent_answer_submitted.emit))
            add_shortcut(self, "Ctrl+Return", self.absent_answer_submitted.emit)
        if task_type.has_closed_label_set:
            answer_layout: QBoxLayout = create_row(self.editor, *buttons)
        else:
            answer_layout = create_column(self.editor, create_row(*buttons, STRETCH))
        labels = create_column(self._prediction_label, self._reason_label, spacing=0)
        # The input takes the spare height, so that the answers stay where they are from row to row.
        content = create_column(
            self._input_view, self._cells_label, labels, self._ranking_label, self.option_grid, answer_layout, STRETCH
        )
        content.setStretchFactor(self._input_view, 100)
        if self.editor.displays_input:
            self._input_view.hide()
            answer_layout.setStretchFactor(self.editor, 1)
            content.setStretchFactor(answer_layout, 100)
        self.setLayout(create_column(create_card(content)))

    def show_row(self, row: BatchRow, other_cells: Sequence[tuple[str, str]]) -> None:
        """Start on `row`, and take the focus. `other_cells` are (column name, text) pairs."""
        answer = row.human_label or (None if row.is_prediction_hidden else row.answer)
        self._is_prediction_hidden = row.is_prediction_hidden
        cell_texts = [f"{name}: {truncate_text(text, _MAX_CELL_CHARACTERS)}" for name, text in other_cells]
        self._input_view.setPlainText(row.input)
        set_optional_text(self._cells_label, truncate_text("  ·  ".join(cell_texts), _MAX_CELLS_CHARACTERS))
        set_plain_tool_tip(self._cells_label, "\n".join(cell_texts))
        set_optional_text(
            self._prediction_label, "" if self.editor.displays_prediction else _format_heading(row, answer)
        )
        self._reason_label.setText(_format_reason(row))
        set_style_property(
            self._reason_label, "role", "muted" if row.is_prediction_hidden or row.human_label else "warning"
        )
        self.editor.set_input(row.input)
        self.editor.reset_answer(answer)

    def set_options(self, options: Sequence[str], fixed_options: Sequence[str]) -> None:
        """Offer each of `options` as a whole answer, or as one label of it if an answer can have several.

        Any `fixed_options` replace them as whole answers, and the first of `options` are then only emphasized.
        """
        if self.task_type.is_multi_label:
            self.editor.set_suggestions(options)
        else:
            likely_options = () if self._is_prediction_hidden else options[:_EMPHASIZED_OPTION_COUNT]
            self.option_grid.set_options(fixed_options or options, likely_options)
            self._ranking_label.setVisible(bool(options) and not fixed_options)

    def _submit_editor(self) -> None:
        answer = self.editor.read_answer()
        if answer is not None:
            self.answer_submitted.emit(answer)

    def _copy_selection(self) -> None:
        if selected_text := self._input_view.textCursor().selection().toPlainText().strip():
            self.editor.set_answer(selected_text)


def _format_heading(row: BatchRow, answer: str | None) -> str:
    if not answer:
        return translate_text("What is the right answer?")
    text = translate_text("You said: {answer}") if row.human_label else translate_text("Tunewell says: {answer}")
    return text.format(answer=truncate_text(answer, _MAX_PREDICTION_CHARACTERS))


def _format_reason(row: BatchRow) -> str:
    if row.human_label is not None:
        return translate_text("You can change your answer.")
    if row.is_prediction_hidden:
        return translate_text("A spot check, drawn at random. Tunewell's answer is hidden until you give yours.")
    confidence = format_confidence(row.confidence)
    return f"{confidence}. {row.reason}" if confidence else row.reason
