"""Validation of user-supplied values and JSON against pydantic models."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import ValidationError
lazy from rapidfuzz import fuzz, process

from tunewell.core.errors import InvalidInputError, NotFoundError
from tunewell.core.formatting import truncate_text
from tunewell.core.model import FrozenModel

_MAX_NESTING_DEPTH = 100
_MAX_EXCERPT_LENGTH = 20
_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")

type _Location = Sequence[int | str]


def find_nearest_name(name: str, known_names: Iterable[str]) -> str | None:
    """Return the known name that is most similar to `name`, or None if `known_names` is empty.

    A name that contains every underscore-separated word of `name` is preferred, because omitting a word is a common
    mistake that edit distance ranks poorly.
    """
    candidates = list(known_names)
    words = set(name.split("_"))
    supersets = [candidate for candidate in candidates if words <= set(candidate.split("_"))]
    match = process.extractOne(name, supersets or candidates, scorer=fuzz.ratio)
    return match[0] if match else None


def build_unknown_name_error(noun: str, name: object, known_names: Iterable[str]) -> NotFoundError:
    """Return the error for a `name` that is not in `known_names`, with the nearest one as a suggestion."""
    suggestion = find_nearest_name(str(name), known_names)
    message = f"There is no {noun} “{name}”."
    if suggestion is not None:
        message += f" Did you mean “{suggestion}”?"
    return NotFoundError(message, code="unknown_name", noun=noun, name=name, suggestion=suggestion)


def format_unknown_name(noun: str, name: object, known_names: Iterable[str]) -> str:
    """Return the message of `build_unknown_name_error`, for use in a validator or in a longer message."""
    return str(build_unknown_name_error(noun, name, known_names))


def validate_input[T: FrozenModel](model_class: type[T], value: object, description: str) -> T:
    """Validate a user-supplied `value`. A field that has an alias is accepted only under that alias.

    Raises:
        InvalidInputError: For the first problem. Its message starts with `description`, such as "The goal".
    """
    _check_storable(value, description)
    try:
        return model_class.model_validate(value, by_alias=True, by_name=False)
    except ValidationError as error:
        raise _convert_validation_error(error, model_class, description) from None


def validate_json_input[T: FrozenModel](model_class: type[T], text: str | bytes, description: str) -> T:
    """Parse `text` as JSON without duplicate keys, and pass the result to `validate_input`."""

    def build_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
        for key, occurrence_count in Counter(key for key, _ in pairs).items():
            if occurrence_count > 1:
                raise InvalidInputError(
                    f"{description} has the key “{key}” twice in one object. Remove one of them.",
                    code="duplicate_json_key",
                    description=description,
                    key=key,
                )
        return dict(pairs)

    try:
        value = json.loads(text, object_pairs_hook=build_object)
    except json.JSONDecodeError as error:
        raise _convert_json_error(error, description) from None
    except ValueError, RecursionError:
        raise InvalidInputError(
            f"{description} is not JSON that Tunewell can read, or is nested too deeply.",
            code="unreadable_json",
            description=description,
        ) from None
    return validate_input(model_class, value, description)


def _convert_json_error(error: json.JSONDecodeError, description: str) -> InvalidInputError:
    rest_of_line = error.doc[error.pos :].partition("\n")[0]
    excerpt = f"“{truncate_text(rest_of_line, _MAX_EXCERPT_LENGTH)}”" if rest_of_line else "nothing"
    return InvalidInputError(
        f"{description} is not valid JSON: {error.msg.lower()}, at line {error.lineno}, where there is {excerpt}.",
        code="invalid_json",
        description=description,
        line_number=error.lineno,
    )


def _convert_validation_error(
    error: ValidationError, model_class: type[FrozenModel], description: str
) -> InvalidInputError:
    problems = error.errors()
    # A misspelled key also causes a "missing" problem, but only the unknown key yields a suggestion.
    problem = next((problem for problem in problems if problem["type"] == "extra_forbidden"), problems[0])
    location = problem["loc"]
    if problem["type"] == "extra_forbidden":
        *parent_location, key = location
        reason = format_unknown_name("key", key, _list_valid_keys(model_class, parent_location))
        message = f"{_format_location(description, parent_location)}: {reason}"
        return InvalidInputError(message, code="unknown_key", location=location, key=key)
    if problem["type"] == "missing":
        *parent_location, key = location
        message = f"{_format_location(description, parent_location)}: “{_format_location_part(key)}” is missing."
        return InvalidInputError(message, code="missing_key", location=location, key=key)
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    message = f"{_format_location(description, location)}: {reason}."
    return InvalidInputError(message, code="invalid_value", location=location)


def _format_location(description: str, location: _Location) -> str:
    return ", ".join([description, *map(_format_location_part, location)])


def _format_location_part(part: int | str) -> str:
    return f"item {part + 1}" if isinstance(part, int) else part


def _check_storable(value: object, description: str, depth: int = 0) -> None:
    """Reject values that would pass validation but could not be serialized, or parsed again."""
    if depth > _MAX_NESTING_DEPTH:
        raise InvalidInputError(
            f"{description} is nested too deeply: the limit is {_MAX_NESTING_DEPTH} levels.",
            code="nesting_too_deep",
            description=description,
        )
    if isinstance(value, str) and not value.isascii() and _SURROGATE_PATTERN.search(value):
        raise InvalidInputError(
            f"{description} contains an unpaired surrogate, which is half of a Unicode character.",
            code="unpaired_surrogate",
            description=description,
        )
    if isinstance(value, dict | list):
        children = [*value, *value.values()] if isinstance(value, dict) else value
        for child in children:
            _check_storable(child, description, depth + 1)


def _list_valid_keys(model_class: type[FrozenModel], location: _Location) -> list[str]:
    """Return the JSON keys of the object at `location` in `model_class`."""
    schema = model_class.model_json_schema()

    def resolve_reference(node: dict[str, Any]) -> dict[str, Any]:
        if "anyOf" in node:  # An optional field is `anyOf` its type and null.
            node = node["anyOf"][0]
        if "$ref" in node:
            definition_name = node["$ref"].rpartition("/")[2]
            node = schema["$defs"][definition_name]
        return node

    node = resolve_reference(schema)
    for part in location:
        child = node.get("items", {}) if isinstance(part, int) else node.get("properties", {}).get(part, {})
        node = resolve_reference(child)
    return list(node.get("properties", {}))
