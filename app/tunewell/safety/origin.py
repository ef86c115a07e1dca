"""The external program that a goal run or an approval request belongs to. An origin of None means the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

from tunewell.core.model import FrozenModel

Surface = Literal["rest", "mcp"]

_current_surface: ContextVar[Surface | None] = ContextVar("current_surface", default=None)


class Origin(FrozenModel):
    """An external program. It is stored with a goal run, so that a resumed run has the same restrictions."""

    surface: Surface
    directories: tuple[Path, ...] = ()
    """Resolved directories granted on the server's command line, in addition to those granted in Settings."""
    definition_files: tuple[Path, ...] = ()
    """Workflow definition files outside the standard directories. The program cannot access them."""


def get_current_surface() -> Surface | None:
    """Return the surface of the enclosing `attribute_requests` block, or None if the user is the caller."""
    return _current_surface.get()


@contextmanager
def attribute_requests(origin: Origin | None) -> Iterator[None]:
    """Record `origin` on each approval request that the current thread or task creates in this block."""
    with _current_surface.set(origin.surface if origin else None):
        yield
