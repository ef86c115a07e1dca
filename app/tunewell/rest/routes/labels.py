"""The routes that inspect and count labels, and that group or select the client's own texts."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Response
from pydantic import Field

from tunewell.application.job_manager import JobStatus
from tunewell.core.model import FrozenModel
from tunewell.rest.auth import require_submit_token
from tunewell.rest.context import ContextDependency
from tunewell.rest.errors import ERROR_RESPONSES
from tunewell.rest.job_responses import JOB_RESPONSES, get_workflow_id, respond_with_job
from tunewell.rest.validation import WaitParameter, create_body_validator

router = APIRouter(
    prefix="/api", tags=["work"], dependencies=[Depends(require_submit_token)], responses=ERROR_RESPONSES
)


class DiscoveryBody(FrozenModel):
    inputs: list[str] = Field(min_length=1)


class SelectionBody(DiscoveryBody):
    count: int = Field(default=25, ge=1)


@router.post("/discover", name="discover", responses=JOB_RESPONSES)
async def discover_groups(
    body: Annotated[Any, Body(), create_body_validator(DiscoveryBody)],
    response: Response,
    context: ContextDependency,
    wait_seconds: WaitParameter = 30,
) -> JobStatus:
    """Put each input in one named group."""
    work = partial(context.workspace.labeling.discover_groups, body.inputs)
    return await respond_with_job(context, work, response, wait_seconds)


@router.get("/workflows/{name:path}/labels", name="labels", responses=JOB_RESPONSES)
async def list_labels(
    name: str, response: Response, context: ContextDependency, wait_seconds: WaitParameter = 30
) -> JobStatus:
    """List the workflow's labels, with their count, precision and recall."""
    work = partial(context.workspace.clients.list_labels, await get_workflow_id(context, name), context.access)
    return await respond_with_job(context, work, response, wait_seconds)


@router.get("/workflows/{name:path}/counts", name="counts", responses=JOB_RESPONSES)
async def count_labels(
    name: str,
    response: Response,
    context: ContextDependency,
    run_id: Annotated[str | None, Query(alias="run")] = None,
    wait_seconds: WaitParameter = 30,
) -> JobStatus:
    """Give each label's count, share and interval in a run: by default, the newest finished one."""
    workflow_id = await get_workflow_id(context, name)
    summarize_counts = partial(context.workspace.clients.summarize_counts, workflow_id, run_id, context.access)
    return await respond_with_job(context, lambda _: summarize_counts(), response, wait_seconds)


@router.get("/workflows/{name:path}/suspects", name="suspects", responses=JOB_RESPONSES)
async def list_suspects(
    name: str, response: Response, context: ContextDependency, wait_seconds: WaitParameter = 30
) -> JobStatus:
    """List the train examples whose label is probably wrong. The client must have supplied them."""
    work = partial(context.workspace.clients.list_suspects, await get_workflow_id(context, name), context.access)
    return await respond_with_job(context, work, response, wait_seconds)


@router.post("/workflows/{name:path}/next", name="next", responses=JOB_RESPONSES)
async def select_inputs(
    name: str,
    body: Annotated[Any, Body(), create_body_validator(SelectionBody)],
    response: Response,
    context: ContextDependency,
    wait_seconds: WaitParameter = 30,
) -> JobStatus:
    """Select the inputs whose labels would teach the workflow most."""
    workflow_id = await get_workflow_id(context, name)
    work = partial(context.workspace.clients.select_inputs, workflow_id, body.inputs, body.count)
    return await respond_with_job(context, work, response, wait_seconds)
