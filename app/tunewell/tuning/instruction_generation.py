"""Reflection: an LLM reads errors on the train set and writes an instruction to prevent them."""

import json
import re
from collections.abc import Sequence

from pydantic import Field, ValidationError

from tunewell.core.formatting import truncate_text
from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.evaluation.train_evaluator import ScoredPrediction, TrainEvaluator
from tunewell.llm.protocol import Completion, GenerateRequest, Message, generate_completion
from tunewell.parsing.completions import find_json_object
from tunewell.parsing.reasoning import strip_reasoning
from tunewell.workflows.config import Candidate, PipelineConfig

_FAILURES_PER_PROMPT = 6
_MAX_INPUT_LENGTH = 400
_MAX_ANSWER_LENGTH = 200
_DEFAULT_MAX_TOKENS = 200
_QUOTATION_WORD_COUNT = 8
"""An instruction that shares this many consecutive words with an input quotes it, and is not a general rule."""


class _Reflection(FrozenModel):
    hypothesis: str = Field(min_length=1)
    instruction: str = Field(min_length=1)


def generate_instruction(evaluator: TrainEvaluator, config: PipelineConfig, attempt: int) -> Candidate | None:
    """Return `config` with an instruction generated from its errors, or None if no usable one was generated.

    Each `attempt` reads different errors. It starts from the last evaluated rows, because the new candidate is
    raced on the first rows, and gets no credit for a row that it was generated from.
    """
    results = reversed(evaluator.get_results(config))
    llm_failures = [result for result in results if not result.is_correct and result.prediction.source == "model"]
    start = attempt * _FAILURES_PER_PROMPT
    failures = llm_failures[start : start + _FAILURES_PER_PROMPT]
    if not failures:
        return None

    prompt = _build_reflection_prompt(evaluator.task.prompt, config.instruction, failures)
    reflection = request_structured_completion(evaluator, prompt, _Reflection, attempt)
    if reflection is None:
        return None
    source_inputs = {failure.example.input for failure in failures}
    instruction_ngrams = _extract_word_ngrams(reflection.instruction)
    if any(instruction_ngrams & _extract_word_ngrams(text) for text in source_inputs):
        return None
    evaluator.instruction_sources[reflection.instruction] = source_inputs
    return Candidate(config=config.copy_with(instruction=reflection.instruction), hypothesis=reflection.hypothesis)


def call_reflection_model(evaluator: TrainEvaluator, request: GenerateRequest) -> Completion:
    """Send `request` to the last of the workflow's models."""
    model = evaluator.pipeline.dependencies.get_model(evaluator.task.models[-1], evaluator.job)
    return generate_completion(model, request, evaluator.job)


def request_structured_completion[T: FrozenModel](
    evaluator: TrainEvaluator,
    prompt: str,
    model_class: type[T],
    attempt: int = 0,
    max_tokens: int = _DEFAULT_MAX_TOKENS,
) -> T | None:
    """Have the reflection model fill the string fields of `model_class`. Attempt 0 is greedy; later ones sample.

    Returns:
        The parsed completion, or None if it is empty, truncated, only reasoning, or invalid.
    """
    field_names = list(model_class.model_fields)
    schema = {
        "type": "object",
        "properties": {name: {"type": "string"} for name in field_names},
        "required": field_names,
    }
    message = Message(role="user", text=f"{prompt}\n\nReply in JSON with the keys {' and '.join(field_names)}.")
    request = GenerateRequest(
        prompt=(message,), max_tokens=max_tokens, seed=attempt or None, json_schema=json.dumps(schema)
    )
    completion = call_reflection_model(evaluator, request)
    if completion.truncated:
        return None

    parsed = find_json_object(strip_reasoning(completion.text)) or {}
    values = {name: value.strip() for name, value in parsed.items() if name in field_names and isinstance(value, str)}
    try:
        return model_class.model_validate(values)
    except ValidationError:
        return None


def format_failures(failures: Sequence[ScoredPrediction]) -> str:
    """Format the input, prediction and target of each of `failures` for a prompt."""
    return "\n\n".join(map(_format_failure, failures))


def _format_failure(failure: ScoredPrediction) -> str:
    answer = failure.prediction.text or failure.prediction.error or "(none)"
    return (
        f"Input: {truncate_text(failure.example.input, _MAX_INPUT_LENGTH)}\n"
        f"Answer given: {truncate_text(answer, _MAX_ANSWER_LENGTH)}\n"
        f"Right answer: {failure.example.expected}"
    )


def _build_reflection_prompt(task_prompt: str, instruction: str, failures: Sequence[ScoredPrediction]) -> str:
    instruction_line = f"\nIts instruction so far: {instruction}" if instruction else ""
    return (
        f"An assistant has this task: {task_prompt}{instruction_line}\n\n"
        f"It got these wrong.\n\n{format_failures(failures)}\n\n"
        "As the hypothesis, say in one sentence why it goes wrong. As the instruction, write one or two "
        "sentences that would make it get such inputs right. State a general rule; do not quote the inputs."
    )


def _extract_word_ngrams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", normalize_text(text))
    starts = range(len(words) - _QUOTATION_WORD_COUNT + 1)
    return {tuple(words[start : start + _QUOTATION_WORD_COUNT]) for start in starts}
