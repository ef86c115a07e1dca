"""The route that redacts the client's own texts."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Response
from pydantic import Field

from tunewell.application.job_manager import JobStatus
from tunewell.core.model import FrozenModel
from tunewell.rest.auth import require_submit_token
from tunewell.rest.context import ContextDependency
from tunewell.rest.errors import ERROR_RESPONSES
from tunewell.rest.job_responses import JOB_RESPONSES, respond_with_job
from tunewell.rest.validation import WaitParameter, create_body_validator

router = APIRouter(
    prefix="/api", tags=["work"], dependencies=[Depends(require_submit_token)], responses=ERROR_RESPONSES
)


class RedactionBody(FrozenModel):
    inputs: list[str] = Field(min_length=1)
    include_key: bool = False


@router.post("/redact", name="redact", responses=JOB_RESPONSES)
async def redact_texts(
    body: Annotated[Any, Body(), create_body_validator(RedactionBody)],
    response: Response,
    context: ContextDependency,
    wait_seconds: WaitParameter = 30,
) -> JobStatus:
    """Replace the personal data in the inputs with placeholders that are consistent among them."""
    work = partial(context.workspace.redaction.redact_texts, body.inputs, include_key=body.include_key)
    return await respond_with_job(context, work, response, wait_seconds)
