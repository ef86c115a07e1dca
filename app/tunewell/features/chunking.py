"""Splitting long inputs into chunks that an encoder reads well."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from statistics import median

from tunewell.core.text import normalize_text

MAX_CHUNK_CHARACTERS = 600
"""An input of up to this length is one chunk. Encoders were trained on short texts."""
MAX_READ_CHARACTERS = 100_000
"""Learned predictors read this much of an input. A longer row needs review."""
_MIN_CHUNK_CHARACTERS = 100
_BOILERPLATE_FRACTION = 0.1
_MIN_BOILERPLATE_COUNT = 5
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")  # noqa: RUF001 - CJK sentence terminators


def split_sentences(text: str) -> list[str]:
    sentences = map(str.strip, _SENTENCE_BOUNDARY.split(text[:MAX_READ_CHARACTERS]))
    return [sentence for sentence in sentences if sentence]


class Chunker:
    """Fitted on the train inputs: chunks are about as long as those are, and omit their shared boilerplate."""

    def __init__(self, train_inputs: Sequence[str]) -> None:
        long_inputs = [text for text in train_inputs if len(text) > MAX_CHUNK_CHARACTERS]
        counts = Counter(
            sentence for text in long_inputs for sentence in set(map(normalize_text, split_sentences(text)))
        )
        min_count = max(_BOILERPLATE_FRACTION * len(long_inputs), _MIN_BOILERPLATE_COUNT)
        self._boilerplate = {sentence for sentence, count in counts.items() if count >= min_count}
        lengths = [self._get_content_length(text) for text in train_inputs] or [0]
        self._max_train_length = max(*lengths, MAX_CHUNK_CHARACTERS)
        self._chunk_size = min(max(2 * int(median(lengths)), _MIN_CHUNK_CHARACTERS), MAX_CHUNK_CHARACTERS)

    def split_text(self, text: str) -> list[str]:
        """Return at least one chunk. Consecutive sentences share a chunk while they fit."""
        if len(text) <= MAX_CHUNK_CHARACTERS:
            return [text]
        chunks: list[str] = []
        for sentence in self._get_content_sentences(text):
            for piece in textwrap.wrap(sentence, MAX_CHUNK_CHARACTERS):
                if chunks and len(chunks[-1]) + len(piece) < self._chunk_size:
                    chunks[-1] += f" {piece}"
                else:
                    chunks.append(piece)
        return chunks or [""]

    def is_overlong(self, text: str) -> bool:
        """Return whether `text`, without boilerplate, is longer than one chunk and than every train input."""
        return len(text) > self._max_train_length and self._get_content_length(text) > self._max_train_length

    def _get_content_sentences(self, text: str) -> list[str]:
        sentences = split_sentences(text)
        return [sentence for sentence in sentences if normalize_text(sentence) not in self._boilerplate] or sentences

    def _get_content_length(self, text: str) -> int:
        if len(text) <= MAX_CHUNK_CHARACTERS:
            return len(text)
        return len(" ".join(self._get_content_sentences(text)))
