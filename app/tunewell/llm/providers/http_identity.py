"""Tracking which model is behind a server, so that its digest changes when the model does and not otherwise.

Reported metadata is used first. Unless it includes a hash of the weights, the model's signature is also measured, and
compared with the stored ones.
"""

import logging
import math
import time
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

lazy import httpx2

from tunewell.core.digest import compute_digest
from tunewell.core.errors import ModelError
from tunewell.core.formatting import format_list
from tunewell.core.ids import generate_id
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.llm.providers.http import (
    FAILED_ADDRESS_SECONDS,
    AddressVerifier,
    ServerModel,
    ThinkingState,
    create_client,
)
from tunewell.llm.providers.http_config import ServerConfig, normalize_remote_host
from tunewell.llm.providers.http_metadata import MetadataUnavailableError, ServerMetadata, fetch_metadata
from tunewell.llm.providers.http_signature import ModelSignature, measure_signature
from tunewell.storage import Database, Repository

logger = logging.getLogger(__name__)

METADATA_MAX_AGE_SECONDS = 1.0
_SIGNATURE_MAX_AGE_SECONDS = 300
_MAX_SIGNATURE_COUNT = 8


class _IdentityRecord(FrozenModel):
    """What is stored about one registered server."""

    metadata: dict[str, ServerMetadata] = {}
    """By address. An address that is down keeps its last entry."""
    signatures: tuple[ModelSignature, ...] = ()
    """The current one first. Earlier ones are kept so that returning to a model restores its digest."""
    is_deterministic: bool = True
    was_permitted: bool = False
    """Whether the user has ever allowed sending to this server on another computer."""

    @property
    def fingerprints(self) -> list[str]:
        return sorted({entry.fingerprint for entry in self.metadata.values()})

    @property
    def has_weights_hash(self) -> bool:
        return bool(self.metadata) and all(entry.identifies_weights for entry in self.metadata.values())


@dataclass
class _ServerSession:
    """What this process holds in memory about one registered server."""

    id: str = field(default_factory=generate_id)
    thinking_state: ThinkingState = field(default_factory=ThinkingState)
    probed_at: WeakKeyDictionary[Job, float] = field(default_factory=WeakKeyDictionary)
    failed_at: dict[str, float] = field(default_factory=dict)


class ServerIdentity:
    """The identity of the model behind one registered server."""

    def __init__(
        self,
        name: str,
        server: ServerConfig,
        api_key: str,
        records: Repository[_IdentityRecord],
        session: _ServerSession,
    ) -> None:
        self.server = server
        self._name = name
        self._api_key = api_key
        self._records = records
        self._session = session
        self._record = records.get_record(_get_record_key(name)) or _IdentityRecord()

    @property
    def digest(self) -> str:
        server = self.server
        registration = (server.registration_id, server.dialect, server.addresses, server.model)
        signature = () if self._record.has_weights_hash else self._record.signatures[:1]
        return compute_digest(registration, self._record.fingerprints, signature)

    @property
    def may_contact(self) -> bool:
        """Whether the server is on this computer, or the user has allowed sending to it before."""
        return self._record.was_permitted or not self.server.get_remote_addresses()

    def record_permission(self) -> None:
        self._save_record(self._record.copy_with(was_permitted=True))

    def refresh_metadata(self, job: Job) -> None:
        """Fetch the metadata of each address, and update `server.remote_hosts` from it.

        Raises:
            ModelError: No address responds, and no metadata is stored.
        """
        metadata = dict(self._record.metadata)
        last_failure = ""
        with create_client(self._api_key) as client:
            for address in self.server.addresses:
                job.raise_if_cancelled()
                if metadata and self._should_skip_address(address):
                    continue
                try:
                    metadata[address] = self._fetch_metadata(client, address)
                except MetadataUnavailableError as error:
                    logger.warning("An address of server %s returned no metadata", self._name)
                    last_failure = str(error)
                    self._session.failed_at[address] = time.monotonic()
        if not metadata:
            addresses = format_list(self.server.addresses, "or")
            raise ModelError(
                f"The server {self._name} does not answer at {addresses} ({last_failure}).",
                code="server_unreachable",
                name=self._name,
            )
        if metadata != self._record.metadata:
            self._session.probed_at.clear()
            self._session.thinking_state = ThinkingState()
            self._save_record(self._record.copy_with(metadata=metadata))
        self.server = self.server.add_remote_hosts(entry.remote_host for entry in metadata.values())

    def refresh_signature(self, job: Job, *, force: bool) -> None:
        """Send the probe prompts. Unless `force` is set, a recent result for the same job is reused."""
        age_seconds = time.monotonic() - self._session.probed_at.get(job, -math.inf)
        is_recent = age_seconds < _SIGNATURE_MAX_AGE_SECONDS
        if self._record.has_weights_hash or (is_recent and not force):
            return
        stored_signatures = self._record.signatures
        observed = self._measure_signature(job)
        current = next(filter(observed.is_close_to, stored_signatures), None)
        is_deterministic = True
        if current is None:
            is_deterministic = observed.is_close_to(self._measure_signature(job))
            # Completions that vary between identical requests are no evidence of a change.
            current = observed if is_deterministic or not stored_signatures else stored_signatures[0]
        earlier_signatures = [signature for signature in stored_signatures if signature != current]
        signatures = (current, *earlier_signatures)[:_MAX_SIGNATURE_COUNT]
        self._save_record(self._record.copy_with(signatures=signatures, is_deterministic=is_deterministic))
        self._session.probed_at[job] = time.monotonic()

    def open_model(self) -> ServerModel:
        """Open the identified model. If it cannot be verified, its digest is valid only within this process."""
        verifier = self._create_verifier()
        model = ServerModel(self._name, self.server, self._api_key, verifier, self._session.thinking_state)
        is_verified = self._record.has_weights_hash or self._record.is_deterministic
        model.digest = self.digest if is_verified else compute_digest(self.digest, self._session.id)
        return model

    def _create_verifier(self) -> AddressVerifier:
        """Return a check that an address still serves the identified model, and forwards only to approved hosts."""
        fingerprints = self._record.fingerprints
        approved_hosts = self.server.get_remote_hosts()
        verified_at: dict[str, float] = {}

        def verify_address(client: httpx2.Client, address: str) -> None:
            if time.monotonic() - verified_at.get(address, -math.inf) < METADATA_MAX_AGE_SECONDS:
                return
            metadata = self._fetch_metadata(client, address)
            remote_host = normalize_remote_host(metadata.remote_host)
            has_unapproved_host = bool(remote_host) and remote_host not in approved_hosts
            if has_unapproved_host or metadata.fingerprint not in fingerprints:
                self._session.failed_at.clear()
                raise ModelError(
                    f"The model behind the server {self._name} has changed, so the work stopped. "
                    "Finished answers are kept. Start it again to use the new model.",
                    code="server_model_changed",
                    name=self._name,
                )
            verified_at[address] = time.monotonic()

        return verify_address

    def _should_skip_address(self, address: str) -> bool:
        """Return whether to skip `address`, which would otherwise cost a connection timeout for each batch."""
        age_seconds = time.monotonic() - self._session.failed_at.get(address, -math.inf)
        return len(self.server.addresses) > 1 and age_seconds < FAILED_ADDRESS_SECONDS

    def _fetch_metadata(self, client: httpx2.Client, address: str) -> ServerMetadata:
        previous = self._record.metadata.get(address)
        return fetch_metadata(client, address, self.server.dialect, self.server.model, previous)

    def _measure_signature(self, job: Job) -> ModelSignature:
        return measure_signature(self.open_model(), self._name, job)

    def _save_record(self, record: _IdentityRecord) -> None:
        if record != self._record:
            self._record = self._records.save_record(_get_record_key(self._name), record)


class ServerIdentityRepository:
    """Loads the identities of registered servers, and keeps their sessions for the lifetime of the process."""

    def __init__(self, database: Database) -> None:
        self._records = Repository(database, "settings", _IdentityRecord)
        self._sessions: dict[tuple[str, str], _ServerSession] = {}

    def load_identity(self, name: str, server: ServerConfig, api_key: str) -> ServerIdentity:
        session = self._sessions.setdefault((name, server.registration_id), _ServerSession())
        return ServerIdentity(name, server, api_key, self._records, session)

    def delete_identity(self, name: str) -> None:
        self._records.delete_record(_get_record_key(name))


def _get_record_key(name: str) -> str:
    return f"server identity {name}"
