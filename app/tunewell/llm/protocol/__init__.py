"""Requests, completions, and the batch-first interfaces of language models and encoders."""

from tunewell.llm.protocol.completion import (
    TEMPERATURE,
    ChoiceRequest,
    Completion,
    CompletionErrorCode,
    CompletionRequest,
    GenerateRequest,
    Message,
)
from tunewell.llm.protocol.interfaces import Encoder, HiddenStateModel, LanguageModel, Vectors, generate_completion

__all__ = [
    "TEMPERATURE",
    "ChoiceRequest",
    "Completion",
    "CompletionErrorCode",
    "CompletionRequest",
    "Encoder",
    "GenerateRequest",
    "HiddenStateModel",
    "LanguageModel",
    "Message",
    "Vectors",
    "generate_completion",
]
