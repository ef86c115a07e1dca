"""A Python function as a language model."""

import math
import time
from collections.abc import Callable, Generator, Sequence

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.llm.protocol import Completion, CompletionRequest

_CHARACTERS_PER_TOKEN = 4


class FunctionModel:
    """A `LanguageModel` that calls `complete_prompt` with each request as plain text.

    Completions are cached only in this object, because `digest` cannot prove that the function's behavior is unchanged.
    """

    def __init__(self, name: str, complete_prompt: Callable[[str], str], digest: str) -> None:
        self.digest = digest
        self._name = name
        self._complete_prompt = complete_prompt
        self._cache: dict[str, Completion] = {}

    def generate_completions(
        self, requests: Sequence[CompletionRequest], job: Job
    ) -> Generator[tuple[int, Completion]]:
        for index, request in enumerate(requests):
            job.raise_if_cancelled()
            key = compute_digest(request)
            completion = self._cache.get(key)
            if completion is None:
                completion = self._call_function(_render_prompt(request))
                job.record_tokens(self._name, completion.tokens)
                if completion.error is None:
                    self._cache[key] = completion
            yield index, completion

    def _call_function(self, prompt: str) -> Completion:
        started_at = time.perf_counter()
        try:
            text = self._complete_prompt(prompt)
        except Exception as error:  # noqa: BLE001 - user code may raise anything, and the batch must continue
            message = f"The model {self._name} failed ({type(error).__name__}: {error})."
            return Completion(error=message, is_retryable=True)
        if not isinstance(text, str):
            return Completion(error=f"The model {self._name} gave {type(text).__name__}, not text.", is_retryable=True)
        token_count = math.ceil((len(prompt) + len(text)) / _CHARACTERS_PER_TOKEN)
        return Completion(text=text.strip(), tokens=token_count, seconds=time.perf_counter() - started_at)


def _render_prompt(request: CompletionRequest) -> str:
    parts = [f"Answer: {message.text}" if message.role == "assistant" else message.text for message in request.prompt]
    if request.kind == "choose":
        parts.append("Reply with exactly one of these:\n" + "\n".join(request.options))
    elif request.prefill:
        parts.append(request.prefill)
    return "\n\n".join(parts)
