"""Errors raised while reading and writing tables and documents.

Users who do not program read these messages on every surface, so each one gives the cause and a remedy in plain
language. Programs use the type, `code` and `details`.
"""

from pathlib import Path

from tunewell.core.errors import InvalidInputError, NotFoundError


class UnreadableFileError(InvalidInputError):
    """A file is corrupt or encrypted, or has an unsupported format."""


class MissingFileError(NotFoundError):
    """No file exists at `path`."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"There is no file {path}. Check its name and folder.", code="file_not_found", path=str(path))


class MalformedTableError(InvalidInputError):
    """A file was parsed, but its content is not one table of usable rows."""


class SizeLimitError(InvalidInputError):
    """A file, table or cell exceeds a size limit."""


class ShapeLimitError(SizeLimitError):
    """A table has too many rows, columns or cells."""


class ColumnSelectionError(InvalidInputError):
    """The input or answer columns of a table are invalid, or cannot be inferred."""


class InvalidDestinationError(InvalidInputError):
    """A table cannot or must not be saved at the requested path."""
