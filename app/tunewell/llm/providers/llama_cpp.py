"""A local GGUF file as a language model or an encoder."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.llm.protocol import ChoiceRequest, Completion, CompletionRequest, Vectors
from tunewell.llm.worker.ipc import (
    CompleteCommand,
    EmbedCommand,
    EmbedWordsCommand,
    ExtractStatesCommand,
    WorkerCommand,
)
from tunewell.llm.worker.process import WorkerProcess


@dataclass(frozen=True)
class LocalModel:
    """A `LanguageModel`, `HiddenStateModel` or `Encoder` that runs the file at `path` in `worker`."""

    name: str
    path: Path
    digest: str
    worker: WorkerProcess
    text_prefix: str = ""
    """Prepended to each text that is embedded."""
    is_static: bool = False

    def generate_completions(
        self, requests: Sequence[CompletionRequest], job: Job
    ) -> Generator[tuple[int, Completion]]:
        command = CompleteCommand(model_path=self.path, requests=list(requests))
        with closing(self.worker.run_command(command, job)) as messages:
            for message in messages:
                job.record_tokens(self.name, message.token_count)
                yield from message.completions.items()

    def extract_states(self, requests: Sequence[ChoiceRequest], job: Job) -> Vectors:
        command = ExtractStatesCommand(model_path=self.path, requests=list(requests))
        return self._collect_vectors(command, len(requests), job)

    def embed_texts(self, texts: Sequence[str], job: Job) -> Vectors:
        prefixed_texts = [self.text_prefix + text for text in texts]
        command = EmbedCommand(model_path=self.path, texts=prefixed_texts, is_static=self.is_static)
        return self._collect_vectors(command, len(texts), job)

    def embed_words(self, word_lists: Sequence[Sequence[str]], job: Job, *, is_cached: bool = True) -> Vectors:
        command = EmbedWordsCommand(model_path=self.path, word_lists=[list(words) for words in word_lists])
        return self._collect_vectors(command, sum(map(len, word_lists)), job)

    def _collect_vectors(self, command: WorkerCommand, row_count: int, job: Job) -> Vectors:
        parts = []
        with closing(self.worker.run_command(command, job)) as messages:
            for message in messages:
                if message.token_count:
                    job.record_tokens(self.name, message.token_count)
                parts.append(message.vectors)
        return np.frombuffer(b"".join(parts), np.float32).reshape(row_count, -1)
