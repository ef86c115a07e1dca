"""Describing and downloading models, and offering a smaller one when a download fails."""

from collections.abc import Callable, Iterable
from functools import partial

from tunewell.core.formatting import format_duration, format_file_size, format_list
from tunewell.gui.context import AppContext, ErrorHandler
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.job_keys import build_download_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.inputs import ComboBoxOption, ValueComboBox
from tunewell.llm.catalog import BYTES_PER_GB
from tunewell.llm.installer import ModelUnavailableError
from tunewell.llm.model_info import ModelInfo

_MIN_DISPLAYED_SECONDS = 0.1


def format_model_status(model: ModelInfo) -> str:
    """Describe the download size and the expected speed of a catalog model, or the location of any other."""
    entry = model.catalog_entry
    if entry is None:
        return _format_model_location(model)
    size = format_file_size(entry.download_gb * BYTES_PER_GB)
    if model.is_truncated:
        sentences = [translate_text("The download is incomplete: {size} to download again.").format(size=size)]
    elif model.is_installed:
        sentences = [translate_text("Downloaded.")]
    else:
        sentences = [translate_text("{size} to download.").format(size=size)]
    if entry.role == "chat":
        duration = format_duration(max(entry.estimate_seconds_per_row(), _MIN_DISPLAYED_SECONDS))
        sentences.append(translate_text("About {duration} for a short row on this computer.").format(duration=duration))
    if not entry.fits_in_memory():
        sentences.append(translate_text("It needs more memory than this computer has."))
    return " ".join(sentences)


def format_pending_download(models: Iterable[ModelInfo]) -> str:
    """Describe the total download size of those of `models` that are not installed, or return ""."""
    total_gb = sum(
        model.catalog_entry.download_gb for model in models if model.catalog_entry and not model.is_installed
    )
    if not total_gb:
        return ""
    size = format_file_size(total_gb * BYTES_PER_GB)
    return translate_text("Downloads up to {size} when it is first needed.").format(size=size)


def _format_model_location(model: ModelInfo) -> str:
    remote_hosts = model.server.get_remote_hosts() if model.server else ()
    if remote_hosts:
        template = translate_text("{location}, which passes your text on to {hosts}.")
        return template.format(location=model.location, hosts=format_list(remote_hosts))
    if model.is_truncated:
        template = translate_text("The file at {location} is incomplete. Replace it with a whole copy.")
        return template.format(location=model.location)
    if model.is_installed:
        return model.location
    return translate_text("No longer at {location}").format(location=model.location)


def build_model_option(model: ModelInfo) -> ComboBoxOption:
    return model.name, f"{model.title}. {format_model_status(model)}"


def start_download(context: AppContext, model_name: str, on_error: ErrorHandler) -> None:
    download_model = partial(context.workspace.models.install_model, model_name)
    job_key = build_download_key(model_name)
    model_title = context.workspace.model_manager.get_model(model_name).title
    title = translate_text("Downloading {model}").format(model=model_title)
    context.start_job(job_key, title, download_model, on_error=on_error)


def offer_fallback_model(context: AppContext, error: BaseException, use_model: Callable[[str], object]) -> None:
    """Report `error`. If it names smaller models, offer them, and pass the selected name to `use_model`."""
    if not isinstance(error, ModelUnavailableError) or not error.smaller_entries:
        context.report_error(error)
        return
    models = [context.workspace.model_manager.get_model(entry.name) for entry in error.smaller_entries]
    selector = ValueComboBox(translate_text("Model"), map(build_model_option, models))
    message_label = create_label(format_user_message(error))
    dialog = Dialog(
        context.window,
        translate_text("That model could not be downloaded"),
        message_label,
        selector,
        close_text=translate_text("Not now"),
    )
    dialog.add_action_button(translate_text("Use this one instead"), lambda: use_model(selector.currentData()))
    dialog.open()
