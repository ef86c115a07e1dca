"""The table of train examples, with search, bulk edit and paste."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QApplication

from tunewell.datasets.example import Example
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import MenuEntry, create_button, create_label, create_menu_button, create_search_edit
from tunewell.gui.widgets.indicators import ElidedLabel
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_row
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.gui.workflows.examples import example_dialogs, import_dialogs
from tunewell.gui.workflows.examples.section import Section, add_shortcut
from tunewell.gui.workflows.examples.state import ExamplesState

_ANSWER_COLUMN_WIDTH = 240


class TableSection(Section):
    def __init__(self, state: ExamplesState) -> None:
        super().__init__(state)
        self._filter_inputs: set[str] | None = None
        self._visible_examples: list[Example] = []
        self._ranks: dict[str, int] = {}
        """The display order by input. An edit moves an example to the end of the train set, but not of the table."""

        self._search_edit = create_search_edit(translate_text("Find in the examples"))
        self._search_edit.textChanged.connect(self._apply_search)
        self._edit_button = create_button(translate_text("Edit…"), self._edit_selection, icon="pencil")
        self._remove_button = create_button(
            translate_text("Delete…"), self._remove_selection, "destructive", icon="trash"
        )
        add_button = create_menu_button(translate_text("Add"), self._list_add_entries, icon="plus")
        toolbar = create_row(self._search_edit, self._edit_button, self._remove_button, add_button)

        self._filter_label = ElidedLabel(role="strong")
        show_all_button = create_button(translate_text("Show all"), self.clear_filter, "link")
        self._filter_bar = create_frame(create_row(self._filter_label, show_all_button, STRETCH))
        self._filter_bar.hide()
        answer_header = translate_text("Label") if state.has_labels else translate_text("Answer")
        columns = {translate_text("Text"): STRETCH_WIDTH, answer_header: _ANSWER_COLUMN_WIDTH}
        self._table = LazyTableView(translate_text("Practice examples"), columns)
        self._table.connect_row_activated(lambda _: self._edit_selection())
        self._table.connect_selection_changed(self._update_buttons)
        add_shortcut(self._table, "Delete", self._remove_selection)
        add_shortcut(self._table, "F2", self._edit_selection)

        self._summary_label = create_label(role="muted")
        self._held_out_button = create_button(
            "", partial(example_dialogs.open_held_out_dialog, state, self.find_text), "link"
        )
        footer = create_row(self._summary_label, self._held_out_button)
        self.set_content(create_frame(create_column(toolbar, self._filter_bar, self._table, footer)))
        state.examples_changed.connect(self._update_table)
        self._update_table()

    def set_filter(self, description: str, examples: Collection[Example]) -> None:
        """List only the inputs of `examples`, also after their answers are edited."""
        self._filter_inputs = {example.input for example in examples}
        self._filter_label.setText(description)
        self._filter_bar.show()
        self._search_edit.clear()
        self._apply_search()
        self._table.setFocus()

    def clear_filter(self) -> None:
        self._filter_inputs = None
        self._filter_bar.hide()
        self._apply_search()

    def find_text(self, text: str) -> None:
        self.clear_filter()
        self._search_edit.setText(text)

    def focus_search(self) -> None:
        self._search_edit.setFocus()
        self._search_edit.selectAll()

    def paste_clipboard(self) -> None:
        """Paste answer cells over the selected rows. Cells that include the inputs are previewed as new examples."""
        self.context.try_action(partial(self._paste_text, QApplication.clipboard().text()))

    def _update_table(self) -> None:
        examples = self.state.examples.train_set.examples
        for example in examples:
            self._ranks.setdefault(example.input, len(self._ranks))
        search_text = self._search_edit.text().casefold()
        visible_examples = [
            example
            for example in examples
            if (self._filter_inputs is None or example.input in self._filter_inputs)
            and search_text in f"{example.input}\n{example.expected}".casefold()
        ]
        visible_examples.sort(key=lambda example: self._ranks[example.input])
        self._visible_examples = visible_examples
        task_type = self.state.record.draft.task.task_type

        def get_row(index: int) -> TableRow:
            example = visible_examples[index]
            if not task_type.field_names:
                return (example.input, example.expected)
            fields = task_type.split_editable_values(example.expected)
            return (example.input, "; ".join(f"{name}: {value}" for name, value in fields.items() if value))

        scroll_bar = self._table.verticalScrollBar()
        scroll_position = scroll_bar.value()
        self._table.set_row_source(len(visible_examples), get_row)
        scroll_bar.setValue(scroll_position)
        self._update_buttons()
        self._update_footer()

    def _update_footer(self) -> None:
        train_set = self.state.examples.train_set
        sentences = []
        if train_set.examples:
            summary = translate_text("Showing {visible:,} of {total:,} practice examples.")
            sentences.append(summary.format(visible=len(self._visible_examples), total=len(train_set.examples)))
        elif self.state.is_loaded:
            sentences.append(translate_text("There are no examples yet. Choose Add, or paste cells from Excel."))
        if train_set.notes:
            sentences.append(
                translate_text("Passages of reference notes: {count:,}.").format(count=len(train_set.notes))
            )
        self._summary_label.setText(" ".join(sentences))
        held_out_count = self.state.record.draft.held_out.count
        self._held_out_button.setText(
            translate_text("{count:,} more held out for testing…").format(count=held_out_count)
        )
        self._held_out_button.setHidden(held_out_count == 0)

    def _apply_search(self) -> None:
        self._table.clearSelection()
        self._table.scrollToTop()
        self._update_table()

    def _get_selection(self) -> list[Example]:
        return [self._visible_examples[index] for index in self._table.get_selected_indices()]

    def _update_buttons(self) -> None:
        has_selection = self._table.selectionModel().hasSelection()
        self._edit_button.setEnabled(has_selection)
        self._remove_button.setEnabled(has_selection)

    def _edit_selection(self) -> None:
        match self._get_selection():
            case [example]:
                example_dialogs.open_example_dialog(self.state, example)
            case [_, *_] as examples:
                example_dialogs.open_bulk_edit_dialog(self.state, examples)

    def _remove_selection(self) -> None:
        if examples := self._get_selection():
            example_dialogs.confirm_removal(self.state, examples)

    def _paste_text(self, text: str) -> None:
        inputs = [example.input for example in self._get_selection()]
        if examples := self.workspace.examples.parse_pasted_answers(self.state.record, text, inputs):
            self.state.editor.replace_examples(translate_text("paste answers"), (), examples)
        else:
            import_dialogs.open_examples_import(self.state, text)

    def _list_add_entries(self) -> list[MenuEntry]:
        state = self.state
        entries: list[MenuEntry] = [
            (translate_text("One example…"), partial(example_dialogs.open_example_dialog, state, None)),
            (translate_text("Cells copied from Excel…"), self._import_clipboard),
            (translate_text("A sheet of examples…"), partial(import_dialogs.open_examples_import, state)),
            (
                translate_text("A sheet of held-out examples…"),
                partial(import_dialogs.open_examples_import, state, is_held_out=True),
            ),
            (
                translate_text("Rows to label, from a sheet with no answers…"),
                partial(import_dialogs.open_pool_import, state),
            ),
            (
                translate_text("Reference notes, from a document…"),
                partial(import_dialogs.select_reference_notes, state),
            ),
        ]
        if state.examples.train_set.notes:
            remove_notes = self.guard_action(partial(import_dialogs.remove_reference_notes, state))
            entries.append((translate_text("Remove the reference notes"), remove_notes))
        return entries

    def _import_clipboard(self) -> None:
        import_dialogs.open_examples_import(self.state, QApplication.clipboard().text())
