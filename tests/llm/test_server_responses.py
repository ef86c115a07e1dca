"""Reasoning, confidence and failures in a server's responses."""

import json
import math

import pytest

from tests.llm.prompts import build_prompt, build_text_request
from tests.mock_model_server import MockModelServer
from tunewell.core.errors import ModelError
from tunewell.llm.cache import CachedModel
from tunewell.llm.protocol import ChoiceRequest, generate_completion
from tunewell.llm.providers.http import ServerModel
from tunewell.llm.providers.http_config import ServerConfig

CHOICE_REQUEST = ChoiceRequest(prompt=build_prompt("the row"), options=("north", "south", "east"))
ANSWER = '{"answer": "south"}'
ONLY_REASONING = {"content": "", "reasoning": "Let me see", "finish_reason": "length"}
REASONING_TOKEN_COUNT = 500


@pytest.fixture
def mock_server():
    return MockModelServer()


@pytest.fixture
def configure_server(start_server, mock_server):
    """A function that sets `mock_server.complete_chat`, and returns the config of a server that uses it."""

    def configure_server(complete_chat, dialect="openai"):
        mock_server.complete_chat = complete_chat
        return ServerConfig(dialect=dialect, addresses=[start_server(mock_server).url], model="m")

    return configure_server


@pytest.fixture
def get_completion(configure_server, job):
    """A function that returns the completion for a fixed result of `complete_chat`."""

    def get_completion(result, request=CHOICE_REQUEST, dialect="openai"):
        return generate_completion(ServerModel("team", configure_server(lambda body: result, dialect)), request, job)

    return get_completion


def complete_like_ollama_v1(body):
    return ANSWER if body.get("reasoning_effort") == "none" else ONLY_REASONING


def complete_like_vllm_mistral(body):
    return (400, "chat_template is not supported for Mistral tokenizers.") if "chat_template_kwargs" in body else ANSWER


def complete_like_older_llama_server(body):
    return ANSWER if body.get("chat_template_kwargs") == {"enable_thinking": False} else ONLY_REASONING


def complete_like_vllm_gpt_oss(body):
    if body.get("reasoning_effort") == "none":
        return 400, "Harmony does not support reasoning_effort='none'"
    if body["max_tokens"] > REASONING_TOKEN_COUNT:
        return {"content": ANSWER, "reasoning": "Let me see"}
    return ONLY_REASONING


def complete_like_ollama_gpt_oss(body):
    if body["options"]["num_predict"] > REASONING_TOKEN_COUNT:
        return ANSWER
    return {"thinking": "Let", "finish_reason": "length"}


def complete_with_inline_reasoning(body):
    if body["max_tokens"] > REASONING_TOKEN_COUNT:
        return f"not north. So south.</think>{ANSWER}"
    return {"content": "<think>not north", "finish_reason": "length"}


@pytest.mark.parametrize(
    ("complete_chat", "dialect"),
    [
        (complete_like_ollama_v1, "openai"),
        (complete_like_vllm_mistral, "openai"),
        (complete_like_older_llama_server, "openai"),
        (complete_like_vllm_gpt_oss, "openai"),
        (complete_like_ollama_gpt_oss, "ollama"),
        (complete_with_inline_reasoning, "openai"),
    ],
)
def test_working_thinking_control_is_found_and_reused(configure_server, mock_server, job, complete_chat, dialect):
    model = ServerModel("team", configure_server(complete_chat, dialect))
    assert generate_completion(model, CHOICE_REQUEST, job).text == "south"
    mock_server.chat_bodies.clear()
    assert generate_completion(model, CHOICE_REQUEST, job).text == "south"
    assert len(mock_server.chat_bodies) == 1


def test_reasoning_without_answer_is_retryable_and_not_cached(workspace, configure_server, mock_server, job):
    model = CachedModel(ServerModel("team", configure_server(lambda body: ONLY_REASONING)), workspace.database, "owner")
    completion = generate_completion(model, CHOICE_REQUEST, job)
    assert completion.error_code == "reasoning_without_answer"
    assert completion.is_retryable
    mock_server.complete_chat = lambda body: ANSWER
    assert generate_completion(model, CHOICE_REQUEST, job).text == "south"


@pytest.mark.parametrize(
    ("message", "expected_code"), [(ONLY_REASONING, "smoke_test_failed"), ("", "smoke_test_blank")]
)
def test_server_that_fails_smoke_test_is_not_added(model_manager, configure_server, job, message, expected_code):
    with pytest.raises(ModelError) as error:
        model_manager.add_server("team", configure_server(lambda body: message), "", job)
    assert error.value.code == expected_code


def test_ollama_version_that_truncates_silently_is_not_added(model_manager, configure_server, mock_server, job):
    server = configure_server(lambda body: ANSWER, "ollama")
    mock_server.metadata["/api/version"] = {"version": "0.9.6"}
    with pytest.raises(ModelError) as error:
        model_manager.add_server("team", server, "", job)
    assert error.value.code == "ollama_version_unsupported"

    mock_server.metadata["/api/version"] = {"version": "0.12.6"}
    assert model_manager.add_server("team", server, "", job).name == "team"


@pytest.mark.parametrize("dialect", ["openai", "ollama"])
def test_choice_confidence_is_probability_of_its_value(get_completion, dialect):
    reasoning_tokens = [('"south"?', -3), ("</think>", -1)]
    key_tokens = [('{"', -0.7), ("answer", 0), ('":', 0), (' "', -0.2)]
    value_tokens = [("so", math.log(0.625)), ("uth", math.log(0.8)), ('"}', 0)]
    tokens = [*reasoning_tokens, *key_tokens, *value_tokens, ("<|im_end|>", -1)]
    completion = get_completion({"content": ANSWER, "tokens": tokens}, dialect=dialect)
    assert completion.confidence == pytest.approx(0.5)
    assert completion.probabilities == pytest.approx((0.25, 0.5, 0.25))


def test_chosen_option_has_largest_probability_despite_low_confidence(get_completion):
    tokens = [('{"answer": "', 0), ("south", math.log(0.2)), ('"}', 0)]
    completion = get_completion({"content": ANSWER, "tokens": tokens})
    north, south, east = completion.probabilities
    assert completion.confidence == pytest.approx(0.2)
    assert south > max(north, east)


def test_json_confidence_covers_values_and_not_keys(get_completion):
    log_half = math.log(0.5)
    first_field = [('{"', 0), ('a\\"', -2), ('": "', 0), ("é", log_half)]
    second_field = [('", "', 0), ("b", -2), ('": ', 0), ('""', log_half), ("}", 0)]
    tokens = first_field + second_field
    request = build_text_request("the row", max_tokens=20, json_schema=json.dumps({"type": "object"}))
    completion = get_completion({"content": "".join(text for text, _ in tokens), "tokens": tokens}, request)
    assert completion.confidence == pytest.approx(0.25)


@pytest.mark.parametrize(
    "result",
    [
        (400, "Your credit balance is too low"),
        (400, "context canceled"),
        (422, ""),
        {"content": "{", "finish_reason": "abort"},
    ],
)
def test_failure_unrelated_to_length_is_retryable(get_completion, result):
    completion = get_completion(result)
    assert completion.error
    assert completion.error_code is None
    assert completion.is_retryable


@pytest.mark.parametrize(
    "result",
    [
        (400, "the input length exceeds the context length"),
        (400, "request (9000 tokens) exceeds the available context size"),
        (413, ""),
    ],
)
def test_too_long_prompt_is_not_retryable(get_completion, result):
    completion = get_completion(result)
    assert completion.error_code == "context_length_exceeded"
    assert not completion.is_retryable


def test_token_count_is_estimated_if_server_reports_no_usage(get_completion):
    assert 100 <= get_completion("yes", build_text_request("word " * 100)).tokens <= 200
