"""Contextual vectors of the words of a text, from a BERT-style encoder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import llama_cpp
import numpy as np

from tunewell.llm.native.llama_model import BatchToken, LlamaModel
from tunewell.llm.protocol import Vectors

_CONTEXT_TOKENS = 256
_WINDOW_TEXT_TOKENS = _CONTEXT_TOKENS - 2
"""Each window also has a start token and a separator token."""
_MAX_SEQUENCE_COUNT = 64
_MAX_WORD_TOKENS = 6
_MAX_WORD_CHARACTERS = 40
_OVERLAP_WORDS = 10
"""A word has at least this much context on each side, unless its text ends there."""


class _Window(NamedTuple):
    word_tokens: Sequence[list[int]]
    output_words: range
    """The indices in `word_tokens` of the words that take their vectors from this window."""

    @property
    def token_count(self) -> int:
        return sum(map(len, self.word_tokens)) + 2


class WordEmbeddingEngine:
    """A loaded encoder without pooling."""

    def __init__(self, path: Path) -> None:
        self.model = LlamaModel(path)
        self.model.create_context(
            _CONTEXT_TOKENS,
            _MAX_SEQUENCE_COUNT,
            n_ctx=_CONTEXT_TOKENS,
            embeddings=True,
            pooling_type=llama_cpp.LLAMA_POOLING_TYPE_NONE,
            flash_attn_type=llama_cpp.LLAMA_FLASH_ATTN_TYPE_ENABLED,
        )

    def embed_words(self, word_lists: Sequence[Sequence[str]]) -> Iterator[Vectors]:
        """Yield consecutive blocks of rows: for each word, the mean of the last layer's outputs at its tokens."""
        windows: list[_Window] = []
        token_count = 0
        for words in word_lists:
            for window in _split_windows(list(map(self._tokenize_word, words))):
                if token_count + window.token_count > _CONTEXT_TOKENS or len(windows) == _MAX_SEQUENCE_COUNT:
                    yield self._embed_windows(windows)
                    windows, token_count = [], 0
                windows.append(window)
                token_count += window.token_count
        if windows:
            yield self._embed_windows(windows)

    def _tokenize_word(self, word: str) -> list[int]:
        tokens = self.model.tokenize_text(word[:_MAX_WORD_CHARACTERS])
        return tokens[:_MAX_WORD_TOKENS] or [llama_cpp.llama_vocab_sep(self.model.vocab)]

    def _embed_windows(self, windows: Sequence[_Window]) -> Vectors:
        batch: list[BatchToken] = []
        word_slices = []
        for sequence_id, window in enumerate(windows):
            tokens = [llama_cpp.llama_vocab_bos(self.model.vocab)]
            for word_index, word_tokens in enumerate(window.word_tokens):
                if word_index in window.output_words:
                    start = len(batch) + len(tokens)
                    word_slices.append(slice(start, start + len(word_tokens)))
                tokens += word_tokens
            tokens.append(llama_cpp.llama_vocab_sep(self.model.vocab))
            batch += [BatchToken(token, index, [sequence_id], needs_output=True) for index, token in enumerate(tokens)]
        self.model.decode_batch(batch)
        pointer = llama_cpp.llama_get_embeddings(self.model.context)
        states = np.ctypeslib.as_array(pointer, (len(batch), self.model.hidden_size))
        return np.array([states[word_slice].mean(axis=0) for word_slice in word_slices], np.float32)


def _split_windows(word_tokens: Sequence[list[int]]) -> Iterator[_Window]:
    """Yield overlapping windows, whose `output_words` cover each word once."""
    first_output = 0
    while first_output < len(word_tokens):
        start = end = max(first_output - _OVERLAP_WORDS, 0)
        token_count = 0
        while end < len(word_tokens) and token_count + len(word_tokens[end]) <= _WINDOW_TEXT_TOKENS:
            token_count += len(word_tokens[end])
            end += 1
        output_end = end if end == len(word_tokens) else end - _OVERLAP_WORDS
        yield _Window(word_tokens[start:end], range(first_output - start, output_end - start))
        first_output = output_end
