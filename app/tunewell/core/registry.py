"""Registries of classes by name, which extensions add to through entry points."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType
from typing import NamedTuple
lazy from importlib.metadata import EntryPoint, entry_points

from tunewell.core.errors import InvalidInputError, NotFoundError
from tunewell.core.model import FrozenModel
from tunewell.core.validation import build_unknown_name_error

_logger = logging.getLogger(__name__)


class _LoadFailure(NamedTuple):
    name: str
    """The name of the class if it was imported, and otherwise that of the entry point."""
    extension_name: str
    reason: str


class Registry[T: FrozenModel]:
    """Classes by their `name`, which is a class variable or the default of a field, in order of registration.

    Entry points are loaded when the registry is first listed, or asked for a name that is not registered. One that
    fails to load is skipped, and its failure is reported when its name is requested.

    Args:
        noun: What one class is called in messages, such as "component".
        group: The entry point group that extensions use, if any.
    """

    def __init__(self, noun: str, group: str | None = None) -> None:
        self._noun = noun
        self._group = group
        self._classes: dict[str, type[T]] = {}
        self._extension_classes: list[type[T]] = []
        self._failures: list[_LoadFailure] = []
        self._has_loaded_extensions = False
        self._lock = threading.RLock()  # Reentrant, because an extension may use the registry while it is imported.

    def __getitem__(self, name: str) -> type[T]:
        """Return the class called `name`. Raise `NotFoundError` if there is none, or its extension failed to load."""
        model_class = self._classes.get(name) or self.get_classes_by_name().get(name)
        if model_class is None:
            raise self._build_lookup_error(name)
        return model_class

    def __contains__(self, name: object) -> bool:
        return name in self._classes or name in self.get_classes_by_name()

    def __iter__(self) -> Iterator[type[T]]:
        return iter(self.get_classes_by_name().values())

    def get_classes_by_name(self) -> Mapping[str, type[T]]:
        """Return a read-only view of all classes, including those of extensions."""
        with self._lock:
            if self._group is not None and not self._has_loaded_extensions:
                self._has_loaded_extensions = True
                for entry_point in entry_points(group=self._group):
                    self._load_entry_point(entry_point)
        return MappingProxyType(self._classes)

    def validate_instance(self, value: object) -> object:
        """Convert a dict with JSON keys to an instance of the class that it names. For a pydantic `BeforeValidator`."""
        if not isinstance(value, dict):
            return value
        return self[str(value.get("name", ""))].model_validate(value, by_alias=True, by_name=False)

    def register_classes(self, *model_classes: type[T]) -> None:
        """Add the classes. Raise `InvalidInputError` if another class already has the name of one."""
        for model_class in model_classes:
            name = _get_class_name(model_class)
            if self._classes.setdefault(name, model_class) is not model_class:
                raise InvalidInputError(
                    f"Two classes define the {self._noun} “{name}”. Rename one, or remove its extension.",
                    code="duplicate_name",
                    noun=self._noun,
                    name=name,
                )

    def unregister_classes(self, *model_classes: type[T]) -> None:
        """Remove those of the classes that are registered."""
        for model_class in model_classes:
            name = _get_class_name(model_class)
            if self._classes.get(name) is model_class:
                del self._classes[name]

    @contextmanager
    def register_temporarily(self, *model_classes: type[T]) -> Iterator[None]:
        """Register the classes for the duration of the block."""
        try:
            self.register_classes(*model_classes)
            yield
        finally:
            self.unregister_classes(*model_classes)

    def reload_extensions(self) -> None:
        """Remove the classes of extensions, so that the next lookup scans the entry points again."""
        with self._lock:
            self.unregister_classes(*self._extension_classes)
            self._extension_classes.clear()
            self._failures.clear()
            self._has_loaded_extensions = False

    def _load_entry_point(self, entry_point: EntryPoint) -> None:
        name = entry_point.name
        extension_name = entry_point.dist.name if entry_point.dist else entry_point.module
        try:
            model_class = entry_point.load()
            name = _get_class_name(model_class)
            self.register_classes(model_class)
        except (Exception, SystemExit) as error:
            _logger.warning("Skipped entry point %s of extension %s.", entry_point.name, extension_name, exc_info=error)
            self._failures.append(_LoadFailure(name, extension_name, f"{type(error).__name__}: {error}"))
        else:
            self._extension_classes.append(model_class)

    def _build_lookup_error(self, name: str) -> NotFoundError:
        failures = [failure for failure in self._failures if failure.name not in self._classes]
        if not failures:
            return build_unknown_name_error(self._noun, name, self._classes)
        for failure in failures:
            if failure.name.replace("_", "-") == name.replace("_", "-"):
                return NotFoundError(
                    f"The {self._noun} “{name}” is unavailable, because the extension {failure.extension_name} "
                    f"failed to load ({failure.reason}). Repair or reinstall that extension.",
                    code="extension_load_failed",
                    noun=self._noun,
                    name=name,
                    extension_name=failure.extension_name,
                )
        # An entry point need not have the name of its class, so any of the failures may be the cause.
        error = build_unknown_name_error(self._noun, name, self._classes)
        extension_names = ", ".join(sorted({failure.extension_name for failure in failures}))
        message = f"{error} These extensions failed to load: {extension_names}."
        return NotFoundError(message, code=error.code, **error.details)


def _get_class_name(model_class: type[FrozenModel]) -> str:
    name_field = model_class.model_fields.get("name")
    name: str = name_field.default if name_field else vars(model_class)["name"]
    return name
