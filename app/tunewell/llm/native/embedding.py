"""Embedding texts with a BERT-style encoder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import llama_cpp
import numpy as np

from tunewell.llm.native.llama_model import BatchToken, LlamaModel
from tunewell.llm.protocol import Vectors

_CONTEXT_TOKENS = 256
"""The maximum token count of a window, and of a batch."""
_WINDOW_TEXT_TOKENS = _CONTEXT_TOKENS - 2
"""Each window also has a start token and a separator token."""
_MAX_SEQUENCE_COUNT = 64


class _TextWindow(NamedTuple):
    text_index: int
    tokens: list[int]


class EmbeddingEngine:
    """A loaded encoder."""

    def __init__(self, path: Path) -> None:
        self.model = LlamaModel(path)
        self.model.create_context(
            _CONTEXT_TOKENS,
            _MAX_SEQUENCE_COUNT,
            n_ctx=_CONTEXT_TOKENS,
            embeddings=True,
            # Flash attention skips the pairs of tokens that belong to different texts of a batch.
            flash_attn_type=llama_cpp.LLAMA_FLASH_ATTN_TYPE_ENABLED,
        )
        self._dimension = self.model.hidden_size

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return unit-length embeddings, of shape (len(texts), dimension).

        A long text is split into windows, whose embeddings are averaged with their token counts as weights.
        """
        vectors = np.zeros((len(texts), self._dimension), np.float32)
        for windows in self._batch_windows(texts):
            batch = [
                BatchToken(token, position, [sequence_id], needs_output=True)
                for sequence_id, window in enumerate(windows)
                for position, token in enumerate(window.tokens)
            ]
            self.model.decode_batch(batch)
            for sequence_id, window in enumerate(windows):
                pointer = llama_cpp.llama_get_embeddings_seq(self.model.context, sequence_id)
                vectors[window.text_index] += len(window.tokens) * np.ctypeslib.as_array(pointer, (self._dimension,))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _batch_windows(self, texts: Sequence[str]) -> Iterator[list[_TextWindow]]:
        """Yield consecutive windows, as many at a time as fit in one batch."""
        windows: list[_TextWindow] = []
        token_count = 0
        for text_index, text in enumerate(texts):
            for tokens in self._split_text(text):
                if token_count + len(tokens) > _CONTEXT_TOKENS or len(windows) == _MAX_SEQUENCE_COUNT:
                    yield windows
                    windows = []
                    token_count = 0
                windows.append(_TextWindow(text_index, tokens))
                token_count += len(tokens)
        yield windows

    def _split_text(self, text: str) -> Iterator[list[int]]:
        """Yield the tokens of each window. An empty text has one window."""
        start_token = llama_cpp.llama_vocab_bos(self.model.vocab)
        separator_token = llama_cpp.llama_vocab_sep(self.model.vocab)
        tokens = self.model.tokenize_text(text)
        for offset in range(0, max(len(tokens), 1), _WINDOW_TEXT_TOKENS):
            yield [start_token, *tokens[offset : offset + _WINDOW_TEXT_TOKENS], separator_token]
