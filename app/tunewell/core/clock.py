"""The wall clock."""

from datetime import UTC, datetime


def get_utc_now() -> datetime:
    """Return the current time as a timezone-aware UTC datetime."""
    return datetime.now(UTC)
