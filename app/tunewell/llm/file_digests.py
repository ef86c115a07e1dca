"""Digests of local model files, cached so that each version of a file is read once."""

import hashlib
from pathlib import Path

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job, ProgressTracker
from tunewell.core.model import FrozenModel
from tunewell.llm.worker.ipc import InspectCommand, ModelTraits
from tunewell.llm.worker.process import WorkerProcess
from tunewell.storage import Database, Repository

_READ_CHUNK_BYTES = 4 * 1024 * 1024


def hash_file(path: Path, hasher: hashlib._Hash, job: Job) -> str:
    """Feed the file to `hasher`, with progress reports, and return the hexadecimal digest."""
    progress = ProgressTracker(job, "Checking the model file", path.stat().st_size)
    with path.open("rb") as file:
        while chunk := file.read(_READ_CHUNK_BYTES):
            hasher.update(chunk)
            progress.advance_progress(len(chunk))
    return hasher.hexdigest()


class _FileDigest(FrozenModel):
    sha256: str


class FileDigestCache:
    """Stores the SHA-256 and the traits of model files. `chat_worker` loads a file to find its traits."""

    def __init__(self, database: Database, chat_worker: WorkerProcess) -> None:
        self._digests = Repository(database, "file_digests", _FileDigest)
        self._traits = Repository(database, "file_digests", ModelTraits)
        self._chat_worker = chat_worker

    def compute_file_digest(self, path: Path, job: Job) -> str:
        """Return the file's SHA-256. It is computed again whenever the file's size or timestamps change."""
        stat = path.stat()
        key = compute_digest(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        record = self._digests.get_record(key)
        if record is None:
            record = _FileDigest(sha256=hash_file(path, hashlib.sha256(), job))
            self._digests.save_record(key, record)
        return record.sha256

    def compute_completion_digest(self, path: Path, job: Job) -> str:
        """Return the digest under which a chat model's completions are cached.

        Traits are part of it, unless all have their defaults: completions cached without regard to them are wrong.
        """
        file_digest = self.compute_file_digest(path, job)
        key = compute_digest("traits", file_digest)
        traits = self._traits.get_record(key)
        if traits is None:
            messages = list(self._chat_worker.run_command(InspectCommand(model_path=path), job))
            traits = next(message.traits for message in messages if message.traits)
            self._traits.save_record(key, traits)
        if traits == ModelTraits():
            return file_digest
        return compute_digest(file_digest, traits)
