"""The words of a text, as sequence taggers read them."""

import re
from collections.abc import Sequence

from tunewell.parsing.spans import TOKEN_PATTERN

type WordOffsets = list[tuple[int, int]]

_WORD = re.compile(rf"https?://\S+|{TOKEN_PATTERN.pattern}")


def find_word_offsets(text: str) -> WordOffsets:
    """Return the start and end of each word. A URL is one word, and so is each punctuation character."""
    return [match.span() for match in _WORD.finditer(text)]


def list_words(texts: Sequence[str], offset_lists: Sequence[WordOffsets]) -> list[list[str]]:
    return [
        [_shorten_url(text[start:end]) for start, end in offsets]
        for text, offsets in zip(texts, offset_lists, strict=True)
    ]


def _shorten_url(word: str) -> str:
    """A URL would cost many tokens, and says little about its neighbors."""
    return "http" if word.startswith(("http://", "https://")) else word
