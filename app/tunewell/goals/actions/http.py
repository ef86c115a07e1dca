"""The action that sends an HTTP request."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field
lazy import httpx2

from tunewell.core.errors import AccessDeniedError, InvalidInputError, JobCancelledError, TunewellError
from tunewell.core.formatting import format_file_size
from tunewell.core.jobs import ProgressEvent
from tunewell.goals.actions.base import Action, ActionContext, Preview, Result, given
from tunewell.safety.approvals import Evidence

_TIMEOUT_SECONDS = 60
_MAX_RESPONSE_CHARACTERS = 10_000_000
_MAX_REDIRECT_COUNT = 5


class WebRequestError(TunewellError):
    """A step's HTTP request failed."""


class CallWeb(Action):
    """Sends one request and returns the response's text. It follows redirects only within the approved origin."""

    name = "call_web"
    title = "Call a web address"
    operation = "call_outside"
    metrics = ("status",)
    url: str = given("Address", "address")
    method: Literal["GET", "POST"] = Field(default="GET", title="Method")
    body: str = given("Send", "text", default="")

    def hosts(self) -> list[str]:
        return [self._parse_host()]

    def preview(self, context: ActionContext) -> Preview:
        evidence = [Evidence(title="The address", text=f"{self.method} {self.url.strip()}", exact=True)]
        if self.body:
            evidence.append(Evidence(title="What is sent", text=self.body, exact=True))
        return Preview(summary=f"Call {self._parse_host()}. This leaves your computer.", evidence=tuple(evidence))

    def perform(self, context: ActionContext) -> Result:
        context.job.report_event(ProgressEvent(message=f"Calling {self._parse_host()}"))
        future = Future[Result]()
        cancel_event = threading.Event()

        def resolve_future() -> None:
            try:
                future.set_result(self._fetch_result(cancel_event))
            except Exception as error:  # noqa: BLE001 - re-raised by `future.result`
                future.set_exception(error)

        # A blocking socket call cannot be interrupted, and cancellation and resource limits must not wait for one.
        threading.Thread(target=resolve_future, daemon=True).start()
        try:
            while not future.done():
                context.job.sleep_interruptibly()
        finally:
            cancel_event.set()
        return future.result()

    def _parse_host(self) -> str:
        """Return the host as the HTTP client parses it. A URL that `urlsplit` parses differently is rejected."""
        with suppress(httpx2.InvalidURL, ValueError):
            url = httpx2.URL(self.url.strip())
            if url.scheme in ("http", "https") and url.host == urlsplit(str(url)).hostname:
                return url.host
        raise InvalidInputError(
            f"“{self.url}” is not a web address. It must start with https:// or http://.",
            code="step_url_invalid",
            url=self.url,
        )

    def _fetch_result(self, cancel_event: threading.Event) -> Result:
        with httpx2.Client(timeout=_TIMEOUT_SECONDS) as client:
            request = client.build_request(self.method, self.url.strip(), content=self.body or None)
            host = request.url.host
            try:
                response = _send_within_origin(client, request, cancel_event)
                if response.is_error:
                    raise WebRequestError(
                        f"{host} answered with status {response.status_code}.",
                        code="web_status_error",
                        host=host,
                        status=response.status_code,
                    )
                text = _read_response_text(response, cancel_event)
            except httpx2.HTTPError as error:
                cause = str(error) or type(error).__name__
                raise WebRequestError(
                    f"{host} could not be reached ({cause}).", code="web_host_unreachable", host=host
                ) from error
        return Result(text=text, metrics={"status": response.status_code})


def _send_within_origin(
    client: httpx2.Client, request: httpx2.Request, cancel_event: threading.Event
) -> httpx2.Response:
    """Send `request`, following redirects to the same scheme, host and port. The response's body is not read."""
    approved_origin = (request.url.scheme, request.url.netloc)
    for _ in range(_MAX_REDIRECT_COUNT + 1):
        response = client.send(request, stream=True)
        if response.next_request is None or cancel_event.is_set():
            return response
        response.close()
        request = response.next_request
        if (request.url.scheme, request.url.netloc) != approved_origin:
            raise AccessDeniedError(
                f"The server redirected to {request.url}, which was not approved. It was not called.",
                code="web_redirect_not_approved",
                url=str(request.url),
            )
    raise WebRequestError("The server redirected too many times.", code="web_too_many_redirects")


def _read_response_text(response: httpx2.Response, cancel_event: threading.Event) -> str:
    chunks = []
    character_count = 0
    for chunk in response.iter_text():
        if cancel_event.is_set():
            raise JobCancelledError
        chunks.append(chunk)
        character_count += len(chunk)
        if character_count > _MAX_RESPONSE_CHARACTERS:
            raise WebRequestError(
                f"The reply is larger than {format_file_size(_MAX_RESPONSE_CHARACTERS)}.", code="web_response_too_large"
            )
    return "".join(chunks)
