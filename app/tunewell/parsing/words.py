"""Word boundary patterns. In a script that is written without spaces, each character counts as a word."""

import re

_UNSPACED_LETTERS = (
    "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46"  # Thai
    "\u0e81-\u0eb0\u0eb2\u0eb3\u0ebd-\u0ec6\u0edc-\u0edf"  # Lao
    "\u0f40-\u0f6c"  # Tibetan
    "\u1000-\u102a\u103f"  # Myanmar
    "\u1780-\u17b3"  # Khmer
    "\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9d"  # Kana
    "\u3105-\u312f\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Bopomofo and Han
)
_COMBINING_MARKS = (
    "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ece\u0f71-\u0fbc"
    "\u102b-\u103e\u17b4-\u17d3\u3099\u309a\uff9e\uff9f"
)
_UNSPACED = _UNSPACED_LETTERS + _COMBINING_MARKS
# One character of an unspaced script with its combining marks.
_CLUSTER = f"[{_UNSPACED}][{_COMBINING_MARKS}]*"
_SPACED_LETTER = rf"[^\W{_UNSPACED}]"
_UNSPACED_CHARACTERS_PER_WORD = 2

UNSPACED_CLUSTER = re.compile(_CLUSTER)
WORD_PATTERN = f"{_CLUSTER}|{_SPACED_LETTER}+"
"""A word without punctuation."""
CHUNK_PATTERN = rf"{_CLUSTER}|[^\s{_UNSPACED}]+"
"""A word with the punctuation that is attached to it."""
WORD_START = f"(?:(?<!{_SPACED_LETTER})|(?=[{_UNSPACED}]))"
WORD_END = f"(?:(?!{_SPACED_LETTER})|(?<=[{_UNSPACED}]))(?![{_COMBINING_MARKS}])"


def count_words(text: str) -> int:
    """Return `len(text.split())`, except that each character of an unspaced script is a word."""
    return len(text.split()) if text.isascii() else len(re.findall(CHUNK_PATTERN, text))


def estimate_word_count(text: str) -> float:
    """Return a length that is comparable across scripts: two unspaced characters count as one word."""
    cluster_count = len(UNSPACED_CLUSTER.findall(text))
    return count_words(text) - cluster_count + cluster_count / _UNSPACED_CHARACTERS_PER_WORD
