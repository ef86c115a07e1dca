"""The format in which the examples write a date field, where that differs from the source texts."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from tunewell.formats.tables.date_formats import render_date
from tunewell.parsing.dates import list_date_readings, parse_date

_NUMBER_FORMATS = (
    "yyyy-mm-dd",
    "yyyy/mm/dd",
    *(f"{prefix}{year}" for prefix in ("dd/mm/", "mm/dd/", "d/m/", "m/d/", "dd.mm.") for year in ("yyyy", "yy")),
    "dd-mm-yyyy",
    "d-mmm-yy",
    "d mmm yyyy",
    "d mmmm yyyy",
    "mmm d, yyyy",
    "mmmm d, yyyy",
)
_MIN_MATCH_FRACTION = 0.9
_MIN_ORDER_EXAMPLE_COUNT = 5


class DateStyle(NamedTuple):
    number_format: str
    source_order: str | None
    """The order in which the examples read every ambiguous source date. None if they are few or disagree."""

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[str, str]]) -> Self | None:
        """Infer the style from (source text, value) pairs. Return None unless the values are reformatted dates."""
        if all(source == value for source, value in pairs):
            return None
        examples = [(list_date_readings(source), value) for source, value in pairs]

        def list_matching_orders(number_format: str) -> list[set[str]]:
            return [
                {order for order, reading in readings.items() if render_date(reading, number_format) == value}
                for readings, value in examples
            ]

        number_format = max(_NUMBER_FORMATS, key=lambda candidate: sum(map(bool, list_matching_orders(candidate))))
        order_sets = list_matching_orders(number_format)
        if sum(map(bool, order_sets)) < _MIN_MATCH_FRACTION * len(pairs):
            return None
        resolved_orders = [
            orders for orders, (source, _) in zip(order_sets, pairs, strict=True) if orders and not parse_date(source)
        ]
        is_enough = len(resolved_orders) >= _MIN_ORDER_EXAMPLE_COUNT
        shared_orders = set.intersection(*resolved_orders) if is_enough else set()
        return cls(number_format, shared_orders.pop() if len(shared_orders) == 1 else None)

    def format_date(self, text: str) -> str | None:
        """Return `text` in this style, or None if it is not a date or is ambiguous."""
        value = parse_date(text, self.source_order)
        return None if value is None else render_date(value, self.number_format)
