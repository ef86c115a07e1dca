"""The command line. Its modules import the rest of Tunewell lazily, so that `--help` is fast."""

from tunewell.cli.entry_point import main

__all__ = ["main"]
