"""Named locks that are shared by all threads and processes of one data directory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tunewell.core.errors import TunewellError

# `is_locked` holds a lock for an instant, which must not make `acquire_lock` fail.
_ACQUIRE_TIMEOUT_SECONDS = 0.5


class LockDirectory:
    """Exclusive, non-reentrant file locks. The operating system releases a lock when its process ends."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def acquire_lock(self, name: str, busy_error: TunewellError) -> Iterator[None]:
        """Hold the lock `name` for the duration of the block. Raise `busy_error` if it is already held."""
        lock = FileLock(self.path / name)
        try:
            lock.acquire(timeout=_ACQUIRE_TIMEOUT_SECONDS)
        except Timeout:
            raise busy_error from None
        try:
            yield
        finally:
            lock.release()

    def is_locked(self, name: str) -> bool:
        """Return whether any thread or process holds the lock `name`."""
        lock_path = self.path / name
        if not lock_path.is_file():  # Probing would create the file.
            return False
        try:
            with FileLock(lock_path).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def is_any_locked(self) -> bool:
        """Return whether any lock is held. Locks in subdirectories are not considered."""
        return any(self.is_locked(lock_path.name) for lock_path in self.path.glob("*"))

    def delete_lock_file(self, name: str) -> None:
        """Delete the file of a released lock. This is safe only if `name` is never acquired again."""
        with suppress(OSError):
            (self.path / name).unlink()
