"""The configuration of a model server, and which of its destinations are on another computer."""

import ipaddress
import re
from collections.abc import Iterable
from typing import Literal, Self
lazy from urllib.parse import urlsplit

from pydantic import Field, field_validator

from tunewell.core.model import FrozenModel

Dialect = Literal["openai", "ollama"]
DIALECTS: dict[Dialect, str] = {"openai": "OpenAI-compatible (vLLM, llama-server)", "ollama": "Ollama"}
"""The display name of each dialect."""

_OLLAMA_CLOUD_URL = "https://ollama.com"
_CLOUD_MODEL_SUFFIX = re.compile(r"[:-]\s*cloud\s*$", re.IGNORECASE)


class ServerConfig(FrozenModel):
    """A model server that the user added."""

    dialect: Dialect
    addresses: tuple[str, ...] = Field(min_length=1)
    """Base URLs that all serve the same model."""
    model: str = Field(min_length=1)
    """The model's name on the server."""
    concurrency: int = Field(default=4, ge=1, le=256)
    """The maximum number of simultaneous requests per address."""
    has_key: bool = False
    registration_id: str = Field(default="", exclude_if=lambda value: not value)
    """Generated each time that the server is added."""
    remote_hosts: tuple[str, ...] = Field(default=(), exclude_if=lambda value: not value)
    """The URLs to which the server last reported that it forwards this model's requests."""

    @field_validator("addresses")
    @classmethod
    def _normalize_addresses(cls, addresses: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(_is_base_url, addresses)):
            raise ValueError("each must look like http://host:port, with no password in it")
        return tuple(address.rstrip("/").removesuffix("/v1") for address in addresses)

    def get_remote_addresses(self) -> list[str]:
        """Return the destinations of a request that are not on this computer, forwarding targets included."""
        addresses = [address for address in self.addresses if not _is_loopback(urlsplit(address).hostname or "")]
        return addresses + self.get_remote_hosts()

    def get_remote_hosts(self) -> list[str]:
        """Return the URLs to which the server forwards this model's requests."""
        remote_hosts = set(self.remote_hosts)
        # Ollama forwards a model with a cloud suffix even if it does not list that model.
        if _CLOUD_MODEL_SUFFIX.search(self.model):
            remote_hosts.add(_OLLAMA_CLOUD_URL)
        return sorted(remote_hosts)

    def add_remote_hosts(self, urls: Iterable[str]) -> Self:
        """Return a copy whose `remote_hosts` are the non-empty `urls`, normalized."""
        remote_hosts = {normalize_remote_host(url) for url in urls if url}
        return self.copy_with(remote_hosts=tuple(sorted(remote_hosts)))


def normalize_remote_host(url: str) -> str:
    """Remove a trailing slash and the default HTTPS port, so that equivalent URLs compare equal."""
    return url.rstrip("/").removesuffix(":443")


def _is_base_url(address: str) -> bool:
    url = urlsplit(address)
    has_credentials = "@" in url.netloc
    return url.scheme in ("http", "https") and bool(url.hostname) and not has_credentials and not url.query


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
