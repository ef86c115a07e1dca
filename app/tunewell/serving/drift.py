"""Detecting drift in a batch run without human labels: the outlier rate, and the label distribution."""

import math
from collections import Counter
from typing import NamedTuple

lazy import numpy as np
lazy from scipy.stats import fisher_exact

from tunewell.core.formatting import truncate_text
from tunewell.core.text import normalize_text
from tunewell.datasets.hashing import compute_input_hash
from tunewell.serving.batch_repository import BatchRepository, InputStatistics
from tunewell.serving.batch_run import BatchRun
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.repository import WorkflowRepository

SIGNIFICANCE_LEVEL = 0.005
"""Of each of the two tests, so a run without drift gets a warning with probability at most 0.01."""
MIN_EFFECT_SIZE = 0.10
_PERMUTATION_COUNT = 1999
_DISTANCE_DECIMALS = 12
"""Distances are rounded, so that mathematically equal ones compare as equal."""
_MAX_REFERENCE_RUN_COUNT = 10
_TRAIN_OUTLIER_FRACTION = 0.05
"""An upper bound on the fraction of train examples that the outlier threshold flags."""
_MAX_QUOTED_LABEL_LENGTH = 60


class Proportion(NamedTuple):
    hit_count: int
    row_count: int

    @property
    def fraction(self) -> float:
        return self.hit_count / self.row_count


def has_proportion_increased(reference: Proportion, current: Proportion) -> bool:
    """Return whether Fisher's exact one-sided test rejects, and the increase is at least `MIN_EFFECT_SIZE`."""
    if reference.row_count == 0 or current.row_count == 0:
        return False
    if current.fraction - reference.fraction < MIN_EFFECT_SIZE:
        return False
    contingency_table = [[sample.hit_count, sample.row_count - sample.hit_count] for sample in (current, reference)]
    return bool(fisher_exact(contingency_table, alternative="greater").pvalue <= SIGNIFICANCE_LEVEL)


def find_shifted_label(reference: Counter[str], current: Counter[str]) -> str | None:
    """Return the label whose frequency changed most if the distributions differ, and otherwise None.

    This is a permutation test of the total variation distance. The effect size is that distance less its mean under
    permutation, because two samples of one distribution with many labels are far apart too.
    """
    if reference.total() == 0 or current.total() == 0:
        return None
    labels = sorted(reference | current)
    pooled_counts = np.array([reference[label] + current[label] for label in labels])
    rng = np.random.default_rng(0)
    permuted_counts = rng.multivariate_hypergeometric(pooled_counts, current.total(), _PERMUTATION_COUNT)
    # Shape (1 + _PERMUTATION_COUNT, label_count). Row 0 is the observed sample.
    counts = np.vstack([[current[label] for label in labels], permuted_counts])
    differences = np.abs(counts / current.total() - (pooled_counts - counts) / reference.total())
    distances = (differences.sum(axis=1) / 2).round(_DISTANCE_DECIMALS)
    p_value = (distances >= distances[0]).mean()
    effect_size = distances[0] - distances[1:].mean()
    if p_value > SIGNIFICANCE_LEVEL or effect_size < MIN_EFFECT_SIZE:
        return None
    return labels[int(differences[0].argmax())]


class DriftDetector:
    """Compares a batch run's inputs and answers with a reference distribution.

    The reference is the latest earlier runs of the same version, before its data updates too, or else its train set.
    """

    def __init__(self, workflow_repository: WorkflowRepository, batch_repository: BatchRepository) -> None:
        self._workflow_repository = workflow_repository
        self._batch_repository = batch_repository

    def describe_drift(self, run: BatchRun) -> str | None:
        """Return a warning for the user if `run` differs from its reference, and otherwise None."""
        if run.purpose != "use" or run.config is None:
            return None
        record = self._workflow_repository.get_workflow(run.workflow_id)
        current = self._batch_repository.compute_input_statistics([run])
        if reference_runs := self._list_reference_runs(record, run):
            reference_name = "earlier sheets"
            reference = self._batch_repository.compute_input_statistics(reference_runs)
        else:
            reference_name = "your examples"
            reference = self._estimate_train_statistics(record, run.config.train_set_digest)
        findings = _describe_outlier_increase(reference, current)
        if record.draft.task.task_type.has_closed_label_set:
            findings += _describe_label_shift(reference.answer_counts, current.answer_counts, reference_name)
        if not findings:
            return None
        advice = "Do its spot checks before you rely on it."
        return " ".join([f"“{run.title}” differs from {reference_name}.", *findings, advice])

    def _list_reference_runs(self, record: WorkflowRecord, run: BatchRun) -> list[BatchRun]:
        earlier_runs = [other for other in self._batch_repository.list_runs(record) if other.created < run.created]
        finished_runs = [other for other in earlier_runs if other.state == "finished" and other.purpose == "use"]
        lineage = {version.number for version in self._workflow_repository.list_lineage(record, run.version)}
        return [other for other in finished_runs if other.version in lineage][:_MAX_REFERENCE_RUN_COUNT]

    def _estimate_train_statistics(self, record: WorkflowRecord, train_set_digest: str) -> InputStatistics:
        """Return the statistics of a train set. Only randomly drawn examples represent the label distribution."""
        examples = self._workflow_repository.datasets.get_train_set(record.id, train_set_digest).examples
        spellings = {normalize_text(label): label for label in record.draft.task.task_type.get_labels(examples)}
        non_random_hashes = set(record.non_random_hashes)
        label_counts: Counter[str] = Counter()
        for example in examples:
            if compute_input_hash(example.input) not in non_random_hashes:
                label = spellings.get(normalize_text(example.expected), example.expected)
                label_counts[label] += 1
        outlier_count = math.ceil(_TRAIN_OUTLIER_FRACTION * len(examples))
        return InputStatistics(len(examples), outlier_count, label_counts)


def _describe_outlier_increase(reference: InputStatistics, current: InputStatistics) -> list[str]:
    reference_outliers = Proportion(reference.outlier_count, reference.input_count)
    current_outliers = Proportion(current.outlier_count, current.input_count)
    if not has_proportion_increased(reference_outliers, current_outliers):
        return []
    return [
        f"{current_outliers.fraction:.0%} of its rows are unlike any example, "
        f"where about {reference_outliers.fraction:.0%} is usual."
    ]


def _describe_label_shift(reference: Counter[str], current: Counter[str], reference_name: str) -> list[str]:
    label = find_shifted_label(reference, current)
    if not label:
        return []
    current_fraction = current[label] / current.total()
    reference_fraction = reference[label] / reference.total()
    return [
        f"“{truncate_text(label, _MAX_QUOTED_LABEL_LENGTH)}” is the answer for {current_fraction:.0%} of its rows, "
        f"against {reference_fraction:.0%} in {reference_name}."
    ]
