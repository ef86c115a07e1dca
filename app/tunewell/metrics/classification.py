"""Aggregates for targets that are labels."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from tunewell.core.text import normalize_text


def compute_macro_f1(pairs: Sequence[tuple[str | None, str]]) -> float:
    """Return the mean F1 over the labels that occur in `pairs` of (predicted, expected), or 0 if there are none.

    A prediction of None is a false negative of the expected label, and a false positive of no label.
    """
    if not pairs:
        return 0.0
    # F1 is twice the true positives over the predicted and the expected occurrences together.
    occurrences: Counter[str] = Counter()
    true_positives: Counter[str] = Counter()
    for predicted, expected in pairs:
        expected_label = normalize_text(expected)
        occurrences[expected_label] += 1
        if predicted is not None:
            predicted_label = normalize_text(predicted)
            occurrences[predicted_label] += 1
            true_positives[expected_label] += predicted_label == expected_label
    return fmean(2 * true_positives[label] / count for label, count in occurrences.items())
