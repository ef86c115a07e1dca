"""The typed cells of exported fields."""

from datetime import date

import pytest

from tunewell.formats.tables.number_formats import format_cell_value
from tunewell.formats.tables.table import FormattedCell
from tunewell.tasks.typed_cells import convert_to_typed_cells, is_typed_form


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["14/03/2026", "15/03/2026", "03/04/2026", ""], [date(2026, 3, 14), date(2026, 3, 15), "03/04/2026", ""]),
        (["£1,200.50", "RM 9.00", "-4.10", "1,200"], [1200.5, 9, -4.1, 1200]),
        (["1.200", "12,50 €"], [1200, 12.5]),
        (["1.200", "7"], ["1.200", 7]),
        (["1,200", "1.50", "2,50"], ["1,200", 1.5, 2.5]),
        (["007", "120"], ["007", "120"]),
        (["AB12", "AB13"], ["AB12", "AB13"]),
        (["4", "4 people", "six"], ["4", "4 people", "six"]),
        (["", ""], ["", ""]),
    ],
)
def test_only_unambiguous_dates_and_amounts_are_typed(values, expected):
    cells = convert_to_typed_cells(values)
    assert cells == values
    assert [cell.value if isinstance(cell, FormattedCell) else cell for cell in cells] == expected
    for cell in cells:
        if isinstance(cell, FormattedCell):
            assert is_typed_form(format_cell_value(cell.value, cell.number_format), cell)


def test_number_format_keeps_the_currency():
    (cell,) = convert_to_typed_cells(["£1,200.50"])
    assert format_cell_value(cell.value, cell.number_format) == "£1200.50"
    assert not is_typed_form("£1200.60", cell)
