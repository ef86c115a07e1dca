"""Detection of e-mail addresses, phone numbers, IBANs, card numbers and other formats."""

import pytest

from tunewell.redaction.detection import Category, Detection, merge_detections
from tunewell.redaction.identifiers import UNVERIFIED_SCORE, detect_identifiers


def list_spans(text):
    return [(text[start:end], category) for start, end, category, _ in detect_identifiers(text)]


@pytest.mark.parametrize(
    ("value", "category"),
    [
        ("zoë.o'neil+shop@example.co.uk", Category.EMAIL),
        ("ada [at] example [dot] org", Category.EMAIL),
        ("+44 (0)20 7946 0958", Category.PHONE),
        ("(202) 555-0143", Category.PHONE),
        ("06.12.34.56.78", Category.PHONE),
        ("07700900123", Category.PHONE),
        ("0049 30 123456789", Category.PHONE),
        ("GB82 WEST 1234 5698 7654 32", Category.IBAN),
        ("de89370400440532013000", Category.IBAN),
        ("4111-1111-1111-1111", Category.CARD),
        ("3782 822463 10005", Category.CARD),
        ("４１１１１１１１１１１１１１１１", Category.CARD),  # noqa: RUF001
        ("https://example.org/in/ada-byron", Category.LINK),
        ("@ada_byron", Category.USERNAME),
        ("221B Baker Street", Category.LOCATION),
        ("SW1A 1AA", Category.LOCATION),
        ("192.0.2.17", Category.OTHER),
    ],
)
@pytest.mark.parametrize("template", ["{}", "Use {}, and then wait.", "It is ({}) now"])
def test_identifier_is_detected_whole(template, value, category):
    assert list_spans(template.format(value)) == [(value, category)]


@pytest.mark.parametrize(
    "text",
    [
        "Paid £1,234,567.89 on 2026-03-14 10:45:00",
        "From 14/03/2026 to 2027",
        "Order 48213",
        "2019-2024",
        "pi 3.1415926",
    ],
)
def test_dates_and_amounts_are_not_detected(text):
    assert list_spans(text) == []


def test_card_is_separated_from_its_expiry_date():
    assert list_spans("4111 1111 1111 1111 12/28") == [("4111 1111 1111 1111", Category.CARD)]


@pytest.mark.parametrize("value", ["4111 1111 1111 1112", "GB83 WEST 1234 5698 7654 32"])
def test_failed_checksum_is_detected_with_a_lower_score(value):
    assert [(item.start, item.end, item.score) for item in detect_identifiers(value)] == [
        (0, len(value), UNVERIFIED_SCORE)
    ]


def test_overlapping_detections_merge_into_their_union():
    detections = [Detection(0, 4, Category.PERSON), Detection(2, 10, Category.EMAIL), Detection(10, 12, Category.PHONE)]
    assert merge_detections(detections) == [Detection(0, 10, Category.EMAIL), Detection(10, 12, Category.PHONE)]
