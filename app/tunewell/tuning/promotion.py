"""Promotion of a recommended finalist to the active version, which always takes the user's approval."""

from tunewell.core.errors import InvalidStateError, NotFoundError
from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.llm.model_manager import ModelManager
from tunewell.safety.approvals import SCORES_EVIDENCE_TITLE, ApprovalQueue, ApprovalRequest, Evidence
from tunewell.safety.authorization import AuthorizationRequest, Authorizer
from tunewell.tuning.round import PredictionDiff, Round
from tunewell.tuning.round_repository import RoundRepository
from tunewell.tuning.round_summary import (
    format_round_costs,
    format_round_description,
    format_round_headline,
    format_round_statistics,
    format_version_name,
)
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version import WorkflowVersion
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.diff import describe_changes


class PromotionService:
    """Requests approval for recommendations, and activates a finalist when its request is approved.

    In each method, `round_number` selects a recommendation, and None selects the latest.
    """

    def __init__(
        self,
        workflow_service: WorkflowService,
        version_service: VersionService,
        round_repository: RoundRepository,
        model_manager: ModelManager,
        authorizer: Authorizer,
        approval_queue: ApprovalQueue,
    ) -> None:
        self._workflow_service = workflow_service
        self._version_service = version_service
        self._round_repository = round_repository
        self._model_manager = model_manager
        self._authorizer = authorizer
        self._approval_queue = approval_queue

    def get_invalidation_reason(
        self, workflow: WorkflowRecord, round_record: Round, job: Job | None = None
    ) -> str | None:
        """Describe why the evidence of a round no longer holds, or return None if it does.

        Model files are checked only if there is a `job`, because hashing one can be slow.
        """
        if round_record.workflow_digest != workflow.draft.digest:
            return "The workflow or its examples have changed since it was tested."
        if round_record.baseline_revision != workflow.baseline_revision:
            return "The active version has changed since it was tested."
        if round_record.evaluator not in (None, self._authorizer.policy.code_evaluator):
            return "The safety evaluator has changed since the code was tested."
        report = round_record.report
        if round_record.is_recommendation and report and report.candidate.score_sum < report.baseline.score_sum:
            return "It scored lower than the current version on the held-out examples."
        if _has_untested_marked_label(workflow, round_record):
            return "An answer has been marked as not to be missed since it was tested."
        if job is not None:
            for model_name, digest in round_record.models.items():
                if self._model_manager.compute_model_digest(model_name, job) != digest:
                    return f"The file of the model {model_name} has changed since it was tested."
        return None

    def get_valid_recommendation(self, workflow: WorkflowRecord) -> Round | None:
        """Return the latest recommendation that has not been invalidated."""
        for round_record in reversed(self._round_repository.list_rounds(workflow)):
            if round_record.is_recommendation and self.get_invalidation_reason(workflow, round_record) is None:
                return round_record
        return None

    def build_authorization_request(self, name: str, job: Job, round_number: int | None = None) -> AuthorizationRequest:
        """Describe the activation of a recommendation, with its evidence.

        Raises:
            NotFoundError: There is no such recommendation.
            InvalidStateError: It has been approved already, or invalidated.
        """
        workflow = self._workflow_service.get_workflow(name)
        round_record = self._get_approvable_round(workflow, round_number, job)
        finalist = round_record.finalist
        assert finalist is not None
        baseline_name = format_version_name(round_record.baseline_version)
        return AuthorizationRequest(
            kind="activation",
            subject=workflow.id,
            summary=f"Put a new version of “{workflow.name}” to use in place of {baseline_name}.",
            operations=("activate",),
            evidence=_build_evidence(round_record, finalist),
            effect={"workflow": workflow.id, "round": str(round_record.number), "candidate": finalist.digest},
        )

    def request_approval(self, name: str, job: Job, round_number: int | None = None) -> ApprovalRequest:
        """Return the pending request for a recommendation, creating it if necessary. It does not wait for an answer."""
        prompt = self._authorizer.build_approval_prompt(self.build_authorization_request(name, job, round_number))
        assert prompt is not None, "An activation always needs approval."
        return self._approval_queue.get_or_create_request(prompt)

    def approve_recommendation(
        self, name: str, actor: str, job: Job, round_number: int | None = None
    ) -> WorkflowVersion:
        """Approve a recommendation on behalf of `actor`, and return the new active version."""
        request = self.request_approval(name, job, round_number)
        self._approval_queue.approve_request(request.id, actor)
        return self._version_service.get_version(self._workflow_service.get_workflow(name))

    def _get_approvable_round(self, workflow: WorkflowRecord, round_number: int | None, job: Job) -> Round:
        name = workflow.name
        matches = [
            round_record
            for round_record in self._round_repository.list_rounds(workflow)
            if round_record.is_recommendation and round_number in (None, round_record.number)
        ]
        if not matches:
            raise NotFoundError(
                f"There is no recommendation to approve for “{name}”. Tune it first.",
                code="recommendation_not_found",
                name=name,
            )
        round_record = matches[-1]
        if any(
            version.round_number == round_record.number for version in self._version_service.list_versions(workflow)
        ):
            raise InvalidStateError(
                f"The latest recommendation for “{name}” has been approved already.",
                code="recommendation_already_approved",
                name=name,
            )
        if reason := self.get_invalidation_reason(workflow, round_record, job):
            raise InvalidStateError(
                f"The recommendation is void. {reason} Tune again.", code="recommendation_invalidated", reason=reason
            )
        return round_record

    def activate_finalist(self, request: ApprovalRequest) -> None:
        """Apply an approved request of the kind "activation"."""
        workflow = self._workflow_service.get_workflow(request.effect["workflow"])
        round_record = self._get_approvable_round(workflow, int(request.effect["round"]), Job())
        finalist = round_record.finalist
        if finalist is None or finalist.digest != request.effect["candidate"]:
            raise InvalidStateError(
                "This request was for another candidate, so nothing was changed.",
                code="candidate_mismatch",
                request_id=request.id,
            )
        self._version_service.activate_config(workflow, finalist, request.actor, round_record.number)


def _has_untested_marked_label(workflow: WorkflowRecord, round_record: Round) -> bool:
    if not round_record.look or not workflow.draft.task.task_type.has_closed_label_set:
        return False
    marked_labels = set(map(normalize_text, workflow.review_policy.marked_labels))
    return not marked_labels.issubset(round_record.marked_labels)


def _build_evidence(round_record: Round, finalist: PipelineConfig) -> tuple[Evidence, ...]:
    texts_by_title = {
        SCORES_EVIDENCE_TITLE: f"{format_round_headline(round_record)}\n{format_round_description(round_record)}",
        "What changes": "\n".join(describe_changes(round_record.baseline, finalist)),
        "Some of your examples, before and after": "\n\n".join(map(_format_diff, round_record.prediction_diffs)),
        "Cost": "\n".join(format_round_costs(round_record)),
        "Statistics": "\n".join(format_round_statistics(round_record)),
    }
    evidence = [Evidence(title=title, text=text) for title, text in texts_by_title.items() if text]
    if finalist.code:
        evidence.append(Evidence(title="main.py", text=finalist.code, exact=True))
    return tuple(evidence)


def _format_diff(diff: PredictionDiff) -> str:
    before = diff.before or "no answer"
    after = diff.after or "no answer"
    return f"“{diff.input}”\nBefore: {before}  ·  After: {after}  ·  Right: {diff.expected}"
