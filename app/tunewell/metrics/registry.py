"""The registries of metrics and pairwise judges."""

from tunewell.core.registry import Registry
from tunewell.metrics.base import Metric
from tunewell.metrics.equality import EqualityMetric
from tunewell.metrics.fields import FieldAccuracyMetric
from tunewell.metrics.judges import MetricJudge, PairwiseJudge
from tunewell.metrics.label_sets import LabelSetF1Metric
from tunewell.metrics.mentions import MentionF1Metric
from tunewell.metrics.numeric import NumericToleranceMetric
from tunewell.metrics.oracle import OracleMetric
from tunewell.metrics.text import ExactMatchMetric, SpanMatchMetric, SubstringMetric

METRICS = Registry[Metric]("metric", "tunewell.metrics")
METRICS.register_classes(
    EqualityMetric,
    ExactMatchMetric,
    SpanMatchMetric,
    SubstringMetric,
    NumericToleranceMetric,
    FieldAccuracyMetric,
    LabelSetF1Metric,
    MentionF1Metric,
    OracleMetric,
)

JUDGES = Registry[PairwiseJudge]("judge")
JUDGES.register_classes(MetricJudge)
