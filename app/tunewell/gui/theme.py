"""Applies the design tokens, as the palette of the application and the style sheet of each window."""

from dataclasses import replace
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from tunewell.core.resources import get_bundled_path
from tunewell.gui.design import COLORS_BY_THEME, FONT_SIZES, ThemeName, get_active_theme, set_active_theme
lazy from tunewell.reports.rendering import DARK_CHART_THEME, LIGHT_CHART_THEME, ChartTheme

_THEME_PROPERTY = "theme_name"
_ColorRole = QPalette.ColorRole
_TEXT_ROLES = (_ColorRole.WindowText, _ColorRole.Text, _ColorRole.ButtonText, _ColorRole.ToolTipText)
_PALETTE_ROLES_BY_COLOR = {
    "text": _TEXT_ROLES,
    "surface": (_ColorRole.Base, _ColorRole.Button, _ColorRole.ToolTipBase),
    "window": (_ColorRole.AlternateBase,),
    "accent": (_ColorRole.Highlight, _ColorRole.Link, _ColorRole.Accent),
    "accent_text": (_ColorRole.HighlightedText,),
    "muted_text": (_ColorRole.PlaceholderText,),
}


def get_chart_theme() -> ChartTheme:
    """Return the chart theme whose background is that of a card in the active theme."""
    colors = COLORS_BY_THEME[get_active_theme()]
    chart_theme = DARK_CHART_THEME if get_active_theme() == "dark" else LIGHT_CHART_THEME
    return replace(chart_theme, background=colors["surface"], foreground=colors["text"])


def apply_theme(preference: str) -> None:
    """Style the whole application. `preference` is "light", "dark" or "system"."""
    is_system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = preference == "dark" or (preference == "system" and is_system_dark)
    theme_name: ThemeName = "dark" if is_dark else "light"
    set_active_theme(theme_name)
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    previous_theme_name = application.property(_THEME_PROPERTY)
    if theme_name == previous_theme_name:
        return
    application.setProperty(_THEME_PROPERTY, theme_name)
    if previous_theme_name is None:
        application.setStyle("Fusion")
        font = application.font()
        font.setPixelSize(FONT_SIZES["body"])
        application.setFont(font)
    application.setPalette(_build_palette(COLORS_BY_THEME[theme_name]))
    for window in application.topLevelWidgets():
        if window.property(_THEME_PROPERTY):
            apply_style_sheet(window)


def apply_style_sheet(window: QWidget) -> None:
    """Style the parentless `window` and its descendants, now and after each change of the theme.

    A style sheet on the application would restyle a new widget each time that one of its ancestors gets a parent.
    """
    window.setProperty(_THEME_PROPERTY, get_active_theme())
    window.setStyleSheet(_build_style_sheet(get_active_theme()))


def _build_palette(colors: dict[str, str]) -> QPalette:
    palette = QPalette(QColor(colors["surface"]), QColor(colors["window"]))
    for color_name, roles in _PALETTE_ROLES_BY_COLOR.items():
        for role in roles:
            palette.setColor(role, QColor(colors[color_name]))
    for role in _TEXT_ROLES:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colors["disabled_text"]))
    return palette


@cache
def _build_style_sheet(theme_name: ThemeName) -> str:
    style_sheet = get_bundled_path("resources", "window.qss").read_text(encoding="utf-8")
    variables = {
        **COLORS_BY_THEME[theme_name],
        **{f"{name}_font": f"{size}px" for name, size in FONT_SIZES.items()},
        "icons": get_bundled_path("resources", "icons").as_posix(),
        "theme": theme_name,
    }
    for name, value in variables.items():
        style_sheet = style_sheet.replace(f"@{name}@", value)
    return style_sheet
