"""The static encoder, and the selection of default encoders."""

import json
from contextlib import closing

import numpy as np
import pytest

from tunewell.llm.catalog import select_encoders
from tunewell.llm.native.gguf_conversion import convert_to_gguf
from tunewell.llm.native.static_embedding import StaticEmbeddingEngine

SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
TOKENS = [*SPECIAL_TOKENS, "late", "parcel", "##s", *(f"filler{index}" for index in range(120))]
ENGLISH_TEXTS = [
    f"I have been waiting for my order number {number} and it still has not arrived." for number in range(30)
]
GERMAN_TEXTS = [
    f"Ich warte seit {number} Tagen auf meine Bestellung, und sie ist noch nicht da." for number in range(30)
]


def write_static_model(directory, token_vectors):
    vocabulary = {token: index for index, token in enumerate(TOKENS)}
    tokenizer = {
        "added_tokens": [{"content": token, "id": vocabulary[token]} for token in SPECIAL_TOKENS],
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "vocab": vocabulary},
    }
    tensor = {"dtype": "F32", "shape": token_vectors.shape, "data_offsets": [0, token_vectors.nbytes]}
    header = json.dumps({"embeddings": tensor}).encode()
    (directory / "config.json").write_text(json.dumps({"model_type": "model2vec"}))
    (directory / "tokenizer.json").write_text(json.dumps(tokenizer))
    (directory / "model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + token_vectors.tobytes())


def test_static_embedding_is_the_normalized_mean_of_known_tokens(tmp_path):
    token_vectors = np.random.default_rng(0).normal(size=(len(TOKENS), 16)).astype(np.float32)
    write_static_model(tmp_path, token_vectors)
    convert_to_gguf(tmp_path, tmp_path / "static.gguf", "F32")
    engine = StaticEmbeddingEngine(tmp_path / "static.gguf")
    with closing(engine.model):
        vectors = engine.embed_texts(["Late parcels xyzzy", "xyzzy", ""])
    expected = token_vectors[4:7].sum(axis=0)
    assert vectors[0] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-6)
    assert not vectors[1:].any()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (ENGLISH_TEXTS, ("potion-8m", "minilm-l6", "e5-base")),
        (GERMAN_TEXTS, ("minilm-multilingual", "e5-multilingual")),
        (
            ENGLISH_TEXTS + GERMAN_TEXTS[:15],
            ("potion-8m", "minilm-l6", "minilm-multilingual", "e5-multilingual", "e5-base"),
        ),
    ],
    ids=["english", "german", "mixed"],
)
def test_encoders_suit_the_languages_and_are_ordered_by_cost(texts, expected):
    assert select_encoders(texts) == expected
