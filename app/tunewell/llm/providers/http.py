"""A language model on an HTTP server, with concurrent requests, failover between addresses, and retries."""

import logging
import math
import queue
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus

lazy import httpx2

from tunewell.core.digest import compute_digest
from tunewell.core.errors import ModelError
from tunewell.core.formatting import format_list, truncate_text
from tunewell.core.jobs import POLL_SECONDS, Job
from tunewell.llm.protocol import Completion, CompletionRequest
from tunewell.llm.providers.http_config import ServerConfig
from tunewell.llm.providers.http_metadata import MetadataUnavailableError
from tunewell.llm.providers.http_requests import THINKING_CONTROLS, ThinkingControl, build_request
lazy from tunewell.llm.providers.http_responses import parse_response

logger = logging.getLogger(__name__)

BACKOFF_SECONDS = (0.5, 1, 2, 4, 8)
"""The delay before each retry of all addresses."""
FAILED_ADDRESS_SECONDS = 30
"""How long an address that failed is avoided."""

_TIMEOUT_SECONDS = 600
_CONNECT_TIMEOUT_SECONDS = 5
_MAX_QUOTED_CHARACTERS = 200
"""The length to which a response body is truncated in an error message."""
_TRANSIENT_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_REJECTION_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.CONTENT_TOO_LARGE, HTTPStatus.UNPROCESSABLE_CONTENT)
_AUTHENTICATION_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
# Servers have no common error code for these two causes, so their response bodies are searched.
_CONTEXT_LENGTH_PATTERN = re.compile(
    r"context[ _](size|length|window)|(prompt|input) is too (long|large)|maximum model length", re.IGNORECASE
)
_THINKING_PARAMETER_PATTERN = re.compile(r"reasoning|effort|think|chat_template", re.IGNORECASE)

type AddressVerifier = Callable[[httpx2.Client, str], None]
type _HttpClient = httpx2.Client
"""A dataclass evaluates its annotations, which would load httpx2 at import time. An alias is evaluated lazily."""


def create_client(api_key: str) -> httpx2.Client:
    """Create a client that uses no proxy and follows no redirect: either could send rows to an unapproved host."""
    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    timeout = httpx2.Timeout(_TIMEOUT_SECONDS, connect=_CONNECT_TIMEOUT_SECONDS)
    return httpx2.Client(headers=headers, timeout=timeout, trust_env=False, follow_redirects=False)


@dataclass
class ThinkingState:
    """What is known about disabling reasoning on one server. Models that are opened later share it."""

    control_index: int = 0
    """The index in `THINKING_CONTROLS` of the first control that the server has not been seen to reject or ignore."""


@dataclass
class _RequestQueue:
    """The state that the threads of one `generate_completions` call share."""

    pending: Iterator[tuple[int, CompletionRequest]]
    thread_count: int
    results: queue.SimpleQueue[tuple[int, Completion] | Exception] = field(default_factory=queue.SimpleQueue)
    abandoned: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class _Connection:
    """The state of one request thread."""

    client: _HttpClient
    addresses: tuple[str, ...]
    """All the server's addresses, starting with the one that this thread prefers."""
    abandoned: threading.Event


class _ThinkingControlRejectedError(Exception):
    """The server rejected a request because of its thinking parameters. The message is the response body."""


class ServerModel:
    """A `LanguageModel` that sends each request to one of the addresses of `server`.

    Args:
        verify_address: Called before each HTTP request. It must raise if the request must not be sent.
    """

    def __init__(
        self,
        name: str,
        server: ServerConfig,
        api_key: str = "",
        verify_address: AddressVerifier = lambda client, address: None,
        thinking_state: ThinkingState | None = None,
    ) -> None:
        self.digest = compute_digest(server.registration_id, server.dialect, server.addresses, server.model)
        self._name = name
        self._server = server
        self._api_key = api_key
        self._verify_address = verify_address
        self._thinking_state = thinking_state or ThinkingState()
        self._failed_at = dict.fromkeys(server.addresses, -math.inf)

    def generate_completions(
        self, requests: Sequence[CompletionRequest], job: Job
    ) -> Generator[tuple[int, Completion]]:
        """Yield completions as they arrive. Raises `ModelError` if the server cannot be used at all."""
        address_count = len(self._server.addresses)
        thread_count = min(self._server.concurrency * address_count, len(requests))
        request_queue = _RequestQueue(enumerate(requests), thread_count)
        # A blocking socket call cannot be interrupted, so cancellation does not join these threads.
        for thread_index in range(thread_count):
            arguments = (request_queue, thread_index % address_count)
            threading.Thread(target=self._process_queue, args=arguments, daemon=True).start()
        try:
            for _ in requests:
                index, completion = _wait_for_result(request_queue, job)
                job.record_tokens(self._name, completion.tokens)
                yield index, completion
        finally:
            request_queue.abandoned.set()

    def _process_queue(self, request_queue: _RequestQueue, address_index: int) -> None:
        """Complete pending requests until none is left, preferring the address at `address_index`."""
        addresses = self._server.addresses[address_index:] + self._server.addresses[:address_index]
        with create_client(self._api_key) as client:
            connection = _Connection(client, addresses, request_queue.abandoned)
            try:
                for index, request in request_queue.pending:
                    if request_queue.abandoned.is_set():
                        return
                    started_at = time.perf_counter()
                    completion = self._complete_request(connection, request)
                    # Requests overlap, so each is charged its share of the wall time.
                    seconds = (time.perf_counter() - started_at) / request_queue.thread_count
                    request_queue.results.put((index, completion.copy_with(seconds=seconds)))
            except Exception as error:  # noqa: BLE001 - re-raised on the caller's thread
                request_queue.results.put(error)

    def _complete_request(self, connection: _Connection, request: CompletionRequest) -> Completion:
        """Try each thinking control until one yields an answer. Later requests start from that control."""
        controls = THINKING_CONTROLS[self._server.dialect]
        token_count = 0
        for control_index in range(self._thinking_state.control_index, len(controls)):
            try:
                completion = self._send_request(connection, request, controls[control_index])
            except _ThinkingControlRejectedError as error:
                logger.info("Server %s rejected thinking control %d", self._name, control_index)
                completion = _build_rejection(str(error))
                continue
            token_count += completion.tokens
            if completion.error is None:
                self._thinking_state.control_index = control_index
            if completion.error_code != "reasoning_without_answer":
                break
        return completion.copy_with(tokens=token_count)

    def _send_request(
        self, connection: _Connection, request: CompletionRequest, thinking: ThinkingControl
    ) -> Completion:
        """Try each address in turn, and then all of them again after each delay in `BACKOFF_SECONDS`."""
        http_request = build_request(self._server.dialect, self._server.model, request, thinking)
        last_failure = ""
        for delay_seconds in (0, *BACKOFF_SECONDS):
            if connection.abandoned.wait(delay_seconds):
                break
            for address in sorted(connection.addresses, key=self._has_failed_recently):
                try:
                    self._verify_address(connection.client, address)
                    response = connection.client.post(address + http_request.path, json=http_request.body)
                except (httpx2.TransportError, MetadataUnavailableError) as error:
                    logger.warning("Request to server %s failed: %s", self._name, type(error).__name__)
                    last_failure = str(error) or type(error).__name__
                else:
                    if not _is_transient_failure(response):
                        return self._read_response(response, request, thinking)
                    logger.warning("Request to server %s failed: status %d", self._name, response.status_code)
                    last_failure = f"status {response.status_code}: {_quote_body(response)}"
                self._failed_at[address] = time.monotonic()
        raise ModelError(
            f"The server {self._name} does not answer at {format_list(self._server.addresses, 'or')} ({last_failure}). "
            "Finished answers are kept.",
            code="server_unreachable",
            name=self._name,
        )

    def _has_failed_recently(self, address: str) -> bool:
        return time.monotonic() - self._failed_at[address] < FAILED_ADDRESS_SECONDS

    def _read_response(
        self, response: httpx2.Response, request: CompletionRequest, thinking: ThinkingControl
    ) -> Completion:
        """Return a completion, which has an `error` if only this request failed. Raise if every request would fail."""
        if response.status_code in _REJECTION_STATUSES:
            return _read_rejection(response, thinking)
        if not response.is_success:
            raise self._build_status_error(response)
        try:
            return parse_response(self._server.dialect, request, response.json(), thinking)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(
                f"{response.url} did not answer as a model server of that kind does.",
                code="server_response_invalid",
                name=self._name,
                dialect=self._server.dialect,
            ) from error

    def _build_status_error(self, response: httpx2.Response) -> ModelError:
        remedy = f"Check its address, model name and key. It said: {_quote_body(response)}"
        if response.status_code in _AUTHENTICATION_STATUSES:
            return ModelError(
                f"The server {self._name} refused the key. {remedy}", code="api_key_rejected", name=self._name
            )
        return ModelError(
            f"The server {self._name} answered with status {response.status_code}. {remedy}",
            code="server_status_unexpected",
            name=self._name,
            status=response.status_code,
        )


def _wait_for_result(request_queue: _RequestQueue, job: Job) -> tuple[int, Completion]:
    """Return the next finished request, or re-raise the exception of a request thread."""
    while True:
        job.raise_if_cancelled()
        try:
            result = request_queue.results.get(timeout=POLL_SECONDS)
        except queue.Empty:
            continue
        if isinstance(result, Exception):
            raise result
        return result


def _is_transient_failure(response: httpx2.Response) -> bool:
    return response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR or response.status_code in _TRANSIENT_STATUSES


def _quote_body(response: httpx2.Response) -> str:
    return truncate_text(response.text, _MAX_QUOTED_CHARACTERS)


def _read_rejection(response: httpx2.Response, thinking: ThinkingControl) -> Completion:
    quoted_body = _quote_body(response)
    if response.status_code == HTTPStatus.CONTENT_TOO_LARGE or _CONTEXT_LENGTH_PATTERN.search(response.text):
        message = f"The text is too long for the model: {quoted_body}"
        return Completion(error=message, error_code="context_length_exceeded")
    if thinking.parameters and _THINKING_PARAMETER_PATTERN.search(response.text):
        raise _ThinkingControlRejectedError(quoted_body)
    return _build_rejection(quoted_body)


def _build_rejection(quoted_body: str) -> Completion:
    return Completion(error=f"The server refused this row: {quoted_body}", is_retryable=True)
