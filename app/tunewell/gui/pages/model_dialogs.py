"""The dialogs that add a model or a server, and that set a price."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from tunewell.core.validation import validate_input
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label, create_line_edit, split_comma_separated
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.file_dialogs import select_input_file
from tunewell.gui.widgets.inputs import FINE_DECIMALS, NumberInput, ValueComboBox
from tunewell.gui.widgets.layouts import create_form
from tunewell.llm.model_info import ModelInfo
from tunewell.llm.providers.http_config import DIALECTS, ServerConfig

ADD_MODEL_JOB_KEY = "add model"

_MAX_PRICE = 1e6
_DEFAULT_CONCURRENCY = 4
_MAX_CONCURRENCY = 256


def open_price_dialog(context: AppContext, model: ModelInfo) -> None:
    price = context.workspace.model_manager.get_price_or_zero(model.name)
    price_input = NumberInput(translate_text("Price"), price, maximum=_MAX_PRICE, decimals=FINE_DECIMALS)
    hint = translate_text(
        "A goal's cost limit counts this. A token is about three quarters of a word. "
        "A model on this computer is free unless you say otherwise."
    )
    form = create_form((translate_text("For a million tokens"), price_input))
    title = translate_text("The price of {model}").format(model=model.title)
    dialog = Dialog(context.window, title, create_label(hint, "muted"), form)
    dialog.add_action_button(
        translate_text("Save"), lambda: context.workspace.models.set_price(model.name, price_input.value())
    )
    dialog.open()


def add_model_file(context: AppContext) -> None:
    if path := select_input_file(context.window, translate_text("Choose a model file"), [".gguf"]):
        open_add_model_dialog(context, source=str(path), name=path.stem.replace(" ", "-"))


def open_add_model_dialog(context: AppContext, source: str = "", name: str = "") -> None:
    source_edit = create_line_edit(translate_text("File or address"), source, "https://huggingface.co/…/model.gguf")
    name_edit = create_line_edit(translate_text("Name"), name)

    def start_adding() -> None:
        add_model = partial(context.workspace.models.add_model, source_edit.text().strip(), name_edit.text().strip())
        context.start_job(ADD_MODEL_JOB_KEY, translate_text("Adding the model"), add_model)

    dialog = Dialog(context.window, translate_text("Add a model"), _create_field_form(source_edit, name_edit))
    dialog.add_action_button(translate_text("Add"), start_adding)
    dialog.open()


def open_add_server_dialog(context: AppContext) -> None:
    name_edit = create_line_edit(translate_text("Name"))
    dialect_selector = ValueComboBox(translate_text("Kind"), DIALECTS.items())
    addresses_hint = translate_text("http://localhost:11434. Separate several with commas.")
    addresses_edit = create_line_edit(translate_text("Addresses"), placeholder=addresses_hint)
    model_edit = create_line_edit(translate_text("Model on the server"), placeholder="qwen3:8b")
    api_key_edit = create_line_edit(translate_text("Key"), placeholder=translate_text("If it needs one"))
    api_key_edit.setEchoMode(QLineEdit.EchoMode.Password)
    concurrency_input = NumberInput(
        translate_text("Requests at a time"), _DEFAULT_CONCURRENCY, minimum=1, maximum=_MAX_CONCURRENCY
    )

    def start_adding() -> None:
        values = {
            "dialect": dialect_selector.currentData(),
            "addresses": split_comma_separated(addresses_edit.text()),
            "model": model_edit.text().strip(),
            "concurrency": concurrency_input.value(),
        }
        server = validate_input(ServerConfig, values, translate_text("The server"))
        add_server = partial(
            context.workspace.models.add_server, name_edit.text().strip(), server, api_key_edit.text().strip()
        )
        context.start_job(ADD_MODEL_JOB_KEY, translate_text("Adding the server"), add_server)

    form = _create_field_form(name_edit, dialect_selector, addresses_edit, model_edit, api_key_edit, concurrency_input)
    hint = translate_text(
        "You are asked before a workflow's rows go to another computer. "
        "The key is kept with this computer's other passwords."
    )
    dialog = Dialog(context.window, translate_text("Add a model server"), form, create_label(hint, "muted"))
    dialog.add_action_button(translate_text("Add"), start_adding)
    dialog.open()


def _create_field_form(*fields: QWidget) -> QWidget:
    return create_form(*((field.accessibleName(), field) for field in fields))
