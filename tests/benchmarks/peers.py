"""Time to tune and then predict the test rows, compared with DSPy's optimizers on `llama_cpp.server`.

Both use the same model file. Tunewell's time starts with an empty data directory and no loaded model. A peer's time
starts once its server accepts connections. A peer that times out is scored on the rows that it finished.
"""

import multiprocessing
import os
import queue
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

lazy import dspy

from tests.benchmarks.engine import CONTEXT_LENGTH
from tests.benchmarks.stopwatch import Timing, open_stopwatch
from tests.benchmarks.task_sets import (
    ACTOR,
    build_workflow_request,
    create_confirmed_workflow,
    get_set_settings,
    load_test_examples,
    open_temporary_workspace,
)
from tunewell.core.jobs import Job
from tunewell.llm.worker.thread_allocation import count_physical_cores
from tunewell.tasks.detection import infer_task_type

OPTIMIZER_NAMES = ("KNNFewShot", "BootstrapFewShot", "MIPROv2")

_HOST = "127.0.0.1"
_SERVER_POLL_INTERVAL_SECONDS = 0.1
_QUEUE_POLL_INTERVAL_SECONDS = 0.2
_MAX_ANSWER_TOKENS = 48
_MAX_PROPOSAL_TOKENS = 256
_NEIGHBOR_COUNT = 6


class _TunewellResult(NamedTuple):
    answers: list[str | None]
    timing: Timing
    summary: str
    model_path: Path | None


class _PeerResult(NamedTuple):
    answers: list[str | None]
    seconds: float
    status: str


def compare_with_dspy(set_directory, model_name, round_minutes, timeout_ratios):
    """Yield one line for Tunewell and one for each optimizer. The last two arguments are keyed by set name."""
    set_name = set_directory.name
    settings = get_set_settings(set_name) | {"model": model_name}
    request = build_workflow_request(set_directory, settings)
    test_examples = load_test_examples(set_directory)[: settings["test_row_count"]]
    inputs = [example.input for example in test_examples]
    task_type = infer_task_type(request.examples)

    def count_correct(answers):
        pairs = zip(answers, test_examples, strict=False)
        return sum(task_type.score_answer(answer or "", example.expected) for answer, example in pairs)

    tunewell = _run_tunewell(request, round_minutes[set_name], inputs)
    tunewell_seconds = tunewell.timing.wall_seconds
    correct_count = count_correct(tunewell.answers)
    yield f"Tunewell: {tunewell.timing}; {correct_count} of {len(inputs)} correct ({tunewell.summary})"
    for optimizer_name in OPTIMIZER_NAMES:
        timeout_seconds = timeout_ratios[set_name] * tunewell_seconds
        peer = _run_peer(optimizer_name, tunewell.model_path, request, inputs, timeout_seconds)
        finished_count = len(peer.answers)
        time_ratio = peer.seconds / tunewell_seconds
        yield (
            f"{optimizer_name}: {peer.status} after {peer.seconds:.0f} s ({time_ratio:.1f} times); "
            f"{count_correct(peer.answers)} of {finished_count} correct, "
            f"where Tunewell got {count_correct(tunewell.answers[:finished_count])}"
        )


def _run_tunewell(request, minutes, inputs):
    with open_stopwatch() as stopwatch, stopwatch.measure_time() as timing, open_temporary_workspace() as workspace:
        record = create_confirmed_workflow(workspace, "tuned", request)
        job = Job()
        round_record = workspace.tuning.run_round(record.id, job, minutes)
        if round_record.outcome == "recommend":
            workspace.versions.approve_recommendation(record.id, ACTOR, job)
        results = workspace.predictions.predict_many(record.id, inputs, job)
        model_path = workspace.model_manager.get_model(request.model_names[0]).path
    answers = [result.prediction.text for result in results]
    return _TunewellResult(answers, timing, f"{round_record.outcome}: {results[0].config_summary}", model_path)


def _run_peer(optimizer_name, model_path, request, inputs, timeout_seconds):
    """Run an optimizer in a child process, which is killed after `timeout_seconds`."""
    context = multiprocessing.get_context("spawn")
    answers: list[str | None] = []
    with _start_server(model_path) as base_url:
        answer_queue = context.Queue()
        process = context.Process(target=_run_dspy, args=(optimizer_name, base_url, request, inputs, answer_queue))
        process.start()
        start_time = time.perf_counter()
        deadline = start_time + timeout_seconds
        while len(answers) < len(inputs) and time.perf_counter() < deadline and not process.exitcode:
            with suppress(queue.Empty):
                answers.append(answer_queue.get(timeout=_QUEUE_POLL_INTERVAL_SECONDS))
        seconds = time.perf_counter() - start_time
        has_failed = bool(process.exitcode)
        process.kill()
        process.join()
    if has_failed:
        return _PeerResult(answers, seconds, "failed")
    return _PeerResult(answers, seconds, "finished" if len(answers) == len(inputs) else "timed out")


@contextmanager
def _start_server(model_path):
    """Run `llama_cpp.server` on a free local port, and yield its base URL."""
    with socket.create_server((_HOST, 0)) as probe_socket:
        _, port = probe_socket.getsockname()
    options = {
        "model": model_path,
        "host": _HOST,
        "port": port,
        "n_ctx": CONTEXT_LENGTH,
        "flash_attn": True,
        "n_threads": count_physical_cores(),
        "n_threads_batch": count_physical_cores(),
        "logits_all": False,
        "verbose": False,
    }
    command = [sys.executable, "-m", "llama_cpp.server", *(f"--{name}={value}" for name, value in options.items())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            _wait_until_listening(server, port)
            yield f"http://{_HOST}:{port}/v1"
        finally:
            server.kill()


def _wait_until_listening(server, port):
    while server.poll() is None:
        with suppress(OSError), socket.create_connection((_HOST, port)):
            return
        time.sleep(_SERVER_POLL_INTERVAL_SECONDS)
    raise RuntimeError(f"llama_cpp.server exited with status {server.returncode} before it listened on port {port}.")


def _run_dspy(optimizer_name, base_url, request, inputs, answer_queue):
    """Optimize a DSPy program, then put its answer to each of `inputs` on `answer_queue`.

    The program's output is a plain string, because typed labels are slower. It is parsed as leniently as the output of
    Tunewell's baseline.
    """
    # LiteLLM reads this when `dspy` is first used, and otherwise downloads its price list.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    _discard_output()
    task_type = infer_task_type(request.examples)
    examples = [*request.examples, *request.held_out]
    schema = task_type.infer_output_schema(examples)

    def parse_answer(completion, input_text):
        return task_type.parse_completion(completion, input_text, schema, has_reasoning=False)

    def score_prediction(example, prediction, trace=None):
        return task_type.score_answer(parse_answer(prediction.answer, example.text) or "", example.answer)

    dspy.configure_cache(enable_disk_cache=False)
    # A small model fails the default adapter's format. DSPy then retries with this adapter, which loses the cached
    # prompt prefix.
    language_model = _create_language_model(base_url, temperature=0, max_tokens=_MAX_ANSWER_TOKENS)
    dspy.configure(lm=language_model, adapter=dspy.JSONAdapter())
    # The nearest neighbors already show labels, so a list of them would only lengthen each prompt.
    omits_labels = optimizer_name == "KNNFewShot" and task_type.has_closed_label_set
    instructions = "" if omits_labels else task_type.build_instructions(schema)
    program = dspy.Predict(dspy.Signature("text -> answer", f"{request.task_prompt}\n{instructions}".strip()))
    train_set = [dspy.Example(text=example.input, answer=example.expected).with_inputs("text") for example in examples]

    with open_temporary_workspace() as workspace:
        program = _optimize_program(optimizer_name, program, train_set, score_prediction, workspace, base_url)
        for input_text in inputs:
            try:
                answer_queue.put(parse_answer(program(text=input_text).answer, input_text))
            except dspy.utils.exceptions.AdapterParseError:
                answer_queue.put(None)


def _optimize_program(optimizer_name, program, train_set, metric, workspace, base_url):
    if optimizer_name == "KNNFewShot":
        encoder_name = workspace.model_manager.get_default_model("encoder").name
        encoder = workspace.model_manager.open_encoder(encoder_name, Job())
        embedder = dspy.Embedder(lambda texts: encoder.embed_texts(texts, Job()), caching=False)
        return dspy.KNNFewShot(_NEIGHBOR_COUNT, train_set, embedder, max_bootstrapped_demos=0).compile(program)
    if optimizer_name == "BootstrapFewShot":
        return dspy.BootstrapFewShot(metric, max_errors=len(train_set)).compile(program, trainset=train_set)
    prompt_model = _create_language_model(base_url, max_tokens=_MAX_PROPOSAL_TOKENS)
    optimizer = dspy.MIPROv2(metric, prompt_model, auto="light", num_threads=1, max_errors=len(train_set))
    return optimizer.compile(program, trainset=train_set, program_aware_proposer=False, data_aware_proposer=False)


def _create_language_model(base_url, **options):
    return dspy.LM("openai/local", api_base=base_url, api_key="none", model_type="chat", **options)


def _discard_output():
    null_descriptor = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_descriptor, sys.stdout.fileno())
    os.dup2(null_descriptor, sys.stderr.fileno())
