"""Rendering of cell values with Excel's number format codes."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

from tunewell.formats.tables.date_formats import render_date
from tunewell.formats.tables.format_codes import is_digit_pattern, render_literal, tokenize_sections
from tunewell.formats.tables.table import CellValue, FormattedCell

EXCEL_SIGNIFICANT_DIGITS = 15

_MAX_EXACT_FLOAT_INTEGER = 2**53
_CONDITION = re.compile(r"\[[<>=]")
# Scientific notation and fractions.
_UNSUPPORTED_TOKENS = frozenset({"E", "e", "/"})
# The precision exceeds the 309 integer digits of the largest float, so that `quantize` accepts any value.
_ROUNDING_CONTEXT = Context(prec=400, rounding=ROUND_HALF_UP)


def format_cell_value(value: CellValue, number_format: str = "", display_text: str | None = None) -> FormattedCell:
    """Return a cell whose text is `display_text`, or else `value` rendered with `number_format`.

    An unsupported format falls back to `format_general_value`.
    """
    text = display_text
    if not text and number_format and not isinstance(value, (bool, timedelta)):
        if isinstance(value, (date, time)):
            text = render_date(value, number_format)
        else:
            text = _render_number(value, number_format)
    cell = FormattedCell(text or format_general_value(value))
    cell.value = value
    cell.number_format = number_format
    return cell


def format_general_value(value: CellValue) -> str:
    """Format `value` without a format code: as TRUE or FALSE, a plain decimal, an ISO 8601 date or time, or h:mm:ss."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        return _format_timedelta(value)
    if isinstance(value, (datetime, time)):
        return str(value.replace(microsecond=0)).removesuffix(":00")
    if isinstance(value, date):
        return str(value)
    if abs(value) < _MAX_EXACT_FLOAT_INTEGER and value == int(value):
        return str(int(value))
    return f"{_round_significant_digits(value):f}"


def _format_timedelta(duration: timedelta) -> str:
    total_minutes, seconds = divmod(round(abs(duration.total_seconds())), 60)
    hours, minutes = divmod(total_minutes, 60)
    sign = "-" if duration.days < 0 else ""
    return f"{sign}{hours}:{minutes:02}:{seconds:02}"


def _round_significant_digits(number: float) -> Decimal:
    """Round as a spreadsheet does for display, which hides the floating-point error in 0.1 + 0.2."""
    return Decimal(f"{number:.{EXCEL_SIGNIFICANT_DIGITS}g}")


def _render_number(number: float, number_format: str) -> str | None:
    """Return `number` as `number_format` displays it, or None if the format is not supported."""
    sections = tokenize_sections(number_format)
    # A second section formats negative numbers, and includes its own sign.
    uses_negative_section = number < 0 and len(sections) > 1
    tokens = sections[1] if uses_negative_section else sections[0]
    digit_patterns = [token for token in tokens if is_digit_pattern(token)]
    if not digit_patterns or _CONDITION.search(number_format) or not _UNSUPPORTED_TOKENS.isdisjoint(tokens):
        return None
    magnitude = _round_significant_digits(abs(number)) * 100 ** tokens.count("%")
    if not magnitude.is_finite():
        return None
    digit_groups = _render_digit_groups(magnitude, digit_patterns)
    if digit_groups is None:
        return None
    # A negative number that rounds to zero has no sign.
    needs_sign = number < 0 and not uses_negative_section and bool("".join(digit_groups).strip("0.,"))
    remaining_groups = iter(digit_groups)
    parts = [next(remaining_groups) if is_digit_pattern(token) else render_literal(token) for token in tokens]
    text = "".join(parts).strip()
    return f"-{text}" if needs_sign else text


def _render_digit_groups(magnitude: Decimal, patterns: list[str]) -> list[str] | None:
    """Return the digits for each of `patterns`. Several, as in `000-0000`, are filled from the right.

    Return None for several patterns that are not all plain integer placeholders.
    """
    if len(patterns) == 1:
        return [_render_digits(magnitude, patterns[0])]
    joined_pattern = "".join(patterns)
    if joined_pattern.strip("0#"):
        return None
    digits = _render_digits(magnitude, joined_pattern)
    trailing_groups = []
    for pattern in reversed(patterns[1:]):
        trailing_groups.append(digits[-len(pattern) :])
        digits = digits[: -len(pattern)]
    return [digits, *reversed(trailing_groups)]


def _render_digits(magnitude: Decimal, pattern: str) -> str:
    """Render `magnitude` with one run of digit placeholders, in which "0" is a mandatory digit."""
    unscaled_pattern = pattern.rstrip(",")
    # Each trailing comma divides the value by 1000.
    magnitude /= 1000 ** (len(pattern) - len(unscaled_pattern))
    integer_pattern, _, fraction_pattern = unscaled_pattern.partition(".")
    quantum = Decimal(1).scaleb(-len(fraction_pattern))
    rounded_magnitude = magnitude.quantize(quantum, context=_ROUNDING_CONTEXT)
    format_spec = ",f" if "," in integer_pattern else "f"
    integer_digits, _, fraction_digits = format(rounded_magnitude, format_spec).partition(".")
    integer_digits = integer_digits.lstrip("0").zfill(integer_pattern.count("0"))
    fraction_digits = fraction_digits.rstrip("0").ljust(fraction_pattern.count("0"), "0")
    if fraction_digits:
        return f"{integer_digits}.{fraction_digits}"
    return integer_digits or "0"
