"""Plain-language definitions of the statistics that the window displays."""

from PySide6.QtWidgets import QPushButton, QWidget

from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.dialogs import create_info_dialog
from tunewell.gui.widgets.layouts import STRETCH, create_card, create_column, create_scroll_area

HELD_OUT_TEST_TERMS = ("Practice and held-out examples", "Fixed and broke", "p", "Look", "Tokens")

_DIALOG_WIDTH = 640
_DIALOG_BASE_HEIGHT = 160
_DIALOG_MAX_HEIGHT = 620
_HEIGHT_PER_TERM = 88


def _build_entries() -> dict[str, tuple[str, str]]:
    """Return the translated (heading, definition) of each term."""
    return {
        "Practice and held-out examples": (
            translate_text("Practice and held-out examples"),
            translate_text(
                "Tunewell learns from the practice examples, so a score on them can flatter. The held-out ones are "
                "sealed until the final test, like an exam. Only they can prove a gain."
            ),
        ),
        "Interval": (
            translate_text("The range in brackets"),
            translate_text(
                "A percentage that is measured on some rows is never exact. “92% right (88 to 95)” means that the true "
                "figure is very likely between 88% and 95%: 19 of 20 such ranges hold it. More rows make it narrower."
            ),
        ),
        "Confidence": (
            translate_text("How sure it is"),
            translate_text(
                "How often answers like this one were right on practice examples. Of the rows marked 90% sure, about "
                "nine in ten are right, as long as new rows resemble your examples."
            ),
        ),
        "Labels": (
            translate_text("The status of an answer"),
            translate_text(
                "Needs review: the answer is less sure than your aim needs, might be a rare answer or one that must "
                "not be missed, is for a row unlike your examples, failed a check, or could not be read. Draft: none "
                "of that. Qualified draft: it also passed a check that could have failed. Reviewed: a person has "
                "checked it."
            ),
        ),
        "Spot check": (
            translate_text("Spot check"),
            translate_text(
                "A row drawn at random, which you answer without seeing Tunewell's answer. That makes it a fair "
                "measure of the rows that nobody reviews."
            ),
        ),
        "Floor": (
            translate_text("The lowest accuracy that you accept"),
            translate_text(
                "The least share of right answers that you can live with, among rows that nobody reviews. You can "
                "check less once spot checks show that the version is above it."
            ),
        ),
        "Fixed and broke": (
            translate_text("Fixed and broke"),
            translate_text(
                "Both versions answer the same examples. Fixed counts those that only the new version got right, and "
                "broke those that only the old one did. The rest say nothing about which is better."
            ),
        ),
        "p": (
            translate_text("The chance of luck (p)"),
            translate_text(
                "How often luck alone would give a lead this large, if the two versions were equally good. 0.01 is "
                "once in a hundred tries. It does not say how large the gain is."
            ),
        ),
        "Look": (
            translate_text("Repeated tests"),
            translate_text(
                "Testing again and again gives luck more chances, so each further test on the same held-out examples "
                "needs a smaller p. New examples start afresh."
            ),
        ),
        "The race": (
            translate_text("Methods that were tried"),
            translate_text(
                "Each method answers the same practice examples, a few at first and then more, and those that fall "
                "behind are dropped. A score on few rows is rough, and scores on different numbers of rows do not "
                "compare well."
            ),
        ),
        "Tokens": (
            translate_text("Tokens"),
            translate_text("The pieces of words that the model reads and writes. More tokens take more time."),
        ),
        "Hazard": (
            translate_text("The risk of a plan"),
            translate_text(
                "Each kind of action has a figure for how likely it is to do harm, which you can change under "
                "Settings. They are estimates, not measurements. When those of a plan come to more than the limit, "
                "you are asked first."
            ),
        ),
    }


def show_glossary(parent: QWidget, *terms: str) -> None:
    """Open a dialog that defines `terms`, or every term if there are none."""
    entries = _build_entries()
    columns = [
        create_column(create_label(heading, "heading"), create_label(definition), spacing=Spacing.XS)
        for heading, definition in map(entries.__getitem__, terms or entries)
    ]
    body = create_scroll_area(create_column(create_card(create_column(*columns, spacing=Spacing.L)), STRETCH))
    dialog = create_info_dialog(parent, translate_text("What this means"), body)
    dialog.resize(_DIALOG_WIDTH, min(_DIALOG_BASE_HEIGHT + _HEIGHT_PER_TERM * len(columns), _DIALOG_MAX_HEIGHT))
    dialog.open()


def create_glossary_link(*terms: str) -> QPushButton:
    """Create the link that is placed beside a statistic and opens the definitions of `terms`."""
    text = translate_text("What does this mean?")
    link: QPushButton = create_button(text, lambda: show_glossary(link.window(), *terms), "link")
    link.setAccessibleName(f"{text} {_build_entries()[terms[0]][0]}")
    return link
