"""/api/goals: submitting goals and reading their runs."""

import asyncio
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends

from tunewell.application.job_manager import JobFailedError
from tunewell.application.results.goals import GoalProgressResult, GoalRunResult, GoalSubmissionResult
from tunewell.core.errors import InvalidStateError
from tunewell.core.jobs import Job, JobState
from tunewell.goals.definition import Goal
from tunewell.rest.auth import ViewerDependency, authenticate_request, require_submit_token
from tunewell.rest.context import ContextDependency, ServerContext
from tunewell.rest.errors import ERROR_RESPONSES
from tunewell.rest.validation import IdParameter, WaitParameter, create_body_validator

router = APIRouter(
    prefix="/api/goals", tags=["work"], dependencies=[Depends(authenticate_request)], responses=ERROR_RESPONSES
)


@router.post("", name="submit_goal", status_code=HTTPStatus.ACCEPTED, dependencies=[Depends(require_submit_token)])
async def submit_goal(
    goal: Annotated[Any, Body(), create_body_validator(Goal, "The goal")],
    context: ContextDependency,
    wait_seconds: WaitParameter = 2,
) -> GoalSubmissionResult:
    """Start a goal under its controls. Relative paths start in the server's working directory."""
    workspace = context.workspace
    origin = context.access.origin
    run_id = await _prepare_run(goal, context)

    def execute_run(job: Job) -> GoalRunResult:
        return GoalRunResult.from_attributes(workspace.goals.execute_run(run_id, job))

    job_id = context.job_manager.start_job(execute_run, origin).job
    await context.job_manager.wait_for_job(job_id, wait_seconds)
    progress = await asyncio.to_thread(workspace.clients.get_goal_progress, run_id, origin.surface)
    # A run that its job has not started yet is stored as paused, without a message.
    if progress.status == "paused" and not progress.message:
        progress = progress.copy_with(status="running")
    return GoalSubmissionResult(**dict(progress), job_id=job_id)


@router.get("/{id}", name="goal_run")
def get_run(run_id: IdParameter, viewer: ViewerDependency, context: ContextDependency) -> GoalProgressResult:
    """Get a goal run, with the requests that it waits for. The submit token sees only the runs that it started."""
    return context.workspace.clients.get_goal_progress(run_id, viewer)


async def _prepare_run(goal: Goal, context: ServerContext) -> str:
    """Create a run and return its id. This is a job, because a goal without steps needs a model to draft them."""

    def create_run(job: Job) -> str:
        return context.workspace.goals.prepare_client_run(goal, context.working_directory, job, context.access).id

    job_id = context.job_manager.start_job(create_run, context.access.origin).job
    status = await context.job_manager.wait_for_job(job_id)
    if status.state is JobState.WAITING:
        context.job_manager.cancel_job(job_id)
        raise InvalidStateError(
            "Under the safety settings, drafting a plan needs approval. Submit the goal with its subtasks.",
            code="drafting_needs_approval",
        )
    if status.state is not JobState.DONE:
        raise JobFailedError(status)
    return str(status.result)
