"""The interfaces that every model provider implements."""

from collections.abc import Generator, Sequence
from typing import Protocol

lazy import numpy as np
lazy from numpy.typing import NDArray

from tunewell.core.jobs import Job
from tunewell.llm.protocol.completion import ChoiceRequest, Completion, CompletionRequest

type Vectors = NDArray[np.float32]


class LanguageModel(Protocol):
    """A model that completes batches of requests."""

    @property
    def digest(self) -> str:
        """An identifier that changes whenever the model's completions might."""

    def generate_completions(
        self, requests: Sequence[CompletionRequest], job: Job, /
    ) -> Generator[tuple[int, Completion]]:
        """Yield the index in `requests` and the completion of each request as it finishes, in any order."""


class Encoder(Protocol):
    """A model that embeds texts."""

    @property
    def digest(self) -> str:
        """An identifier that changes whenever the embeddings might."""

    @property
    def is_static(self) -> bool:
        """Whether it only averages token vectors, which costs less than a cache lookup."""

    def embed_texts(self, texts: Sequence[str], job: Job) -> Vectors:
        """Return unit-length embeddings, of shape (len(texts), dimension)."""

    def embed_words(self, word_lists: Sequence[Sequence[str]], job: Job, *, is_cached: bool = True) -> Vectors:
        """Return a contextual vector for each word, of shape (total_word_count, dimension). They are not normalized.

        There must be at least one word, and the encoder must not be static. Word vectors take about 1 kB each, so
        pass `is_cached=False` for texts that are read only once.
        """


class HiddenStateModel(Protocol):
    """A chat model as a feature extractor."""

    @property
    def digest(self) -> str:
        """An identifier that changes whenever the states might."""

    def extract_states(self, requests: Sequence[ChoiceRequest], job: Job) -> Vectors:
        """Return a row for each request, from one forward pass. All requests must have the same number of options.

        A row is the last layer's output where the options first differ, followed by each option's log-probability.
        """


def generate_completion(model: LanguageModel, request: CompletionRequest, job: Job) -> Completion:
    """Return the completion of a single request."""
    completions = dict(model.generate_completions([request], job))
    return completions[0]
