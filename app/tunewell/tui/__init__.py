"""The terminal view, for a remote shell."""

from tunewell.tui.app import TerminalApp

__all__ = ["TerminalApp"]
