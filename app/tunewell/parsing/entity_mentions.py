"""Entity mentions: their list format in a cell, and their offsets in a text."""

# ruff: noqa: RUF001 - the patterns match full-width punctuation
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tunewell.core.text import normalize_text
from tunewell.parsing.completions import trim_answer
lazy from tunewell.parsing.spans import find_span_offsets

DEFAULT_SEPARATORS = ";；|\n"
COMMA_SEPARATORS = ",，、"


class Mention(NamedTuple):
    """`text` as an entity of type `label`. `start` is its offset in code points, or None if that is unknown."""

    label: str
    text: str
    start: int | None = None

    @property
    def key(self) -> tuple[str, str]:
        """Equal for the mentions of one entity: it ignores offsets, case, spacing and surrounding punctuation."""
        return self.label, normalize_text(trim_answer(self.text) or self.text)


def split_mention_list(cell: str, separators: str = DEFAULT_SEPARATORS) -> list[str]:
    """Return the items of `cell`. As in CSV, an item in double quotes may contain `separators` and doubled quotes."""
    character_class = re.escape(separators)
    pattern = rf'[^\S\n]*(?:"((?:[^"]|"")*)"[^\S\n]*(?=[{character_class}]|\Z)|([^{character_class}]+))'
    items = (quoted.replace('""', '"') or plain for quoted, plain in re.findall(pattern, cell))
    return [item.strip() for item in items if item.strip()]


def join_mention_list(items: Iterable[str], separators: str = DEFAULT_SEPARATORS) -> str:
    """Return the cell that `split_mention_list` splits into `items`."""
    quoted_items = []
    for item in items:
        needs_quotes = item.startswith('"') or any(separator in item for separator in separators)
        quoted_items.append('"' + item.replace('"', '""') + '"' if needs_quotes else item)
    return "; ".join(quoted_items)


def locate_mentions(text: str, mentions: Sequence[Mention]) -> list[tuple[int, int, str]]:
    """Return disjoint `(start, end, label)` spans of `text` for `mentions`, in order.

    A mention without a valid offset stands for each of its occurrences. Of overlapping spans, one with an offset
    takes precedence, and then the longer one.
    """
    candidates: list[tuple[int, int, str]] = []
    unlocated_mentions = []
    for mention in mentions:
        if mention.start is not None and text.startswith(mention.text, mention.start):
            candidates.append((mention.start, mention.start + len(mention.text), mention.label))
        else:
            unlocated_mentions.append(mention)
    for mention in sorted(unlocated_mentions, key=lambda mention: -len(mention.text)):
        candidates += [(start, end, mention.label) for start, end in _find_occurrences(text, mention.text)]
    is_covered = bytearray(len(text))
    spans = []
    for start, end, label in candidates:
        if not any(is_covered[start:end]):
            is_covered[start:end] = b"\1" * (end - start)
            spans.append((start, end, label))
    return sorted(spans)


def _find_occurrences(text: str, query: str) -> Iterator[tuple[int, int]]:
    """Yield the occurrences that have the case of `query`, or all of them if none has: "US" is not "us"."""
    occurrences = list(find_span_offsets(text, query))
    yield from [(start, end) for start, end in occurrences if text[start:end].split() == query.split()] or occurrences
