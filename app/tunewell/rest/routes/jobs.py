"""/api/jobs: the status of background jobs."""

from http import HTTPStatus

from fastapi import APIRouter, Depends

from tunewell.application.job_manager import JobStatus
from tunewell.core.jobs import JobState
from tunewell.rest.auth import authenticate_request
from tunewell.rest.context import ContextDependency
from tunewell.rest.errors import ERROR_RESPONSES, RestError
from tunewell.rest.validation import IdParameter, WaitParameter

router = APIRouter(
    prefix="/api/jobs", tags=["work"], dependencies=[Depends(authenticate_request)], responses=ERROR_RESPONSES
)


@router.get("/{id}", name="job")
async def get_job_status(job_id: IdParameter, context: ContextDependency, wait_seconds: WaitParameter = 0) -> JobStatus:
    """Get the status of a job that this server started."""
    status = await context.job_manager.wait_for_job(job_id, wait_seconds)
    if status.state is JobState.UNKNOWN:
        raise RestError(HTTPStatus.NOT_FOUND, status.message, code="job_not_found")
    return status
