"""Building the HTTP request of each server dialect."""

import json
import re
from typing import Any, NamedTuple

from tunewell.llm.protocol import TEMPERATURE, CompletionRequest
from tunewell.llm.providers.http_config import Dialect

type JsonObject = dict[str, Any]

# A server tokenizes the text of a control token as that token. A zero-width space inside the text prevents that.
_CONTROL_TOKEN_START = re.compile(r"(<(?=[|｜]|/?(?:s|think|start_of_turn|end_of_turn)>)|\[(?=/?INST\]))")  # noqa: RUF001
_ZERO_WIDTH_SPACE = "\u200b"

_REASONING_TOKEN_ALLOWANCE = 2048
_CHOICE_JSON_TOKEN_ALLOWANCE = 24
"""Tokens for the JSON object around the chosen option."""
_PREFILL_CHARACTERS_PER_TOKEN = 2


class ThinkingControl(NamedTuple):
    """Request parameters that disable reasoning or, failing that, allow extra tokens for it."""

    parameters: JsonObject
    extra_tokens: int = 0


# Tried in order. Older llama-server builds ignore `reasoning_effort`. vLLM rejects `chat_template_kwargs` for Mistral
# tokenizers, and an effort of "none" for gpt-oss, which always reasons.
THINKING_CONTROLS: dict[Dialect, tuple[ThinkingControl, ...]] = {
    "openai": (
        ThinkingControl({"reasoning_effort": "none"}),
        ThinkingControl({"chat_template_kwargs": {"enable_thinking": False}}),
        ThinkingControl({}),
        ThinkingControl({"reasoning_effort": "low"}, _REASONING_TOKEN_ALLOWANCE),
        ThinkingControl({}, _REASONING_TOKEN_ALLOWANCE),
    ),
    "ollama": (
        ThinkingControl({"think": False}),
        ThinkingControl({"think": "low"}, _REASONING_TOKEN_ALLOWANCE),
        ThinkingControl({}, _REASONING_TOKEN_ALLOWANCE),
    ),
}


class HttpRequest(NamedTuple):
    path: str
    body: JsonObject


class _OutputConstraints(NamedTuple):
    instruction: str
    """Appended to the last message."""
    schema: JsonObject
    """Empty for unconstrained text."""
    max_tokens: int


def build_request(
    dialect: Dialect, model_name: str, request: CompletionRequest, thinking: ThinkingControl
) -> HttpRequest:
    """Return the path and the JSON body of the POST request that asks `model_name` to complete `request`."""
    constraints = _build_output_constraints(request)
    messages = [{"role": message.role, "content": _escape_control_tokens(message.text)} for message in request.prompt]
    messages[-1]["content"] += constraints.instruction
    max_tokens = constraints.max_tokens + thinking.extra_tokens
    sampling = {"temperature": 0} if request.seed is None else {"temperature": TEMPERATURE, "seed": request.seed}
    body = {"model": model_name, "messages": messages, "stream": False, "logprobs": True} | thinking.parameters

    if dialect == "ollama":
        # By default, Ollama silently drops the start of a long prompt.
        body |= {"truncate": False, "shift": False}
        if constraints.schema:
            body["format"] = constraints.schema
        body["options"] = sampling | {"num_predict": max_tokens}
        return HttpRequest("/api/chat", body)

    body |= sampling
    body["max_tokens"] = max_tokens
    if constraints.schema:
        json_schema = {"name": "reply", "schema": constraints.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": json_schema}
    return HttpRequest("/v1/chat/completions", body)


def _build_output_constraints(request: CompletionRequest) -> _OutputConstraints:
    if request.kind == "choose":
        properties = {"answer": {"type": "string", "enum": list(request.options)}}
        return _OutputConstraints(
            instruction='\n\nReply in JSON, as {"answer": "..."}.',
            schema={"type": "object", "properties": properties, "required": ["answer"], "additionalProperties": False},
            max_tokens=_CHOICE_JSON_TOKEN_ALLOWANCE + max(map(len, request.options)),
        )
    # Not every server supports a prefilled assistant message, so the model is instructed to write the prefill itself.
    return _OutputConstraints(
        instruction=f"\n\nBegin your reply with exactly this:\n{request.prefill}" if request.prefill else "",
        schema=json.loads(request.json_schema or "{}"),
        max_tokens=request.max_tokens + len(request.prefill) // _PREFILL_CHARACTERS_PER_TOKEN,
    )


def _escape_control_tokens(text: str) -> str:
    return _CONTROL_TOKEN_START.sub(rf"\1{_ZERO_WIDTH_SPACE}", text)
