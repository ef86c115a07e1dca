"""The entry point of the worker process: it reads commands from standard input and writes messages."""

import os
import queue
import signal
import sys
import threading
from typing import BinaryIO

# These are lazy so that `run_worker` starts to read its input before they load.
lazy import psutil
lazy from pydantic import TypeAdapter

lazy from tunewell.core.errors import format_error, get_error_code
lazy from tunewell.llm.native.command_handler import CommandHandler
lazy from tunewell.llm.worker.ipc import WorkerCommand, WorkerMessage

_STDOUT_DESCRIPTOR = 1
_STDERR_DESCRIPTOR = 2
_NICENESS = 10


def run_worker() -> None:
    """Run commands until standard input is closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The application handles Ctrl-C.
    message_stream = _reserve_stdout()
    input_lines = queue.SimpleQueue[bytes]()
    # Read before the slow imports, so that the application never blocks on a full pipe.
    threading.Thread(target=_read_input, args=(input_lines,), daemon=True).start()
    _lower_priority()

    handler = CommandHandler()
    command_adapter = TypeAdapter[WorkerCommand](WorkerCommand)
    while True:
        try:
            command = command_adapter.validate_json(input_lines.get())
            for message in handler.run_command(command):
                _send_message(message, message_stream)
            _send_message(WorkerMessage(is_final=True), message_stream)
        except Exception as error:  # noqa: BLE001 - the application re-raises it, and starts a new process
            _send_message(WorkerMessage(error=format_error(error), error_code=get_error_code(error)), message_stream)


def _reserve_stdout() -> BinaryIO:
    """Return the original standard output, and redirect whatever a library prints to standard error."""
    stream = os.fdopen(os.dup(_STDOUT_DESCRIPTOR), "wb")
    os.dup2(_STDERR_DESCRIPTOR, _STDOUT_DESCRIPTOR)
    return stream


def _read_input(input_lines: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        input_lines.put(line)
    # The application has exited or was killed, so the running command's result has no reader.
    os._exit(0)


def _lower_priority() -> None:
    """Give the window and the user's other programs priority, because inference uses every core."""
    process = psutil.Process()
    windows_priority = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None)
    process.nice(windows_priority or max(process.nice(), _NICENESS))


def _send_message(message: WorkerMessage, stream: BinaryIO) -> None:
    stream.write(message.model_dump_json().encode() + b"\n")
    stream.flush()


if __name__ == "__main__":
    run_worker()
