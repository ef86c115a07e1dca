"""The candidate answers of a batch of texts, and their log-linear scores."""

from collections.abc import Sequence

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy import sparse

from tunewell.features.base import SparseMatrix
from tunewell.features.tokens import hash_token_features
lazy from tunewell.parsing.spans import TOKEN_PATTERN

type IntArray = NDArray[np.int64]
type FloatArray = NDArray[np.float64]

# The columns of the token scores. One column for each label follows them.
_START_COLUMN = 0
_END_COLUMN = 1
_INSIDE_COLUMN = 2
SPAN_COLUMN_COUNT = 3


class SpanCandidates:
    """For each text, `label_count` fixed labels and then every span of up to `max_length` tokens.

    The candidates of all texts form one flat sequence. Those of text i are `boundaries[i]:boundaries[i + 1]`.
    """

    def __init__(self, texts: Sequence[str], label_count: int, max_length: int) -> None:
        self._texts = texts
        self._label_count = label_count
        self._tokens = [list(TOKEN_PATTERN.finditer(text)) for text in texts]
        self.feature_hashes = hash_token_features([[token[0] for token in tokens] for tokens in self._tokens])

        token_counts = np.array([len(tokens) for tokens in self._tokens], np.int64)
        token_indices = np.arange(token_counts.sum())
        token_text_indices = np.repeat(np.arange(len(texts)), token_counts)
        self._token_offsets = np.cumsum(token_counts) - token_counts

        remaining_counts = (self._token_offsets + token_counts)[token_text_indices] - token_indices
        span_counts = np.minimum(remaining_counts, max_length)
        first_span_indices = np.cumsum(span_counts) - span_counts
        self._span_starts = np.repeat(token_indices, span_counts)
        self._span_extents = np.arange(span_counts.sum()) - np.repeat(first_span_indices, span_counts)
        """Each span's length minus 1."""

        # Scores are computed for all labels and then for all spans. `_order` sorts them by text.
        label_text_indices = np.repeat(np.arange(len(texts)), label_count)
        text_indices = np.concatenate([label_text_indices, token_text_indices[self._span_starts]])
        self._order = np.argsort(text_indices, kind="stable")
        self._text_indices = text_indices[self._order]
        self.boundaries = np.searchsorted(self._text_indices, np.arange(len(texts) + 1))

        pooling_weights = 1 / np.sqrt(token_counts[token_text_indices])
        pooling_shape = (len(texts), len(token_indices))
        self._pooling = sparse.csr_array((pooling_weights, (token_text_indices, token_indices)), pooling_shape)

    def __len__(self) -> int:
        return len(self._order)

    def build_token_features(self, vocabulary: IntArray) -> SparseMatrix:
        """Return indicators of shape (token_count, len(vocabulary)). `vocabulary` holds sorted feature hashes."""
        columns = np.minimum(np.searchsorted(vocabulary, self.feature_hashes), len(vocabulary) - 1)
        rows, templates = np.nonzero(vocabulary[columns] == self.feature_hashes)
        shape = (len(self.feature_hashes), len(vocabulary))
        return sparse.csr_array((np.ones(len(rows)), (rows, columns[rows, templates])), shape)

    def compute_scores(self, token_scores: FloatArray, biases: FloatArray) -> FloatArray:
        """Return each candidate's score. `biases` holds one term for each label, and then one for each span length."""
        starts = self._span_starts
        ends = starts + self._span_extents
        inside_sums = np.concatenate([[0], np.cumsum(token_scores[:, _INSIDE_COLUMN])])
        boundary_scores = token_scores[starts, _START_COLUMN] + token_scores[ends, _END_COLUMN]
        span_scores = boundary_scores + inside_sums[ends + 1] - inside_sums[starts]
        span_scores += biases[self._label_count + self._span_extents]
        label_scores = self._pooling @ token_scores[:, SPAN_COLUMN_COUNT:] + biases[: self._label_count]
        return np.concatenate([label_scores.ravel(), span_scores])[self._order]

    def backpropagate_gradients(self, score_gradients: FloatArray, bias_count: int) -> tuple[FloatArray, FloatArray]:
        """Return the gradients with respect to the `token_scores` and the `biases` of `compute_scores`."""
        unsorted_gradients = np.empty_like(score_gradients)
        unsorted_gradients[self._order] = score_gradients
        label_gradients, span_gradients = np.split(unsorted_gradients, [self._label_candidate_count])
        label_gradients = label_gradients.reshape(len(self._texts), self._label_count)

        token_count = len(self.feature_hashes)
        start_gradients = np.bincount(self._span_starts, span_gradients, token_count)
        end_gradients = np.bincount(self._span_starts + self._span_extents, span_gradients, token_count)
        inside_gradients = np.cumsum(start_gradients - end_gradients) + end_gradients
        pooled_gradients = self._pooling.T @ label_gradients
        token_gradients = np.column_stack([start_gradients, end_gradients, inside_gradients, pooled_gradients])
        length_gradients = np.bincount(self._span_extents, span_gradients, bias_count - self._label_count)
        return token_gradients, np.concatenate([label_gradients.sum(axis=0), length_gradients])

    def apply_softmax(self, scores: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return each candidate's probability, and each text's log-sum-exp. Every text must have a candidate."""
        log_partitions = np.logaddexp.reduceat(scores, self.boundaries[:-1])
        return np.exp(scores - log_partitions[self._text_indices]), log_partitions

    def get_span_text(self, candidate_index: int) -> str:
        """Return the text of a candidate that is a span."""
        text_index = int(self._text_indices[candidate_index])
        span_index = self._order[candidate_index] - self._label_candidate_count
        start = self._span_starts[span_index] - self._token_offsets[text_index]
        end = start + self._span_extents[span_index]
        tokens = self._tokens[text_index]
        return self._texts[text_index][tokens[start].start() : tokens[end].end()]

    def find_spans(self, text_index: int, starts: Sequence[int], length: int) -> IntArray:
        """Return the candidate indices of one text's spans that have `length` tokens and begin at any of `starts`."""
        candidates = np.arange(self.boundaries[text_index] + self._label_count, self.boundaries[text_index + 1])
        span_indices = self._order[candidates] - self._label_candidate_count
        has_start = np.isin(self._span_starts[span_indices] - self._token_offsets[text_index], starts)
        return candidates.compress(has_start & (self._span_extents[span_indices] == length - 1))

    @property
    def _label_candidate_count(self) -> int:
        return len(self._texts) * self._label_count
