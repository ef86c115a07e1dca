"""Printing results to standard output, and messages to standard error."""

import json
import re
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path

lazy from tunewell.application.results.base import PathResult, ResultModel

is_json_output = ContextVar("is_json_output", default=False)

# Text from a user or a model must not be able to move the cursor or change the colors.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_message(text: str) -> None:
    """Print progress or a prompt to standard error, so that it does not mix with the result."""
    print(_replace_control_characters(text), file=sys.stderr, flush=True)


def print_result(result: ResultModel | Sequence[ResultModel], *lines: str) -> None:
    """Print `result` as one JSON document if --json was given, and otherwise print `lines`."""
    if not is_json_output.get():
        print(_replace_control_characters("\n".join(lines)))
        return
    document = result.to_dict() if isinstance(result, ResultModel) else [item.to_dict() for item in result]
    print(json.dumps(document, indent=2))


def print_saved_path(path: Path) -> None:
    print_result(PathResult(path=path.absolute()), f"Saved {path}.")


def _replace_control_characters(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("\ufffd", text)
