"""The actions that create and tune a workflow, and that activate its recommended version."""

from collections.abc import Mapping

from pydantic import Field

from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.core.formatting import format_duration
from tunewell.evaluation.time_budget import MAX_MINUTES
from tunewell.goals.actions.base import Action, ActionContext, ActionServices, Preview, Result, given
from tunewell.goals.actions.files import SHORT_DIGEST_LENGTH
from tunewell.safety.approvals import Evidence
from tunewell.safety.policy import Operation
from tunewell.tuning.round import Round
from tunewell.tuning.round_summary import QUICK_ROUND_NOTE, format_round_summary
from tunewell.versioning.builder import ResolvedWorkflow
from tunewell.versioning.creation import WorkflowRequest, prepare_workflow
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.formatting import format_confirmation_terms


class WorkflowAction(Action):
    """Base class of actions that run the models, and any code, of the workflow in their `workflow` field."""

    @classmethod
    def get_model_names(cls, params: Mapping[str, object], services: ActionServices) -> list[str]:
        record = _find_workflow(params, services)
        if record is None:
            return super().get_model_names(params, services)
        model_names = list(record.draft.task.models)
        if record.active_version is not None:
            model_names += services.version_service.get_version(record).config.models
        return model_names

    @classmethod
    def get_operations(cls, params: Mapping[str, object], services: ActionServices) -> tuple[Operation, ...]:
        operations = super().get_operations(params, services)
        record = _find_workflow(params, services)
        if record and record.active_version and services.version_service.get_version(record).config.code:
            return (*operations, "run_code")
        return operations


class TuneWorkflow(WorkflowAction):
    """Runs one tuning round. If the workflow does not exist, it is created from `examples`, `task` and `model`."""

    name = "tune_workflow"
    title = "Create and tune a workflow"
    operation = "ask_model"
    metrics = ("accuracy", "f1")
    prompt_field = "task"
    workflow: str = given("Workflow", "workflow")
    examples: str = given("Sheet of examples", "sheet", default="")
    task: str = given("Task", "text", default="")
    model: str = given("Model", "model", default="")
    minutes: float = Field(default=5, gt=0, le=MAX_MINUTES, title="Minutes")
    search_further: bool = Field(default=False, title="Search further", exclude_if=lambda value: not value)

    @classmethod
    def get_conditionally_required_fields(
        cls, params: Mapping[str, object], services: ActionServices
    ) -> tuple[str, ...]:
        has_step_reference = "{{" in str(params.get("workflow", ""))
        if has_step_reference or _find_workflow(params, services):
            return ()
        return ("examples", "task")

    def preview(self, context: ActionContext) -> Preview:
        duration = format_duration(self.minutes * 60)
        record = self._find_existing_workflow(context)
        if record and record.is_confirmed:
            return Preview(summary=f"Tune “{record.name}” for up to {duration}.")
        definition = record.draft if record else self._resolve_new_workflow(context).build_definition()
        terms = [Evidence(title=title, text=text) for title, text in format_confirmation_terms(definition)]
        return Preview(
            summary=f"Confirm the workflow “{self.workflow}”, and tune it for up to {duration}.",
            evidence=(*terms, Evidence(title="Digest", text=definition.digest[:SHORT_DIGEST_LENGTH])),
            approval_reasons=("A person confirms each workflow before it is tuned.",),
        )

    def perform(self, context: ActionContext) -> Result:
        workflow_service = context.services.workflow_service
        record = self._find_existing_workflow(context)
        if record is None:
            record = workflow_service.create_workflow(self.workflow, self._resolve_new_workflow(context))
        if not record.is_confirmed:
            workflow_service.confirm_workflow(self.workflow, context.approved_by)
        # No approval request is created for a recommendation: `ActivateVersion` does that, after the guardrails.
        round_record = context.services.tuning_service.run_round(
            self.workflow, context.job, self.minutes, search_further=self.search_further
        )
        note = format_round_summary(round_record)
        if round_record.is_quick:
            note += f" {QUICK_ROUND_NOTE} “Search further” tries them."
        return Result(
            text=self.workflow,
            note=note,
            metrics={name: value for name, value in _get_round_metrics(round_record).items() if value is not None},
            warning="" if round_record.is_recommendation else f"No gain was proved. {round_record.recovery}",
        )

    def _find_existing_workflow(self, context: ActionContext) -> WorkflowRecord | None:
        """Return the workflow if it exists. Raises `InvalidStateError` if `examples` is not one of its sources."""
        record = context.services.workflow_service.find_workflow(self.workflow)
        if record is None or not self.examples:
            return record
        file_name = context.path(self.examples, is_content_disclosed=False).name
        if file_name not in record.draft.train.source.split("; "):
            raise InvalidStateError(
                f"There is already a workflow “{record.name}”, made from other examples. Pick another name.",
                code="workflow_examples_mismatch",
                name=record.name,
            )
        return record

    def _resolve_new_workflow(self, context: ActionContext) -> ResolvedWorkflow:
        if not self.examples or not self.task:
            raise InvalidInputError(
                f"There is no workflow “{self.workflow}” yet, so this step needs a sheet and a task.",
                code="workflow_params_missing",
                name=self.workflow,
            )
        request = WorkflowRequest(
            task_prompt=self.task, examples=context.path(self.examples), model_names=[self.model] if self.model else []
        )
        return prepare_workflow(request, context.services.model_manager).resolved


class ActivateVersion(Action):
    """Requests approval of the latest recommendation. The approval's transaction activates the version."""

    name = "activate_version"
    title = "Put the recommended version to use"
    operation = "activate"
    metrics = ()
    input_field = "workflow"
    workflow: str = given("Workflow", "workflow")

    def get_existing_result(self, context: ActionContext) -> Result | None:
        services = context.services
        record = services.workflow_service.get_workflow(self.workflow)
        rounds = services.tuning_service.round_repository.list_rounds(record)
        if not rounds or not record.active_version:
            return None
        if services.version_service.get_version(record).round_number != rounds[-1].number:
            return None
        return _build_activation_result(record)

    def preview(self, context: ActionContext) -> Preview:
        request = context.services.promotion_service.build_authorization_request(self.workflow, context.job)
        return Preview(summary=request.summary, evidence=request.evidence, kind=request.kind, effect=request.effect)

    def perform(self, context: ActionContext) -> Result:
        return _build_activation_result(context.services.workflow_service.get_workflow(self.workflow))


def _find_workflow(params: Mapping[str, object], services: ActionServices) -> WorkflowRecord | None:
    return services.workflow_service.find_workflow(str(params.get("workflow", "")))


def _get_round_metrics(round_record: Round) -> dict[str, float | None]:
    """Return the metrics of the recommended version, or else of the baseline: on the held-out set if it was tested."""
    report = round_record.report
    if report is None:
        baseline_result = round_record.find_result(round_record.baseline)
        if baseline_result is None:
            return {}
        return {"accuracy": baseline_result.accuracy, "f1": baseline_result.f1}
    if round_record.is_recommendation and report.accuracy:
        return {"accuracy": report.accuracy.correct_count / report.accuracy.row_count, "f1": report.accuracy.f1}
    totals = report.candidate if round_record.is_recommendation else report.baseline
    return {"accuracy": totals.score_sum / report.comparison.cases, "f1": totals.f1}


def _build_activation_result(record: WorkflowRecord) -> Result:
    return Result(text=record.name, note=f"Version {record.active_version} is active.")
