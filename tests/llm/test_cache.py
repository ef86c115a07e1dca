"""The caches of completions and embeddings."""

from functools import partial
from types import SimpleNamespace

import numpy as np

from tests.fake_model import MODEL, ScriptedModel, WordEncoder, get_prompt_text
from tests.llm.prompts import build_text_request
from tunewell.llm.cache import CachedEncoder, CachedModel
from tunewell.llm.protocol import Completion, generate_completion


def convert_to_upper_case(request):
    text = get_prompt_text(request)
    return Completion(error="No.") if text == "bad" else text.upper()


def test_completions_are_cached_by_request_and_model_except_failures(workspace, job):
    scripted_model = ScriptedModel()
    scripted_model.script = convert_to_upper_case

    def complete_texts(texts, digest="one"):
        model = SimpleNamespace(digest=digest, generate_completions=partial(scripted_model.generate_completions, "m"))
        requests = [build_text_request(text) for text in texts]
        completions = dict(CachedModel(model, workspace.database, "owner").generate_completions(requests, job))
        return [completions[index].text for index in range(len(texts))]

    assert complete_texts(["a", "b", "a", "bad"]) == ["A", "B", "A", ""]
    assert complete_texts(["c", "b", "bad", "a"]) == ["C", "B", "", "A"]
    assert [get_prompt_text(request) for request in scripted_model.requests] == ["a", "b", "bad", "c", "bad"]
    complete_texts(["a"], digest="another model")
    assert len(scripted_model.requests) == 6


def test_completion_with_only_reasoning_is_not_cached(workspace, model, job):
    completions = [Completion(text="<think>Let me see", truncated=True), Completion(text="south")]
    model.script = lambda request: completions.pop(0)
    cached_model = CachedModel(workspace.model_manager.open_chat_model(MODEL, job), workspace.database, "owner")
    texts = [generate_completion(cached_model, build_text_request("the row"), job).text for _ in range(3)]
    assert texts == ["<think>Let me see", "south", "south"]


def test_each_text_is_embedded_once_and_cache_hits_are_identical(workspace, job):
    embedded_texts = []

    def embed_texts(texts, job):
        embedded_texts.extend(texts)
        return WordEncoder().embed_texts(texts, job)

    encoder = CachedEncoder(
        SimpleNamespace(digest="words", is_static=False, embed_texts=embed_texts), workspace.database, "owner"
    )
    first_vectors = encoder.embed_texts(["a b", "c", "a b"], job)
    second_vectors = encoder.embed_texts(["d", "a b"], job)
    assert embedded_texts == ["a b", "c", "d"]
    np.testing.assert_array_equal(second_vectors[1], first_vectors[0])
