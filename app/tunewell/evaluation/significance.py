"""The gate's decision rule, the report that it reads, and the alpha of each held-out test."""

from typing import Literal

from pydantic import Field

from tunewell.core.formatting import format_count
from tunewell.core.model import FrozenModel
from tunewell.evaluation.constant_baseline import ConstantComparison
from tunewell.metrics.recall import RecallComparison
from tunewell.stats.paired_tests import MIN_CASE_COUNT, MIN_DISCORDANT_COUNT, PairedComparison

Outcome = Literal["recommend", "refuse", "block"]

FIRST_TEST_ALPHA = 0.035
_LATER_TESTS_ALPHA = 0.015
"""The total for all tests after the first."""
MIN_POWER = 0.3
"""The alpha budget is limited, so a finalist is not tested if its probability of passing is lower than this."""


def compute_test_alpha(test_number: int, carried_alpha: float = 0) -> float:
    """Return the alpha of a held-out test. Without `carried_alpha`, the alphas of all tests sum to 0.05.

    Args:
        test_number: The position of the test within its alpha budget, from 1.
        carried_alpha: The alpha of the previous test, if that test was won.
    """
    if test_number == 1:
        return FIRST_TEST_ALPHA
    return _LATER_TESTS_ALPHA / (test_number * (test_number - 1)) + carried_alpha


class EvaluationTotals(FrozenModel):
    """The total score and cost of one config on the tested cases."""

    score_sum: float = Field(alias="right")
    """It includes partial credit."""
    calls: int
    tokens: int
    seconds: float
    llm_row_count: int = Field(alias="by_model")
    """The number of cases that the LLM answered."""
    f1: float | None = None
    """Macro F1, if the task type has a closed label set."""


class AccuracyTotals(FrozenModel):
    """The candidate's totals over every held-out case that it predicted, in the test or after it."""

    correct_count: float
    row_count: int
    f1: float | None = None


class HeldOutReport(FrozenModel):
    """The result of one held-out test. It holds aggregates only, and no content of a held-out example."""

    look: int
    """The position of the test within its alpha budget."""
    level: float
    """The significance level (alpha) of the test."""
    baseline: EvaluationTotals
    candidate: EvaluationTotals
    comparison: PairedComparison
    compute_matched_baseline: EvaluationTotals | None = Field(alias="rival", default=None)
    """The baseline with as many model calls as the candidate, if the candidate makes more."""
    compute_matched_comparison: PairedComparison | None = Field(alias="rival_comparison", default=None)
    constant: ConstantComparison | None = None
    """None in a format 1 report, as is `accuracy`."""
    accuracy: AccuracyTotals | None = None
    recall: RecallComparison | None = None
    """None unless the labels are imbalanced."""
    failed_count: int = 0
    """The number of cases that count as ties because the baseline's calls failed on every retry."""

    @property
    def held_out_accuracy(self) -> tuple[float, int]:
        """The candidate's `(correct_count, row_count)` over every held-out row that it predicted."""
        if self.accuracy:
            return self.accuracy.correct_count, self.accuracy.row_count
        return self.candidate.score_sum, self.comparison.cases

    @property
    def deciding_comparison(self) -> PairedComparison:
        """Of the comparisons with the baseline and the compute-matched baseline, the one with the higher p-value."""
        if self.compute_matched_comparison is None:
            return self.comparison
        return max(self.comparison, self.compute_matched_comparison, key=lambda comparison: comparison.joint_p_value)


def get_rejection_reason(comparison: PairedComparison, alpha: float) -> str | None:
    """Describe why `comparison` proves no gain at the significance level `alpha`, or return None if it does."""
    wins = comparison.wins
    losses = comparison.losses
    if comparison.cases < MIN_CASE_COUNT:
        return f"Proof takes at least {MIN_CASE_COUNT} held-out examples, and there were {comparison.cases}."
    if wins + losses < MIN_DISCORDANT_COUNT:
        discordant = format_count(wins + losses, "held-out example")
        return f"The two differed on only {discordant}, and proof takes at least {MIN_DISCORDANT_COUNT}."
    if wins <= losses:
        return f"It fixed {wins} and broke {losses}, so it is no better."
    if comparison.p_value > alpha:
        return f"It fixed {wins} and broke {losses}, which could be luck."
    if comparison.mean_gain <= 0:
        return f"It improved {wins} and worsened {losses}, but it lost as much on those as it gained, or more."
    if comparison.mean_p_value > alpha or comparison.skew_p_value > alpha:
        return f"It improved {wins} and worsened {losses}, but its gain in average score could be luck."
    return None


def get_constant_rejection_reason(constant: ConstantComparison, alpha: float) -> str | None:
    """Describe why the candidate has not beaten the constant baseline, or return None if it has."""
    if constant.is_significant(alpha):
        return None
    accuracy = constant.score_sum / constant.comparison.cases
    description = f"giving every row the commonest answer, which gets {accuracy:.0%} right"
    if constant.comparison.is_ahead:
        return f"Its lead over {description}, could be luck."
    return f"It did not beat {description}."


def evaluate_report(report: HeldOutReport) -> str | None:
    """Apply every condition of the gate. Return the reason for a refusal, or None for a recommendation."""
    if reason := get_rejection_reason(report.comparison, report.level):
        return reason
    if report.compute_matched_comparison and get_rejection_reason(report.compute_matched_comparison, report.level):
        return "It makes more model calls, and it did not beat the starting version given as many calls."
    if report.recall and (reason := report.recall.get_rejection_reason()):
        return reason
    if report.constant:
        return get_constant_rejection_reason(report.constant, report.level)
    return None
