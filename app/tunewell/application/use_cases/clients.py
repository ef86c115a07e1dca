"""Use cases for REST and MCP clients, whose results must not disclose the user's data."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tunewell.application.results.configs import ProgramResult
from tunewell.application.results.counts import RunCountsResult
from tunewell.application.results.diagnosis import ClientDiagnosisResult
from tunewell.application.results.goals import GoalProgressResult
from tunewell.application.results.learning import LabelListResult, SelectedIndicesResult, SuspectListResult
from tunewell.application.results.predictions import PredictionListResult, PredictionResult, TierRejectionResult
from tunewell.application.results.workflows import WorkflowNoticeResult
from tunewell.application.use_cases.labeling import LabelingUseCases
from tunewell.application.use_cases.labels import LabelUseCases
from tunewell.application.use_cases.predictions import PredictionUseCases
from tunewell.application.use_cases.results import ResultUseCases
from tunewell.application.use_cases.tuning import TuningUseCases
from tunewell.core.errors import AccessDeniedError, NotFoundError, TunewellError
from tunewell.core.jobs import Job
from tunewell.goals.repository import GoalRepository
from tunewell.safety.approvals import ApprovalQueue, ApprovalRequest
from tunewell.safety.authorization import Authorizer
from tunewell.safety.grants import resolve_directory
from tunewell.safety.origin import Origin, Surface
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRun
from tunewell.storage import AuditLog, Database
from tunewell.tuning.pareto_front import Program
from tunewell.tuning.round_repository import RoundRepository
from tunewell.versioning.client_access import ClientAccessPolicy
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.service import WorkflowService

_REDACTED_EVIDENCE = "Not sent to this program. The request in Tunewell's window shows them."


def get_configuration_path(project_directory: Path) -> Path | None:
    """Return the Python file of workflow definitions that TUNEWELL_METAHARNESS names, if it is set."""
    value = os.environ.get("TUNEWELL_METAHARNESS")
    return project_directory / Path(value).expanduser() if value else None


@dataclass(frozen=True, kw_only=True)
class ClientUseCases:
    """Serves external clients. A result quotes train examples only if the client supplied them."""

    data_directory: Path
    database: Database
    audit_log: AuditLog
    authorizer: Authorizer
    approval_queue: ApprovalQueue
    workflow_service: WorkflowService
    round_repository: RoundRepository
    batch_repository: BatchRepository
    goal_repository: GoalRepository
    tuning: TuningUseCases
    predictions: PredictionUseCases
    results: ResultUseCases
    labels: LabelUseCases
    labeling: LabelingUseCases

    def create_access_policy(
        self, surface: Surface, directories: Sequence[Path], project_directory: Path
    ) -> ClientAccessPolicy:
        """Return the restrictions for a server's clients, and log the `directories` that its command line grants."""
        granted_directories = tuple(map(resolve_directory, directories))
        configuration_path = get_configuration_path(project_directory)
        definition_files = (configuration_path,) if configuration_path else ()
        origin = Origin(surface=surface, directories=granted_directories, definition_files=definition_files)
        for directory in granted_directories:
            summary = f"Let other programs use {directory} through this {surface.upper()} server."
            self.authorizer.log_user_action("grants", summary)
        return ClientAccessPolicy(self.database, self.audit_log, self.workflow_service, self.data_directory, origin)

    def get_monitor_notice(self, name: str) -> str:
        """Return the unread monitor notice of a workflow, without the file names of the user's batch runs."""
        record = self.workflow_service.get_workflow(name)
        notice = record.review_policy.notice
        for run in self.batch_repository.list_runs(record):
            notice = notice.replace(f"“{run.title}”", "A sheet")
        return notice

    def list_workflows(self) -> list[WorkflowNoticeResult]:
        return [
            WorkflowNoticeResult(
                name=summary.name,
                active_version=summary.active_version,
                is_confirmed=summary.is_confirmed,
                notice="" if summary.missing_extension else self.get_monitor_notice(summary.id),
            )
            for summary in self.workflow_service.list_summaries()
        ]

    def predict_inputs(self, name: str, inputs: Sequence[str], job: Job) -> PredictionListResult:
        predictions = self.predictions.predict_many(name, inputs, job)
        return PredictionListResult(
            answers=[PredictionResult.from_prediction(prediction) for prediction in predictions],
            notice=self.get_monitor_notice(name),
        )

    def list_labels(self, name: str, access: ClientAccessPolicy, job: Job) -> LabelListResult:
        """Return the labels. Their descriptions are the user's own text, like the train examples."""
        result = LabelListResult.from_analysis(self.labels.analyze_labels(name, job))
        if access.can_quote_train_set(self.workflow_service.get_workflow(name)):
            return result
        return LabelListResult(labels=[label.copy_with(description="") for label in result.labels])

    def summarize_counts(self, name: str, run_id: str | None, access: ClientAccessPolicy) -> RunCountsResult:
        """Return the label counts of a run. The client sees only runs of files in a granted directory."""

        def is_visible(run: BatchRun) -> bool:
            return run.source is not None and access.is_readable(run.source, is_content_disclosed=False)

        return self.results.summarize_counts(name, run_id, is_visible)

    def list_suspects(self, name: str, access: ClientAccessPolicy, job: Job) -> SuspectListResult:
        """Return the suspects, or raise `AccessDeniedError` unless the client supplied the train set."""
        record = self.workflow_service.get_workflow(name)
        if not access.can_quote_train_set(record):
            raise AccessDeniedError(
                f"A program can list only examples that it supplied. The user can see those of “{record.name}” in the "
                "window, or with: tunewell workflow suspects",
                code="train_set_not_disclosed",
                workflow_name=record.name,
            )
        return SuspectListResult.from_analysis(self.labels.label_service.analyze_labels(record, job))

    def select_inputs(self, name: str, inputs: Sequence[str], count: int, job: Job) -> SelectedIndicesResult:
        return SelectedIndicesResult(indices=self.labeling.select_inputs(name, inputs, count, job))

    def diagnose_active_version(
        self, record: WorkflowRecord, job: Job, access: ClientAccessPolicy
    ) -> ClientDiagnosisResult:
        result = ClientDiagnosisResult.from_diagnosis(self.tuning.diagnose_active_version(record.id, job))
        # The user may have changed the train set while the diagnosis ran.
        is_unchanged = self.workflow_service.get_workflow(record.id).draft.train == record.draft.train
        return result if is_unchanged and access.can_quote_train_set(record) else result.redact_rows()

    def describe_programs(
        self, record: WorkflowRecord, programs: Sequence[Program], access: ClientAccessPolicy
    ) -> list[ProgramResult]:
        results = [ProgramResult.from_program(program) for program in programs]
        return results if access.can_quote_train_set(record) else [result.redact_rows() for result in results]

    def redact_activation_request(self, request: ApprovalRequest, access: ClientAccessPolicy) -> ApprovalRequest:
        """Remove the evidence that quotes train examples, unless the client may read them."""
        record = self.workflow_service.get_workflow(request.subject)
        if access.can_quote_train_set(record):
            return request
        round_record = self.round_repository.get_round(record, int(request.effect["round"]))
        quotations = [f"“{diff.input}”" for diff in round_record.prediction_diffs]
        evidence = []
        for item in request.evidence:
            has_quotation = any(quotation in item.text for quotation in quotations)
            evidence.append(item.copy_with(text=_REDACTED_EVIDENCE) if has_quotation else item)
        return request.copy_with(evidence=tuple(evidence))

    def reject_tier_advance(self, name: str, actor: str, reason: str, surface: Surface) -> TierRejectionResult:
        """Reject the pending tier requests of a workflow that were made through `surface`."""
        record = self.workflow_service.get_workflow(name)
        pending = self.approval_queue.list_pending(record.id, origin=surface)
        request_ids = [request.id for request in pending if request.kind == "tier"]
        if not request_ids:
            raise NotFoundError(
                f"“{record.name}” has no pending tier request that was made through {surface.upper()}.",
                code="tier_request_not_found",
                name=record.name,
            )
        for request_id in request_ids:
            self.approval_queue.reject_request(request_id, actor, reason)
        return TierRejectionResult(tier=record.review_policy.tier, rejected_request_ids=request_ids)

    def get_goal_progress(self, run_id: str, viewer: Surface | None) -> GoalProgressResult:
        """Return a goal run. One from another surface than `viewer` raises the same error as an unknown id."""
        run = None
        with suppress(TunewellError):
            run = self.goal_repository.get_run(run_id)
        surface = run.origin.surface if run and run.origin else None
        if run is None or viewer not in (None, surface):
            raise NotFoundError(f"There is no run “{run_id}” of a goal.", code="goal_run_not_found", run_id=run_id)
        request_ids = [request.id for request in self.approval_queue.list_pending(run.id)]
        return GoalProgressResult.from_attributes(run).copy_with(pending_request_ids=request_ids)
