"""Rendering a chart to an image, in a light or a dark theme, from any thread."""

import importlib
import io
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

lazy import matplotlib
lazy from matplotlib import font_manager
lazy from matplotlib.axes import Axes
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg
lazy from matplotlib.figure import Figure

from tunewell.reports.label_layout import lay_out_labels
from tunewell.reports.marks import ChartMark, MarkRegion, locate_mark

_DOTS_PER_INCH = 96
_FONT_SIZE = 8.5
_BUNDLED_FONT_FAMILY = "DejaVu Sans"
_FALLBACK_FONT_FAMILIES = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei", "Droid Sans Fallback", "Noto Sans Arabic"),
    *("Noto Sans Devanagari", "Noto Sans Thai"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI", "Segoe UI"),
    *("PingFang SC", "Hiragino Sans GB", "Hiragino Sans", "Apple SD Gothic Neo", "Arial Unicode MS"),
)
"""Fonts of Linux, Windows and macOS for the scripts that the bundled font lacks."""
_render_lock = threading.Lock()
"""Serializes rendering, because matplotlib's settings and the warning filters are global."""


@dataclass(frozen=True)
class ChartTheme:
    """The colors of a chart.

    The series colors are distinguishable with any form of color blindness, and never carry a meaning alone.
    """

    background: str
    foreground: str
    grid: str
    baseline: str
    candidate: str
    warning: str


LIGHT_CHART_THEME = ChartTheme(
    background="#ffffff",
    foreground="#1f2933",
    grid="#e1e5ea",
    baseline="#8793a1",
    candidate="#0b6bcb",
    warning="#c2570c",
)
DARK_CHART_THEME = ChartTheme(
    background="#22262d",
    foreground="#e6e9ee",
    grid="#3a414b",
    baseline="#8f9bab",
    candidate="#5aa9f5",
    warning="#f59e52",
)


# A dataclass evaluates its annotations, which would import matplotlib. The value of an alias is evaluated lazily.
type DrawFunction = Callable[[Axes, ChartTheme], Sequence[ChartMark] | None]


@dataclass(frozen=True)
class RenderedChart:
    """A PNG image, and the region of each mark in it."""

    image_data: bytes
    regions: Sequence[MarkRegion]


@dataclass(frozen=True)
class Chart:
    """A chart that can be drawn at any size and in any theme.

    In each method, `size` is (width, height) in logical pixels, and `scale` is the device pixel ratio.
    """

    title: str
    description: str
    """What the chart shows, and how to read it."""
    draw: DrawFunction
    """Draws on the axes, and returns the marks, if there are any."""
    min_height: int = 0
    """In logical pixels, for a chart that has a row for each item."""

    def embed_title(self) -> Self:
        """Return a copy that draws its title, for use outside the window."""

        def draw_chart(axes: Axes, theme: ChartTheme) -> Sequence[ChartMark] | None:
            axes.figure.suptitle(self.title, fontweight="bold")
            return self.draw(axes, theme)

        return replace(self, draw=draw_chart)

    def render_image(
        self,
        theme: ChartTheme = LIGHT_CHART_THEME,
        size: tuple[int, int] = (560, 300),
        scale: float = 2,
        image_format: str = "png",
    ) -> bytes:
        """Return the encoded image."""
        with self.open_figure(theme, size, scale) as (figure, _):
            return _encode_figure(figure, image_format)

    def render_with_regions(self, theme: ChartTheme, size: tuple[int, int], scale: float) -> RenderedChart:
        with self.open_figure(theme, size, scale) as (figure, regions):
            return RenderedChart(_encode_figure(figure, "png"), regions)

    @contextmanager
    def open_figure(
        self, theme: ChartTheme, size: tuple[int, int], scale: float
    ) -> Iterator[tuple[Figure, list[MarkRegion]]]:
        """Yield the laid-out figure and the regions of its marks. No other thread can render within the block."""
        _import_matplotlib()
        width, height = size
        with _render_lock, matplotlib.rc_context(_build_style(theme)), warnings.catch_warnings():
            # A missing glyph or a cramped layout still gives a usable image.
            warnings.filterwarnings("ignore", "Glyph|constrained_layout")
            figure = Figure(
                figsize=(width / _DOTS_PER_INCH, max(height, self.min_height) / _DOTS_PER_INCH),
                dpi=_DOTS_PER_INCH * scale,
                facecolor=theme.background,
                layout="constrained",
            )
            FigureCanvasAgg(figure)
            axes = figure.add_subplot()
            marks = self.draw(axes, theme) or ()
            lay_out_labels(figure, axes)
            yield figure, [locate_mark(axes, mark) for mark in marks]


def _import_matplotlib() -> None:
    """Import eagerly. Resolving a lazy import holds the global import lock, which would block the GUI thread."""
    for module_name in ("matplotlib.figure", "matplotlib.backends.backend_agg"):
        importlib.import_module(module_name)


def _encode_figure(figure: Figure, image_format: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=image_format)
    return buffer.getvalue()


def _register_new_fonts() -> None:
    """Add the system fonts that were installed after matplotlib cached its font list, which it never refreshes."""
    manager = font_manager.fontManager
    font_count = len(manager.ttflist)
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):  # An unreadable or non-scalable font.
            manager.addfont(path)
    if len(manager.ttflist) > font_count:
        with suppress(OSError):
            font_manager.json_dump(manager, Path(matplotlib.get_cachedir(), f"fontlist-v{manager.__version__}.json"))


@cache
def _list_font_families() -> list[str]:
    _register_new_fonts()
    installed_families = set(font_manager.get_font_names())
    return [_BUNDLED_FONT_FAMILY, *(family for family in _FALLBACK_FONT_FAMILIES if family in installed_families)]


def _build_style(theme: ChartTheme) -> dict[Any, Any]:
    """Return matplotlib's settings for `theme`."""
    return {
        "font.family": _list_font_families(),
        "font.size": _FONT_SIZE,
        "text.color": theme.foreground,
        "text.parse_math": False,
        "axes.axisbelow": True,
        "axes.edgecolor": theme.grid,
        "axes.facecolor": theme.background,
        "axes.labelcolor": theme.foreground,
        "axes.spines.left": False,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "grid.color": theme.grid,
        "legend.frameon": False,
        "xtick.major.size": 0,
        "xtick.major.pad": 6,
        "xtick.color": theme.grid,
        "xtick.labelcolor": theme.foreground,
        "ytick.major.size": 0,
        "ytick.major.pad": 6,
        "ytick.color": theme.grid,
        "ytick.labelcolor": theme.foreground,
    }
