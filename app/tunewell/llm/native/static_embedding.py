"""Embedding texts as the mean of static token vectors (Model2Vec)."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

import llama_cpp
import numpy as np

from tunewell.llm.native.llama_model import LlamaModel
from tunewell.llm.protocol import Vectors

_MAX_METADATA_BYTES = 32
_MIN_NORM = 1e-9


class StaticEmbeddingEngine:
    """A loaded static encoder. llama.cpp provides only its tokenizer."""

    def __init__(self, path: Path) -> None:
        self.model = LlamaModel(path, is_vocabulary_only=True)
        buffer = ctypes.create_string_buffer(_MAX_METADATA_BYTES)
        llama_cpp.llama_model_meta_val_str(self.model.handle, b"bert.embedding_length", buffer, len(buffer))
        shape = (self.model.vocab_size, int(buffer.value))
        # The file has one tensor, at its end. Parsing the header in Python would take longer than everything else.
        offset = path.stat().st_size - shape[0] * shape[1] * np.dtype(np.float32).itemsize
        self._token_vectors = np.fromfile(path, np.float32, offset=offset).reshape(shape)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return embeddings of shape (len(texts), dimension), with norm 1, or 0 for a text with no known token."""
        vectors = np.array([self._token_vectors[self.model.tokenize_text(text)].sum(axis=0) for text in texts])
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), _MIN_NORM))
