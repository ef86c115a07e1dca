"""The description of one model that the model manager knows."""

from pathlib import Path

from pydantic import Field

from tunewell.core.model import FrozenModel
from tunewell.llm.catalog import CatalogEntry, ModelRole
from tunewell.llm.gguf_header import is_truncated
from tunewell.llm.providers.http_config import ServerConfig


class ModelInfo(FrozenModel):
    """A catalog model, a GGUF file that the user added, or a model on a server."""

    name: str
    path: Path = Path()
    catalog_entry: CatalogEntry | None = Field(alias="offer", default=None)
    """None for a model that the user added."""
    server: ServerConfig | None = None

    @property
    def title(self) -> str:
        return self.catalog_entry.title if self.catalog_entry else self.name

    @property
    def role(self) -> ModelRole:
        return self.catalog_entry.role if self.catalog_entry else "chat"

    @property
    def location(self) -> str:
        """The server's addresses or the file's path, for display."""
        return ", ".join(self.server.addresses) if self.server else str(self.path)

    @property
    def remote_addresses(self) -> list[str]:
        """The destinations outside this computer that a request to this model reaches."""
        return self.server.get_remote_addresses() if self.server else []

    @property
    def is_installed(self) -> bool:
        return self.server is not None or (self.path.is_file() and not self.is_truncated)

    @property
    def can_be_default(self) -> bool:
        """False for a server, so that no row leaves this computer by default, and for an added file that is missing."""
        return self.role == "chat" and self.server is None and (self.catalog_entry is not None or self.is_installed)

    @property
    def is_truncated(self) -> bool:
        return self.path.is_file() and is_truncated(self.path)
