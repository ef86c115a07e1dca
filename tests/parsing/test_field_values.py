"""Dates, and the location of a field's value in its text."""

from datetime import date

import pytest

from tunewell.parsing.dates import parse_date
from tunewell.parsing.field_values import locate_value


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14",
        "14/03/2026",
        "3/14/2026",
        "14.3.2026",
        "14 MAR 26",
        "Sat, 14th of March 2026",
        "March 14, 2026",
        "14. März 2026",
        "2026年3月14日",
    ],
)
def test_unambiguous_date_is_parsed(text):
    assert parse_date(text) == date(2026, 3, 14)


@pytest.mark.parametrize(
    "text", ["03/04/2026", "14/03/26", "14 March", "March 2026", "tomorrow", "31/02/2026", "1.2.3", "14/03/1850", ""]
)
def test_ambiguous_or_incomplete_date_is_not_guessed(text):
    assert parse_date(text) is None


def test_order_applies_only_to_an_ambiguous_date():
    assert parse_date("03/04/2026", "mdy") == date(2026, 3, 4)
    assert parse_date("14/04/2026", "mdy") == date(2026, 4, 14)
    assert parse_date("04/04/2026") == date(2026, 4, 4)


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("Total RM45.00, cash 145.00", "45.00", ["45.00"]),
        ("45.90 and 45.00", "45", ["45.00"]),
        ("Total 1,200.50", "1200.5", ["1,200.50"]),
        ("Ann and ann, not Anna", "Ann", ["Ann", "ann"]),
        ("1 High St ,\nLeeds", "1 High St, Leeds", ["1 High St ,\nLeeds"]),
        ("paid on 14 March 2026", "2026-03-14", ["14 March 2026"]),
        ("from HARBOUR TJMBER LTD today", "Harbour Timber Ltd", ["HARBOUR TJMBER LTD"]),
        ("请寄到北京市", "北京", ["北京"]),
        ("code 007", "7", []),
        ("nothing here", "Oslo", []),
        ("nothing here", "", []),
    ],
)
def test_value_is_located(text, value, expected):
    assert [text[start:end] for start, end in locate_value(text, value)] == expected
