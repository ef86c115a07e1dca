import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.predictors.datasets import compute_accuracy, fit_predictor, generate_orders
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.predictors.span_candidates import SpanCandidates
from tunewell.predictors.span_extractor import SpanExtractor
from tunewell.tasks.span_extraction import SpanExtraction
from tunewell.workflows.components import ConstrainedDecoding, PredictorCascade, TopKReranking


def fit_extractor(examples, groups=None):
    return fit_predictor(SpanExtractor(), SpanExtraction(), examples, groups)


@pytest.fixture(scope="module")
def extractor():
    return fit_extractor(generate_orders(30))


@pytest.mark.parametrize("absent_label", ["none", ""], ids=["some have no span", "all have a span"])
def test_unseen_spans_are_extracted(absent_label):
    test_examples = generate_orders(90, 1, absent_label)
    fitted = fit_extractor(generate_orders(60, 0, absent_label))
    assert compute_accuracy(fitted.predict([example.input for example in test_examples], Job()), test_examples) >= 0.97


def test_train_set_without_usable_targets_still_predicts():
    fitted = fit_extractor([Example(input="hello", expected="absent"), Example(input="?", expected="missing")], [0, 0])
    assert [list(probabilities) for probabilities in fitted.predict(["hi", " "], Job())] == [["hi"], []]


@given(texts=st.lists(st.text(max_size=60), max_size=5))
def test_every_answer_is_a_label_or_a_substring(extractor, texts):
    for text, probabilities in zip(texts, extractor.predict(texts, Job()), strict=True):
        assert 0 < sum(probabilities.values()) <= 1 + 1e-9
        assert all(answer == "none" or answer in text for answer in probabilities)


def test_backpropagation_is_the_adjoint_of_scoring():
    candidates = SpanCandidates(["a b c d", "", "e f"], label_count=2, max_length=3)
    rng = np.random.default_rng(0)
    token_scores = rng.normal(size=(6, 5))
    biases = rng.normal(size=5)
    score_gradients = rng.normal(size=len(candidates))
    token_gradients, bias_gradients = candidates.backpropagate_gradients(score_gradients, len(biases))
    expected = score_gradients @ candidates.compute_scores(token_scores, biases)
    assert (token_gradients * token_scores).sum() + bias_gradients @ biases == pytest.approx(expected)


def test_model_chooses_among_the_likeliest_spans_of_a_deferred_row(workspace, create_workflow, model, job):
    record = create_workflow(examples=generate_orders(40), task_type=SpanExtraction())
    steps = (PredictorCascade(deferral_rate=1), TopKReranking(size=3), ConstrainedDecoding())
    config = record.draft.build_baseline_config().add_steps(*steps)
    workspace.pipeline_factory.get_pipeline(record).predict_batch(config, ["invoice AB-1111, order CD-2222"], job)
    options = model.requests[0].options
    assert (len(options), options[0]) == (3, "CD-2222")
