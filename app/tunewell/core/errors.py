"""Exception types with error codes, and the conversion of any exception to a message and a code."""

import sqlite3
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any


class TunewellError(Exception):
    """Base class of expected failures. Tunewell raises only its subclasses; an extension may raise it directly.

    Attributes:
        code: A stable snake_case identifier of the cause. Control flow and tests use it, never the message.
        details: The values that the message names. They may quote user data, so they must not be logged.
    """

    # Defaults for an extension's subclass that does not call `super().__init__`.
    code: str = "error"
    details: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, message: str, *, code: str = "error", **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls `cls(*args)`, which fails for a subclass with a different constructor signature.
        return _restore_error, (type(self), self.args), self.__dict__


def _restore_error(error_class: type[TunewellError], args: tuple[object, ...]) -> TunewellError:
    return error_class.__new__(error_class, *args)


class InvalidInputError(TunewellError):
    """An argument, a setting or the content of an input file is invalid."""


class NotFoundError(TunewellError):
    """A name, id or path refers to nothing."""


class InvalidStateError(TunewellError):
    """The operation is valid, but not in the current state of its target."""


class AccessDeniedError(TunewellError):
    """The caller lacks the permission or consent that the operation requires."""


class FileAccessError(TunewellError):
    """A file could not be read or written."""


class ModelError(TunewellError):
    """A model could not be installed, loaded or called."""


class JobCancelledError(TunewellError):
    """The job was cancelled. Results that were already saved are kept."""

    def __init__(self) -> None:
        super().__init__("Stopped.", code="job_cancelled")


def format_error(error: BaseException) -> str:
    """Return a message for any exception, so that no surface shows a traceback."""
    if isinstance(error, TunewellError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        location = f" ({error.filename})" if error.filename else ""
        return f"The computer refused: {error.strerror.lower()}{location}."
    if isinstance(error, sqlite3.Error):
        return f"Tunewell could not use its data file: {error}."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or pick a smaller model."
    return f"Tunewell met a fault of its own ({type(error).__name__}: {error})."


def get_error_code(error: BaseException) -> str:
    """Return the code of a `TunewellError`, or a general code for any other exception."""
    if isinstance(error, TunewellError):
        return error.code
    if isinstance(error, OSError):
        return "os_error"
    if isinstance(error, sqlite3.Error):
        return "database_error"
    if isinstance(error, MemoryError):
        return "out_of_memory"
    return "internal_error"
