"""Sentences with blanks, which are the form of a goal's limits, guardrails, checkpoints and breakpoints."""

import re
from collections.abc import Mapping

from PySide6.QtWidgets import QHBoxLayout, QLayout, QLineEdit, QWidget

from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label
from tunewell.gui.widgets.layouts import create_row

_BLANK = re.compile(r"\{(\w+)\}")


def list_blank_names(sentence: str) -> list[str]:
    return _BLANK.findall(sentence)


def create_sentence_row(sentence: str, editors: Mapping[str, QWidget | QLayout]) -> QHBoxLayout:
    """Lay out `sentence` with the member of `editors` in place of each {name}. A text editor takes the spare width."""
    row = create_row()
    for index, part in enumerate(_BLANK.split(sentence)):
        if index % 2 == 0:
            if text := part.strip():
                row.addWidget(create_label(text, wrap=False))
        elif isinstance(editor := editors[part], QLayout):
            row.addLayout(editor, stretch=1)
        else:
            row.addWidget(editor, stretch=int(isinstance(editor, QLineEdit)))
    row.addStretch()
    return row


def get_guardrail_sentences() -> dict[str, str]:
    """Return the sentence of each built-in predicate. Each blank is named after a key of its params."""
    return {
        "metric_above": translate_text("Stop if {metric} is under {threshold}"),
        "metric_below": translate_text("Stop if {metric} is over {threshold}"),
        "metric_between": translate_text("Stop if {metric} is outside {low} to {high}"),
        "forbidden_action": translate_text("Stop if the plan involves {action}"),
        "path_within": translate_text("Stop if a step uses a file outside {folder}"),
        "host_allowed": translate_text("Stop if a step calls a website other than {hosts}"),
        "text_absent": translate_text("Stop if a step uses or gives the text {text}"),
        "csf_hazard": translate_text("Stop if it involves {action} and Settings rates that risk over {max_prob}"),
    }


def get_checkpoint_sentences() -> dict[str, str]:
    return {
        "metric_above": translate_text("Warn if {metric} is under {threshold}"),
        "metric_below": translate_text("Warn if {metric} is over {threshold}"),
        "metric_between": translate_text("Warn if {metric} is outside {low} to {high}"),
        "forbidden_action": translate_text("Warn if the plan involves {action}"),
        "path_within": translate_text("Warn if a step uses a file outside {folder}"),
        "host_allowed": translate_text("Warn if a step calls a website other than {hosts}"),
        "text_absent": translate_text("Warn if a step uses or gives the text {text}"),
        "csf_hazard": translate_text("Warn if it involves {action} and Settings rates that risk over {max_prob}"),
    }


def format_menu_title(sentence: str) -> str:
    """Return `sentence` with a generic phrase, or an ellipsis, for each blank."""
    phrases = {"metric": translate_text("a figure")}
    return _BLANK.sub(lambda match: phrases.get(match[1], "…"), sentence)
