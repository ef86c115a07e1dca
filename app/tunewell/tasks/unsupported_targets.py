"""Detectors for targets that no built-in task type can score: entity lists, redactions and free text."""

# ruff: noqa: RUF001 - the patterns match full-width punctuation
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.parsing.spans import find_span
from tunewell.parsing.words import WORD_PATTERN, estimate_word_count

MAX_QUOTED_LENGTH = 60
"""A note truncates the answer that it quotes to this many characters."""
LIST_SEPARATORS = re.compile(r"[;；|]")
"""The separators that are rare inside a single value."""

_ALL_SEPARATORS = re.compile(r"[;；|\n,，、]|\s[+&]\s|\s(?=#\w)|(?<=[^\W\d]) ?/ ?(?=[^\W\d])")
_ITEM_DELIMITERS = " []{}\"'"
_ENTITY_TYPE = re.compile(r"\A\w+ ?[:=] ?(?=\D)| ?\(\w+\)\Z")
_PLACEHOLDER = re.compile(r"\[[^\[\]\n]{1,30}\]|<[^<>\n]{1,30}>|\{+\w{1,30}\}+|[*#_xX]{3,}|[█■●]+|\bREDACTED\b")
_WORD = re.compile(WORD_PATTERN)
_DIGIT = re.compile(r"\d")

_MIN_LIST_COUNT = 3
_MIN_LIST_FRACTION = 0.05
_MAX_ITEM_WORDS = 6

_MIN_REDACTED_FRACTION = 0.1
_MIN_RETAINED_WORDS = 3
_MIN_COPIED_WORD_FRACTION = 0.9

_LONG_ANSWER_QUANTILE = 0.9
_MIN_NUMERIC_FRACTION = 0.9
_MAX_VALUE_WORDS = 4
_MAX_NUMERIC_VALUE_WORDS = 7
_MIN_DOCUMENT_WORDS = 30
_MIN_TITLE_WORDS = 3


@dataclass(frozen=True, kw_only=True)
class UnsupportedTarget:
    """A structure that was found in the targets, in words for the window."""

    observation: str
    """Completes "The answers ..."."""
    answer: str
    """A typical answer with that structure."""
    advice: str


def find_composite_target(examples: Sequence[Example], *, has_repeating_answers: bool) -> UnsupportedTarget | None:
    """Describe answers that hold several values each, or return None if they are single values."""
    if answer := find_redaction(examples):
        return UnsupportedTarget(
            observation="are the input with parts hidden (redacted text)",
            answer=answer,
            advice="To hide personal data, use Redact (tunewell redact), which needs no examples.",
        )
    if not has_repeating_answers and (answer := find_entity_list(examples)):
        return UnsupportedTarget(
            observation="list several names from the input",
            answer=answer,
            advice="Copy each name as the input spells it, with semicolons between names.",
        )
    return None


def find_free_text_target(examples: Sequence[Example]) -> UnsupportedTarget | None:
    """Describe answers that are free text, or return None if they are short values."""
    if answer := find_free_text(examples):
        return UnsupportedTarget(
            observation="are free text, such as summaries or replies",
            answer=answer,
            advice="To sort rows, use a column of labels instead.",
        )
    return None


def _split_items(answer: str, separators: re.Pattern[str]) -> list[str]:
    """Return the items of a list. An answer with a part that is too long for an item is a single item."""
    parts = [part.strip(_ITEM_DELIMITERS) for part in separators.split(answer)]
    items = [part for part in parts if part]
    if items and all(estimate_word_count(item) <= _MAX_ITEM_WORDS for item in items):
        return items
    return [answer]


def _has_enough_lists(list_count: int, row_count: int) -> bool:
    return list_count >= max(_MIN_LIST_COUNT, _MIN_LIST_FRACTION * row_count)


def find_entity_list(examples: Sequence[Example], separators: re.Pattern[str] = _ALL_SEPARATORS) -> str | None:
    """Return a typical answer if the answers list several separate spans of their inputs, or None."""
    item_lists = [_split_items(example.expected, separators) for example in examples]
    list_answers = [
        example.expected
        for example, items in zip(examples, item_lists, strict=True)
        if len(items) > 1 and _has_separate_spans(example.input, items)
    ]
    if not _has_enough_lists(len(list_answers), len(examples)):
        return None
    # "Smith, John" has the same number of parts in every row.
    is_fixed_format = len({len(items) for items in item_lists}) == 1
    if is_fixed_format and not LIST_SEPARATORS.search(list_answers[0]):
        return None
    return list_answers[0]


def _has_separate_spans(input_text: str, items: Sequence[str]) -> bool:
    """Return whether all `items` are spans of `input_text`, with a word between two of them."""
    offsets = []
    for item in items:
        span = find_span(input_text, item) or find_span(input_text, _ENTITY_TYPE.sub("", item))
        if not span:
            return False
        start = input_text.index(span)
        offsets.append((start, start + len(span)))
    gaps = (input_text[end:next_start] for (_, end), (next_start, _) in pairwise(sorted(offsets)))
    return any(map(_WORD.search, gaps))


def find_redaction(examples: Sequence[Example]) -> str | None:
    """Return a typical answer if the answers repeat their inputs with placeholders for some words, or None."""
    redactions = [example.expected for example in examples if _is_redaction(example)]
    return redactions[0] if len(redactions) >= _MIN_REDACTED_FRACTION * len(examples) else None


def _is_redaction(example: Example) -> bool:
    if all(placeholder in example.input for placeholder in _PLACEHOLDER.findall(example.expected)):
        return False
    retained_words = _WORD.findall(normalize_text(_PLACEHOLDER.sub(" ", example.expected)))
    if len(retained_words) < _MIN_RETAINED_WORDS:
        return False
    input_words = set(_WORD.findall(normalize_text(example.input)))
    return fmean(word in input_words for word in retained_words) >= _MIN_COPIED_WORD_FRACTION


def find_free_text(examples: Sequence[Example]) -> str | None:
    """Return a long answer if the answers are free text, or None.

    Free text is longer than a name, a date or a code, or is a phrase that summarizes a long input.
    """
    answers = sorted(dict.fromkeys(example.expected for example in examples), key=estimate_word_count)
    long_answer = answers[int(_LONG_ANSWER_QUANTILE * (len(answers) - 1))]
    if fmean(bool(_DIGIT.search(answer)) for answer in answers) >= _MIN_NUMERIC_FRACTION:
        return long_answer if estimate_word_count(long_answer) > _MAX_NUMERIC_VALUE_WORDS else None
    is_title = (
        median(map(estimate_word_count, answers)) >= _MIN_TITLE_WORDS
        and median(estimate_word_count(example.input) for example in examples) >= _MIN_DOCUMENT_WORDS
    )
    return long_answer if is_title or estimate_word_count(long_answer) > _MAX_VALUE_WORDS else None
