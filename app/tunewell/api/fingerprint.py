"""A digest of the behavior of a Python function, so that a changed function needs a new confirmation."""

import inspect
import re
from contextlib import suppress
from dataclasses import is_dataclass
from datetime import date, time, timedelta
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, SimpleNamespace

from tunewell.core.digest import compute_digest

_SCALAR_TYPES = (str, bytes, Number, date, time, timedelta, Enum, PurePath, range)
_REPEATED_OBJECT = "again"
"""Stands for an object that was already visited. It is part of stored digests."""


def compute_fingerprint(function: object, *, include_data: bool = True) -> str:
    """Digest the code and defaults of `function`, and the constants and same-module functions that it uses.

    `include_data` adds the current content of the lists, sets and dictionaries that it uses, including the attributes
    of a dataclass or of a bound method's instance.
    """
    return compute_digest(_ValueEncoder(include_data=include_data).encode_value(function))


class _ValueEncoder:
    """Converts an object graph to JSON values that are equal across processes."""

    def __init__(self, *, include_data: bool) -> None:
        self._include_data = include_data
        self._visited_ids: set[int] = set()

    def encode_value(self, value: object) -> object:
        if value is None or isinstance(value, _SCALAR_TYPES):
            return repr(value)
        if isinstance(value, re.Pattern):
            return [repr(value.pattern), value.flags]
        if isinstance(value, tuple):
            return [self.encode_value(item) for item in value]
        if isinstance(value, frozenset) or (self._include_data and isinstance(value, set)):
            return sorted(compute_digest(self.encode_value(item)) for item in value)
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, self.encode_value(value.co_consts)]
        if isinstance(value, partial):
            return self.encode_value((value.func, value.args, tuple(value.keywords.items())))
        if inspect.ismethod(value):
            instance = value.__self__
            attributes = None if isinstance(instance, type) else _get_attributes(instance)
            return self.encode_value((value.__func__, type(instance), attributes))
        return self._encode_mutable_value(value)

    def _encode_mutable_value(self, value: object) -> object:
        """Encode an object that can be part of a reference cycle."""
        if isinstance(value, list | dict | FunctionType) or hasattr(value, "__dict__"):
            if id(value) in self._visited_ids:
                return _REPEATED_OBJECT
            self._visited_ids.add(id(value))
        if isinstance(value, FunctionType):
            keyword_defaults = tuple((value.__kwdefaults__ or {}).items())
            return self.encode_value((value.__code__, value.__defaults__, keyword_defaults, _collect_references(value)))
        if self._include_data and isinstance(value, list | dict):
            return self.encode_value(tuple(value.items() if isinstance(value, dict) else value))
        call_method = vars(type(value)).get("__call__")
        if isinstance(call_method, FunctionType):
            return self.encode_value((call_method, _get_attributes(value)))
        if is_dataclass(type(value)) or isinstance(value, SimpleNamespace):
            return self.encode_value((type(value), _get_attributes(value)))
        return getattr(value, "__qualname__", None) or getattr(value, "__name__", None) or type(value).__qualname__


def _get_attributes(value: object) -> object:
    return getattr(value, "__dict__", None)


def _collect_references(function: FunctionType) -> tuple[object, ...]:
    """Return the globals and closure values of `function`. A function of another module is given by its name."""
    references: list[object] = []
    for name in _collect_names(function.__code__):
        if name in function.__globals__:
            value = function.__globals__[name]
            is_foreign_function = isinstance(value, FunctionType) and value.__module__ != function.__module__
            references.append(value.__qualname__ if is_foreign_function else value)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has not been assigned yet.
            references.append(cell.cell_contents)
    return tuple(references)


def _collect_names(code: CodeType) -> list[str]:
    """Return the global and attribute names in `code` and in the functions nested in it."""
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += _collect_names(constant)
    return names
