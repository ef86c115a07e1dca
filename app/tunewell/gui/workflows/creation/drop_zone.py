"""The large drop zone that a workflow starts from."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_button
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.layouts import create_column, create_empty_state, create_frame
lazy from tunewell.application.table_preview import TableSource


def create_drop_zone(load_source: Callable[[TableSource], object], browse: Handler, paste: Handler) -> QWidget:
    content = create_empty_state(
        translate_text("Drop an Excel or CSV file here"),
        translate_text("Past rows with their right answers work best. No answers yet? Tunewell helps you label some."),
        create_button(translate_text("Choose a file…"), browse, "primary", icon="folder-open"),
        create_button(translate_text("Paste cells"), paste, icon="clipboard-paste"),
        icon="file-spreadsheet",
    )
    content.setContentsMargins(0, Spacing.XL, 0, Spacing.XL)
    drop_zone = create_frame(create_column(content), "drop_zone")
    accept_dropped_files(drop_zone, lambda paths: load_source(paths[0]))
    return drop_zone
