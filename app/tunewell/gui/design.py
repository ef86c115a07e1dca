"""Design tokens: spacing, type sizes, and the colors of the light and the dark theme."""

from typing import Final, Literal

from PySide6.QtGui import QColor

type ThemeName = Literal["light", "dark"]


class Spacing:
    """Gaps and margins, in logical pixels."""

    XS: Final = 4
    S: Final = 8
    M: Final = 12
    L: Final = 16
    XL: Final = 24


ICON_SIZE = 16
LARGE_ICON_SIZE = 36
HIGHLIGHT_COLOR_COUNT = 6
"""The number of `highlight_N` colors, which are backgrounds of spans of text."""

FONT_SIZES = {"small": 12, "body": 13, "heading": 14, "lead": 16, "title": 21, "metric": 26}
"""In logical pixels, which unlike points have the same size on every platform."""

COLORS_BY_THEME: dict[ThemeName, dict[str, str]] = {
    "light": {
        "sidebar": "#f1f2f5",
        "window": "#fbfbfc",
        "surface": "#ffffff",
        "hover": "#eceef2",
        "pressed": "#e0e3e9",
        "divider": "#e4e6eb",
        "border": "#d0d4dc",
        "control_border": "#8a919e",
        "text": "#1c2027",
        "muted_text": "#575f6d",
        "disabled_text": "#959ca8",
        "accent": "#0a63c2",
        "accent_hover": "#0853a3",
        "accent_text": "#ffffff",
        "accent_background": "#e6f0fc",
        "success": "#15703c",
        "success_background": "#e4f5ea",
        "warning": "#8f4e00",
        "warning_background": "#fdf2dc",
        "error": "#bb2430",
        "error_background": "#fdebec",
        "highlight_0": "#c9e0fb",
        "highlight_1": "#fbe3a6",
        "highlight_2": "#c3ebcf",
        "highlight_3": "#f8d0e2",
        "highlight_4": "#ddd3f8",
        "highlight_5": "#bdeaec",
    },
    "dark": {
        "sidebar": "#111317",
        "window": "#191b20",
        "surface": "#21242b",
        "hover": "#2a2e36",
        "pressed": "#333842",
        "divider": "#2f333c",
        "border": "#424854",
        "control_border": "#6c7482",
        "text": "#e8eaee",
        "muted_text": "#a6aebb",
        "disabled_text": "#6c7482",
        "accent": "#6ab0f7",
        "accent_hover": "#8cc3fa",
        "accent_text": "#0c1521",
        "accent_background": "#1c3049",
        "success": "#62cf8e",
        "success_background": "#183425",
        "warning": "#f2b55c",
        "warning_background": "#3b2e17",
        "error": "#ff8f94",
        "error_background": "#432125",
        "highlight_0": "#234a78",
        "highlight_1": "#5e4813",
        "highlight_2": "#1f5435",
        "highlight_3": "#672a48",
        "highlight_4": "#473780",
        "highlight_5": "#17525a",
    },
}

_active_theme: ThemeName = "light"


def get_active_theme() -> ThemeName:
    return _active_theme


def set_active_theme(theme_name: ThemeName) -> None:
    """Select the theme that `get_color` reads. `theme.apply_theme` calls this."""
    global _active_theme
    _active_theme = theme_name


def get_color(name: str) -> QColor:
    """Return the color token `name` of the active theme. Call it when painting, because the theme can change."""
    return QColor(COLORS_BY_THEME[_active_theme][name])
