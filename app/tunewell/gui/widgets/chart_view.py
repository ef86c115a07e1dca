"""A chart on a card, with its title, its description, Copy and Save."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFrame

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.chart_canvas import ChartCanvas
from tunewell.gui.widgets.controls import create_icon_button, create_label, set_optional_text
from tunewell.gui.widgets.file_dialogs import select_output_file
from tunewell.gui.widgets.layouts import STRETCH, create_card, create_column, create_row
from tunewell.reports.rendering import Chart

DEFAULT_CHART_HEIGHT = 205
COMPACT_CHART_HEIGHT = 150

_COPIED_IMAGE_SIZE = (720, 400)


class ChartView(QFrame):
    """It is hidden while it has no chart. `mark_activated` carries the key of the mark that the user activated."""

    mark_activated = Signal(object)

    def __init__(self, context: AppContext, chart: Chart | None = None, height: int = DEFAULT_CHART_HEIGHT) -> None:
        super().__init__()
        self._context = context
        self._height = height
        self.canvas = ChartCanvas(context)
        self.canvas.mark_activated.connect(self.mark_activated)
        self._title_label = create_label(role="heading")
        self._description_label = create_label(role="small")
        self._copy_button = create_icon_button(translate_text("Copy the chart"), self._copy_chart, icon="copy")
        self._save_button = create_icon_button(translate_text("Save the chart"), self._save_chart, icon="download")
        header = create_row(self._title_label, self._copy_button, self._save_button, spacing=Spacing.XS)
        self.setLayout(create_column(create_card(header, self.canvas, self._description_label, STRETCH)))
        self.set_chart(chart)

    def set_chart(self, chart: Chart | None) -> None:
        self.canvas.chart = chart
        if chart is None:
            self.hide()
            return
        if self.parent():  # Showing a widget that has no parent would open it as a top-level window.
            self.show()
        self._title_label.setText(chart.title)
        set_optional_text(self._description_label, chart.description)
        self._copy_button.setAccessibleName(translate_text("Copy the chart {title}").format(title=chart.title))
        self._save_button.setAccessibleName(translate_text("Save the chart {title}").format(title=chart.title))
        self.canvas.setAccessibleName(chart.title)
        self.canvas.setAccessibleDescription(chart.description)
        self.canvas.setFixedHeight(max(self._height, chart.min_height))
        self.canvas.schedule_render()

    def _copy_chart(self) -> None:
        chart = self.canvas.chart
        if chart is None:
            return

        def set_clipboard(image_data: bytes) -> None:
            QApplication.clipboard().setImage(QImage.fromData(image_data))
            self._context.show_status(translate_text("Copied the chart. Paste it into a message or a document."))

        titled_chart = chart.embed_title()
        self._context.start_query(
            self, "copy", lambda _: titled_chart.render_image(size=_COPIED_IMAGE_SIZE), set_clipboard
        )

    def _save_chart(self) -> None:
        chart = self.canvas.chart
        if chart is None:
            return
        file_types = {".png": translate_text("Picture"), ".svg": translate_text("Drawing"), ".pdf": "PDF"}
        if path := select_output_file(self, translate_text("Save the chart"), f"{chart.title}.png", file_types):
            reports = self._context.workspace.reports
            self._context.start_save(path, lambda: reports.save_chart(chart.embed_title(), path))
