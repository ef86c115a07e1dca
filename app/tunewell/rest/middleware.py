"""The checks that every request passes before it reaches a route."""

import re
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tunewell.rest.errors import RestError, build_error_response

MAX_BODY_BYTES = 10_000_000

# Any port is allowed, because the local end of an SSH tunnel may use another one.
_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)


class RequestGuardMiddleware:
    """Rejects requests from web pages, requests for other hosts, and bodies over `MAX_BODY_BYTES`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        rejection = None if scope["type"] == "lifespan" else _check_headers(Headers(scope=scope))
        if rejection is not None:
            await rejection(scope, receive, send)
        else:
            await self._app(scope, _limit_body_size(receive), send)


def _check_headers(headers: Headers) -> Response | None:
    """Return the response that rejects the request, or None if it is allowed."""
    # A web page can point its own domain at 127.0.0.1 (DNS rebinding), but then sends that domain as the host.
    hosts = headers.getlist("host")
    if len(hosts) != 1 or not _LOOPBACK_HOST.fullmatch(hosts[0]):
        message = "Tunewell answers only at localhost or 127.0.0.1."
        return build_error_response(HTTPStatus.FORBIDDEN, message, "host_not_allowed")
    # Tunewell serves no page, so no origin is allowed. A page's images and links send only Sec-Fetch-Site.
    if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
        return build_error_response(HTTPStatus.FORBIDDEN, "Tunewell does not answer web pages.", "origin_not_allowed")
    return None


def _limit_body_size(receive: Receive) -> Receive:
    received_byte_count = 0

    async def receive_message() -> Message:
        nonlocal received_byte_count
        message = await receive()
        received_byte_count += len(message.get("body", b""))
        if received_byte_count > MAX_BODY_BYTES:
            raise RestError(
                HTTPStatus.CONTENT_TOO_LARGE,
                f"The body must be at most {MAX_BODY_BYTES:,} bytes.",
                code="body_too_large",
            )
        return message

    return receive_message
