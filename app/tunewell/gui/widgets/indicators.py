"""Small read-only widgets: icons, badges and single-line labels."""

from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from tunewell.gui.design import ICON_SIZE
from tunewell.gui.icons import load_icon
from tunewell.gui.widgets.controls import LabelRole, create_label, set_plain_tool_tip

type Tone = Literal["", "accent", "success", "warning", "error"]

_MIN_ELIDED_LABEL_WIDTH = 40


class IconView(QWidget):
    """A decorative icon. `color` is the name of a color token."""

    def __init__(self, name: str, color: str = "muted_text", size: int = ICON_SIZE) -> None:
        super().__init__()
        self._icon = load_icon(name, color)
        self.setFixedSize(size, size)

    def set_icon(self, name: str, color: str = "muted_text") -> None:
        self._icon = load_icon(name, color)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class ElidedLabel(QLabel):
    """A single line of plain text that ends in an ellipsis where it does not fit. `text` returns all of it."""

    def __init__(self, text: str = "", role: LabelRole = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        set_plain_tool_tip(self, text)

    def minimumSizeHint(self) -> QSize:
        size = super().minimumSizeHint()
        return QSize(min(size.width(), _MIN_ELIDED_LABEL_WIDTH), size.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        rect = self.contentsRect()
        text = self.text()
        if self.sizeHint().width() > self.width():
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(rect, self.alignment().value, text)


def create_badge(text: str, tone: Tone = "") -> QLabel:
    """Create a short status on a tinted background. `set_style_property(badge, "tone", ...)` changes the tone."""
    badge = create_label(text, "badge", wrap=False)
    badge.setProperty("tone", tone)
    badge.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return badge
