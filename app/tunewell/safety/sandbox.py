"""Execution of generated code without files, network or environment, and with limits on time and memory."""

import ast
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

lazy import pydantic_monty

from tunewell.core.formatting import format_list, truncate_text
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel

TIMEOUT_SECONDS = 1.5
"""The limit for each input. It is short, so that cancellation and a goal's time limit act within two seconds."""
MAX_MEMORY_BYTES = 128 << 20
ALLOWED_MODULES = ("re", "math", "json", "datetime", "collections", "itertools", "functools", "typing")

_KILL_GRACE_SECONDS = 0.4
"""How long after `TIMEOUT_SECONDS` a worker that has not stopped itself is killed."""
_MAX_OUTPUT_LENGTH = 100_000
_MAX_ERROR_LENGTH = 300
_MAX_CONSECUTIVE_TIMEOUTS = 5

SandboxLimit = Literal["time", "memory", "files", "size"]


class _LimitViolation(NamedTuple):
    limit: SandboxLimit
    message: str


_VIOLATIONS_BY_EXCEPTION_NAME = {
    "TimeoutError": _LimitViolation(
        "time", f"The code took too long: it may take {TIMEOUT_SECONDS:g} seconds for an input"
    ),
    "MemoryError": _LimitViolation("memory", f"The code used too much memory: it may use {MAX_MEMORY_BYTES >> 20} MB"),
    "PermissionError": _LimitViolation("files", "The code has no access to files"),
}


class SandboxResult(FrozenModel):
    """The result of one execution: its value and printed output, or an error message."""

    value: str = ""
    printed: str = ""
    error: str | None = None
    limit: SandboxLimit | None = None
    """The sandbox limit that caused `error`, if one did."""


def run_script(code: str, job: Job, text: str = "") -> SandboxResult:
    """Run `code` with the variable `text` defined. The result's value is that of the last expression."""
    return _run_for_each_value(code, "text", [text], job)[0]


def run_solver(code: str, inputs: Sequence[str], job: Job) -> list[SandboxResult]:
    """Call the function `solve` that `code` defines on each of `inputs`. The calls share no state."""
    return _run_for_each_value(f"{code}\n\nsolve(__task__)", "__task__", inputs, job)


def _run_for_each_value(code: str, variable_name: str, values: Sequence[str], job: Job) -> list[SandboxResult]:
    if import_error := _describe_forbidden_import(code):
        return [SandboxResult(error=import_error)] * len(values)
    results: list[SandboxResult] = []
    consecutive_timeout_count = 0
    with pydantic_monty.Monty(request_timeout=TIMEOUT_SECONDS + _KILL_GRACE_SECONDS) as pool:
        for value in values:
            job.raise_if_cancelled()
            if consecutive_timeout_count >= _MAX_CONSECUTIVE_TIMEOUTS:
                message = f"The code was not run: it took too long on {consecutive_timeout_count} rows in a row."
                results.append(SandboxResult(error=message))
                continue
            result = _run_in_new_session(pool, code, {variable_name: value})
            results.append(result)
            consecutive_timeout_count = consecutive_timeout_count + 1 if result.limit == "time" else 0
    return results


def _run_in_new_session(pool: pydantic_monty.Monty, code: str, variables: dict[str, str]) -> SandboxResult:
    limits = pydantic_monty.ResourceLimits(
        max_feed_duration_secs=TIMEOUT_SECONDS, max_memory=MAX_MEMORY_BYTES, max_total_sleep_secs=0
    )
    print_collector = pydantic_monty.CollectString()
    try:
        with pool.checkout(limits=limits) as session:
            value = session.feed_run(code, inputs=variables, print_callback=print_collector)
    except pydantic_monty.MontyError as error:
        return _convert_sandbox_error(error)
    value_text = _format_value(value)
    if max(len(value_text), len(print_collector.output)) > _MAX_OUTPUT_LENGTH:
        return SandboxResult(error=f"The code gave more than {_MAX_OUTPUT_LENGTH:,} characters.", limit="size")
    return SandboxResult(value=value_text, printed=print_collector.output)


def _convert_sandbox_error(error: pydantic_monty.MontyError) -> SandboxResult:
    was_killed = isinstance(error, pydantic_monty.MontyCrashedError) and error.timed_out
    exception_name = "TimeoutError" if was_killed else type(error.exception()).__name__
    violation = _VIOLATIONS_BY_EXCEPTION_NAME.get(exception_name)
    if violation is None:
        return SandboxResult(error=f"The code failed: {truncate_text(str(error), _MAX_ERROR_LENGTH)}")
    return SandboxResult(error=f"{violation.message} ({exception_name}).", limit=violation.limit)


def _format_value(value: object) -> str:
    """Return `value` as text. A dict becomes JSON, which is the format of an answer with several fields."""
    if isinstance(value, dict):
        with suppress(TypeError, ValueError):
            return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _describe_forbidden_import(code: str) -> str | None:
    """Return a message for the first import that is not in `ALLOWED_MODULES`, or None.

    This check only improves the message. Isolation does not depend on it: the sandbox's own `os` has no access.
    """
    try:
        tree = ast.parse(code)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None  # The sandbox reports these errors.
    for node in ast.walk(tree):
        for module_name in _list_imported_modules(node):
            if module_name not in ALLOWED_MODULES:
                return f"The code imports {module_name}. It may import only {format_list(ALLOWED_MODULES)}."
    return None


def _list_imported_modules(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [node.module or "."]
    return []
