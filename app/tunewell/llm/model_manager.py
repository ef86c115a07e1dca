"""The registry of catalog models, added files and model servers, and the opening of a model by name."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from pydantic import NonNegativeFloat

from tunewell.core.errors import InvalidInputError, ModelError, NotFoundError
from tunewell.core.formatting import format_list
from tunewell.core.ids import generate_id
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.llm.catalog import ModelRole, list_suitable_entries, load_catalog
from tunewell.llm.credentials import delete_api_key, load_api_key, store_api_key
from tunewell.llm.file_digests import FileDigestCache
from tunewell.llm.installer import ModelInstaller, validate_server
from tunewell.llm.model_info import ModelInfo
from tunewell.llm.protocol import Encoder, HiddenStateModel, LanguageModel
from tunewell.llm.providers.http_config import ServerConfig
from tunewell.llm.providers.http_identity import ServerIdentity, ServerIdentityRepository
from tunewell.llm.providers.llama_cpp import LocalModel
from tunewell.llm.worker.process import WorkerProcess
from tunewell.storage import AuditLog, Database, Repository, SettingRepository

_MAX_NAME_LENGTH = 80
_NAME_PATTERN = re.compile(r"\w[\w.-]*")


class _Prices(FrozenModel):
    per_million_tokens: dict[str, NonNegativeFloat] = {}


class _DefaultModel(FrozenModel):
    name: str = ""
    """The chat model that the user selected. Empty for the automatic selection."""


class ModelGuard(Protocol):
    """Controls which models one job may download and call."""

    def authorize_model(self, model: ModelInfo) -> None:
        """Raise if the job may not use `model`. Called before `model` is downloaded or opened."""

    def is_sending_approved(self, name: str) -> bool:
        """Return whether the current call to the remote model `name` has been authorized already."""


class ModelManager:
    """Lists, registers and opens models, and owns their worker processes.

    Args:
        directory: The directory of downloaded model files.
        authorize_sending: Called with the model's name, its server, a workflow id and the job. It must raise unless
            text may be sent to that server on another computer.
    """

    def __init__(
        self,
        directory: Path,
        database: Database,
        audit_log: AuditLog,
        authorize_sending: Callable[[str, ServerConfig, str, Job], None],
    ) -> None:
        self.directory = directory
        self.authorize_sending = authorize_sending
        self._audit_log = audit_log
        # All chat models share one process, so that only one of them is in memory at a time.
        self._chat_worker = WorkerProcess()
        self._encoder_workers: dict[str, WorkerProcess] = {}
        self._installer = ModelInstaller(directory, audit_log, self._chat_worker)
        self._file_digests = FileDigestCache(database, self._chat_worker)
        self._server_identities = ServerIdentityRepository(database)
        self._added_models = Repository(database, "added_models", ModelInfo)
        self._prices = SettingRepository(database, "prices", _Prices)
        self._default_model = SettingRepository(database, "default_model", _DefaultModel)
        self._guards: dict[Job, ModelGuard] = {}

    @contextmanager
    def guard_models(self, job: Job, guard: ModelGuard) -> Iterator[None]:
        """Consult `guard` for every model that `job` uses within the block."""
        self._guards[job] = guard
        try:
            yield
        finally:
            del self._guards[job]

    def list_models(self) -> list[ModelInfo]:
        """Return the catalog's models, installed or not, followed by those that the user added."""
        catalog_models = [
            ModelInfo(name=name, path=self._installer.get_install_path(name), catalog_entry=entry)
            for name, entry in load_catalog().items()
        ]
        return catalog_models + self._added_models.list_matching()

    def get_model(self, name: str, role: ModelRole | None = None) -> ModelInfo:
        """Return the model `name`. Raises `NotFoundError` if there is none, or if it does not have `role`."""
        models = {model.name: model for model in self.list_models() if role in (None, model.role)}
        if name not in models:
            raise NotFoundError(
                f"There is no model “{name}”. The models are {format_list(list(models))}.",
                code="unknown_model",
                name=name,
            )
        return models[name]

    def get_default_model(self, role: ModelRole = "chat") -> ModelInfo:
        """Return the model that `set_default_model` selected.

        Without one, return the newest added file, else the best installed catalog model, else the best that fits in
        memory. A server is never the default.
        """
        if selected_name := self._default_model.get_value().name:
            for model in self.list_models():
                if (model.name, model.role) == (selected_name, role) and model.can_be_default:
                    return model
        added_files = [model for model in self._added_models.list_matching() if model.role == role and not model.server]
        catalog_models = [self.get_model(entry.name) for entry in list_suitable_entries(role)]
        for model in [*reversed(added_files), *catalog_models]:
            if model.is_installed:
                return model
        return catalog_models[0]

    def set_default_model(self, name: str) -> None:
        """Select the chat model of new workflows, until it is removed. A catalog model need not be installed."""
        model = self.get_model(name, "chat")
        if not model.can_be_default:
            raise InvalidInputError(
                f"The default must be a catalog model or an installed file, got “{name}”.",
                code="default_model_invalid",
                name=name,
            )
        self._default_model.update_value(name=name)
        self._audit_log.append_entry("model", name, f"Made {model.title} the default model.")

    def ensure_installed(self, name: str, job: Job) -> ModelInfo:
        """Return the model `name`, after downloading it if necessary.

        Raises:
            ModelError: The download failed, or the file of an added model is missing or truncated.
        """
        model = self.get_model(name)
        self._consult_guard(model, job)
        self._installer.install_catalog_model(model, job)
        _require_installed(model)
        return model

    def add_model(self, source: str, name: str, job: Job) -> ModelInfo:
        """Register a GGUF chat model. `source` is a local path, which is not copied, or a Hugging Face URL."""
        self._validate_name(name)
        if source.startswith(("https://", "http://")):
            path = self._installer.install_from_url(source, name, job)
        else:
            path = Path(source).expanduser().resolve()
            self._installer.validate_model_file(path, job)
        self._audit_log.append_entry("model", name, f"Added the model {name}.", path=path)
        return self._added_models.save_record(name, ModelInfo(name=name, path=path))

    def add_server(self, name: str, server: ServerConfig, api_key: str, job: Job) -> ModelInfo:
        """Register a model server, once it has answered a fixed test question. `api_key` may be empty."""
        self._validate_name(name)
        server = validate_server(name, server, api_key, job)
        server = server.copy_with(has_key=bool(api_key), registration_id=generate_id())
        if api_key:
            store_api_key(name, api_key)
        self._audit_log.append_entry("model", name, f"Added the model server {name}.", addresses=server.addresses)
        return self._added_models.save_record(name, ModelInfo(name=name, server=server))

    def remove_model(self, name: str) -> None:
        """Delete a downloaded model. A file that the user added by path is unregistered, and not deleted."""
        model = self.get_model(name)
        if model.path == self._installer.get_install_path(name):
            self.close()
            model.path.unlink(missing_ok=True)
        if model.server and model.server.has_key:
            delete_api_key(name)
        if not model.catalog_entry:
            prices = self._load_prices()
            prices.pop(name, None)
            self._prices.update_value(per_million_tokens=prices)
        if self._default_model.get_value().name == name:
            self._default_model.update_value(name="")
        self._server_identities.delete_identity(name)
        self._added_models.delete_record(name)
        self._audit_log.append_entry("model", name, f"Removed the model {model.title}.")

    def compute_model_digest(self, name: str, job: Job) -> str:
        """Return the SHA-256 of the model's file, or the identity digest of a server's model.

        A server on another computer is not contacted until the user has allowed sending to it.
        """
        model = self.get_model(name)
        _require_installed(model)
        if model.server is None:
            return self._file_digests.compute_file_digest(model.path, job)
        identity = self._load_identity(name, model.server)
        if identity.may_contact:
            self._refresh_metadata(name, identity, job)
        # Checked again, because the metadata may have revealed a remote host.
        if identity.may_contact:
            identity.refresh_signature(job, force=True)
        return identity.digest

    def get_price(self, name: str) -> float | None:
        """Return the price per million tokens. If it was never set: None for a server's model, and 0 for any other."""
        prices = self._load_prices()
        if name in prices:
            return prices[name]
        model = self._added_models.get_record(name)
        return None if model and model.server else 0

    def get_price_or_zero(self, name: str) -> float:
        """Return the price per million tokens, or 0 if it was never set."""
        return self._load_prices().get(name, 0)

    def set_price(self, name: str, price: float) -> None:
        """Set the price per million tokens."""
        model = self.get_model(name)
        self._prices.update_value(per_million_tokens=self._load_prices() | {model.name: price})
        self._audit_log.append_entry("model", name, f"Set the price of {name} to {price:g} for a million tokens.")

    def open_chat_model(self, name: str, job: Job, workflow_id: str = "") -> LanguageModel:
        """Install and open a chat model. `workflow_id` identifies the workflow whose rows will be sent, if any."""
        model = self.ensure_installed(name, job)
        if model.server:
            return self._open_server_model(name, model.server, workflow_id, job)
        return self._open_local_model(model, job)

    def has_hidden_states(self, name: str) -> bool:
        """Return whether `open_state_model` can open the chat model `name`. A server gives no hidden states."""
        return self.get_model(name).server is None

    def open_state_model(self, name: str, job: Job) -> HiddenStateModel:
        """Install and open a local chat model as a feature extractor."""
        if not self.has_hidden_states(name):
            message = f"The model {name} is on a server, which gives no hidden states. Use a local model."
            raise ModelError(message, code="server_has_no_hidden_states", name=name)
        return self._open_local_model(self.ensure_installed(name, job), job)

    def open_encoder(self, name: str, job: Job) -> Encoder:
        """Install and open an encoder. Each encoder has its own worker process."""
        model = self.ensure_installed(name, job)
        entry = model.catalog_entry
        worker = self._encoder_workers.setdefault(name, WorkerProcess())
        digest = self.compute_model_digest(name, job)
        if entry is None:
            return LocalModel(name, model.path, digest, worker)
        return LocalModel(name, model.path, digest, worker, entry.prefix, entry.is_static)

    def close(self) -> None:
        """Kill the worker processes. They restart on their next use."""
        for worker in [self._chat_worker, *self._encoder_workers.values()]:
            worker.close()

    def _open_local_model(self, model: ModelInfo, job: Job) -> LocalModel:
        digest = self._file_digests.compute_completion_digest(model.path, job)
        return LocalModel(model.name, model.path, digest, self._chat_worker)

    def _open_server_model(self, name: str, server: ServerConfig, workflow_id: str, job: Job) -> LanguageModel:
        """Obtain consent for every remote destination, including those that the server's metadata reveals."""
        identity = self._load_identity(name, server)
        guard = self._guards.get(job)
        approved_addresses: set[str] = set()
        if guard and guard.is_sending_approved(name):
            approved_addresses.update(server.get_remote_addresses())
        if not identity.may_contact and not approved_addresses:
            self.authorize_sending(name, server, workflow_id, job)
            approved_addresses.update(server.get_remote_addresses())

        self._refresh_metadata(name, identity, job)
        remote_addresses = identity.server.get_remote_addresses()
        if not approved_addresses.issuperset(remote_addresses):
            self.authorize_sending(name, identity.server, workflow_id, job)
        if remote_addresses:
            identity.record_permission()
        identity.refresh_signature(job, force=False)
        return identity.open_model()

    def _load_identity(self, name: str, server: ServerConfig) -> ServerIdentity:
        api_key = load_api_key(name) if server.has_key else ""
        return self._server_identities.load_identity(name, server, api_key)

    def _refresh_metadata(self, name: str, identity: ServerIdentity, job: Job) -> None:
        """Refresh `identity`, and store any change of remote hosts for guardrails and the Models page."""
        previous_server = identity.server
        identity.refresh_metadata(job)
        if identity.server != previous_server:
            model = self._added_models.save_record(name, ModelInfo(name=name, server=identity.server))
            self._consult_guard(model, job)

    def _consult_guard(self, model: ModelInfo, job: Job) -> None:
        if guard := self._guards.get(job):
            guard.authorize_model(model)

    def _load_prices(self) -> dict[str, float]:
        return dict(self._prices.get_value().per_million_tokens)

    def _validate_name(self, name: str) -> None:
        """Raise unless `name` is well formed and free. The name of an added model whose file is missing is free."""
        if len(name) > _MAX_NAME_LENGTH or not _NAME_PATTERN.fullmatch(name):
            raise InvalidInputError(
                f"name must be 1 to {_MAX_NAME_LENGTH} letters, digits, underscores, dots or hyphens, "
                f"and must not start with a dot or a hyphen, got {name!r}.",
                code="model_name_invalid",
                name=name,
            )
        for model in self.list_models():
            if model.name.casefold() == name.casefold() and (model.catalog_entry or model.is_installed):
                raise InvalidInputError(
                    f"There is already a model called “{name}”. Pick another name.", code="model_name_taken", name=name
                )


def _require_installed(model: ModelInfo) -> None:
    if model.is_truncated:
        raise ModelError(
            f"The file of the model {model.title} at {model.path} is incomplete. "
            "Replace it with a whole copy, or get or add the model again under the same name.",
            code="model_file_truncated",
            name=model.name,
            path=model.path,
        )
    if not model.is_installed:
        raise ModelError(
            f"The file of the model {model.title} is no longer at {model.path}. "
            "Put it back, or get or add the model again under the same name.",
            code="model_file_missing",
            name=model.name,
            path=model.path,
        )
