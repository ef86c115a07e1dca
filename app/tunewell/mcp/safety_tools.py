"""Tools for the status, the hazard check and goals."""

from tunewell.application.results.goals import GoalRunResult
from tunewell.application.results.safety import HazardCheckResult
from tunewell.application.results.server_status import ServerStatusResult
from tunewell.core.jobs import Job
from tunewell.core.validation import validate_input
from tunewell.goals.definition import Goal, iterate_steps
from tunewell.mcp.context import JsonObject, ToolContext
from tunewell.safety.hazards import BoundStrategy

# A goal must not bypass a sensitive tool that is disabled.
_SENSITIVE_TOOL_BY_ACTION = {"tune_workflow": "metaharness.evaluate", "run_workflow": "metaharness.run"}


def register_safety_tools(context: ToolContext) -> None:
    workspace = context.workspace
    loader = context.loader

    @context.register_tool("system_status")
    def get_status() -> JsonObject:
        """Get the hazard priors, epsilon and modes with their signature; the models; the workflows; and the grants."""
        return ServerStatusResult(
            **dict(workspace.system.get_status(context.access.origin.surface)),
            granted_directories=context.access.list_directories(),
            workflows=workspace.clients.list_workflows(),
            workflow_files={path.stem: path for path in loader.list_definition_files().values()},
            configuration_path=loader.configuration_path,
            enabled_tools=sorted(context.enabled_tools),
        ).to_dict()

    @context.register_tool("csf_verify")
    def verify_hazards(
        hazards: list[str], epsilon: float | None = None, strategy: BoundStrategy | None = None
    ) -> JsonObject:
        """Check whether these kinds of action are within the hazard budget. Nothing is run.

        The kinds are llm_call, external_api, code_execute and file_write.
        """
        decision = workspace.safety.verify_hazards(hazards, epsilon=epsilon, strategy=strategy)
        return HazardCheckResult.from_attributes(decision).to_dict()

    @context.register_tool("run_safety_pipeline")
    async def run_goal(goal: JsonObject) -> JsonObject:
        """Run a goal under its bounds, guardrails, checkpoints and breakpoints.

        A goal is {"goal": text, "subtasks": [{"action": "write_file", "params": {"path": ..., "text": ...}}]}, with
        optional resource_bounds, guardrails, checkpoints and breakpoints. Relative paths start at the project
        directory, and every file must be under a granted directory.
        If a step needs the user's approval, the reply is a job for metaharness_job.
        """
        validated_goal = validate_input(Goal, goal, "The goal")
        for step in iterate_steps(validated_goal.subtasks):
            if step.action in _SENSITIVE_TOOL_BY_ACTION:
                context.require_enabled(_SENSITIVE_TOOL_BY_ACTION[step.action])

        def execute_goal(job: Job) -> GoalRunResult:
            run = workspace.goals.prepare_client_run(validated_goal, loader.project_directory, job, context.access)
            return GoalRunResult.from_attributes(workspace.goals.execute_run(run.id, job))

        return await context.run_job(execute_goal)
