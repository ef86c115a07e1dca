"""/api/workflows: predictions with the active version of a workflow."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Response
from pydantic import Field

from tunewell.application.job_manager import JobStatus
from tunewell.core.model import FrozenModel
from tunewell.rest.auth import require_submit_token
from tunewell.rest.context import ContextDependency
from tunewell.rest.errors import ERROR_RESPONSES
from tunewell.rest.job_responses import JOB_RESPONSES, get_workflow_id, respond_with_job
from tunewell.rest.validation import WaitParameter, create_body_validator

router = APIRouter(
    prefix="/api/workflows", tags=["work"], dependencies=[Depends(require_submit_token)], responses=ERROR_RESPONSES
)


class PredictionBody(FrozenModel):
    inputs: list[Annotated[str, Field(pattern=r"\S")]] = Field(min_length=1)


@router.post("/{name:path}/run", name="run_workflow", responses=JOB_RESPONSES)
async def predict_inputs(
    name: str,
    body: Annotated[Any, Body(), create_body_validator(PredictionBody)],
    response: Response,
    context: ContextDependency,
    wait_seconds: WaitParameter = 30,
) -> JobStatus:
    """Answer the inputs with the workflow's active version."""
    work = partial(context.workspace.clients.predict_inputs, await get_workflow_id(context, name), body.inputs)
    return await respond_with_job(context, work, response, wait_seconds)
