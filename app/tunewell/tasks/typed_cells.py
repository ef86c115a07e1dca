"""Converting a column of extracted values to the date and number cells of a workbook."""

import re
from collections.abc import Sequence

from tunewell.formats.tables.number_formats import EXCEL_SIGNIFICANT_DIGITS, format_cell_value
from tunewell.formats.tables.table import FormattedCell
from tunewell.parsing.dates import list_date_readings, parse_date
from tunewell.parsing.numbers import DecimalMark, infer_decimal_mark, parse_number
from tunewell.tasks.identifiers import has_code_spelling

_DATE_FORMAT = "yyyy-mm-dd"
_MIN_TYPED_FRACTION = 0.8
"""A column is typed only if this fraction of its values are dates, or are amounts."""
_CURRENCY = r"[A-Z]{0,2}[$£€¥₹₩₽₺]|[A-Z]{2,3}|kr|zł"
_AMOUNT = re.compile(
    rf"-?(?P<prefix>(?:{_CURRENCY})\s?)?(?P<digits>[0-9](?:[0-9.,'\s]*[0-9])?)(?P<suffix>\s?(?:{_CURRENCY}))?"
)


def convert_to_typed_cells(values: Sequence[str]) -> list[str]:
    """Return `values`, with each unambiguous date or amount as a `FormattedCell` of the same text. "" is skipped."""
    distinct_values = set(values) - {""}
    min_count = _MIN_TYPED_FRACTION * len(distinct_values)
    cells: dict[str, FormattedCell | None] = {}
    amounts = list(filter(_AMOUNT.fullmatch, distinct_values))
    if sum(bool(list_date_readings(value)) for value in distinct_values) >= min_count:
        cells = {value: _convert_date(value) for value in distinct_values}
    elif len(amounts) >= min_count and not has_code_spelling(amounts):
        mark = _find_decimal_mark(amounts)
        cells = {value: _convert_amount(value, mark) for value in amounts}
    return [cells.get(value) or value for value in values]


def is_typed_form(cell_text: str, value: str) -> bool:
    """Return whether `cell_text` is how a workbook displays the typed cell of `value`."""
    cells = (_convert_date(value), _convert_amount(value, "."), _convert_amount(value, ","))
    return any(cell_text == format_cell_value(cell.value, cell.number_format) for cell in cells if cell is not None)


def _convert_date(text: str) -> FormattedCell | None:
    value = parse_date(text)
    return None if value is None else format_cell_value(value, _DATE_FORMAT, text)


def _find_decimal_mark(amounts: Sequence[str]) -> DecimalMark | None:
    """Return the decimal mark on which all the unambiguous `amounts` that have one agree."""
    unambiguous_amounts = [text for text in amounts if parse_number(text, ".") == parse_number(text, ",")]
    marks = {infer_decimal_mark([text]) for text in unambiguous_amounts if "." in text or "," in text}
    return marks.pop() if len(marks) == 1 else None


def _convert_amount(text: str, mark: DecimalMark | None) -> FormattedCell | None:
    """Return a number whose format keeps the currency. With no `mark`, "1,200" is ambiguous, and gives None."""
    match = _AMOUNT.fullmatch(text)
    if match is None or sum(map(str.isdigit, text)) > EXCEL_SIGNIFICANT_DIGITS:
        return None
    number = parse_number(match["digits"], mark or ".")
    if number is None or number != parse_number(match["digits"], mark or ","):
        return None
    _, _, fraction = f"{number:f}".partition(".")
    digit_format = f"0.{'0' * len(fraction)}" if fraction else "0"
    prefix, suffix = (f'"{affix}"' if affix else "" for affix in match.group("prefix", "suffix"))
    return format_cell_value(float(-number if text.startswith("-") else number), prefix + digit_format + suffix, text)
