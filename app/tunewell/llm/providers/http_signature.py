"""Recognizing a server's model by its completions of fixed probe prompts."""

import math

from pydantic import Field

from tunewell.core.errors import ModelError
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.llm.protocol import GenerateRequest, LanguageModel, Message

_PROBE_TEXTS = (
    "Invent a name for a lighthouse. Reply with the name only.",
    "Continue with a few words: The old violin was",
    "List three unrelated nouns, and nothing else.",
)
_PROBE_MAX_TOKENS = 8
# Batching on the server perturbs log-probabilities, and can flip a near tie in one probe.
_LOG_CONFIDENCE_TOLERANCE = 0.1
_MAX_DIFFERING_PROBES = 1


class _ProbeResult(FrozenModel):
    text: str
    confidence: float | None

    def is_close_to(self, other: _ProbeResult) -> bool:
        if self.text != other.text:
            return False
        if not self.confidence or not other.confidence:
            return True
        return abs(math.log(self.confidence / other.confidence)) <= _LOG_CONFIDENCE_TOLERANCE


class ModelSignature(FrozenModel):
    """A model's completions of the probe prompts."""

    results: tuple[_ProbeResult, ...] = Field(alias="replies")

    def is_close_to(self, other: ModelSignature) -> bool:
        """Return whether the differences from `other` are small enough to be numerical noise."""
        pairs = zip(self.results, other.results, strict=True)
        differing_count = sum(not first.is_close_to(second) for first, second in pairs)
        return differing_count <= _MAX_DIFFERING_PROBES


def measure_signature(model: LanguageModel, server_name: str, job: Job) -> ModelSignature:
    """Send the probe prompts to `model`. Raises `ModelError` if one of them fails."""
    requests = [
        GenerateRequest(prompt=(Message(role="user", text=text),), max_tokens=_PROBE_MAX_TOKENS)
        for text in _PROBE_TEXTS
    ]
    completions = dict(model.generate_completions(requests, job))
    results = []
    for _, completion in sorted(completions.items()):
        if completion.error:
            raise ModelError(
                f"The model behind the server {server_name} could not be identified. {completion.error}",
                code="server_probe_failed",
                name=server_name,
            )
        results.append(_ProbeResult(text=completion.text, confidence=completion.confidence))
    return ModelSignature(results=tuple(results))
