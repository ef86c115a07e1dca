"""How closely a text's words match sampled train words. Unlike a mean embedding, other words do not dilute a match."""

from collections.abc import Sequence
from itertools import batched
from typing import Literal

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, ModelLoader
from tunewell.features.embeddings import EncoderExtractor, normalize_rows
from tunewell.features.words import find_word_offsets, list_words
from tunewell.llm.protocol import Encoder

_MAX_READ_CHARACTERS = 2000
_PROTOTYPE_COUNT = 1000
_CONTEXT_REMOVAL = 0.8
"""The fraction of a text's mean vector that is subtracted from its words, which otherwise all share its topic."""
_UNIT_NORM_QUANTILE = 0.95
_MIN_NORM = 1e-6
_TEXT_BATCH_SIZE = 128


def _split_words(texts: Sequence[str]) -> list[list[str]]:
    """Return at least one word for each text."""
    prefixes = [text[:_MAX_READ_CHARACTERS] for text in texts]
    return [words or ["."] for words in list_words(prefixes, list(map(find_word_offsets, prefixes)))]


class WordSimilarityEmbedder:
    """A feature is the highest cosine between a prototype word and any word of the text, centered and scaled."""

    def __init__(self, encoder: Encoder, train_inputs: Sequence[str], job: Job) -> None:
        self._encoder = encoder
        word_lists = _split_words(train_inputs)
        vectors = np.array(encoder.embed_words(word_lists, job))
        self._word_center = vectors.mean(axis=0)
        blocks = self._normalize_words(vectors, word_lists)
        self._prototypes = vectors[np.random.default_rng(0).permutation(len(vectors))[:_PROTOTYPE_COUNT]]
        similarities = self._compute_similarities(blocks)
        self._center = similarities.mean(axis=0)
        norms = np.linalg.norm(similarities - self._center, axis=1)
        self._unit_norm = max(float(np.quantile(norms, _UNIT_NORM_QUANTILE)), _MIN_NORM)
        self.train_features = self._scale_similarities(similarities)

    def transform_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        similarities = []
        for word_lists in batched(_split_words(texts), _TEXT_BATCH_SIZE, strict=False):
            vectors = np.array(self._encoder.embed_words(word_lists, job, is_cached=False))
            similarities.append(self._compute_similarities(self._normalize_words(vectors, word_lists)))
        return self._scale_similarities(np.vstack(similarities))

    def _normalize_words(self, vectors: DenseMatrix, word_lists: Sequence[Sequence[str]]) -> list[DenseMatrix]:
        """Normalize `vectors` in place, and return a view of each text's rows."""
        blocks = np.split(vectors, np.cumsum([len(words) for words in word_lists])[:-1])
        for block in blocks:
            centered = normalize_rows(block - self._word_center)
            block[:] = normalize_rows(centered - _CONTEXT_REMOVAL * centered.mean(axis=0))
        return blocks

    def _compute_similarities(self, blocks: Sequence[DenseMatrix]) -> DenseMatrix:
        return np.array([(block @ self._prototypes.T).max(axis=0) for block in blocks])

    def _scale_similarities(self, similarities: DenseMatrix) -> DenseMatrix:
        centered = similarities - self._center
        return np.asarray(centered / np.maximum(np.linalg.norm(centered, axis=1, keepdims=True), self._unit_norm))


class WordSimilarities(EncoderExtractor):
    """`encoder` must not be static. The word vectors of all train inputs are held in memory during the fit."""

    name: Literal["word-similarities"] = "word-similarities"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> WordSimilarityEmbedder:
        return WordSimilarityEmbedder(models.load_encoder(self.encoder, job), train_inputs, job)
