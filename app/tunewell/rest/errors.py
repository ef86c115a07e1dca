"""The body and the status code of error responses."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException as StarletteHTTPException

from tunewell.application.results.base import ResultModel
from tunewell.core.errors import TunewellError, format_error, get_error_code

_STATUS_BY_CODE = {
    "request_not_found": HTTPStatus.NOT_FOUND,
    "goal_run_not_found": HTTPStatus.NOT_FOUND,
    "request_cancellation_denied": HTTPStatus.FORBIDDEN,
}

_logger = logging.getLogger(__name__)


class ErrorResponse(ResultModel):
    """A message that names the cause of an error, and a stable code for programs."""

    detail: str
    code: str


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {"4XX": {"model": ErrorResponse, "description": "Refused"}}


class RestError(HTTPException):
    """An HTTP error with an error code."""

    def __init__(
        self, status: HTTPStatus, message: str, *, code: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, message, headers)
        self.code = code


@contextmanager
def translate_errors(status: HTTPStatus) -> Iterator[None]:
    """Respond to a `TunewellError` in the block with `status`, unless its code has a status of its own."""
    try:
        yield
    except TunewellError as error:
        raise RestError(_STATUS_BY_CODE.get(error.code, status), str(error), code=error.code) from None


def build_error_response(
    status: int, message: str, code: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    # The message can quote an unpaired surrogate from the request, which UTF-8 cannot encode.
    body = ErrorResponse(detail=message.encode(errors="replace").decode(), code=code)
    return JSONResponse(body.to_dict(), status, headers)


def register_error_handlers(app: FastAPI) -> None:
    for error_class in (StarletteHTTPException, RequestValidationError, TunewellError, Exception):
        app.add_exception_handler(error_class, _handle_error)


async def _handle_error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, StarletteHTTPException):
        code = error.code if isinstance(error, RestError) else HTTPStatus(error.status_code).name.lower()
        return build_error_response(error.status_code, error.detail, code, error.headers)
    if isinstance(error, RequestValidationError):
        first_error = error.errors()[0]
        location = ", ".join(map(str, first_error["loc"])).capitalize()
        message = f"{location}: {first_error['msg']}."
        return build_error_response(HTTPStatus.UNPROCESSABLE_CONTENT, message, "invalid_request")
    if isinstance(error, TunewellError):
        status = _STATUS_BY_CODE.get(error.code, HTTPStatus.UNPROCESSABLE_CONTENT)
        return build_error_response(status, str(error), error.code)
    _logger.error("A %s request failed.", request.method, exc_info=error)
    return build_error_response(HTTPStatus.INTERNAL_SERVER_ERROR, format_error(error), get_error_code(error))
