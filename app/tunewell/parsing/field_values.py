"""Locating the value of a field in its source text."""

import re
from decimal import Decimal

lazy from rapidfuzz import fuzz

from tunewell.parsing.completions import trim_answer
from tunewell.parsing.dates import DATE_PATTERN, list_date_readings
from tunewell.parsing.numbers import is_identifier, parse_number
from tunewell.parsing.spans import TOKEN_PATTERN

type Offsets = tuple[int, int]
"""The start and end of a span."""

FIELD_TOKEN_PATTERN = re.compile(rf"\d+|[A-Za-z]+(?=\d)|{TOKEN_PATTERN.pattern}")
"""As `TOKEN_PATTERN`, but digits are separate from Latin letters, so that 45.00 is a span of RM45.00."""

# A leading zero marks a code, in which 007 is not 7.
_AMOUNT = re.compile(r"\W{0,2}(?!0\d)\d[\d.,]*\W{0,2}")
_DIGIT_GROUPS = re.compile(r"\d+(?:[.,]\d+)*")
_INSIDE_NUMBER = re.compile(r"(?<=\d[.,:])(?=\d)|(?<=\d)(?=[.,:]\d)")
_MIN_APPROXIMATE_LENGTH = 12
_MIN_APPROXIMATE_SCORE = 85


def parse_amount(value: str) -> Decimal | None:
    """Return the number in `value` if it is an amount: digits with at most a sign or a currency symbol."""
    return parse_number(value) if _AMOUNT.fullmatch(value) and not is_identifier(value) else None


def locate_value(text: str, value: str) -> list[Offsets]:
    """Return the occurrences of `value` in `text`, from the first of these rules that finds any.

    1. The same tokens, ignoring case and whitespace.
    2. An equal amount, or a date that shares a reading with `value`.
    3. For a long value, the most similar span, as after an OCR error.
    """
    value = trim_answer(value)
    if not value:
        return []
    return _find_tokens(text, value) or _find_similar_span(text, value)


def _find_tokens(text: str, value: str) -> list[Offsets]:
    """Apply rules 1 and 2. An occurrence inside a longer number, as 45 is in 45.90, is the last resort."""
    tokens = FIELD_TOKEN_PATTERN.findall(value)
    pattern = re.compile(rf"(?=({r'\s*'.join(map(re.escape, tokens))}))", re.IGNORECASE)
    spans = [match.span(1) for match in pattern.finditer(text)]
    spans = [span for span in spans if all(_is_token_boundary(text, offset) for offset in span)]
    whole_spans = [span for span in spans if not any(_INSIDE_NUMBER.match(text, offset) for offset in span)]
    return whole_spans or _find_equal_values(text, value) or spans


def _is_token_boundary(text: str, offset: int) -> bool:
    token = FIELD_TOKEN_PATTERN.match(text, offset - 1, offset + 1) if offset else None
    return token is None or token.end() == offset


def _find_equal_values(text: str, value: str) -> list[Offsets]:
    if (amount := parse_amount(value)) is not None:
        return [match.span() for match in _DIGIT_GROUPS.finditer(text) if parse_amount(match[0]) == amount]
    if dates := set(list_date_readings(value).values()):
        matches = DATE_PATTERN.finditer(text)
        return [match.span() for match in matches if dates.intersection(list_date_readings(match[0]).values())]
    return []


def _find_similar_span(text: str, value: str) -> list[Offsets]:
    if not _MIN_APPROXIMATE_LENGTH <= len(value) <= len(text):
        return []
    alignment = fuzz.partial_ratio_alignment(_fold_text(value), _fold_text(text), score_cutoff=_MIN_APPROXIMATE_SCORE)
    if alignment is None:
        return []
    # The aligned window is as long as `value`, so each of its ends is moved to the token boundary that scores best.
    tokens = list(FIELD_TOKEN_PATTERN.finditer(text))
    starts = [token.start() for token in tokens if abs(token.start() - alignment.dest_start) < _MIN_APPROXIMATE_LENGTH]
    ends = [token.end() for token in tokens if abs(token.end() - alignment.dest_end) < _MIN_APPROXIMATE_LENGTH]
    spans = [(start, end) for start in starts for end in ends if start < end]
    return sorted(spans, key=lambda span: -fuzz.ratio(_fold_text(value), _fold_text(text[slice(*span)])))[:1]


def _fold_text(text: str) -> str:
    """Return `text` in lowercase and on one line, with its offsets unchanged."""
    lowercase = text.lower()
    return (lowercase if len(lowercase) == len(text) else text).replace("\n", " ")
