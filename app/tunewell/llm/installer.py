"""Installing models: downloading and converting their files, and checking that a file or a server works."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
lazy import httpx2
lazy import huggingface_hub

from tunewell.core.errors import InvalidInputError, ModelError, NotFoundError
from tunewell.core.jobs import Job, ProgressEvent
from tunewell.llm import download
from tunewell.llm.catalog import CatalogEntry, list_suitable_entries
from tunewell.llm.gguf_header import has_gguf_magic
from tunewell.llm.model_info import ModelInfo
from tunewell.llm.protocol import ChoiceRequest, LanguageModel, Message, generate_completion
from tunewell.llm.providers.http import ServerModel
from tunewell.llm.providers.http_config import ServerConfig
from tunewell.llm.providers.http_metadata import MetadataUnavailableError, check_ollama_version, fetch_metadata
from tunewell.llm.providers.llama_cpp import LocalModel
from tunewell.llm.worker.ipc import ConvertCommand
from tunewell.llm.worker.process import WorkerProcess
from tunewell.storage import AuditLog

logger = logging.getLogger(__name__)

_LOCK_POLL_SECONDS = 0.2
_SMOKE_TEST_REQUEST = ChoiceRequest(
    prompt=(Message(role="user", text="Is the sea wet? Say yes or no."),), options=("yes", "no")
)


class ModelUnavailableError(ModelError):
    """A catalog model could not be downloaded.

    Attributes:
        name: The name of that model.
        smaller_entries: The smaller models with the same role that fit this computer, best first.
        fallback: The first of `smaller_entries`, or None.
    """

    def __init__(self, entry: CatalogEntry, cause: str) -> None:
        self.name = entry.name
        suitable_entries = list_suitable_entries(entry.role)
        self.smaller_entries = [other for other in suitable_entries if other.parameters < entry.parameters]
        self.fallback = self.smaller_entries[0] if self.smaller_entries else None
        remedy = f"or use the next model, {self.fallback.name}" if self.fallback else "and it will go on"
        super().__init__(
            f"{entry.title} could not be downloaded. {cause} Try again later, {remedy}.",
            code="model_download_failed",
            name=entry.name,
        )


class ModelInstaller:
    """Puts model files into `directory`. `chat_worker` runs the smoke test of a file that the user adds."""

    def __init__(self, directory: Path, audit_log: AuditLog, chat_worker: WorkerProcess) -> None:
        self._directory = directory
        self._audit_log = audit_log
        self._chat_worker = chat_worker

    def get_install_path(self, name: str) -> Path:
        """Return the path that the model `name` has once it is downloaded."""
        return self._directory / f"{name}.gguf"

    def install_catalog_model(self, model: ModelInfo, job: Job) -> None:
        """Download and convert `model`, unless it is installed or is not from the catalog.

        Raises:
            ModelUnavailableError: A download failed.
        """
        entry = model.catalog_entry
        if entry is None or model.is_installed:
            return
        with self._lock_staging_directory(model.name, job) as staging_directory:
            # Another job may have installed it while this one waited for the lock.
            if not model.is_installed:
                logger.info("Installing model %s", model.name)
                self._build_model_file(entry, staging_directory, job).replace(model.path)
                self._audit_log.append_entry("model", model.name, f"Downloaded {model.title}.", repo=entry.repo)
                logger.info("Installed model %s", model.name)

    def install_from_url(self, url: str, name: str, job: Job) -> Path:
        """Download the GGUF file at a Hugging Face `url`, validate it, and return its path."""
        install_path = self.get_install_path(name)
        with self._lock_staging_directory(name, job) as staging_directory:
            staged_path = staging_directory / install_path.name
            # A "/blob/" URL, as a browser shows it, leads to a web page and not to the file.
            remote_file = download.fetch_file_metadata(url.replace("/blob/", "/resolve/", 1))
            download.download_file(remote_file, staged_path, f"Downloading {name}", job)
            self.validate_model_file(staged_path, job)
            staged_path.replace(install_path)
        return install_path

    def validate_model_file(self, path: Path, job: Job) -> None:
        """Raise unless `path` is a GGUF chat model that loads and answers a test question."""
        if not path.is_file():
            raise NotFoundError(f"There is no file at {path}.", code="model_source_missing", path=path)
        if not has_gguf_magic(path):
            raise InvalidInputError(
                f"{path.name} is not a GGUF model file. Tunewell runs only .gguf files.",
                code="model_file_not_gguf",
                path=path,
            )
        job.report_event(ProgressEvent(message=f"Trying out {path.name}"))
        _run_smoke_test(LocalModel(name=path.name, path=path, digest="", worker=self._chat_worker), job)

    @contextmanager
    def _lock_staging_directory(self, name: str, job: Job) -> Iterator[Path]:
        """Yield a directory for unfinished files, to one job at a time. A failure keeps it, for resumption."""
        self._directory.mkdir(parents=True, exist_ok=True)
        staging_directory = self._directory / f"{name}.unfinished"
        lock = FileLock(self._directory / f"{name}.lock")
        while not lock.is_locked:
            try:
                lock.acquire(timeout=_LOCK_POLL_SECONDS)
            except Timeout:
                job.report_event(ProgressEvent(message=f"Waiting for {name} to download"))
                job.raise_if_cancelled()
        try:
            staging_directory.mkdir(exist_ok=True)
            yield staging_directory
            shutil.rmtree(staging_directory)
        finally:
            lock.release()

    def _build_model_file(self, entry: CatalogEntry, staging_directory: Path, job: Job) -> Path:
        """Download the files of `entry`, convert them if necessary, and return the path of the GGUF file."""
        _download_entry_files(entry, staging_directory, job)
        if entry.convert_to is None:
            return staging_directory / entry.files[0]
        job.report_event(ProgressEvent(message=f"Preparing {entry.title} for this computer"))
        target_path = staging_directory / "converted.gguf"
        command = ConvertCommand(
            source_directory=staging_directory, target_path=target_path, file_type=entry.convert_to
        )
        with closing(WorkerProcess()) as conversion_worker:
            list(conversion_worker.run_command(command, job))
        return target_path


def validate_server(name: str, server: ServerConfig, api_key: str, job: Job) -> ServerConfig:
    """Send `server` one fixed multiple-choice question, and return it with the remote hosts that it reported.

    Raises:
        ModelError: The server is unreachable, is too old, or gives no answer.
    """
    job.report_event(ProgressEvent(message=f"Trying out {name}"))
    remote_hosts = []

    def inspect_address(client: httpx2.Client, address: str) -> None:
        # The test question holds no user data, so a metadata failure need not hide the server's own error.
        with suppress(MetadataUnavailableError):
            metadata = fetch_metadata(client, address, server.dialect, server.model, previous=None)
            remote_hosts.append(metadata.remote_host)
            if server.dialect == "ollama":
                check_ollama_version(client, address)

    _run_smoke_test(ServerModel(name, server, api_key, inspect_address), job)
    return server.add_remote_hosts(remote_hosts)


def _download_entry_files(entry: CatalogEntry, directory: Path, job: Job) -> None:
    progress_message = f"Downloading {entry.title}"
    job.report_event(ProgressEvent(message=progress_message))
    try:
        for file_name in entry.files:
            if not (directory / file_name).exists():
                remote_file = download.fetch_file_metadata(huggingface_hub.hf_hub_url(entry.repo, file_name))
                download.download_file(remote_file, directory / file_name, progress_message, job)
    except download.DownloadError as error:
        logger.warning("Download of model %s failed: %s", entry.name, error.code)
        raise ModelUnavailableError(entry, str(error)) from error


def _run_smoke_test(model: LanguageModel, job: Job) -> None:
    completion = generate_completion(model, _SMOKE_TEST_REQUEST, job)
    if completion.error:
        raise ModelError(completion.error, code="smoke_test_failed", completion_error_code=completion.error_code)
    if not completion.text:
        raise ModelError("The model gave a blank answer to a test question.", code="smoke_test_blank")
