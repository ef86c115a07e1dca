"""Load time, memory and speed of a model with random weights and the architecture of the default model."""

import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication

from tests.benchmarks.engine import run_plain_loop, run_tunewell_engine
from tests.benchmarks.stopwatch import open_stopwatch
from tests.benchmarks.task_sets import open_temporary_workspace
from tests.random_qwen3 import EIGHT_BILLION, TEMPLATE, write_random_qwen3
from tunewell.core.jobs import Job
from tunewell.gui.main_window import MainWindow
from tunewell.llm.catalog import select_encoders
from tunewell.llm.protocol import Message

_MODEL_NAME = "large"
_BYTES_PER_GIGABYTE = 1e9
_MEMORY_POLL_INTERVAL_SECONDS = 0.25
_ENCODER_INPUT = "The parcel has not come, and I would like to know where it is."
_ENCODER_BATCH_SIZE = 64


class _MemoryMonitor:
    """Records the peak resident memory of this process and its descendants, including mapped files."""

    def __init__(self):
        self.peak_bytes = 0
        self._stop_event = threading.Event()
        self._thread = threading.Thread(target=self._poll_memory)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop_event.set()
        self._thread.join()

    def _poll_memory(self):
        while not self._stop_event.wait(_MEMORY_POLL_INTERVAL_SECONDS):
            with suppress(psutil.NoSuchProcess):
                processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
                self.peak_bytes = max(self.peak_bytes, sum(process.memory_info().rss for process in processes))


def measure_large_model(row_count, max_tokens):
    """Yield the figures of generating `max_tokens` for each of `row_count` prompts, with the window open."""
    # Each token of this model's vocabulary is one character, so the prompts are short.
    prompts = [(Message(role="user", text=f"{index} x"),) for index in range(row_count)]
    with tempfile.TemporaryDirectory() as directory, open_stopwatch() as stopwatch:
        model_path = Path(directory, "large.gguf")
        write_random_qwen3(model_path, EIGHT_BILLION, TEMPLATE)
        yield f"file: {model_path.stat().st_size / _BYTES_PER_GIGABYTE:.2f} GB"

        with _MemoryMonitor() as memory_monitor, open_temporary_workspace() as workspace:
            application = QApplication.instance() or QApplication([])
            window = MainWindow(workspace)
            window.show()
            application.processEvents()
            job = Job()
            with stopwatch.measure_time() as load_timing:
                workspace.models.add_model(str(model_path), _MODEL_NAME, job)
            for encoder_name in select_encoders([_ENCODER_INPUT]):
                encoder = workspace.model_manager.open_encoder(encoder_name, job)
                encoder.embed_texts([_ENCODER_INPUT] * _ENCODER_BATCH_SIZE, job)
            model = workspace.model_manager.open_chat_model(_MODEL_NAME, job)
            _, timing = run_tunewell_engine(model, prompts, stopwatch, max_tokens=max_tokens)
            window.force_close()
        yield f"loading and a first completion: {load_timing}"
        yield f"peak memory with the window and the encoders: {memory_monitor.peak_bytes / _BYTES_PER_GIGABYTE:.2f} GB"

        _, loop_seconds = run_plain_loop(model_path, prompts, max_tokens=max_tokens)
        token_count = row_count * max_tokens
        yield f"generated tokens per second: {token_count / timing.wall_seconds:.1f} ({timing})"
        yield f"plain loop: {token_count / loop_seconds:.1f}; ratio: {loop_seconds / timing.wall_seconds:.2f}"
