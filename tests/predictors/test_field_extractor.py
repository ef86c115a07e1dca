"""The predictor for records, beyond the conformance tests."""

import itertools
import json
import random
from types import SimpleNamespace

import numpy as np
import pytest

from tests.invoices import INVOICE_FIELDS, SUPPLIERS, create_invoice, generate_invoices
from tests.predictors.datasets import fit_predictor
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.features.chunking import MAX_READ_CHARACTERS
from tunewell.predictors.fields.extractor import FieldExtractor
from tunewell.predictors.fields.tagger import _Lattice
from tunewell.tasks.field_extraction import FieldExtraction


def fit_extractor(examples, task_type=INVOICE_FIELDS):
    return fit_predictor(FieldExtractor(), task_type, examples)


def predict_record(extractor, text):
    """Return the likeliest record, and the confidence of each field."""
    (probabilities,) = extractor.predict([text], Job())
    return json.loads(max(probabilities, key=probabilities.get)), probabilities.field_confidences


def replace_value(example, name, value):
    return example.copy_with(expected=json.dumps(json.loads(example.expected) | {name: value}))


@pytest.fixture(scope="module")
def extractor():
    return fit_extractor(generate_invoices(60))


@pytest.mark.parametrize("max_length", [1, 2, 3, 9])
def test_lattice_equals_enumeration_of_every_span(max_length):
    scores = 5 * np.random.default_rng(0).normal(size=(9, 3)).astype(np.float32)
    boundaries = np.array([0, 4, 5, 9])
    lattice = _Lattice(scores, boundaries, max_length)
    for text_index, (start, end) in enumerate(itertools.pairwise(boundaries)):
        weights = np.zeros((9, 9))
        for first, last in itertools.combinations_with_replacement(range(start, end), 2):
            if last - first < max_length:
                weights[first, last] = np.exp(scores[first, 0] + scores[last, 1] + scores[first : last + 1, 2].sum())
        partition = 1 + weights.sum()
        assert lattice.log_partitions[text_index, 0] == pytest.approx(np.log(partition), abs=1e-4)
        for actual, axis in ((lattice.start_probabilities, 1), (lattice.end_probabilities, 0)):
            assert actual[start:end, 0] == pytest.approx(weights.sum(axis)[start:end] / partition, abs=1e-4)


def test_only_the_doubtful_field_has_a_low_confidence():
    examples = [create_invoice(SUPPLIERS[index % 3], "", f"{100 + index}.00", "4.50") for index in range(40)]
    examples[::2] = [replace_value(example, "total", "4.50") for example in examples[::2]]
    _, confidences = predict_record(fit_extractor(examples), create_invoice(SUPPLIERS[0], "", "250.00").input)
    assert confidences["total"] < 0.9 < confidences["supplier"]


def test_value_after_the_limit_of_other_predictors_is_found(extractor):
    invoice = create_invoice(SUPPLIERS[1], "14/03/2026", "310.25")
    record, _ = predict_record(extractor, "terms apply\n" * (MAX_READ_CHARACTERS // 11) + invoice.input)
    assert record == json.loads(invoice.expected)


@pytest.mark.parametrize("text", [" ", "\N{ZERO WIDTH SPACE}", "🎉", "a\r\n\r\nb\x1c", "发票总额45元"])
def test_unusual_text_gets_a_record(extractor, text):
    record, _ = predict_record(extractor, text)
    assert all(value in text for value in record.values())


def test_long_inputs_are_never_encoded():
    examples = [example.copy_with(input=example.input + "\nterms apply" * 30) for example in generate_invoices(6)]
    encoder = SimpleNamespace(digest="unused", is_static=False)
    assert fit_predictor(FieldExtractor(), INVOICE_FIELDS, examples, encoder=encoder).predict(["Total £5.00"], Job())
    assert FieldExtractor().select_review_encoders(("words",), examples) == ()


@pytest.mark.parametrize("example_count", [1, 2])
def test_fit_with_fewer_examples_than_folds(example_count):
    assert len(fit_extractor(generate_invoices(example_count)).get_out_of_fold_predictions()) == example_count


def test_known_value_replaces_a_misspelling_if_the_examples_do_so():
    rng = random.Random(0)
    examples = generate_invoices(80)
    for index in range(0, len(examples), 3):
        text, offset = examples[index].input, rng.randint(14, 28)
        examples[index] = examples[index].copy_with(input=f"{text[:offset]}{rng.choice('qxz')}{text[offset + 1 :]}")
    record, _ = predict_record(fit_extractor(examples), "Invoice from Harbour Tjmber Ltd\nShipping 1.00\nTotal £50.00")
    assert record["supplier"] == "Harbour Timber Ltd"


def test_field_that_is_not_in_the_text_is_classified():
    task_type = FieldExtraction(fields=("account", "total"))
    accounts = dict(zip(SUPPLIERS, ("Materials", "Stock", "", "Stock"), strict=True))
    examples = []
    for example in generate_invoices(60):
        record = json.loads(example.expected)
        expected = task_type.join_columns([accounts[record["supplier"]], record["total"]])
        examples.append(Example(input=example.input, expected=expected))
    fitted = fit_extractor(examples, task_type)
    for supplier, account in accounts.items():
        record, _ = predict_record(fitted, create_invoice(supplier, "", "77.10").input)
        assert record == {"account": account, "total": "77.10"}


@pytest.mark.parametrize(("min_day", "expected"), [(1, "2026-04-03"), (13, "03/04/2026")])
def test_ambiguous_date_is_reformatted_only_if_the_examples_resolve_such_dates(min_day, expected):
    rng = random.Random(0)
    examples = []
    for index in range(40):
        day, month = rng.randint(min_day, 28), rng.randint(1, 12)
        invoice = create_invoice(rng.choice(SUPPLIERS), f"{day:02}/{month:02}/2026", f"{50 + index}.00")
        examples.append(replace_value(invoice, "due", f"2026-{month:02}-{day:02}"))
    fitted = fit_extractor(examples)
    assert predict_record(fitted, create_invoice(SUPPLIERS[0], "23/04/2026", "9.00").input)[0]["due"] == "2026-04-23"
    record, confidences = predict_record(fitted, create_invoice(SUPPLIERS[0], "03/04/2026", "9.00").input)
    assert record["due"] == expected
    assert (confidences["due"] < 0.9) == (min_day == 13)
