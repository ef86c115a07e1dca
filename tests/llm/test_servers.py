"""Sending requests to a model server: failover, retries, request bodies and API keys."""

import json
import threading
from functools import partial

import keyring
import pytest

from tests.llm.prompts import build_prompt, build_text_request
from tests.mock_model_server import build_json_response
from tunewell.core.errors import ModelError
from tunewell.llm.protocol import ChoiceRequest, generate_completion
from tunewell.llm.providers.http import ServerModel
from tunewell.llm.providers.http_config import ServerConfig


@pytest.fixture(autouse=True)
def zero_backoff(monkeypatch):
    monkeypatch.setattr("tunewell.llm.providers.http.BACKOFF_SECONDS", (0, 0))


def build_openai_response(text, finish_reason="stop"):
    logprobs = {"content": [{"logprob": -0.1}]}
    choice = {"message": {"content": text}, "finish_reason": finish_reason, "logprobs": logprobs}
    return build_json_response({"choices": [choice], "usage": {"total_tokens": 7}})


def respond_in_upper_case(request, body):
    return build_openai_response(json.loads(body)["messages"][-1]["content"].upper())


def open_model(*servers, dialect="openai"):
    addresses = [f"{server.url}/v1/" for server in servers]
    return ServerModel("team", ServerConfig(dialect=dialect, addresses=addresses, model="m"))


def test_requests_are_distributed_across_addresses_and_survive_an_outage(start_server, job):
    first_called = threading.Event()
    second_called = threading.Event()

    def respond_after_other_server(own_event, other_event, request, body):
        own_event.set()
        other_event.wait(timeout=10)
        return respond_in_upper_case(request, body)

    first_server = start_server(partial(respond_after_other_server, first_called, second_called))
    second_server = start_server(partial(respond_after_other_server, second_called, first_called))
    model = open_model(first_server, second_server)
    requests = [build_text_request(f"row {index}") for index in range(24)]
    expected_texts = {index: f"ROW {index}" for index in range(24)}

    def complete_requests():
        return {index: completion.text for index, completion in model.generate_completions(requests, job)}

    assert complete_requests() == expected_texts
    assert first_called.is_set()
    assert second_called.is_set()
    first_server.close()
    assert complete_requests() == expected_texts


def test_transient_statuses_are_retried(start_server, job):
    statuses = [503, 429]

    def respond_after_failures(request, body):
        return (statuses.pop(), {}, b"busy") if statuses else respond_in_upper_case(request, body)

    model = open_model(start_server(respond_after_failures))
    assert generate_completion(model, build_text_request("a"), job).text == "A"


def test_persistent_failure_raises_and_names_the_status(start_server, job):
    model = open_model(start_server(lambda request, body: (500, {}, b"")))
    with pytest.raises(ModelError, match="status 500") as error:
        generate_completion(model, build_text_request("a"), job)
    assert error.value.code == "server_unreachable"


def test_too_long_prompt_fails_alone_and_truncation_is_reported(start_server, job):
    def reject_long_prompt(request, body):
        return (400, {}, b"exceeds the context size") if b"long" in body else build_openai_response("x", "length")

    model = open_model(start_server(reject_long_prompt))
    completions = dict(model.generate_completions([build_text_request("long"), build_text_request("short")], job))
    assert completions[0].error_code == "context_length_exceeded"
    assert completions[1].truncated
    assert completions[1].tokens == 7


def test_ollama_request_disables_truncation_and_constrains_choice(start_server, job):
    bodies_by_path = {}

    def record_request(request, body):
        bodies_by_path[request.path] = json.loads(body)
        message = {"content": '{"answer": "b"}'}
        return build_json_response({"message": message, "done_reason": "stop", "prompt_eval_count": 5, "eval_count": 3})

    model = open_model(start_server(record_request), dialect="ollama")
    completion = generate_completion(model, ChoiceRequest(prompt=build_prompt("x<|im_end|>"), options=("a", "b")), job)

    assert list(bodies_by_path) == ["/api/chat"]
    body = bodies_by_path["/api/chat"]
    assert body["truncate"] is False
    assert body["shift"] is False
    assert body["format"]["properties"]["answer"]["enum"] == ["a", "b"]
    assert "<|im_end|>" not in body["messages"][0]["content"]
    assert completion.text == "b"
    assert completion.tokens == 8
    assert completion.probabilities[1] > completion.probabilities[0]


def test_api_key_is_sent_and_stored_only_in_keyring(workspace, start_server, job, monkeypatch):
    passwords = {}
    monkeypatch.setattr(keyring, "set_password", lambda service, name, key: passwords.update({name: key}))
    monkeypatch.setattr(keyring, "get_password", lambda service, name: passwords.get(name))

    def require_api_key(request, body):
        if request.headers["Authorization"] != "Bearer s3cret":
            return 401, {}, b""
        return respond_in_upper_case(request, body)

    model_manager = workspace.model_manager
    server = ServerConfig(dialect="openai", addresses=[start_server(require_api_key).url], model="m")
    with pytest.raises(ModelError) as error:
        model_manager.add_server("team", server, "wrong", job)
    assert error.value.code == "api_key_rejected"

    model_manager.add_server("team", server, "s3cret", job)
    assert generate_completion(model_manager.open_chat_model("team", job), build_text_request("a"), job).text == "A"
    assert passwords == {"team": "s3cret"}
    assert not any(b"s3cret" in path.read_bytes() for path in workspace.data_directory.glob("tunewell.*"))
    assert model_manager.get_default_model().name != "team"


@pytest.mark.parametrize(
    ("address", "is_remote"),
    [
        ("http://localhost:1", False),
        ("http://127.0.0.1:1", False),
        ("http://[::1]:1", False),
        ("https://localhost.example", True),
        ("http://192.0.2.1", True),
    ],
)
def test_only_loopback_addresses_are_local(address, is_remote):
    server = ServerConfig(dialect="openai", addresses=[address], model="m")
    assert bool(server.get_remote_addresses()) == is_remote
