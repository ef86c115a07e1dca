"""Labeling one row at a time, with one key for each of the likeliest labels."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy
from shiboken6 import isValid

from tunewell.core.errors import TunewellError
from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job
from tunewell.gui.design import Spacing
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_label,
    create_text_edit,
    escape_mnemonics,
    set_plain_tool_tip,
    set_style_property,
)
from tunewell.gui.widgets.layouts import create_column, create_frame, create_row
from tunewell.gui.workflows.editor_registry import create_answer_editor
from tunewell.gui.workflows.examples.section import Section, add_shortcut
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.learning.pool_service import SelectedRow

_BATCH_SIZE = 10
_PREFETCH_THRESHOLD = 3
_KEY_COUNT = 9
_MAX_SUGGESTION_COUNT = 6
_CHOICE_COLUMN_COUNT = 3
_MAX_CHOICE_CHARACTERS = 30
_MAX_FEEDBACK_CHARACTERS = 50
_MAX_MATCHED_INPUT_HEIGHT = 76


class RowLabelingSection(Section):
    """With at most 9 labels, each keeps its number key. With more, the keys follow the suggestions for the row."""

    labels_changed = Signal()

    def __init__(self, state: ExamplesState) -> None:
        super().__init__(state)
        self._queue: list[SelectedRow] = []
        """The first row is displayed."""
        self._skipped_inputs: list[str] = []
        self._labeled_inputs: set[str] = set()
        self._known_labels: Sequence[str] = ()
        self._choices: Sequence[str] = ()
        task_type = state.record.draft.task.task_type

        self._input_view = create_text_edit(
            translate_text("Row to label"), line_count=None, role="lead", read_only=True
        )
        if task_type.uses_catalog:  # The candidates need the height more than the input does.
            self._input_view.setMaximumHeight(_MAX_MATCHED_INPUT_HEIGHT)
        self._hint_label = create_label(role="muted")
        self._feedback_label = create_label(role="muted")
        self._editor = create_answer_editor(task_type)
        self._editor.attach_workflow(self.context, state.workflow_id)
        self._editor.submitted.connect(self._submit_editor)
        self._editor.confirmation_needed.connect(self._feedback_label.setText)
        add_shortcut(self._input_view, "Return", self._submit_editor)
        if task_type.accepts_input_selection:
            self._input_view.selectionChanged.connect(self._copy_selection)

        choice_grid = QGridLayout()
        choice_grid.setSpacing(Spacing.S)
        self._choice_buttons: list[QPushButton] = []
        self._choice_shortcuts = []
        for index in range(_KEY_COUNT if state.has_labels else 0):
            submit_choice = partial(self._submit_choice, index)
            button = create_button("", submit_choice)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            choice_grid.addWidget(button, *divmod(index, _CHOICE_COLUMN_COUNT))
            choice_grid.setColumnStretch(index % _CHOICE_COLUMN_COUNT, 1)
            self._choice_buttons.append(button)
            self._choice_shortcuts.append(add_shortcut(self, str(index + 1), submit_choice))
            self._choice_shortcuts[-1].setAutoRepeat(False)

        buttons = [create_button(translate_text("Save  (Enter)"), self._submit_editor)]
        if task_type.is_extractive:
            buttons.append(create_button(translate_text("It is not there  (Ctrl+Enter)"), self._submit_absent_answer))
            add_shortcut(self, "Ctrl+Return", self._submit_absent_answer)
        buttons.append(create_button(translate_text("Skip  (Page Down)"), self._skip_row))
        add_shortcut(self, "PgDown", self._skip_row)
        button_row = create_row(*buttons, self._feedback_label)
        layout = create_column(self._input_view, self._hint_label, choice_grid, self._editor, button_row)
        if self._editor.displays_input:
            self._input_view.hide()
            layout.setStretchFactor(self._editor, 1)
        self.set_content(create_frame(layout))
        state.examples_changed.connect(self._fetch_rows)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._queue.clear()  # Its rows may have been labeled by group.
            self._labeled_inputs.clear()
            self._fetch_rows()

    def _fetch_rows(self) -> None:
        if not self.isVisible():
            return
        if not self._queue:
            text = translate_text("It picks the rows that it would learn most from.")
            self.show_placeholder(translate_text("Choosing rows…"), text, icon="clock")
        excluded_inputs = [*self._skipped_inputs, *(selected.row.input for selected in self._queue)]
        record = self.state.record
        has_labels = self.state.has_labels

        def select_rows(job: Job) -> tuple[list[SelectedRow], list[str]]:
            rows = self.workspace.labeling.select_next_rows(record.id, _BATCH_SIZE, job, excluded_inputs)
            current_record = self.workspace.workflow_service.get_workflow(record.id)
            labels = self.workspace.review_service.list_known_answers(current_record)
            if has_labels:
                labels += [info.label for info in self.workspace.labels.list_labels(record.id)]
            return rows, sorted(set(labels), key=str.casefold)

        self.context.start_query(self, "rows", select_rows, lambda result: self._add_rows(*result), self._show_error)

    def _show_error(self, error: BaseException) -> None:
        retry_button = create_button(translate_text("Try again"), self._fetch_rows)
        title = translate_text("No rows could be chosen")
        self.show_placeholder(title, format_user_message(error), retry_button, icon="triangle-alert")

    def _add_rows(self, rows: Sequence[SelectedRow], labels: Sequence[str]) -> None:
        was_empty = not self._queue
        handled_inputs = {*self._labeled_inputs, *self._skipped_inputs, *(entry.row.input for entry in self._queue)}
        if len(self._queue) < _BATCH_SIZE:
            self._queue += [selected for selected in rows if selected.row.input not in handled_inputs]
        self._set_known_labels(labels)
        if not self._queue:
            self._show_end()
        elif was_empty:
            self._show_current_row()
        else:
            self.show_content()
            self._update_choices()

    def _set_known_labels(self, labels: Sequence[str]) -> None:
        # A new label goes last, so that no number key changes its meaning.
        kept_labels = [label for label in self._known_labels if label in labels]
        self._known_labels = list(dict.fromkeys([*kept_labels, *labels]))
        self._editor.set_known_answers(sorted(labels, key=str.casefold))

    def _show_end(self) -> None:
        text = translate_text("Choose Learn, below, to use your labels.")
        if self._skipped_inputs:
            button = create_button(translate_text("Go through the skipped rows"), self._restore_skipped_rows)
            self.show_placeholder(translate_text("Only skipped rows are left"), text, button, icon="circle-check")
        else:
            self.show_placeholder(translate_text("Every row is labelled"), text, icon="circle-check")

    def _restore_skipped_rows(self) -> None:
        self._skipped_inputs.clear()
        self._fetch_rows()

    def _show_current_row(self) -> None:
        selected = self._queue[0]
        self.show_content()
        self._input_view.setPlainText(selected.row.input)
        if selected.is_blind:
            hint = translate_text("Picked at random to test Tunewell, so it makes no suggestion.")
        elif selected.suggestions:
            hint = translate_text("Press a number, or Enter for the highlighted suggestion. Or type another label.")
        else:
            hint = translate_text("What is the right answer for this row?")
        self._hint_label.setText(hint)
        self._update_choices()
        self._editor.set_input(selected.row.input)
        self._editor.reset_answer(next(iter(selected.suggestions), None))

    def _update_choices(self) -> None:
        suggestions = self._queue[0].suggestions
        has_fixed_keys = len(self._known_labels) <= _KEY_COUNT
        self._choices = self._known_labels if has_fixed_keys else suggestions[:_MAX_SUGGESTION_COUNT]
        for index, (button, shortcut) in enumerate(zip(self._choice_buttons, self._choice_shortcuts, strict=True)):
            is_used = index < len(self._choices)
            button.setVisible(is_used)
            shortcut.setEnabled(is_used)
            if is_used:
                label = self._choices[index]
                is_suggested = label in suggestions[:1]
                text = f"{index + 1}  {truncate_text(label, _MAX_CHOICE_CHARACTERS)}{'  ↵' if is_suggested else ''}"
                button.setText(escape_mnemonics(text))
                set_plain_tool_tip(button, label)
                set_style_property(button, "role", "primary" if is_suggested else "")

    def _copy_selection(self) -> None:
        if selected_text := self._input_view.textCursor().selection().toPlainText().strip():
            self._editor.set_answer(selected_text)

    def _submit_choice(self, index: int) -> None:
        self._submit_label(self._choices[index])

    def _submit_editor(self) -> None:
        if (label := self._editor.read_answer()) is not None:
            self._submit_label(label)

    def _submit_absent_answer(self) -> None:
        self._submit_label(self.workspace.review_service.get_absent_answer(self.state.record))

    def _submit_label(self, label: str) -> None:
        if not self._queue:
            return
        selected = self._queue[0]
        try:
            self._apply_label(selected, label)
        except TunewellError as error:
            self._feedback_label.setText(format_user_message(error))
            return
        title = translate_text("label a row as “{label}”").format(label=truncate_text(label, _MAX_FEEDBACK_CHARACTERS))
        self.context.record_edit(
            title, partial(self._clear_label, selected), partial(self._apply_label, selected, label)
        )

    def _apply_label(self, selected: SelectedRow, label: str) -> None:
        self.workspace.labeling.label_rows([selected.row], label)
        if not isValid(self):  # The undo stack outlives this widget.
            return
        self._labeled_inputs.add(selected.row.input)
        if self.state.has_labels:
            self._set_known_labels(list(dict.fromkeys([*self._known_labels, label])))
        elif (task_type := self.state.record.draft.task.task_type).is_multi_label:
            self._set_known_labels(list(dict.fromkeys([*self._known_labels, *(task_type.decode_target(label) or ())])))
        feedback = translate_text("Saved as “{label}”. Ctrl+Z takes it back.")
        self._feedback_label.setText(feedback.format(label=truncate_text(label, _MAX_FEEDBACK_CHARACTERS)))
        self._advance_queue(selected)
        self.labels_changed.emit()

    def _clear_label(self, selected: SelectedRow) -> None:
        self.workspace.labeling.clear_labels([selected.row])
        if not isValid(self):
            return
        self._labeled_inputs.discard(selected.row.input)
        self._queue.insert(0, selected)
        self._feedback_label.setText(translate_text("Taken back."))
        self._show_current_row()
        self.labels_changed.emit()

    def _skip_row(self) -> None:
        if self._queue:
            self._skipped_inputs.append(self._queue[0].row.input)
            self._feedback_label.setText(translate_text("Skipped."))
            self._advance_queue(self._queue[0])

    def _advance_queue(self, handled_row: SelectedRow) -> None:
        self._queue = [selected for selected in self._queue if selected.row.input != handled_row.row.input]
        if self._queue:
            self._show_current_row()
        is_fetching = self.context.is_query_running(self, "rows")
        if not self._queue or (len(self._queue) <= _PREFETCH_THRESHOLD and not is_fetching):
            self._fetch_rows()
