"""The contract of `FeatureExtractor`, checked for every registered extractor."""

import numpy as np
import pytest
from scipy import sparse

from tests.fake_model import TOPICS, WordEncoder, WordStateModel, generate_tickets
from tunewell.core.jobs import Job
from tunewell.features.base import ModelLoader
from tunewell.features.registry import FEATURE_EXTRACTORS

TRAIN_INPUTS = [
    f"subject: {ticket.input}\nbody: {ticket.input[::-1]} too\nteam: {ticket.expected}\namount: {index}"
    for index, ticket in enumerate(generate_tickets(12))
]
FIELD_VALUES = {"encoder": "words", "model": "scripted", "prompt_template": "Team? {input}", "labels": tuple(TOPICS)}
EXTRACTORS = [
    extractor_class(**{name: FIELD_VALUES[name] for name in FIELD_VALUES.keys() & extractor_class.model_fields})
    for extractor_class in FEATURE_EXTRACTORS
]
MODELS = ModelLoader(lambda name, job: WordEncoder(), lambda name, job: WordStateModel())


def convert_to_sparse(features):
    return sparse.csr_array(features)


@pytest.fixture(params=EXTRACTORS, ids=lambda extractor: extractor.name)
def fitted_extractor(request):
    return request.param.fit(TRAIN_INPUTS, MODELS, Job())


def test_train_features_equal_the_transformed_train_inputs(fitted_extractor):
    transformed = fitted_extractor.transform_texts(TRAIN_INPUTS, Job())
    assert abs(convert_to_sparse(transformed - fitted_extractor.train_features)).max() < 1e-6


def test_rows_are_bounded_and_independent_of_the_batch(fitted_extractor):
    texts = ["parcel", "?", "", "请退款", "A long sentence about an invoice. " * 100]
    features = convert_to_sparse(fitted_extractor.transform_texts(texts, Job()))
    norms = np.sqrt(features.power(2).sum(axis=1))
    assert (norms <= 1 + 1e-4).all()
    for index, text in enumerate(texts):
        single_row = convert_to_sparse(fitted_extractor.transform_texts([text], Job()))
        assert abs(single_row - features[[index]]).max() < 1e-6


def test_digests_are_distinct():
    assert len({extractor.compute_digest(MODELS, Job()) for extractor in EXTRACTORS}) == len(EXTRACTORS)
