"""The learning curve: accuracy against the number of train examples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import linear_regression
from typing import NamedTuple

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job, ProgressTracker
from tunewell.datasets.example import Example
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.train_set import TrainSet
from tunewell.evaluation.held_out_measurement import BoundConfig, HeldOutMeasurement
from tunewell.learning.classifier_provider import ClassifierProvider
from tunewell.stats.intervals import compute_binomial_interval
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.versioning.example_service import DatasetRevision
from tunewell.versioning.pipeline_factory import PipelineFactory

_TRAIN_FRACTIONS = (0.125, 0.25, 0.5, 1)
_MIN_TRAIN_COUNT = 10
_SUFFICIENT_RANDOM_COUNT = 200
"""With fewer random train examples, the held-out cases are scored too."""
_MAX_SCORED_COUNT = 2000
_MIN_USEFUL_GAIN = 0.02
_MIN_POINT_COUNT = 3


class CurvePoint(NamedTuple):
    """`low` and `high` are the 95% interval of `accuracy`."""

    example_count: int
    accuracy: float
    low: float
    high: float


class LearningCurve(NamedTuple):
    points: Sequence[CurvePoint]
    expected_gain: float | None
    """The accuracy that twice as many examples would add. None with too few points."""

    @property
    def is_flat(self) -> bool:
        return self.expected_gain is not None and self.expected_gain < _MIN_USEFUL_GAIN


def estimate_doubling_gain(points: Sequence[CurvePoint], case_count: int) -> float | None:
    """Fit a power law to the error rates, and extrapolate it to twice the last point's examples."""
    if len(points) < _MIN_POINT_COUNT:
        return None
    # Half an error keeps the logarithm of a perfect score finite.
    log_errors = [math.log(max(1 - point.accuracy, 0.5 / case_count)) for point in points]
    slope, _ = linear_regression([math.log(point.example_count) for point in points], log_errors)
    return max((1 - points[-1].accuracy) * (1 - math.pow(2, slope)), 0)


@dataclass(frozen=True)
class CurveEstimator:
    pipeline_factory: PipelineFactory
    classifier_provider: ClassifierProvider

    def compute_curve(self, revision: DatasetRevision, job: Job) -> LearningCurve:
        """Fit on nested random subsets of the train set, and score each fit on the same randomly drawn examples."""
        record = revision.record
        config = self.classifier_provider.select_config(record, job).config
        train_set = revision.train_set
        non_random_hashes = revision.non_random_hashes.union(record.non_random_hashes)
        random_examples = [
            example for example in train_set.examples if compute_input_hash(example.input) not in non_random_hashes
        ]
        random_examples = random_examples[:: 1 + len(random_examples) // _MAX_SCORED_COUNT]
        uses_held_out = len(random_examples) < _SUFFICIENT_RANDOM_COUNT
        measurement = HeldOutMeasurement(revision.held_out_set, config)
        subsets = [_select_subset(train_set, fraction) for fraction in _TRAIN_FRACTIONS]
        subsets_by_size = {
            len(subset.examples): subset for subset in subsets if len(subset.examples) >= _MIN_TRAIN_COUNT
        }
        progress = ProgressTracker(job, "Measuring the learning curve", len(subsets_by_size))
        points = []
        case_count = 0
        for size, subset in subsets_by_size.items():
            is_whole_set = size == len(train_set.examples)
            pipeline = self.pipeline_factory.create_preview_pipeline(record, subset, is_cached=is_whole_set)
            bound_config = BoundConfig(pipeline, config)
            score_sum, case_count = measurement.count_correct(bound_config, job) if uses_held_out else (0, 0)
            score_sum += _score_examples(bound_config, random_examples, job)
            case_count += len(random_examples)
            if case_count < MIN_CASE_COUNT:
                return LearningCurve([], None)
            points.append(CurvePoint(size, score_sum / case_count, *compute_binomial_interval(score_sum, case_count)))
            progress.advance_progress()
        return LearningCurve(points, estimate_doubling_gain(points, case_count))


def _select_subset(train_set: TrainSet, fraction: float) -> TrainSet:
    """Select whole near-duplicate groups, so that an example outside the subset has no near-duplicate in it."""
    groups = sorted(set(train_set.groups), key=lambda group: compute_digest("curve", group))
    selected_groups = set(groups[: round(fraction * len(groups))])
    mask = [group in selected_groups for group in train_set.groups]
    return train_set.copy_with(
        examples=tuple(compress(train_set.examples, mask)), groups=tuple(compress(train_set.groups, mask))
    )


def _score_examples(bound_config: BoundConfig, examples: Sequence[Example], job: Job) -> float:
    """Return the score sum. An example of the fitted subset is predicted out of fold."""
    if not examples:
        return 0
    pipeline, config = bound_config
    predictions = pipeline.predict_batch(config, [example.input for example in examples], job, is_evaluation=True)
    pairs = zip(predictions, examples, strict=True)
    return sum(pipeline.score_answer(prediction.text, example.expected) for prediction, example in pairs)
