"""A GGUF file loaded with llama.cpp: its vocabulary, its context and its KV cache.

Importing this module initializes llama.cpp.
"""

import ctypes
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from llama_cpp._ggml import libggml, libggml_base_path
from numpy.typing import NDArray

from tunewell.core.errors import ModelError
from tunewell.llm.worker.thread_allocation import ThreadAllocator, count_physical_cores, get_allowed_processors
from tunewell.parsing.reasoning import MARKER_TOKENS

_GGML_LOG_LEVEL_ERROR = 4
_ALL_LAYERS = -1
_UNBOUNDED_POSITION = -1
_MAX_TOKEN_BYTES = 1024
# Together, an upper bound on the token count of a text, whose bytes a tokenizer's normalization can expand.
_MAX_TOKENS_PER_BYTE = 3
_MAX_ADDED_TOKENS = 8

_logged_errors: list[str] = []


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _record_log_line(level: int, text: bytes, _user_data: object) -> None:
    if level == _GGML_LOG_LEVEL_ERROR:
        _logged_errors.append(text.decode(errors="replace").strip())


def _initialize_backend() -> None:
    llama_cpp.llama_log_set(_record_log_line, ctypes.c_void_p())
    # This must be the ggml that llama.cpp is linked to. Outside Windows, `libggml` is a second copy.
    ggml = libggml if sys.platform == "win32" else llama_cpp.llama_cpp._lib
    if not ggml.ggml_backend_reg_count():
        # A bundle has a library for each CPU variant. By default, llama.cpp would search the working directory.
        ggml.ggml_backend_load_all_from_path(os.fsencode(libggml_base_path))
    llama_cpp.llama_backend_init()


_initialize_backend()


def has_gpu() -> bool:
    """Return whether this build of llama.cpp has found a GPU that it supports."""
    return bool(llama_cpp.llama_supports_gpu_offload())


def pop_logged_error() -> str:
    """Return the first error that llama.cpp has logged since the previous call, and discard the others."""
    first_error = _logged_errors[0] if _logged_errors else "no reason given"
    _logged_errors.clear()
    return first_error


@dataclass(slots=True)
class BatchToken:
    """A token that is computed once for all of `sequence_ids`."""

    token: int
    position: int
    sequence_ids: list[int]
    needs_output: bool
    """Whether its logits or its embedding will be read."""


class LlamaModel:
    """The model in the file at `path`, on a GPU if one can hold it. Call `create_context` before `decode_batch`."""

    def __init__(self, path: Path, *, is_vocabulary_only: bool = False) -> None:
        self.name = path.name
        self._has_context = False
        may_use_gpu = has_gpu() and not is_vocabulary_only
        gpu_handle = _load_model(path, on_gpu=True) if may_use_gpu else None
        handle = gpu_handle or _load_model(path, on_gpu=False, is_vocabulary_only=is_vocabulary_only)
        if not handle:
            raise ModelError(
                f"The model file {path.name} could not be loaded ({pop_logged_error()}). If it is damaged, remove the "
                "model under Models or with “tunewell model remove”, then download or add it again. Otherwise it needs "
                "more memory or a newer Tunewell, so pick another model.",
                code="model_load_failed",
                path=path,
            )
        vocab = llama_cpp.llama_model_get_vocab(handle)
        assert vocab
        self.handle = handle
        self.is_on_gpu = bool(gpu_handle)
        self.vocab = vocab
        self.vocab_size = llama_cpp.llama_vocab_n_tokens(vocab)
        self.trained_context_length = llama_cpp.llama_model_n_ctx_train(handle)
        self.sliding_window_size = llama_cpp.llama_model_n_swa(handle)
        """0 if the model has no sliding-window attention."""
        self.has_recurrent_state = llama_cpp.llama_model_is_recurrent(handle) or llama_cpp.llama_model_is_hybrid(handle)

    def create_context(self, max_batch_tokens: int, max_sequence_count: int, **context_params: Any) -> None:
        """Allocate the context and the batch. `context_params` are fields of `llama_context_params`."""
        core_count = count_physical_cores()
        params = llama_cpp.llama_context_default_params()
        params.n_batch = max_batch_tokens
        params.n_ubatch = max_batch_tokens
        params.n_seq_max = max_sequence_count
        params.kv_unified = True
        params.n_threads = core_count
        params.n_threads_batch = core_count
        for name, value in context_params.items():
            setattr(params, name, value)
        context = llama_cpp.llama_init_from_model(self.handle, params)
        if not context:
            raise ModelError(
                f"The model {self.name} could not be started ({pop_logged_error()}).",
                code="context_creation_failed",
                name=self.name,
            )
        self.context = context
        self._has_context = True
        self._thread_allocator = ThreadAllocator(core_count, len(get_allowed_processors()))
        self._batch = llama_cpp.llama_batch_init(max_batch_tokens, 0, max_sequence_count)

    def decode_batch(self, batch_tokens: Sequence[BatchToken]) -> None:
        """Run the forward pass for `batch_tokens`, and add them to the KV cache."""
        batch = self._batch
        batch.n_tokens = len(batch_tokens)
        for index, batch_token in enumerate(batch_tokens):
            batch.token[index] = batch_token.token
            batch.pos[index] = batch_token.position
            batch.logits[index] = batch_token.needs_output
            batch.n_seq_id[index] = len(batch_token.sequence_ids)
            for sequence_index, sequence_id in enumerate(batch_token.sequence_ids):
                batch.seq_id[index][sequence_index] = sequence_id
        with self._thread_allocator.allocate_threads() as thread_count:
            llama_cpp.llama_set_n_threads(self.context, thread_count, thread_count)
            status = llama_cpp.llama_decode(self.context, batch)
        if status:
            raise ModelError(
                f"The model {self.name} failed with status {status} ({pop_logged_error()}).",
                code="decode_failed",
                name=self.name,
                status=status,
            )

    def get_logits(self, batch_index: int) -> NDArray[np.float32]:
        """Return the logits at `batch_index` of the last batch, as a view that is valid until the next batch."""
        return np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self.context, batch_index), (self.vocab_size,))

    def enable_hidden_states(self, *, is_enabled: bool) -> None:
        """Set whether batches output hidden states. While they do, llama.cpp computes logits for every token."""
        llama_cpp.llama_set_embeddings(self.context, is_enabled)

    def get_hidden_state(self, batch_index: int) -> NDArray[np.float32]:
        """Return a copy of the last layer's output at `batch_index` of the last batch."""
        pointer = llama_cpp.llama_get_embeddings_ith(self.context, batch_index)
        return np.ctypeslib.as_array(pointer, (self.hidden_size,)).copy()

    @cached_property
    def hidden_size(self) -> int:
        return int(llama_cpp.llama_model_n_embd(self.handle))

    def copy_sequence_prefix(self, source_id: int, target_id: int, length: int) -> None:
        """Make the first `length` cached tokens of one sequence part of another. The cache cells are shared."""
        llama_cpp.llama_memory_seq_cp(self._memory, source_id, target_id, 0, length)

    def remove_sequence(self, sequence_id: int) -> None:
        """Remove a sequence from the KV cache. Cells that it shares with other sequences are kept."""
        llama_cpp.llama_memory_seq_rm(self._memory, sequence_id, _UNBOUNDED_POSITION, _UNBOUNDED_POSITION)

    def get_first_cached_position(self, sequence_id: int) -> int:
        """Return the lowest position of the sequence that is in the KV cache, or -1 if there is none."""
        position: int = llama_cpp.llama_memory_seq_pos_min(self._memory, sequence_id)
        return position

    def tokenize_text(self, text: str, *, parse_special: bool = False) -> list[int]:
        """Return the tokens of `text`. With `parse_special`, the text of a control token becomes that token."""
        content = text.encode()
        buffer = (llama_cpp.llama_token * (len(content) * _MAX_TOKENS_PER_BYTE + _MAX_ADDED_TOKENS))()
        add_special = False
        token_count = llama_cpp.llama_tokenize(
            self.vocab, content, len(content), buffer, len(buffer), add_special, parse_special
        )
        return list(buffer[:token_count])

    def detokenize_tokens(self, tokens: Sequence[int]) -> str:
        """Return the text of `tokens`. Control tokens are omitted, except the markers of reasoning."""
        buffer = ctypes.create_string_buffer(_MAX_TOKEN_BYTES)
        pieces = []
        for token in tokens:
            is_marker = self.get_token_text(token) in MARKER_TOKENS
            byte_count = llama_cpp.llama_token_to_piece(self.vocab, token, buffer, len(buffer), 0, is_marker)
            pieces.append(buffer.raw[:byte_count])
        return b"".join(pieces).decode(errors="replace")

    def get_token_text(self, token: int) -> str:
        """Return the vocabulary entry of `token`, or "" for the negative id of a token that the model lacks."""
        if token < 0:
            return ""
        content: bytes = llama_cpp.llama_vocab_get_text(self.vocab, token)
        return content.decode(errors="replace")

    def close(self) -> None:
        if self._has_context:
            llama_cpp.llama_batch_free(self._batch)
            llama_cpp.llama_free(self.context)
        llama_cpp.llama_model_free(self.handle)

    @cached_property
    def _memory(self) -> llama_cpp.llama_memory_t:
        """The handle of the KV cache. An encoder has none."""
        memory: llama_cpp.llama_memory_t | None = llama_cpp.llama_get_memory(self.context)
        assert memory
        return memory


def _load_model(path: Path, *, on_gpu: bool, is_vocabulary_only: bool = False) -> llama_cpp.llama_model_p | None:
    params = llama_cpp.llama_model_default_params()
    params.n_gpu_layers = _ALL_LAYERS if on_gpu else 0
    params.vocab_only = is_vocabulary_only
    if not on_gpu:
        # llama.cpp repacks the weights for the CPU, so a memory-mapped file would be in memory twice.
        params.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
    handle: llama_cpp.llama_model_p | None = llama_cpp.llama_model_load_from_file(os.fsencode(path), params)
    return handle
