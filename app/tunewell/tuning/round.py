"""The stored record of a tuning round."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from tunewell.core.model import FrozenModel
from tunewell.evaluation.significance import HeldOutReport, Outcome
from tunewell.stats.paired_tests import PairedComparison
from tunewell.tuning.candidate_result import CandidateResult
from tunewell.tuning.error_analysis import Diagnosis
from tunewell.tuning.group_scores import GroupScore
from tunewell.tuning.provable_gain import ProvableGain
from tunewell.tuning.recovery_plan import RecoveryPlan
from tunewell.workflows.config import PipelineConfig

RoundState = Literal["running", "finished", "stopped", "failed", "interrupted"]


class PredictionDiff(FrozenModel):
    """A train example with the prediction of the baseline (`before`) and of the finalist (`after`)."""

    input: str
    expected: str
    before: str | None
    after: str | None


class Round(FrozenModel):
    """One attempt to improve on the active version. It holds no held-out example."""

    number: int
    started: datetime
    state: RoundState = "running"
    seconds: float = 0
    overrun_seconds: float = 0
    """The time beyond the round's limit that it took to finish the smallest valid held-out test."""
    is_quick: bool = False
    """Whether a predictor was a clear winner, so that no candidate with model calls was tried."""
    provable_gain: ProvableGain | None = None
    """The estimate from before the round's test. None in format 1, and for a candidate that is tested alone."""
    workflow_digest: str = Field(alias="workflow")
    baseline_revision: int = Field(alias="epoch")
    baseline_version: int
    baseline: PipelineConfig
    finalist: PipelineConfig | None = None
    hypothesis: str = ""
    models: dict[str, str] = {}
    """The digest of each model file that the held-out test used."""
    evaluator: str | None = None
    """The name of the safety evaluator that passed the finalist's code."""
    candidate_results: tuple[CandidateResult, ...] = Field(alias="standings", default=())
    diagnosis: Diagnosis = Diagnosis()
    """The error analysis of the baseline."""
    finalist_diagnosis: Diagnosis | None = Field(alias="remaining", default=None)
    train_comparison: PairedComparison | None = Field(alias="practice", default=None)
    prediction_diffs: tuple[PredictionDiff, ...] = Field(alias="illustrations", default=())
    group_scores: tuple[GroupScore, ...] = ()
    """The train scores for each label or field. Empty in format 1, and for a task type that has neither."""
    look: int | None = None
    """The number of the held-out test within its alpha budget. It is stored before the test starts."""
    marked_labels: tuple[str, ...] = ()
    """The labels whose recall the held-out test protected, normalized with `normalize_text`."""
    report: HeldOutReport | None = None
    outcome: Outcome | None = None
    recovery: RecoveryPlan | None = None
    failure: str = ""
    """The error message, if `state` is "failed"."""

    @property
    def is_recommendation(self) -> bool:
        return self.state == "finished" and self.outcome == "recommend"

    def find_result(self, config: PipelineConfig | None) -> CandidateResult | None:
        """Return the train result of `config`, or None if it was not evaluated on any row."""
        for result in self.candidate_results:
            if result.config == config and result.rows:
                return result
        return None
