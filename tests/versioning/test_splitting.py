from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fake_model import generate_tickets
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.grouping import group_examples, select_independent_cases
from tunewell.tasks.classification import Classification
from tunewell.tasks.numeric import NumericAnswer
from tunewell.versioning.split_merging import merge_splits
from tunewell.versioning.splitting import DatasetSplit, split_examples, validate_user_split


def count_groups(examples):
    return len(set(group_examples(examples)))


def get_base_inputs(examples):
    return {normalize_text(example.input).strip("!") for example in examples}


@settings(max_examples=12)
@given(st.integers(1, 200), st.randoms(use_true_random=False))
def test_a_split_is_complete_stratified_and_independent_of_order(example_count, rng):
    examples = generate_tickets(example_count, seed=example_count)
    split = split_examples(examples, Classification())
    assert Counter(split.train + split.held_out) == Counter(examples)
    assert len(split.held_out) == (0 if example_count < 45 else max(example_count // 3, 30))
    label_counts = Counter(example.expected for example in split.held_out).values()
    assert max(label_counts, default=0) - min(label_counts, default=0) <= 2
    shuffled_split = split_examples(rng.sample(examples, example_count), Classification())
    assert set(shuffled_split.held_out) == set(split.held_out)


@pytest.mark.parametrize(("example_count", "expected_count"), [(44, 0), (45, 30), (1000, 300)])
def test_a_third_is_held_out_within_limits(example_count, expected_count):
    assert len(split_examples(generate_tickets(example_count), Classification()).held_out) == expected_count


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(0, 59), st.sampled_from(["{}", " {} ", "{}!"]), st.booleans()), max_size=40))
def test_repeats_and_near_duplicates_stay_on_one_side(copies):
    pairs = zip(generate_tickets(60), generate_tickets(60, seed=1), strict=True)
    examples = [first.copy_with(input=f"{first.input} {second.input}") for first, second in pairs]
    for index, template, has_other_label in copies:
        original = examples[index]
        expected = "Other" if has_other_label else original.expected
        examples.append(Example(input=template.format(original.input.upper()), expected=expected))

    split = split_examples(examples, Classification())

    assert split.held_out
    assert get_base_inputs(split.train).isdisjoint(get_base_inputs(split.held_out))
    assert len({normalize_text(example.input) for example in split.held_out}) == len(split.held_out)


def test_different_texts_are_not_near_duplicates():
    assert count_groups(generate_tickets(200)) == 200


def test_a_label_with_one_example_stays_in_the_train_set():
    rare_example = Example(input="a lawsuit", expected="Legal")
    assert rare_example in split_examples([rare_example, *generate_tickets(45)], Classification()).train


def test_a_user_split_is_kept_without_exact_repeats():
    train = generate_tickets(5)
    held_out = generate_tickets(3, seed=1)
    repeats = [held_out[0], train[0].copy_with(input=f" {train[0].input.upper()}")]
    split = validate_user_split(train, [*held_out, *repeats], Classification())
    assert split == DatasetSplit(train, held_out, ["2 held-out examples left out for repeating another example."])


def test_an_example_of_another_task_type_is_dropped_with_a_note():
    split = split_examples([Example(input="a", expected="1"), Example(input="b", expected="ask Bo")], NumericAnswer())
    assert len(split.train) == 1
    assert "not a number" in split.notes[0]


@pytest.mark.parametrize("template", ["{}.", "“{}”", "{}!!!!!!!!", "...{}?"])
def test_a_held_out_example_that_differs_only_in_punctuation_moves_to_the_train_set(template):
    train = [Example(input=text, expected="Billing") for text in ("hi", "wrong price", "账单有误", "order 12")]
    copies = [example.copy_with(input=template.format(example.input)) for example in train]
    distinct = generate_tickets(3)
    split = validate_user_split(train, [*copies, *distinct], Classification())
    assert split.train == [*train, *copies]
    assert split.held_out == distinct


def test_operators_and_emoji_distinguish_texts():
    texts = ["2+3", "2-3", "2*3", "2 / 3", "23", "2.3", "-23", "ok 😀", "ok 😡"]
    assert count_groups([Example(input=text, expected="x") for text in texts]) == len(texts)


def test_a_long_shared_prefix_does_not_make_near_duplicates():
    prefix = " ".join(example.input for example in generate_tickets(150, seed=9))
    examples = [example.copy_with(input=f"{prefix} {example.input}") for example in generate_tickets(40)]
    assert count_groups(examples) == 40


def test_the_default_split_holds_out_thirty_independent_cases():
    near_duplicates = [example.copy_with(input=f"{example.input}!") for example in generate_tickets(20)]
    split = split_examples([*generate_tickets(60), *near_duplicates], Classification())
    held_out_inputs = [example.input for example in split.held_out]
    train_inputs = [example.input for example in split.train]
    assert len(select_independent_cases(held_out_inputs, train_inputs)) == 30


@pytest.mark.parametrize(("old_count", "new_count", "moved_count"), [(280, 20, 0), (295, 20, 15), (10, 320, 10)])
def test_past_the_size_limit_the_oldest_held_out_examples_move_to_the_train_set(old_count, new_count, moved_count):
    train = generate_tickets(3)
    old_held_out = generate_tickets(old_count, seed=1)
    new_held_out = generate_tickets(new_count, seed=2)
    split = merge_splits(DatasetSplit(train, old_held_out), DatasetSplit([], new_held_out), Classification(), ())
    assert split.train == [*train, *old_held_out[:moved_count]]
    assert split.held_out == [*old_held_out[moved_count:], *new_held_out]
