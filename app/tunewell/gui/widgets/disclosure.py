"""A section whose content is hidden until its title is clicked."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QWidget

from tunewell.gui.design import Spacing
from tunewell.gui.icons import load_icon
from tunewell.gui.widgets.controls import create_button, escape_mnemonics
from tunewell.gui.widgets.layouts import create_column, create_frame


class DetailsSection(QFrame):
    """Starts collapsed. `toggled` carries whether it is now expanded, so that slow content can be built on demand."""

    toggled = Signal(bool)

    def __init__(self, title: str, content: QWidget | QLayout) -> None:
        super().__init__()
        self._toggle_button = create_button(title, role="disclosure", icon="chevron-right")
        self._toggle_button.setCheckable(True)
        self._toggle_button.toggled.connect(self._show_body)
        self._body = create_frame(create_column(content))
        self._body.hide()
        self.setLayout(create_column(self._toggle_button, self._body, spacing=Spacing.XS))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def is_expanded(self) -> bool:
        return self._toggle_button.isChecked()

    def set_expanded(self, is_expanded: bool) -> None:
        self._toggle_button.setChecked(is_expanded)

    def set_title(self, title: str) -> None:
        self._toggle_button.setText(escape_mnemonics(title))

    def _show_body(self, is_expanded: bool) -> None:
        self._toggle_button.setIcon(load_icon("chevron-down" if is_expanded else "chevron-right"))
        vertical_policy = QSizePolicy.Policy.Preferred if is_expanded else QSizePolicy.Policy.Maximum
        self.setSizePolicy(QSizePolicy.Policy.Preferred, vertical_policy)
        self._body.setVisible(is_expanded)
        self.toggled.emit(is_expanded)
