"""Binary n-gram features. Unlike a TF-IDF weight, a term's value does not shrink when the rest of its text grows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.features.base import FeatureExtractor, ModelLoader, SparseMatrix
from tunewell.features.ngrams import TermCounter, count_character_ngrams, count_in_batches, count_tokens, find_stems

_UNIT_NORM_QUANTILE = 0.95


def count_stems_and_bigrams(texts: Sequence[str]) -> SparseMatrix:
    """Count each text's word stems, and its pairs of adjacent stems. The start and the end count as stems of pairs."""
    stem_lists = map(find_stems, texts)
    return count_tokens([[*stems, *map(" ".join, pairwise(["^", *stems, "$"]))] for stems in stem_lists])


class PresenceVectorizer:
    """Gives all terms one value, at which a train input of the 95th percentile in length has an L2 norm of 1.

    A longer text is scaled down to that norm.
    """

    def __init__(self, train_inputs: Sequence[str], count_terms: TermCounter) -> None:
        self._count_terms = count_terms
        counts = count_in_batches(count_terms, train_inputs)
        self._unit_term_count = max(float(np.quantile(np.diff(counts.indptr), _UNIT_NORM_QUANTILE)), 1)
        self.train_features = self._binarize_counts(counts)

    def transform_texts(self, texts: Sequence[str], job: Job) -> SparseMatrix:
        job.raise_if_cancelled()
        return self._binarize_counts(count_in_batches(self._count_terms, texts))

    def _binarize_counts(self, counts: SparseMatrix) -> SparseMatrix:
        term_counts = np.diff(counts.indptr)
        counts.data[:] = np.repeat(np.maximum(term_counts, self._unit_term_count) ** -0.5, term_counts)
        return counts


class CharacterNgramPresence(FeatureExtractor[SparseMatrix]):
    name: Literal["character-ngram-presence"] = "character-ngram-presence"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> PresenceVectorizer:
        return PresenceVectorizer(train_inputs, count_character_ngrams)


class WordNgramPresence(FeatureExtractor[SparseMatrix]):
    name: Literal["word-ngram-presence"] = "word-ngram-presence"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> PresenceVectorizer:
        return PresenceVectorizer(train_inputs, count_stems_and_bigrams)
