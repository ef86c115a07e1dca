"""Computing the confidence of a server's completion from its tokens' log-probabilities."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from tunewell.parsing.reasoning import THINK_END

# `string` excludes the opening quote and includes the closing one. `colon` matches only after a key.
_JSON_SCALAR = re.compile(rb'"(?P<string>(?:[^"\\]|\\.)*")(?P<colon>\s*:)?|(?P<other>[-+.\w]+)', re.DOTALL)


class GeneratedToken(NamedTuple):
    content: bytes
    log_probability: float


def compute_confidence(tokens: Sequence[GeneratedToken], answer: str, *, is_constrained: bool) -> float | None:
    """Return the joint probability of a constrained answer's values, or else the geometric mean over its tokens.

    Reasoning, JSON keys and punctuation are excluded, because they say nothing about the answer. The result is None
    if no token is left.
    """
    generated = b"".join(token.content for token in tokens)
    spans = [_find_answer_span(generated, answer.encode())]
    if is_constrained and answer.startswith(("{", "[", "```")):
        spans = _find_json_value_spans(generated, *spans[0])

    log_probabilities = []
    token_start = 0
    for token in tokens:
        token_end = token_start + len(token.content)
        if any(token_end > span_start and token_start < span_end for span_start, span_end in spans):
            log_probabilities.append(min(token.log_probability, 0))
        token_start = token_end
    if not log_probabilities:
        return None
    total = sum(log_probabilities)
    return math.exp(total if is_constrained else total / len(log_probabilities))


def _find_answer_span(generated: bytes, answer: bytes) -> tuple[int, int]:
    """Return the byte offsets of the last occurrence of `answer`, or else of everything after the reasoning."""
    start = generated.rfind(answer)
    if start >= 0:
        return start, start + len(answer)
    after_reasoning = generated.rpartition(THINK_END.encode())[2]
    return len(generated) - len(after_reasoning), len(generated)


def _find_json_value_spans(generated: bytes, start: int, end: int) -> list[tuple[int, int]]:
    values = [match for match in _JSON_SCALAR.finditer(generated, start, end) if not match["colon"]]
    return [match.span("string" if match["string"] else "other") for match in values]
