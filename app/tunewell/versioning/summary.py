"""The fields of a stored workflow that can be read without any extension."""

from pydantic import ConfigDict, Field

from tunewell.core.model import FrozenModel
from tunewell.versioning.definition import DatasetRef
from tunewell.versioning.errors import MissingExtensionError


class DefinitionSummary(FrozenModel):
    """A partial view of a `WorkflowDefinition`. The other keys stay unparsed, and take part in equality."""

    model_config = ConfigDict(extra="allow")

    train: DatasetRef = Field(alias="practice")
    held_out: DatasetRef
    input_columns: tuple[str, ...] = ()


class WorkflowSummary(FrozenModel):
    """A read-only, partial view of a `WorkflowRecord`, for listings."""

    model_config = ConfigDict(extra="ignore")

    id: str
    name: str
    draft: DefinitionSummary
    confirmed: DefinitionSummary | None = None
    active_version: int | None = Field(alias="active", default=None)
    missing_extension: str | None = None
    """The uninstalled extension that the record or its active version needs, such as `component “shout”`."""

    @property
    def is_confirmed(self) -> bool:
        return self.draft == self.confirmed

    def build_error(self) -> MissingExtensionError:
        """Build the error that using this workflow raises. `missing_extension` must be set."""
        assert self.missing_extension is not None
        return MissingExtensionError(self.name, self.missing_extension)
