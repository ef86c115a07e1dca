"""A snapshot of a workflow's rounds and versions, and the next action that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tunewell.tuning.recovery_plan import RecoveryPlan
from tunewell.tuning.round import Round
from tunewell.tuning.version_accuracy import VersionAccuracy, find_version_accuracy, get_finalist_accuracy
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.version import WorkflowVersion
from tunewell.workflows.config import PipelineConfig

type NextAction = Literal["wait", "add_examples", "approve", "predict", "recover", "tune"]


@dataclass(frozen=True, kw_only=True)
class Scoreboard:
    record: WorkflowRecord
    rounds: Sequence[Round]
    """Oldest first."""
    versions: Sequence[WorkflowVersion]
    recommendation: Round | None
    """The round whose finalist can be approved now."""
    required_minutes: int | None
    """The length of a round that has time for a held-out test, if that is known."""

    @property
    def latest_round(self) -> Round | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def active_version(self) -> WorkflowVersion | None:
        return next((version for version in self.versions if version.number == self.record.active_version), None)

    @property
    def accuracy(self) -> VersionAccuracy | None:
        """The held-out accuracy of the recommended finalist, or else of the active version."""
        if self.recommendation and self.recommendation.report:
            return get_finalist_accuracy(self.recommendation.report)
        return find_version_accuracy(self.active_version, self.rounds) if self.active_version else None

    @property
    def recovery_plan(self) -> RecoveryPlan | None:
        return self.latest_round.recovery if self.latest_round else None

    @property
    def next_action(self) -> NextAction:
        if self.latest_round and self.latest_round.state == "running":
            return "wait"
        if self.recommendation:
            return "approve"
        if self.active_version and not self.active_version.is_baseline:
            return "predict"
        if not self.record.draft.train.count:
            return "add_examples"
        return "recover" if self.recovery_plan else "tune"

    @property
    def is_learning_curve_inexpensive(self) -> bool:
        """Whether a round has run the encoders that a learning curve needs, and the curve needs no chat model."""
        cascade = self.active_version.config.cascade if self.active_version else None
        results = self.latest_round.candidate_results if self.latest_round else ()
        return any(result.config.cascade for result in results) and not (cascade and cascade.uses_llm_features)

    def find_approved_version(self, round_record: Round) -> WorkflowVersion | None:
        """Return the version that approving `round_record` created."""
        return next((version for version in self.versions if version.round_number == round_record.number), None)

    def has_current_train_set(self, config: PipelineConfig | None) -> bool:
        """Return whether train indices that were stored with `config` are still valid."""
        return config is not None and config.train_set_digest == self.record.draft.train.digest
