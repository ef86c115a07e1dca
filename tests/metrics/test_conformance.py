"""The contracts of `Metric` and `PairwiseJudge`, checked for everything that is registered."""

from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product

import pytest

from tunewell.metrics.judges import Preference
from tunewell.metrics.numeric import NumericTarget
from tunewell.metrics.registry import JUDGES, METRICS
from tunewell.parsing.entity_mentions import Mention


@dataclass(frozen=True)
class MetricSample:
    targets: list
    """No two of them match each other."""
    parameters: dict = field(default_factory=dict)


METRIC_SAMPLES = {
    "equality": MetricSample([frozenset(), frozenset("a"), frozenset("ab")]),
    "exact-match": MetricSample(["card", "Card arrival", "包裹"]),
    "span-match": MetricSample(["next Friday", ".5", "5"]),
    "substring": MetricSample(["cat", "category", "a dog"]),
    "numeric-tolerance": MetricSample(
        [NumericTarget(Decimal(7)), NumericTarget(Decimal("-7.5")), NumericTarget(Decimal(42), identifier="0042")],
        {"tolerance": Decimal("0.1")},
    ),
    "field-accuracy": MetricSample(
        [{"name": "Ann", "total": "5"}, {"name": "Ann", "total": ""}, {"name": "Bo", "total": "7"}]
    ),
    "label-set-f1": MetricSample([(), ("a",), ("a", "b")]),
    "mention-f1": MetricSample([(Mention("person", "Ada"),), (), (Mention("person", "Ada"), Mention("place", "Oslo"))]),
    "oracle": MetricSample(["a", "bb", "ccc"], {"oracle": lambda answer, expected: len(answer) == len(expected)}),
}
JUDGE_PARAMETER_BUILDERS = {"metric": lambda metric: {"metric": metric}}


@pytest.fixture(params=[metric_class.name for metric_class in METRICS])
def metric(request):
    return METRICS[request.param](**METRIC_SAMPLES[request.param].parameters)


@pytest.fixture
def targets(metric):
    return METRIC_SAMPLES[metric.name].targets


@pytest.fixture(params=[judge_class.name for judge_class in JUDGES])
def judge(request, metric):
    return JUDGES[request.param](**JUDGE_PARAMETER_BUILDERS[request.param](metric))


def test_scores_are_floats_from_0_to_1(metric, targets):
    for prediction, target in product(targets, repeat=2):
        score = metric.score_prediction(prediction, target)
        assert type(score) is float
        assert 0 <= score <= 1


def test_only_the_target_is_correct(metric, targets):
    for prediction, target in product(targets, repeat=2):
        assert metric.is_correct(metric.score_prediction(prediction, target)) == (prediction == target)


def test_missing_prediction_scores_zero(metric, targets):
    assert {metric.score_prediction(None, target) for target in targets} == {0}


def test_aggregate_ranges_from_no_predictions_to_all_correct(metric, targets):
    assert metric.aggregate_predictions([], []) == 0
    assert metric.aggregate_predictions([None] * len(targets), targets) == 0
    assert 0 < metric.aggregate_predictions([None, *targets[1:]], targets) < 1
    assert metric.aggregate_predictions(targets, targets) == 1


def test_judge_is_antisymmetric(judge, targets):
    for first, second in product([*targets, None], repeat=2):
        forward = judge.compare_predictions(first, second, target=targets[0], input_text="text")
        backward = judge.compare_predictions(second, first, target=targets[0], input_text="text")
        assert isinstance(forward, Preference)
        assert forward == -backward


def test_judge_prefers_the_target(judge, targets):
    target, *others = targets
    for other in [*others, None]:
        assert judge.compare_predictions(target, other, target=target, input_text="text") is Preference.FIRST
