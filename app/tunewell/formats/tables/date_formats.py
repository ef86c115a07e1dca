"""Rendering of dates and times with Excel's format codes."""

import re
from datetime import date, datetime, time

from tunewell.formats.tables.format_codes import is_digit_pattern, render_literal, tokenize_sections

# Excel displays these formats according to the locale, so the file does not record their appearance.
_LOCALE_FORMAT = re.compile(r"\[\$-(F[48]00|x-sys)|^(mm-dd-yy|m/d/yy h:mm)$", re.IGNORECASE)
# The date that Excel displays for a time without a date.
_EXCEL_EPOCH = date(1899, 12, 31)
_FIELD_LETTERS = "ymdhs"
_AM_PM_CODE = "am/pm"
# "mm" and "dd" are numbers, "mmm" and "ddd" are abbreviated names, and longer codes are full names.
_NUMERIC_CODE_LENGTH = 2
_ABBREVIATION_LENGTH = 3
# `strftime` and `calendar` would follow this computer's locale.
_MONTH_NAMES = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
_WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def render_date(value: date | time, number_format: str) -> str | None:
    """Return `value` as `number_format` displays it, or None if that is not a supported date format."""
    if _LOCALE_FORMAT.search(number_format):
        return None
    tokens = tokenize_sections(number_format)[0]
    codes = [token.lower() for token in tokens]
    field_letters = "".join(code[0] for code in codes if code[0] in _FIELD_LETTERS)
    if not field_letters or any(map(is_digit_pattern, tokens)):
        return None
    timestamp = _convert_to_datetime(value)
    hour = (timestamp.hour % 12 or 12) if _AM_PM_CODE in codes else timestamp.hour
    parts = []
    field_index = 0
    for token, code in zip(tokens, codes, strict=True):
        if code[0] in _FIELD_LETTERS:
            # "m" is the minute after an hour or before a second, and otherwise the month.
            is_minute = field_letters.endswith("h", 0, field_index) or field_letters.startswith("s", field_index + 1)
            parts.append(_render_field(timestamp, code, hour, is_minute=is_minute))
            field_index += 1
        elif code == _AM_PM_CODE:
            parts.append("AM" if timestamp.hour < 12 else "PM")
        else:
            parts.append(render_literal(token))
    return "".join(parts).strip()


def _convert_to_datetime(value: date | time) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, time):
        return datetime.combine(_EXCEL_EPOCH, value)
    return datetime.combine(value, time())


def _render_field(timestamp: datetime, code: str, hour: int, *, is_minute: bool) -> str:
    """Render one lowercase field code, such as "yyyy". `hour` is already converted to a 12-hour clock if needed."""
    letter = code[0]
    is_long = len(code) > _NUMERIC_CODE_LENGTH
    if letter == "y":
        return str(timestamp.year) if is_long else f"{timestamp.year % 100:02}"
    if is_long and letter in "md":
        name = _MONTH_NAMES[timestamp.month - 1] if letter == "m" else _WEEKDAY_NAMES[timestamp.weekday()]
        return name[:_ABBREVIATION_LENGTH] if len(code) == _ABBREVIATION_LENGTH else name
    match letter:
        case "m":
            number = timestamp.minute if is_minute else timestamp.month
        case "d":
            number = timestamp.day
        case "h":
            number = hour
        case _:
            number = timestamp.second
    return str(number).zfill(min(len(code), _NUMERIC_CODE_LENGTH))
