"""The error for a stored workflow that refers to an uninstalled extension."""

from collections.abc import Iterator
from contextlib import contextmanager

from tunewell.core.errors import InvalidStateError, NotFoundError

_REGISTRY_ERROR_CODES = ("unknown_name", "extension_load_failed")


class MissingExtensionError(InvalidStateError):
    """A stored workflow refers to a component, validator, predictor or task type that is not registered.

    `extension` gives its category and name, such as `component “shout”`.
    """

    def __init__(self, workflow_name: str, extension: str) -> None:
        super().__init__(
            f"Workflow “{workflow_name}” uses the {extension}, which is not installed. "
            "Install the extension that provides it, or delete the workflow.",
            code="extension_missing",
            workflow_name=workflow_name,
            extension=extension,
        )
        self.extension = extension


@contextmanager
def detect_missing_extension(workflow_name: str) -> Iterator[None]:
    """Raise `MissingExtensionError` if a registry lookup fails while the block deserializes stored records."""
    try:
        yield
    except NotFoundError as error:
        if error.code not in _REGISTRY_ERROR_CODES:
            raise
        extension = f"{error.details['noun']} “{error.details['name']}”"
        raise MissingExtensionError(workflow_name, extension) from error
