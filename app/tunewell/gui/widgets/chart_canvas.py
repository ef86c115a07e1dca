"""The image of a chart, which is rendered off the GUI thread, and the pointer and keyboard access to its marks."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import get_color
from tunewell.gui.text import translate_text
from tunewell.gui.theme import get_chart_theme
from tunewell.gui.widgets.controls import format_plain_tool_tip
from tunewell.reports.marks import MarkRegion
from tunewell.reports.rendering import Chart, ChartTheme

_RENDER_DEBOUNCE_MILLISECONDS = 60
_MAX_POINTER_DISTANCE = 16
_POINT_RADIUS = 7
_CORNER_RADIUS = 4
_HIGHLIGHT_ALPHA = 36
_STEP_BY_KEY: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
_ACTIVATION_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class ChartCanvas(QWidget):
    """Paints the last rendered image of `chart`, and renders it again after a resize or a change of theme.

    The arrow keys move between the marks. `mark_activated` carries the key of a mark, after a click or Enter.
    """

    mark_activated = Signal(object)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._rendered_theme: ChartTheme | None = None
        """None while the image is out of date, so that the next paint event renders it."""
        self._current_index: int | None = None
        self.chart: Chart | None = None
        self.pixmap = QPixmap()
        self.regions: Sequence[MarkRegion] = ()
        self._render_timer = QTimer(self, singleShot=True, interval=_RENDER_DEBOUNCE_MILLISECONDS)
        self._render_timer.timeout.connect(self._render_chart)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def schedule_render(self) -> None:
        self._render_timer.start()

    def get_region_rect(self, region: MarkRegion) -> QRectF:
        """Return the bounds of `region` in widget coordinates."""
        width, height = self.width(), self.height()
        return QRectF(
            QPointF(region.left * width, region.top * height), QPointF(region.right * width, region.bottom * height)
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.schedule_render()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = get_chart_theme()
        if self._rendered_theme != theme:
            self._rendered_theme = theme
            self.schedule_render()
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            painter.drawPixmap(self.rect(), self.pixmap)
            if self.pixmap.isNull():
                painter.setPen(get_color("muted_text"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, translate_text("Drawing the chart…"))
            color = get_color("accent")
            if self.hasFocus():
                painter.setPen(color)
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), _CORNER_RADIUS, _CORNER_RADIUS)
            if self._current_index is not None:
                rect = self.get_region_rect(self.regions[self._current_index])
                margin = _POINT_RADIUS if rect.isEmpty() else 0
                radius = max(margin, _CORNER_RADIUS)
                color.setAlpha(_HIGHLIGHT_ALPHA)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(color)
                painter.drawRoundedRect(rect.adjusted(-margin, -margin, margin, margin), radius, radius)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._select_mark(self._find_nearest_index(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._activate_mark(self._find_nearest_index(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._select_mark(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.regions and (step := _STEP_BY_KEY.get(event.key())):
            self._select_mark(0 if self._current_index is None else (self._current_index + step) % len(self.regions))
        elif event.key() in _ACTIVATION_KEYS:
            self._activate_mark(self._current_index)
        else:
            event.ignore()

    def _find_nearest_index(self, position: QPointF) -> int | None:
        def measure_distance(index: int) -> float:
            rect = self.get_region_rect(self.regions[index])
            return math.hypot(
                max(rect.left() - position.x(), position.x() - rect.right(), 0),
                max(rect.top() - position.y(), position.y() - rect.bottom(), 0),
            )

        index = min(range(len(self.regions)), key=measure_distance, default=None)
        return index if index is not None and measure_distance(index) <= _MAX_POINTER_DISTANCE else None

    def _select_mark(self, index: int | None) -> None:
        if index == self._current_index:
            return
        self._current_index = index
        self.update()
        self.unsetCursor()
        if index is None:
            QToolTip.hideText()
            return
        region = self.regions[index]
        if region.mark.key is not None:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleDescription(region.mark.text)
        position = self.mapToGlobal(self.get_region_rect(region).center().toPoint())
        QToolTip.showText(position, format_plain_tool_tip(region.mark.text), self)

    def _activate_mark(self, index: int | None) -> None:
        if index is not None and (key := self.regions[index].mark.key) is not None:
            self._select_mark(None)
            self.mark_activated.emit(key)

    def _render_chart(self) -> None:
        chart = self.chart
        if chart is None or not self.isVisible():
            self._rendered_theme = None
            return
        theme = self._rendered_theme = get_chart_theme()
        size = (self.width(), self.height())
        scale = self.devicePixelRatioF()

        def render_image(job: Job) -> tuple[QImage, Sequence[MarkRegion]]:
            rendered_chart = chart.render_with_regions(theme, size, scale)
            return QImage.fromData(rendered_chart.image_data), rendered_chart.regions

        self._context.start_query(self, "chart", render_image, self._show_image)

    def _show_image(self, result: tuple[QImage, Sequence[MarkRegion]]) -> None:
        self._select_mark(None)
        image, self.regions = result
        self.pixmap = QPixmap.fromImage(image)
        self.update()
