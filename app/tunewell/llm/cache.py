"""Content-addressed caches of completions, embeddings and hidden states."""

import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

lazy import numpy as np

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job, ProgressTracker
from tunewell.llm.protocol import (
    ChoiceRequest,
    Completion,
    CompletionRequest,
    Encoder,
    HiddenStateModel,
    LanguageModel,
    Vectors,
)
from tunewell.parsing.reasoning import strip_reasoning
from tunewell.storage import Database, Repository

_EMBEDDING_BATCH_SIZE = 128
"""The number of texts that are embedded, and then saved, at a time."""
_STATE_BATCH_SIZE = 32
_MAX_FLOAT16 = 65504
_GRAMMAR_VERSION = 2
"""Part of the key of a request with a schema. Version 1, whose keys had no such part, allowed invalid JSON."""


def _compute_completion_key(model_digest: str, request: CompletionRequest) -> str:
    if request.kind == "write" and request.json_schema:
        return compute_digest(model_digest, request, _GRAMMAR_VERSION)
    return compute_digest(model_digest, request)


def _is_cacheable(completion: Completion) -> bool:
    """Return False for a failure, and for a completion that has no answer because reasoning used all its tokens."""
    if completion.error is not None:
        return False
    is_intentionally_empty = not completion.text and not completion.truncated
    return is_intentionally_empty or bool(strip_reasoning(completion.text))


@dataclass(frozen=True)
class CachedModel:
    """A `LanguageModel` that stores the completions of `model` under `owner`, except failures.

    A cached completion reports the tokens and seconds of its original computation.
    """

    model: LanguageModel
    database: Database
    owner: str

    @property
    def digest(self) -> str:
        return self.model.digest

    def generate_completions(
        self, requests: Sequence[CompletionRequest], job: Job
    ) -> Generator[tuple[int, Completion]]:
        """Yield the cached completions first, and then compute each distinct remaining request once."""
        repository = Repository(self.database, "replies", Completion)
        indices_by_key = defaultdict[str, list[int]](list)
        for index, request in enumerate(requests):
            indices_by_key[_compute_completion_key(self.digest, request)].append(index)

        for key, completion in repository.get_many(indices_by_key, self.owner).items():
            for index in indices_by_key.pop(key):
                yield index, completion
        if not indices_by_key:
            return

        missing_keys = list(indices_by_key)
        missing_requests = [requests[indices[0]] for indices in indices_by_key.values()]
        with closing(self.model.generate_completions(missing_requests, job)) as new_completions:
            for missing_index, completion in new_completions:
                key = missing_keys[missing_index]
                if _is_cacheable(completion):
                    repository.save_record(key, completion, self.owner)
                for index in indices_by_key[key]:
                    yield index, completion


@dataclass(frozen=True)
class CachedEncoder:
    """An `Encoder` that stores the embeddings of `encoder` under `owner`, unless it is static."""

    encoder: Encoder
    database: Database
    owner: str

    @property
    def digest(self) -> str:
        return self.encoder.digest

    @property
    def is_static(self) -> bool:
        return self.encoder.is_static

    def embed_texts(self, texts: Sequence[str], job: Job) -> Vectors:
        if self.is_static:
            return self.encoder.embed_texts(texts, job)
        keys = [compute_digest(self.digest, text) for text in texts]
        cache = _VectorCache(self.database, self.owner, _EMBEDDING_BATCH_SIZE, "Reading the texts")
        return cache.get_vectors(keys, texts, self.encoder.embed_texts, job)

    def embed_words(self, word_lists: Sequence[Sequence[str]], job: Job, *, is_cached: bool = True) -> Vectors:
        if not is_cached:
            return self.encoder.embed_words(word_lists, job)
        word_lists = [words for words in word_lists if words]
        keys = [compute_digest(self.digest, "words", list(words)) for words in word_lists]
        cache = _VectorCache(self.database, self.owner, _EMBEDDING_BATCH_SIZE, "Reading the texts word by word")
        return cache.get_vectors(keys, word_lists, self.encoder.embed_words, job, count_rows=len)


@dataclass(frozen=True)
class CachedStateModel:
    """A `HiddenStateModel` that stores the states of `model` under `owner`."""

    model: HiddenStateModel
    database: Database
    owner: str

    @property
    def digest(self) -> str:
        return self.model.digest

    def extract_states(self, requests: Sequence[ChoiceRequest], job: Job) -> Vectors:
        keys = [compute_digest(self.digest, request) for request in requests]
        cache = _VectorCache(self.database, self.owner, _STATE_BATCH_SIZE, "The model is reading the texts")
        return cache.get_vectors(keys, requests, self.model.extract_states, job)


@dataclass(frozen=True)
class _VectorCache:
    """Stores vectors as float16. Each batch is saved at once, so that a cancelled job keeps its finished batches."""

    database: Database
    owner: str
    batch_size: int
    progress_message: str

    def get_vectors[T](
        self,
        keys: Sequence[str],
        items: Sequence[T],
        compute_vectors: Callable[[list[T], Job], Vectors],
        job: Job,
        count_rows: Callable[[T], int] = lambda _: 1,
    ) -> Vectors:
        """Return `count_rows` vectors for each item. New ones are rounded too, so that a cache hit is identical."""
        vectors_by_key = self._load_vectors(keys)
        missing_items = {key: item for key, item in zip(keys, items, strict=True) if key not in vectors_by_key}
        if missing_items:
            progress = ProgressTracker(job, self.progress_message, len(missing_items))
            for batch_keys in itertools.batched(missing_items, self.batch_size, strict=False):
                batch_items = [missing_items[key] for key in batch_keys]
                rounded = compute_vectors(batch_items, job).clip(-_MAX_FLOAT16, _MAX_FLOAT16).astype(np.float16)
                blocks = np.split(rounded, np.cumsum([count_rows(item) for item in batch_items])[:-1])
                batch = {key: block.tobytes() for key, block in zip(batch_keys, blocks, strict=True)}
                self._save_vectors(batch)
                vectors_by_key |= batch
                progress.advance_progress(len(batch_keys))
        content = b"".join(vectors_by_key[key] for key in keys)
        return np.frombuffer(content, np.float16).astype(np.float32).reshape(sum(map(count_rows, items)), -1)

    def _load_vectors(self, keys: Sequence[str]) -> dict[str, bytes]:
        query = "SELECT key, vector FROM vectors WHERE owner = ? AND key IN (SELECT value FROM json_each(?))"
        return dict(self.database.connection.execute(query, [self.owner, json.dumps(keys)]))

    def _save_vectors(self, vectors_by_key: Mapping[str, bytes]) -> None:
        rows = [(self.owner, key, vector) for key, vector in vectors_by_key.items()]
        with self.database.open_transaction():
            self.database.connection.conn.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
