"""Dialogs that edit, delete and reveal examples."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from tunewell.datasets.example import Example
from tunewell.gui.job_keys import build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label, create_line_edit, create_text_edit
from tunewell.gui.widgets.dialogs import Dialog, ask_confirmation
from tunewell.gui.widgets.inputs import NumberInput
from tunewell.gui.widgets.layouts import FormRow, create_form
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.gui.workflows.learning.label_selector import LabelSelector

_EXAMPLE_DIALOG_WIDTH = 680
_INPUT_LINE_COUNT = 5


class _AnswerFields:
    """A label selector for a closed label set, and otherwise one line edit for each output column."""

    def __init__(self, state: ExamplesState, answer: str) -> None:
        self._task_type = state.record.draft.task.task_type
        self.widgets: list[QWidget] = []
        self._getters: list[Callable[[], str]] = []
        if state.has_labels:
            selector = LabelSelector(translate_text("Label"), state.list_label_names(), answer)
            self.widgets.append(selector)
            self._getters.append(selector.currentText)
            return
        for name, value in self._task_type.split_editable_values(answer).items():
            line_edit = create_line_edit(name if self._task_type.field_names else translate_text("Answer"), value)
            self.widgets.append(line_edit)
            self._getters.append(line_edit.text)

    def list_form_rows(self) -> list[FormRow]:
        return [(widget.accessibleName(), widget) for widget in self.widgets]

    def read_values(self) -> list[str]:
        return [get_text().strip() for get_text in self._getters]

    def read_answer(self) -> str:
        return self._task_type.join_columns(self.read_values())

    def merge_answer(self, answer: str) -> str:
        """Return `answer` with the value of each field that is not empty."""
        old_values = self._task_type.split_editable_values(answer).values()
        return self._task_type.join_columns(
            [new or old for new, old in zip(self.read_values(), old_values, strict=True)]
        )


def open_example_dialog(state: ExamplesState, original: Example | None) -> None:
    """Open the editor for the train example `original`, or for a new example if it is None."""
    input_edit = create_text_edit(
        translate_text("Text"), original.input if original else "", line_count=_INPUT_LINE_COUNT
    )
    fields = _AnswerFields(state, original.expected if original else "")

    def save_example() -> None:
        example = Example(input=input_edit.toPlainText().strip(), expected=fields.read_answer())
        if original is None:
            state.editor.replace_examples(translate_text("add an example"), (), [example])
        elif example != original:
            state.editor.replace_examples(translate_text("edit an example"), [original], [example])

    title = translate_text("Edit an example") if original else translate_text("Add an example")
    form = create_form((input_edit.accessibleName(), input_edit), *fields.list_form_rows())
    dialog = Dialog(state.context.window, title, form, min_width=_EXAMPLE_DIALOG_WIDTH)
    dialog.add_action_button(translate_text("Save"), save_example)
    (fields.widgets[0] if original else input_edit).setFocus()
    dialog.open()


def open_bulk_edit_dialog(state: ExamplesState, examples: Sequence[Example]) -> None:
    fields = _AnswerFields(state, "")

    def save_answers() -> None:
        edited_examples = [example.copy_with(expected=fields.merge_answer(example.expected)) for example in examples]
        if edited_examples != list(examples):
            title = translate_text("edit {count:,} examples").format(count=len(examples))
            state.editor.replace_examples(title, (), edited_examples)

    title = translate_text("Give {count:,} examples the same answer").format(count=len(examples))
    hint = create_label(translate_text("What you leave empty stays as it is."), "muted")
    dialog = Dialog(state.context.window, title, create_form(*fields.list_form_rows()), hint)
    dialog.add_action_button(translate_text("Save"), save_answers)
    fields.widgets[0].setFocus()
    dialog.open()


def confirm_removal(state: ExamplesState, examples: Sequence[Example]) -> None:
    if len(examples) == 1:
        title = translate_text("Delete this example?")
    else:
        title = translate_text("Delete {count:,} examples?").format(count=len(examples))
    text = translate_text(
        "The text is deleted from every version, and the one in use carries on without it. "
        "Until you close Tunewell, Undo brings it back as a new example."
    )
    remove_examples = partial(state.editor.replace_examples, translate_text("delete examples"), examples, ())
    ask_confirmation(state.context.window, title, text, translate_text("Delete"), remove_examples, "destructive")


def open_held_out_dialog(state: ExamplesState, on_revealed: Callable[[str], object]) -> None:
    """Describe the held-out set, and offer to move one example to the train set. `on_revealed` gets its input."""
    held_out = state.record.draft.held_out
    number_input = NumberInput(translate_text("Held-out example"), 1, minimum=1, maximum=held_out.count)

    def start_reveal() -> None:
        index = int(number_input.value()) - 1
        state.context.start_job(
            build_workflow_key(state.workflow_id),
            translate_text("Moving the example to practice"),
            lambda _: state.workspace.examples.reveal_held_out_example(state.workflow_id, index),
            lambda example: on_revealed(example.input),
        )

    purpose = translate_text(
        "{count:,} examples from {source} are held out. Tunewell never learns from them, so they give an honest "
        "test of each version."
    ).format(count=held_out.count, source=held_out.source)
    warning = translate_text(
        "You can open one. It then cannot test anything, so it becomes a practice example. This cannot be undone."
    )
    form = create_form((translate_text("Number"), number_input))
    dialog = Dialog(
        state.context.window, translate_text("Held-out examples"), create_label(purpose), create_label(warning), form
    )
    dialog.add_action_button(translate_text("Open it, and move it to practice"), start_reveal, "destructive")
    dialog.open()
