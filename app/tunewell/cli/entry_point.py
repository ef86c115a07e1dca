"""The entry point of the `tunewell` command."""

import io
import sys
from collections.abc import Sequence

from tunewell.cli.output import is_json_output, print_message, print_result
lazy from tunewell.application.results.base import ErrorResult
lazy from tunewell.cli.app import app
lazy from tunewell.gui import open_window

_JSON_FLAG = "--json"


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with status 0 on success, 1 on failure or 2 on a usage error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # The flag is removed here, so that it is valid at any position of any command.
    with is_json_output.set(_JSON_FLAG in arguments):
        try:
            if not arguments:  # Importing Typer and building the commands would delay the window by 60 ms.
                sys.exit(open_window())
            app([argument for argument in arguments if argument != _JSON_FLAG], prog_name="tunewell")
        except Exception as error:  # noqa: BLE001 - the user sees a message, never a traceback
            _print_error(error)
            sys.exit(1)


def _print_error(error: Exception) -> None:
    result = ErrorResult.from_error(error)
    print_message(result.message)
    if is_json_output.get():
        print_result(result)
