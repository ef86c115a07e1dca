"""The base class of stored records and of values that cross a boundary."""

from typing import Self

from pydantic import BaseModel, ConfigDict


# A field's alias is its key in stored and public JSON. Python code uses the field's name; JSON from a user goes through
# `core.validation`, which accepts only the alias.
class FrozenModel(BaseModel):
    """An immutable model that rejects unknown keys."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, validate_by_name=True, serialize_by_alias=True
    )

    def copy_with(self, **changes: object) -> Self:
        """Return a validated copy with the fields in `changes` replaced. `.ci/mypy_plugin.py` checks the keywords."""
        return self.model_validate({**dict(self), **changes})
