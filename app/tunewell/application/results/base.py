"""The base class of result models."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field

from tunewell.core.errors import format_error, get_error_code
from tunewell.core.model import FrozenModel


class ResultModel(FrozenModel):
    """A public JSON object. A field whose key differs from its name has a `serialization_alias`."""

    @classmethod
    def from_attributes(cls, source: object) -> Self:
        """Copy the attributes of `source` that have the names of this model's fields, recursively."""
        return cls.model_validate(source, from_attributes=True)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON object as plain dictionaries and lists."""
        return self.model_dump(mode="json")


class PathResult(ResultModel):
    """The absolute path of a saved file."""

    path: Path


class NameResult(ResultModel):
    """The name of the workflow or model that an operation applied to."""

    name: str


class ErrorResult(ResultModel):
    """A failure, with a stable `code` for programs."""

    message: str = Field(serialization_alias="error")
    code: str

    @classmethod
    def from_error(cls, error: BaseException) -> Self:
        return cls(message=format_error(error), code=get_error_code(error))
