"""Hashed features of a token's position in a document: its line, the words before it, and the other amounts."""

import re
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

lazy import numpy as np
lazy from numpy.typing import NDArray

from tunewell.parsing.dates import DATE_PATTERN
from tunewell.parsing.numbers import parse_number

_DECIMAL = re.compile(r"(?<![\d.,])\d[\d.,]*[.,]\d\d(?![.,]?\d)")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d_]+")
_MAX_RANK = 5
_POSITION_BIN_COUNT = 5
_HASH_MULTIPLIER = 0x1F3D5B79A2C4E681
_TEMPLATE_OFFSET = 1000
"""Separates these templates from those of `hash_token_features`."""
_LINE_FEATURE_COUNT = 14


@lru_cache(maxsize=100_000)
def _hash_text(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) + 1


def hash_layout_features(text: str, tokens: Sequence[re.Match[str]]) -> NDArray[np.int64]:
    """Return feature hashes of shape (len(tokens), template_count). `tokens` must not be empty."""
    starts = np.array([token.start() for token in tokens])
    line_ends = [match.end() for match in re.finditer("\n", text)]
    _, line_indices = np.unique([bisect_right(line_ends, start) for start in starts.tolist()], return_inverse=True)
    is_first = np.diff(line_indices, prepend=-1) > 0
    is_last = np.diff(line_indices, append=len(tokens)) > 0
    is_attached = np.array([start == 0 or not text[start - 1].isspace() for start in starts.tolist()])
    # The position in the line and the whitespace on each side decide where a span can start and end.
    edge = is_first + 2 * is_last + 4 * is_attached + 8 * np.append(is_attached[1:], 0)

    is_word = np.array([token[0].isalpha() for token in tokens])
    words = np.array([0, 0, 0, *(_hash_text(token[0].casefold()) for token in tokens if token[0].isalpha()), 0, 0])
    word_counts = np.cumsum(is_word)
    previous = [words[word_counts - is_word + 2 - distance] for distance in range(3)]
    following = [words[word_counts + 3 + distance] for distance in range(2)]

    kind, rank, repetition = _describe_values(text, starts)
    lines = [line for line in text.split("\n") if line.strip()]
    line_features = _hash_lines(lines)[line_indices]
    columns = [
        edge,
        *previous,
        *following,
        _combine_hashes(*previous[:2]),
        _combine_hashes(*following),
        _combine_hashes(kind, edge),
        _combine_hashes(kind, rank),
        _combine_hashes(kind, repetition),
        _combine_hashes(kind, rank, repetition),
        *(_combine_hashes(kind, word) for word in (*previous, *following)),
        _combine_hashes(kind, *previous[:2]),
        *(_combine_hashes(column, kind + 8 * is_first + 16 * is_last) for column in line_features.T),
    ]
    templates = _TEMPLATE_OFFSET + np.arange(len(columns))
    return _combine_hashes(templates, np.column_stack(columns))


def _combine_hashes(first: NDArray[np.int64], *others: NDArray[np.int64]) -> NDArray[np.int64]:
    for other in others:
        first = first * _HASH_MULTIPLIER + other
    return first


def _describe_values(text: str, starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return three rows for the tokens at `starts`: the kind of value that each is in, its rank, and its repetition.

    Kinds 1 to 3 are the first, an inner and the last token of a date, and 4 to 6 those of a decimal amount. Dates
    are ranked by position, and amounts by descending value.
    """
    features = np.zeros((3, len(starts)), np.int64)
    amounts = [(match, parse_number(match[0]) or 0) for match in _DECIMAL.finditer(text)]
    counts = Counter(amount for _, amount in amounts)
    ranks = {amount: rank for rank, amount in enumerate(sorted(counts, reverse=True))}
    values = [(match, 4, ranks[amount], counts[amount]) for match, amount in amounts]
    values += [(match, 1, rank, 1) for rank, match in enumerate(DATE_PATTERN.finditer(text))]
    for match, first_kind, rank, count in values:
        first, end = starts.searchsorted(match.span())
        if first < end:
            features[:, first:end] = [[first_kind + 1], [min(rank, _MAX_RANK)], [min(count, _MAX_RANK)]]
            features[0, [first, end - 1]] = first_kind, first_kind + 2
    return features


def _hash_lines(lines: Sequence[str]) -> NDArray[np.int64]:
    """Return shape (len(lines), _LINE_FEATURE_COUNT). A text of one line has the same features as any other."""
    if len(lines) == 1:
        return np.zeros((1, _LINE_FEATURE_COUNT), np.int64)
    rows = []
    for line in ("", "", *lines, "", ""):
        words = _WORD.findall(line.casefold()) or [""]
        shape = re.sub(r"(.)\1+", r"\1", _WORD.sub("a", _DIGIT.sub("0", line)).replace(" ", ""))
        rows.append([_hash_text(part) for part in (words[0], words[-1], " ".join(words), shape[:_POSITION_BIN_COUNT])])
    hashes = np.array(rows, np.int64)
    indices = np.arange(len(lines))
    return np.column_stack(
        [
            hashes[1:-3, :],
            hashes[2:-2, :],
            hashes[3:-1, [0, 3]],
            hashes[:-4, 0],
            hashes[4:, 0],
            np.minimum(indices, 2 * _POSITION_BIN_COUNT) + 1,
            _POSITION_BIN_COUNT * indices // len(lines) + 1,
        ]
    )
