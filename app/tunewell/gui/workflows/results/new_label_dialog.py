"""The confirmation that a typed label is new, and not a typo or an incomplete label."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from PySide6.QtWidgets import QWidget

from tunewell.core.formatting import truncate_text
from tunewell.core.text import normalize_text
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.inputs import ValueComboBox


def resolve_label(parent: QWidget, text: str, known_labels: Sequence[str], on_label: Callable[[str], object]) -> None:
    """Call `on_label` at once if `text` spells one of `known_labels`. Otherwise ask which label is meant."""
    labels_by_key = {normalize_text(label): label for label in known_labels}
    text_key = normalize_text(text)
    if not labels_by_key or text_key in labels_by_key:
        on_label(labels_by_key.get(text_key, text))
        return
    ranked_keys = [
        *(key for key in labels_by_key if key.startswith(text_key)),
        *(key for key in labels_by_key if text_key in key),
        *get_close_matches(text_key, labels_by_key),
    ]
    options = [(label, label) for label in known_labels]
    selector = ValueComboBox(translate_text("Label"))
    selector.set_options(options, labels_by_key[ranked_keys[0]] if ranked_keys else known_labels[0])
    message = translate_text("“{text}” is not one of your labels. Did you mean this one?")
    if not ranked_keys:
        message = translate_text("“{text}” is not one of your labels. Add it, or pick one of them.")
    dialog = Dialog(
        parent, translate_text("A new label?"), create_label(message.format(text=truncate_text(text))), selector
    )
    dialog.add_action_button(translate_text("Add as a new label"), lambda: on_label(text), "")
    dialog.add_action_button(
        translate_text("Use this label"), lambda: on_label(selector.currentData()), "primary" if ranked_keys else ""
    )
    dialog.open()
