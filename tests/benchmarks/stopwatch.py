"""Measurement of wall time, and of the part of it that Tunewell's worker processes spend inside llama.cpp.

Run as a script, this module is the worker process. It appends the duration of each llama.cpp call to a log file.
"""

import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

lazy import llama_cpp

lazy from tunewell.llm.native.__main__ import run_worker

_TIMED_FUNCTION_NAMES = ("llama_decode", "llama_model_load_from_file", "llama_init_from_model")


@dataclass
class Timing:
    wall_seconds: float = 0
    native_seconds: float = 0

    def __str__(self):
        return f"{self.wall_seconds:.1f} s, {self.native_seconds / self.wall_seconds:.0%} of it in llama.cpp"


@dataclass(frozen=True)
class Stopwatch:
    log_path: Path

    @contextmanager
    def measure_time(self):
        """Yield a `Timing` of the block, which is filled in when the block exits."""
        timing = Timing()
        earlier_call_count = len(self._read_call_durations())
        start_time = time.perf_counter()
        yield timing
        timing.wall_seconds = time.perf_counter() - start_time
        timing.native_seconds = sum(self._read_call_durations()[earlier_call_count:])

    def _read_call_durations(self):
        return [float(duration) for duration in self.log_path.read_text().split()]


@contextmanager
def open_stopwatch():
    """Yield a `Stopwatch`. It sees only the worker processes that start inside the block."""
    with tempfile.TemporaryDirectory() as directory:
        log_path = Path(directory, "call_durations.log")
        log_path.touch()
        worker_command = [sys.executable, "-P", __file__, str(log_path)]
        with patch("tunewell.llm.worker.process.WORKER_COMMAND_LINE", worker_command):
            yield Stopwatch(log_path)


def _add_timing(function, log_file):
    def call_with_timing(*arguments):
        start_time = time.perf_counter()
        result = function(*arguments)
        print(time.perf_counter() - start_time, file=log_file, flush=True)
        return result

    return call_with_timing


def _run_timed_worker(log_path):
    with log_path.open("a") as log_file:
        for name in _TIMED_FUNCTION_NAMES:
            setattr(llama_cpp, name, _add_timing(getattr(llama_cpp, name), log_file))
        run_worker()


if __name__ == "__main__":
    _run_timed_worker(Path(sys.argv[1]))
