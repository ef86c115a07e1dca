"""Distinguishing numeric identifiers (order numbers, account codes, section numbers) from quantities."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import permutations
from math import prod
from statistics import fmean

from tunewell.datasets.example import Example
from tunewell.parsing.numbers import find_numbers, infer_decimal_mark, parse_number
from tunewell.parsing.spans import find_span

_CURRENCY_CODE = r"(?:usd|eur|gbp|chf|jpy|cny|inr|cad|aud|rm|rs|kr)"
_CODE = re.compile(
    r"[#+]?0\d|#\d"  # 007, #12
    rf"|(?!(?i:{_CURRENCY_CODE}))[^\W\d]+-?\d"  # AB-12
    r"|\d+[A-Z]\d*\Z"  # 12A, 12E3
    r"|\d+/(?:0\d|\d{4})"  # 17/2024
    r"|\d{16}"
)
_DOTTED_NUMBER = re.compile(r"\d+\.(\d+)")
_BARE_NUMBER = re.compile(r"\d{3,}|\d+\.\d+")
_TRAILING_UNIT = re.compile(r"\d ?([^\W\d]+)\Z")
_DIGIT = re.compile(r"\d")

_MAJORITY = 0.5
_NEARLY_ALL = 0.9
_MIN_CODE_FRACTION = 0.01
_MIN_LONG_DIGITS = 10
_MIN_FIXED_WIDTH = 4
_HIGH_CENTS = 50
_MAX_HIGH_CENTS_FRACTION = 1 / 3
_MIN_OPERAND_COUNT = 2
_MAX_OPERAND_COUNT = 6
_MIN_DISTINCT_RESULTS = 10


def has_code_spelling(answers: Sequence[str]) -> bool:
    """Return whether `answers`, which parse as numbers, are written in a way that their values would lose."""
    if fmean(bool(_CODE.match(unicodedata.normalize("NFKC", answer))) for answer in answers) >= _MIN_CODE_FRACTION:
        return True
    if fmean(_count_digits(answer) >= _MIN_LONG_DIGITS for answer in answers) >= _NEARLY_ALL:
        return True
    return _has_section_numbers(answers)


def _count_digits(answer: str) -> int:
    """Return the digit count of an integer without thousands commas or points, and 0 for any other text."""
    digits = answer.removeprefix("+").replace(" ", "")
    return len(digits) if digits.isdigit() else 0


def _has_section_numbers(answers: Sequence[str]) -> bool:
    """Return whether the part after the point counts up, as in 1.9 and 1.10. Amounts have .05, .00 or .75."""
    suffixes = [match[1] for match in map(_DOTTED_NUMBER.fullmatch, answers) if match]
    long_suffixes = [suffix for suffix in suffixes if len(suffix) > 1]
    if len(long_suffixes) == len(suffixes) or not any(suffix.endswith("0") for suffix in long_suffixes):
        return False
    if any(suffix.startswith("0") for suffix in long_suffixes):
        return False
    return fmean(int(suffix) >= _HIGH_CENTS for suffix in long_suffixes) <= _MAX_HIGH_CENTS_FRACTION


def has_identifiers(examples: Sequence[Example], *, has_repeating_answers: bool) -> bool:
    """Return whether the answers of `examples`, which parse as numbers, are identifiers and not quantities."""
    if is_computed(examples):
        return False
    answers = [example.expected for example in examples]
    if has_code_spelling(answers) or _has_mixed_units(answers):
        return True
    if fmean(bool(_BARE_NUMBER.fullmatch(answer)) for answer in answers) < _NEARLY_ALL:
        return False
    if fmean(find_span(example.input, example.expected) is not None for example in examples) > _MAJORITY:
        return True
    has_operands = fmean(bool(_DIGIT.search(example.input)) for example in examples) > _MAJORITY
    if has_repeating_answers and not has_operands:
        return True
    width = _find_fixed_width(answers)
    if width is None:
        return False
    if has_repeating_answers:
        return True
    is_round = fmean(answer.endswith("0") for answer in answers) > _MAJORITY
    return width >= _MIN_FIXED_WIDTH and not (is_round and has_operands)


def _find_fixed_width(answers: Sequence[str]) -> int | None:
    """Return the digit count that nearly all `answers` have, or None if they are not integers of one width."""
    width, frequency = Counter(map(_count_digits, answers)).most_common(1)[0]
    return width if width and frequency >= _NEARLY_ALL * len(answers) else None


def _has_mixed_units(answers: Sequence[str]) -> bool:
    """Return whether the letters after the digits vary, as in 5 kg and 5 g. A number would drop them."""
    unit_counts = Counter(match[1].casefold() for match in map(_TRAILING_UNIT.search, answers) if match)
    return len(unit_counts) > 1 and unit_counts.total() > _MAJORITY * len(answers)


def is_computed(examples: Sequence[Example]) -> bool:
    """Return whether most answers are one arithmetic operation on the numbers in their inputs."""
    mark = infer_decimal_mark(example.expected for example in examples)
    values = [parse_number(example.expected, mark) for example in examples]
    if len(set(values)) < _MIN_DISTINCT_RESULTS:
        return False
    operand_lists = [find_numbers(example.input, mark) for example in examples]
    matches = [
        value not in operands and value in _compute_results(operands)
        for value, operands in zip(values, operand_lists, strict=True)
    ]
    return fmean(matches) > _MAJORITY


def _compute_results(operands: Sequence[Decimal]) -> set[Decimal | int]:
    """Return the sum and the product of all `operands`, and the result of each operation on two of them."""
    if not _MIN_OPERAND_COUNT <= len(operands) <= _MAX_OPERAND_COUNT:
        return set()
    results: set[Decimal | int] = {sum(operands), prod(operands)}
    for left, right in permutations(operands, 2):
        results |= {left + right, left - right, left * right}
        if right:
            results.add(left / right)
    return results
