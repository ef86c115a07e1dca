import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.predictors.datasets import compute_accuracy, fit_predictor
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.parsing.labels import find_labels
from tunewell.parsing.spans import TOKEN_PATTERN, find_span
from tunewell.parsing.words import count_words
from tunewell.predictors.span_extractor import SpanExtractor
from tunewell.tasks.detection import infer_task_type
from tunewell.tasks.span_extraction import SpanExtraction

SPACED_TEXT_STRATEGY = st.text("ab1é한д_-.$ \n", max_size=12)


def generate_bookings(row_count, seed):
    rng = random.Random(seed)
    templates = ["我想预订{}的房间", "请问{}有没有分店", "明天去{}出差需要用车"]
    towns = ["".join(rng.choices("山江湖林石青白云金安宁平", k=rng.randint(2, 3))) for _ in range(row_count)]
    return [Example(input=rng.choice(templates).format(town), expected=town) for town in towns]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("请寄到杭州仓库", "杭州"),
        ("明日は大阪に行きます", "大阪"),
        ("ส่งไปเชียงใหม่พรุ่งนี้", "เชียงใหม่"),
        ("订单AB12已发货", "AB12"),
    ],
)
def test_a_span_is_found_in_an_unspaced_script(text, span):
    schema = SpanExtraction().infer_output_schema([Example(input=text, expected=span)])
    assert find_span(text, span) == span
    assert find_labels(text, (span, "other")) == [span]
    assert span in SpanExtraction().get_options(text, schema)


@pytest.mark.parametrize(("text", "span"), [("订单AB123已发货", "AB12"), ("11月5日", "1月5日"), ("ใหม่", "ใหม")])
def test_a_span_does_not_split_a_code_or_a_combining_sequence(text, span):
    assert find_span(text, span) is None


def test_unspaced_extraction_is_detected_and_learned():
    examples = generate_bookings(60, seed=0)
    assert infer_task_type(examples) == SpanExtraction()
    extractor = fit_predictor(SpanExtractor(), SpanExtraction(), examples)
    test_examples = generate_bookings(60, seed=1)
    predictions = extractor.predict([example.input for example in test_examples], Job())
    assert compute_accuracy(predictions, test_examples) >= 0.95


@settings(derandomize=True)
@given(SPACED_TEXT_STRATEGY, SPACED_TEXT_STRATEGY.filter(str.strip))
def test_spaced_text_splits_at_regex_word_boundaries(text, span):
    assert TOKEN_PATTERN.findall(text) == re.findall(r"\w+|[^\w\s]", text)
    assert count_words(text) == len(text.split())
    pattern = r"\s+".join(map(re.escape, span.split()))
    match = re.search(rf"(?<!\w){pattern}(?!\w)", text + span)
    assert find_span(text + span, span) == (match and match[0])
