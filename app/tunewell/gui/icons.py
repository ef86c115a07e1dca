"""Lucide icons, drawn in a color of the theme that is active when they are painted."""

from functools import cache

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap, QPixmapCache
from PySide6.QtSvg import QSvgRenderer
lazy from lucide import lucide_icon

from tunewell.gui.design import get_color


class _ThemedIconEngine(QIconEngine):
    def __init__(self, icon_name: str, color_name: str) -> None:
        super().__init__()
        self._icon_name = icon_name
        self._color_name = color_name

    def clone(self) -> QIconEngine:
        return _ThemedIconEngine(self._icon_name, self._color_name)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        side = min(rect.width(), rect.height())
        square = QRect(0, 0, side, side)
        square.moveCenter(rect.center())
        painter.drawPixmap(square, self.pixmap(square.size() * painter.device().devicePixelRatioF(), mode, state))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        color = get_color("disabled_text" if mode == QIcon.Mode.Disabled else self._color_name).name()
        cache_key = f"lucide {self._icon_name} {color} {size.width()} {size.height()}"
        pixmap = QPixmap()
        if not QPixmapCache.find(cache_key, pixmap):
            pixmap = _render_svg(lucide_icon(self._icon_name).replace("currentColor", color), size)
            QPixmapCache.insert(cache_key, pixmap)
        return pixmap


def _render_svg(svg: str, size: QSize) -> QPixmap:
    """Draw `svg` as a square at the left. Extra width in `size` separates the icon of a button from its text."""
    side = min(size.width(), size.height())
    pixmap = QPixmap(size.expandedTo(QSize(1, 1)))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg.encode()).render(painter, QRect(0, 0, side, side))
    return pixmap


@cache
def load_icon(name: str, color: str = "muted_text") -> QIcon:
    """Return the Lucide icon `name`, drawn in the color token `color`. Raise `LookupError` for an unknown `name`."""
    if "data-missing-icon" in lucide_icon(name):
        raise LookupError(f"Lucide has no icon named {name!r}.")
    return QIcon(_ThemedIconEngine(name, color))
