"""The child process that runs llama.cpp, so that a native crash or a cancellation never ends the application."""

import logging
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator
from contextlib import suppress

from tunewell.core.errors import ModelError
from tunewell.core.jobs import POLL_SECONDS, Job
from tunewell.llm.worker import WORKER_ARGUMENTS
from tunewell.llm.worker.ipc import WorkerCommand, WorkerMessage

logger = logging.getLogger(__name__)

WORKER_COMMAND_LINE = [sys.executable, *WORKER_ARGUMENTS]


class WorkerProcess:
    """A worker that starts on first use, keeps its model loaded, and runs one command at a time."""

    def __init__(self) -> None:
        self._command_lock = threading.Lock()
        self._child: _ChildProcess | None = None

    def run_command(self, command: WorkerCommand, job: Job) -> Generator[WorkerMessage]:
        """Send `command` and yield its messages. Closing the generator before the final one kills the process.

        Raises:
            ModelError: The command failed, with the worker's error code, or the process exited (`worker_crashed`).
        """
        job.raise_if_cancelled()
        while not self._command_lock.acquire(timeout=POLL_SECONDS):
            job.raise_if_cancelled()
        is_finished = False
        try:
            child = self._ensure_running()
            child.send_command(command)
            while not is_finished:
                message = child.receive_message(job)
                if message.error:
                    logger.warning("Worker command %s failed: %s", command.command_type, message.error_code)
                    raise ModelError(message.error, code=message.error_code)
                is_finished = message.is_final
                yield message
        finally:
            if not is_finished:
                self.close()
            self._command_lock.release()

    def close(self) -> None:
        """Kill the process. The next command starts a new one."""
        child = self._child
        self._child = None
        if child:
            child.kill_process()

    def _ensure_running(self) -> _ChildProcess:
        child = self._child
        if child is None or not child.is_alive:
            self.close()
            child = _ChildProcess()
            self._child = child
        return child


class _ChildProcess:
    """One operating system process, with a thread that queues the lines of its standard output."""

    def __init__(self) -> None:
        self._stderr_file = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `kill_process`
        self._process = subprocess.Popen(
            WORKER_COMMAND_LINE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr_file
        )
        logger.info("Started worker process %d", self._process.pid)
        self._output_lines = queue.SimpleQueue[bytes]()
        self._reader_thread = threading.Thread(target=self._read_output, daemon=True)
        self._reader_thread.start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send_command(self, command: WorkerCommand) -> None:
        assert self._process.stdin
        # If the process has exited, `receive_message` reports that, with the cause.
        with suppress(OSError):
            self._process.stdin.write(command.model_dump_json().encode() + b"\n")
            self._process.stdin.flush()

    def receive_message(self, job: Job) -> WorkerMessage:
        while True:
            job.raise_if_cancelled()
            try:
                line = self._output_lines.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if not line.endswith(b"\n"):
                raise self._build_crash_error()
            return WorkerMessage.model_validate_json(line)

    def kill_process(self) -> None:
        self._process.kill()
        self._process.wait()
        self._reader_thread.join()
        for stream in (self._process.stdin, self._process.stdout, self._stderr_file):
            assert stream
            with suppress(OSError):
                stream.close()

    def _read_output(self) -> None:
        """Queue each output line, and then an empty one that marks the end of the stream."""
        assert self._process.stdout
        for line in self._process.stdout:
            self._output_lines.put(line)
        self._output_lines.put(b"")

    def _build_crash_error(self) -> ModelError:
        exit_status = self._process.wait()
        logger.warning("Worker process %d exited with status %d", self._process.pid, exit_status)
        self._stderr_file.seek(0)
        stderr_lines = self._stderr_file.read().decode(errors="replace").strip().splitlines()
        cause = "The usual cause is too little memory for this model."
        if stderr_lines:
            cause = f"It said: {stderr_lines[-1]}"
        return ModelError(
            f"The model stopped unexpectedly (status {exit_status}). Finished answers are kept. {cause}",
            code="worker_crashed",
            exit_status=exit_status,
        )
