"""The completion engine: it converts requests to token sequences, and collects the scheduler's results."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import llama_cpp

from tunewell.llm.native.chat_template import ChatTemplate
from tunewell.llm.native.decoding import (
    Decoder,
    HiddenStateDecoder,
    OptionScoringDecoder,
    TextDecoder,
    TrieDecoder,
    build_option_trie,
    merge_option_scores,
)
from tunewell.llm.native.llama_model import BatchToken, LlamaModel
from tunewell.llm.native.scheduler import MAX_BATCH_TOKENS, BatchScheduler, DecodingTask
from tunewell.llm.protocol import ChoiceRequest, Completion, CompletionRequest, Message
from tunewell.llm.worker.ipc import ModelTraits, WorkerMessage
from tunewell.parsing.reasoning import EMPTY_REASONING_BLOCK, OPENING_TOKENS, THINK_END, THINK_START

_TRIE_CACHE_SIZE = 64
_REASONING_PROBE = (Message(role="user", text="What is 2 + 3?"),)


class CompletionEngine:
    """A loaded chat model."""

    def __init__(self, path: Path) -> None:
        self.model = LlamaModel(path)
        self._template = ChatTemplate(self.model)
        self._scheduler = BatchScheduler(self.model)
        self._get_trie = lru_cache(maxsize=_TRIE_CACHE_SIZE)(partial(build_option_trie, self.model))
        if self._starts_reasoning_unprompted():
            self._template.answer_prefix += EMPTY_REASONING_BLOCK

    def get_traits(self) -> ModelTraits:
        return ModelTraits(
            has_sliding_window=self.model.sliding_window_size > 0,
            answer_prefix=self._template.answer_prefix,
            has_reasoning_control_token=any(map(self._is_control_token, OPENING_TOKENS)),
        )

    def generate_completions(self, requests: Sequence[CompletionRequest]) -> Iterator[WorkerMessage]:
        """Yield a message per batch, with the completions that it finished, keyed by their index in `requests`."""
        # A request has one task, or one per option if its options are scored.
        tasks: list[DecodingTask] = []
        request_indices: list[int] = []
        for request_index, request in enumerate(requests):
            prompt_tokens = self._template.tokenize_prompt(request.prompt)
            for decoder in self._create_decoders(request):
                tasks.append(DecodingTask(prompt_tokens, decoder))
                request_indices.append(request_index)

        scores_by_request = defaultdict[int, dict[int, Completion]](dict)
        for batch_result in self._scheduler.run_tasks(tasks):
            completions = {}
            for task_index, completion in batch_result.completions.items():
                request_index = request_indices[task_index]
                request = requests[request_index]
                if request.kind == "write" or request.scoring_prefix is None:
                    completions[request_index] = completion
                    continue
                scores = scores_by_request[request_index]
                scores[task_index] = completion
                if len(scores) == len(request.options):
                    ordered_scores = [scores[index] for index in sorted(scores)]
                    completions[request_index] = merge_option_scores(request, ordered_scores)
            yield WorkerMessage(completions=completions, token_count=batch_result.token_count)

    def extract_states(self, requests: Sequence[ChoiceRequest]) -> Iterator[WorkerMessage]:
        """Yield the token count of each batch, and then every request's state. A prompt that is too long gets zeros."""
        decoders = [
            HiddenStateDecoder(self.model, request, self._get_trie(request.options), self._template.end_tokens)
            for request in requests
        ]
        tasks = [
            DecodingTask(self._template.tokenize_prompt(request.prompt), decoder)
            for request, decoder in zip(requests, decoders, strict=True)
        ]
        for batch_result in self._scheduler.run_tasks(tasks, needs_hidden_states=True):
            yield WorkerMessage(token_count=batch_result.token_count)
        yield WorkerMessage(vectors=b"".join(decoder.state.tobytes() for decoder in decoders))

    def _create_decoders(self, request: CompletionRequest) -> list[Decoder]:
        if request.kind == "write":
            return [TextDecoder(self.model, request)]
        if request.scoring_prefix is None:
            return [TrieDecoder(self.model, request, self._get_trie(request.options), self._template.end_tokens)]
        return [OptionScoringDecoder(self.model, request.scoring_prefix, option) for option in request.options]

    def _is_control_token(self, text: str) -> bool:
        tokens = self.model.tokenize_text(text, parse_special=True)
        return len(tokens) == 1 and llama_cpp.llama_vocab_is_control(self.model.vocab, tokens[0])

    def _starts_reasoning_unprompted(self) -> bool:
        """Return whether the model's most likely first token opens a reasoning block that its template omits."""
        marker_tokens = self.model.tokenize_text(THINK_START, parse_special=True)
        if len(marker_tokens) != 1 or THINK_END in self._template.render_generation_prompt():
            return False
        sequence_id = 0
        tokens = self._template.tokenize_prompt(_REASONING_PROBE)
        batch_tokens = [
            BatchToken(token, position, [sequence_id], needs_output=position == len(tokens) - 1)
            for position, token in enumerate(tokens)
        ]
        for batch in itertools.batched(batch_tokens, MAX_BATCH_TOKENS, strict=False):
            self.model.decode_batch(batch)
        first_token = int(self.model.get_logits(len(batch) - 1).argmax())
        self.model.remove_sequence(sequence_id)
        return first_token == marker_tokens[0]
