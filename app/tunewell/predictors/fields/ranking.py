"""The choice of one field's value among tagged spans, similar known values and a classifier's labels."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

lazy import numpy as np
lazy from scipy.optimize import minimize

from tunewell.metrics.text import normalize_span
from tunewell.predictors.base import ClassProbabilities
from tunewell.predictors.fields.date_style import DateStyle
from tunewell.predictors.fields.known_values import KnownValues
from tunewell.predictors.fields.tagger import FieldSpans, ScoredSpan
from tunewell.predictors.span_candidates import FloatArray

_MAX_SPAN_COUNT = 12
_MIN_FUZZY_PROBABILITY = 0.05
_PROBABILITY_FLOOR = 0.002
_L2_PENALTY = 1
_MAX_UNFORMATTED_PROBABILITY = 0.5
"""An ambiguous date that is left as written needs review, even if no train example had one."""


class _Features(NamedTuple):
    """The features of a candidate, or their weights."""

    log_probability: float = 0
    """The tagger's, for the value itself or else for the spans that resemble it."""
    log_classifier_probability: float = 0
    is_empty: float = 0
    is_unlisted: float = 0
    """1 for the pseudo-candidate that stands for every value that is not a candidate."""
    is_absent: float = 0
    """1 for a known value that is not a tagged span."""
    similarity: float = 0
    has_other_digits: float = 0
    """1 for a known value whose digits differ from those of the span that resembles it."""
    is_known: float = 0
    log_value_count: float = 0
    log_shape_count: float = 0
    overlap: float = 0
    """The probability that another field has a span that overlaps this one."""
    is_unformatted: float = 0
    """1 for a span of a date field that could not be written in the field's style."""


_PRIOR_WEIGHTS = _Features(log_probability=1, log_classifier_probability=1, is_absent=-2, is_unformatted=-2)


@dataclass(slots=True)
class _Candidate:
    value: str
    probability: float = 0
    classifier_probability: float = 0
    similar_probability: float = 0
    similarity: float = 0
    has_other_digits: bool = False
    overlap: float = 0
    is_unformatted: bool = False


class CandidateSet(NamedTuple):
    """`features` has a row for each of `values`, and then one for the unlisted values."""

    values: list[str]
    features: list[_Features]


@dataclass(frozen=True)
class CandidateBuilder:
    field_index: int
    known_values: KnownValues
    date_style: DateStyle | None
    get_key: Callable[[str], Hashable] = field(repr=False)
    """Values with equal keys are one answer."""

    def build_candidates(
        self, text: str, fields: Sequence[FieldSpans], labels: ClassProbabilities | None, fold: int | None
    ) -> CandidateSet:
        """`fields` is the tagger's result for `text`, and `labels` that of the field's classifier, if it has one."""
        empty_probability, spans = fields[self.field_index]
        candidates = {self.get_key(""): _Candidate("", empty_probability)}

        def get_candidate(value: str) -> _Candidate:
            return candidates.setdefault(self.get_key(value), _Candidate(value))

        for span in sorted(spans, key=lambda span: -span.probability)[:_MAX_SPAN_COUNT]:
            value = " ".join(text[span.start : span.end].split())
            formatted_value = self.date_style.format_date(value) if self.date_style else value
            candidate = get_candidate(formatted_value or value)
            candidate.probability += span.probability
            candidate.overlap += span.probability * self._compute_overlap(span, fields)
            candidate.is_unformatted = formatted_value is None
        for source in [
            candidate for candidate in candidates.values() if candidate.probability > _MIN_FUZZY_PROBABILITY
        ]:
            for value, similarity in self.known_values.find_similar_values(normalize_span(source.value), fold):
                candidate = get_candidate(value)
                candidate.similar_probability += source.probability * similarity
                if similarity > candidate.similarity:
                    candidate.similarity = similarity
                    candidate.has_other_digits = _extract_digits(value) != _extract_digits(source.value)
        for value, probability in (labels or {}).items():
            get_candidate(value).classifier_probability += probability

        features = [self._build_features(candidate, fold, has_labels=bool(labels)) for candidate in candidates.values()]
        remaining_probability = max(1 - sum(candidate.probability for candidate in candidates.values()), 0)
        unlisted = _Features(
            log_probability=0 if labels else _compute_log(remaining_probability),
            log_classifier_probability=_compute_log(0) if labels else 0,
            is_unlisted=1,
        )
        return CandidateSet([candidate.value for candidate in candidates.values()], [*features, unlisted])

    def _compute_overlap(self, span: ScoredSpan, fields: Sequence[FieldSpans]) -> float:
        other_spans = (other for index, item in enumerate(fields) if index != self.field_index for other in item.spans)
        return sum(other.probability for other in other_spans if other.start < span.end and span.start < other.end)

    def _build_features(self, candidate: _Candidate, fold: int | None, *, has_labels: bool) -> _Features:
        log_classifier_probability = _compute_log(candidate.classifier_probability) if has_labels else 0
        if not candidate.value:
            return _Features(_compute_log(candidate.probability), log_classifier_probability, is_empty=1)
        key = normalize_span(candidate.value)
        value_count = self.known_values.count_value(key, fold)
        is_absent = not candidate.probability
        # The tagger is no evidence against a label that the examples give without its occurring in the text.
        probability = candidate.probability or candidate.similar_probability or float(has_labels)
        return _Features(
            log_probability=_compute_log(probability),
            log_classifier_probability=log_classifier_probability,
            is_absent=is_absent and not has_labels,
            similarity=candidate.similarity if is_absent else 0,
            has_other_digits=is_absent and candidate.has_other_digits,
            is_known=value_count > 0,
            log_value_count=math.log1p(value_count),
            log_shape_count=math.log1p(self.known_values.count_shape(key, fold)),
            overlap=0 if is_absent else candidate.overlap / candidate.probability,
            is_unformatted=candidate.is_unformatted,
        )


def _compute_log(probability: float) -> float:
    return math.log(probability + _PROBABILITY_FLOOR)


def _extract_digits(text: str) -> list[str]:
    return list(filter(str.isdigit, text))


class RankingProblem:
    """A conditional logistic regression over the candidates of one field in some texts."""

    def __init__(self, candidate_sets: Sequence[CandidateSet]) -> None:
        self._candidate_sets = candidate_sets
        self._features = np.array([row for item in candidate_sets for row in item.features], np.float64)
        sizes = np.array([len(item.features) for item in candidate_sets])
        self._starts = sizes.cumsum() - sizes
        self._text_indices = np.repeat(np.arange(len(sizes)), sizes)

    def fit_weights(self, expected_indices: Sequence[int], text_weights: FloatArray) -> FloatArray:
        """Maximize the weighted likelihood of each text's expected candidate, under a Gaussian prior."""
        prior = np.array(_PRIOR_WEIGHTS)
        expected_rows = self._starts + expected_indices
        expected_sums = text_weights @ self._features[expected_rows]

        def compute_loss_and_gradient(weights: FloatArray) -> tuple[float, FloatArray]:
            log_probabilities = self._compute_log_probabilities(weights)
            loss = _L2_PENALTY * ((weights - prior) ** 2).sum() / 2 - text_weights @ log_probabilities[expected_rows]
            predicted_sums = (np.exp(log_probabilities) * text_weights[self._text_indices]) @ self._features
            return loss, predicted_sums - expected_sums + _L2_PENALTY * (weights - prior)

        return np.asarray(minimize(compute_loss_and_gradient, prior, jac=True, method="L-BFGS-B", tol=1e-5).x)

    def predict_values(self, weights: FloatArray) -> list[ClassProbabilities]:
        """Return the probability of each candidate value, for each text."""
        limits = np.where(self._features[:, _Features._fields.index("is_unformatted")], _MAX_UNFORMATTED_PROBABILITY, 1)
        probabilities = np.minimum(np.exp(self._compute_log_probabilities(weights)), limits).tolist()
        return [
            dict(zip(item.values, probabilities[start : start + len(item.values)], strict=True))
            for item, start in zip(self._candidate_sets, self._starts.tolist(), strict=True)
        ]

    def _compute_log_probabilities(self, weights: FloatArray) -> FloatArray:
        scores: FloatArray = self._features @ weights
        return np.asarray(scores - np.logaddexp.reduceat(scores, self._starts)[self._text_indices])
