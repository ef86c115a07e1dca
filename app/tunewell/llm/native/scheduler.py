"""Continuous batching over one KV cache, in which a prefix that prompts share is computed once.

Prompts are admitted in sorted order, so each shares its longest prefix with the one just before it. The part of that
prefix that is already cached is linked, and the part that is in the next batch is computed once for both sequences.
This amounts to a depth-first traversal of the prefix tree of all prompts.
"""

import itertools
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import llama_cpp

from tunewell.llm.native.decoding import Decoder
from tunewell.llm.native.llama_model import BatchToken, LlamaModel
from tunewell.llm.protocol import Completion

CONTEXT_TOKENS = 8192
MAX_BATCH_TOKENS = 256
_MAX_RUNNING_SEQUENCES = 32
_SEQUENCE_ID_COUNT = _MAX_RUNNING_SEQUENCES + 1
"""The extra id is for the last admitted sequence, which stays cached after it finishes."""
_SMALL_BATCH_TOKENS = 60
"""From 64 tokens on, llama.cpp's CPU attention works in tiles, and so also pays for other sequences' cache cells."""
_SMALL_BATCH_CACHE_RATIO = 6
"""Small batches are used once the cache holds more than this many times the tokens of the longest sequence."""


class DecodingTask(NamedTuple):
    prompt_tokens: list[int]
    decoder: Decoder


class BatchResult(NamedTuple):
    completions: dict[int, Completion]
    """The tasks that the batch finished, by index."""
    token_count: int


@dataclass(eq=False)
class _Sequence:
    task_index: int
    decoder: Decoder
    tokens: list[int]
    max_length: int
    """An upper bound on the final length of `tokens`."""
    id: int = -1
    """llama.cpp's sequence id, assigned on admission."""
    cached_count: int = 0
    """The number of leading `tokens` that are in the KV cache."""
    cell_ids: list[int] = field(default_factory=list)
    """An id for each cache cell that it holds or may need. A shared cell has the same id in every sequence."""
    scheduled_tokens: list[BatchToken] = field(default_factory=list)
    """Its tokens in the next batch, from `cached_count` on."""
    charged_token_count: int = 0
    charged_seconds: float = 0.0


class BatchScheduler:
    """Creates the context of `model`, and schedules decoding tasks on it."""

    def __init__(self, model: LlamaModel) -> None:
        model.create_context(
            MAX_BATCH_TOKENS,
            _SEQUENCE_ID_COUNT,
            n_ctx=CONTEXT_TOKENS,
            flash_attn_type=llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO,
        )
        self._model = model
        self._max_sequence_length = min(CONTEXT_TOKENS, model.trained_context_length)
        self._free_sequence_ids = list(range(_SEQUENCE_ID_COUNT))
        self._cell_id_counter = itertools.count()
        self._running: list[_Sequence] = []
        self._last_admitted: _Sequence | None = None
        """Stays cached after it finishes, so that the next prompt can share its prefix, even in a later command."""

    def run_tasks(self, tasks: Sequence[DecodingTask], *, needs_hidden_states: bool = False) -> Iterator[BatchResult]:
        """Yield the completions that need no inference, and then the result of each batch."""
        completions: dict[int, Completion] = {}
        sequences: list[_Sequence] = []
        for task_index, task in enumerate(tasks):
            result = self._start_task(task_index, task)
            if isinstance(result, Completion):
                completions[task_index] = result
            else:
                sequences.append(result)
        waiting = deque(sorted(sequences, key=lambda sequence: sequence.tokens))
        yield BatchResult(completions, token_count=0)
        while waiting or self._running:
            yield self._run_batch(waiting, needs_hidden_states=needs_hidden_states)

    def _start_task(self, task_index: int, task: DecodingTask) -> _Sequence | Completion:
        max_length = len(task.prompt_tokens) + task.decoder.max_token_count
        if max_length > self._max_sequence_length:
            return Completion(
                error=f"The text is too long for the model: it needs {max_length:,} tokens (pieces of words) "
                f"with its instructions and reply, and the model takes {self._max_sequence_length:,}.",
                error_code="context_length_exceeded",
            )
        result = task.decoder.start_decoding()
        if isinstance(result, Completion):
            return result
        return _Sequence(task_index, task.decoder, task.prompt_tokens + result, max_length)

    def _run_batch(self, waiting: deque[_Sequence], *, needs_hidden_states: bool) -> BatchResult:
        started_at = time.perf_counter()
        # A batch that outputs hidden states costs more per token, so the last tokens get a batch of their own.
        batch, spans = self._build_batch(waiting, deferred_count=1 if needs_hidden_states else 0)
        self._model.enable_hidden_states(is_enabled=not batch)
        if not batch:
            spans = {sequence: _schedule_tokens(sequence, batch, MAX_BATCH_TOKENS, 0) for sequence in self._running}
        self._model.decode_batch(batch)
        finished = self._advance_decoders(spans)

        seconds_per_token = (time.perf_counter() - started_at) / len(batch)
        for sequence, span in spans.items():
            sequence.charged_token_count += len(span)
            sequence.charged_seconds += len(span) * seconds_per_token

        completions = {}
        for sequence, completion in finished.items():
            self._running.remove(sequence)
            if sequence is not self._last_admitted:
                self._release_sequence(sequence)
            completions[sequence.task_index] = completion.copy_with(
                tokens=sequence.charged_token_count, seconds=sequence.charged_seconds
            )
        return BatchResult(completions, token_count=len(batch))

    def _build_batch(
        self, waiting: deque[_Sequence], deferred_count: int
    ) -> tuple[list[BatchToken], dict[_Sequence, range]]:
        """Return the next batch, and the indices in it of each sequence's own tokens. Running sequences go first."""
        batch: list[BatchToken] = []
        batch_size = self._choose_batch_size(waiting)
        spans = {sequence: _schedule_tokens(sequence, batch, batch_size, deferred_count) for sequence in self._running}
        while waiting and len(batch) < batch_size and self._try_admit_sequence(waiting[0]):
            sequence = waiting.popleft()
            spans[sequence] = _schedule_tokens(sequence, batch, batch_size, deferred_count)
        return batch, spans

    def _advance_decoders(self, spans: dict[_Sequence, range]) -> dict[_Sequence, Completion]:
        """Give the logits of the last batch to the decoders that need them, and return those that finished."""
        finished = {}
        for sequence, span in spans.items():
            sequence.cached_count += len(sequence.scheduled_tokens)
            sequence.scheduled_tokens = []
            if sequence.cached_count < len(sequence.tokens):
                continue
            result = sequence.decoder.decode_next(span[-1])
            if isinstance(result, Completion):
                finished[sequence] = result
            else:
                sequence.tokens += result
        return finished

    def _choose_batch_size(self, waiting: deque[_Sequence]) -> int:
        """Return a small size on a CPU if each sequence holds only a small part of the cache."""
        used_cell_ids = set[int]()
        for sequence in self._running:
            used_cell_ids.update(sequence.cell_ids[: sequence.cached_count])
        candidates = [*self._running, *itertools.islice(waiting, 1)]
        longest_length = max(len(sequence.tokens) for sequence in candidates)
        if len(used_cell_ids) > _SMALL_BATCH_CACHE_RATIO * longest_length and not self._model.is_on_gpu:
            return _SMALL_BATCH_TOKENS
        return MAX_BATCH_TOKENS

    def _try_admit_sequence(self, sequence: _Sequence) -> bool:
        """Start `sequence` if an id is free and the cache can hold its `max_length`. Return whether it started."""
        if len(self._running) == _MAX_RUNNING_SEQUENCES:
            return False
        previous = self._last_admitted
        shared_length = self._measure_shared_prefix(sequence, previous) if previous else 0
        cell_ids = previous.cell_ids[:shared_length] if previous else []
        cell_ids += itertools.islice(self._cell_id_counter, sequence.max_length - shared_length)
        reserved_cell_ids = set(cell_ids).union(*(other.cell_ids for other in self._running))
        if len(reserved_cell_ids) > CONTEXT_TOKENS:
            return False

        sequence.id = self._free_sequence_ids.pop()
        sequence.cell_ids = cell_ids
        if previous:
            self._share_prefix(previous, sequence, shared_length)
            if previous not in self._running:
                self._release_sequence(previous)
        self._running.append(sequence)
        self._last_admitted = sequence
        return True

    def _measure_shared_prefix(self, sequence: _Sequence, previous: _Sequence) -> int:
        """Return the number of leading tokens that `sequence` can take from `previous`."""
        # A recurrent state cannot be rewound to the end of a prefix.
        if self._model.has_recurrent_state:
            return 0
        available_tokens = previous.tokens[: previous.cached_count + len(previous.scheduled_tokens)]
        shared_length = 0
        # The last token is never shared, so that the sequence gets its own logits.
        for token, previous_token in zip(sequence.tokens[:-1], available_tokens, strict=False):
            if token != previous_token:
                break
            shared_length += 1
        if not self._has_attention_window(previous, min(shared_length, previous.cached_count)):
            return 0
        return shared_length

    def _share_prefix(self, source: _Sequence, target: _Sequence, length: int) -> None:
        """Link the first `length` tokens of `source` to `target`: those in the cache, and those in the next batch."""
        target.cached_count = min(length, source.cached_count)
        if target.cached_count:
            self._model.copy_sequence_prefix(source.id, target.id, target.cached_count)
        target.scheduled_tokens = source.scheduled_tokens[: length - target.cached_count]
        for batch_token in target.scheduled_tokens:
            batch_token.sequence_ids.append(target.id)

    def _has_attention_window(self, sequence: _Sequence, position: int) -> bool:
        """Return whether the cache still holds every cell of `sequence` that a token at `position` attends to.

        Sliding-window layers evict the cells that have left the window of the sequence's last token.
        """
        window_size = self._model.sliding_window_size
        window_start = max(position - window_size, 0) if window_size else 0
        return self._model.get_first_cached_position(sequence.id) <= window_start

    def _release_sequence(self, sequence: _Sequence) -> None:
        self._model.remove_sequence(sequence.id)
        self._free_sequence_ids.append(sequence.id)


def _schedule_tokens(sequence: _Sequence, batch: list[BatchToken], batch_size: int, deferred_count: int) -> range:
    """Append the unscheduled tokens of `sequence` that fit, but for its last `deferred_count`. Return their indices."""
    first_index = len(batch)
    start = sequence.cached_count + len(sequence.scheduled_tokens)
    stop = min(len(sequence.tokens) - deferred_count, start + batch_size - first_index)
    last_position = len(sequence.tokens) - 1
    batch_tokens = [
        BatchToken(sequence.tokens[position], position, [sequence.id], needs_output=position == last_position)
        for position in range(start, stop)
    ]
    sequence.scheduled_tokens += batch_tokens
    batch += batch_tokens
    return range(first_index, len(batch))
