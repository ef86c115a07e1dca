"""Lazily computed features of a batch of rows, and their cosines with the train rows."""

from collections.abc import Callable, Sequence
from typing import Any

lazy import numpy as np
lazy from scipy import sparse

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, FeatureExtractor, IndexArray
from tunewell.features.store import FeatureStore
from tunewell.predictors.kernel_ridge import select_landmarks

type Extractor = FeatureExtractor[Any]
type Features = Any
"""A dense or a sparse matrix with one row for each text."""


def multiply_matrices(left: Features, right: Features) -> DenseMatrix:
    """Return `left @ right` as a dense matrix."""
    product = left @ right
    return np.asarray(product if isinstance(product, np.ndarray) else product.toarray())


def transpose_matrix(features: Features) -> Features:
    """Return the transpose, in the format that a product needs for its right operand."""
    return features.T if isinstance(features, np.ndarray) else features.T.tocsr()


class TrainFeatures:
    """The features of the train inputs, followed by those of `extra_inputs`."""

    def __init__(self, store: FeatureStore, extra_inputs: Sequence[str]) -> None:
        self._store = store
        self._extra_inputs = extra_inputs
        self._features: dict[Extractor, Features] = {}
        self._transposed_landmarks: dict[Extractor, Features] = {}
        self.row_count = len(store.train_inputs) + len(extra_inputs)
        self.landmark_indices = select_landmarks(self.row_count)

    def get_features(self, extractor: Extractor, job: Job) -> Features:
        if extractor not in self._features:
            features = self._store.get_train_features(extractor, job)
            if self._extra_inputs:
                blocks = [features, self._store.transform_texts(extractor, self._extra_inputs, job)]
                features = np.vstack(blocks) if isinstance(features, np.ndarray) else sparse.vstack(blocks, "csr")
            self._features[extractor] = features
        return self._features[extractor]

    def get_transposed_landmarks(self, extractor: Extractor, job: Job) -> Features:
        if extractor not in self._transposed_landmarks:
            landmarks = self.get_features(extractor, job)[self.landmark_indices]
            self._transposed_landmarks[extractor] = transpose_matrix(landmarks)
        return self._transposed_landmarks[extractor]

    def create_train_batch(self, job: Job) -> FeatureBatch:
        def select_features(extractor: Extractor, rows: IndexArray) -> Features:
            return self.get_features(extractor, job)[rows]

        return FeatureBatch(self, select_features, np.arange(self.row_count), job)

    def create_batch(self, texts: Sequence[str], job: Job) -> FeatureBatch:
        def compute_features(extractor: Extractor, rows: IndexArray) -> Features:
            return self._store.transform_texts(extractor, [texts[row] for row in rows.tolist()], job)

        return FeatureBatch(self, compute_features, np.arange(len(texts)), job)


class FeatureBatch:
    """Computes each extractor's features at most once, and only for the rows that are still selected.

    Attributes:
        rows: The indices of this batch's rows in the batch that it was selected from originally.
    """

    def __init__(
        self,
        train_features: TrainFeatures,
        compute_features: Callable[[Extractor, IndexArray], Features],
        rows: IndexArray,
        job: Job,
    ) -> None:
        self.rows = rows
        self._train_features = train_features
        self._compute_features = compute_features
        self._job = job
        self._features: dict[Extractor, Features] = {}
        self._cosines: dict[Extractor, DenseMatrix] = {}

    def get_features(self, extractor: Extractor) -> Features:
        if extractor not in self._features:
            self._features[extractor] = self._compute_features(extractor, self.rows)
        return self._features[extractor]

    def get_cosines(self, extractor: Extractor) -> DenseMatrix:
        """Return shape (row_count, landmark_count). The caller must not modify it."""
        if extractor not in self._cosines:
            self._job.raise_if_cancelled()
            landmarks = self._train_features.get_transposed_landmarks(extractor, self._job)
            self._cosines[extractor] = multiply_matrices(self.get_features(extractor), landmarks)
        return self._cosines[extractor]

    def select_rows(self, indices: IndexArray) -> FeatureBatch:
        """Return a batch of the rows at `indices`, which keeps what has been computed for them."""
        subset = FeatureBatch(self._train_features, self._compute_features, self.rows[indices], self._job)
        subset._features = {extractor: features[indices] for extractor, features in self._features.items()}
        subset._cosines = {extractor: cosines[indices] for extractor, cosines in self._cosines.items()}
        return subset
