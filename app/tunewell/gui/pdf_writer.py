"""Converting simple HTML to a one-page PDF."""

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QAbstractTextDocumentLayout, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument

_CONTENT_WIDTH = 680
"""In the CSS pixels of the document."""
_MARGIN_MILLIMETERS = 15


def convert_html_to_pdf(html: str) -> bytes:
    """Lay out `html` on one A4 page, scaled down if it is too long. It may be called from any thread."""
    document = QTextDocument()
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setHtml(html)
    document.setTextWidth(_CONTENT_WIDTH)

    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(document.metaInformation(QTextDocument.MetaInformation.DocumentTitle))
    writer.setCreator("Tunewell")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MILLIMETERS] * 4), QPageLayout.Unit.Millimeter)
    scale = min(writer.width() / document.size().width(), writer.height() / document.size().height())
    with QPainter(writer) as painter:
        painter.scale(scale, scale)
        document.documentLayout().draw(painter, QAbstractTextDocumentLayout.PaintContext())
    return bytes(buffer.data().data())
