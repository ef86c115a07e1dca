"""Examples whose label is probably wrong, each of which is resolved with one key."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QTableView

from tunewell.core.formatting import truncate_text
from tunewell.datasets.example import Example
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label, create_text_edit, escape_mnemonics
from tunewell.gui.widgets.indicators import ElidedLabel
from tunewell.gui.widgets.layouts import STRETCH, create_card, create_column, create_frame, create_row
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.gui.workflows.examples import example_dialogs
from tunewell.gui.workflows.examples.editor import EditResult
from tunewell.gui.workflows.examples.section import Section, add_shortcut
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.learning.label_noise import Suspect

_LABEL_COLUMN_WIDTH = 160
_STATUS_COLUMN_WIDTH = 130
_MAX_BUTTON_LABEL_CHARACTERS = 24


class SuspectsSection(Section):
    """The list is not replaced while the user works through it, so that a key press never lands on another row."""

    def __init__(self, state: ExamplesState) -> None:
        super().__init__(state)
        self._suspects: Sequence[Suspect] = ()
        self._is_list_pinned = False
        self._includes_weak_suspects = False
        self._kept_examples: set[Example] = set()
        self._labels_by_input: dict[str, set[str]] = {}

        columns = {
            translate_text("Text"): STRETCH_WIDTH,
            translate_text("Labelled as"): _LABEL_COLUMN_WIDTH,
            translate_text("Looks like"): _LABEL_COLUMN_WIDTH,
            translate_text("Status"): _STATUS_COLUMN_WIDTH,
        }
        self._table = LazyTableView(translate_text("Likely wrong labels"), columns)
        self._table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self._table.connect_selection_changed(self._show_selected_suspect)
        self._input_view = create_text_edit(translate_text("Selected example"), line_count=2, read_only=True)
        self._reason_label = ElidedLabel(role="muted")
        self._fix_button = self._create_key_button("1", "", self._use_suggestion)
        self._keep_button = self._create_key_button("2", "", self._keep_label)
        edit_button = self._create_key_button("3", translate_text("3  Another label…"), self._edit_example)
        delete_button = self._create_key_button("Delete", translate_text("Delete…"), self._delete_example)
        delete_button.setProperty("role", "destructive")
        self._fix_button.setProperty("role", "primary")
        buttons = create_row(self._fix_button, self._keep_button, edit_button, STRETCH, delete_button)
        hint = translate_text("The likeliest mistakes come first. Press 1 to change the label, or 2 to keep it.")
        self._scope_button = create_button(translate_text("Hide slight doubts"), self._toggle_scope, "link")
        header = create_row(create_label(hint), self._scope_button)
        header.setStretch(0, 1)
        layout = create_column(header, self._table, create_card(self._input_view, self._reason_label, buttons))
        layout.setStretchFactor(self._table, 1)
        self.set_content(create_frame(layout))
        state.examples_changed.connect(self._update_statuses)
        state.analysis_changed.connect(self._show_analysis)
        self._update_statuses()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._is_list_pinned = False
            self._show_analysis()
            self._table.setFocus()

    def _create_key_button(self, keys: str, text: str, action: Callable[[Suspect], bool]) -> QPushButton:
        """Create a button that has the shortcut `keys`. `action` returns whether to select the next row."""

        def run_action() -> None:
            for index in self._table.get_selected_indices():
                self._is_list_pinned = True
                if action(self._suspects[index]):
                    self._table.selectRow(min(index + 1, len(self._suspects) - 1))

        handler = self.guard_action(run_action)
        add_shortcut(self, keys, handler).setAutoRepeat(False)
        return create_button(text, handler)

    def _toggle_scope(self) -> None:
        self._includes_weak_suspects = not self._includes_weak_suspects
        self._is_list_pinned = False
        self._show_analysis()

    def _show_analysis(self) -> None:
        if self._is_list_pinned:
            return
        if self.state.analysis is None:
            self.show_analysis_placeholder()
            return
        analysis = self.state.analysis.analysis
        self._suspects = analysis.suspects if self._includes_weak_suspects else analysis.likely_wrong
        self._table.set_row_source(len(self._suspects), self._get_row)
        weak_count = len(analysis.suspects) - len(analysis.likely_wrong)
        expand_text = translate_text("Also show slight doubts ({count:,})").format(count=weak_count)
        self._scope_button.setText(
            translate_text("Hide slight doubts") if self._includes_weak_suspects else expand_text
        )
        self._scope_button.setAccessibleName(self._scope_button.text())
        self._scope_button.setVisible(weak_count > 0)
        if not self._suspects and weak_count:
            text = translate_text("Tunewell has slight doubts about some. They may be wrong, or just hard.")
            button = create_button(expand_text, self._toggle_scope)
            self.show_placeholder(translate_text("No label is clearly wrong"), text, button, icon="circle-check")
            return
        if not self._suspects:
            text = translate_text("Every example agrees with the examples that resemble it, or you have kept it.")
            self.show_placeholder(translate_text("No label looks wrong"), text, icon="circle-check")
            return
        self.show_content()
        self._table.selectRow(0)
        self._show_selected_suspect()
        if self.isVisible():
            self._table.setFocus()

    def _update_statuses(self) -> None:
        self._labels_by_input = {}
        for example in self.state.examples.train_set.examples:
            self._labels_by_input.setdefault(example.input, set()).add(example.expected)
        self._table.viewport().update()

    def _get_row(self, index: int) -> TableRow:
        suspect = self._suspects[index]
        return (suspect.input, suspect.expected, suspect.suggested, self._format_status(suspect))

    def _format_status(self, suspect: Suspect) -> str:
        labels = self._labels_by_input.get(suspect.input)
        if labels is None:
            return translate_text("✓ Deleted")
        if suspect.expected not in labels:
            return translate_text("✓ Changed")
        if _to_example(suspect) in self._kept_examples:
            return translate_text("✓ Kept")
        return translate_text("Copies disagree") if suspect.is_conflict else translate_text("To check")

    def _show_selected_suspect(self) -> None:
        for index in self._table.get_selected_indices():
            suspect = self._suspects[index]
            self._input_view.setPlainText(suspect.input)
            self._reason_label.setText(self._format_reason(suspect))
            for button, text, label in (
                (self._fix_button, translate_text("1  Change to “{label}”"), suspect.suggested),
                (self._keep_button, translate_text("2  Keep “{label}”"), suspect.expected),
            ):
                button.setText(escape_mnemonics(text.format(label=truncate_text(label, _MAX_BUTTON_LABEL_CHARACTERS))))

    def _format_reason(self, suspect: Suspect) -> str:
        if suspect.is_conflict:
            train_set = self.state.examples.train_set
            pairs = list(zip(train_set.examples, train_set.groups, strict=True))
            group_ids = {group_id for example, group_id in pairs if example.input == suspect.input}
            for example, group_id in pairs:
                if group_id in group_ids and example.expected != suspect.expected:
                    text = translate_text("A near-copy is labelled “{label}”: {text}")
                    return text.format(label=example.expected, text=example.input)
        text = translate_text("Examples like it are labelled “{label}”.")
        return text.format(label=suspect.suggested)

    def _use_suggestion(self, suspect: Suspect) -> bool:
        title = translate_text("change a label to “{label}”").format(label=suspect.suggested)
        self.state.editor.replace_examples(title, (), [Example(input=suspect.input, expected=suspect.suggested)])
        return True

    def _keep_label(self, suspect: Suspect) -> bool:
        example = _to_example(suspect)
        title = translate_text("keep the label “{label}”").format(label=suspect.expected)
        if self._labels_by_input.get(suspect.input) != {suspect.expected}:
            # This reverts an earlier fix, or removes the same input with another label.
            self.state.editor.replace_examples(title, (), [example])
        keep_label = partial(self.workspace.labels.keep_label, self.state.workflow_id, example.input, example.expected)
        kept_examples = self._kept_examples

        def revert_edit() -> None:
            keep_label(is_kept=False)
            kept_examples.discard(example)

        def apply_edit() -> EditResult:
            keep_label()
            kept_examples.add(example)
            return EditResult(revert_edit)

        self.state.editor.submit_edit(title, apply_edit)
        return True

    def _edit_example(self, suspect: Suspect) -> bool:
        example_dialogs.open_example_dialog(self.state, _to_example(suspect))
        return False

    def _delete_example(self, suspect: Suspect) -> bool:
        example_dialogs.confirm_removal(self.state, [_to_example(suspect)])
        return False


def _to_example(suspect: Suspect) -> Example:
    return Example(input=suspect.input, expected=suspect.expected)
