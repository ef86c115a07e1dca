"""A span of personal data, and the resolution of overlapping spans."""

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from tunewell.parsing.words import WORD_PATTERN

_PERSON_THRESHOLD = 0.2
_DEFAULT_THRESHOLD = 0.45
"""Under 0.5, so that one of two recognizers suffices."""
CONFIDENT_SCORE = 0.9
"""A detection with a lower score is listed for review."""
TERM_WORD = re.compile(WORD_PATTERN)


class Category(StrEnum):
    """The type of a span. Its value is the prefix of its placeholder."""

    PERSON = "PERSON"
    LOCATION = "PLACE"
    ORGANIZATION = "ORGANISATION"
    EMAIL = "EMAIL"
    PHONE = "PHONE"
    IBAN = "IBAN"
    CARD = "CARD"
    LINK = "LINK"
    USERNAME = "USERNAME"
    OTHER = "PRIVATE"


class Detection(NamedTuple):
    """The characters `start:end` of a text, and the probability that they are personal data."""

    start: int
    end: int
    category: Category
    score: float = 1.0

    @property
    def is_over_threshold(self) -> bool:
        return self.score >= get_redaction_threshold(self.category)


def get_redaction_threshold(category: Category) -> float:
    """Return the score from which a span is replaced. It is under 0.5: a miss costs more than a false positive."""
    return _PERSON_THRESHOLD if category is Category.PERSON else _DEFAULT_THRESHOLD


def merge_detections(detections: Iterable[Detection]) -> list[Detection]:
    """Return disjoint detections in order. Overlapping ones become their union, with the longest one's category."""
    merged: list[Detection] = []
    longest_length = 0
    for detection in sorted(detections, key=lambda item: (item.start, -item.end, -item.score)):
        length = detection.end - detection.start
        if not merged or detection.start >= merged[-1].end:
            merged.append(detection)
            longest_length = length
            continue
        previous = merged[-1]
        longest = detection if length > longest_length else previous
        merged[-1] = longest._replace(start=previous.start, end=max(previous.end, detection.end))
        longest_length = max(longest_length, length)
    return merged


def normalize_word(word: str) -> str:
    """Return `word` without differences of case, accents and character width."""
    if word.isascii():
        return word.lower()
    decomposed = unicodedata.normalize("NFKD", word)
    return "".join(character for character in decomposed if not unicodedata.combining(character)).casefold()


def compute_term_key(text: str) -> str:
    """Return the normalized words of `text`, so that "Zoë Day" and "zoe_day" are one term."""
    return " ".join(normalize_word(word) for word in TERM_WORD.findall(text.replace("_", " ")))
