"""The requests that a language model accepts, and the completion that it returns for each.

Cache keys are digests of the serialized requests. Changing a request's keys or defaults invalidates every cache.
"""

from typing import Annotated, Literal

from pydantic import Field

from tunewell.core.model import FrozenModel

TEMPERATURE = 0.7
"""The sampling temperature of every request that has a `seed`."""

CompletionErrorCode = Literal["context_length_exceeded", "reasoning_without_answer"]


class Message(FrozenModel):
    """One turn of a chat prompt."""

    role: Literal["system", "user", "assistant"]
    text: str


class GenerateRequest(FrozenModel):
    """A request for free text. Decoding is greedy, unless `seed` is set."""

    kind: Literal["write"] = "write"
    prompt: tuple[Message, ...]
    max_tokens: int = Field(gt=0)
    seed: int | None = None
    prefill: str = Field(alias="start", default="")
    """The text that the completion starts with. The model continues it, and `Completion.text` includes it."""
    json_schema: str | None = None


class ChoiceRequest(FrozenModel):
    """A request for exactly one of `options`. Decoding is greedy, unless `seed` is set."""

    kind: Literal["choose"] = "choose"
    prompt: tuple[Message, ...]
    options: tuple[str, ...] = Field(min_length=1)
    seed: int | None = None
    scoring_prefix: str | None = Field(alias="weigh_after", default=None)
    """If set, a provider that supports it scores each whole option after this prefix. See `log_probabilities`."""


CompletionRequest = Annotated[GenerateRequest | ChoiceRequest, Field(discriminator="kind")]


class Completion(FrozenModel):
    """The result of one request. A failed request has an `error`, and does not affect the rest of its batch."""

    text: str = ""
    confidence: float | None = None
    """The probability of the chosen option, or the geometric mean of the generated tokens' probabilities.

    For a server's schema-constrained completion, it is the joint probability of the JSON values.
    """
    probabilities: tuple[float, ...] = ()
    """One per option. Options on a trie branch that was not decoded share the branch's probability equally."""
    log_probabilities: tuple[float, ...] = Field(alias="log_chances", default=())
    """The log-likelihood of each option, if the request had a `scoring_prefix`."""
    truncated: bool = Field(alias="cut_off", default=False)
    error: str | None = None
    error_code: CompletionErrorCode | None = Field(default=None, exclude_if=lambda code: code is None)
    """The cause of `error`, for the causes that callers handle specially."""
    is_retryable: bool = False
    """Whether the cause of `error` is outside the row (quota, outage, crash), so that a retry may succeed."""
    tokens: int = 0
    """The number of tokens computed. A prefix that several prompts share is charged to the first of them."""
    seconds: float = 0.0
