"""Responding to a request with the status of the job that it starts."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from fastapi import Response

from tunewell.application.job_manager import JobFailedError, JobStatus
from tunewell.application.results.base import ResultModel
from tunewell.core.jobs import Job, JobState
from tunewell.rest.context import ServerContext
from tunewell.rest.errors import translate_errors

JOB_RESPONSES: dict[int | str, dict[str, Any]] = {
    202: {"model": JobStatus, "description": "The job is running, or waits for approval"}
}


async def get_workflow_id(context: ServerContext, name: str) -> str:
    """Return the id of the workflow `name`. An unknown name gives status 404."""
    with translate_errors(HTTPStatus.NOT_FOUND):
        return (await asyncio.to_thread(context.workspace.workflow_service.get_workflow, name)).id


async def respond_with_job(
    context: ServerContext, work: Callable[[Job], ResultModel], response: Response, wait_seconds: float
) -> JobStatus:
    """Start `work`, and return its status once it ends or `wait_seconds` have passed. A failure gives status 409."""
    job_id = context.job_manager.start_job(work, context.access.origin).job
    status = await context.job_manager.wait_for_job(job_id, wait_seconds)
    if status.state in (JobState.FAILED, JobState.STOPPED):
        with translate_errors(HTTPStatus.CONFLICT):
            raise JobFailedError(status)
    response.status_code = HTTPStatus.OK if status.state is JobState.DONE else HTTPStatus.ACCEPTED
    return status
