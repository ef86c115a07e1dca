"""The editor of a record. Values are highlighted in the input, and text that is selected there fills a field."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QLineEdit, QSizePolicy

from tunewell.gui.design import ICON_SIZE, Spacing, get_color
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label, create_line_edit, set_style_property
from tunewell.gui.widgets.layouts import create_column, create_form, create_row, create_scroll_area
from tunewell.gui.widgets.span_view import SpanView
from tunewell.gui.workflows.answer_editors import AnswerEditor
from tunewell.parsing.field_values import Offsets, locate_value
from tunewell.tasks.base import TaskType
from tunewell.workflows.prediction import DOUBTFUL_FIELD_CONFIDENCE

_MIN_INPUT_HEIGHT = 72
_MAX_VISIBLE_FIELD_COUNT = 5
_MAX_DISPLAYED_CONFIDENCE = 0.99


class RecordEditor(AnswerEditor):
    """One text field for each of the task type's `field_names`. The active field is the last that had the focus."""

    displays_prediction = True
    displays_input = True

    def __init__(self, task_type: TaskType) -> None:
        super().__init__(task_type)
        names = task_type.field_names
        self._input = ""
        self._active_name = names[0]
        self._offsets: dict[str, list[Offsets]] = {name: [] for name in names}
        self._confidences: dict[str, float] = {}

        self._input_view = SpanView(translate_text("Text"))
        self._input_view.setProperty("role", "lead")
        self._input_view.setMinimumHeight(_MIN_INPUT_HEIGHT)
        self._input_view.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._input_view.set_labels(names)
        self._input_view.range_selected.connect(self._fill_active_field)
        self._input_view.span_clicked.connect(self._focus_span_field)
        self._input_view.installEventFilter(self)
        self._hint_label = create_label(role="small")
        self._line_edits = {name: create_line_edit(name, placeholder=task_type.empty_field_text) for name in names}
        self._swatches = {
            name: line_edit.addAction(QIcon(), QLineEdit.ActionPosition.LeadingPosition)
            for name, line_edit in self._line_edits.items()
        }
        self._status_labels = {name: create_label(role="small") for name in names}
        for name, line_edit in self._line_edits.items():
            self._connect_return_key(line_edit)
            line_edit.textChanged.connect(partial(self._locate_field, name))
            line_edit.installEventFilter(self)
            self._swatches[name].setText(name)
            status_label = self._status_labels[name]
            status_label.setWordWrap(False)
            status_label.setMinimumWidth(self.fontMetrics().horizontalAdvance(translate_text("Not in the text")))

        form = create_form(*((name, create_row(self._line_edits[name], self._status_labels[name])) for name in names))
        self._scroll_area = create_scroll_area(create_column(form))
        form.ensurePolished()
        self._scroll_area.setFixedHeight(
            form.sizeHint().height() * _MAX_VISIBLE_FIELD_COUNT // max(len(names), _MAX_VISIBLE_FIELD_COUNT)
        )
        layout = create_column(self._input_view, self._hint_label, self._scroll_area)
        layout.setStretchFactor(self._input_view, 1)
        self.setLayout(layout)

    def set_input(self, text: str) -> None:
        self._input = text
        self._input_view.set_text(text)
        self._input_view.setVisible(bool(text))
        self._hint_label.setVisible(bool(text))

    def reset_answer(self, prediction: str | None) -> None:
        self.set_answer(prediction or "")
        self._focus_field(self._task_type.field_names[0])

    def set_answer(self, answer: str) -> None:
        self._confidences = {}
        for name, value in self._task_type.split_editable_values(answer).items():
            self._set_value(name, value, locate_value(self._input, value))
        self._update_highlights()

    def set_field_confidences(self, confidences: Mapping[str, float]) -> None:
        self._confidences = dict(confidences)
        self._update_highlights()
        doubtful_names = [name for name, value in confidences.items() if value < DOUBTFUL_FIELD_CONFIDENCE]
        if doubtful_names:
            self._focus_field(min(doubtful_names, key=confidences.__getitem__))

    def read_answer(self) -> str:
        return self._task_type.join_columns([line_edit.text() for line_edit in self._line_edits.values()])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._input_view:
            is_return = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            if is_return and event.type() == QEvent.Type.KeyPress and not self._input_view.get_selected_range():
                self.submitted.emit()
                return True
        elif event.type() == QEvent.Type.FocusIn:
            self._activate_field(next(name for name, widget in self._line_edits.items() if widget is watched))
        return False

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._update_swatches()

    def _focus_field(self, name: str) -> None:
        self._line_edits[name].setFocus()
        self._activate_field(name)

    def _activate_field(self, name: str) -> None:
        self._active_name = name
        self._hint_label.setText(translate_text("Select text above to fill in “{field}”.").format(field=name))
        self._scroll_area.ensureWidgetVisible(self._line_edits[name], 0, 0)
        self._update_highlights()
        if self._offsets[name]:
            self._input_view.scroll_to_offset(self._offsets[name][0][0])

    def _focus_span_field(self, span_index: int) -> None:
        start, end, name = self._list_spans()[span_index]
        # The clicked occurrence goes first, so that the view does not scroll to another one.
        self._offsets[name].sort(key=lambda offsets: offsets != (start, end))
        self._focus_field(name)

    def _fill_active_field(self, start: int, end: int) -> None:
        self._confidences.pop(self._active_name, None)
        self._set_value(self._active_name, " ".join(self._input[start:end].split()), [(start, end)])
        self._focus_field(self._active_name)

    def _locate_field(self, name: str, value: str) -> None:
        self._confidences.pop(name, None)
        self._offsets[name] = locate_value(self._input, value)
        self._update_highlights()

    def _set_value(self, name: str, value: str, offsets: list[Offsets]) -> None:
        with QSignalBlocker(self._line_edits[name]):
            self._line_edits[name].setText(value)
            self._line_edits[name].setCursorPosition(0)
        self._offsets[name] = offsets

    def _list_spans(self) -> list[tuple[int, int, str]]:
        return [(start, end, name) for name, offsets in self._offsets.items() for start, end in offsets]

    def _update_highlights(self) -> None:
        self._input_view.set_spans(self._list_spans(), self._active_name)
        for name, label in self._status_labels.items():
            text, is_warning = self._describe_field(name)
            label.setText(text)
            self._line_edits[name].setAccessibleDescription(text)
            set_style_property(label, "role", "warning" if is_warning else "muted")
        self._update_swatches()

    def _update_swatches(self) -> None:
        for name, swatch in self._swatches.items():
            swatch.setIcon(_create_swatch(self._input_view.get_label_color(name)))

    def _describe_field(self, name: str) -> tuple[str, bool]:
        """Return the text beside the field, and whether it is a warning."""
        confidence = self._confidences.get(name)
        if confidence is not None:
            is_doubtful = confidence < DOUBTFUL_FIELD_CONFIDENCE
            text = translate_text("Check: {percent:.0%}") if is_doubtful else translate_text("{percent:.0%} sure")
            return text.format(percent=min(confidence, _MAX_DISPLAYED_CONFIDENCE)), is_doubtful
        if self._input and self._line_edits[name].text().strip() and not self._offsets[name]:
            return translate_text("Not in the text"), False
        return "", False


def _create_swatch(color: QColor) -> QIcon:
    pixmap = QPixmap(2 * ICON_SIZE, 2 * ICON_SIZE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(get_color("control_border"))
        painter.setBrush(color)
        painter.drawEllipse(pixmap.rect().adjusted(Spacing.XS, Spacing.XS, -Spacing.XS, -Spacing.XS))
    return QIcon(pixmap)
