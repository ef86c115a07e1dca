"""The dialog for a data update that would lower the accuracy."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial

from tunewell.datasets.example import Example
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_button, create_label
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.layouts import STRETCH, create_banner, create_row
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.gui.workflows.learning.label_selector import LabelSelector
from tunewell.learning.data_update import DataUpdate

type RevisionHandler = Callable[[Sequence[Example], Sequence[str]], object]
"""Takes the corrected examples and the excluded inputs."""

_DIALOG_SIZE = (860, 580)
_LABEL_COLUMN_WIDTH = 150
_DECISION_COLUMN_WIDTH = 200


class _Decision(Enum):
    EXCLUDE = auto()
    KEEP = auto()
    USE_SUGGESTION = auto()


class HarmfulUpdateDialog(Dialog):
    """Lists the suspects of `update`. Each is excluded unless the user keeps it or corrects its label."""

    def __init__(
        self, context: AppContext, workflow_id: str, update: DataUpdate, on_revise: RevisionHandler, on_accept: Handler
    ) -> None:
        columns = {
            translate_text("Text"): STRETCH_WIDTH,
            translate_text("Labelled as"): _LABEL_COLUMN_WIDTH,
            translate_text("Looks like"): _LABEL_COLUMN_WIDTH,
            translate_text("What to do"): _DECISION_COLUMN_WIDTH,
        }
        table = LazyTableView(translate_text("Likely culprits"), columns)
        buttons = {
            _Decision.USE_SUGGESTION: create_button(translate_text("Use the likely label")),
            _Decision.KEEP: create_button(translate_text("Keep as labelled")),
            _Decision.EXCLUDE: create_button(translate_text("Leave out")),
        }
        other_label_button = create_button(translate_text("Choose a label…"))
        advice = translate_text(
            "These rows are the likely culprits. Select any that you want to fix or keep. The rest are left out."
        )
        no_suspects_advice = translate_text("No single row stands out. Check your latest corrections or your sheet.")
        details = (
            [create_label(advice), table, create_row(*buttons.values(), other_label_button, STRETCH)]
            if update.suspects
            else [create_label(no_suspects_advice)]
        )
        title = translate_text("Learning from these rows could make it worse")
        super().__init__(context.window, title, create_banner(update.harm_reason, role="warning"), *details)
        self._context = context
        self._workflow_id = workflow_id
        self._table = table
        self._suspects = update.suspects
        self._labels: list[str | None] = [None] * len(update.suspects)
        """The label with which each suspect is learned, or None if it is excluded."""

        self.add_action_button(translate_text("Learn from all of them anyway"), on_accept, "destructive")
        if update.suspects:
            self.add_action_button(
                translate_text("Check again with these choices"), partial(self._submit_revision, on_revise)
            )
            for decision, button in buttons.items():
                button.clicked.connect(partial(self._apply_decision, decision))
            other_label_button.clicked.connect(self._select_other_label)
            table.set_row_source(len(self._suspects), self._get_row)
            table.selectAll()
            self.resize(*_DIALOG_SIZE)

    def _get_row(self, index: int) -> TableRow:
        suspect = self._suspects[index]
        label = self._labels[index]
        if label is None:
            decision = translate_text("Leave out")
        elif label == suspect.expected:
            decision = translate_text("Keep as labelled")
        else:
            decision = translate_text("Change to {label}").format(label=label)
        return (suspect.input, suspect.expected, suspect.suggested, decision)

    def _apply_decision(self, decision: _Decision) -> None:
        for index in self._table.get_selected_indices():
            suspect = self._suspects[index]
            labels = {_Decision.KEEP: suspect.expected, _Decision.USE_SUGGESTION: suspect.suggested}
            self._labels[index] = labels.get(decision)
        self._table.viewport().update()

    def _select_other_label(self) -> None:
        labels = [info.label for info in self._context.workspace.labels.list_labels(self._workflow_id)]
        selector = LabelSelector(translate_text("Label"), labels)

        def apply_label() -> None:
            label = selector.read_label()
            for index in self._table.get_selected_indices():
                self._labels[index] = label
            self._table.viewport().update()

        dialog = Dialog(self, translate_text("Choose a label for the selected rows"), selector)
        dialog.add_action_button(translate_text("Use this label"), apply_label)
        dialog.open()

    def _submit_revision(self, on_revise: RevisionHandler) -> None:
        corrections = []
        excluded_inputs = []
        for suspect, label in zip(self._suspects, self._labels, strict=True):
            if label is None:
                excluded_inputs.append(suspect.input)
            elif label != suspect.expected:
                corrections.append(Example(input=suspect.input, expected=label))
        on_revise(corrections, excluded_inputs)
