"""The stored train result of one candidate in a round."""

from typing import Self

from pydantic import Field

from tunewell.metrics.classification import compute_macro_f1
from tunewell.workflows.config import Candidate, PipelineConfig
lazy from tunewell.evaluation.train_evaluator import TrainEvaluator


class CandidateResult(Candidate):
    """A candidate with its totals on the train rows on which it was evaluated."""

    rows: int
    score_sum: float = Field(alias="right")
    seconds_per_row: float | None
    elimination_message: str = Field(alias="dropped", default="")
    """Why the race eliminated it, for display. Empty if it was not eliminated."""
    is_baseline: bool = False
    f1: float | None = None
    """Macro F1, if the task type has a closed label set."""

    @classmethod
    def from_evaluator(
        cls,
        candidate: Candidate,
        evaluator: TrainEvaluator,
        *,
        is_baseline: bool = False,
        elimination_message: str = "",
    ) -> Self:
        """Summarize the results that `evaluator` has for `candidate`."""
        results = evaluator.get_results(candidate.config)
        f1 = None
        if evaluator.task.task_type.has_closed_label_set:
            f1 = compute_macro_f1([(result.prediction.text, result.example.expected) for result in results])
        return cls(
            config=candidate.config,
            hypothesis=candidate.hypothesis,
            rows=len(results),
            score_sum=sum(result.score for result in results),
            seconds_per_row=evaluator.get_seconds_per_row(candidate.config),
            elimination_message=elimination_message,
            is_baseline=is_baseline,
            f1=f1,
        )

    @property
    def accuracy(self) -> float:
        return self.score_sum / self.rows if self.rows else 0


def build_baseline_candidate(baseline: PipelineConfig) -> Candidate:
    """Return the candidate that represents the active version among a round's results."""
    return Candidate(config=baseline, hypothesis="The active version.")
