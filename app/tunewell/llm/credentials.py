"""The API keys of model servers. They are stored in the system's keyring, and never in the database."""

from contextlib import suppress

lazy import keyring
lazy from keyring.errors import KeyringError

from tunewell.core.errors import ModelError

_KEYRING_SERVICE = "tunewell"


def store_api_key(server_name: str, api_key: str) -> None:
    """Store `api_key`, or raise `ModelError` if no keyring is available."""
    try:
        keyring.set_password(_KEYRING_SERVICE, server_name, api_key)
    except KeyringError as error:
        raise ModelError(
            f"The API key of the server {server_name} cannot be stored, because no system keyring is unlocked.",
            code="keyring_unavailable",
            name=server_name,
        ) from error


def load_api_key(server_name: str) -> str:
    """Return the stored key, or raise `ModelError` if the keyring is locked or does not hold it."""
    with suppress(KeyringError):
        if api_key := keyring.get_password(_KEYRING_SERVICE, server_name):
            return api_key
    raise ModelError(
        f"The key of the server {server_name} is not in the keyring. Unlock it, or add the server again.",
        code="api_key_missing",
        name=server_name,
    )


def delete_api_key(server_name: str) -> None:
    """Delete the stored key. Keyring errors are ignored, so that a server can always be removed."""
    with suppress(KeyringError):
        keyring.delete_password(_KEYRING_SERVICE, server_name)
