"""Features of the relation between the two texts of an input, for tasks such as entailment and matching."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, FeatureExtractor, ModelLoader, SparseMatrix
from tunewell.features.chunking import split_sentences
from tunewell.features.embeddings import EncoderExtractor, FieldEmbedder, normalize_rows
from tunewell.features.input_layout import InputLayout
from tunewell.features.ngrams import NgramVectorizer, count_tokens, find_stems
from tunewell.features.quantiles import QuantileEncoder


class _StemPair(NamedTuple):
    """The word stems of the first text, of the second, and of the second's sentence that best matches the first."""

    first: list[str]
    second: list[str]
    aligned: list[str]


def _align_pairs(layout: InputLayout, texts: Sequence[str]) -> list[_StemPair]:
    groups = layout.split_texts(texts)
    pairs = []
    for first_text, second_text in zip(groups[0], groups[-1], strict=True):
        first_stems = find_stems(first_text)
        sentences = [find_stems(sentence) for sentence in split_sentences(second_text)]
        stem_set = set(first_stems)
        # Longer stems are more often content words.
        overlaps = [sum(map(len, stem_set.intersection(stems))) for stems in sentences]
        aligned_stems = sentences[overlaps.index(max(overlaps))] if sentences else []
        pairs.append(_StemPair(first_stems, [stem for stems in sentences for stem in stems], aligned_stems))
    return pairs


def _count_differences(layout: InputLayout, texts: Sequence[str]) -> SparseMatrix:
    token_lists = []
    for pair in _align_pairs(layout, texts):
        removed = set(pair.first) - set(pair.aligned)
        added = set(pair.aligned) - set(pair.first)
        token_lists.append([*removed, *added, *(f"-{stem}" for stem in removed), *(f"+{stem}" for stem in added)])
    return count_tokens(token_lists)


class PairDifferences(FeatureExtractor[SparseMatrix]):
    """TF-IDF of the word stems that only one of the two texts has, such as a negation."""

    name: Literal["pair-differences"] = "pair-differences"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> NgramVectorizer:
        return NgramVectorizer(train_inputs, partial(_count_differences, InputLayout.from_inputs(train_inputs)))


class OverlapEncoder:
    def __init__(self, train_inputs: Sequence[str]) -> None:
        self._layout = InputLayout.from_inputs(train_inputs)
        pairs = _align_pairs(self._layout, train_inputs)
        frequencies = Counter(stem for pair in pairs for stem in {*pair.first, *pair.second})
        self._unseen_weight = math.log(2 + len(pairs))
        self._weights = {stem: self._unseen_weight - math.log(1 + count) for stem, count in frequencies.items()}
        statistics = self._compute_statistics(pairs)
        self._quantile_encoder = QuantileEncoder(statistics)
        self.train_features = self._quantile_encoder.encode_values(statistics)

    def transform_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        return self._quantile_encoder.encode_values(self._compute_statistics(_align_pairs(self._layout, texts)))

    def _compute_statistics(self, pairs: Sequence[_StemPair]) -> DenseMatrix:
        rows = [
            (
                self._compute_coverage(pair.first, pair.second),
                self._compute_coverage(pair.first, pair.aligned),
                self._compute_coverage(pair.aligned, pair.first),
                len(pair.aligned) - len(pair.first),
            )
            for pair in pairs
        ]
        return np.array(rows, np.float32).reshape(len(pairs), -1)

    def _compute_coverage(self, stems: Sequence[str], other_stems: Sequence[str]) -> float:
        """Return the IDF-weighted fraction of `stems` that are among `other_stems`."""
        weights = {stem: self._weights.get(stem, self._unseen_weight) for stem in stems}
        covered_weight = math.fsum(weights[stem] for stem in weights.keys() & set(other_stems))
        return covered_weight / math.fsum(weights.values()) if weights else 0


class PairOverlap(FeatureExtractor[DenseMatrix]):
    """Word overlap in each direction, and the difference in length."""

    name: Literal["pair-overlap"] = "pair-overlap"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> OverlapEncoder:
        return OverlapEncoder(train_inputs)


class InteractionEncoder:
    def __init__(self, embedder: FieldEmbedder) -> None:
        self._embedder = embedder
        first, second = embedder.train_embeddings[0], embedder.train_embeddings[-1]
        self._quantile_encoder = QuantileEncoder((first * second).sum(axis=1, keepdims=True))
        self.train_features = self._combine_embeddings(embedder.train_embeddings)

    def transform_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        return self._combine_embeddings(self._embedder.embed_fields(texts, job))

    def _combine_embeddings(self, embeddings: Sequence[DenseMatrix]) -> DenseMatrix:
        first, second = embeddings[0], embeddings[-1]
        product = first * second
        cosine = self._quantile_encoder.encode_values(product.sum(axis=1, keepdims=True))
        blocks = [first - second, np.abs(first - second), product]
        return normalize_rows(np.hstack([*map(normalize_rows, blocks), cosine]))


class PairInteractions(EncoderExtractor):
    """For embeddings a and b of the two texts: a - b, |a - b|, a * b and their cosine."""

    name: Literal["pair-interactions"] = "pair-interactions"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> InteractionEncoder:
        return InteractionEncoder(FieldEmbedder(models.load_encoder(self.encoder, job), train_inputs, job))
