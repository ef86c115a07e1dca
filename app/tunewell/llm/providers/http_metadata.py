"""What one address of a model server reports about its model: its identity, and where it runs."""

import re
from http import HTTPStatus

lazy import httpx2

from tunewell.core.digest import compute_digest
from tunewell.core.errors import ModelError
from tunewell.core.model import FrozenModel
from tunewell.llm.providers.http_config import Dialect
from tunewell.llm.providers.http_requests import JsonObject

_TIMEOUT_SECONDS = 10
_MIN_OLLAMA_VERSION = (0, 12, 6)
_UNSUPPORTED_STATUSES = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED)


class MetadataUnavailableError(Exception):
    """A metadata request failed, so the model at that address cannot be verified."""


class ServerMetadata(FrozenModel):
    """What one address reports about the model."""

    fingerprint: str = ""
    """A digest of the reported fields that identify the model. Empty if there are none."""
    identifies_weights: bool = False
    """Whether `fingerprint` covers a hash of the weights, and not only a path or a size."""
    remote_host: str = ""
    """The URL to which the server forwards this model's requests."""


def fetch_metadata(
    client: httpx2.Client, address: str, dialect: Dialect, model_name: str, previous: ServerMetadata | None
) -> ServerMetadata:
    """Return what `address` reports about `model_name`.

    Raises:
        MetadataUnavailableError: The address is unreachable, or a failed request would otherwise be taken for a change
            from `previous`, or for proof that an Ollama model is local.
    """
    reader = _MetadataReader(client, address, model_name)
    # Ollama also serves the OpenAI dialect, which does not report `remote_host`.
    metadata = reader.read_ollama_metadata(dialect) or reader.read_openai_metadata()
    if reader.last_failure:
        is_degraded = previous is not None and bool(previous.fingerprint) and metadata != previous
        if is_degraded or (dialect == "ollama" and not metadata.identifies_weights):
            raise MetadataUnavailableError(reader.last_failure)
    return metadata


def check_ollama_version(client: httpx2.Client, address: str) -> None:
    """Raise `ModelError` if the server reports a version that ignores `truncate: false`."""
    version = _MetadataReader(client, address, "").read_ollama_version()
    # A build from source reports 0.0.0.
    if any(version) and version < _MIN_OLLAMA_VERSION:
        reported = ".".join(map(str, version))
        required = ".".join(map(str, _MIN_OLLAMA_VERSION))
        raise ModelError(
            f"Ollama {reported} at {address} truncates long rows silently. Update Ollama to {required} or later.",
            code="ollama_version_unsupported",
            version=reported,
            required_version=required,
        )


def _normalize_ollama_name(name: str) -> str:
    """Return `name` in lower case and with a tag, as Ollama lists it."""
    name = name.strip().casefold().removesuffix(":local")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def _get_objects(body: JsonObject, key: str) -> list[JsonObject]:
    items = body.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _select_fields(body: JsonObject, *keys: str) -> JsonObject:
    return {key: body[key] for key in keys if body.get(key)}


class _MetadataReader:
    """Queries the metadata endpoints of one address. `last_failure` describes the last request that failed."""

    def __init__(self, client: httpx2.Client, address: str, model_name: str) -> None:
        self._client = client
        self._address = address
        self._model_name = model_name
        self.last_failure = ""

    def read_ollama_metadata(self, dialect: Dialect) -> ServerMetadata | None:
        models = _get_objects(self._request_json("GET", "/api/tags"), "models")
        name = _normalize_ollama_name(self._model_name)
        entry = next((item for item in models if _normalize_ollama_name(str(item.get("name"))) == name), {})
        if not entry and (models or dialect == "ollama"):
            # Ollama resolves other spellings of a name, such as one that includes the registry.
            entry = self._request_json("POST", "/api/show", {"model": self._model_name})
        fields = _select_fields(entry, "digest") or _select_fields(entry, "modified_at")
        remote_host = str(entry.get("remote_host") or "")
        if not fields and not remote_host:
            return None
        has_hash = "digest" in fields and not remote_host
        return ServerMetadata(fingerprint=compute_digest(fields), identifies_weights=has_hash, remote_host=remote_host)

    def read_ollama_version(self) -> tuple[int, ...]:
        """Return the version's numbers, or an empty tuple if the server reports none."""
        version = str(self._request_json("GET", "/api/version").get("version", ""))
        return tuple(map(int, re.findall(r"\d{1,9}", version)[:3]))

    def read_openai_metadata(self) -> ServerMetadata:
        models = _get_objects(self._request_json("GET", "/v1/models"), "data")
        # llama-server answers with its only model, whatever name is requested.
        default_entry = models[0] if len(models) == 1 else {}
        entry = next((item for item in models if item.get("id") == self._model_name), default_entry)
        # `created` is excluded: llama-server and vLLM set it to the time of the request.
        fields = _select_fields(entry, "id", "root", "parent")
        # In router mode, which reports a `status`, llama-server includes `meta` only while the model is loaded.
        if "status" not in entry and isinstance(entry.get("meta"), dict):
            fields |= _select_fields(entry["meta"], "n_vocab", "n_embd", "n_params", "size", "ftype")
        if "root" not in fields:
            fields |= _select_fields(self._request_json("GET", "/props"), "model_path", "chat_template")
        return ServerMetadata(fingerprint=compute_digest(fields) if fields else "")

    def _request_json(self, method: str, path: str, body: JsonObject | None = None) -> JsonObject:
        """Return the response's JSON object, or an empty one if the endpoint is unsupported or fails."""
        try:
            response = self._client.request(method, self._address + path, json=body, timeout=_TIMEOUT_SECONDS)
        except (httpx2.ConnectError, httpx2.TimeoutException) as error:
            raise MetadataUnavailableError(str(error) or type(error).__name__) from error
        except httpx2.RequestError as error:
            self.last_failure = f"{path}: {str(error) or type(error).__name__}"
            return {}
        if not response.is_success:
            if response.status_code not in _UNSUPPORTED_STATUSES:
                self.last_failure = f"{path}: status {response.status_code}"
            return {}
        try:
            parsed = response.json()
        except ValueError:
            return {}
        return parsed if isinstance(parsed, dict) else {}
