"""Dialogs that add, rename, describe, merge, split and retire labels."""

from collections.abc import Sequence
from functools import partial

from tunewell.core.errors import InvalidInputError
from tunewell.datasets.example import Example
from tunewell.datasets.label_spelling import normalize_label
from tunewell.gui.design import Spacing
from tunewell.gui.job_keys import build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label, create_line_edit, create_text_edit
from tunewell.gui.widgets.dialogs import Dialog, ask_confirmation
from tunewell.gui.widgets.layouts import create_column, create_equal_width_row, create_form
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView
from tunewell.gui.workflows.examples.editor import EditResult
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.gui.workflows.learning.label_selector import LabelSelector, require_label
from tunewell.learning.groups import Group

_SPLIT_DIALOG_SIZE = (860, 540)


def open_label_dialog(state: ExamplesState, label: str | None) -> None:
    """Edit the name and the description of `label`, or of a new label if it is None."""
    old_description = next((info.description for info in state.examples.labels if info.label == label), "")
    name_edit = create_line_edit(translate_text("Name"), label or "")
    description_edit = create_text_edit(translate_text("Description"), old_description)
    description_edit.setPlaceholderText(translate_text("What belongs under this label? You can leave this empty."))

    def save_label() -> None:
        name = require_label(name_edit.text())
        _raise_if_label_exists(state, name, label)
        description = description_edit.toPlainText().strip()
        if label is not None and name != label:
            _submit_rename(state, translate_text("rename “{label}”").format(label=label), [label], name)
        if label is None or description != old_description:
            title = translate_text("describe “{label}”") if label else translate_text("add the label “{label}”")
            describe_label = partial(state.workspace.labels.describe_label, state.workflow_id, name, description)
            state.editor.submit_dataset_edit(title.format(label=name), describe_label)

    if label is None:
        title = translate_text("Add a label")
        hint = translate_text("Tunewell starts to give a new label once it has learned from one example of it.")
    else:
        title = translate_text("Rename or describe a label")
        hint = translate_text("A new name takes effect at once, in earlier results and counts too.")
    form = create_form(*((edit.accessibleName(), edit) for edit in (name_edit, description_edit)))
    dialog = Dialog(state.context.window, title, form, create_label(hint, "muted"))
    dialog.add_action_button(translate_text("Save"), save_label)
    name_edit.setFocus()
    dialog.open()


def open_merge_dialog(state: ExamplesState, labels: Sequence[str]) -> None:
    """Merge `labels` into a label that the user selects, which may be one of them or a new one."""
    options = [name for name in state.list_label_names() if [name] != list(labels)]
    selector = LabelSelector(translate_text("Merge into"), options, labels[0] if len(labels) > 1 else "")

    def merge_labels() -> None:
        target = selector.read_label()
        sources = [label for label in labels if label != target]
        _submit_rename(state, translate_text("merge into “{label}”").format(label=target), sources, target)

    text = translate_text("Every example of {labels} gets the label below, and so do earlier results and counts.")
    form = create_form((selector.accessibleName(), selector))
    label = create_label(text.format(labels=_quote_labels(labels)))
    dialog = Dialog(state.context.window, translate_text("Merge labels"), label, form)
    dialog.add_action_button(translate_text("Merge"), merge_labels)
    selector.setFocus()
    dialog.open()


def confirm_retirement(state: ExamplesState, labels: Sequence[str]) -> None:
    actor = state.context.actor

    def retire_labels() -> None:
        for label in labels:
            state.workspace.labels.retire_label(state.workflow_id, label, actor)

    quoted_labels = _quote_labels(labels)
    text = translate_text(
        "Its practice examples ({count:,}) are removed, and so are its held-out ones. Tunewell stops giving it once "
        "you apply your changes. To keep the examples, merge it into another label instead."
    ).format(count=sum(info.count for info in state.examples.labels if info.label in labels))
    edit_title = translate_text("retire {labels}").format(labels=quoted_labels)
    ask_confirmation(
        state.context.window,
        translate_text("Retire {labels}?").format(labels=quoted_labels),
        text,
        translate_text("Retire"),
        partial(state.editor.submit_dataset_edit, edit_title, retire_labels),
        "destructive",
    )


def confirm_split(state: ExamplesState, label: str) -> None:
    def start_proposal() -> None:
        state.editor.validate_change()
        state.context.start_job(
            build_workflow_key(state.workflow_id),
            translate_text("Dividing the examples into two groups"),
            partial(state.workspace.labels.propose_split, state.workflow_id, label),
            partial(_open_split_dialog, state, label),
        )

    text = translate_text(
        "Tunewell divides its examples into two groups, which you then check and name. "
        "Any held-out examples of this label first become practice examples, and that cannot be undone."
    )
    title = translate_text("Split “{label}” in two?").format(label=label)
    ask_confirmation(state.context.window, title, text, translate_text("Show the groups"), start_proposal)


def _open_split_dialog(state: ExamplesState, label: str, groups: Sequence[Group]) -> None:
    name_edits = []
    columns = []
    for number, group in enumerate(groups, start=1):
        name_edit = create_line_edit(translate_text("Name of group {number}").format(number=number), group.name)
        header = translate_text("Examples: {count:,}").format(count=len(group.inputs))
        table = LazyTableView(
            translate_text("Examples of group {number}").format(number=number), {header: STRETCH_WIDTH}
        )
        table.set_rows([(text,) for text in group.inputs])
        keywords = translate_text("Typical words: {words}").format(words=", ".join(group.keywords))
        name_edits.append(name_edit)
        columns.append(create_column(name_edit, table, create_label(keywords, "muted")))

    def split_label() -> None:
        examples = [
            Example(input=text, expected=require_label(name_edit.text()))
            for group, name_edit in zip(groups, name_edits, strict=True)
            for text in group.inputs
        ]
        state.editor.replace_examples(translate_text("split “{label}”").format(label=label), (), examples)

    hint = create_label(translate_text("Name each group. You can move single examples afterwards, with Edit."))
    title = translate_text("Split “{label}”").format(label=label)
    dialog = Dialog(state.context.window, title, hint, create_equal_width_row(*columns, spacing=Spacing.L))
    dialog.add_action_button(translate_text("Split"), split_label)
    dialog.resize(*_SPLIT_DIALOG_SIZE)
    dialog.open()


def _submit_rename(state: ExamplesState, title: str, old_labels: Sequence[str], new_label: str) -> None:
    state.editor.validate_change()
    labels = state.workspace.labels
    actor = state.context.actor

    def rename_labels() -> EditResult:
        renames = [labels.rename_label(state.workflow_id, label, new_label, actor) for label in old_labels]

        def undo_renames() -> None:
            for rename in reversed(renames):
                labels.undo_rename(rename, actor)

        return EditResult(undo_renames)

    state.editor.submit_edit(title, rename_labels)


def _raise_if_label_exists(state: ExamplesState, name: str, edited_label: str | None) -> None:
    """Prevent a rename from merging two labels without the user's knowledge."""
    for label in state.list_label_names():
        if label != edited_label and normalize_label(label) == normalize_label(name):
            raise InvalidInputError(f"The label {label!r} exists.", code="label_name_in_use", label=label)


def _quote_labels(labels: Sequence[str]) -> str:
    return ", ".join(f"“{label}”" for label in labels)
