"""The constant baseline: one answer for every input, chosen on the train set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pydantic import Field
lazy import numpy as np
lazy from scipy.stats import hypergeom

from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.datasets.label_balance import MAJORITY_FRACTION
from tunewell.metrics.base import Metric
from tunewell.stats.paired_tests import PairedComparison
from tunewell.stats.power import estimate_power, estimate_required_case_count, find_required_case_count
from tunewell.tasks.base import TaskType

_SIMULATION_COUNT = 400


class ConstantComparison(FrozenModel):
    """A candidate against the constant baseline.

    A majority constant is wrong on so few cases that the sign test may be impossible to pass. The candidate must
    then score higher, and Fisher's exact test must show that its departures from the constant are associated with
    the constant's errors.
    """

    score_sum: float = Field(alias="right")
    """The constant's total score."""
    comparison: PairedComparison
    is_majority: bool
    departure_count: int
    """The number of cases on which the candidate's answer is not the constant. 0 unless `is_majority`."""

    def __add__(self, other: Self) -> Self:
        """Combine the comparisons of two disjoint sets of cases."""
        return self.copy_with(
            score_sum=self.score_sum + other.score_sum,
            comparison=self.comparison + other.comparison,
            departure_count=self.departure_count + other.departure_count,
        )

    @property
    def p_value(self) -> float:
        comparison = self.comparison
        if not self.is_majority:
            return comparison.joint_p_value
        if not comparison.wins:
            return 1.0
        return float(hypergeom.sf(comparison.wins - 1, comparison.cases, self._error_count, self.departure_count))

    @property
    def _error_count(self) -> int:
        """The number of cases on which the constant is wrong."""
        return self.comparison.cases - round(self.score_sum)

    def is_significant(self, alpha: float) -> bool:
        """Return whether the candidate beats the constant at the significance level `alpha`."""
        return self.comparison.is_ahead and self.p_value <= alpha

    def estimate_power(self, case_count: int, alpha: float) -> float:
        """Estimate the probability of `is_significant` on `case_count` new cases."""
        if not self.is_majority:
            return estimate_power(self.comparison, case_count, alpha)
        if not self.comparison.wins or not case_count:
            return 0
        frequencies = np.array(self._count_outcomes())
        samples = np.random.default_rng(0).multinomial(case_count, frequencies / frequencies.sum(), _SIMULATION_COUNT)
        wins, losses, distinct_errors, shared_errors, _ = samples.T
        constant_errors = wins + distinct_errors + shared_errors
        departures = wins + losses + distinct_errors
        p_values = hypergeom.sf(wins - 1, case_count, constant_errors, departures)
        return float(np.mean((wins > losses) & (p_values <= alpha)))

    def find_required_case_count(self, alpha: float) -> int | None:
        """Find how many cases would prove a gain of this size, or return None if no number would."""
        if not self.comparison.is_ahead:
            return None
        if not self.is_majority:
            return estimate_required_case_count(self.comparison, alpha)
        return find_required_case_count(lambda case_count: self.estimate_power(case_count, alpha))

    def _count_outcomes(self) -> list[int]:
        """Count wins, losses, both wrong with distinct answers, both wrong with one answer, and both correct."""
        wins = self.comparison.wins
        losses = self.comparison.losses
        distinct_errors = max(self.departure_count - wins - losses, 0)
        shared_errors = max(self._error_count - wins - distinct_errors, 0)
        counts = [wins, losses, distinct_errors, shared_errors]
        return [*counts, max(self.comparison.cases - sum(counts), 0)]


@dataclass(frozen=True)
class ConstantBaseline:
    """The answer that is most frequent in the train set."""

    text: str
    is_majority: bool
    """Whether it is correct on more than `MAJORITY_FRACTION` of the train set, with no partial credit."""

    @classmethod
    def from_targets(cls, targets: Sequence[str], task_type: TaskType) -> Self:
        """Take the most frequent of `targets`, which may be empty. For a record, take that of each field."""
        if task_type.field_names:
            records = [task_type.split_columns(target) for target in targets]
            modes = [_find_mode([record[name] for record in records]) for name in task_type.field_names]
            return cls(task_type.join_columns(modes), is_majority=False)
        mode = _find_mode(targets)
        frequency = [normalize_text(target) for target in targets].count(normalize_text(mode))
        is_majority = frequency > MAJORITY_FRACTION * len(targets)
        if is_majority and task_type.is_multi_label:
            # Fisher's test counts the constant's errors from its score, which partial credit would understate.
            is_majority = not task_type.decode_target(mode)
        return cls(mode, is_majority=is_majority)

    def compare_candidate(
        self,
        answers: Sequence[str | None],
        candidate_scores: Sequence[float],
        constant_scores: Sequence[float],
        metric: Metric[str],
    ) -> ConstantComparison:
        """Compare a candidate's `answers` and scores with this constant's scores on the same cases."""
        departure_count = 0
        if self.is_majority:
            agreement_scores = (metric.score_prediction(answer, self.text) for answer in answers)
            departure_count = sum(not metric.is_correct(score) for score in agreement_scores)
        return ConstantComparison(
            score_sum=sum(constant_scores),
            comparison=PairedComparison.from_scores(candidate_scores, constant_scores),
            is_majority=self.is_majority,
            departure_count=departure_count,
        )


def _find_mode(texts: Sequence[str]) -> str:
    """Return the most frequent text after normalization. Ties go to the first in sorted order."""
    frequencies = Counter(map(normalize_text, texts))
    return max(sorted(texts), key=lambda text: frequencies[normalize_text(text)], default="")
