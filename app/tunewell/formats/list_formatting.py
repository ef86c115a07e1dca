"""Formatting of the lists of names and row numbers that appear in notes and error messages."""

from collections.abc import Iterable, Sequence

from tunewell.core.formatting import format_list

_MAX_LISTED_ROW_COUNT = 5


def format_quoted_list(names: Iterable[str], conjunction: str = "and") -> str:
    """Format `names` as `"a", "b" and "c"`."""
    return format_list([f'"{name}"' for name in names], conjunction)


def format_row_numbers(row_numbers: Sequence[int]) -> str:
    """Format the first few `row_numbers`, and count the remainder."""
    return format_truncated_list(row_numbers, _MAX_LISTED_ROW_COUNT)


def format_truncated_list(items: Sequence[object], max_count: int) -> str:
    """Format the first `max_count` items and count the remainder, as in `a, b and 3 more`."""
    texts = [str(item) for item in items[:max_count]]
    if len(items) > max_count:
        texts.append(f"{len(items) - max_count:,} more")
    return format_list(texts)
