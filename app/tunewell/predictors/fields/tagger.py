"""A sequence tagger that finds at most one span for each field, in time linear in the length of a text.

A span's score is the sum of its first token's start score, its last token's end score and every token's inside
score. Having no span scores 0. This is a linear-chain CRF for each field, whose forward and backward passes reduce
to cumulative sums.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy import sparse

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, IndexArray
from tunewell.features.document_layout import hash_layout_features
from tunewell.features.tokens import hash_token_features
from tunewell.parsing.field_values import FIELD_TOKEN_PATTERN, Offsets
from tunewell.predictors.base import Arrays
from tunewell.predictors.span_candidates import FloatArray, IntArray

type FieldTargets = Sequence[Sequence[Offsets] | None]
"""For each field, the occurrences of its value. There are none if it is empty, and None if it was not located."""

_SCORE_COUNT = 3
"""Start, end and inside."""
_BATCH_TEXT_COUNT = 16
_EPOCH_COUNT = 5
_MIN_STEP_COUNT = 80
_MAX_EPOCH_COUNT = 30
_SPARSE_LEARNING_RATE = 0.12
_DENSE_LEARNING_RATE = 0.007
_ADAGRAD_EPSILON = 0.1
_DROPOUT_RATE = 0.4
_MIN_FEATURE_COUNT = 2
_MIN_SPAN_PROBABILITY = 0.002
_MAX_BOUNDARY_COUNT = 12
_SEGMENT_MARGIN = 100
_SPAN_LENGTH_FACTOR = 2
"""A tagged span is at most this many times as long as the longest train span."""


class TokenizedText(NamedTuple):
    words: list[str]
    offsets: IntArray
    """Shape (token_count, 2)."""
    feature_hashes: IntArray
    states: DenseMatrix
    """Shape (token_count, state_size). The size is 0 without an encoder."""

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Tokenize `text`, without states. A blank text gets one placeholder token."""
        if not FIELD_TOKEN_PATTERN.search(text):
            text = "."
        tokens = list(FIELD_TOKEN_PATTERN.finditer(text))
        words = [token[0] for token in tokens]
        hashes = [hash_token_features([words]), hash_layout_features(text, tokens)]
        offsets = np.array([token.span() for token in tokens])
        return cls(words, offsets, np.hstack(hashes), np.empty((len(tokens), 0), np.float32))


class ScoredSpan(NamedTuple):
    start: int
    end: int
    probability: float


class FieldSpans(NamedTuple):
    """The distribution of one field in one text, without its improbable spans."""

    empty_probability: float
    spans: list[ScoredSpan]


def _sum_windows(terms: FloatArray, window_size: int) -> FloatArray:
    """Return for each row the log-sum-exp of the `window_size` rows that end with it."""
    if window_size >= len(terms):
        return np.logaddexp.accumulate(terms)
    # A window is a suffix of one block and a prefix of the next (van Herk's algorithm).
    padded = np.pad(terms, ((0, -len(terms) % window_size), (0, 0)), "edge")
    blocks = padded.reshape(-1, window_size, terms.shape[1])
    sums = np.logaddexp.accumulate(blocks, axis=1)
    suffix_sums = np.logaddexp.accumulate(blocks[:, ::-1], axis=1)[:, ::-1]
    sums[1:, :-1] = np.logaddexp(sums[1:, :-1], suffix_sums[:-1, 1:])
    return sums.reshape(padded.shape)[: len(terms)]


class _Lattice:
    """The forward and backward passes over the concatenated tokens of some texts. Arrays have a column per field.

    Spans of more than `max_length` tokens are excluded. None excludes none, which is faster.
    """

    def __init__(self, scores: DenseMatrix, boundaries: IndexArray, max_length: int | None = None) -> None:
        self._max_length = max_length or len(scores)
        start_scores, end_scores, inside_scores = np.split(scores.astype(np.float64), _SCORE_COUNT, axis=1)
        text_indices = np.repeat(np.arange(len(boundaries) - 1), np.diff(boundaries))
        inside_sums = inside_scores.cumsum(axis=0)
        inside_sums -= (inside_sums - inside_scores)[boundaries[:-1]][text_indices]
        # The score of a span is `start_terms[first] + end_terms[last]`.
        self.start_terms = start_scores - inside_sums + inside_scores
        self.end_terms = end_scores + inside_sums
        # With these shifts, one accumulation serves all texts: the terms of the texts before it underflow.
        shifts = text_indices[:, None] * (np.ptp(self.start_terms) + np.ptp(self.end_terms) + _SEGMENT_MARGIN)
        forward = _sum_windows(self.start_terms + shifts, self._max_length) - shifts + self.end_terms
        backward = _sum_windows((self.end_terms - shifts)[::-1], self._max_length)[::-1] + shifts + self.start_terms
        self.log_partitions = np.logaddexp(0, np.logaddexp.reduceat(forward, boundaries[:-1]))
        self.start_probabilities = np.exp(backward - self.log_partitions[text_indices])
        self.end_probabilities = np.exp(forward - self.log_partitions[text_indices])

    def list_spans(self, text_index: int, tokens: slice, field_index: int, offsets: IntArray) -> FieldSpans:
        log_partition = self.log_partitions[text_index, field_index]
        empty_probability = float(np.exp(-log_partition))
        if empty_probability > 1 - _MIN_SPAN_PROBABILITY:
            return FieldSpans(empty_probability, [])
        firsts = (-self.start_probabilities[tokens, field_index]).argsort()[:_MAX_BOUNDARY_COUNT, None]
        lasts = (-self.end_probabilities[tokens, field_index]).argsort()[:_MAX_BOUNDARY_COUNT]
        scores = self.start_terms[tokens, field_index][firsts] + self.end_terms[tokens, field_index][lasts]
        is_span = (firsts <= lasts) & (lasts - firsts < self._max_length)
        probabilities = np.exp(np.where(is_span, scores - log_partition, -np.inf))
        # The threshold is relative, because in a long text even the likeliest span can be improbable.
        rows, columns = (probabilities > _MIN_SPAN_PROBABILITY * max(probabilities.max(), empty_probability)).nonzero()
        values = (offsets[firsts[rows, 0], 0], offsets[lasts[columns], 1], probabilities[rows, columns])
        return FieldSpans(empty_probability, list(map(ScoredSpan, *(array.tolist() for array in values), strict=True)))


class _Batch:
    """The features of some texts. `features` has one column for each of `feature_indices`."""

    def __init__(self, texts: Sequence[TokenizedText], vocabulary: IntArray) -> None:
        self.boundaries = np.cumsum([0, *(len(text.offsets) for text in texts)])
        self.states = np.vstack([text.states for text in texts])
        hashes = np.vstack([text.feature_hashes for text in texts])
        unique_hashes, columns = np.unique(hashes, return_inverse=True)
        indices = np.minimum(vocabulary.searchsorted(unique_hashes), len(vocabulary) - 1)
        is_known = vocabulary[indices] == unique_hashes
        self.feature_indices = indices[is_known]
        row_starts = np.arange(len(hashes) + 1) * hashes.shape[1]
        features = sparse.csr_array((np.ones(hashes.size, np.float32), columns.ravel(), row_starts))
        self.features = features[:, is_known]


class _TrainBatch(_Batch):
    """A value that occurs several times is latent: the likelihood is the sum over its occurrences."""

    def __init__(self, texts: Sequence[TokenizedText], targets: Sequence[FieldTargets], vocabulary: IntArray) -> None:
        super().__init__(texts, vocabulary)
        is_located = np.array([[spans is not None for spans in fields] for fields in targets])
        self._mask = np.repeat(is_located, np.diff(self.boundaries), axis=0)
        occurrences = []
        self._value_count = 0
        for text, first_token, fields in zip(texts, self.boundaries[:-1], targets, strict=True):
            for field_index, spans in enumerate(fields):
                for start, end in spans or ():
                    first = first_token + text.offsets[:, 1].searchsorted(start, "right")
                    last = first_token + text.offsets[:, 0].searchsorted(end) - 1
                    occurrences.append((first, last, field_index, self._value_count))
                self._value_count += bool(spans)
        self._occurrences = np.array(occurrences, np.intp).reshape(-1, 4).T
        self.max_span_length = 1 + max((last - first for first, last, *_ in occurrences), default=0)

    def compute_gradients(self, scores: DenseMatrix) -> DenseMatrix:
        """Return the gradient of the negative log-likelihood with respect to `scores`."""
        lattice = _Lattice(scores, self.boundaries)
        firsts, lasts, fields, value_indices = self._occurrences
        span_scores = lattice.start_terms[firsts, fields] + lattice.end_terms[lasts, fields]
        log_sums = np.full(self._value_count, -np.inf)
        np.logaddexp.at(log_sums, value_indices, span_scores)
        posteriors = np.exp(span_scores - log_sums[value_indices])
        starts, ends = lattice.start_probabilities * self._mask, lattice.end_probabilities * self._mask
        np.subtract.at(starts, (firsts, fields), posteriors)
        np.subtract.at(ends, (lasts, fields), posteriors)
        return np.hstack([starts, ends, (starts - ends).cumsum(axis=0) + ends], dtype=np.float32)


@dataclass(frozen=True)
class FieldTagger:
    vocabulary: IntArray
    """Sorted feature hashes."""
    sparse_weights: DenseMatrix
    """Shape (len(vocabulary), _SCORE_COUNT * field_count)."""
    dense_weights: DenseMatrix
    """Shape (state_size, 3 * _SCORE_COUNT * field_count): for the token itself, the next and the previous one."""
    max_length: IntArray
    """A scalar: the token count of the longest span that is tagged."""

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """Restore the tagger whose `vars` are among `arrays`."""
        return cls(*(arrays[field.name] for field in dataclasses.fields(cls)))

    def tag_texts(self, texts: Sequence[TokenizedText]) -> list[list[FieldSpans]]:
        """Return the distribution of each field for each of `texts`."""
        batch = _Batch(texts, self.vocabulary)
        lattice = _Lattice(self.compute_scores(batch), batch.boundaries, int(self.max_length))
        field_indices = range(lattice.log_partitions.shape[1])
        return [
            [lattice.list_spans(index, slice(*tokens), field, texts[index].offsets) for field in field_indices]
            for index, tokens in enumerate(pairwise(batch.boundaries))
        ]

    def compute_scores(self, batch: _Batch, feature_scales: DenseMatrix | float = 1) -> DenseMatrix:
        scores: DenseMatrix = batch.features @ (self.sparse_weights[batch.feature_indices] * feature_scales)
        own, for_next, for_previous = np.split(batch.states @ self.dense_weights, 3, axis=1)
        for_next[batch.boundaries[1:] - 1] = 0
        for_previous[batch.boundaries[:-1]] = 0
        scores += own
        scores[1:] += for_next[:-1]
        scores[:-1] += for_previous[1:]
        return scores


def fit_field_tagger(
    texts: Sequence[TokenizedText], targets: Sequence[FieldTargets], folds: IndexArray, job: Job
) -> tuple[FieldTagger, list[list[FieldSpans]]]:
    """Fit a tagger without each fold. Return the mean of those taggers, and each text's out-of-fold result."""
    hashes, counts = np.unique(np.concatenate([np.unique(text.feature_hashes) for text in texts]), return_counts=True)
    # The extra 0 keeps the vocabulary nonempty.
    vocabulary = np.union1d(hashes[counts >= _MIN_FEATURE_COUNT], [0])
    fold_count = len(np.unique(folds))
    index_batches = list(_split_folds(folds))
    batches = [
        (fold, _TrainBatch([texts[i] for i in indices], [targets[i] for i in indices], vocabulary))
        for fold, indices in index_batches
    ]
    column_count = _SCORE_COUNT * len(targets[0])
    max_length = np.array(_SPAN_LENGTH_FACTOR * max(batch.max_span_length for _, batch in batches))

    def create_tagger() -> FieldTagger:
        dense_weights = np.zeros((texts[0].states.shape[1], 3 * column_count), np.float32)
        return FieldTagger(vocabulary, np.zeros((len(vocabulary), column_count), np.float32), dense_weights, max_length)

    mean_tagger = create_tagger()
    results: list[list[FieldSpans]] = [[] for _ in texts]
    for held_out_fold in np.unique(folds).tolist():
        tagger = create_tagger()
        _train_tagger(tagger, [batch for fold, batch in batches if fold != held_out_fold], held_out_fold, job)
        mean_tagger.sparse_weights[:] += tagger.sparse_weights / fold_count
        mean_tagger.dense_weights[:] += tagger.dense_weights / fold_count
        for indices in (indices for fold, indices in index_batches if fold == held_out_fold):
            for index, result in zip(indices, tagger.tag_texts([texts[i] for i in indices]), strict=True):
                results[index] = result
    return mean_tagger, results


def _split_folds(folds: IndexArray) -> Iterator[tuple[int, list[int]]]:
    """Yield batches of text indices, each with the one fold that it is from."""
    for fold in np.unique(folds).tolist():
        indices = np.flatnonzero(folds == fold).tolist()
        for start in range(0, len(indices), _BATCH_TEXT_COUNT):
            yield fold, indices[start : start + _BATCH_TEXT_COUNT]


def _train_tagger(tagger: FieldTagger, batches: Sequence[_TrainBatch], seed: int, job: Job) -> None:
    """Update the weights of `tagger` with AdaGrad. Feature dropout and the few epochs regularize them."""
    generator = np.random.default_rng(seed)
    sparse_squares = np.full_like(tagger.sparse_weights, _ADAGRAD_EPSILON)
    dense_squares = np.full_like(tagger.dense_weights, _ADAGRAD_EPSILON)
    for _ in range(min(max(_EPOCH_COUNT, _MIN_STEP_COUNT // max(len(batches), 1)), _MAX_EPOCH_COUNT)):
        for batch_index in generator.permutation(len(batches)).tolist():
            job.raise_if_cancelled()
            batch = batches[batch_index]
            rows = batch.feature_indices
            scales = (generator.random((len(rows), 1)) >= _DROPOUT_RATE) / np.float32(1 - _DROPOUT_RATE)
            gradients = batch.compute_gradients(tagger.compute_scores(batch, scales))

            sparse_gradients = (batch.features.T @ gradients) * scales
            squares = sparse_squares[rows] + sparse_gradients**2
            sparse_squares[rows] = squares
            tagger.sparse_weights[rows] -= _SPARSE_LEARNING_RATE * sparse_gradients / np.sqrt(squares)

            if len(tagger.dense_weights):
                dense_gradients = batch.states.T @ _append_neighbor_rows(gradients, batch.boundaries)
                dense_squares += dense_gradients**2
                tagger.dense_weights[:] -= _DENSE_LEARNING_RATE * dense_gradients / np.sqrt(dense_squares)


def _append_neighbor_rows(gradients: DenseMatrix, boundaries: NDArray[np.intp]) -> DenseMatrix:
    """Return each row followed by the next and the previous row of its text, or by zeros."""
    following, previous = np.roll(gradients, -1, axis=0), np.roll(gradients, 1, axis=0)
    following[boundaries[1:] - 1] = 0
    previous[boundaries[:-1]] = 0
    return np.hstack([gradients, following, previous])
