"""The commands that the application sends to the worker process, and the messages that it gets back.

Each is one line of JSON.
"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from tunewell.core.model import FrozenModel
from tunewell.llm.protocol import ChoiceRequest, Completion, CompletionRequest


class CompleteCommand(FrozenModel):
    """Generate a completion for each of `requests`."""

    command_type: Literal["answer"] = Field(alias="order", default="answer")
    model_path: Path = Field(alias="model")
    requests: list[CompletionRequest] = Field(alias="calls")


class InspectCommand(FrozenModel):
    """Report the `ModelTraits` of a chat model."""

    command_type: Literal["inspect"] = Field(alias="order", default="inspect")
    model_path: Path = Field(alias="model")


class EmbedCommand(FrozenModel):
    """Compute an embedding for each of `texts`."""

    command_type: Literal["encode"] = Field(alias="order", default="encode")
    model_path: Path = Field(alias="model")
    texts: list[str]
    is_static: bool = Field(default=False, exclude_if=lambda is_static: not is_static)


class EmbedWordsCommand(FrozenModel):
    """Compute a contextual vector for each word of each of `word_lists`."""

    command_type: Literal["encode-words"] = Field(alias="order", default="encode-words")
    model_path: Path = Field(alias="model")
    word_lists: list[list[str]]


class ExtractStatesCommand(FrozenModel):
    """Compute a chat model's hidden state and option log-probabilities for each of `requests`."""

    command_type: Literal["states"] = Field(alias="order", default="states")
    model_path: Path = Field(alias="model")
    requests: list[ChoiceRequest]


class ConvertCommand(FrozenModel):
    """Convert a directory of safetensors weights to a GGUF file that is quantized as `file_type`."""

    command_type: Literal["convert"] = Field(alias="order", default="convert")
    source_directory: Path = Field(alias="folder")
    target_path: Path = Field(alias="target")
    file_type: str


class DetectGpuCommand(FrozenModel):
    """Report whether llama.cpp has a GPU to load models on."""

    command_type: Literal["detect-gpu"] = Field(alias="order", default="detect-gpu")


WorkerCommand = Annotated[
    CompleteCommand
    | InspectCommand
    | EmbedCommand
    | EmbedWordsCommand
    | ExtractStatesCommand
    | ConvertCommand
    | DetectGpuCommand,
    Field(discriminator="command_type"),
]


class ModelTraits(FrozenModel):
    """The properties of a chat model that change how the engine computes its completions."""

    has_sliding_window: bool = False
    answer_prefix: str = ""
    has_reasoning_control_token: bool = False


class WorkerMessage(FrozenModel):
    """One part of a command's result. The last message has either `is_final` or `error` set."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    completions: dict[int, Completion] = Field(alias="replies", default={})
    """The requests that have finished since the previous message, by index."""
    token_count: int = Field(alias="tokens", default=0)
    """The number of tokens computed since the previous message."""
    vectors: bytes = b""
    """A float32 matrix in row-major order, with one row per text or word."""
    traits: ModelTraits | None = None
    has_gpu: bool = Field(default=False, exclude_if=lambda has_gpu: not has_gpu)
    is_final: bool = Field(alias="done", default=False)
    error: str | None = None
    error_code: str = Field(default="", exclude_if=lambda code: not code)
