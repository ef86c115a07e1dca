"""The bundle's entry point: the `tunewell` command, or the worker process when Tunewell starts it as one."""

import os
import sys
from pathlib import Path

from tunewell.llm.worker import WORKER_ARGUMENTS
lazy from tunewell import cli
lazy from tunewell.llm.native.__main__ import run_worker


def _configure_environment() -> None:
    sandbox_name = "monty.exe" if sys.platform == "win32" else "monty"
    os.environ["MONTY_BIN"] = str(Path(__file__).with_name(sandbox_name))
    # A browser or file manager that Tunewell opens must load the system's libraries. A worker process finds its own.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original_library_path := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original_library_path


def main() -> None:
    _configure_environment()
    if sys.argv[1:] == WORKER_ARGUMENTS:
        run_worker()
    else:
        cli.main()


main()
