"""Downloading one file from Hugging Face, with resumption and checksum verification."""

import hashlib
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

lazy import httpx2
lazy import huggingface_hub
lazy from huggingface_hub.errors import FileMetadataError

from tunewell.core.errors import ModelError
from tunewell.core.formatting import format_file_size
from tunewell.core.jobs import Job, ProgressTracker
from tunewell.core.model import FrozenModel
from tunewell.llm.file_digests import hash_file

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 120
_SHA1_HEX_LENGTH = 40
_SHA256_HEX_LENGTH = 64
_PARTIAL_NAME_CHECKSUM_LENGTH = 12


class DownloadError(ModelError):
    """A file could not be downloaded. The bytes received so far are kept for the next attempt."""


class RemoteFile(FrozenModel):
    """The metadata of a file on Hugging Face."""

    url: str
    size: int
    checksum: str
    """A SHA-256 for a large file, or a git blob SHA-1 for a small one."""


def fetch_file_metadata(url: str) -> RemoteFile:
    """Return the metadata of the file at `url`. Raises `DownloadError` if it is unavailable or has no checksum."""
    with _convert_network_errors():
        metadata = huggingface_hub.get_hf_file_metadata(url, token=False, timeout=_TIMEOUT_SECONDS)
    checksum = metadata.etag or ""
    if metadata.size is None or len(checksum) not in (_SHA1_HEX_LENGTH, _SHA256_HEX_LENGTH):
        raise DownloadError(
            "The server gave no checksum for the file, so it cannot be verified.", code="download_checksum_missing"
        )
    return RemoteFile(url=metadata.location, size=metadata.size, checksum=checksum)


def download_file(remote_file: RemoteFile, target_path: Path, progress_message: str, job: Job) -> None:
    """Download `remote_file`, resuming an earlier attempt. `target_path` is created only after verification.

    Raises:
        DownloadError: The disk is too full, the transfer failed, or the checksum does not match.
    """
    checksum_prefix = remote_file.checksum[:_PARTIAL_NAME_CHECKSUM_LENGTH]
    partial_path = target_path.with_name(f"{target_path.name}.{checksum_prefix}.part")
    partial_path.touch()
    missing_bytes = remote_file.size - partial_path.stat().st_size
    if missing_bytes > shutil.disk_usage(target_path.parent).free:
        raise DownloadError(
            f"The disk that holds {target_path.parent} does not have {format_file_size(missing_bytes)} free.",
            code="download_disk_full",
            directory=target_path.parent,
            missing_bytes=missing_bytes,
        )
    if missing_bytes > 0:
        logger.info("Downloading %d of %d bytes", missing_bytes, remote_file.size)
        with _convert_network_errors():
            _download_missing_bytes(remote_file, partial_path, progress_message, job)
    if hash_file(partial_path, _create_hasher(remote_file), job) != remote_file.checksum:
        partial_path.unlink()
        raise DownloadError(
            "The file arrived damaged (its checksum is wrong), and was removed.", code="download_checksum_mismatch"
        )
    partial_path.replace(target_path)


def _download_missing_bytes(remote_file: RemoteFile, partial_path: Path, progress_message: str, job: Job) -> None:
    """Append to `partial_path`, or overwrite it if the server ignores the `Range` header."""
    offset = partial_path.stat().st_size
    headers = {"Range": f"bytes={offset}-", "Accept-Encoding": "identity"}
    with huggingface_hub.get_session().stream(
        "GET", remote_file.url, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True
    ) as response:
        response.raise_for_status()
        is_resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        progress = ProgressTracker(job, progress_message, remote_file.size, offset if is_resumed else 0)
        with partial_path.open("ab" if is_resumed else "wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                progress.advance_progress(len(chunk))


def _create_hasher(remote_file: RemoteFile) -> hashlib._Hash:
    if len(remote_file.checksum) == _SHA256_HEX_LENGTH:
        return hashlib.sha256()
    git_blob_header = f"blob {remote_file.size}\0".encode()
    return hashlib.sha1(git_blob_header)


@contextmanager
def _convert_network_errors() -> Iterator[None]:
    """Re-raise the errors of the HTTP client and of `huggingface_hub` as `DownloadError`."""
    try:
        yield
    except httpx2.HTTPError as error:
        response = getattr(error, "response", None)
        if response is None:
            cause = str(error) or type(error).__name__
            raise DownloadError(f"The connection failed ({cause}).", code="download_connection_failed") from error
        raise DownloadError(
            f"The server refused the download (status {response.status_code}).",
            code="download_refused",
            status=response.status_code,
        ) from error
    except FileMetadataError as error:
        raise DownloadError(
            "The address is not that of a file on Hugging Face.", code="download_url_invalid"
        ) from error
