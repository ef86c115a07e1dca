"""A lenient parser for JSON and JSON Lines, with a depth limit and error messages for non-programmers."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tunewell.core.formatting import truncate_text
from tunewell.formats import limits
from tunewell.formats.errors import SizeLimitError, UnreadableFileError

# What may separate top-level values: whitespace, commas, byte-order marks and line comments.
_VALUE_SEPARATOR = re.compile(r"(?:[\s,\ufeff]+|(?://|#)[^\r\n]*)*+")
# Skips strings and comments, and captures the next bracket or the end of the text.
_NEXT_BRACKET = re.compile(
    r"""(?:[^"\[\]{}/#]++|"(?:[^"\\]++|\\.?)*+"?|(?://|#)[^\r\n]*+|/)*+([\[\]{}]|\Z)""", re.DOTALL
)
_TRAILING_COMMA = re.compile(r",\s*[\]}]")
_EXCERPT_LENGTH = 20


def parse_json_values(text: str, file_name: str) -> list[tuple[int, Any]]:
    """Return `(line_number, value)` for each top-level value of `text`.

    Numbers are returned as strings, so that 4.50 and a 20-digit reference stay as written. `NaN` and `Infinity` are
    None. Raises `UnreadableFileError` for a syntax error, and `SizeLimitError` for too many values or levels.
    """
    _check_depth(text, file_name)
    try:
        return list(_iterate_values(text, file_name))
    except json.JSONDecodeError as error:
        raise UnreadableFileError(
            f"{file_name} is not valid JSON at line {error.lineno}, character {error.colno} "
            f"({_describe_syntax_error(text, error.pos)}). Correct that line, or export the file again.",
            code="table_json_invalid",
            file_name=file_name,
            line_number=error.lineno,
            column_number=error.colno,
        ) from error


def _check_depth(text: str, file_name: str) -> None:
    """Enforce `MAX_JSON_DEPTH` before decoding, since the decoder's limit varies with Python version and stack size."""
    depth = 0
    for match in _NEXT_BRACKET.finditer(text):
        depth = depth + 1 if match[1] in ("[", "{") else max(depth - 1, 0)
        if depth > limits.MAX_JSON_DEPTH:
            line_number = text.count("\n", 0, match.end()) + 1
            raise SizeLimitError(
                f"{file_name} is nested too deeply at line {line_number}: Tunewell reads up to "
                f"{limits.MAX_JSON_DEPTH} levels of lists and objects. Export it as CSV.",
                code="table_json_too_deep",
                file_name=file_name,
                line_number=line_number,
                limit=limits.MAX_JSON_DEPTH,
            )


def _iterate_values(text: str, file_name: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    line_number = 1
    value_count = 0
    previous_start = 0
    start = _skip_separator(text, 0)
    while start < len(text):
        line_number += text.count("\n", previous_start, start)
        value, end = decoder.raw_decode(text, start)
        value_count += 1
        limits.check_shape(file_name, value_count, 1)
        yield line_number, value
        previous_start = start
        start = _skip_separator(text, end)


def _skip_separator(text: str, offset: int) -> int:
    """Return the offset of the next value at or after `offset`, or `len(text)` if there is none."""
    match = _VALUE_SEPARATOR.match(text, offset)
    return match.end() if match else offset


def _describe_syntax_error(text: str, offset: int) -> str:
    """Derive the cause from the text at `offset`, since the decoder's messages vary between Python versions."""
    if _TRAILING_COMMA.match(text, offset):
        return "a comma after the last item"
    if not text[offset:].strip():
        return "the file ends before its last list or object is closed"
    excerpt = truncate_text(text[offset : offset + 2 * _EXCERPT_LENGTH], _EXCERPT_LENGTH)
    return f"unexpected or incomplete text: {excerpt}"
