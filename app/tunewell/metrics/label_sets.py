"""The metric for targets that are sets of labels."""

from collections.abc import Collection, Sequence

from tunewell.core.text import normalize_text
from tunewell.metrics.base import Metric


class LabelSetF1Metric(Metric[Collection[str]]):
    """Scores a row by its F1, and a set of rows by micro F1. Labels match apart from case and spacing."""

    name = "label-set-f1"

    def compute_score(self, prediction: Collection[str], target: Collection[str]) -> float:
        return self.aggregate_predictions([prediction], [target])

    def aggregate_predictions(
        self, predictions: Sequence[Collection[str] | None], targets: Sequence[Collection[str]]
    ) -> float:
        """Return the micro F1, or 1 if no row has a label. None for an empty target counts as one false positive."""
        match_count = label_count = 0
        for prediction, target in zip(predictions, targets, strict=True):
            predicted_keys = set(map(normalize_text, prediction or ()))
            expected_keys = set(map(normalize_text, target))
            match_count += len(predicted_keys & expected_keys)
            label_count += len(predicted_keys) + len(expected_keys) or prediction is None
        return 2 * match_count / label_count if label_count else float(bool(predictions))
