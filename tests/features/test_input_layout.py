import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.predictors.datasets import generate_word
from tunewell.features.input_layout import InputLayout


def generate_sentence(rng, word_count):
    return " ".join(generate_word(rng) for _ in range(word_count))


@pytest.fixture(scope="module")
def layout():
    rng = random.Random(0)
    inputs = [
        f"Channel: {rng.choice(['web', 'phone call'])}\nSubject: {generate_sentence(rng, 3)}\n"
        f"Body: {generate_sentence(rng, 9)}\nNote {index}: more\nAmount: ${rng.randrange(9999):,}"
        for index in range(40)
    ]
    return InputLayout.from_inputs(inputs)


def test_columns_are_classified_as_texts_categories_and_numbers(layout):
    assert layout == InputLayout(("Channel", "Subject", "Body", "Amount"), ((1,), (2,)), (0,), (3,))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Channel: web\nSubject:\nBody: one\nRe: two\nAmount: 5", ["web", "", "one\nRe: two", "5"]),
        ("Subject: late\nAmount: 5", ["", "late", "", "5"]),
        ("typed without names", ["", "", "typed without names", ""]),
    ],
)
def test_fields_are_split_in_order(layout, text, expected):
    assert layout.split_fields(text) == expected


@pytest.mark.parametrize(
    "inputs",
    [[], ["plain text"] * 5, ["Re: hello"] * 5, ["Dear team\nName: a\nCity: b"] * 5, ["A: 1\nB: 2", "other", "text"]],
)
def test_inputs_without_two_shared_leading_fields_are_one_text(inputs):
    layout = InputLayout.from_inputs(inputs)
    assert layout.split_texts(["A: 1\nB: 2"]) == [["A: 1\nB: 2"]]
    assert not layout.has_attributes


@given(st.lists(st.sampled_from(["\nBody:", "\nSubject:", "Amount:", "\n", " ", "x", "y"])).map("".join))
def test_splitting_loses_no_content(layout, text):
    joined = "".join(layout.split_fields(text))
    assert joined.count("x") == text.count("x")
