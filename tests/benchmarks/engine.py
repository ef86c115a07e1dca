"""Tunewell's engine compared with a plain llama-cpp-python loop, on the same model file, threads and prompts.

Both are warmed up first, and neither caches results.
"""

import json
import subprocess
import sys
import time

lazy from llama_cpp import Llama, LlamaGrammar

from tests.benchmarks.stopwatch import open_stopwatch
from tests.benchmarks.task_sets import load_pool_examples, open_temporary_workspace
from tunewell.core.jobs import Job
from tunewell.llm.protocol import ChoiceRequest, GenerateRequest, Message
from tunewell.llm.worker.thread_allocation import count_physical_cores
from tunewell.tasks.base import OutputSchema
from tunewell.tasks.numeric import NumericAnswer

CONTEXT_LENGTH = 4096

_WARM_UP_PROMPT = (Message(role="user", text="Hello"),)
_MAX_LABEL_TOKENS = 100


def measure_label_choice(set_directory, model_name, row_count):
    """Compare the choice of a label from a list in the prompt. The plain loop is constrained by a grammar."""
    pool = load_pool_examples(set_directory)
    labels = tuple(sorted({example.expected for example in pool}))
    task_prompt = "Answer with one of these:\n" + "\n".join(labels)

    def score_completion(completion, example):
        return completion == example.expected

    examples = pool[:row_count]
    return _compare_engines(model_name, task_prompt, examples, score_completion, _MAX_LABEL_TOKENS, labels)


def measure_generation(set_directory, model_name, row_count, max_tokens):
    """Compare unconstrained step-by-step reasoning that ends in a number."""
    task_type = NumericAnswer()

    def score_completion(completion, example):
        answer = task_type.parse_completion(completion, example.input, OutputSchema(), has_reasoning=True)
        return task_type.score_answer(answer or "", example.expected)

    examples = load_pool_examples(set_directory)[:row_count]
    return _compare_engines(model_name, "Work it out step by step.", examples, score_completion, max_tokens)


def measure_cpu_contention(set_directory, model_name, row_count, max_tokens):
    """Time Tunewell's generation alone, and then while another process saturates one core."""
    examples = load_pool_examples(set_directory)[:row_count]
    prompts = [(Message(role="user", text=example.input),) for example in examples]

    def measure_generation_time():
        with open_stopwatch() as stopwatch, open_temporary_workspace() as workspace:
            model = workspace.model_manager.open_chat_model(model_name, Job())
            _, timing = run_tunewell_engine(model, prompts, stopwatch, max_tokens=max_tokens)
            return timing

    idle_timing = measure_generation_time()
    yield f"alone: {idle_timing}"
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy_process:
        try:
            contended_timing = measure_generation_time()
        finally:
            busy_process.kill()
    slowdown = contended_timing.wall_seconds / idle_timing.wall_seconds
    yield f"with a busy process: {contended_timing}; {slowdown:.1f} times as long"


def run_plain_loop(model_path, prompts, *, max_tokens, labels=()):
    """Return the completion of each prompt, which is one of `labels` if there are any, and the total seconds.

    `Llama` reuses the cached prefix that a prompt shares with the previous one.
    """
    llama = Llama(
        str(model_path),
        n_ctx=CONTEXT_LENGTH,
        n_threads=count_physical_cores(),
        n_threads_batch=count_physical_cores(),
        flash_attn=True,
        verbose=False,
    )
    grammar = None
    if labels:
        grammar = LlamaGrammar.from_string("root ::= " + " | ".join(map(json.dumps, labels)), verbose=False)

    def complete_prompt(prompt, token_limit):
        messages = [{"role": message.role, "content": message.text} for message in prompt]
        response = llama.create_chat_completion(messages, grammar=grammar, temperature=0, max_tokens=token_limit)
        return response["choices"][0]["message"]["content"]

    complete_prompt(_WARM_UP_PROMPT, 1)
    start_time = time.perf_counter()
    completions = [complete_prompt(prompt, max_tokens) for prompt in prompts]
    seconds = time.perf_counter() - start_time
    llama.close()
    return completions, seconds


def run_tunewell_engine(model, prompts, stopwatch, *, max_tokens, labels=()):
    """Return the completion of each prompt, which is one of `labels` if there are any, and the total `Timing`."""
    requests = [
        ChoiceRequest(prompt=prompt, options=labels)
        if labels
        else GenerateRequest(prompt=prompt, max_tokens=max_tokens)
        for prompt in prompts
    ]
    list(model.generate_completions([GenerateRequest(prompt=_WARM_UP_PROMPT, max_tokens=1)], Job()))
    with stopwatch.measure_time() as timing:
        completions_by_index = dict(model.generate_completions(requests, Job()))
    return [completions_by_index[index].text for index in range(len(requests))], timing


def _compare_engines(model_name, task_prompt, examples, score_completion, max_tokens, labels=()):
    system_message = Message(role="system", text=task_prompt)
    prompts = [(system_message, Message(role="user", text=example.input)) for example in examples]

    def format_quality(completions):
        correct_count = sum(map(score_completion, completions, examples, strict=True))
        return f"{correct_count} of {len(examples)} correct, {sum(map(len, completions)):,} characters"

    with open_stopwatch() as stopwatch, open_temporary_workspace() as workspace:
        model_path = workspace.models.install_model(model_name, Job()).path
        completions, loop_seconds = run_plain_loop(model_path, prompts, max_tokens=max_tokens, labels=labels)
        yield f"plain loop: {loop_seconds:.1f} s; {format_quality(completions)}"
        model = workspace.model_manager.open_chat_model(model_name, Job())
        completions, timing = run_tunewell_engine(model, prompts, stopwatch, max_tokens=max_tokens, labels=labels)
        yield f"Tunewell: {timing}; {format_quality(completions)}"
        yield f"ratio: {loop_seconds / timing.wall_seconds:.2f}"
