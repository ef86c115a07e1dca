"""The card in which the user supplies the catalog of a matching task."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tunewell.core.formatting import truncate_text
from tunewell.datasets.catalog import CatalogHeader
from tunewell.formats.tables.reader import READABLE_EXTENSIONS
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.file_dialogs import select_input_file
from tunewell.gui.widgets.indicators import IconView
from tunewell.gui.widgets.layouts import create_column, create_frame, create_row

_MAX_NAME_CHARACTERS = 40


class CatalogPanel(QWidget):
    """`path_changed` is emitted when `path` is set. The owner reads the file, and calls `show_header`."""

    path_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        self._status_label = create_label()
        self._remove_button = create_button(translate_text("Remove it"), lambda: self.set_path(None), "flat")
        select_button = create_button(
            translate_text("Choose a catalogue…"), self._browse_for_file, "flat", icon="folder-open"
        )
        row = create_row(IconView("book-open"), self._status_label, self._remove_button, select_button)
        card = create_frame(row, "card")
        accept_dropped_files(card, lambda paths: self.set_path(paths[0]))
        self.setLayout(create_column(card))
        self.show_header(None)

    def set_path(self, path: Path | None) -> None:
        self.path = path
        self.show_header(None)
        self.path_changed.emit()

    def show_header(self, header: CatalogHeader | None) -> None:
        text = translate_text("Are the answers ids from a catalogue or another list of yours? Drop that list here.")
        if header is not None:
            text = translate_text("{file_name}: {count:,} entries, with their ids in “{column}”").format(
                file_name=truncate_text(header.source, _MAX_NAME_CHARACTERS),
                count=header.entry_count,
                column=truncate_text(header.columns[header.id_index], _MAX_NAME_CHARACTERS),
            )
        elif self.path is not None:
            text = truncate_text(self.path.name, _MAX_NAME_CHARACTERS)
        self._status_label.setText(text)
        self._remove_button.setHidden(self.path is None)

    def _browse_for_file(self) -> None:
        if path := select_input_file(self, translate_text("Choose a catalogue"), READABLE_EXTENSIONS):
            self.set_path(path)
