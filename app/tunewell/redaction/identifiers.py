"""Detectors for personal data that has a format. A number that fails its checksum gets `UNVERIFIED_SCORE`."""

# ruff: noqa: RUF001 - the patterns match full-width and typographic punctuation
import ipaddress
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

lazy import phonenumbers
lazy from stdnum import iban, luhn

from tunewell.redaction.detection import Category, Detection, merge_detections

UNVERIFIED_SCORE = 0.5

_AT_SIGN = r"(?: ?[\[(]at[\])] ?|[@＠])"
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
_STREET_TYPES = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Close|Court|Ct|Way|Place|Square|Terrace|Crescent"
    "|Gardens|Grove|Row|Hill|Walk|Mews|Highway|Parkway"
)
_PATTERNS = (
    (Category.EMAIL, rf"(?i)(?<![\w.%+-])\w[\w.%+'-]{{0,99}}{_AT_SIGN}[\w-]+(?:{_DOT}[\w-]+)*"),
    (Category.LINK, r"(?i)\b(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]]"),
    (Category.LINK, r"(?i)(?<![\w.-])(?:[a-z0-9-]+\.)+[a-z]{2,6}/[^\s<>\"]*[^\s<>\".,;:!?)\]]"),
    (Category.USERNAME, r"(?<![\w.])@[^\W\d]\w+(?:\.\w+)*"),
    (
        Category.LOCATION,
        rf"\b\d{{1,5}}[A-Za-z]?,? (?:(?:[A-Z][\w'’.-]*|\d+(?:st|nd|rd|th)) ){{1,3}}(?i:{_STREET_TYPES})\b",
    ),
    (Category.LOCATION, r"(?i)\b\d{1,5}[a-z]?,? (?:[a-z'’-]+ ){1,2}(?:street|road|avenue|lane|crescent|terrace)\b"),
    (Category.LOCATION, r"\b[A-ZÄÖÜ][\w-]*(?:straße|strasse|str\.|weg|gasse|platz|allee|straat|laan) \d{1,4}[a-z]?\b"),
    # A British postcode, and a United States Social Security number.
    (Category.LOCATION, r"\b[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}\b"),
    (Category.OTHER, r"(?<![\d-])\d{3}-\d{2}-\d{4}(?![\d-])"),
)
_COMPILED_PATTERNS = tuple((category, re.compile(pattern)) for category, pattern in _PATTERNS)
_IP_CANDIDATE = re.compile(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)|(?<![\w:])(?:[0-9a-fA-F]{1,4}::?){3,7}\w{1,4}")

_IBAN_CANDIDATE = re.compile(r"(?=([A-Za-z]{2} ?\d{2}(?:[\s.-]?[A-Za-z0-9]){11,30}))")
_IBAN_SHAPE = re.compile(r"\b[A-Z]{2}\d{2} ?(?:[A-Z]{4}|\d{4})(?: ?\d){7,26}\b")
_MIN_IBAN_LENGTH = 15

_NUMBER_SEQUENCE = re.compile(r"(?:\(?[+＋] ?|\()?\d+(?:(?:\s?[-‐‑–./]\s?|\s?\(|\)[\s.-]?|\s{1,2})\d+)*")
_DIGIT_GROUP = re.compile(r"\d+")
_CARD_LENGTHS = range(13, 20)
_CARD_SHAPE = re.compile(r"\d{13,19}|\d{4}(?:\D{1,3}\d{4,6}){2,3}(?:\D{1,3}\d{1,3})?")
_MIN_PHONE_LENGTH = 7
_MAX_PHONE_LENGTH = 14
_MIN_UNPREFIXED_PHONE_LENGTH = 9
_DATE_OR_TIME = re.compile(
    r"(?<![\d+])(?<!\d[-./])(?:(?:19|20)\d\d([-./])[01]?\d\1[0-3]?\d|[0-3]?\d([-./])[0-3]?\d\2(?:19|20)?\d\d)(?![-./]?\d)"
    r"|(?<!\d)[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?!\d)"
)
_QUANTITY = re.compile(r"(?!0\d)\d+\.\d+|(?:19|20)\d\d\D{1,3}(?:19|20)\d\d")
_CURRENCY_SYMBOLS = tuple("$£€¥")
_PHONE_KEYWORD = re.compile(r"(?i)\b(?:tel\w*|phone|call|ring|mob\w*|cell|fax|text|txt|whatsapp|number)\b\D*$")
_KEYWORD_WINDOW_LENGTH = 30


def detect_identifiers(text: str) -> list[Detection]:
    """Return the disjoint spans of `text` that have the format of an identifier or an address, in order."""
    detections = [
        Detection(*match.span(), category)
        for category, pattern in _COMPILED_PATTERNS
        for match in pattern.finditer(text)
    ]
    if _DIGIT_GROUP.search(text):
        detections += [*_detect_ibans(text), *_detect_ip_addresses(text)]
        # Digits that are part of another span must not be read as part of a card or phone number.
        masked_text = _mask_spans(text, [item for item in detections if item.category is not Category.LOCATION])
        cards = list(_detect_cards(masked_text))
        detections += [*cards, *_detect_phone_numbers(_mask_spans(masked_text, cards))]
    return merge_detections(detections)


def canonicalize_number(text: str) -> str:
    """Return the letters and digits of an IBAN, card or phone number, so that its spellings compare equal."""
    if number := _parse_international_number(text):
        return str(number.national_number)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).upper().lstrip("0")


def _mask_spans(text: str, detections: list[Detection]) -> str:
    characters = list(text)
    for start, end, _, _ in detections:
        characters[start:end] = "_" * (end - start)
    return "".join(characters)


def _detect_ip_addresses(text: str) -> Iterator[Detection]:
    for match in _IP_CANDIDATE.finditer(text):
        with suppress(ValueError):
            ipaddress.ip_address(match[0])
            yield Detection(*match.span(), Category.OTHER)


def _detect_ibans(text: str) -> Iterator[Detection]:
    valid_starts = set()
    for match in _IBAN_CANDIDATE.finditer(text):
        # The candidate may extend into the following words, so each prefix is tried.
        compact = ""
        for end, character in enumerate(match[1], start=match.start() + 1):
            if not character.isalnum():
                continue
            compact += character
            if len(compact) >= _MIN_IBAN_LENGTH and iban.is_valid(compact, check_country=False):
                valid_starts.add(match.start())
                yield Detection(match.start(), end, Category.IBAN)
                break
    for match in _IBAN_SHAPE.finditer(text):
        if match.start() not in valid_starts:
            yield Detection(*match.span(), Category.IBAN, UNVERIFIED_SCORE)


def _detect_cards(text: str) -> Iterator[Detection]:
    """Try each run of digit groups, because an expiry date or another number may be adjacent."""
    for sequence in _NUMBER_SEQUENCE.finditer(text):
        may_be_unverified = not sequence[0].startswith("00")
        groups = list(_DIGIT_GROUP.finditer(text, *sequence.span()))
        for index, first_group in enumerate(groups):
            digits = ""
            for last_group in groups[index : index + _CARD_LENGTHS[-1]]:
                digits += last_group[0]
                if len(digits) > _CARD_LENGTHS[-1]:
                    break
                start, end = first_group.start(), last_group.end()
                if len(digits) in _CARD_LENGTHS and _CARD_SHAPE.fullmatch(text, start, end):
                    is_valid = luhn.is_valid("".join(str(int(digit)) for digit in digits))
                    if text[start - 1 : start] in ("+", "＋") and len(digits) <= _MAX_PHONE_LENGTH:
                        continue
                    if is_valid or (may_be_unverified and (start, end) == sequence.span()):
                        yield Detection(start, end, Category.CARD, 1 if is_valid else UNVERIFIED_SCORE)


def _detect_phone_numbers(text: str) -> Iterator[Detection]:
    """The region of a national number is unknown, so any sequence that is long enough is detected."""
    text = _DATE_OR_TIME.sub(lambda match: "_" * len(match[0]), text)
    for match in _NUMBER_SEQUENCE.finditer(text):
        digits = "".join(_DIGIT_GROUP.findall(match[0]))
        prefix = text[max(match.start() - _KEYWORD_WINDOW_LENGTH, 0) : match.start()]
        if len(digits) < _MIN_PHONE_LENGTH or _QUANTITY.fullmatch(match[0]) or prefix.endswith(_CURRENCY_SYMBOLS):
            continue
        has_keyword = bool(_PHONE_KEYWORD.search(prefix))
        has_dialing_prefix = not match[0][0].isdigit() or int(digits[0]) == 0
        is_grouped = len(digits) < len(match[0])
        if len(digits) >= _MIN_UNPREFIXED_PHONE_LENGTH or has_keyword or has_dialing_prefix or is_grouped:
            is_verified = has_keyword or _parse_international_number(match[0]) is not None
            has_open_parenthesis = match[0].startswith("(") and match[0].count("(") > match[0].count(")")
            start = match.start() + has_open_parenthesis
            yield Detection(start, match.end(), Category.PHONE, 1 if is_verified else UNVERIFIED_SCORE)


def _parse_international_number(text: str) -> phonenumbers.PhoneNumber | None:
    """Return the valid number that `text` spells with a country code, or None."""
    try:
        number = phonenumbers.parse(re.sub(r"^00", "+", text))
    except phonenumbers.NumberParseException:
        return None
    return number if phonenumbers.is_valid_number(number) else None
