"""The editor of entity mentions: the highlighted input, and a list of mentions for each label."""

from collections.abc import Sequence
from functools import partial
from itertools import batched

from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QPushButton

from tunewell.core.formatting import truncate_text
from tunewell.datasets.example import Example
from tunewell.gui.design import ICON_SIZE
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label, create_line_edit
from tunewell.gui.widgets.layouts import create_column, create_grid, create_row
from tunewell.gui.widgets.span_view import SpanView
from tunewell.gui.workflows.answer_editors import AnswerEditor
from tunewell.parsing.entity_mentions import Mention, locate_mentions
from tunewell.tasks.base import TaskType

_MIN_VIEW_HEIGHT = 72
_MAX_LABEL_CHARACTERS = 16
_MAX_SINGLE_COLUMN_LABEL_COUNT = 3


class MentionEditor(AnswerEditor):
    """A label's button marks the selected text, with its other occurrences. Its list can also be typed."""

    displays_prediction = True
    displays_input = True

    def __init__(self, task_type: TaskType) -> None:
        super().__init__(task_type)
        self._text = ""
        self._mentions: list[Mention] = []
        self._view = SpanView(translate_text("Text"))
        self._view.setMinimumHeight(_MIN_VIEW_HEIGHT)
        self._view.set_labels(task_type.field_names)
        self._view.span_clicked.connect(self._select_span)
        self._view.selectionChanged.connect(self._update_buttons)
        self._line_edits = {label: create_line_edit(label) for label in task_type.field_names}
        self._label_buttons = {label: self._create_label_button(label) for label in task_type.field_names}
        for label, line_edit in self._line_edits.items():
            line_edit.textChanged.connect(partial(self._apply_typed_list, label))
            self._connect_return_key(line_edit)
        self._remove_button = create_button(translate_text("Not a name"), partial(self._mark_selection, None), icon="x")
        hint = create_label(translate_text("Select a name in the text, then choose its kind."), "small")
        column_count = 1 if len(self._line_edits) <= _MAX_SINGLE_COLUMN_LABEL_COUNT else 2
        grid = create_grid(
            [widget for label in labels for widget in (self._label_buttons[label], self._line_edits[label])]
            for labels in batched(task_type.field_names, column_count, strict=False)
        )
        toolbar = create_row(hint, self._remove_button)
        toolbar.setStretch(0, 1)
        self.setLayout(create_column(self._view, toolbar, grid))

    def _create_label_button(self, label: str) -> QPushButton:
        button = create_button(truncate_text(label, _MAX_LABEL_CHARACTERS), partial(self._mark_selection, label))
        button.setAccessibleName(translate_text("Mark as {label}").format(label=label))
        return button

    def set_input(self, text: str) -> None:
        self._text = text
        self._view.set_text(text)

    def reset_answer(self, prediction: str | None) -> None:
        for label, button in self._label_buttons.items():
            swatch = QPixmap(ICON_SIZE, ICON_SIZE)
            swatch.fill(self._view.get_label_color(label))
            button.setIcon(QIcon(swatch))
        self.set_answer(prediction or "")
        next(iter(self._line_edits.values())).setFocus()

    def set_answer(self, answer: str) -> None:
        self._show_mentions(self._task_type.decode_target(answer) or ())

    def read_answer(self) -> str | None:
        answer = self._task_type.encode_target(tuple(self._mentions))
        if not self._text:
            return answer
        if problem := self._task_type.validate_example(Example(input=self._text, expected=answer)):
            self.confirmation_needed.emit(translate_text("This cannot be saved: {problem}.").format(problem=problem))
            return None
        located = self._locate_mentions()
        located_keys = {mention.key for mention in located}
        # A typed mention inside a longer one has no span of its own.
        nested = [Mention(mention.label, mention.text) for mention in self._mentions if mention.key not in located_keys]
        return self._task_type.encode_target((*located, *nested))

    def _locate_mentions(self) -> list[Mention]:
        spans = locate_mentions(self._text, self._mentions)
        return [Mention(label, self._text[start:end], start) for start, end, label in spans]

    def _show_mentions(self, mentions: Sequence[Mention]) -> None:
        self._mentions = list(mentions)
        for label, cell in self._task_type.split_columns(self._task_type.encode_target(tuple(mentions))).items():
            self._line_edits[label].blockSignals(True)
            self._line_edits[label].setText(cell)
            self._line_edits[label].blockSignals(False)
        self._view.set_spans(locate_mentions(self._text, self._mentions))
        self._update_buttons()

    def _apply_typed_list(self, label: str, cell: str) -> None:
        """Replace the mentions of `label`. One that is still listed keeps its offsets."""
        answer = self._task_type.join_columns([cell if name == label else "" for name in self._line_edits])
        typed = {mention.key: mention for mention in self._task_type.decode_target(answer) or ()}
        retained = [mention for mention in self._mentions if mention.label != label or mention.key in typed]
        retained_keys = {mention.key for mention in retained}
        self._mentions = retained + [mention for key, mention in typed.items() if key not in retained_keys]
        self._view.set_spans(locate_mentions(self._text, self._mentions))

    def _select_span(self, index: int) -> None:
        start, end, _ = locate_mentions(self._text, self._mentions)[index]
        self._view.select_range(start, end)

    def _update_buttons(self) -> None:
        self._remove_button.setEnabled(self._view.get_selected_range() is not None)

    def _mark_selection(self, label: str | None) -> None:
        """Remove the mentions that overlap the selection, and add it under `label` unless that is None."""
        selected_range = self._view.get_selected_range()
        if selected_range is None:
            self.confirmation_needed.emit(translate_text("Select a name in the text first."))
            return
        start, end = selected_range
        spans = locate_mentions(self._text, self._mentions)
        self._mentions = [
            Mention(span_label, self._text[span_start:span_end], span_start)
            for span_start, span_end, span_label in spans
            if span_end <= start or end <= span_start
        ]
        if label is not None:
            self._mentions += [Mention(label, self._text[start:end], start), Mention(label, self._text[start:end])]
        self._view.select_range(end, end)
        self._show_mentions(self._locate_mentions())
        self._line_edits[label or self._task_type.field_names[0]].setFocus()
