"""TF-IDF vectors of hashed character n-grams and word stems."""

import math
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy import sparse

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.features.base import FeatureExtractor, ModelLoader, SparseMatrix
from tunewell.features.chunking import MAX_READ_CHARACTERS

type TermCounter = Callable[[Sequence[str]], SparseMatrix]

HASH_MULTIPLIER = 0x9E3779B97F4A7C15
"""The 64-bit Fibonacci hashing constant."""
MAX_BATCH_CHARACTERS = 4_000_000
_MAX_BATCH_TEXTS = 2000
_NGRAM_SIZES = (3, 4, 5)
_STEM_PATTERN = re.compile(r"(\w{1,6})\w*")
_HASH_BITS = 20
_COLUMN_COUNT = 1 << _HASH_BITS


def count_character_ngrams(texts: Sequence[str], sizes: Sequence[int] = _NGRAM_SIZES) -> SparseMatrix:
    """Count the hashed character n-grams of each text.

    One rolling hash runs over the concatenated texts, which is many times faster than scikit-learn's per-text analyzer.
    """
    padded_texts = [f" {normalize_text(text)[:MAX_READ_CHARACTERS]} " for text in texts]
    encoded = "".join(padded_texts).encode("utf-32-le", "replace")
    code_points = np.frombuffer(encoded, np.uint32).astype(np.uint64)
    text_indices = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in padded_texts])
    multiplier = np.uint64(HASH_MULTIPLIER)
    hashes = code_points * multiplier
    rows = []
    columns = []
    for size in range(2, max(sizes) + 1):
        hashes = (hashes[:-1] + code_points[size - 1 :]) * multiplier
        if size in sizes:
            end_text_indices = text_indices[size - 1 :]
            is_within_text = text_indices[: len(hashes)] == end_text_indices
            rows.append(end_text_indices[is_within_text])
            columns.append((hashes[is_within_text] >> np.uint64(64 - _HASH_BITS)).astype(np.int32))
    return _build_count_matrix(np.concatenate(rows), np.concatenate(columns), len(texts))


def find_stems(text: str) -> list[str]:
    """Return the six-character prefix of each word, a language-independent substitute for stemming."""
    return _STEM_PATTERN.findall(normalize_text(text)[:MAX_READ_CHARACTERS])


def count_word_stems(texts: Sequence[str]) -> SparseMatrix:
    return count_tokens([find_stems(text) for text in texts])


def count_tokens(token_lists: Sequence[Sequence[str]]) -> SparseMatrix:
    """Count the hashed tokens of each list."""
    columns = _hash_tokens(chain.from_iterable(token_lists))
    rows = np.repeat(np.arange(len(token_lists), dtype=np.int32), [len(tokens) for tokens in token_lists])
    return _build_count_matrix(rows, np.array(columns, np.int32), len(token_lists))


def _hash_tokens(tokens: Iterable[str]) -> list[int]:
    return [zlib.crc32(token.encode(errors="replace")) >> (32 - _HASH_BITS) for token in tokens]


def _build_count_matrix(rows: NDArray[np.int32], columns: NDArray[np.int32], row_count: int) -> SparseMatrix:
    ones = np.ones(len(rows), np.float32)
    return sparse.coo_array((ones, (rows, columns)), (row_count, _COLUMN_COUNT)).tocsr()


def _split_batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Yield consecutive batches that are bounded in both texts and characters, to bound peak memory."""
    start = 0
    character_count = 0
    for end, text in enumerate(texts, 1):
        character_count += min(len(text), MAX_READ_CHARACTERS)
        if end - start == _MAX_BATCH_TEXTS or character_count >= MAX_BATCH_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start = end
            character_count = 0


def count_in_batches(count_terms: TermCounter, texts: Sequence[str]) -> SparseMatrix:
    return sparse.vstack([count_terms(batch) for batch in _split_batches(texts)], "csr")


class NgramVectorizer:
    """L2-normalized TF-IDF vectors, with sublinear term frequencies and the document frequencies of `train_inputs`."""

    def __init__(self, train_inputs: Sequence[str], count_terms: TermCounter = count_character_ngrams) -> None:
        self._count_terms = count_terms
        counts = count_in_batches(count_terms, train_inputs)
        document_frequencies = np.bincount(counts.indices, minlength=_COLUMN_COUNT)
        smoothed_ratios = (1 + len(train_inputs)) / (1 + document_frequencies)
        self._inverse_document_frequencies = (1 + np.log(smoothed_ratios)).astype(np.float32)
        self.train_features = self._apply_weights(counts)

    def transform(self, texts: Sequence[str]) -> SparseMatrix:
        """Return one row for each of `texts`, which must not be empty."""
        return self._apply_weights(count_in_batches(self._count_terms, texts))

    def transform_texts(self, texts: Sequence[str], job: Job) -> SparseMatrix:
        job.raise_if_cancelled()
        return self.transform(texts)

    def get_relative_token_weights(self, tokens: Sequence[str]) -> list[float]:
        """Return the IDF of each term of `count_tokens`, as a fraction of that of a term that no train input has."""
        max_weight = 1 + math.log1p(self.train_features.shape[0])
        return [weight / max_weight for weight in self._inverse_document_frequencies[_hash_tokens(tokens)].tolist()]

    def _apply_weights(self, counts: SparseMatrix) -> SparseMatrix:
        counts.data = (1 + np.log(counts.data)) * self._inverse_document_frequencies[counts.indices]
        norms = np.sqrt(counts.power(2).sum(axis=1))
        counts.data /= np.repeat(norms, np.diff(counts.indptr))
        return counts


class CharacterNgrams(FeatureExtractor[SparseMatrix]):
    name: Literal["character-ngrams"] = "character-ngrams"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> NgramVectorizer:
        return NgramVectorizer(train_inputs, count_character_ngrams)


class WordStems(FeatureExtractor[SparseMatrix]):
    name: Literal["word-stems"] = "word-stems"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> NgramVectorizer:
        return NgramVectorizer(train_inputs, count_word_stems)
