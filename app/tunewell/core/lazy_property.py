"""A property that is computed once, whichever threads read it."""

import threading
from collections.abc import Callable
from typing import Any, cast

# One lock for all properties: they read each other, so separate locks could deadlock.
_lock = threading.RLock()


class lazy_property[T]:
    """Like `functools.cached_property`, which may call its function twice if two threads read it at once."""

    def __init__(self, create_value: Callable[[Any], T]) -> None:
        self._create_value = create_value
        self._name = create_value.__name__
        self.__doc__ = create_value.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return cast("T", self)
        with _lock:
            if self._name not in vars(instance):
                vars(instance)[self._name] = self._create_value(instance)
        return cast("T", vars(instance)[self._name])
