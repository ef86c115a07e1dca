"""Parsing of an input into a question and its lettered or numbered options."""

import re
from typing import NamedTuple

# "A.", "A)", "(A)" or "A:", followed by text.
_MARKER = r"\(?(?P<key>[A-H1-9])[.):](?=\s+\S)"
_LINE_START_MARKER = re.compile(rf"^[^\S\n]*{_MARKER}", re.MULTILINE)
_INLINE_MARKER = re.compile(rf"(?<!\S){_MARKER}")
_KEY_SEQUENCES = ("ABCDEFGH", "123456789")
_MIN_OPTION_COUNT = 2


class MultipleChoiceQuestion(NamedTuple):
    """An input, split into the `stem` (all text outside the options) and each option's text by its letter or number."""

    stem: str
    options: dict[str, str]


def parse_question(text: str) -> MultipleChoiceQuestion:
    """Split `text` into its stem and options. If it has no options, the stem is `text`."""
    markers = _find_option_markers(text)
    if not markers:
        return MultipleChoiceQuestion(text, {})
    # The last option ends with its line. Later text, such as another input column, belongs to the stem.
    options_end = _find_line_end(text, markers[-1].end())
    option_ends = [*(marker.start() for marker in markers[1:]), options_end]
    options = {
        marker["key"]: text[marker.end() : end].strip() for marker, end in zip(markers, option_ends, strict=True)
    }
    stem_parts = [text[: markers[0].start()].strip(), text[options_end:].strip()]
    return MultipleChoiceQuestion("\n".join(filter(None, stem_parts)), options)


def _find_option_markers(text: str) -> list[re.Match[str]]:
    """Return the markers of the longest sequence of options.

    Markers at the start of a line are preferred, because "C." within a line may be the end of "vitamin C.".
    """
    line_start_markers = list(_LINE_START_MARKER.finditer(text))
    inline_markers = list(_INLINE_MARKER.finditer(text))
    sequences = [
        _find_sequence(line_start_markers, keys) or _find_sequence(inline_markers, keys) for keys in _KEY_SEQUENCES
    ]
    return max(sequences, key=len)


def _find_sequence(markers: list[re.Match[str]], keys: str) -> list[re.Match[str]]:
    """Return the longest subsequence of `markers` that spells a prefix of `keys`, or [] if it is too short.

    Of several, return the latest, because options follow their question.
    """
    length = 0
    for marker in markers:
        if length < len(keys) and marker["key"] == keys[length]:
            length += 1
    if length < _MIN_OPTION_COUNT:
        return []
    unmatched_keys = list(keys[:length])
    sequence: list[re.Match[str]] = []
    for marker in reversed(markers):
        if unmatched_keys and marker["key"] == unmatched_keys[-1]:
            unmatched_keys.pop()
            sequence.insert(0, marker)
    return sequence


def _find_line_end(text: str, offset: int) -> int:
    """Return the end of the line that has the first non-whitespace character at or after `offset`."""
    content_start = len(text) - len(text[offset:].lstrip())
    line_end = text.find("\n", content_start)
    return len(text) if line_end == -1 else line_end
