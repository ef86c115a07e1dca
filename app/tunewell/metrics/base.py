"""The base class of metrics, which holds the only definition of "correct"."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, ClassVar, final

from pydantic import SkipValidation

from tunewell.core.model import FrozenModel

FULL_SCORE = 1.0


class Metric[T = Any](FrozenModel):
    """Scores predictions of type `T` against targets. A subclass sets `name` and implements `compute_score`."""

    name: ClassVar[str]

    @abstractmethod
    def compute_score(self, prediction: T, target: T) -> float:
        """Return a score from 0 to 1. A value in between is partial credit."""

    @final
    def score_prediction(self, prediction: T | None, target: T) -> float:
        """Return the score of `prediction`, or 0 if it is None because the completion could not be parsed."""
        if prediction is None:
            return 0.0
        return float(self.compute_score(prediction, target))

    @final
    @staticmethod
    def is_correct(score: float) -> bool:
        """Return whether a prediction with this `score` is correct. Partial credit is not.

        The method is static because stored scores are read where their metric is unavailable: an oracle exists
        only in the program that defines it.
        """
        return score == FULL_SCORE

    def aggregate_predictions(self, predictions: Sequence[T | None], targets: Sequence[T]) -> float:
        """Return the score of a set of predictions, from 0 to 1. The default is the mean, and 0 for an empty set."""
        pairs = zip(predictions, targets, strict=True)
        scores = [self.score_prediction(prediction, target) for prediction, target in pairs]
        return fmean(scores) if scores else 0.0


class DecodingMetric[T](Metric[str]):
    """Applies a typed `metric` to stored strings. A string for which `decode` returns None scores 0."""

    name = "decoding"
    metric: SkipValidation[Metric[T]]
    decode: Callable[[str], T | None]

    def compute_score(self, prediction: str, target: str) -> float:
        decoded_target = self.decode(target)
        if decoded_target is None:
            return 0.0
        return self.metric.score_prediction(self.decode(prediction), decoded_target)

    def aggregate_predictions(self, predictions: Sequence[str | None], targets: Sequence[str]) -> float:
        """Return the aggregate of `metric`. Pairs whose target cannot be decoded are left out."""
        decoded_predictions: list[T | None] = []
        decoded_targets: list[T] = []
        for prediction, target in zip(predictions, targets, strict=True):
            decoded_target = self.decode(target)
            if decoded_target is not None:
                decoded_targets.append(decoded_target)
                decoded_predictions.append(None if prediction is None else self.decode(prediction))
        return self.metric.aggregate_predictions(decoded_predictions, decoded_targets)
