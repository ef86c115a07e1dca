"""The goal editor's limits on time, tokens and cost."""

from PySide6.QtWidgets import QFrame, QLayout, QWidget

from tunewell.gui.goals.document import GoalDocument
from tunewell.gui.goals.sentences import create_sentence_row
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_checkbox
from tunewell.gui.widgets.inputs import FINE_DECIMALS, NumberInput, ValueComboBox
from tunewell.gui.widgets.layouts import create_column, create_row, replace_items
from tunewell.gui.widgets.model_form import NUMBER_INPUT_WIDTH

_UNIT_SECONDS = (3600, 60, 1)
_DEFAULT_LIMITS = {"max_execution_seconds": 600, "max_tokens_per_hour": 200_000, "max_cost": 1}
_MIN_DURATION = 0.01


class LimitsEditor(QFrame):
    def __init__(self, document: GoalDocument) -> None:
        super().__init__()
        self._document = document
        self._layout = create_column()
        self.setLayout(self._layout)
        self._rebuild_rows()
        document.structure_changed.connect(self._rebuild_rows)

    def _get_limit(self, key: str) -> float:
        """Return the limit `key`, or the value to offer while it is off."""
        value = self._document.json["resource_bounds"][key]
        return float(_DEFAULT_LIMITS[key] if value is None else value)

    def _rebuild_rows(self) -> None:
        seconds = self._get_limit("max_execution_seconds")
        units = [(1, translate_text("seconds")), (60, translate_text("minutes")), (3600, translate_text("hours"))]
        unit_selector = ValueComboBox(translate_text("Unit of time"), units)
        unit_selector.select_value(next((unit for unit in _UNIT_SECONDS if seconds % unit == 0), 1))
        duration = seconds / unit_selector.currentData()
        time_input = NumberInput(translate_text("Most time"), duration, minimum=_MIN_DURATION, decimals=2)
        token_input = NumberInput(translate_text("Most tokens"), self._get_limit("max_tokens_per_hour"), minimum=1)
        token_input.setGroupSeparatorShown(True)
        cost_input = NumberInput(translate_text("Most cost"), self._get_limit("max_cost"), decimals=FINE_DECIMALS)
        replace_items(
            self._layout,
            self._create_row(
                "max_execution_seconds",
                translate_text("Limit the time"),
                translate_text("Stop after {value} {unit} of work, not counting waits for you"),
                time_input,
                unit_selector,
            ),
            self._create_row(
                "max_tokens_per_hour",
                translate_text("Limit the tokens"),
                translate_text(
                    "Stop if models read and write over {value} tokens in an hour (4 tokens are about 3 words)"
                ),
                token_input,
            ),
            self._create_row(
                "max_cost",
                translate_text("Limit the cost"),
                translate_text(
                    "Stop after spending {value} on paid models (at the prices that you entered under Models)"
                ),
                cost_input,
            ),
        )

    def _create_row(
        self, key: str, title: str, sentence: str, number_input: NumberInput, unit_selector: ValueComboBox | None = None
    ) -> QLayout:
        limits = self._document.json["resource_bounds"]
        checkbox = create_checkbox("", checked=limits[key] is not None)
        checkbox.setAccessibleName(title)
        number_input.setFixedWidth(NUMBER_INPUT_WIDTH)
        editors: dict[str, QWidget] = {"value": number_input}

        def save_limit() -> None:
            value = number_input.get_rounded_value()
            if unit_selector:
                value = round(value * unit_selector.currentData(), 2)
            limits[key] = value if checkbox.isChecked() else None
            self._document.commit_value()

        if unit_selector:
            editors["unit"] = unit_selector
            unit_selector.activated.connect(save_limit)
        for editor in editors.values():
            editor.setEnabled(checkbox.isChecked())
            checkbox.toggled.connect(editor.setEnabled)
        checkbox.toggled.connect(save_limit)
        number_input.valueChanged.connect(save_limit)
        row = create_row(checkbox, create_sentence_row(sentence, editors), spacing=0)
        row.setStretch(1, 1)
        return row
