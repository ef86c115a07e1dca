"""The rotating log file of a data directory, which contains no user data.

Callers log only ids, counts and codes. An exception's message may quote a row, so an exception is written as its stack
frames, its type and its error code.
"""

import logging
import os
import threading
import time
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from tunewell.core.errors import get_error_code
from tunewell.core.files import PRIVATE_MODE

LOG_FILE_NAME = "tunewell.log"
MAX_LOG_BYTES = 1 << 20
_LOCK_TIMEOUT_SECONDS = 1

_package_logger = logging.getLogger("tunewell")
_handlers: dict[Path, logging.Handler] = {}
_reference_counts: Counter[Path] = Counter()
_handlers_lock = threading.Lock()


class LogFile:
    """Sends the records of the `tunewell` logger to the log file in `data_directory`, until it is closed.

    Instances for the same directory share one handler, so each record is written once. The logger's level is set to
    INFO unless the application has set one.
    """

    def __init__(self, data_directory: Path) -> None:
        self.path = data_directory.resolve() / LOG_FILE_NAME
        self._is_open = True
        with _handlers_lock:
            _reference_counts[self.path] += 1
            if self.path not in _handlers:
                _handlers[self.path] = _SharedFileHandler(self.path)
                _package_logger.addHandler(_handlers[self.path])
        if _package_logger.level == logging.NOTSET:
            _package_logger.setLevel(logging.INFO)

    def close(self) -> None:
        """Stop writing, unless another instance has the same file open. A second call does nothing."""
        with _handlers_lock:
            if not self._is_open:
                return
            self._is_open = False
            _reference_counts[self.path] -= 1
            if not _reference_counts[self.path]:
                del _reference_counts[self.path]
                _package_logger.removeHandler(_handlers.pop(self.path))


class _SharedFileHandler(logging.Handler):
    """Appends to a file that several processes share, and keeps one rotated file.

    `RotatingFileHandler` keeps its file open, so it would go on writing to a file that another process has rotated,
    and would prevent the rotation on Windows. This handler opens the file for each record, under a file lock.
    """

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.setFormatter(_RedactingFormatter())
        self._path = path

    def emit(self, record: logging.LogRecord) -> None:
        try:
            content = f"{self.format(record)}\n".encode(errors="backslashreplace")
        except Exception:  # noqa: BLE001 - a handler must not raise
            self.handleError(record)
            return
        # A full disk or a lock timeout drops the record, and does not fail the operation that logged it.
        with suppress(OSError), FileLock(f"{self._path}.lock", timeout=_LOCK_TIMEOUT_SECONDS, mode=PRIVATE_MODE):
            self._rotate_if_full(len(content))
            with open(self._path, "ab", opener=_open_private_file) as file:
                file.write(content)

    def _rotate_if_full(self, added_byte_count: int) -> None:
        # On Windows the rename fails while a viewer has the file open. The next record tries again.
        with suppress(OSError):
            if self._path.stat().st_size + added_byte_count > MAX_LOG_BYTES:
                self._path.replace(f"{self._path}.1")


def _open_private_file(path: str, flags: int) -> int:
    return os.open(path, flags, PRIVATE_MODE)


class _RedactingFormatter(logging.Formatter):
    """Omits the message of every exception. It ignores `record.exc_text`, which another formatter may have set."""

    def format(self, record: logging.LogRecord) -> str:
        timestamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        lines = [f"{timestamp} {record.levelname} [{record.process}] {record.name}: {_format_message(record)}"]
        if record.exc_info and record.exc_info[1] is not None:
            lines.extend(_format_traceback(record.exc_info[1], visited_ids=set()))
        return "\n".join(lines)


def _format_message(record: logging.LogRecord) -> str:
    template = str(_redact_argument(record.msg))
    if not record.args:
        return template
    if isinstance(record.args, Mapping):
        return template % {key: _redact_argument(value) for key, value in record.args.items()}
    return template % tuple(map(_redact_argument, record.args))


def _redact_argument(argument: object) -> object:
    return _describe_error(argument) if isinstance(argument, BaseException) else argument


def _describe_error(error: BaseException) -> str:
    return f"{type(error).__qualname__} (code {get_error_code(error)})"


def _format_traceback(error: BaseException, visited_ids: set[int]) -> Iterator[str]:
    """Yield the lines for `error`, its causes and its group members. A source line may hold data, so none is read."""
    if id(error) in visited_ids:
        return
    visited_ids.add(id(error))
    yield f"  {_describe_error(error)}"
    for frame, line_number in traceback.walk_tb(error.__traceback__):
        yield f'    File "{frame.f_code.co_filename}", line {line_number}, in {frame.f_code.co_qualname}'
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield "  Group member:"
            yield from _format_traceback(member, visited_ids)
    cause = error.__cause__ or error.__context__
    if cause is not None:
        yield "  Caused by:"
        yield from _format_traceback(cause, visited_ids)
