"""The Models page, which sets the default model, and lists, downloads, adds and removes models."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.job_keys import build_download_key
from tunewell.gui.model_downloads import format_model_status, offer_fallback_model, start_download
from tunewell.gui.page import Page
from tunewell.gui.pages.model_dialogs import (
    ADD_MODEL_JOB_KEY,
    add_model_file,
    open_add_model_dialog,
    open_add_server_dialog,
    open_price_dialog,
)
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import MenuEntry, create_button, create_label, create_menu_button
from tunewell.gui.widgets.dialogs import ask_confirmation
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.indicators import ElidedLabel, IconView, create_badge
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_card,
    create_column,
    create_divider,
    create_frame,
    create_page_header,
    create_row,
    create_scroll_area,
    replace_items,
)
from tunewell.gui.widgets.progress_panel import ProgressPanel
from tunewell.llm.model_info import ModelInfo


class _ModelState(NamedTuple):
    """What a row displays. `ModelInfo.is_installed` reads the disk, so its value is recorded for comparison."""

    model: ModelInfo
    is_installed: bool
    is_default: bool
    price: float


class ModelsPage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._displayed_states: list[_ModelState] = []
        self._has_gpu: bool | None = None
        self._device_label = create_label(translate_text("Checking for a graphics card (GPU)…"))
        self._chat_layout = create_column()
        self._encoders_layout = create_column()
        encoders_hint = translate_text("These find similar examples. A workflow downloads the ones that it needs.")
        self._encoders_section = DetailsSection(
            translate_text("Small helper models"),
            create_column(create_label(encoders_hint, "muted"), create_card(self._encoders_layout)),
        )
        self._encoders_section.toggled.connect(lambda: self._show_encoders())
        body = create_column(
            create_frame(create_row(IconView("cpu"), self._device_label), "inset"),
            create_card(self._chat_layout),
            self._encoders_section,
            STRETCH,
            spacing=Spacing.M,
        )
        header = create_page_header(
            translate_text("Models"),
            create_menu_button(translate_text("Add a model"), self._list_add_entries, icon="plus"),
            subtitle=translate_text("New workflows use the default. It is downloaded when it is first needed."),
        )
        progress_panel = ProgressPanel(context, ADD_MODEL_JOB_KEY)
        self.setLayout(create_column(header, progress_panel, create_scroll_area(body), spacing=Spacing.L))

    def refresh_view(self) -> None:
        if self._has_gpu is None and not self.context.is_query_running(self, "gpu"):
            detect_gpu = self.workspace.models.detect_gpu
            self.context.start_query(self, "gpu", detect_gpu, self._show_device, self._show_detection_error)
        self.context.start_query(self, "models", self._load_states, self._show_states)

    def _load_states(self, _: Job) -> list[_ModelState]:
        manager = self.workspace.model_manager
        default_model = manager.get_default_model()
        return [
            _ModelState(model, model.is_installed, model == default_model, manager.get_price_or_zero(model.name))
            for model in manager.list_models()
        ]

    def _show_states(self, states: list[_ModelState]) -> None:
        if states != self._displayed_states:
            self._displayed_states = states
            self._show_models(self._chat_layout, [state for state in states if state.model.role == "chat"])
            self._show_encoders()

    def _show_device(self, has_gpu: bool) -> None:
        self._has_gpu = has_gpu
        if has_gpu:
            text = translate_text("The graphics card (GPU) is in use, for every model that fits in its memory.")
        else:
            text = translate_text("No graphics card (GPU) is in use. Models run on this computer's processor.")
        self._device_label.setText(text)

    def _show_detection_error(self, error: BaseException) -> None:
        self._has_gpu = False
        self._device_label.setText(format_user_message(error))

    def _show_encoders(self) -> None:
        if self._encoders_section.is_expanded():
            states = [state for state in self._displayed_states if state.model.role == "encoder"]
            self._show_models(self._encoders_layout, states)

    def _show_models(self, layout: QBoxLayout, states: Sequence[_ModelState]) -> None:
        progress_panels = {state.model.name: ProgressPanel(self.context) for state in states}
        items: list[QWidget | QLayout] = []
        for state in states:
            if items:
                items.append(create_divider())
            items += [self._create_model_row(state), progress_panels[state.model.name]]
        replace_items(layout, *items)
        for model_name, progress_panel in progress_panels.items():
            progress_panel.track_job(build_download_key(model_name))

    def _create_model_row(self, state: _ModelState) -> QLayout:
        model = state.model
        row = create_row(ElidedLabel(model.title, "heading"))
        if state.is_default:
            row.addWidget(create_badge(translate_text("Default"), "accent"))
        row.addStretch()

        def add_button(button: QWidget, accessible_name: str) -> None:
            button.setAccessibleName(accessible_name.format(model=model.title))
            row.addWidget(button)

        if model.can_be_default and not state.is_default:
            set_default = partial(self.workspace.models.set_default_model, model.name)
            button = create_button(
                translate_text("Make default"), partial(self.context.try_action, set_default), "flat"
            )
            add_button(button, translate_text("Make {model} the default"))
        if model.catalog_entry and not state.is_installed:
            button = create_button(
                translate_text("Download"), partial(self._download_model, model.name), icon="download"
            )
            add_button(button, translate_text("Download {model}"))
        button = create_menu_button(translate_text("More"), partial(self._list_model_entries, state), "flat")
        button.setEnabled(bool(self._list_model_entries(state)))
        add_button(button, translate_text("More for {model}"))
        return create_column(row, create_label(_format_details(state), "muted"), spacing=0)

    def _list_model_entries(self, state: _ModelState) -> list[MenuEntry]:
        model = state.model
        entries: list[MenuEntry] = []
        if model.role == "chat":
            entries.append((translate_text("Set a price…"), partial(open_price_dialog, self.context, model)))
        if state.is_installed or not model.catalog_entry:
            entries.append((translate_text("Remove…"), partial(self._confirm_removal, model)))
        return entries

    def _list_add_entries(self) -> list[MenuEntry]:
        return [
            (translate_text("A model file (GGUF)…"), partial(add_model_file, self.context)),
            (translate_text("From a Hugging Face address…"), partial(open_add_model_dialog, self.context)),
            (translate_text("A model server…"), partial(open_add_server_dialog, self.context)),
        ]

    def _download_model(self, model_name: str) -> None:
        def offer_fallback(error: BaseException) -> None:
            offer_fallback_model(self.context, error, self._download_model)

        start_download(self.context, model_name, offer_fallback)

    def _confirm_removal(self, model: ModelInfo) -> None:
        if model.catalog_entry:
            text = translate_text("Its download is deleted. You can download it again.")
        else:
            text = translate_text("Tunewell forgets it. A file of your own stays where it is.")
        title = translate_text("Remove {model}?").format(model=model.title)
        remove_model = partial(self.workspace.models.remove_model, model.name)
        ask_confirmation(self, title, text, translate_text("Remove"), remove_model, "destructive")


def _format_details(state: _ModelState) -> str:
    lines = [format_model_status(state.model)]
    if entry := state.model.catalog_entry:
        license_text = translate_text("Licence: {name}.").format(name=entry.license)
        lines.insert(0, f"{entry.description} {license_text}")
    if state.price:
        lines.append(translate_text("Priced at {price:g} for a million tokens.").format(price=state.price))
    return "\n".join(lines)
