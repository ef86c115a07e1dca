"""The window. Importing this package loads no Qt, so that a missing system library can be reported."""

from tunewell.gui.startup import open_window

__all__ = ["open_window"]
