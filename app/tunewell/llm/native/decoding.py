"""Decoders, which turn logits into a completion: free text, a choice along a trie, and the scoring of whole options."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from tunewell.core.errors import ModelError
from tunewell.llm.native.grammar import build_grammar
from tunewell.llm.native.llama_model import LlamaModel, pop_logged_error
from tunewell.llm.protocol import TEMPERATURE, ChoiceRequest, Completion, GenerateRequest

_TOP_K = 40
_REPETITION_WINDOW_TOKENS = 64
_MAX_REPETITION_PERIOD = 8
_MIN_PROBABILITY = 1e-12
_END_OF_OPTION = -1
"""The trie edge for the end of the model's turn. It distinguishes an option from a longer one that starts with it."""


class Decoder(Protocol):
    """The decoding state of one sequence."""

    max_token_count: int
    """An upper bound on the number of tokens that it adds to the prompt."""

    def start_decoding(self) -> list[int] | Completion:
        """Return the tokens that must follow the prompt, or the completion if no inference is needed."""

    def decode_next(self, batch_index: int) -> list[int] | Completion:
        """Read the logits at `batch_index` of the last batch. Return the tokens to compute next, or the completion."""


class TextDecoder:
    """Generates free text, constrained by a grammar if the request has a JSON schema."""

    def __init__(self, model: LlamaModel, request: GenerateRequest) -> None:
        self._model = model
        self._request = request
        self._prefill_tokens = model.tokenize_text(request.prefill)
        self._generated_tokens: list[int] = []
        self._log_probabilities: list[float] = []
        self.max_token_count = len(self._prefill_tokens) + request.max_tokens

    def start_decoding(self) -> list[int]:
        self._sampler = _create_sampler(self._model, self._request)
        return self._prefill_tokens

    def decode_next(self, batch_index: int) -> list[int] | Completion:
        model = self._model
        request = self._request
        logits = model.get_logits(batch_index)
        if request.json_schema or request.seed is not None:
            token = llama_cpp.llama_sampler_sample(self._sampler, model.context, batch_index)
        else:
            token = int(logits.argmax())  # Faster than the sampler, which copies the whole vocabulary.
        self._log_probabilities.append(_compute_log_probability(logits, token))
        if llama_cpp.llama_vocab_is_eog(model.vocab, token):
            return self._finish_completion(is_truncated=False)
        self._generated_tokens.append(token)
        if len(self._generated_tokens) >= request.max_tokens or _is_repeating(self._generated_tokens):
            return self._finish_completion(is_truncated=True)
        return [token]

    def _finish_completion(self, *, is_truncated: bool) -> Completion:
        llama_cpp.llama_sampler_free(self._sampler)
        text = self._request.prefill + self._model.detokenize_tokens(self._generated_tokens)
        confidence = float(np.exp(np.mean(self._log_probabilities)))
        return Completion(text=text.strip(), confidence=confidence, truncated=is_truncated)


@dataclass
class TrieNode:
    """A node of the prefix tree of the options' tokens."""

    option_indices: list[int] = field(default_factory=list)
    """The options that start with the tokens on the path to this node."""
    children: dict[int, TrieNode] = field(default_factory=dict)
    max_depth: int = 0
    """The token count of the longest option. It is set only on the root."""


def build_option_trie(model: LlamaModel, options: tuple[str, ...]) -> TrieNode:
    """Return the root of the prefix tree of `options`."""
    root = TrieNode(option_indices=list(range(len(options))))
    for option_index, option in enumerate(options):
        tokens = model.tokenize_text(option)
        root.max_depth = max(root.max_depth, len(tokens))
        node = root
        for token in [*tokens, _END_OF_OPTION]:
            node = node.children.setdefault(token, TrieNode())
            node.option_indices.append(option_index)
    return root


class TrieDecoder:
    """Chooses an option by following `trie`, and reads logits only where it branches."""

    def __init__(self, model: LlamaModel, request: ChoiceRequest, trie: TrieNode, end_tokens: list[int]) -> None:
        self._model = model
        self._options = request.options
        self._node = trie
        self._end_tokens = end_tokens
        self._probabilities = np.full(len(request.options), 1 / len(request.options))
        self._rng = None if request.seed is None else np.random.default_rng(request.seed)
        self.max_token_count = trie.max_depth

    def start_decoding(self) -> list[int] | Completion:
        return self._advance_to_branch([])

    def decode_next(self, batch_index: int) -> list[int] | Completion:
        logits = self._model.get_logits(batch_index)
        children = self._node.children
        scores = np.array([self._score_edge(logits, token) for token in children], float)
        node_probability = self._probabilities[self._node.option_indices].sum()
        child_probabilities = _compute_softmax(scores) * node_probability
        for child, probability in zip(children.values(), child_probabilities, strict=True):
            self._probabilities[child.option_indices] = probability / len(child.option_indices)
        if self._rng:
            # The argmax of scores with Gumbel noise is a sample from their softmax.
            scores = scores / TEMPERATURE + self._rng.gumbel(size=len(scores))
        token = list(children)[scores.argmax()]
        self._node = children[token]
        return self._advance_to_branch([token])

    def _score_edge(self, logits: NDArray[np.float32], token: int) -> np.float32:
        score: np.float32 = logits[self._end_tokens].max() if token == _END_OF_OPTION else logits[token]
        return score

    def _advance_to_branch(self, tokens: list[int]) -> list[int] | Completion:
        """Append to `tokens` while only one token can follow. Return the completion if that reaches a leaf."""
        while len(self._node.children) == 1:
            (token,) = self._node.children
            tokens.append(token)
            self._node = self._node.children[token]
        if self._node.children:
            return tokens
        option_index = self._node.option_indices[0]
        return Completion(
            text=self._options[option_index],
            confidence=self._probabilities[option_index],
            probabilities=tuple(self._probabilities),
        )


class HiddenStateDecoder(TrieDecoder):
    """Stops at the trie's first branch, and keeps the hidden state there followed by each option's log-probability."""

    def __init__(self, model: LlamaModel, request: ChoiceRequest, trie: TrieNode, end_tokens: list[int]) -> None:
        super().__init__(model, request, trie, end_tokens)
        self.state = np.zeros(model.hidden_size + len(request.options), np.float32)

    def decode_next(self, batch_index: int) -> Completion:
        super().decode_next(batch_index)
        log_probabilities = np.log(self._probabilities + _MIN_PROBABILITY)
        self.state[:] = np.concatenate([self._model.get_hidden_state(batch_index), log_probabilities])
        return Completion()


class OptionScoringDecoder:
    """Computes the log-likelihood of one option after `prefix`. `merge_option_scores` combines a request's options."""

    def __init__(self, model: LlamaModel, prefix: str, option: str) -> None:
        self._model = model
        self._prefix_tokens = model.tokenize_text(prefix)
        # Tokenized alone, the option would get a second leading space from some tokenizers.
        self._remaining_tokens = model.tokenize_text(f"{prefix} {option}")[len(self._prefix_tokens) :]
        self._log_likelihood = 0.0
        self.max_token_count = len(self._prefix_tokens) + len(self._remaining_tokens)

    def start_decoding(self) -> list[int]:
        return self._prefix_tokens

    def decode_next(self, batch_index: int) -> list[int] | Completion:
        token = self._remaining_tokens.pop(0)
        self._log_likelihood += _compute_log_probability(self._model.get_logits(batch_index), token)
        if self._remaining_tokens:
            return [token]
        return Completion(log_probabilities=(self._log_likelihood,))


def merge_option_scores(request: ChoiceRequest, option_scores: Sequence[Completion]) -> Completion:
    """Combine the results of `OptionScoringDecoder`, in the order of `request.options`, into one completion."""
    token_count = sum(score.tokens for score in option_scores)
    seconds = sum(score.seconds for score in option_scores)
    for score in option_scores:
        if score.error:
            return score.copy_with(tokens=token_count, seconds=seconds)
    log_probabilities = np.array([score.log_probabilities[0] for score in option_scores])
    probabilities = _compute_softmax(log_probabilities)
    return Completion(
        text=request.options[log_probabilities.argmax()],
        confidence=probabilities.max(),
        probabilities=tuple(probabilities),
        log_probabilities=tuple(log_probabilities),
        tokens=token_count,
        seconds=seconds,
    )


def _create_sampler(model: LlamaModel, request: GenerateRequest) -> llama_cpp.llama_sampler_p:
    """Return a sampler chain, which the caller must free."""
    stages = []
    if request.json_schema:
        grammar = build_grammar(request.json_schema)
        grammar_stage = llama_cpp.llama_sampler_init_grammar(model.vocab, grammar.encode(), b"root")
        if not grammar_stage:
            raise ModelError(f"The model cannot follow this schema ({pop_logged_error()}).", code="schema_unsupported")
        stages.append(grammar_stage)
    if request.seed is None:
        stages.append(llama_cpp.llama_sampler_init_greedy())
    else:
        stages.append(llama_cpp.llama_sampler_init_top_k(_TOP_K))
        stages.append(llama_cpp.llama_sampler_init_temp(TEMPERATURE))
        stages.append(llama_cpp.llama_sampler_init_dist(request.seed))
    params = llama_cpp.llama_sampler_chain_default_params()
    chain: llama_cpp.llama_sampler_p = llama_cpp.llama_sampler_chain_init(params)
    for stage in stages:
        llama_cpp.llama_sampler_chain_add(chain, stage)
    return chain


def _compute_log_probability(logits: NDArray[np.float32], token: int) -> float:
    shifted_logits = logits - logits.max()
    return float(shifted_logits[token] - np.log(np.exp(shifted_logits).sum()))


def _compute_softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    probabilities: NDArray[np.float64] = np.exp(scores - np.logaddexp.reduce(scores))
    return probabilities


def _is_repeating(tokens: list[int]) -> bool:
    """Return whether the last tokens repeat with a short period. Such output continues until `max_tokens`."""
    window = tokens[-_REPETITION_WINDOW_TOKENS:]
    if len(window) < _REPETITION_WINDOW_TOKENS:
        return False
    return any(window[period:] == window[:-period] for period in range(1, _MAX_REPETITION_PERIOD + 1))
