import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunewell.parsing.multiple_choice import parse_question
from tunewell.tasks.base import OutputSchema
from tunewell.tasks.multiple_choice import MultipleChoice

WORDS_STRATEGY = st.lists(
    st.sampled_from(["iron", "vitamin A.", "vitamin C.", "plan B)", "2.", "é"]), min_size=1, max_size=4
)


@pytest.mark.parametrize(
    ("text", "stem", "options"),
    [
        ("Which? (A) red (B) dark blue", "Which?", {"A": "red", "B": "dark blue"}),
        ("Which?\r\n  1) red\r\n  2) blue\r\nHint: sky", "Which?\nHint: sky", {"1": "red", "2": "blue"}),
        ("She took vitamin A. Why? A. eyes B. ears", "She took vitamin A. Why?", {"A": "eyes", "B": "ears"}),
        ("A.\nred\nB.\nblue", "", {"A": "red", "B": "blue"}),
        ("Take vitamin A. It helps.", "Take vitamin A. It helps.", {}),
    ],
)
def test_options_are_separated_from_the_stem(text, stem, options):
    assert parse_question(text) == (stem, options)


@given(WORDS_STRATEGY, st.lists(WORDS_STRATEGY, min_size=2, max_size=5), st.sampled_from(["{}.", "({})", "{}:"]))
def test_options_on_separate_lines_are_found_regardless_of_their_text(stem_words, option_words, marker_template):
    stem = " ".join(["Is it", *stem_words])
    options = {key: " ".join(words) for key, words in zip("ABCDE", option_words, strict=False)}
    option_lines = [f"{marker_template.format(key)} {text}" for key, text in options.items()]
    assert parse_question("\n".join([stem, *option_lines])) == (stem, options)


@pytest.mark.parametrize(
    ("completion", "expected"),
    [("A dark blue.", "B"), ("The answer is red", "A"), ("C", "C"), ("A. red", "A"), ("green", None)],
)
def test_the_text_of_an_option_selects_it_unless_it_is_also_a_key(completion, expected):
    question = "Which?\nA. red\nB. a dark blue\nC. yellow\nD. C"
    assert MultipleChoice().parse_completion(completion, question, OutputSchema(), has_reasoning=False) == expected
