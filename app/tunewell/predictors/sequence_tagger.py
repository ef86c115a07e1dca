"""A tagger that learns labeled spans of texts: a CRF over encoders' word vectors and lexical features."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple, Self

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy import sparse

from tunewell.core.jobs import Job, ProgressTracker
from tunewell.features.base import DenseMatrix, IndexArray
from tunewell.features.chunking import MAX_READ_CHARACTERS
from tunewell.features.tokens import hash_token_features
from tunewell.features.words import WordOffsets, find_word_offsets, list_words
from tunewell.llm.protocol import Encoder
from tunewell.predictors.base import Arrays
from tunewell.predictors.crf import CrfModel, Lattice, SequenceFeatures, WordSpan, encode_tags, fit_crf

type LabeledSpan = tuple[int, int, int]
"""The start and end in characters, and the index of the label."""

_FOLD_COUNT = 3
_BATCH_TEXT_COUNT = 64
_LEXICAL_FEATURE_VALUE = 0.2
_MIN_FEATURE_COUNT = 2
_THRESHOLDS = (0.5, 0.4, 0.3, 0.25, 0.2)
_MIN_VARIANCE = 1e-12


class TaggedText(NamedTuple):
    spans: list[LabeledSpan]
    """Disjoint, and in order."""
    span_probabilities: list[float]
    probability: float
    """The probability that the text has exactly `spans`."""


@dataclass(frozen=True)
class _WordFeaturizer:
    encoders: Sequence[Encoder]
    vocabulary: NDArray[np.int64]
    """The sorted hashes of the lexical features."""
    center: DenseMatrix
    scale: DenseMatrix

    @classmethod
    def fit(
        cls, word_lists: Sequence[list[str]], encoders: Sequence[Encoder], job: Job
    ) -> tuple[Self, SequenceFeatures]:
        """Center each encoder's vectors, and scale them to a mean squared norm of 1."""
        blocks = [np.zeros((sum(map(len, word_lists)), 0), np.float32)]
        blocks += [encoder.embed_words(word_lists, job) for encoder in encoders if len(blocks[0])]
        scales = [np.full(block.shape[1], (block.var(axis=0).sum() + _MIN_VARIANCE) ** -0.5) for block in blocks[1:]]
        vectors = np.hstack(blocks)
        hashes, counts = np.unique(hash_token_features(word_lists), return_counts=True)
        # The extra 0 keeps the vocabulary nonempty.
        vocabulary = np.union1d(hashes[counts >= _MIN_FEATURE_COUNT], [0])
        center = vectors.sum(axis=0) / max(len(vectors), 1)
        featurizer = cls(encoders, vocabulary, center, np.concatenate([[], *scales]).astype(np.float32))
        return featurizer, featurizer._build_features(word_lists, vectors)

    def transform_words(self, word_lists: Sequence[list[str]], job: Job) -> SequenceFeatures:
        vectors = np.zeros((sum(map(len, word_lists)), len(self.center)), np.float32)
        if vectors.size:
            vectors = np.hstack([encoder.embed_words(word_lists, job, is_cached=False) for encoder in self.encoders])
        return self._build_features(word_lists, vectors)

    def _build_features(self, word_lists: Sequence[list[str]], vectors: DenseMatrix) -> SequenceFeatures:
        vectors -= self.center
        vectors *= self.scale
        hashes = hash_token_features(word_lists)
        columns = np.searchsorted(self.vocabulary, hashes).clip(max=len(self.vocabulary) - 1)
        is_known = self.vocabulary[columns] == hashes
        values = np.full(is_known.sum(), _LEXICAL_FEATURE_VALUE)
        shape = (len(hashes), len(self.vocabulary))
        lexical = sparse.csr_array((values, (is_known.nonzero()[0], columns[is_known])), shape=shape)
        return SequenceFeatures(vectors, lexical, np.array([len(words) for words in word_lists], np.intp))


@dataclass(frozen=True)
class SequenceTagger:
    """A fitted tagger. It outputs the spans whose marginal probability is at least `threshold`."""

    featurizer: _WordFeaturizer
    model: CrfModel
    threshold: float

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        span_lists: Sequence[Sequence[LabeledSpan]],
        label_count: int,
        groups: Sequence[int],
        encoders: Sequence[Encoder],
        job: Job,
    ) -> tuple[Self, list[TaggedText]]:
        """Return the tagger, and an out-of-fold result for each text. `threshold` maximizes the F1 of those."""
        offset_lists = _find_offsets(texts)
        featurizer, features = _WordFeaturizer.fit(list_words(texts, offset_lists), encoders, job)
        tag_lists = [
            encode_tags(list(_align_spans(spans, offsets)), len(offsets))
            for spans, offsets in zip(span_lists, offset_lists, strict=True)
        ]
        tags = np.concatenate(tag_lists)
        unique_groups, group_indices = np.unique(groups, return_inverse=True)
        # Shuffled, because the rows of a sheet may cycle through their kinds.
        folds = np.random.default_rng(0).permutation(len(unique_groups))[group_indices] % _FOLD_COUNT
        progress = ProgressTracker(job, "Learning from your examples", _FOLD_COUNT + 1)
        results: dict[float, dict[int, TaggedText]] = {threshold: {} for threshold in _THRESHOLDS}
        for fold in np.unique(folds):
            is_train = folds != fold
            fold_tags = tags[np.repeat(is_train, features.lengths)]
            model = fit_crf(features.select_sequences(is_train), fold_tags, label_count, job)
            lattice = model.build_lattice(features.select_sequences(~is_train))
            indices = np.flatnonzero(~is_train).tolist()
            for threshold, tagged_texts in results.items():
                decoded = _decode_lattice(lattice, [offset_lists[index] for index in indices], threshold)
                tagged_texts.update(zip(indices, decoded, strict=True))
            progress.advance_progress(1)
        threshold = max(results, key=lambda threshold: _compute_f1(results[threshold], span_lists))
        tagger = cls(featurizer, fit_crf(features, tags, label_count, job), threshold)
        return tagger, [results[threshold][index] for index in range(len(texts))]

    def tag_texts(self, texts: Sequence[str], job: Job) -> list[TaggedText]:
        tagged_texts = []
        for batch in batched(texts, _BATCH_TEXT_COUNT, strict=False):
            job.raise_if_cancelled()
            offset_lists = _find_offsets(batch)
            features = self.featurizer.transform_words(list_words(batch, offset_lists), job)
            tagged_texts += _decode_lattice(self.model.build_lattice(features), offset_lists, self.threshold)
        return tagged_texts

    def export_arrays(self) -> Arrays:
        return {
            "vocabulary": self.featurizer.vocabulary,
            "center": self.featurizer.center,
            "scale": self.featurizer.scale,
            "parameters": self.model.parameters,
            "threshold": np.array(self.threshold),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, label_count: int, encoders: Sequence[Encoder]) -> Self:
        featurizer = _WordFeaturizer(encoders, arrays["vocabulary"], arrays["center"], arrays["scale"])
        return cls(featurizer, CrfModel(label_count, arrays["parameters"]), float(arrays["threshold"]))


def _find_offsets(texts: Sequence[str]) -> list[WordOffsets]:
    return [find_word_offsets(text[:MAX_READ_CHARACTERS]) for text in texts]


def _align_spans(spans: Sequence[LabeledSpan], offsets: WordOffsets) -> Iterator[WordSpan]:
    """Extend each span to whole words. One that shares a word with an earlier span is omitted."""
    previous_end = 0
    for start, end, label_index in sorted(spans):
        first_word = bisect_right(offsets, start, key=lambda word: word[1])
        end_word = bisect_left(offsets, end, key=lambda word: word[0])
        if previous_end <= first_word < end_word:
            previous_end = end_word
            yield WordSpan(first_word, end_word, label_index)


def _decode_lattice(lattice: Lattice, offset_lists: Sequence[WordOffsets], threshold: float) -> list[TaggedText]:
    """Select the likeliest spans that do not overlap."""
    offsets = [word for words in offset_lists for word in words]
    text_indices: IndexArray = np.repeat(np.arange(len(offset_lists)), [len(words) for words in offset_lists])
    is_covered = np.zeros(len(offsets), bool)
    selected_spans = []
    for span in sorted(lattice.iterate_spans(), key=lambda span: -span.probability):
        if span.probability >= threshold and not is_covered[span.start : span.end].any():
            is_covered[span.start : span.end] = True
            selected_spans.append(span)
    log_likelihoods = lattice.compute_log_likelihoods(encode_tags(selected_spans, len(offsets)))
    tagged_texts = [TaggedText([], [], probability) for probability in np.exp(log_likelihoods).clip(max=1).tolist()]
    for start, end, label_index, probability in sorted(selected_spans):
        tagged_text = tagged_texts[text_indices[start]]
        tagged_text.spans.append((offsets[start][0], offsets[end - 1][1], label_index))
        tagged_text.span_probabilities.append(probability)
    return tagged_texts


def _compute_f1(tagged_texts: dict[int, TaggedText], span_lists: Sequence[Sequence[LabeledSpan]]) -> float:
    pairs = [(set(tagged_text.spans), set(span_lists[index])) for index, tagged_text in tagged_texts.items()]
    match_count = sum(len(predicted & expected) for predicted, expected in pairs)
    return 2 * match_count / max(sum(len(predicted) + len(expected) for predicted, expected in pairs), 1)
