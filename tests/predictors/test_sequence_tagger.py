"""The CRF against enumeration and finite differences, and the tagger on synthetic and real word vectors."""

import itertools
import random

import numpy as np
import pytest

from tests.fake_model import ENCODER, WordEncoder
from tests.predictors.datasets import generate_word
from tunewell.llm.cache import CachedEncoder
from tunewell.predictors.crf import Lattice, WordSpan, encode_tags
from tunewell.predictors.sequence_tagger import SequenceTagger

TAG_COUNT = 5


def generate_scores(word_count):
    rng = np.random.default_rng(0)
    return 2 * rng.normal(size=(word_count, TAG_COUNT)), rng.normal(size=(TAG_COUNT, TAG_COUNT))


def test_span_marginals_equal_the_sum_over_tag_sequences():
    lattice = Lattice(*generate_scores(4), np.array([4]))
    with np.errstate(divide="ignore"):
        probabilities = {
            tags: np.exp(lattice.compute_log_likelihoods(np.array(tags))[0])
            for tags in itertools.product(range(TAG_COUNT), repeat=4)
        }
    assert sum(probabilities.values()) == pytest.approx(1)
    spans = list(lattice.iterate_spans())
    assert any(span.end - span.start > 1 for span in spans)
    for start, end, label_index, probability in spans:
        span_tags = tuple(encode_tags([WordSpan(0, end - start, label_index)], end - start))
        expected = sum(
            value
            for tags, value in probabilities.items()
            if tags[start:end] == span_tags and tags[end : end + 1] != (2 * label_index + 2,)
        )
        assert probability == pytest.approx(expected)


def test_gradients_match_finite_differences():
    scores = generate_scores(6)
    lengths, tags = np.array([2, 0, 4, 0]), np.array([1, 2, 3, 4, 0, 1])
    lattice = Lattice(*scores, lengths)
    loss = -lattice.compute_log_likelihoods(tags).sum()
    for matrix, gradient in zip(scores, lattice.compute_gradients(tags), strict=True):
        for index in np.ndindex(matrix.shape):
            matrix[index] += 1e-6
            difference = -Lattice(*scores, lengths).compute_log_likelihoods(tags).sum() - loss
            matrix[index] -= 1e-6
            assert difference / 1e-6 == pytest.approx(gradient[index], abs=1e-4)


def test_tagger_finds_every_span_of_a_long_text_and_none_in_an_empty_one(job):
    rng = random.Random(0)
    texts = [f"{generate_word(rng)} met Ada Byron today" for _ in range(30)]
    encoders = [WordEncoder()]
    tagger, out_of_fold = SequenceTagger.fit(texts, [[(11, 20, 1)]] * 30, 2, range(30), encoders, job)
    assert all(result.spans == [(11, 20, 1)] and result.probability > 0.9 for result in out_of_fold)
    restored = SequenceTagger.from_arrays(tagger.export_arrays(), 2, encoders)
    empty_result, long_result = restored.tag_texts(["", " ".join(texts * 10)], job)
    assert (empty_result.spans, empty_result.probability) == ([], 1)
    assert len(long_result.spans) == 300
    assert restored.tag_texts([" "], job)[0].spans == []


def test_real_word_vectors_cover_long_texts_and_are_cached(real_workspace, job):
    encoder = real_workspace.model_manager.open_encoder(ENCODER, job)
    word_lists = [["river", "bank"], [], ["savings", "bank", "\u200b"], ["antidisestablishmentarianism"] * 120]
    vectors = encoder.embed_words(word_lists, job)
    assert vectors.shape == (125, 384)
    assert not np.allclose(vectors[1], vectors[3], atol=0.1)
    cached_encoder = CachedEncoder(encoder, real_workspace.database, "owner")
    for _ in range(2):
        np.testing.assert_allclose(cached_encoder.embed_words(word_lists, job), vectors, atol=0.05)
