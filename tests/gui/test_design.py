import re

import pytest
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QTableView

from tunewell.gui.design import COLORS_BY_THEME, get_color
from tunewell.gui.icons import load_icon
from tunewell.gui.theme import apply_style_sheet, apply_theme
from tunewell.gui.widgets.controls import create_button, create_checkbox, create_line_edit
from tunewell.gui.widgets.layouts import create_column, create_frame
from tunewell.gui.widgets.table_view import LazyTableView

MIN_TEXT_CONTRAST = 4.5
MIN_CONTROL_CONTRAST = 3
TONES = ("accent", "success", "warning", "error")
SURFACES = ("sidebar", "window", "surface", "hover", *(f"{tone}_background" for tone in TONES))
CONTRAST_REQUIREMENTS = [
    *((color, surface, MIN_TEXT_CONTRAST) for color in ("text", "muted_text", *TONES) for surface in SURFACES),
    *((color, "pressed", MIN_TEXT_CONTRAST) for color in ("text", "muted_text")),
    *(("accent_text", surface, MIN_TEXT_CONTRAST) for surface in ("accent", "accent_hover")),
    *(("control_border", surface, MIN_CONTROL_CONTRAST) for surface in ("window", "surface")),
]


def compute_luminance(color):
    channels = QColor(color).getRgbF()[:3]
    red, green, blue = (value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def compute_contrast(first_color, second_color):
    darker, lighter = sorted(map(compute_luminance, (first_color, second_color)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme_name", COLORS_BY_THEME)
def test_contrast_meets_wcag_aa(theme_name):
    assert compute_contrast("#000000", "#ffffff") == pytest.approx(21)
    colors = COLORS_BY_THEME[theme_name]
    failures = [
        (foreground, background)
        for foreground, background, min_ratio in CONTRAST_REQUIREMENTS
        if compute_contrast(colors[foreground], colors[background]) < min_ratio
    ]
    assert failures == []


def test_icons_and_the_style_sheet_follow_the_theme(qtbot):
    window = create_frame(create_column())
    qtbot.addWidget(window)
    apply_style_sheet(window)
    icon = load_icon("minus", "accent")
    for theme_name in ("dark", "light"):
        apply_theme(theme_name)
        assert icon.pixmap(48).toImage().pixelColor(24, 24) == get_color("accent")
        assert get_color("accent").name() == COLORS_BY_THEME[theme_name]["accent"]
        assert get_color("accent").name() in window.styleSheet()
        assert not re.search(r"@\w+@", window.styleSheet())
    with pytest.raises(LookupError, match="no-such-icon"):
        load_icon("no-such-icon")


def test_focus_changes_the_appearance_of_every_control(qtbot):
    apply_theme("light")
    buttons = [create_button("Go", role=role) for role in ("", "primary", "destructive", "flat", "link", "disclosure")]
    controls = [*buttons, create_checkbox("On"), create_line_edit("Name"), LazyTableView("Rows", {"Text": 80})]
    frame = create_frame(create_column(*controls))
    apply_style_sheet(frame)
    qtbot.addWidget(frame)
    with qtbot.waitActive(frame):
        frame.show()
        frame.activateWindow()
    for control in controls:
        frame.setFocus()
        unfocused_image = control.grab().toImage()
        control.setFocus()
        assert control.grab().toImage() != unfocused_image, control.property("role")


def test_table_copies_a_range_as_tab_separated_text(qtbot):
    table = LazyTableView("Rows", {"Id": 50, "Text": 50, "Label": 50})
    qtbot.addWidget(table)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
    table.set_row_source(100_000, lambda index: (index, "two\nlines" if index == 1 else "x" * 400, "🌱"))
    selection = QItemSelection(table.model().index(1, 1), table.model().index(2, 2))
    table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
    qtbot.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == f'"two\nlines"\t🌱\n{"x" * 400}\t🌱'

    table.set_row_source(100_000, lambda index: (index, "text", "billing"))
    table.selectAll()
    table.copy()
    qtbot.waitUntil(lambda: QApplication.clipboard().text().endswith("\n99999\ttext\tbilling"))
    assert QApplication.clipboard().text().count("\n") == 99_999
