"""Pairwise judges, which say which of two predictions for one input is better."""

from abc import abstractmethod
from enum import IntEnum
from typing import Any, ClassVar

from pydantic import SkipValidation

from tunewell.core.model import FrozenModel
from tunewell.metrics.base import Metric
from tunewell.stats.paired_tests import compute_score_gap


class Preference(IntEnum):
    """The better of two predictions. Swapping the predictions negates the value."""

    FIRST = 1
    TIE = 0
    SECOND = -1


class PairwiseJudge[T = Any](FrozenModel):
    """Compares two predictions of type `T`. A subclass sets `name` and implements `compare_predictions`."""

    name: ClassVar[str]

    @abstractmethod
    def compare_predictions(self, first: T | None, second: T | None, *, target: T, input_text: str) -> Preference:
        """Return the better prediction for `input_text`. None is a completion that could not be parsed.

        The result must not depend on which prediction is passed first.
        """


class MetricJudge[T = Any](PairwiseJudge[T]):
    """Prefers the prediction to which `metric` gives the higher score, as the sign test does."""

    name = "metric"
    metric: SkipValidation[Metric[T]]

    def compare_predictions(self, first: T | None, second: T | None, *, target: T, input_text: str) -> Preference:
        first_score = self.metric.score_prediction(first, target)
        second_score = self.metric.score_prediction(second, target)
        gap = compute_score_gap(first_score, second_score)
        if gap == 0:
            return Preference.TIE
        return Preference.FIRST if gap > 0 else Preference.SECOND
