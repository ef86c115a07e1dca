"""Comparing the active version with the one that it replaced, on the spot checks."""

from collections.abc import Sequence
from typing import NamedTuple

from tunewell.core.jobs import Job
from tunewell.safety.authorization import AuthorizationRequest, Authorizer
from tunewell.serving.spot_check_scoring import ScoredSpotCheck, SpotCheckScorer
from tunewell.stats.sequential import find_rejection_time
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.repository import WorkflowRepository
from tunewell.versioning.run_authorization import build_run_request
from tunewell.versioning.version import WorkflowVersion
from tunewell.versioning.version_service import VersionService

_NULL_WIN_RATE = 0.5
_MAX_SCORE = 1.0


class VersionRegression(NamedTuple):
    """The evidence that the active version of `record` is worse than `replaced_version`."""

    record: WorkflowRecord
    replaced_version: WorkflowVersion
    check_ids: list[int]
    active_score_sum: float
    replaced_score_sum: float


def is_significantly_worse(active_scores: Sequence[float], replaced_scores: Sequence[float]) -> bool:
    """Run an anytime-valid sign test on the paired scores that differ."""
    pairs = zip(active_scores, replaced_scores, strict=True)
    replaced_wins = [
        replaced_score > active_score for active_score, replaced_score in pairs if replaced_score != active_score
    ]
    return find_rejection_time(replaced_wins, _NULL_WIN_RATE) is not None


class VersionComparator:
    """Runs the replaced version only when its scores could change the outcome of the test."""

    def __init__(
        self,
        workflow_repository: WorkflowRepository,
        version_service: VersionService,
        pipeline_factory: PipelineFactory,
        scorer: SpotCheckScorer,
        authorizer: Authorizer,
    ) -> None:
        self._workflow_repository = workflow_repository
        self._version_service = version_service
        self._pipeline_factory = pipeline_factory
        self._scorer = scorer
        self._authorizer = authorizer

    def list_checks_to_compare(self, record: WorkflowRecord) -> list[ScoredSpotCheck]:
        """Return the checks on which both versions can be scored.

        The list is empty unless the replaced version would win with the maximum score on each check not yet run.
        """
        if self._version_service.get_version(record).replaced_version is None:
            return []
        checks = [
            scored_check
            for scored_check in self._scorer.list_scored_checks(record)
            if not scored_check.check.has_caused_rollback
        ]
        best_scores = [_MAX_SCORE if check.replaced_score is None else check.replaced_score for check, _ in checks]
        if not is_significantly_worse([score for _, score in checks], best_scores):
            return []
        return [
            scored_check
            for scored_check in checks
            if scored_check.check.replaced_score is not None or scored_check.check.input is not None
        ]

    def can_run_unattended(self, record: WorkflowRecord, replaced_version: WorkflowVersion) -> bool:
        """Return whether running `replaced_version` needs neither a download nor an approval."""
        model_names = [*replaced_version.config.models, *replaced_version.config.required_encoders]
        if self._pipeline_factory.list_missing_models(record, model_names):
            return False
        return self._authorizer.build_approval_prompt(_build_request(record, replaced_version)) is None

    def find_regression(self, name: str, job: Job) -> VersionRegression | None:
        """Compare the versions of the workflow `name`. Labels that arrive meanwhile are included."""
        compared_ids: set[int] = set()
        while True:
            record = self._workflow_repository.get_workflow(name)
            checks = self.list_checks_to_compare(record)
            check_ids = [check.id for check, _ in checks]
            if compared_ids.issuperset(check_ids):
                return None
            compared_ids.update(check_ids)
            replaced_version = self._version_service.get_rollback_target(record)
            active_scores = [score for _, score in checks]
            replaced_scores = self._score_replaced_version(record, replaced_version, checks, job)
            if is_significantly_worse(active_scores, replaced_scores):
                return VersionRegression(record, replaced_version, check_ids, sum(active_scores), sum(replaced_scores))

    def _score_replaced_version(
        self, record: WorkflowRecord, replaced_version: WorkflowVersion, checks: Sequence[ScoredSpotCheck], job: Job
    ) -> list[float]:
        """Return the score of `replaced_version` on each of `checks`.

        A failed model call scores 0, so it cannot cause a rollback. That score is not stored, so the call is retried.
        """
        scores = {check.id: check.replaced_score for check, _ in checks if check.replaced_score is not None}
        unscored_checks = [check for check, _ in checks if check.id not in scores]
        if unscored_checks:
            request = _build_request(record, replaced_version)
            self._authorizer.authorize_action(lambda: request, job)
            pipeline = self._pipeline_factory.get_pipeline(record)
            inputs = [check.input or "" for check in unscored_checks]
            predictions = pipeline.predict_batch(replaced_version.config, inputs, job)
            new_scores = {}
            for check, prediction in zip(unscored_checks, predictions, strict=True):
                if not prediction.has_failed_call:
                    new_scores[check.id] = pipeline.score_answer(prediction.text, check.human_label or "")
            self._scorer.repository.save_replaced_scores(new_scores)
            scores |= new_scores
        return [scores.get(check.id, 0) for check, _ in checks]


def _build_request(record: WorkflowRecord, replaced_version: WorkflowVersion) -> AuthorizationRequest:
    summary = f"Run version {replaced_version.number} of “{record.name}” on the spot checks, to compare."
    return build_run_request(record, summary, [replaced_version.config])
