"""Converting the HTTP response of each server dialect to a completion."""

import json
import math
from typing import NamedTuple

from tunewell.llm.protocol import Completion, CompletionRequest
from tunewell.llm.providers.http_confidence import GeneratedToken, compute_confidence
from tunewell.llm.providers.http_config import Dialect
from tunewell.llm.providers.http_requests import JsonObject, ThinkingControl
from tunewell.parsing.reasoning import strip_reasoning

_DEFAULT_CHOICE_PROBABILITY = 0.6
"""The probability of the chosen option when the server returns no log-probabilities."""
_TIE_MARGIN = 1e-6
_BYTES_PER_TOKEN = 3
"""For estimating usage. It overestimates the token count, so that a cost limit is reached early and not late."""
_REASONING_KEYS = ("thinking", "reasoning", "reasoning_content")
_ABORT_REASONS = ("abort", "error", "content_filter")


class _ParsedResponse(NamedTuple):
    """The parts of a response body, independent of the dialect."""

    message: JsonObject
    finish_reason: str | None
    token_count: int
    """0 if the server does not report usage."""
    logprob_entries: list[JsonObject]
    is_aborted: bool


def parse_response(
    dialect: Dialect, request: CompletionRequest, body: JsonObject, thinking: ThinkingControl
) -> Completion:
    """Return the completion in `body`, the response to `request` under the control `thinking`.

    A `body` that does not follow `dialect` raises `LookupError`, `TypeError`, `ValueError` or `AttributeError`.
    """
    response = _parse_ollama_body(body) if dialect == "ollama" else _parse_openai_body(body)
    content = (response.message.get("content") or "").strip()
    reasoning = "".join(response.message.get(key) or "" for key in _REASONING_KEYS)
    token_count = response.token_count
    if token_count <= 0:
        token_count = _estimate_token_count([*(message.text for message in request.prompt), reasoning, content])
    if response.is_aborted:
        return Completion(error="The server aborted the reply.", is_retryable=True, tokens=token_count)

    answer = strip_reasoning(content)
    has_reasoning = answer != content or bool(reasoning.strip())
    is_truncated = response.finish_reason == "length"
    # Some servers hide the reasoning, so a blank truncated completion counts as reasoning too.
    is_answer_missing = not answer and (has_reasoning or is_truncated)
    is_truncated_by_reasoning = has_reasoning and is_truncated and not thinking.extra_tokens
    if is_answer_missing or is_truncated_by_reasoning:
        return Completion(
            error="The model spent its reply on thinking and gave no answer. Use a model that can answer directly.",
            error_code="reasoning_without_answer",
            is_retryable=True,
            tokens=token_count,
        )

    is_constrained = request.kind == "choose" or bool(request.json_schema)
    confidence = compute_confidence(_parse_tokens(response.logprob_entries), answer, is_constrained=is_constrained)
    completion = Completion(text=answer, confidence=confidence, truncated=is_truncated, tokens=token_count)
    if request.kind == "choose":
        return _extract_choice(completion, request.options)
    return completion


def _parse_ollama_body(body: JsonObject) -> _ParsedResponse:
    return _ParsedResponse(
        message=body["message"],
        finish_reason=body.get("done_reason"),
        token_count=body.get("prompt_eval_count", 0) + body.get("eval_count", 0),
        logprob_entries=body.get("logprobs") or [],
        is_aborted=body.get("done") is False,
    )


def _parse_openai_body(body: JsonObject) -> _ParsedResponse:
    choice = body["choices"][0]
    usage = body.get("usage") or {}
    cached_token_count = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    return _ParsedResponse(
        message=choice["message"],
        finish_reason=choice.get("finish_reason"),
        token_count=usage.get("total_tokens", 0) - cached_token_count,
        logprob_entries=(choice.get("logprobs") or {}).get("content") or [],
        is_aborted=choice.get("finish_reason") in _ABORT_REASONS,
    )


def _parse_tokens(logprob_entries: list[JsonObject]) -> list[GeneratedToken]:
    tokens = []
    for entry in logprob_entries:
        if entry["logprob"] is not None:
            # `bytes` is preferred, because `token` cannot represent part of a character.
            content = bytes(entry.get("bytes") or ()) or entry.get("token", "").encode()
            tokens.append(GeneratedToken(content, entry["logprob"]))
    return tokens


def _estimate_token_count(texts: list[str]) -> int:
    return math.ceil(sum(len(text.encode()) for text in texts) / _BYTES_PER_TOKEN)


def _extract_choice(completion: Completion, options: tuple[str, ...]) -> Completion:
    """Replace the JSON text of `completion` with the option that it names.

    A server that ignores the schema returns plain text. That is left unchanged, for the caller to parse leniently.
    """
    try:
        chosen_option = json.loads(completion.text)["answer"]
    except ValueError, KeyError, TypeError:
        return completion
    if chosen_option not in options:
        return completion
    probabilities = _distribute_probability(options, chosen_option, completion.confidence)
    return completion.copy_with(text=chosen_option, probabilities=probabilities)


def _distribute_probability(
    options: tuple[str, ...], chosen_option: str, confidence: float | None
) -> tuple[float, ...]:
    """Return a probability per option. `chosen_option` has the largest, and the others share the remainder equally."""
    if len(options) == 1:
        return (1.0,)
    chosen_probability = _DEFAULT_CHOICE_PROBABILITY if confidence is None else confidence
    chosen_probability = max(chosen_probability, 1 / len(options) + _TIE_MARGIN)
    other_probability = (1 - chosen_probability) / (len(options) - 1)
    return tuple(chosen_probability if option == chosen_option else other_probability for option in options)
