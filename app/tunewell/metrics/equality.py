"""The metric for any target type whose equality is correctness."""

from tunewell.metrics.base import Metric


class EqualityMetric(Metric[object]):
    """Scores 1 if the decoded values are equal. It suits targets such as dates and sets."""

    name = "equality"

    def compute_score(self, prediction: object, target: object) -> float:
        return prediction == target
