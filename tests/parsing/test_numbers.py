from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunewell.parsing.arithmetic import correct_first_arithmetic_error
from tunewell.parsing.numbers import find_numbers, format_number, infer_decimal_mark, parse_number
from tunewell.tasks.numeric import NumericAnswer


@pytest.mark.parametrize("text", ["1,200", "1200.0", "$1200", "1.200,00 €", "1 200", "1’200", "USD 1,200.00", "1.2e3"])
def test_notations_of_one_number_are_equal(text):
    assert NumericAnswer().score_answer(text, "1200")


@pytest.mark.parametrize(("text", "value"), [("-$5", -5), ("(5)", -5), ("−5", -5), ("3/4", 0.75), (".5", 0.5)])
def test_signs_and_fractions_are_read(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "nan", "inf", "1.2.3", "12.05.2024", "1.5,3,4", "1/0", "3 or 4", "9" * 100])
def test_text_that_is_not_one_finite_number_is_not_parsed(text):
    assert parse_number(text) is None


@given(st.decimals(-(10**12), 10**12, places=3), st.sampled_from(".,"), st.sampled_from(["{}", "${}", "{} €"]))
def test_a_number_round_trips_through_common_notations(value, mark, template):
    grouped_text = f"{value:,f}".translate(str.maketrans(".,", ",.") if mark == "," else {})
    for text in (format_number(value, mark), grouped_text):
        assert parse_number(template.format(text), mark) == value
        assert find_numbers(f"So it is {template.format(text)}.", mark) == [value]


@given(st.text("0123456789.,-/e $(", max_size=20))
def test_any_text_gives_finite_numbers_or_none(text):
    assert all(value.is_finite() for value in [*find_numbers(text), parse_number(text) or Decimal(0)])


def test_an_ambiguous_comma_follows_the_inferred_decimal_mark():
    assert parse_number("1,200", infer_decimal_mark(["1,200", "3,5", "7"])) == Decimal("1.2")
    assert parse_number("1,200", infer_decimal_mark(["1,200", "3.5", "7"])) == 1200


def test_a_tolerance_includes_its_boundary():
    task_type = NumericAnswer(tolerance=Decimal("0.1"))
    assert task_type.score_answer("0.4", "0.3")
    assert not task_type.score_answer("0.41", "0.3")


@pytest.mark.parametrize(
    ("reasoning", "expected"),
    [
        ("So 12 * 12 = 140. Then 140 + 1 = 141.", "So 12 * 12 = 144"),
        ("2 + 2 = 4, and $1,200 / 3 = $300 each", "2 + 2 = 4, and $1,200 / 3 = $400"),
        ("(2 + 3) x 4 = 14", "(2 + 3) x 4 = 20"),
        ("20% * 50 = 12", "20% * 50 = 10"),
    ],
)
def test_the_first_incorrect_equation_is_corrected(reasoning, expected):
    assert correct_first_arithmetic_error(reasoning) == expected


@pytest.mark.parametrize(
    "reasoning",
    ["10 / 3 = 3.33", "x + 2 + 3 = 9", "2 + 3 = 1 + 4", "1 / 0 = 5", "15 / 60 = 25%", "100 + 20% = 120", "3 - 5 = -2"],
)
def test_a_correct_or_partial_equation_is_not_corrected(reasoning):
    assert correct_first_arithmetic_error(reasoning) is None
