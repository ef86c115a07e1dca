"""Parsing of numbers in common notations, so that 1,200 and 1200.0 and $1200 and 1.200,00 € are equal."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Literal

lazy from tunewell.parsing.mentions import AnswerSpan, Mention, build_mentions

DecimalMark = Literal[".", ","]

_GROUPING_SPACE = "[ '’\u00a0\u202f]"
_GROUP_SEPARATOR = re.compile(f"[.,]|{_GROUPING_SPACE}")
_DIGITS = rf"\d{{1,3}}(?:{_GROUPING_SPACE}\d{{3}})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+"
_NUMBER = re.compile(
    rf"(?P<minus>(?<![\w)])[-−][$€£¥]?)?(?P<digits>{_DIGITS})"
    r"(?P<exponent>[eE][-+]?\d{1,3}\b)?(?:/(?P<denominator>\d+)\b)?",
    re.ASCII,
)
_UNIT = r"\s*(?:[^\w\s.,+−()-]{0,2}|[^\W\d]{1,3}\$?)\s*"
# In accounting notation, parentheses mark a negative number.
_STANDALONE_NUMBER = re.compile(rf"(?P<parenthesis>\()?{_UNIT}\+?{_NUMBER.pattern}{_UNIT}(?(parenthesis)\))")
# The mark in 1,200 or 1.200 can be a decimal mark or a group separator.
_AMBIGUOUS_DIGITS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_IDENTIFIER = re.compile(r"0\d+|\d{16,}")
_MAX_NUMBER_LENGTH = 60
_LAST_GROUP_LENGTH = 3
# The Indian numbering system has inner groups of two digits, as in 1,20,000.
_INNER_GROUP_LENGTHS = (2, 3)
_FULL_WIDTH_OFFSET = 0xFEE0
# The full-width comma is excluded, because in running text it ends a clause.
_FULL_WIDTH_TO_ASCII = {ord(character) + _FULL_WIDTH_OFFSET: character for character in "0123456789.-+/%$"}


def parse_number(text: str, default_mark: DecimalMark = ".") -> Decimal | None:
    """Return the value of `text` if it is one number, with an optional currency or short unit.

    `default_mark` is the decimal mark where the digits are ambiguous, as in "1,200".
    """
    if len(text) > _MAX_NUMBER_LENGTH:
        return None
    text = text.translate(_FULL_WIDTH_TO_ASCII).replace("\N{FULLWIDTH COMMA}", ",")
    match = _STANDALONE_NUMBER.fullmatch(text.strip())
    if match is None:
        return None
    value = _convert_match(match, default_mark)
    if value is None:
        return None
    return -value if match["parenthesis"] else value


def find_numbers(text: str, default_mark: DecimalMark = ".") -> list[Decimal]:
    """Return the value of every number in `text`, in order. `default_mark` is as in `parse_number`."""
    return [value for _, value in _iterate_numbers(text.translate(_FULL_WIDTH_TO_ASCII), default_mark)]


def find_number_mentions(text: str, mark: DecimalMark) -> list[Mention]:
    """Return the numbers in `text` that are not negated, as `format_number` writes them. Identifiers are unchanged."""
    text = text.lower().translate(_FULL_WIDTH_TO_ASCII)
    spans = []
    for match, value in _iterate_numbers(text, mark):
        answer = match[0] if is_identifier(match[0]) else format_number(value, mark)
        spans.append(AnswerSpan(match.start(), match.end(), answer))
    return [mention for mention in build_mentions(text, spans) if not mention.is_negated]


def is_identifier(text: str) -> bool:
    """Return whether `text` has digits that a number would lose: a leading zero, or more than a float holds."""
    return bool(_IDENTIFIER.fullmatch(text.strip().translate(_FULL_WIDTH_TO_ASCII)))


def infer_decimal_mark(texts: Iterable[str]) -> DecimalMark:
    """Return the decimal mark of most of the unambiguous numbers in `texts`, or "." in a tie."""
    matches = filter(None, map(_NUMBER.search, texts))
    mark_counts = Counter(_detect_decimal_mark(match["digits"]) for match in matches)
    return "," if mark_counts[","] > mark_counts["."] else "."


def format_number(value: Decimal, mark: DecimalMark = ".") -> str:
    """Format `value` with the decimal mark `mark`, and without grouping, an exponent or trailing zeros."""
    # Adding 0 converts -0 to 0.
    text = f"{value + 0:f}"
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return text.replace(".", mark)


def _iterate_numbers(text: str, default_mark: DecimalMark) -> Iterator[tuple[re.Match[str], Decimal]]:
    for match in _NUMBER.finditer(text):
        value = _convert_match(match, default_mark)
        if value is not None:
            yield match, value


def _detect_decimal_mark(digits: str) -> DecimalMark | None:
    """Return the decimal mark that `digits` imply, or None if they imply none, as "12" and "1,200" do."""
    marks = re.findall("[.,]", digits)
    if not marks or _AMBIGUOUS_DIGITS.fullmatch(digits):
        return None
    # A mark that repeats is a group separator, which makes the other one the decimal mark.
    if marks[-1] == ".":
        return "." if marks.count(".") == 1 else ","
    return "," if marks.count(",") == 1 else "."


def _convert_match(match: re.Match[str], default_mark: DecimalMark) -> Decimal | None:
    """Return the value of a match of `_NUMBER`, or None if it is too long, is misgrouped or divides by zero."""
    if len(match[0]) > _MAX_NUMBER_LENGTH:
        return None
    digits = match["digits"]
    mark = _detect_decimal_mark(digits) or default_mark
    integer_part = digits
    fraction_part = ""
    if mark in digits:
        integer_part, _, fraction_part = digits.rpartition(mark)
    groups = _GROUP_SEPARATOR.split(integer_part)
    denominator = int(match["denominator"] or 1)
    if not _is_valid_grouping(groups) or _GROUP_SEPARATOR.search(fraction_part) or denominator == 0:
        return None
    value = Decimal(f"0{''.join(groups)}.{fraction_part}{match['exponent'] or ''}")
    # Division rounds to the context's precision, so it is skipped where possible.
    if denominator != 1:
        value /= denominator
    return -value if match["minus"] else value


def _is_valid_grouping(groups: list[str]) -> bool:
    """Return whether `groups` are the digit groups of an integer, unlike those of 1.2.3 and 12.05.2024."""
    if len(groups) == 1:
        return True
    return len(groups[-1]) == _LAST_GROUP_LENGTH and all(len(group) in _INNER_GROUP_LENGTHS for group in groups[1:])
