"""Tools that create, diagnose, evaluate and run a workflow."""

from functools import partial
from typing import Annotated

from pydantic import Field

from tunewell.application.client_workflows import ClientExamples, ClientWorkflowDefinition
from tunewell.application.results.configs import ParetoFrontResult, ProgramListResult
from tunewell.application.results.diagnosis import ClientDiagnosisResult
from tunewell.application.results.rounds import RoundResult
from tunewell.application.results.workflows import WorkflowStartResult
from tunewell.core.jobs import Job
from tunewell.core.validation import validate_input
from tunewell.mcp.context import JsonObject, ToolContext
from tunewell.tasks.registry import format_task_type_names

_MAX_WAIT_SECONDS = 600


def register_tuning_tools(context: ToolContext) -> None:
    _register_start_tool(context)
    _register_proposal_tools(context)
    _register_evaluation_tools(context)
    _register_job_tools(context)
    _register_evolution_tools(context)


def _register_start_tool(context: ToolContext) -> None:
    @context.register_tool("metaharness_start", f"`kind` is {format_task_type_names()}, and is inferred if absent.")
    def start_workflow(
        workflow: str,
        task: str | None = None,
        examples: ClientExamples | None = None,
        held_out: ClientExamples | None = None,
        models: list[str] | None = None,
        kind: str | None = None,
        allow_code: bool | None = None,
        catalogue: str | None = None,
    ) -> JsonObject:
        """Create a workflow from a task and examples or, given only its name, from its file. It then needs confirming.

        `examples` and `held_out` are a list, or the path of a table under a granted directory.
        Without `held_out`, a third is held out. `catalogue` is the path of the table of entries for the kind `match`.
        """
        arguments = {
            "task": task,
            "examples": examples,
            "held_out": held_out,
            "models": models,
            "kind": kind,
            "allow_code": allow_code,
            "catalogue": catalogue,
        }
        fields = {key: value for key, value in arguments.items() if value is not None}
        definition = validate_input(ClientWorkflowDefinition, fields, "The workflow") if fields else None
        created_workflow = context.loader.start_workflow(workflow, definition)
        record = created_workflow.record
        return WorkflowStartResult(
            name=record.name,
            digest=record.draft.digest,
            is_confirmed=record.is_confirmed,
            active_version=record.active_version,
            task_type=record.draft.task.task_type.name,
            train_count=record.draft.train.count,
            held_out_count=record.draft.held_out.count,
            notes=created_workflow.notes,
        ).to_dict()


def _register_proposal_tools(context: ToolContext) -> None:
    workspace = context.workspace

    @context.register_tool("metaharness_diagnose")
    async def diagnose_workflow(workflow: str) -> JsonObject:
        """Explain why the active version fails on train examples, with a remedy for each cause.

        The held-out examples are not used.
        """

        def run_diagnosis(job: Job) -> ClientDiagnosisResult:
            return workspace.clients.diagnose_active_version(context.loader.get_workflow(workflow), job, context.access)

        return await context.run_job(run_diagnosis)

    @context.register_tool("metaharness_propose")
    def submit_proposal(
        workflow: str,
        hypothesis: Annotated[str, Field(pattern=r"\S")],
        instruction: str | None = None,
        code: str | None = None,
    ) -> JsonObject:
        """Propose an instruction for the model, or code that defines solve(task), and say why it should do better.

        Nothing is run. The reply's `proposal` is for metaharness_evaluate.
        """
        workflow_id = context.loader.get_workflow(workflow).id
        return workspace.tuning.submit_proposal(workflow_id, hypothesis, instruction=instruction, code=code).to_dict()


def _register_evaluation_tools(context: ToolContext) -> None:
    workspace = context.workspace

    def run_evaluation(
        name: str, proposal_digest: str | None, minutes: float | None, job: Job, *, search_further: bool
    ) -> RoundResult:
        workflow_id = context.loader.get_workflow(name).id
        if proposal_digest is None:
            round_record = workspace.tuning.run_round(workflow_id, job, minutes, search_further=search_further)
            return RoundResult.from_round(round_record)
        return RoundResult.from_round(workspace.tuning.evaluate_proposal(workflow_id, proposal_digest, job))

    @context.register_tool("metaharness_evaluate")
    async def evaluate_proposal(
        workflow: str, proposal: str | None = None, minutes: float | None = None, *, search_further: bool = False
    ) -> JsonObject:
        """Test a proposal on the held-out examples, which spends part of their error budget. The reply has only counts.

        Without `proposal`, run a whole round of `minutes`, in which the pending proposals race Tunewell's own.
        With `search_further`, that round runs the full search even if a predictor is a clear winner.
        If it needs the user's approval, the reply is a job. Off unless TUNEWELL_MCP_SENSITIVE names it.
        """
        context.require_enabled("metaharness.evaluate")
        return await context.run_job(
            partial(run_evaluation, workflow, proposal, minutes, search_further=search_further)
        )

    @context.register_tool("metaharness_evaluate_start")
    def start_evaluation(
        workflow: str, proposal: str | None = None, minutes: float | None = None, *, search_further: bool = False
    ) -> JsonObject:
        """Start metaharness_evaluate as a job for metaharness_job. Off unless TUNEWELL_MCP_SENSITIVE names it."""
        context.require_enabled("metaharness.evaluate_start")
        workflow_id = context.loader.get_workflow(workflow).id
        return context.start_job(partial(run_evaluation, workflow_id, proposal, minutes, search_further=search_further))

    @context.register_tool("metaharness_decide")
    def get_round_status(workflow: str, round: int | None = None) -> JsonObject:
        """Get the outcome of a round, by default the latest: recommend, or refuse or block with a recovery plan."""
        return workspace.versions.get_round_status(context.loader.get_workflow(workflow).id, Job(), round).to_dict()


def _register_job_tools(context: ToolContext) -> None:
    @context.register_tool("metaharness_run")
    def start_prediction(workflow: str, inputs: list[str]) -> JsonObject:
        """Answer the inputs with the approved version, as a job. Off unless TUNEWELL_MCP_SENSITIVE names it."""
        context.require_enabled("metaharness.run")
        workflow_id = context.loader.get_workflow(workflow).id
        return context.start_job(partial(context.workspace.clients.predict_inputs, workflow_id, inputs))

    @context.register_tool("metaharness_job")
    async def get_job_status(
        job: str, wait: Annotated[float, Field(ge=0, le=_MAX_WAIT_SECONDS)] = 0, stop: bool = False
    ) -> JsonObject:
        """Get a job's state: running, waiting (for the user), done (with its result), failed, stopped or unknown.

        `wait` gives a running job that many seconds to end. `stop` cancels it.
        """
        if stop:
            context.job_manager.cancel_job(job)
        status = await context.job_manager.wait_for_job(job, wait)
        return status.model_dump(mode="json")


def _register_evolution_tools(context: ToolContext) -> None:
    clients = context.workspace.clients
    program_repository = context.workspace.tuning_service.program_repository

    @context.register_tool("list_programs")
    def list_programs(workflow: str) -> JsonObject:
        """List every program from skill evolution, with its skills, parent and score on train examples."""
        record = context.loader.get_workflow(workflow)
        programs = clients.describe_programs(record, program_repository.list_programs(record), context.access)
        return ProgramListResult(programs=programs).to_dict()

    @context.register_tool("get_frontier")
    def get_pareto_front(workflow: str) -> JsonObject:
        """List the accepted programs that no other beats on both accuracy and cost, the most accurate first."""
        record = context.loader.get_workflow(workflow)
        programs = clients.describe_programs(record, program_repository.get_pareto_front(record), context.access)
        return ParetoFrontResult(programs=programs).to_dict()
