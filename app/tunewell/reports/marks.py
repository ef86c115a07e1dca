"""The parts of a chart that respond to the pointer and the keyboard."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

lazy from matplotlib.axes import Axes
lazy from matplotlib.patches import Rectangle


@dataclass(frozen=True)
class ChartMark:
    """A point, or a rectangle of `width` by `height`, centered at (`x`, `y`) in data coordinates."""

    x: float
    y: float
    text: str
    """The plain text of its tool tip."""
    key: object = None
    """The value that is emitted when it is activated. None if it cannot be activated."""
    width: float = 0
    height: float = 0


@dataclass(frozen=True)
class MarkRegion:
    """The bounds of `mark`, as fractions of the image size, measured from the top left corner."""

    mark: ChartMark
    left: float
    top: float
    right: float
    bottom: float


def build_bar_marks(
    bars: Iterable[Rectangle], texts: Sequence[str], keys: Sequence[object] | None = None
) -> list[ChartMark]:
    """Return one mark for each of `bars`, which is the result of `Axes.bar` or `Axes.barh`."""
    marks = []
    for bar, text, key in zip(bars, texts, keys or [None] * len(texts), strict=True):
        x, y = bar.get_center()
        marks.append(ChartMark(float(x), float(y), text, key, bar.get_width(), bar.get_height()))
    return marks


def locate_mark(axes: Axes, mark: ChartMark) -> MarkRegion:
    """Return the region of `mark`. The layout of the figure must be final."""
    transform = axes.transData + axes.figure.transFigure.inverted()
    corners = [(mark.x + sign * mark.width / 2, mark.y + sign * mark.height / 2) for sign in (-1, 1)]
    (first_x, first_y), (second_x, second_y) = transform.transform(corners).tolist()
    return MarkRegion(
        mark,
        left=min(first_x, second_x),
        top=1 - max(first_y, second_y),
        right=max(first_x, second_x),
        bottom=1 - min(first_y, second_y),
    )
