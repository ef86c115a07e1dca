"""The form that selects a workflow's models, its encoders and its time budget."""

from collections.abc import Sequence
from itertools import batched

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from tunewell.core.formatting import format_count, format_duration
from tunewell.gui.context import AppContext
from tunewell.gui.model_downloads import build_model_option
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_caption,
    create_checkbox,
    create_label,
    list_checked_keys,
)
from tunewell.gui.widgets.inputs import MAX_ROW_COUNT, NumberInput, ValueComboBox, create_minutes_input
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_form, create_grid, create_row
from tunewell.llm.model_info import ModelInfo
from tunewell.versioning.definition import WorkflowBudget

_OVERNIGHT_MINUTES = 8 * 60
_ENCODER_COLUMN_COUNT = 2


class ModelsForm(QWidget):
    changed = Signal()

    def __init__(
        self,
        context: AppContext,
        model_names: Sequence[str],
        encoder_names: Sequence[str],
        budget: WorkflowBudget,
        *,
        suggests_minutes: bool = False,
    ) -> None:
        """With `suggests_minutes`, the minutes follow the selected model's estimate until the user edits them."""
        super().__init__()
        self._model_manager = context.workspace.model_manager
        self._base_minutes = budget.minutes
        self._suggested_minutes = budget.minutes if suggests_minutes else None

        models = self._model_manager.list_models()
        chat_options = [build_model_option(model) for model in models if model.role == "chat"]
        self._model_selector = ValueComboBox(translate_text("Model"), chat_options, self._update_estimate)
        self._model_selector.select_value(model_names[0])
        self._second_model_selector = ValueComboBox(
            translate_text("Second model"), [("", translate_text("None")), *chat_options], self.changed.emit
        )
        self._second_model_selector.select_value(model_names[-1] if len(model_names) > 1 else "")
        for selector in (self._model_selector, self._second_model_selector):
            # The options are long, and must not set the width of the page.
            selector.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        encoders = [model for model in models if model.role == "encoder"]
        self._encoder_checkboxes = {
            model.name: create_checkbox(model.title, checked=model.name in encoder_names, on_click=self.changed.emit)
            for model in sorted(
                encoders, key=lambda model: model.catalog_entry.relative_cost if model.catalog_entry else 0
            )
        }
        self._minutes_input = create_minutes_input(translate_text("Minutes for a round"), budget.minutes)
        self._minutes_input.valueChanged.connect(self._update_estimate)
        self._rows_input = NumberInput(
            translate_text("Rows"), budget.rows, minimum=1, maximum=MAX_ROW_COUNT, suffix=translate_text(" rows")
        )
        self._wait_input = create_minutes_input(translate_text("Minutes to wait"), budget.wait_minutes)
        self._estimate_label = create_label(role="small")
        self.setLayout(create_column(self._create_form(), self._estimate_label))
        self._update_estimate()

    @property
    def model_names(self) -> tuple[str, ...]:
        """The main model, then the second one if there is a different one."""
        main_name = self._model_selector.currentData()
        second_name = self._second_model_selector.currentData()
        if second_name and second_name != main_name:
            return (main_name, second_name)
        return (main_name,)

    @property
    def encoder_names(self) -> tuple[str, ...]:
        """The checked encoders, the cheapest first, or the default one if none is checked."""
        return list_checked_keys(self._encoder_checkboxes) or (self._model_manager.get_default_model("encoder").name,)

    @property
    def budget(self) -> WorkflowBudget:
        return WorkflowBudget(
            minutes=self._minutes_input.value(),
            rows=int(self._rows_input.value()),
            wait_minutes=self._wait_input.value(),
        )

    def select_encoders(self, encoder_names: Sequence[str]) -> None:
        for name, checkbox in self._encoder_checkboxes.items():
            checkbox.setChecked(name in encoder_names)
        self.changed.emit()

    def list_models(self) -> list[ModelInfo]:
        """Return the selected chat models, followed by the selected encoders."""
        return [self._model_manager.get_model(name) for name in (*self.model_names, *self.encoder_names)]

    def format_summary(self) -> str:
        models = self.list_models()
        template = translate_text(
            "An AI model on this computer ({model}). Each try at improving takes at most {duration}."
        )
        if any(model.server for model in models):
            template = translate_text(
                "Your text goes to a server ({model}). Each try at improving takes at most {duration}."
            )
        return template.format(model=models[0].title, duration=format_duration(self.budget.minutes * 60))

    def _create_form(self) -> QWidget:
        overnight_button = create_button(
            translate_text("Overnight"), lambda: self._minutes_input.setValue(_OVERNIGHT_MINUTES), "link"
        )
        checkboxes = list(self._encoder_checkboxes.values())
        encoder_rows = batched(checkboxes, _ENCODER_COLUMN_COUNT, strict=False)
        latency_row = create_row(
            self._rows_input, create_caption(translate_text("and I can wait")), self._wait_input, STRETCH
        )
        return create_form(
            (translate_text("Model"), self._model_selector),
            (translate_text("A larger one, for advice"), self._second_model_selector),
            (translate_text("Find similar examples with"), create_grid(encoder_rows)),
            (translate_text("A round may take"), create_row(self._minutes_input, overnight_button, STRETCH)),
            (translate_text("My usual sheet has"), latency_row),
        )

    def _update_estimate(self) -> None:
        text = translate_text("A method that cannot answer your usual sheet in that time is not chosen.")
        if catalog_entry := self._model_manager.get_model(self._model_selector.currentData()).catalog_entry:
            required_minutes = catalog_entry.estimate_round_minutes()
            if self._minutes_input.value() == self._suggested_minutes:
                self._suggested_minutes = max(self._base_minutes, required_minutes)
                self._minutes_input.setValue(self._suggested_minutes)
            template = translate_text("With this model, allow a round {duration} or more.")
            if required_minutes > self._minutes_input.value():
                template = translate_text("This model needs about {duration} for a round, more than you have allowed.")
            text += " " + template.format(duration=format_count(required_minutes, "minute"))
        self._estimate_label.setText(text)
        self.changed.emit()
