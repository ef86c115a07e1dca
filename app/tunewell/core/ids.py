"""Random identifiers."""

import secrets

_ID_BYTE_COUNT = 5


def generate_id() -> str:
    """Return 10 random hexadecimal digits, which is short enough to type in a command."""
    return secrets.token_hex(_ID_BYTE_COUNT)
