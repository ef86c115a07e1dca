"""Nearest-neighbor search and outlier detection over the train inputs."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix
from tunewell.features.chunking import Chunker
from tunewell.features.matrix import FeatureMatrix, Featurizer
from tunewell.features.store import FeatureStore
from tunewell.stats.conformal import compute_conformal_threshold

_QUERY_BATCH_SIZE = 256
_NGRAM_WEIGHT = 0.25
_OUTLIER_RATE = 0.02
"""The fraction of inputs from the train distribution that are flagged as outliers."""
_MAX_OUTLIER_SCORE_COUNT = 1000
_EXCLUDED_SIMILARITY = -1


class Neighbor(NamedTuple):
    train_index: int
    similarity: float


class NearestNeighborIndex:
    """An exact index of the train inputs. `groups` holds each input's near-duplicate group."""

    def __init__(self, store: FeatureStore, encoders: Sequence[str], groups: Sequence[int], job: Job) -> None:
        self._train_inputs = store.train_inputs
        self._featurizer = Featurizer(store, encoders)
        self._train_features = self._featurizer.build_train_features(job)
        self._groups = np.array(groups)

    def embed_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        """Return embeddings whose dot products are the encoders' mean cosine, centered on the train inputs."""
        return self._featurizer.embed_texts(texts, job)

    def find_neighbors(
        self, texts: Sequence[str], train_indices: Sequence[int | None], max_count: int, job: Job
    ) -> list[list[Neighbor]]:
        """Return up to `max_count` neighbors of each text, the nearest first.

        Where `train_indices` says that a text is a train input, its near-duplicate group is excluded.
        """
        neighbor_lists = []
        for start in range(0, len(texts), _QUERY_BATCH_SIZE):
            job.raise_if_cancelled()
            batch = slice(start, start + _QUERY_BATCH_SIZE)
            features = self._featurizer.transform_texts(texts[batch], job)
            kernel = features.compute_kernel(self._train_features, _NGRAM_WEIGHT)
            for similarities, train_index in zip(kernel, train_indices[batch], strict=True):
                if train_index is not None:
                    similarities[self._groups == self._groups[train_index]] = _EXCLUDED_SIMILARITY
                neighbor_lists.append(_select_neighbors(similarities, max_count))
        return neighbor_lists

    def detect_outliers(self, texts: Sequence[str], job: Job) -> list[bool]:
        """Flag each text that is longer than every train input, or whose nearest one is unusually distant.

        One misspelled word can dominate a static embedding, so a text with a close n-gram match is not distant.
        """
        features = self._featurizer.transform_texts(texts, job)
        is_distant: list[bool] = []
        for start in range(0, len(texts), _QUERY_BATCH_SIZE):
            job.raise_if_cancelled()
            batch = features[start : start + _QUERY_BATCH_SIZE]
            flags = self._compute_outlier_similarities(batch).max(axis=1) < self._outlier_threshold
            if flags.any():
                ngram_similarities = self._compute_ngram_similarities(batch[np.flatnonzero(flags)])
                flags[np.flatnonzero(flags)] = ngram_similarities.max(axis=1) <= self._median_ngram_similarity
            is_distant += flags.tolist()
        return [flag or self._chunker.is_overlong(text) for flag, text in zip(is_distant, texts, strict=True)]

    @cached_property
    def _chunker(self) -> Chunker:
        return Chunker(self._train_inputs)

    @cached_property
    def _outlier_threshold(self) -> float:
        """The conformal quantile of the train inputs' similarity to their nearest neighbor in another group."""
        scores = self._list_nearest_similarities(self._compute_outlier_similarities)
        threshold = compute_conformal_threshold(scores, _OUTLIER_RATE)
        return min(scores) if threshold is None else threshold

    @cached_property
    def _median_ngram_similarity(self) -> float:
        return float(np.median(self._list_nearest_similarities(self._compute_ngram_similarities)))

    def _list_nearest_similarities(self, compute_similarities: Callable[[FeatureMatrix], DenseMatrix]) -> list[float]:
        """Return, for a sample of the train inputs, the similarity to the nearest one in another group."""
        train_count = len(self._train_features)
        indices = np.arange(0, train_count, 1 + train_count // _MAX_OUTLIER_SCORE_COUNT)
        similarities = compute_similarities(self._train_features[indices])
        similarities[self._groups[indices, None] == self._groups] = _EXCLUDED_SIMILARITY
        scores: list[float] = similarities.max(axis=1).tolist()
        return scores

    def _compute_outlier_similarities(self, features: FeatureMatrix) -> DenseMatrix:
        """Return the cosines to the train inputs: of the embeddings, or of the n-grams if there is no encoder."""
        if self._train_features.embeddings.size:
            return np.asarray(features.embeddings @ self._train_features.embeddings.T)
        return self._compute_ngram_similarities(features)

    def _compute_ngram_similarities(self, features: FeatureMatrix) -> DenseMatrix:
        return features.compute_kernel(self._train_features, ngram_weight=1)


def _select_neighbors(similarities: DenseMatrix, max_count: int) -> list[Neighbor]:
    candidates = np.argpartition(-similarities, min(max_count, len(similarities)) - 1)[:max_count]
    ranked = candidates[np.argsort(-similarities[candidates])]
    return [Neighbor(int(index), float(similarities[index])) for index in ranked if similarities[index] >= 0]
