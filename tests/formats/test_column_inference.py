from datetime import date
from itertools import permutations

import pytest

from tests.formats.builders import create_table
from tunewell.formats.errors import ColumnSelectionError
from tunewell.formats.tables.column_inference import (
    AmbiguityReason,
    AmbiguousColumnsError,
    ColumnSelection,
    find_column,
    infer_columns,
    infer_input_columns,
)
from tunewell.formats.tables.number_formats import format_cell_value

TEXTS = [f"Please look at the {item} that you sent" for item in ("mug", "lamp", "rug", "fork", "vase", "pan")]
LABELS = ["Faults", "Money"] * 3
TICKET_IDS = [f"T-{number}" for number in range(101, 107)]
DATES = [f"0{day}/03/2031" for day in range(1, 7)]
EMPTY_CELLS = [""] * 6


def create_table_from_columns(**cells_by_name):
    return create_table(cells_by_name, list(zip(*cells_by_name.values(), strict=True)))


@pytest.mark.parametrize("names", [("Message", "Category", "MessageId", "Date"), ("Ord", "Hylla", "Löpnr", "Dag")])
def test_columns_are_inferred_in_any_order_by_name_or_content(names):
    for columns in permutations(zip(names, (TEXTS, LABELS, TICKET_IDS, DATES), strict=True)):
        table = create_table_from_columns(**dict(columns))
        selection = infer_columns(table)
        assert [table.columns[index] for index in selection.inputs + selection.answers] == list(names[:2])


def test_a_column_name_takes_precedence_over_text_length():
    table = create_table_from_columns(Answer=TEXTS, Question=TICKET_IDS)
    assert infer_columns(table) == ColumnSelection(inputs=(1,), answers=(0,))


def test_dates_can_be_the_answers():
    assert infer_columns(create_table_from_columns(Message=TEXTS, Date=DATES)).answers == (1,)


def test_a_constant_column_does_not_compete_with_distinct_answers():
    totals = ["19.00", "9.90", "4.50", "72.10", "3.30", "8.25"]
    table = create_table_from_columns(Message=TEXTS, Total=totals, Remarks=["checked"] * 6)
    assert infer_columns(table).answers == (1,)


@pytest.mark.parametrize(
    ("columns", "reason", "named_columns", "expected_indices"),
    [
        (
            {"Message": TEXTS, "Team": LABELS, "Mood": LABELS},
            AmbiguityReason.MULTIPLE_CANDIDATES,
            '"Team" or "Mood"',
            (0, 1),
        ),
        (
            {"English": TEXTS, "Scots": [f"{text}!" for text in TEXTS]},
            AmbiguityReason.MULTIPLE_CANDIDATES,
            '"English" or "Scots"',
            (0, 1),
        ),
        (
            {"Message": TEXTS, "Shop": LABELS, "Category": EMPTY_CELLS},
            AmbiguityReason.NAMED_COLUMN_EMPTY,
            '"Category"',
            (0, 1),
        ),
        (
            {"Message": EMPTY_CELLS, "Date": DATES, "Category": LABELS},
            AmbiguityReason.NAMED_COLUMN_EMPTY,
            '"Message"',
            (1, 2),
        ),
        ({"Ticket": TICKET_IDS, "Message": TEXTS}, AmbiguityReason.NO_CANDIDATE, '"Ticket" and "Message"', (1, 0)),
    ],
)
def test_an_ambiguity_names_the_columns_and_includes_a_guess(columns, reason, named_columns, expected_indices):
    with pytest.raises(AmbiguousColumnsError, match=named_columns) as error:
        infer_columns(create_table_from_columns(**columns))
    assert error.value.details["reason"] is reason
    assert error.value.guess.inputs + error.value.guess.answers == expected_indices


def test_examples_need_two_filled_columns():
    with pytest.raises(ColumnSelectionError) as error:
        infer_columns(create_table_from_columns(Message=TEXTS))
    assert error.value.code == "only_one_filled_column"


def test_find_column_ignores_case_and_whitespace():
    assert find_column(create_table_from_columns(Message=TEXTS, Category=LABELS), " CATEGORY") == 1


def test_an_unknown_column_name_lists_the_alternatives():
    with pytest.raises(ColumnSelectionError, match='"Message" or "Category"') as error:
        find_column(create_table_from_columns(Message=TEXTS, Category=LABELS), "Label")
    assert error.value.code == "column_not_found"


def test_input_columns_follow_the_order_of_the_known_names():
    assert infer_input_columns(create_table_from_columns(Body=TEXTS, Shop=LABELS), ["shop", "body"]) == (1, 0)


def test_a_renamed_input_column_is_inferred_from_its_content():
    table = create_table_from_columns(Ticket=TICKET_IDS, Day=DATES, Wrote=TEXTS)
    assert infer_input_columns(table, ["Message"]) == (2,)


def test_an_ambiguous_input_column_is_rejected():
    with pytest.raises(ColumnSelectionError, match='"First" or "Second"') as error:
        infer_input_columns(create_table_from_columns(First=TEXTS, Second=TEXTS), ["Message"])
    assert error.value.code == "input_column_ambiguous"


def test_one_of_several_input_columns_is_not_inferred():
    with pytest.raises(ColumnSelectionError) as error:
        infer_input_columns(create_table_from_columns(Body=TEXTS), ["Subject", "Body"])
    assert error.value.code == "input_columns_missing"
    assert error.value.details["missing_names"] == ["Subject"]


def test_three_copied_columns_are_the_fields_of_a_record():
    people = ["2 people", "3 people"] * 3
    names = ["Ada", "", "Bo", "", "", "Cy"]
    times = ["", "7pm", "", "8pm", "9pm", ""]
    texts = [
        f"Table number {index} for {' '.join(cells)}"
        for index, cells in enumerate(zip(people, names, times, strict=True))
    ]
    table = create_table_from_columns(input=texts, people=people, name=names, time=times)
    assert infer_columns(table) == ColumnSelection(inputs=(0,), answers=(1, 2, 3))


def test_typed_dates_and_amounts_count_as_copied_in_another_spelling():
    suppliers = ["Acme", "Bolt"] * 3
    texts = [f"{name} asks for £1,20{day}.50 by {day} March 2031" for day, name in enumerate(suppliers, 1)]
    dates = [format_cell_value(date(2031, 3, day), "dd/mm/yyyy") for day in range(1, 7)]
    totals = [format_cell_value(1200.5 + day) for day in range(1, 7)]
    table = create_table_from_columns(Message=texts, Supplier=suppliers, Due=dates, Total=totals)
    assert infer_columns(table) == ColumnSelection(inputs=(0,), answers=(1, 2, 3))
