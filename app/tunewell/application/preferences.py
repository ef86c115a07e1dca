"""The user's stored preferences."""

from typing import Literal

from tunewell.core.model import FrozenModel


class Preferences(FrozenModel):
    """Settings that affect neither predictions nor safety, so that changing them is not logged."""

    name: str = ""
    """The default actor for approvals and confirmations."""
    theme: Literal["system", "light", "dark"] = "system"
    window: str = ""
    """The geometry of the main window, in base64."""
    last_location: tuple[str, ...] = ()
    """Where the window was closed: the title of a page, or the id of a workflow and the title of its tab."""
    recent_files: tuple[str, ...] = ()
    """Absolute paths, most recent first."""
