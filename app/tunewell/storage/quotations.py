"""Finding and redacting quotations of deleted texts in other text."""

import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile

PLACEHOLDER = "[deleted]"

_WORD_PATTERN = re.compile(r"[^\W_]+")
_COLUMN_NAME_PATTERN = re.compile(r"^[^:\n]{1,60}: ")
_ELLIPSIS = "…"
_MIN_DISTINCTIVE_LENGTH = 12
"""A shorter text counts as quoted only where no word is adjacent to it."""
_MIN_LINE_LENGTH = 24
"""A shorter line of a multi-line text is not searched for separately."""


class QuotationFinder:
    """Finds quotations of `texts`.

    Case, whitespace and punctuation are ignored, so CSV quoting does not hide a quotation. A prefix of a text that is
    followed by an ellipsis also matches.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts: set[str] = set()
        for text in texts:
            self._texts.add(_join_words(text))
            if "\n" in text:  # An input that joins several columns has a line for each.
                lines = (_join_words(_COLUMN_NAME_PATTERN.sub("", line)) for line in text.splitlines())
                self._texts.update(line for line in lines if len(line) >= _MIN_LINE_LENGTH)
        self._texts.discard("")
        self._sorted_texts = sorted(self._texts)
        self._max_length = max(map(len, self._texts), default=0)
        self._prefixes = {text[:_MIN_DISTINCTIVE_LENGTH] for text in self._texts}
        self._short_lengths = {len(text) for text in self._texts if len(text) < _MIN_DISTINCTIVE_LENGTH}

    def redact_text(self, text: str) -> str:
        """Return `text` with each quotation replaced by `PLACEHOLDER`."""
        *truncated_segments, last_segment = text.split(_ELLIPSIS)
        segments = [self._redact_segment(segment, is_truncated=True) for segment in truncated_segments]
        segments.append(self._redact_segment(last_segment, is_truncated=False))
        return _ELLIPSIS.join(segments)

    def is_quoted_in(self, text: str) -> bool:
        """Return whether `text` contains a quotation."""
        return self.redact_text(text) != text

    def _redact_segment(self, segment: str, *, is_truncated: bool) -> str:
        parts = []
        position = 0
        for start, end in self._find_spans(segment, is_truncated=is_truncated):
            parts += [segment[position:start], PLACEHOLDER]
            position = end
        parts.append(segment[position:])
        return "".join(parts)

    def _find_spans(self, segment: str, *, is_truncated: bool) -> Iterator[tuple[int, int]]:
        """Yield the start and end offsets in `segment` of the longest quotation at each word, without overlaps."""
        words = [word.casefold() for word in _WORD_PATTERN.findall(segment)]
        joined_words = "".join(words)
        word_offsets = list(accumulate(map(len, words), initial=0))
        word_spans: list[tuple[int, int]] = []
        next_index = 0
        for start_index, offset in enumerate(word_offsets[:-1]):
            prefix = joined_words[offset : offset + _MIN_DISTINCTIVE_LENGTH]
            if start_index < next_index or not self._can_start_quotation(prefix):
                continue
            if not word_spans:  # Computed on demand, because most segments have no candidate.
                word_spans = [match.span() for match in _WORD_PATTERN.finditer(segment)]
            common_length = self._measure_common_prefix(joined_words[offset : offset + self._max_length])
            max_end_index = bisect_right(word_offsets, offset + common_length) - 1
            for end_index in range(max_end_index, start_index, -1):
                candidate = joined_words[offset : word_offsets[end_index]]
                start = word_spans[start_index][0]
                end = word_spans[end_index - 1][1]
                if len(candidate) >= _MIN_DISTINCTIVE_LENGTH:
                    is_match = candidate in self._texts or (is_truncated and end_index == len(words))
                else:
                    is_match = candidate in self._texts and not _has_adjacent_word(segment, start, end)
                if is_match:
                    yield start, end
                    next_index = end_index
                    break

    def _can_start_quotation(self, prefix: str) -> bool:
        return prefix in self._prefixes or any(prefix[:length] in self._texts for length in self._short_lengths)

    def _measure_common_prefix(self, candidate: str) -> int:
        """Return the length of the longest prefix that `candidate` shares with any text."""
        # That text is adjacent to `candidate` in sorted order.
        index = bisect_left(self._sorted_texts, candidate)
        neighbors = self._sorted_texts[max(index - 1, 0) : index + 1]
        return max(_count_equal_leading_characters(candidate, neighbor) for neighbor in neighbors)


def _join_words(text: str) -> str:
    return "".join(_WORD_PATTERN.findall(text)).casefold()


def _count_equal_leading_characters(first: str, second: str) -> int:
    return sum(takewhile(bool, map(operator.eq, first, second, strict=False)))


def _has_adjacent_word(segment: str, start: int, end: int) -> bool:
    """Return whether at most one space separates the span from a letter or digit."""
    previous_character = segment[max(start - 2, 0) : start].rstrip(" ")[-1:]
    next_character = segment[end : end + 2].lstrip(" ")[:1]
    return previous_character.isalnum() or next_character.isalnum()
