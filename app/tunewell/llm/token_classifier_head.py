"""The classification head of a pretrained named-entity recognizer."""

from pathlib import Path

from tunewell.core.errors import ModelError
from tunewell.core.model import FrozenModel
from tunewell.llm.gguf_header import read_metadata_string

HEAD_METADATA_KEY = "tunewell.token_classifier_head"
"""The head is GGUF metadata, because llama.cpp rejects a file with tensors that its graph does not use."""


class TokenClassifierHead(FrozenModel):
    """A linear map from a token's hidden state to the logits of its BIO tags."""

    tags: list[str]
    weights: list[list[float]]
    """Shape (len(tags), hidden_size)."""
    biases: list[float]


def load_head(path: Path) -> TokenClassifierHead:
    """Read the head of the GGUF file at `path`. Raises `ModelError` if it has none."""
    content = read_metadata_string(path, HEAD_METADATA_KEY)
    if content is None:
        raise ModelError(
            f"The model file {path.name} has no classification head. Remove the model, and download it again.",
            code="model_head_missing",
            path=path,
        )
    return TokenClassifierHead.model_validate_json(content)
