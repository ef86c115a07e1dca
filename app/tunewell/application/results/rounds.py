"""Results of tuning rounds. Held-out examples appear only as counts."""

from typing import Self

from pydantic import Field

from tunewell.application.results.base import ResultModel
from tunewell.evaluation.significance import HeldOutReport, Outcome
from tunewell.stats.intervals import compute_binomial_interval
from tunewell.tuning.recovery_plan import RecoveryPlan
from tunewell.tuning.round import Round
from tunewell.tuning.round_summary import format_round_summary


class EstimateResult(ResultModel):
    """A point estimate with its 95% confidence interval."""

    value: float
    interval: tuple[float, float]


class AccuracyResult(EstimateResult):
    score_sum: int | float = Field(serialization_alias="right")
    row_count: int = Field(serialization_alias="rows")


class ConstantBaselineResult(ResultModel):
    """The score of the constant answer, and the p-value of the candidate against it."""

    score_sum: int | float = Field(serialization_alias="right")
    row_count: int = Field(serialization_alias="rows")
    p_value: float


class LabelRecallResult(ResultModel):
    label: str
    case_count: int
    candidate_hits: int
    baseline_hits: int


class RecallResult(ResultModel):
    candidate_mean: float
    baseline_mean: float
    marked: tuple[LabelRecallResult, ...]


class RemedyResult(ResultModel):
    text: str = Field(serialization_alias="what")
    assignee: str = Field(serialization_alias="who")


class RecoveryPlanResult(ResultModel):
    reason: str = Field(serialization_alias="why")
    remedies: list[RemedyResult] = Field(serialization_alias="next")
    more_examples: int | None

    @classmethod
    def from_plan(cls, plan: RecoveryPlan) -> Self:
        remedies = [RemedyResult(text=remedy.text, assignee=remedy.assignee) for remedy in plan.remedies]
        return cls(reason=plan.reason, remedies=remedies, more_examples=plan.more_examples)


class ProvableGainResult(ResultModel):
    """The gain in accuracy that the held-out set could prove before the round, and the examples for a smaller one."""

    gain: float | None
    smaller_gain: float
    more_examples: int | None


class RoundResult(ResultModel):
    """The outcome of a round. The statistics are None if the round ran no held-out test.

    `case_count` to `losses` cover the cases that both versions answered. `accuracy` covers all that the candidate
    answered.
    """

    number: int = Field(serialization_alias="round")
    state: str
    outcome: Outcome | None
    summary: str
    candidate: str | None
    case_count: int | None = Field(default=None, serialization_alias="held_out")
    baseline_score_sum: int | float | None = Field(default=None, serialization_alias="baseline_right")
    candidate_score_sum: int | float | None = Field(default=None, serialization_alias="candidate_right")
    wins: int | None = None
    losses: int | None = None
    p_value: float | None = None
    accuracy: AccuracyResult | None = None
    gain: EstimateResult | None = None
    constant: ConstantBaselineResult | None = None
    recall: RecallResult | None = None
    test_number: int | None = Field(serialization_alias="look")
    alpha: float | None = Field(default=None, serialization_alias="level")
    seconds: float
    overrun_seconds: float
    can_search_further: bool
    provable_gain: ProvableGainResult | None
    recovery: RecoveryPlanResult | None

    @classmethod
    def from_round(cls, round_record: Round) -> Self:
        provable_gain = round_record.provable_gain
        result = cls(
            number=round_record.number,
            state=round_record.state,
            outcome=round_record.outcome,
            summary=format_round_summary(round_record),
            candidate=round_record.finalist.format_summary() if round_record.finalist else None,
            test_number=round_record.look,
            seconds=round(round_record.seconds, 1),
            overrun_seconds=round(round_record.overrun_seconds, 1),
            can_search_further=round_record.is_quick,
            provable_gain=ProvableGainResult.from_attributes(provable_gain) if provable_gain else None,
            recovery=RecoveryPlanResult.from_plan(round_record.recovery) if round_record.recovery else None,
        )
        return result._add_report(round_record.report) if round_record.report else result

    def _add_report(self, report: HeldOutReport) -> Self:
        comparison = report.comparison
        return self.copy_with(
            case_count=comparison.cases,
            baseline_score_sum=_simplify_score(report.baseline.score_sum),
            candidate_score_sum=_simplify_score(report.candidate.score_sum),
            wins=comparison.wins,
            losses=comparison.losses,
            p_value=report.deciding_comparison.joint_p_value,
            accuracy=_build_accuracy_result(report),
            gain=EstimateResult(value=comparison.mean_gain, interval=comparison.estimate_gain_interval()),
            constant=_build_constant_result(report),
            recall=RecallResult.from_attributes(report.recall) if report.recall else None,
            alpha=report.level,
        )


class EvaluationResult(ResultModel):
    report: RoundResult


class DecisionResult(RoundResult):
    """A round as the Python API returns it. It has no `recovery` key if the round recommends its candidate."""

    recovery: RecoveryPlanResult | None = Field(exclude_if=lambda plan: plan is None)
    decision: int | None = None
    """The argument for `Tuner.activate`, or None if the outcome is not `recommend`."""

    @classmethod
    def from_round(cls, round_record: Round) -> Self:
        decision = round_record.number if round_record.outcome == "recommend" else None
        return super().from_round(round_record).copy_with(decision=decision)


class RoundStatusResult(RoundResult):
    """A round, with the version that its candidate became, if any."""

    approved_as_version: int | None = None


def _build_accuracy_result(report: HeldOutReport) -> AccuracyResult:
    score_sum, row_count = report.held_out_accuracy
    return AccuracyResult(
        value=score_sum / row_count,
        interval=compute_binomial_interval(score_sum, row_count),
        score_sum=_simplify_score(score_sum),
        row_count=row_count,
    )


def _build_constant_result(report: HeldOutReport) -> ConstantBaselineResult | None:
    constant = report.constant
    if constant is None:
        return None
    return ConstantBaselineResult(
        score_sum=_simplify_score(constant.score_sum), row_count=constant.comparison.cases, p_value=constant.p_value
    )


def _simplify_score(score_sum: float) -> int | float:
    """Return a whole number as an int, so that its JSON has no decimal point."""
    return int(score_sum) if score_sum.is_integer() else score_sum
