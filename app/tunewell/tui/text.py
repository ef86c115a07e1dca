"""The conversion of untrusted text to terminal content. None of it is parsed as markup."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

# Text from a user or a model must not be able to move the cursor or override the writing direction.
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class TextSection(NamedTuple):
    heading: str
    body: str


def render_text(text: str) -> Content:
    return Content(_CONTROL_CHARACTERS.sub("\ufffd", text.replace("\r\n", "\n")))


def render_sections(sections: Sequence[TextSection]) -> Content:
    """Render each section as a bold heading above its body."""
    return Content("\n\n").join(
        Content("\n").join([render_text(section.heading).stylize("bold"), render_text(section.body)])
        for section in sections
    )
