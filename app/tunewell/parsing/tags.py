"""Parsing of tag lists: the canonical form, JSON, and separators that are inferred from a whole column."""

# ruff: noqa: RUF001 - the patterns match full-width punctuation
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from tunewell.core.booleans import parse_boolean
from tunewell.core.text import normalize_text
from tunewell.parsing.words import estimate_word_count

_QUOTED_TAG = re.compile(r'\s*"((?:[^"]|"")*)"')
_REQUIRES_QUOTES = re.compile(r'[;；\n]|\A["\[{]')
_BRACKETED_LIST = re.compile(r"\[([^\[\]]*)\]")
_OUTSIDE_PARENTHESES = r"(?![^()]{0,200}\))"
_CANONICAL_SEPARATOR = re.compile(r"[;；\n]")
_COMMA = re.compile(",")
# A comma between two digits is part of a number.
_INFERRED_SEPARATORS = tuple(
    re.compile(f"(?:{pattern}){_OUTSIDE_PARENTHESES}")
    for pattern in (r"\|", r"(?<!\d),|,(?!\d)|[，、]", r"\s(?=#\w)", r"\s[+&]\s", r"(?<=[^\W\d]) ?/ ?(?=[^\W\d])")
)
_NO_TAG_SPELLINGS = frozenset(["", "none", "n/a", "-", "–", "—"])

_MIN_LIST_COUNT = 3
_MIN_LIST_FRACTION = 0.05
_MIN_RECOMBINED_FRACTION = 1 / 3
_MIN_COMPOUND_ROW_COUNT = 3
_MAX_TAG_WORDS = 8
_MIN_SHORT_TAG_FRACTION = 0.9
_MAX_SINGLETON_FRACTION = 0.5


class _Item(NamedTuple):
    text: str
    is_atomic: bool = False
    """Whether quotes or JSON delimit it, so that no separator applies inside it."""


class _Part(NamedTuple):
    """An item, and its offsets in the text that it was split from."""

    item: _Item
    start: int
    end: int

    @property
    def key(self) -> str:
        return normalize_text(self.item.text)


def format_tags(tags: Iterable[str]) -> str:
    """Return the canonical form: sorted, and joined with "; ". A tag that would be split is quoted as in CSV."""
    return "; ".join(
        _quote_tag(tag) if _REQUIRES_QUOTES.search(tag) else tag for tag in sorted(tags, key=normalize_text)
    )


def parse_tags(text: str) -> list[str]:
    """Return the distinct tags of the canonical form, of a JSON list, or of a JSON object of booleans."""
    return _collect_tags(_parse_items(text))


def parse_json_record(text: str) -> dict[str, str] | None:
    """Return the JSON object that is the whole of `text`, with its values as strings, or None if it is not one."""
    record = _load_json(text) if text.startswith("{") else None
    if not isinstance(record, dict):
        return None
    return {name: "" if value is None else str(value) for name, value in record.items()}


def parse_tag_column(cells: Sequence[str], known_tags: Collection[str] = ()) -> list[list[str]]:
    """Return the tags of each of `cells`, whose separators are inferred. None of `known_tags` is split."""
    row_counts = Counter(cells)
    items_by_cell = {cell: _parse_items(cell) for cell in row_counts}
    for separator in _INFERRED_SEPARATORS:
        item_counts: Counter[_Item] = Counter()
        for cell, items in items_by_cell.items():
            item_counts.update(dict.fromkeys(items, row_counts[cell]))
        if splits := _plan_splits(item_counts, separator, known_tags):
            items_by_cell = {
                cell: [part for item in items for part in splits.get(item, [item])]
                for cell, items in items_by_cell.items()
            }
    tags_by_cell = {cell: _collect_tags(items) for cell, items in items_by_cell.items()}
    return [tags_by_cell[cell] for cell in cells]


def is_tag_column(cells: Sequence[str]) -> bool:
    """Return whether `cells` are lists of short items that repeat, and that occur in varying combinations."""
    key_lists = [tuple(map(normalize_text, tags)) for tags in parse_tag_column(cells)]
    key_counts = Counter(key for keys in key_lists for key in keys)
    if sum(len(keys) > 1 for keys in key_lists) < max(_MIN_LIST_COUNT, _MIN_LIST_FRACTION * len(cells)):
        return False
    if fmean(estimate_word_count(key) <= _MAX_TAG_WORDS for key in key_counts.elements()) < _MIN_SHORT_TAG_FRACTION:
        return False
    if sum(count == 1 for count in key_counts.values()) > _MAX_SINGLETON_FRACTION * key_counts.total():
        return False
    return all(map(_BRACKETED_LIST.fullmatch, cells)) or _has_recombining_items(set(key_lists), ())


def _has_recombining_items(key_lists: Collection[Sequence[str]], known_keys: Collection[str]) -> bool:
    """Return whether items that follow a separator in one list start another.

    The parts of labels such as "Hardware, laptop" keep their positions, so those are not lists.
    """
    first_keys = {*known_keys, *(keys[0] for keys in key_lists if keys)}
    lists = [keys for keys in key_lists if len(keys) > 1]
    recombined_count = sum(not first_keys.isdisjoint(keys[1:]) for keys in lists)
    return recombined_count >= max(_MIN_LIST_COUNT, _MIN_RECOMBINED_FRACTION * len(lists))


def _plan_splits(
    item_counts: Counter[_Item], separator: re.Pattern[str], known_tags: Collection[str]
) -> dict[_Item, list[_Item]]:
    """Return the parts of each item that is a list under `separator`.

    If the column does not use `separator` throughout, an item is split only if each of its parts is also a whole tag.
    """
    known_keys = set(map(normalize_text, known_tags))
    parts_by_item = {
        item: _split_parts(item.text, separator)
        for item in item_counts
        if not item.is_atomic and separator.search(item.text) and normalize_text(item.text) not in known_keys
    }
    whole_keys = known_keys | {normalize_text(item.text) for item in item_counts if item not in parts_by_item}
    if not _has_recombining_items({tuple(part.key for part in parts) for parts in parts_by_item.values()}, whole_keys):
        return {
            item: [part.item for part in parts]
            for item, parts in parts_by_item.items()
            if all(part.key in whole_keys for part in parts)
        }
    compound_pairs = _find_inseparable_pairs(parts_by_item, item_counts, whole_keys)
    for tag in known_tags:
        compound_pairs.update(pairwise(part.key for part in _split_parts(tag, separator)))
    return {item: _merge_parts(item.text, parts, compound_pairs) for item, parts in parts_by_item.items()}


def _find_inseparable_pairs(
    parts_by_item: dict[_Item, list[_Part]], item_counts: Counter[_Item], whole_keys: Collection[str]
) -> set[tuple[str, str]]:
    """Return the adjacent parts that never occur apart. Each pair is one tag that contains the separator."""
    key_counts: Counter[str] = Counter()
    pair_counts: Counter[tuple[str, str]] = Counter()
    for item, parts in parts_by_item.items():
        keys = [part.key for part in parts]
        key_counts.update(dict.fromkeys(keys, item_counts[item]))
        pair_counts.update(dict.fromkeys(pairwise(keys), item_counts[item]))
    return {
        pair
        for pair, count in pair_counts.items()
        if count >= _MIN_COMPOUND_ROW_COUNT and all(key_counts[key] == count and key not in whole_keys for key in pair)
    }


def _merge_parts(text: str, parts: Sequence[_Part], compound_pairs: Collection[tuple[str, str]]) -> list[_Item]:
    merged_parts = list(parts[:1])
    for previous_part, part in pairwise(parts):
        if (previous_part.key, part.key) in compound_pairs:
            start = merged_parts[-1].start
            merged_parts[-1] = _Part(_Item(text[start : part.end].strip()), start, part.end)
        else:
            merged_parts.append(part)
    return [part.item for part in merged_parts]


def _split_parts(text: str, separator: re.Pattern[str]) -> list[_Part]:
    """Split `text` at each `separator` that is not inside a quoted item. Empty parts are omitted."""
    parts = []
    start = 0
    while start < len(text):
        quotation = _QUOTED_TAG.match(text, start)
        delimiter = separator.search(text, quotation.end() if quotation else start)
        end = delimiter.start() if delimiter else len(text)
        if quotation and not text[quotation.end() : end].strip():
            parts.append(_Part(_Item(quotation[1].replace('""', '"').strip(), is_atomic=True), start, end))
        elif unquoted_text := text[start:end].strip():
            parts.append(_Part(_Item(unquoted_text), start, end))
        start = delimiter.end() if delimiter else end
    return parts


def _parse_items(text: str) -> list[_Item]:
    text = text.strip()
    if (record := parse_json_record(text)) is not None:
        return [_Item(name.strip(), is_atomic=True) for name, value in record.items() if parse_boolean(value)]
    if isinstance(values := _load_json(text) if text.startswith("[") else None, list):
        return [_Item(str(value).strip(), is_atomic=True) for value in values if value is not None]
    if match := _BRACKETED_LIST.fullmatch(text):
        # Python's `repr` of a list has single quotes.
        list_text = re.sub(r"(?<![^,\s])'([^']*)'(?=\s*(?:,|\Z))", lambda tag: _quote_tag(tag[1]), match[1])
        return [part.item for part in _split_parts(list_text, _COMMA)]
    if normalize_text(text) in _NO_TAG_SPELLINGS:
        return []
    return [part.item for part in _split_parts(text, _CANONICAL_SEPARATOR)]


def _collect_tags(items: Iterable[_Item]) -> list[str]:
    tags_by_key: dict[str, str] = {}
    for item in items:
        tags_by_key.setdefault(normalize_text(item.text), item.text)
    return [tag for key, tag in tags_by_key.items() if key not in _NO_TAG_SPELLINGS]


def _quote_tag(tag: str) -> str:
    return '"' + tag.replace('"', '""') + '"'


def _load_json(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None
