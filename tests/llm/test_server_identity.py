"""The digest of a server's model changes when the model does, and not otherwise."""

import itertools

import pytest

from tests.llm.prompts import build_text_request
from tests.mock_model_server import MockModelServer
from tunewell.application.workspace import Workspace
from tunewell.core.errors import ModelError
from tunewell.core.jobs import Job
from tunewell.llm.cache import CachedModel
from tunewell.llm.protocol import generate_completion
from tunewell.llm.providers.http_config import ServerConfig

ROW_TEXT = "the row"
ROW_REQUEST = build_text_request(ROW_TEXT)


@pytest.fixture
def mock_server():
    return MockModelServer(lambda body: "old")


@pytest.fixture
def server(start_server, mock_server):
    return ServerConfig(dialect="openai", addresses=[start_server(mock_server).url], model="m")


def add_server(workspace, server):
    workspace.model_manager.add_server("team", server, "", Job())


def compute_server_digest(workspace):
    return workspace.model_manager.compute_model_digest("team", Job())


def complete_with_cache(workspace):
    job = Job()
    model = CachedModel(workspace.model_manager.open_chat_model("team", job), workspace.database, "owner")
    return generate_completion(model, ROW_REQUEST, job).text


def build_ollama_metadata(version, timestamp):
    models = [{"name": "other:1b", "digest": timestamp}, {"name": "m:latest", "digest": version}]
    return {"/api/tags": {"models": models}}


def build_vllm_metadata(version, timestamp):
    return {"/v1/models": {"data": [{"id": "m", "root": version, "created": timestamp}]}}


def build_llama_server_metadata(version, timestamp):
    models = {"data": [{"id": "alias", "created": timestamp, "meta": {"size": 9}}]}
    return {"/v1/models": models, "/props": {"model_path": version, "is_sleeping": timestamp}}


@pytest.mark.parametrize("build_metadata", [build_ollama_metadata, build_vllm_metadata, build_llama_server_metadata])
def test_digest_changes_only_with_reported_model(workspace, mock_server, server, build_metadata):
    add_server(workspace, server)
    digests = []
    for timestamp, version in enumerate(["first", "first", "second"]):
        mock_server.metadata = build_metadata(version, timestamp)
        digests.append(compute_server_digest(workspace))
        complete_with_cache(workspace)
    assert digests[0] == digests[1] != digests[2]
    assert mock_server.count_requests_containing(ROW_TEXT) == 2


def test_weights_hash_makes_probes_unnecessary(workspace, mock_server, server):
    mock_server.set_ollama_model()
    add_server(workspace, server)
    mock_server.request_count = 0
    compute_server_digest(workspace)
    assert mock_server.request_count == 1


def test_adding_server_again_discards_its_cache_and_price(workspace, mock_server, server):
    mock_server.set_ollama_model()
    model_manager = workspace.model_manager
    add_server(workspace, server)
    model_manager.set_price("team", 0)
    assert complete_with_cache(workspace) == "old"
    assert model_manager.get_price("team") == 0

    model_manager.remove_model("team")
    mock_server.complete_chat = lambda body: "new"
    add_server(workspace, server)
    assert complete_with_cache(workspace) == "new"
    assert model_manager.get_price("team") is None


def test_server_without_metadata_keeps_cache_across_restart_until_probes_change(mock_server, server):
    with Workspace() as workspace:
        add_server(workspace, server)
        original_digest = compute_server_digest(workspace)
        complete_with_cache(workspace)
    with Workspace() as workspace:
        assert complete_with_cache(workspace) == "old"
        assert mock_server.count_requests_containing(ROW_TEXT) == 1
        assert compute_server_digest(workspace) == original_digest

        mock_server.complete_chat = lambda body: "new"
        assert complete_with_cache(workspace) == "new"
        assert compute_server_digest(workspace) != original_digest

        mock_server.complete_chat = lambda body: "old"
        assert compute_server_digest(workspace) == original_digest


def test_probes_tolerate_noise_and_detect_changed_probabilities(workspace, mock_server, server):
    add_server(workspace, server)
    digests = []
    for logprob in (-0.50, -0.52, -1.5):
        mock_server.complete_chat = lambda body, logprob=logprob: {"content": "same", "tokens": [("same", logprob)]}
        digests.append(compute_server_digest(workspace))
    assert digests[0] == digests[1] != digests[2]


def test_nondeterministic_server_keeps_digest_but_not_cache_across_restart(mock_server, server):
    counter = itertools.count()
    mock_server.complete_chat = lambda body: str(next(counter))
    with Workspace() as workspace:
        add_server(workspace, server)
    digests = set()
    texts = []
    for _ in range(2):
        with Workspace() as workspace:
            digests.add(compute_server_digest(workspace))
            texts += [complete_with_cache(workspace), complete_with_cache(workspace)]
    assert len(digests) == 1
    assert texts[0] == texts[1] != texts[2] == texts[3]


def test_outage_of_one_address_or_endpoint_does_not_change_digest(workspace, start_server, mock_server):
    mock_server.set_ollama_model()
    first_server = start_server(mock_server)
    second_server = start_server(mock_server)
    add_server(workspace, ServerConfig(dialect="openai", addresses=[first_server.url, second_server.url], model="m"))
    expected_digest = compute_server_digest(workspace)

    first_server.close()
    assert compute_server_digest(workspace) == expected_digest
    assert complete_with_cache(workspace) == "old"

    mock_server.metadata["/api/tags"] = 503
    assert compute_server_digest(workspace) == expected_digest


def test_model_change_stops_batch_in_progress(workspace, mock_server, server, job, monkeypatch):
    def complete_and_change_model(body):
        mock_server.set_ollama_model(digest="2" * 64)
        return "old"

    monkeypatch.setattr("tunewell.llm.providers.http_identity.METADATA_MAX_AGE_SECONDS", 0)
    mock_server.set_ollama_model()
    add_server(workspace, server.copy_with(concurrency=1))
    model = workspace.model_manager.open_chat_model("team", job)
    mock_server.complete_chat = complete_and_change_model

    with pytest.raises(ModelError) as error:
        list(model.generate_completions([ROW_REQUEST, ROW_REQUEST.copy_with(seed=1)], job))
    assert error.value.code == "server_model_changed"
    assert mock_server.count_requests_containing(ROW_TEXT) == 1
