"""A linear-chain conditional random field (CRF) over BIO tags.

Tag 0 is O. Label `k` has the tags `2k + 1` (B) and `2k + 2` (I). The words of all sequences are concatenated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.optimize import minimize

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, IndexArray, SparseMatrix

type FloatArray = NDArray[np.float64]

_L2_PENALTY = 0.1
_LBFGS_OPTIONS = {"maxiter": 50, "maxcor": 6}
_MAX_TRAIN_SEQUENCE_LENGTH = 200
"""Training splits longer sequences, because each position is one step of a Python loop."""
_MIN_SPAN_PROBABILITY = 0.05
_MIN_POTENTIAL = 1e-100
_SHARED_COLUMN_COUNT = 2
_STRUCTURE_SCALE = 0.2


class WordSpan(NamedTuple):
    """The words `start:end` of the concatenated sequences, and the marginal probability of exactly that span."""

    start: int
    end: int
    label_index: int
    probability: float = 1.0


@dataclass(frozen=True)
class SequenceFeatures:
    """`dense` and `sparse` have one row for each word. `lengths` may contain zeros."""

    dense: DenseMatrix
    sparse: SparseMatrix
    lengths: IndexArray

    def select_sequences(self, is_selected: NDArray[np.bool_]) -> SequenceFeatures:
        rows = np.repeat(is_selected, self.lengths)
        return SequenceFeatures(self.dense[rows], self.sparse[rows], self.lengths[is_selected])


def encode_tags(spans: Sequence[WordSpan], word_count: int) -> IndexArray:
    """Return the tag of each word, for disjoint `spans`."""
    tags = np.zeros(word_count, np.intp)
    for start, end, label_index, _ in spans:
        tags[start] = 2 * label_index + 1
        tags[start + 1 : end] = 2 * label_index + 2
    return tags


def _build_column_map(label_count: int) -> FloatArray:
    """Map weight columns to tags. Labels share a column for "in a span" and one for "B", which helps rare labels."""
    column_map = np.zeros((_SHARED_COLUMN_COUNT + label_count, 2 * label_count + 1))
    column_map[0, 1:] = 1
    column_map[1, 1::2] = 1
    column_map[_SHARED_COLUMN_COUNT:, 1:] = np.repeat(np.eye(label_count), 2, axis=1)
    return column_map


def _build_transition_mask(tag_count: int) -> FloatArray:
    """Return 1 for each valid pair of tags: I follows only B or I of its own label."""
    mask = np.ones((tag_count, tag_count))
    mask[:, 2::2] = 0
    for inside_tag in range(2, tag_count, 2):
        mask[inside_tag - 1 : inside_tag + 1, inside_tag] = 1
    return mask


class Lattice:
    """The scaled forward and backward probabilities of some sequences. Each sequence starts after an O."""

    def __init__(self, emissions: FloatArray, transitions: FloatArray, lengths: IndexArray) -> None:
        self._transitions = np.exp(transitions) * _build_transition_mask(len(transitions))
        self._lengths = lengths
        starts = (np.cumsum(lengths) - lengths)[np.argsort(-lengths, kind="stable")]
        active_counts = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        steps = [starts[:count] + position for position, count in enumerate(active_counts)]
        self._is_first = np.zeros(len(emissions) + 1, bool)
        self._is_first[starts] = self._is_first[-1] = True

        potentials = np.maximum(np.exp(emissions - emissions.max(axis=1, keepdims=True)), _MIN_POTENTIAL)
        self._forward = np.zeros_like(potentials)
        for position, rows in enumerate(steps):
            incoming = self._forward[rows - 1] @ self._transitions if position else self._transitions[0]
            unscaled = incoming * potentials[rows]
            scale = unscaled.sum(axis=1, keepdims=True)
            self._forward[rows] = unscaled / scale
            potentials[rows] /= scale
        self._backward = np.ones_like(potentials)
        for rows in steps[:0:-1]:
            self._backward[rows - 1] = (potentials[rows] * self._backward[rows]) @ self._transitions.T
        self._potentials = potentials

    def _get_previous_tags(self, tags: IndexArray) -> IndexArray:
        return np.where(self._is_first[:-1], 0, np.roll(tags, 1))

    def compute_log_likelihoods(self, tags: IndexArray) -> FloatArray:
        """Return the log-probability of `tags` for each sequence."""
        factors = self._potentials[np.arange(len(tags)), tags] * self._transitions[self._get_previous_tags(tags), tags]
        sequence_indices = np.repeat(np.arange(len(self._lengths)), self._lengths)
        return np.asarray(np.bincount(sequence_indices, np.log(factors), len(self._lengths)), np.float64)

    def compute_gradients(self, tags: IndexArray) -> tuple[FloatArray, FloatArray]:
        """Return the gradients of the negative log-likelihood of `tags`: for the emissions and the transitions."""
        emission_gradient = self._forward * self._backward
        emission_gradient[np.arange(len(tags)), tags] -= 1
        previous = np.roll(self._forward, 1, axis=0)
        previous[self._is_first[:-1]] = np.eye(len(self._transitions))[0]
        transition_gradient = self._transitions * (previous.T @ (self._potentials * self._backward))
        np.subtract.at(transition_gradient, (self._get_previous_tags(tags), tags), 1)
        return emission_gradient, transition_gradient

    def iterate_spans(self) -> Iterator[WordSpan]:
        """Yield every span with a probability of at least `_MIN_SPAN_PROBABILITY`. Spans may overlap."""
        begin_marginals = (self._forward * self._backward)[:, 1::2]
        for start, label_index in np.argwhere(begin_marginals >= _MIN_SPAN_PROBABILITY).tolist():
            tag, inside_tag = 2 * label_index + 1, 2 * label_index + 2
            forward = self._forward[start, tag]
            prefix_probability = begin_marginals[start, label_index]
            end = start + 1
            while prefix_probability >= _MIN_SPAN_PROBABILITY:
                longer_probability = 0.0
                if not self._is_first[end]:
                    forward *= self._transitions[tag, inside_tag] * self._potentials[end, inside_tag]
                    longer_probability = forward * self._backward[end, inside_tag]
                if prefix_probability - longer_probability >= _MIN_SPAN_PROBABILITY:
                    yield WordSpan(start, end, label_index, float(prefix_probability - longer_probability))
                prefix_probability, tag, end = longer_probability, inside_tag, end + 1


@dataclass(frozen=True)
class CrfModel:
    """`parameters` holds the tag biases, the transition matrix, and the weights of the dense and sparse features."""

    label_count: int
    parameters: FloatArray

    def build_lattice(self, features: SequenceFeatures) -> Lattice:
        column_map = _build_column_map(self.label_count)
        column_count, tag_count = column_map.shape
        biases, transitions, weights = np.split(self.parameters, [tag_count, tag_count + tag_count**2])
        dense_weights, sparse_weights = np.split(weights.reshape(-1, column_count), [features.dense.shape[1]])
        scores = features.dense @ dense_weights.astype(np.float32) + features.sparse @ sparse_weights
        return Lattice(scores @ column_map + biases, transitions.reshape(tag_count, tag_count), features.lengths)


def fit_crf(features: SequenceFeatures, tags: IndexArray, label_count: int, job: Job) -> CrfModel:
    """Maximize the L2-penalized likelihood of `tags`."""
    features = SequenceFeatures(features.dense, features.sparse, _split_lengths(features.lengths, tags))
    column_map = _build_column_map(label_count)
    column_count, tag_count = column_map.shape
    weight_count = column_count * (features.dense.shape[1] + features.sparse.shape[1])
    # The first parameters have the largest curvature, so the optimizer sees them at a smaller scale.
    scales = np.concatenate([np.full(tag_count + tag_count**2, _STRUCTURE_SCALE), np.ones(weight_count)])

    def compute_loss_and_gradient(scaled_parameters: FloatArray) -> tuple[float, FloatArray]:
        job.raise_if_cancelled()
        parameters = scaled_parameters * scales
        lattice = CrfModel(label_count, parameters).build_lattice(features)
        emission_gradient, transition_gradient = lattice.compute_gradients(tags)
        column_gradient = emission_gradient @ column_map.T
        gradients = [
            emission_gradient.sum(axis=0),
            transition_gradient,
            (column_gradient.T.astype(np.float32) @ features.dense).T,
            features.sparse.T @ column_gradient,
        ]
        gradient = np.concatenate([part.ravel() for part in gradients]) + _L2_PENALTY * parameters
        loss = _L2_PENALTY * (parameters @ parameters) / 2 - lattice.compute_log_likelihoods(tags).sum()
        return loss, gradient * scales

    parameters = np.zeros(len(scales))
    if len(tags):
        parameters[:tag_count] = np.log((np.bincount(tags, minlength=tag_count) + 1) / len(tags)) / _STRUCTURE_SCALE
        result = minimize(compute_loss_and_gradient, parameters, jac=True, method="L-BFGS-B", options=_LBFGS_OPTIONS)
        parameters = result.x * scales
    return CrfModel(label_count, parameters)


def _split_lengths(lengths: IndexArray, tags: IndexArray) -> IndexArray:
    """Return the lengths of shorter sequences. No split is inside a span."""
    ends = np.cumsum(lengths)
    splits = np.arange(0, len(tags), _MAX_TRAIN_SEQUENCE_LENGTH)
    is_long = np.repeat(lengths > _MAX_TRAIN_SEQUENCE_LENGTH, lengths)
    return np.diff(np.unique(np.concatenate([[0], ends, splits[is_long[splits] & (tags[splits] == 0)]])))
