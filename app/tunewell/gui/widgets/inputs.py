"""A combo box and a number input. Both ignore the mouse wheel, so that scrolling a page changes no value."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSizePolicy, QStyledItemDelegate

from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler
lazy from tunewell.evaluation.time_budget import MAX_MINUTES

type ComboBoxOption = tuple[object, str]
"""A value and its title."""

MAX_NUMBER = 1e9
MAX_ROW_COUNT = 1e6
FINE_DECIMALS = 4
FRACTIONAL_STEP = 0.01


class ValueComboBox(QComboBox):
    """A combo box whose options are (value, title) pairs. `currentData` returns the selected value."""

    def __init__(
        self, accessible_name: str, options: Iterable[ComboBoxOption] = (), on_select: Handler | None = None
    ) -> None:
        """`on_select` is called when the user selects an option, but not after `select_value`."""
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(90)
        self.setMaxVisibleItems(16)
        self.setItemDelegate(QStyledItemDelegate(self))  # The default delegate ignores the style sheet.
        self.set_options(options)
        if on_select:
            self.activated.connect(lambda: on_select())

    def set_options(self, options: Iterable[ComboBoxOption], selected_value: object = None) -> None:
        """Replace the options. If `selected_value` is None, keep the current value if it is still an option."""
        if selected_value is None:
            selected_value = self.currentData()
        new_options = list(options)
        old_options = [(self.itemData(index), self.itemText(index)) for index in range(self.count())]
        if new_options != old_options:
            self.clear()
            for value, title in new_options:
                self.addItem(title, value)
        self.select_value(selected_value)

    def select_value(self, value: object) -> None:
        """Select the option with `value`, or the first option if there is no such value."""
        self.setCurrentIndex(max(self.findData(value), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberInput(QDoubleSpinBox):
    """A spin box that omits trailing zeros, and drops the plural "s" of its `suffix` when the value is 1."""

    def __init__(
        self,
        accessible_name: str,
        value: float,
        *,
        minimum: float = 0,
        maximum: float = MAX_NUMBER,
        suffix: str = "",
        decimals: int = 0,
    ) -> None:
        super().__init__(decimals=decimals, minimum=minimum, maximum=maximum, suffix=suffix)
        self._plural_suffix = suffix
        self.setKeyboardTracking(False)
        self.setAccessibleName(accessible_name)
        self.setSingleStep(FRACTIONAL_STEP if decimals else 1)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setValue(value)
        self._update_suffix()
        self.valueChanged.connect(self._update_suffix)

    def get_rounded_value(self) -> float:
        """Return the value as displayed, which is an `int` if `decimals` is 0."""
        if not self.decimals():
            return int(self.value())
        return round(self.value(), self.decimals())

    def set_value_without_signals(self, value: float) -> None:
        self.blockSignals(True)
        self.setValue(value)
        self.blockSignals(False)

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        if not self.decimals():
            return text
        return text.rstrip("0").rstrip(self.locale().decimalPoint())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _update_suffix(self) -> None:
        is_singular = self.value() == 1
        self.setSuffix(self._plural_suffix.removesuffix("s") if is_singular else self._plural_suffix)


def create_minutes_input(accessible_name: str, minutes: float) -> NumberInput:
    """Create an input for a duration between one minute and one week."""
    return NumberInput(accessible_name, minutes, minimum=1, maximum=MAX_MINUTES, suffix=translate_text(" minutes"))
