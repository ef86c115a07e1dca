from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunewell.core.errors import TunewellError
from tunewell.metrics.base import DecodingMetric, Metric
from tunewell.metrics.classification import compute_macro_f1
from tunewell.metrics.fields import FieldAccuracyMetric
from tunewell.metrics.judges import MetricJudge, Preference
from tunewell.metrics.oracle import OracleMetric
from tunewell.metrics.recall import RecallComparison
from tunewell.stats.paired_tests import PairedComparison

LABELS = st.sampled_from("abcde")


class WorstCaseMetric(Metric[int]):
    """Aggregates by the minimum, unlike every built-in metric."""

    name = "worst-case"

    def compute_score(self, prediction, target):
        return prediction == target

    def aggregate_predictions(self, predictions, targets):
        return min(map(self.score_prediction, predictions, targets, strict=True))


def test_partial_credit_is_not_correct():
    score = FieldAccuracyMetric().score_prediction({"name": "Ann", "town": ""}, {"name": "Ann", "town": "Ely"})
    assert score == 0.5
    assert not Metric.is_correct(score)


def test_decoding_metric_uses_the_aggregate_of_the_typed_metric():
    metric = DecodingMetric(metric=WorstCaseMetric(), decode=lambda text: int(text) if text.isdigit() else None)
    assert metric.aggregate_predictions(["01", "2"], ["1", "2"]) == 1
    assert metric.aggregate_predictions(["01", "two"], ["1", "2"]) == 0


def test_oracle_error_does_not_quote_the_target():
    metric = OracleMetric(oracle=lambda answer, expected: int(expected))
    with pytest.raises(TunewellError) as error:
        metric.score_prediction("1", "held-out target")
    assert error.value.code == "oracle_failed"
    assert "held-out target" not in str(error.value)
    assert error.value.__suppress_context__


def test_metric_judge_counts_the_wins_and_losses_of_the_sign_test():
    metric = FieldAccuracyMetric()
    target = {"name": "Ann", "town": "Ely"}
    partial = {"name": "Ann", "town": ""}
    candidate = [target, partial, partial, None]
    baseline = [partial, None, partial, partial]
    preferences = Counter(
        MetricJudge(metric=metric).compare_predictions(first, second, target=target, input_text="")
        for first, second in zip(candidate, baseline, strict=True)
    )
    comparison = PairedComparison.from_scores(
        [metric.score_prediction(prediction, target) for prediction in candidate],
        [metric.score_prediction(prediction, target) for prediction in baseline],
    )
    assert preferences[Preference.FIRST] == comparison.wins == 2
    assert preferences[Preference.SECOND] == comparison.losses == 1


def test_macro_f1_weights_labels_equally_and_counts_no_answer_as_a_false_negative():
    assert compute_macro_f1([("a", "a"), ("A", "a"), ("a", "b"), (None, "b")]) == pytest.approx((0.8 + 0) / 2)


def test_macro_f1_accepts_as_many_labels_as_rows():
    assert compute_macro_f1([(str(index), str(index)) for index in range(40)]) == 1


@given(st.lists(st.tuples(st.none() | LABELS, LABELS), max_size=12))
def test_macro_f1_equals_its_definition(pairs):
    hit_counts = Counter(expected for predicted, expected in pairs if predicted == expected)
    occurrence_counts = Counter(label for pair in pairs for label in pair if label is not None)
    f1_scores = [2 * hit_counts[label] / frequency for label, frequency in occurrence_counts.items()]
    assert compute_macro_f1(pairs) == pytest.approx(sum(f1_scores) / max(len(f1_scores), 1))


def test_lower_recall_of_a_marked_label_is_a_rejection_reason():
    labels = ["Fraud", "ok", "ok", "late"]
    candidate_scores = [0, 1, 1, 1]
    baseline_scores = [1, 0, 0, 0]
    assert RecallComparison.from_scores(labels, candidate_scores, baseline_scores, ()).get_rejection_reason() is None
    comparison = RecallComparison.from_scores(labels, candidate_scores, baseline_scores, {"fraud"})
    assert "“Fraud”" in comparison.get_rejection_reason()
