"""Comparison with the JSON files in `expected/`. Set TUNEWELL_UPDATE_GOLDEN=1 to regenerate them."""

import json
import os
import re
from pathlib import Path

import pytest

EXPECTED_DIRECTORY = Path(__file__).with_name("expected")
FLOAT_TOLERANCE = 0.01

# The values of these keys are data, and are compared even though they contain spaces.
_LITERAL_KEYS = {"input", "expected", "answer", "name", "instruction", "workflow"}
_VOLATILE_KEY = re.compile(r"seconds|^minutes$")
_VOLATILE_VALUES = {
    "<digest>": re.compile(r"[0-9a-f]{64}"),
    "<id>": re.compile(r"[0-9a-f]{10}"),
    "<time>": re.compile(r"\d{4}-\d\d-\d\dT.*"),
    "<path>": re.compile(r"(/|[A-Z]:\\).*"),
}


def mask_document(value, key=""):
    """Replace ids, digests, times, paths and sentences with placeholders. Keys, enums and numbers remain."""
    if isinstance(value, dict):
        return {name: mask_document(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        items = [mask_document(item, key) for item in value]
        is_prose = bool(items) and all(item == "<text>" for item in items)
        return ["<text>"] if is_prose else items
    if isinstance(value, str):
        return _mask_string(value, key)
    if isinstance(value, int | float) and _VOLATILE_KEY.search(key):
        return "<duration>"
    return round(value, 4) if isinstance(value, float) else value


def _mask_string(value, key):
    for placeholder, pattern in _VOLATILE_VALUES.items():
        if pattern.fullmatch(value):
            return placeholder
    is_sentence = " " in value or value.endswith(".")
    return "<text>" if is_sentence and key not in _LITERAL_KEYS else value


def assert_matches_snapshot(name, actual):
    """Compare `actual` with `expected/<name>.json`. Floats may differ by FLOAT_TOLERANCE."""
    path = EXPECTED_DIRECTORY / f"{name}.json"
    serialized = json.dumps(actual, indent=2, ensure_ascii=False, sort_keys=True) + "\n"
    if os.environ.get("TUNEWELL_UPDATE_GOLDEN"):
        path.write_text(serialized, encoding="utf-8")
    _assert_equal(json.loads(serialized), json.loads(path.read_text(encoding="utf-8")), name)


def _assert_equal(actual, expected, location):
    if isinstance(actual, dict) and isinstance(expected, dict):
        assert actual.keys() == expected.keys(), f"{location}: keys differ: {actual.keys() ^ expected.keys()}"
        for key in expected:
            _assert_equal(actual[key], expected[key], f"{location}/{key}")
    elif isinstance(actual, list) and isinstance(expected, list):
        assert len(actual) == len(expected), f"{location}: expected {expected}, got {actual}"
        for index, item in enumerate(expected):
            _assert_equal(actual[index], item, f"{location}/{index}")
    else:
        is_equal = actual == (pytest.approx(expected, abs=FLOAT_TOLERANCE) if type(expected) is float else expected)
        assert is_equal, f"{location}: expected {expected!r}, got {actual!r}"
        assert isinstance(actual, bool) == isinstance(expected, bool), f"{location}: the type differs"
