"""Parsing of named field values from a completion, given as JSON or as `name: value` lines."""

# ruff: noqa: RUF001 - the patterns match full-width punctuation

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile

from tunewell.core.text import normalize_text

# Numbers stay as written, since 1.10 may be a code. `strict=False` accepts line breaks inside a string.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_OBJECT_START = re.compile(r'\{\s*"')
# Bounds the quadratic cost of a completion with many unclosed objects.
_MAX_OBJECT_START_COUNT = 100
_UNKNOWN_KEY = re.compile(r"\W*\w[^:\n]{0,40}:(?:\W|\Z)")
# An empty line, a code fence or a closing bracket.
_BLOCK_END = re.compile(r"\s*(?:```.*|[}\]],?)?\s*")
_QUOTED_VALUE = re.compile(r"\*+(.*?)\*+|`(.*)`|\"(.*)\"|“(.*)”|'(.*)'", re.DOTALL)


def parse_fields(completion: str, names: Sequence[str], input_text: str, *, prefer_last: bool) -> list[str] | None:
    """Return a value for each of `names`, which is empty for a field that `completion` omits.

    Return None if it gives no field, or gives one field different values and `prefer_last` is false.
    """
    pairs = list(_parse_json_pairs(completion, names)) or list(_parse_line_pairs(completion, names, input_text))
    if not pairs:
        return None
    last_values = dict(pairs)
    has_conflict = any(normalize_text(value) != normalize_text(last_values[name]) for name, value in pairs)
    if has_conflict and not prefer_last:
        return None
    return [last_values.get(name, "") for name in names]


def _parse_json_pairs(completion: str, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield `(name, value)` from each outermost JSON object that has one of `names` as a key."""
    parsed_end = 0
    for match in islice(_OBJECT_START.finditer(completion), _MAX_OBJECT_START_COUNT):
        if match.start() < parsed_end:
            continue
        try:
            record, end = _DECODER.raw_decode(completion, match.start())
            pairs = _select_fields(record, names)
        except ValueError, RecursionError:
            continue
        if pairs:
            parsed_end = end
            yield from pairs


def _select_fields(record: dict[str, object], names: Sequence[str]) -> list[tuple[str, str]]:
    pairs = []
    for key, value in record.items():
        if name := _match_name(key, names):
            pairs.append((name, _format_value(value)))
    return pairs


def _match_name(key: str, names: Sequence[str]) -> str | None:
    """Return the name that equals `key`, or else the first that equals it after `normalize_text`."""
    if key in names:
        return key
    normalized_key = normalize_text(key)
    return next((name for name in names if normalize_text(name) == normalized_key), None)


def _format_value(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_format_value, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _parse_line_pairs(completion: str, names: Sequence[str], input_text: str) -> Iterator[tuple[str, str]]:
    """Yield `(name, value)` for each line that starts with one of `names` and a colon."""
    # Invalid JSON is also parsed here, so a name may appear with its JSON escapes.
    names_by_spelling = {json.dumps(name, ensure_ascii=False)[1:-1]: name for name in names}
    names_by_spelling |= {name: name for name in names}
    # Longest first, so that a name does not match the start of another.
    spellings = sorted(names_by_spelling, key=len, reverse=True)
    keys = list(_compile_key_pattern(spellings).finditer(completion))
    for index, key in enumerate(keys):
        is_last = index == len(keys) - 1
        block_end = len(completion) if is_last else keys[index + 1].start()
        group_index = key.lastindex or 1
        # The pattern ignores case, so the exact spelling decides between names that differ only in case.
        spelling = key[group_index] if key[group_index] in names_by_spelling else spellings[group_index - 1]
        value = _parse_value(completion[key.end() : block_end], input_text, is_last=is_last)
        yield names_by_spelling[spelling], value


def _compile_key_pattern(spellings: list[str]) -> re.Pattern[str]:
    """Compile a pattern for a key with optional list and emphasis markup. Group `i + 1` captures `spellings[i]`."""
    groups = []
    for spelling in spellings:
        words = r"\s+".join(map(re.escape, spelling.split()))
        groups.append(f"({words})")
    pattern = rf"^(?:\d+[.)] )?[^\w\n]*?(?:{'|'.join(groups)})[*\"'`]* ?[:：](?:\*+(?=\s))?"
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


def _parse_value(block: str, input_text: str, *, is_last: bool) -> str:
    """Return the value at the start of `block`, with its continuation lines and without any remarks after it."""
    first_line, *following_lines = block.split("\n")
    normalized_input = normalize_text(input_text)

    def is_continuation(line: str) -> bool:
        if _BLOCK_END.fullmatch(line):
            return False
        if normalize_text(line) in normalized_input:
            return True
        if _UNKNOWN_KEY.match(line):
            return False
        # An unindented line after the last field's value is a closing remark.
        return not is_last or line[0].isspace() or not first_line.strip()

    lines = [first_line, *takewhile(is_continuation, following_lines)]
    value = "\n".join(line.strip() for line in lines)
    return _unquote_value(value.strip().rstrip(",;."))


def _unquote_value(value: str) -> str:
    """Remove the quotation marks or emphasis around `value`, and decode it if it is a JSON string."""
    match = _QUOTED_VALUE.fullmatch(value)
    if match is None:
        return value
    if value.startswith('"'):
        with suppress(ValueError):
            return str(_DECODER.decode(value))
    return match[match.lastindex or 0]
