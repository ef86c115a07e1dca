"""Formatting of counts, durations, sizes and lists for messages, shared by all surfaces."""

from collections.abc import Sequence
from datetime import datetime

_SECONDS_PER_MINUTE = 60
_SECONDS_PER_HOUR = 3600
_BYTES_PER_MEGABYTE = 1e6
_BYTES_PER_GIGABYTE = 1e9

# The durations, in seconds, from which each unit is used.
_TENTHS_THRESHOLD = 0.095
_SECONDS_THRESHOLD = 9.95
_MINUTES_THRESHOLD = 90
_HOURS_THRESHOLD = 90 * _SECONDS_PER_MINUTE


def format_count(number: int, noun: str, plural: str | None = None) -> str:
    """Return text such as "1 row" or "1,200 rows". `plural` defaults to `noun` with an "s" appended."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def format_duration(seconds: float) -> str:
    """Return `seconds` as a rounded number of seconds, minutes or hours."""
    if seconds < _TENTHS_THRESHOLD:
        return "under 0.1 seconds"
    if seconds < _SECONDS_THRESHOLD:
        return f"{seconds:.1f} seconds"
    if seconds < _MINUTES_THRESHOLD:
        return format_count(round(seconds), "second")
    if seconds < _HOURS_THRESHOLD:
        return format_count(round(seconds / _SECONDS_PER_MINUTE), "minute")
    return f"{round(seconds / _SECONDS_PER_HOUR, 1):g} hours"


def format_file_size(byte_count: float) -> str:
    """Return `byte_count` in decimal megabytes or gigabytes."""
    if byte_count >= _BYTES_PER_GIGABYTE:
        return f"{byte_count / _BYTES_PER_GIGABYTE:.1f} GB"
    return f"{byte_count / _BYTES_PER_MEGABYTE:.0f} MB"


def format_list(items: Sequence[str], conjunction: str = "and") -> str:
    """Return text such as "a, b and c", or an empty string if `items` is empty."""
    if len(items) <= 1:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def format_local_time(timestamp: datetime) -> str:
    """Return `timestamp` in the local time zone, to the minute."""
    return timestamp.astimezone().strftime("%Y-%m-%d %H:%M")


def format_short_date(timestamp: datetime) -> str:
    """Return the local day and month of `timestamp`, such as "7 Jan"."""
    return timestamp.astimezone().strftime("%d %b").lstrip("0")


def truncate_text(text: str, max_length: int = 80) -> str:
    """Return `text` as one line of at most `max_length` characters, with an ellipsis if it was truncated."""
    line = " ".join(text.split())
    if len(line) <= max_length:
        return line
    return line[: max_length - 1] + "…"
