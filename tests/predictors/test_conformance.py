"""The contract of `Predictor`, checked for every registered predictor on each task type that it supports."""

import random

import pytest

from tests.catalogs import PRODUCTS, generate_lines
from tests.fake_model import generate_tickets
from tests.invoices import INVOICE_FIELDS, generate_invoices
from tests.predictors.datasets import (
    compute_accuracy,
    fit_predictor,
    generate_meetings,
    generate_orders,
    generate_tagged_tickets,
    generate_word,
)
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.predictors.base import MAX_ALTERNATIVES
from tunewell.predictors.registry import PREDICTORS, get_supported_predictors
from tunewell.storage.array_cache import DatabaseArrayCache
from tunewell.tasks.catalog_match import CatalogMatch
from tunewell.tasks.classification import Classification
from tunewell.tasks.entity_extraction import EntityExtraction
from tunewell.tasks.multi_label import MultiLabelClassification
from tunewell.tasks.span_extraction import SpanExtraction
from tunewell.workflows.components import PredictorCascade

GENERATORS = {
    Classification(): generate_tickets,
    MultiLabelClassification(): generate_tagged_tickets,
    SpanExtraction(): generate_orders,
    EntityExtraction(labels=("person", "place")): generate_meetings,
    CatalogMatch(): generate_lines,
    INVOICE_FIELDS: generate_invoices,
}
CASES = [(predictor, task_type) for task_type in GENERATORS for predictor in get_supported_predictors(task_type)]

for_each_predictor = pytest.mark.parametrize(("predictor", "task_type"), CASES, ids=lambda value: value.name)


def test_every_registered_predictor_has_a_case():
    assert {type(predictor) for predictor, _ in CASES} == set(PREDICTORS)


@for_each_predictor
def test_predictions_are_accurate_probabilities(predictor, task_type):
    train_examples = GENERATORS[task_type](60, 0)
    test_examples = GENERATORS[task_type](60, 1)
    fitted = fit_predictor(predictor, task_type, train_examples)
    predictions = fitted.predict([example.input for example in test_examples], Job())
    out_of_fold_predictions = fitted.get_out_of_fold_predictions()
    assert compute_accuracy(predictions, test_examples) >= 0.9
    assert compute_accuracy(out_of_fold_predictions, train_examples) >= 0.9
    for probabilities in [*predictions, *out_of_fold_predictions]:
        assert len(probabilities) <= MAX_ALTERNATIVES
        assert 0 < sum(probabilities.values()) <= 1 + 1e-5


@for_each_predictor
def test_prediction_does_not_depend_on_the_batch(predictor, task_type):
    fitted = fit_predictor(predictor, task_type, GENERATORS[task_type](30, 0))
    texts = [example.input for example in GENERATORS[task_type](3, 1)]
    assert fitted.predict(texts, Job())[1] == pytest.approx(fitted.predict(texts[1:2], Job())[0], abs=1e-4)


@for_each_predictor
def test_out_of_fold_predictions_exclude_the_whole_group(predictor, task_type):
    rng = random.Random(0)
    examples = []
    for _ in range(60):
        words = [generate_word(rng) for _ in range(10)]
        random_target = rng.choice("abcdefgh" if task_type.has_label_targets else words)
        if task_type.uses_catalog:
            random_target = rng.choice(PRODUCTS)[0]
        if task_type.is_record:
            random_target = task_type.join_columns([random_target, "", ""])
        text = " ".join(words)
        if isinstance(task_type, EntityExtraction):
            start = text.index(random_target)
            random_target = task_type.encode_spans(text, [(start, start + len(random_target), "person")])
        examples.append(Example(input=text, expected=random_target))
    fitted = fit_predictor(predictor, task_type, examples * 2, groups=[*range(60)] * 2)
    assert compute_accuracy(fitted.get_out_of_fold_predictions(), examples * 2) < 0.3


@for_each_predictor
def test_cached_state_predicts_equally_without_refitting(predictor, task_type, workspace, create_workflow, monkeypatch):
    cache = DatabaseArrayCache(workspace.database, create_workflow(examples=generate_tickets(6)).id)
    examples = GENERATORS[task_type](30, 0)
    texts = [example.input for example in GENERATORS[task_type](5, 1)]
    fitted = fit_predictor(predictor, task_type, examples, array_cache=cache)
    monkeypatch.setattr(type(predictor), "fit", lambda *_: pytest.fail("The predictor was refitted."))
    restored = fit_predictor(predictor, task_type, examples, array_cache=cache)
    assert restored.predict(texts, Job()) == fitted.predict(texts, Job())
    assert restored.get_out_of_fold_predictions() == fitted.get_out_of_fold_predictions()


@for_each_predictor
def test_stored_form_round_trips(predictor, task_type):
    cascade = PredictorCascade(predictor=predictor)
    assert PredictorCascade.model_validate_json(cascade.model_dump_json()) == cascade
