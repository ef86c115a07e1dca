"""The combined embedding and n-gram features that the neighbor index and the label classifier use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

lazy import numpy as np
lazy from scipy import sparse

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, IndexArray, SparseMatrix
from tunewell.features.embeddings import TextEmbeddings, concatenate_embeddings
from tunewell.features.ngrams import CharacterNgrams, WordStems
from tunewell.features.store import FeatureStore

_RBF_GAMMA = 1
"""The embedding kernel is exp(-gamma * squared distance)."""


@dataclass(frozen=True)
class FeatureMatrix:
    """The features of some texts. Each row of both blocks has L2 norm 1. With no encoder, `embeddings` has width 0."""

    embeddings: DenseMatrix
    ngrams: SparseMatrix

    def __len__(self) -> int:
        return len(self.embeddings)

    def __getitem__(self, rows: IndexArray | slice) -> FeatureMatrix:
        return FeatureMatrix(self.embeddings[rows], self.ngrams[rows])

    def append_rows(self, other: FeatureMatrix) -> FeatureMatrix:
        """Return a matrix with the rows of `other` after these."""
        embeddings = np.vstack([self.embeddings, other.embeddings])
        return FeatureMatrix(embeddings, sparse.vstack([self.ngrams, other.ngrams], "csr"))

    def compute_kernel(self, other: FeatureMatrix, ngram_weight: float) -> DenseMatrix:
        """Mix an RBF kernel on embeddings with a linear kernel on n-grams. The shape is (len(self), len(other))."""
        kernel: DenseMatrix = self.embeddings @ other.embeddings.T
        np.exp(2 * _RBF_GAMMA * (kernel - 1), out=kernel)
        if ngram_weight:
            kernel *= 1 - ngram_weight
            kernel += ngram_weight * (self.ngrams @ other._transposed_ngrams).toarray()
        return kernel

    @cached_property
    def _transposed_ngrams(self) -> SparseMatrix:
        # A sparse product converts its right operand to CSR, which would otherwise be repeated for each batch.
        return self.ngrams.T.tocsr()


class Featurizer:
    """Builds a `FeatureMatrix` from `encoders`. The dot product of two embeddings is the encoders' mean cosine."""

    def __init__(self, store: FeatureStore, encoders: Sequence[str]) -> None:
        self._store = store
        self._embedding_extractors = [TextEmbeddings(encoder=encoder) for encoder in encoders]
        self._ngram_extractors = (CharacterNgrams(), WordStems())

    def compute_digest(self, job: Job) -> str:
        """Return a digest that changes whenever the features of the same train set might."""
        extractors = [*self._embedding_extractors, *self._ngram_extractors]
        return compute_digest([self._store.compute_digest(extractor, job) for extractor in extractors])

    def build_train_features(self, job: Job) -> FeatureMatrix:
        embeddings = [self._store.get_train_features(extractor, job) for extractor in self._embedding_extractors]
        ngrams = [self._store.get_train_features(extractor, job) for extractor in self._ngram_extractors]
        return FeatureMatrix(_join_embeddings(embeddings, len(self._store.train_inputs)), _join_ngrams(ngrams))

    def embed_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        blocks = [self._store.transform_texts(extractor, texts, job) for extractor in self._embedding_extractors]
        return _join_embeddings(blocks, len(texts))

    def transform_texts(self, texts: Sequence[str], job: Job) -> FeatureMatrix:
        ngrams = [self._store.transform_texts(extractor, texts, job) for extractor in self._ngram_extractors]
        return FeatureMatrix(self.embed_texts(texts, job), _join_ngrams(ngrams))


def _join_embeddings(blocks: Sequence[DenseMatrix], row_count: int) -> DenseMatrix:
    if not blocks:
        return np.empty((row_count, 0), np.float32)
    return concatenate_embeddings(blocks)


def _join_ngrams(blocks: Sequence[SparseMatrix]) -> SparseMatrix:
    return sparse.hstack(blocks, "csr") * np.float32(len(blocks) ** -0.5)
