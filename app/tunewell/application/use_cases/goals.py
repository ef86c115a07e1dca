"""Use cases that save, plan and run goals."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tunewell.core.errors import InvalidInputError, TunewellError
from tunewell.core.files import write_atomically
from tunewell.core.jobs import Job
from tunewell.goals.actions import ACTIONS, ActionContext
from tunewell.goals.control_evaluation import check_metrics_reportable
from tunewell.goals.definition import Goal, Subtask, format_step_reference, iterate_steps, read_goal
from tunewell.goals.executor import GoalExecutor
from tunewell.goals.planner import DraftedGoal, GoalPlanner
from tunewell.goals.preflight import PreflightIssue, find_preflight_issue
from tunewell.goals.repository import GoalRepository, GoalRun, SavedGoal
from tunewell.safety.authorization import Authorizer
from tunewell.safety.hazards import HazardDecision
from tunewell.safety.policy import list_hazards
from tunewell.safety.resource_limits import ResourceUsage
from tunewell.versioning.client_access import ClientAccessPolicy


@dataclass(frozen=True, kw_only=True)
class GoalUseCases:
    """Manages goals and their runs. Relative paths in a goal start at its `base_directory`."""

    authorizer: Authorizer
    goal_repository: GoalRepository
    goal_planner: GoalPlanner
    goal_executor: GoalExecutor

    def save_goal(
        self,
        goal: Goal,
        base_directory: Path,
        goal_id: str | None = None,
        *,
        draft_usage: ResourceUsage | None = None,
        risk_accepted_by: str | None = None,
    ) -> SavedGoal:
        """Save a new goal, or update the one with `goal_id`.

        Args:
            draft_usage: The cost of drafting its plan, which is charged to its next run.
            risk_accepted_by: The user who accepts its high-stakes text, if it has any that is not accepted yet.
        """
        saved_goal = self.goal_repository.save_goal(goal, base_directory, goal_id)
        if draft_usage is not None:
            saved_goal = self.goal_repository.record_draft_usage(saved_goal, draft_usage)
        if risk_accepted_by is not None and saved_goal.approval_reason:
            saved_goal = self.goal_repository.accept_risk(saved_goal, risk_accepted_by)
        return saved_goal

    def validate_goal(self, goal: Goal) -> None:
        """Raise if the steps of `goal` could not run to the end. A goal without steps is valid."""
        steps = goal.get_execution_order(self.goal_executor.services)
        if steps:
            check_metrics_reportable(goal, {}, steps)

    def find_preflight_issue(self, goal: Goal, base_directory: Path) -> PreflightIssue | None:
        """Return the first path or workflow name on which a step of the valid `goal` would fail now."""
        return find_preflight_issue(goal, ActionContext(self.goal_executor.services, base_directory, Job()))

    def estimate_hazard(self, action_names: Iterable[str]) -> HazardDecision:
        """Check the hazards of the actions in `action_names` against the current policy. Nothing is logged."""
        hazards = list_hazards(ACTIONS[name].operation for name in action_names)
        return self.authorizer.policy.verify_hazards(hazards)

    def draft_plan(self, goal: Goal, base_directory: Path, job: Job) -> DraftedGoal:
        """Generate steps for `goal` under its own limits and guardrails. Nothing is saved."""
        return self.goal_planner.create_draft(goal, base_directory, job)

    def import_goal(self, path: Path) -> SavedGoal:
        """Save the goal in a JSON file, with the file's directory as its base directory."""
        return self.save_goal(read_goal(path), path.resolve().parent)

    def export_goal(self, goal: Goal, path: Path) -> None:
        write_atomically(path, goal.model_dump_json(indent=2, exclude_none=True).encode())
        self.authorizer.log_user_action("goals", f"Exported a goal to {path}.")

    def delete_goal(self, saved_goal: SavedGoal) -> None:
        """Delete a goal with its runs."""
        self.goal_repository.delete_goal(saved_goal)

    def create_run(self, saved_goal: SavedGoal, *, is_drafted: bool = False) -> GoalRun:
        """Create a paused run. `is_drafted` marks a generated plan that the user has not seen."""
        return self.goal_repository.create_run(saved_goal, self.goal_executor.services, is_drafted=is_drafted)

    def prepare_run(self, goal: Goal, base_directory: Path, job: Job, risk_accepted_by: str | None = None) -> GoalRun:
        """Save `goal`, with a generated plan if it has no steps, and create a paused run of it."""
        if goal.subtasks:
            return self.create_run(self.save_goal(goal, base_directory, risk_accepted_by=risk_accepted_by))
        draft = self.draft_plan(goal, base_directory, job)
        saved_goal = self.save_goal(
            draft.goal, base_directory, draft_usage=draft.usage, risk_accepted_by=risk_accepted_by
        )
        try:
            return self.create_run(saved_goal, is_drafted=True)
        except TunewellError as error:
            raise InvalidInputError(
                f"A plan was drafted, and waits under Goals in the window. {error}",
                code="drafted_plan_incomplete",
                cause_code=error.code,
            ) from None

    def prepare_client_run(self, goal: Goal, base_directory: Path, job: Job, access: ClientAccessPolicy) -> GoalRun:
        """Call `prepare_run` for an external client, and record the client as the origin of the run.

        A path outside the grants is rejected here, before any step runs. Each step checks its paths again, and their
        content, when it accesses them.
        """
        context = ActionContext(self.goal_executor.services, base_directory, job, access=access)
        for step in iterate_steps(goal.subtasks):
            _validate_client_paths(step, context)
        run = self.prepare_run(goal, base_directory, job)
        return self.goal_repository.save_run(run.copy_with(origin=access.origin))

    def execute_run(self, run_id: str, job: Job) -> GoalRun:
        """Start a run, or resume it after its finished steps. The returned status says how it ended."""
        return self.goal_executor.execute_run(run_id, job)

    def abandon_run(self, run_id: str) -> GoalRun:
        """End a run that is not executing, so that it cannot be resumed."""
        return self.goal_repository.abandon_run(run_id)


def _validate_client_paths(step: Subtask, context: ActionContext) -> None:
    references = [format_step_reference(step_id) for step_id in step.get_referenced_step_ids()]
    for parameter in step.action_class.get_path_fields():
        path_text = str(step.params.get(parameter) or "")
        if any(reference in path_text for reference in references):
            raise InvalidInputError(
                f"In a goal from a client, a step's result cannot name a file or directory, but {parameter} uses one.",
                code="step_reference_in_path",
                parameter=parameter,
            )
        if path_text:
            context.path(path_text, is_content_disclosed=False)
