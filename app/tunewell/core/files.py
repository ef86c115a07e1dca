"""Decoding of file content, and atomic writes that preserve the file that they replace."""

import codecs
import errno
import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Protocol
from weakref import WeakSet

lazy import chardet

from tunewell.core.clock import get_utc_now
from tunewell.core.errors import FileAccessError
from tunewell.core.ids import generate_id

PRIVATE_MODE = 0o600
_DEFAULT_MODE = 0o666
_TEXT_BYTES = b"\t\n\r" + bytes(range(0x20, 0x100))
_DECODE_CHUNK_BYTES = 1 << 20
_BYTE_ORDER_MARK = "\ufeff"
_BACKUP_ID_LENGTH = 4


class SaveGuard(Protocol):
    """Protects the input and output files of one data directory. Every `path` is resolved."""

    def check_replaceable(self, path: Path) -> None:
        """Raise `TunewellError` if `path` must not be written."""

    def is_disposable(self, path: Path) -> bool:
        """Return whether the file at `path` is an unmodified output that is not also an input."""

    def record_save(self, path: Path, backup_path: Path | None) -> None:
        """Record that `path` was written. `backup_path` is the copy of the replaced file, if one was made."""


save_guards: WeakSet[SaveGuard] = WeakSet()
"""One guard for each open workspace. The set is global so that no writer can omit the check."""


def decode_bytes(content: bytes) -> str:
    """Decode `content` with its detected encoding. Raise `LookupError` or `UnicodeError` if it is not text."""
    # Detection holds the GIL for about 10 ms a megabyte. Without control bytes, valid UTF-8 needs none.
    if not any(chunk.translate(None, _TEXT_BYTES) for chunk in _iterate_chunks(content)):
        with suppress(UnicodeDecodeError):
            return "".join(codecs.iterdecode(_iterate_chunks(content), "utf-8")).lstrip(_BYTE_ORDER_MARK)
    encoding = chardet.detect(content, max_bytes=len(content) or 1, prefer_superset=True)["encoding"]
    return content.decode(encoding or "").lstrip(_BYTE_ORDER_MARK)


def _iterate_chunks(content: bytes) -> Iterator[bytes]:
    """Yield slices of `content`, between which another thread can take the GIL."""
    for start in range(0, len(content), _DECODE_CHUNK_BYTES):
        yield content[start : start + _DECODE_CHUNK_BYTES]


def check_replaceable(path: Path) -> None:
    """Raise `TunewellError` if `path` is an input or a file of the data directory.

    `open_atomic_writer` does this check too. Call it directly to fail before a long computation.
    """
    for guard in list(save_guards):
        guard.check_replaceable(path.resolve())


@contextmanager
def open_atomic_writer(path: Path, *, is_private: bool = False) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` if the block succeeds. `is_private` gives it mode 0600.

    An existing file is first copied within its directory, unless it is an unmodified output. An `OSError` is raised as
    `FileAccessError`.
    """
    target = path.resolve()
    guards = list(save_guards)
    backup_path = None
    try:
        check_replaceable(target)
        with create_temporary_file(target, is_private=is_private) as temporary_path:
            with temporary_path.open("r+b") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not is_private:
                with suppress(OSError):
                    shutil.copymode(target, temporary_path)
            if target.is_file() and not (guards and all(guard.is_disposable(target) for guard in guards)):
                backup_path = _preserve_existing_file(target, temporary_path)
            temporary_path.replace(target)
        for guard in guards:
            guard.record_save(target, backup_path)
    except OSError as error:
        raise build_save_error(path, error) from error


def write_atomically(path: Path, content: bytes, *, is_private: bool = False) -> None:
    """Write `content` to `path` through `open_atomic_writer`."""
    with open_atomic_writer(path, is_private=is_private) as file:
        file.write(content)


@contextmanager
def create_temporary_file(target: Path, *, is_private: bool) -> Iterator[Path]:
    """Yield the path of an empty file in the directory of `target`. It is deleted on exit unless it was renamed."""
    temporary_path = target.with_name(f".tunewell-{generate_id()}.partial")
    # An existing target may be private, and its mode is copied only after the write.
    mode = PRIVATE_MODE if is_private or target.exists() else _DEFAULT_MODE
    temporary_path.touch(mode, exist_ok=False)
    try:
        yield temporary_path
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def sync_file(path: Path) -> None:
    """Flush the content of `path` to the disk."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def rename_durably(source: Path, target: Path) -> None:
    """Flush `source` and rename it to `target`, so that a crash cannot leave `target` incomplete."""
    sync_file(source)
    source.replace(target)


def build_save_error(path: Path, error: OSError) -> FileAccessError:
    """Return the error to raise for an `OSError` that occurred while `path` was written."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return FileAccessError(
            f"The disk is full, so {path.name} was not saved. Free some space, or save it on another disk.",
            code="disk_full",
            file_name=path.name,
        )
    if error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY):
        return FileAccessError(
            f"{path.name} is open in another program, or is read-only. Close it there, or save under another name.",
            code="file_not_writable",
            file_name=path.name,
        )
    return FileAccessError(
        f"{path} could not be saved ({error.strerror}). Choose another name or directory.",
        code="file_save_failed",
        path=path,
        reason=error.strerror,
    )


def generate_backup_path(path: Path) -> Path:
    """Return a unique, timestamped path beside `path` for a copy of its content."""
    unique_part = f"{get_utc_now():%Y%m%d-%H%M%S}-{generate_id()[:_BACKUP_ID_LENGTH]}"
    return path.with_name(f"{_format_backup_prefix(path)}{unique_part}{path.suffix}")


def _format_backup_prefix(path: Path) -> str:
    return f"{path.stem}.before-"


def _preserve_existing_file(target: Path, replacement: Path) -> Path | None:
    """Return the path of a new or existing copy of `target`, or None if `replacement` has the same bytes."""
    filecmp.clear_cache()
    if filecmp.cmp(target, replacement, shallow=False):
        return None
    prefix = _format_backup_prefix(target)
    for sibling in target.parent.iterdir():
        if sibling.name.startswith(prefix) and filecmp.cmp(target, sibling, shallow=False):
            return sibling
    backup_path = generate_backup_path(target)
    with create_temporary_file(backup_path, is_private=True) as temporary_path:
        shutil.copyfile(target, temporary_path)
        sync_file(temporary_path)  # Before `copystat`, which may make the file read-only.
        with suppress(OSError):
            shutil.copystat(target, temporary_path)
        temporary_path.replace(backup_path)
    return backup_path
