"""Importing a table that is dropped, selected or pasted, with a preview in which the user selects its columns."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QWidget

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_count, truncate_text
from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    add_menu_action,
    attach_menu,
    create_button,
    create_checkbox,
    create_label,
    create_text_edit,
    escape_mnemonics,
    set_optional_text,
)
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.file_dialogs import select_input_file
from tunewell.gui.widgets.indicators import IconView
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_row
lazy from tunewell.application.table_preview import ImportedTable, TableSource, import_table
lazy from tunewell.formats.tables.reader import READABLE_EXTENSIONS
lazy from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView
lazy from tunewell.versioning.creation import format_skipped_rows

_MAX_COLUMN_NAMES_CHARACTERS = 20
_ANNOTATED_COLUMN_WIDTH = 280
_PLAIN_COLUMN_WIDTH = 130
_MAX_COLUMNS_FOR_STRETCH = 5
_COMPACT_PREVIEW_HEIGHT = 190
_MAX_TITLE_CHARACTERS = 36
_MAX_NOTE_COUNT = 500
_MAX_NOTES_LABEL_CHARACTERS = 600


class TableDropTarget(QWidget):
    """A widget that accepts a table by drag and drop, from a file dialog or from the clipboard."""

    def __init__(self) -> None:
        super().__init__()
        accept_dropped_files(self, lambda paths: self.load_source(paths[0]))

    def load_source(self, source: TableSource) -> None:
        raise NotImplementedError

    def browse_for_file(self) -> None:
        if path := select_input_file(self, translate_text("Choose a sheet"), READABLE_EXTENSIONS):
            self.load_source(path)

    def paste_clipboard(self) -> None:
        self.load_source(QApplication.clipboard().text())


class TableImportPanel(TableDropTarget):
    """Reads and previews a table. `table_changed` is emitted when `imported_table` is replaced."""

    table_changed = Signal()
    import_failed = Signal(str)
    """Carries the message for the user."""

    def __init__(
        self,
        context: AppContext,
        known_input_columns: Sequence[str] = (),
        *,
        has_answers: bool = True,
        allows_unlabeled: bool = False,
        allows_empty_answers: bool = False,
        is_compact: bool = False,
    ) -> None:
        """Without `has_answers`, only input columns are selected. `allows_unlabeled` makes answers optional.

        With `is_compact`, the panel is a card, and the rows are collapsed unless the columns are in doubt.
        """
        super().__init__()
        self._context = context
        self._import_table = partial(import_table, known_input_columns=known_input_columns, has_answers=has_answers)
        self._allows_unlabeled = allows_unlabeled
        self._allows_empty_answers = allows_empty_answers
        self._last_answer_indices: tuple[int, ...] = ()
        self._rows_section: DetailsSection | None = None
        self.imported_table: ImportedTable | None = None

        self._status_label = create_label(self._format_status())
        source_row = create_row(
            IconView("file-spreadsheet"),
            self._status_label,
            create_button(translate_text("Choose a file…"), self.browse_for_file, "flat", icon="folder-open"),
            create_button(translate_text("Paste"), self.paste_clipboard, "flat", icon="clipboard-paste"),
        )
        self._error_label = create_label(role="error")
        self._error_label.hide()
        self._details = self._create_details(is_compact=is_compact)
        self._details.hide()
        if not has_answers:
            self._answers_button.hide()
        if not allows_unlabeled:
            self._unlabeled_checkbox.hide()
        if is_compact:
            card = create_frame(create_column(source_row, self._error_label, self._details), "card")
            layout = create_column(card)
        else:
            layout = create_column(create_frame(source_row, "drop_zone"), self._error_label, self._details, STRETCH)
            layout.setStretchFactor(self._details, 100)
        self.setLayout(layout)

    @property
    def is_loading(self) -> bool:
        return self._context.is_query_running(self, "table")

    def load_source(self, source: TableSource) -> None:
        self._last_answer_indices = ()
        self._start_import(partial(self._import_table, source))

    def set_allows_empty_answers(self, allows_empty_answers: bool) -> None:
        """Set whether an empty answer cell is an answer. A table that was read otherwise is read again."""
        self._allows_empty_answers = allows_empty_answers
        imported_table = self.imported_table
        if imported_table and imported_table.allows_empty_answers != allows_empty_answers and not self.is_loading:
            self._start_import(lambda: imported_table)

    def select_catalog_answers(self, catalog_path: Path) -> None:
        if self.imported_table is not None:
            self._start_import(partial(self.imported_table.select_catalog_answers, catalog_path))

    def clear_table(self) -> None:
        self.imported_table = None
        self._status_label.setText(self._format_status())
        self._error_label.hide()
        self._details.hide()
        self.table_changed.emit()

    def show_table(self, imported_table: ImportedTable) -> None:
        self.imported_table = imported_table
        table = imported_table.table
        columns = imported_table.columns
        self._last_answer_indices = columns.answers or self._last_answer_indices
        self._status_label.setText(self._format_status())
        error = None if self._allows_unlabeled and imported_table.lacks_answer_column else imported_table.column_error
        set_optional_text(self._error_label, format_user_message(error) if error else "")
        if error and self._rows_section:
            self._rows_section.set_expanded(True)

        self._unlabeled_checkbox.setChecked(not columns.answers)
        self._details.show()
        self._sheet_selector.set_options([(name, name) for name in table.sheets], table.sheet)
        self._sheet_selector.setVisible(len(table.sheets) > 1)
        self._header_checkbox.setChecked(table.has_header)
        self._inputs_button.setText(_format_column_button(translate_text("Input: {names}"), imported_table.input_names))
        self._answers_button.setText(
            _format_column_button(translate_text("Answer: {names}"), imported_table.answer_names)
        )
        self._preview.set_columns(_build_preview_columns(imported_table))
        self._preview.set_rows(table.get_data_rows())
        notes = _list_notes(imported_table)
        notes_text = "\n".join(notes[:_MAX_NOTE_COUNT])
        needs_scrolling = len(notes_text) > _MAX_NOTES_LABEL_CHARACTERS
        set_optional_text(self._notes_label, "" if needs_scrolling else notes_text)
        self._notes_view.setPlainText(notes_text)
        self._notes_view.setVisible(needs_scrolling)
        if self._rows_section:
            title = translate_text("See the rows, and {notes}") if notes else translate_text("See the rows")
            self._rows_section.set_title(title.format(notes=format_count(len(notes), "note")))
        self.table_changed.emit()

    def _create_details(self, *, is_compact: bool) -> QWidget:
        self._sheet_selector = ValueComboBox(
            translate_text("Sheet"), on_select=lambda: self._reload_table(has_header=None)
        )
        self._inputs_button = self._create_column_button(is_answer=False)
        self._answers_button = self._create_column_button(is_answer=True)
        self._header_checkbox = create_checkbox(
            translate_text("The first row names the columns"),
            on_click=lambda: self._reload_table(has_header=self._header_checkbox.isChecked()),
        )
        self._preview = LazyTableView(translate_text("Preview"), {})
        self._notes_label = create_label(role="muted")
        self._notes_view = create_text_edit(translate_text("Notes"), line_count=5, read_only=True)
        self._unlabeled_checkbox = create_checkbox(
            translate_text("I have no answers yet"), on_click=self._toggle_unlabeled
        )
        toolbar = create_row(
            self._sheet_selector, self._inputs_button, self._answers_button, self._unlabeled_checkbox, STRETCH
        )
        rows = create_frame(create_column(self._preview, self._header_checkbox, self._notes_label, self._notes_view))
        if not is_compact:
            return create_frame(create_column(toolbar, rows))
        self._preview.setFixedHeight(_COMPACT_PREVIEW_HEIGHT)
        self._rows_section = DetailsSection(translate_text("See the rows"), rows)
        return create_frame(create_column(toolbar, self._rows_section, spacing=Spacing.XS))

    def _toggle_unlabeled(self) -> None:
        """Deselect the answer columns, or select the previous ones again."""
        imported_table = self.imported_table
        if imported_table is None:
            return
        columns = imported_table.columns
        answers = () if columns.answers else tuple(sorted(set(self._last_answer_indices) - set(columns.inputs)))
        if answers or columns.answers:
            self._start_import(partial(imported_table.select_columns, columns.copy_with(answers=answers)))
        else:
            self._unlabeled_checkbox.setChecked(True)
            set_optional_text(self._error_label, translate_text("Under Answer, pick the column with your answers."))

    def _format_status(self) -> str:
        if self.imported_table is None:
            return translate_text("Drop an Excel or CSV file here.")
        title = truncate_text(self.imported_table.title, _MAX_TITLE_CHARACTERS)
        return f"{title}: {_format_row_counts(self.imported_table)}"

    def _create_column_button(self, *, is_answer: bool) -> QPushButton:
        """Create the menu button that selects the answer columns, or the input columns."""

        def populate_menu(menu: QMenu) -> None:
            imported_table = self.imported_table
            if imported_table is None:
                return
            selected_indices = imported_table.columns.answers if is_answer else imported_table.columns.inputs
            for index, name in enumerate(imported_table.table.columns):
                toggle_column = partial(imported_table.toggle_column, index, is_answer=is_answer)
                action = add_menu_action(menu, escape_mnemonics(name), partial(self._start_import, toggle_column))
                action.setCheckable(True)
                action.setChecked(index in selected_indices)

        button = create_button("")
        button.setAccessibleName(translate_text("Answer columns") if is_answer else translate_text("Input columns"))
        attach_menu(button, populate_menu)
        return button

    def _reload_table(self, *, has_header: bool | None) -> None:
        """Read the selected sheet of the same source. If `has_header` is None, the header row is detected."""
        if self.imported_table is None:
            return
        self._last_answer_indices = ()
        source = self.imported_table.source
        sheet_name = self._sheet_selector.currentData()
        self._start_import(partial(self._import_table, source, sheet_name=sheet_name, has_header=has_header))

    def _start_import(self, read_table: Callable[[], ImportedTable]) -> None:
        def read_examples(_: Job) -> ImportedTable:
            table = read_table()
            if table.allows_empty_answers == self._allows_empty_answers:
                return table
            return table.reload_examples(allows_empty_answers=self._allows_empty_answers)

        self._status_label.setText(translate_text("Reading…"))
        self._context.start_query(self, "table", read_examples, self.show_table, self._show_error)

    def _show_error(self, error: BaseException) -> None:
        self._status_label.setText(self._format_status())
        set_optional_text(self._error_label, format_user_message(error))
        self.import_failed.emit(self._error_label.text())


def open_table_import_dialog(
    context: AppContext,
    title: str,
    action_text: str,
    panel: TableImportPanel,
    action: Callable[[ImportedTable], object],
    *extra_widgets: QWidget,
) -> None:
    """Open a dialog around `panel`, whose `action_text` button passes the imported table to `action`."""

    def submit_table() -> None:
        imported_table = panel.imported_table
        if imported_table is None or not imported_table.columns.inputs:
            raise InvalidInputError("No table with an input column is selected.", code="input_column_not_selected")
        action(imported_table)

    dialog = Dialog(context.window, title, panel, *extra_widgets, min_width=800)
    dialog.add_action_button(action_text, submit_table)
    dialog.resize(860, 560)
    dialog.open()


def _format_row_counts(imported_table: ImportedTable) -> str:
    loaded_examples = imported_table.loaded_examples
    if loaded_examples is None:
        return format_count(len(imported_table.table.get_data_rows()), "row")
    examples = format_count(len(loaded_examples.examples), "example")
    if not loaded_examples.skipped:
        return examples
    return translate_text("{examples}, {count:,} left out").format(
        examples=examples, count=len(loaded_examples.skipped)
    )


def _format_column_button(template: str, column_names: Sequence[str]) -> str:
    names = ", ".join(column_names) or translate_text("none yet")
    return escape_mnemonics(template.format(names=truncate_text(names, _MAX_COLUMN_NAMES_CHARACTERS)))


def _build_preview_columns(imported_table: ImportedTable) -> dict[str, int]:
    """Return the width of each column by its header, which is annotated with the column's role."""
    table = imported_table.table
    column_widths = {}
    for index, name in enumerate(table.columns):
        is_input = index in imported_table.columns.inputs
        annotation = ""
        if index in imported_table.columns.answers:
            annotation = translate_text("  (answer)")
        elif is_input:
            annotation = translate_text("  (input)")
        if index in table.hidden_columns:
            annotation += translate_text("  (hidden)")

        if is_input and len(table.columns) <= _MAX_COLUMNS_FOR_STRETCH:
            width = STRETCH_WIDTH
        else:
            width = _ANNOTATED_COLUMN_WIDTH if annotation else _PLAIN_COLUMN_WIDTH
        column_widths[name + annotation] = width
    return column_widths


def _list_notes(imported_table: ImportedTable) -> Sequence[str]:
    loaded_examples = imported_table.loaded_examples
    if loaded_examples is None:
        return imported_table.table.notes
    return [*loaded_examples.notes, *format_skipped_rows(loaded_examples)]
