import pytest

from tests.catalogs import CATALOG, PRODUCTS, generate_lines, generate_products
from tests.predictors.datasets import compute_accuracy, fit_predictor
from tunewell.core.jobs import Job
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.example import Example
from tunewell.predictors.matching import catalog_index
from tunewell.predictors.matching.catalog_ranker import CatalogRanker
from tunewell.tasks.catalog_match import CatalogMatch


def predict_answers(examples, texts, catalog=CATALOG):
    fitted = fit_predictor(CatalogRanker(), CatalogMatch(), examples, catalog=catalog)
    return [max(probabilities, key=probabilities.get) for probabilities in fitted.predict(texts, Job())]


def test_no_match_is_predicted_although_every_example_has_a_match():
    examples = [example for example in generate_lines(60) if example.expected != "none"]
    test_examples = generate_lines(40, seed=1)
    fitted = fit_predictor(CatalogRanker(), CatalogMatch(), examples)
    assert compute_accuracy(fitted.predict([example.input for example in test_examples], Job()), test_examples) >= 0.9


def test_entry_is_recalled_through_an_example_that_shares_no_word_with_it():
    aliases = {"the usual blue thing": "P3", "our yellow special": "P5", "green weekly order": "P8"}
    examples = [
        Example(input=f"{alias} {suffix}", expected=entry_id)
        for alias, entry_id in aliases.items()
        for suffix in ("again", "please", "today")
    ]
    assert predict_answers([*generate_lines(40), *examples], ["our yellow special, urgent"]) == ["P5"]


@pytest.mark.parametrize(
    ("text", "expected"), [("creme brulee 250g", "2"), ("不锈钢保温杯", "3"), ("kx-ts108/w", "4"), ("?!", "none")]
)
def test_prior_matches_across_scripts_and_punctuation(text, expected):
    rows = [("1", "Crème brûlée 500 g"), ("2", "Crème brûlée 250 g"), ("3", "保温杯 不锈钢"), ("4", "Phone KXTS108W")]
    catalog = Catalog.from_rows(("id", "name"), rows, 0, 1, "")
    assert predict_answers([], [text], catalog) == [expected]


def test_rare_terms_retrieve_an_entry_when_common_ones_are_skipped(monkeypatch):
    monkeypatch.setattr(catalog_index, "_MAX_POSTING_COUNT", 20)
    index = catalog_index.LexicalIndex((f"acme standard {name}", "") for _, name, _ in generate_products(300))
    (retrieval,) = index.retrieve_documents([f"acme standard {PRODUCTS[7][1]}"], 300, Job())
    assert retrieval.indices[0] == 7
    assert len(retrieval.indices) < 300
