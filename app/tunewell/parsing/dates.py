"""Parsing of calendar dates. An ambiguous date has several readings, and none of them is preferred."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

type DateReadings = dict[str, date]
"""The valid dates that a text can denote, by component order: "dmy", "mdy" or "ymd"."""

_MONTH_NAMES = (
    "january janvier januar enero gennaio janeiro januari",
    "february février februar febrero febbraio fevereiro februari",
    "march mars märz marzo março maart",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro sept",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december décembre dezember diciembre dicembre dezembro",
)
_ABBREVIATION_LENGTH = 3
_MONTHS_BY_NAME = {
    name: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in (*names.split(), names[:_ABBREVIATION_LENGTH])
}
_MONTH = "|".join(sorted(_MONTHS_BY_NAME, key=len, reverse=True))
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|er)?"
_YEAR = r"[0-9]{4}|[0-9]{2}(?!:)"
_GAP = r"(?:\s(?:of|de)\s|[\s,./-]{0,3})"
DATE_PATTERN = re.compile(
    r"(?<![0-9])(?:"
    r"(?P<first>[0-9]{1,4})(?P<separator>[./-])(?P<second>[0-9]{1,2})(?P=separator)(?P<third>[0-9]{1,4})"
    r"|(?P<cjk_year>[0-9]{4})年(?P<cjk_month>[0-9]{1,2})月(?P<cjk_day>[0-9]{1,2})日"
    rf"|(?P<day>{_DAY}){_GAP}(?P<month>{_MONTH}){_GAP}(?P<year>{_YEAR})"
    rf"|\b(?P<leading_month>{_MONTH}){_GAP}(?P<inner_day>{_DAY})(?![0-9]){_GAP}(?P<last_year>[0-9]{{4}})"
    r")(?![0-9])",
    re.IGNORECASE,
)
_WEEKDAY_PREFIX = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[\s,.]+(?:the\s)?", re.IGNORECASE)
_FIRST_YEAR = 1900
"""Excel has no earlier date."""
_CENTURY_PIVOT = 69
"""As in POSIX, a two-digit year from this one up is in the 20th century."""


def list_date_readings(text: str) -> DateReadings:
    """Return the readings of `text`, which are none unless it is one date with a day, a month and a year."""
    match = DATE_PATTERN.fullmatch(_WEEKDAY_PREFIX.sub("", text.strip()))
    readings = {}
    for order, year, month, day in _iterate_components(match) if match else ():
        with suppress(ValueError, KeyError):
            readings[order] = _build_date(year, month, day)
    return readings


def parse_date(text: str, order: str | None = None) -> date | None:
    """Return the date that `text` denotes. If it is ambiguous, return its reading in `order`, or else None."""
    readings = list_date_readings(text)
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    return readings.get(order or "")


def _iterate_components(match: re.Match[str]) -> Iterator[tuple[str, str, str, str]]:
    """Yield the order, year, month and day of each possible reading."""
    if match["first"]:
        first, second, third = match.group("first", "second", "third")
        yield "dmy", third, second, first
        yield "mdy", third, first, second
        yield "ymd", first, second, third
    elif match["cjk_year"]:
        yield "ymd", match["cjk_year"], match["cjk_month"], match["cjk_day"]
    elif match["day"]:
        yield "dmy", match["year"], match["month"], match["day"]
    else:
        yield "mdy", match["last_year"], match["leading_month"], match["inner_day"]


def _build_date(year: str, month: str, day: str) -> date:
    year_number = int(year)
    if len(year) == len("yy"):
        year_number += 1900 if year_number >= _CENTURY_PIVOT else 2000
    if year_number < _FIRST_YEAR:
        raise ValueError(f"year {year} is before {_FIRST_YEAR}.")
    month_number = int(month) if month.isdigit() else _MONTHS_BY_NAME[month.lower()]
    return date(year_number, month_number, int(day.lower().rstrip("stndrhe")))
