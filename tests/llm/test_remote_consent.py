"""Rows go to another computer only with the user's approval. Every server here is a mock on loopback."""

import pytest

from tests.llm.prompts import build_text_request
from tests.mock_model_server import MockModelServer
from tests.safety.fake_approver import FakeApprover
from tunewell.core.errors import ModelError
from tunewell.llm.protocol import generate_completion
from tunewell.llm.providers.http_config import ServerConfig
from tunewell.safety.approvals import ApprovalRejectedError

PRIVATE_TEXT = "private row"
PRIVATE_REQUEST = build_text_request(PRIVATE_TEXT)
REMOTE_HOST = "https://models.invalid"


@pytest.fixture
def mock_server():
    mock_server = MockModelServer()
    mock_server.set_ollama_model()
    return mock_server


@pytest.fixture
def add_server(workspace, start_server, mock_server, job):
    """A function that registers `mock_server`, or another `respond` function, as the model "team"."""

    def add_server(dialect="ollama", model_name="m", respond=mock_server):
        server = ServerConfig(dialect=dialect, addresses=[start_server(respond).url], model=model_name)
        return workspace.model_manager.add_server("team", server, "", job)

    return add_server


@pytest.fixture
def remote_loopback(monkeypatch):
    """Makes loopback addresses count as another computer."""
    monkeypatch.setattr("tunewell.llm.providers.http_config._is_loopback", lambda host: False)


def send_private_request(workspace, job):
    return generate_completion(workspace.model_manager.open_chat_model("team", job), PRIVATE_REQUEST, job)


@pytest.mark.usefixtures("remote_loopback")
def test_nothing_is_sent_after_rejection(workspace, create_workflow, mock_server, add_server):
    add_server()
    record = create_workflow(models=("team",))
    initial_request_count = mock_server.request_count
    with pytest.raises(ApprovalRejectedError):
        workspace.prediction_service.predict_one(record.id, "my invoice", FakeApprover(workspace, "no").job)
    with pytest.raises(ApprovalRejectedError):
        workspace.tuning_service.run_round(record.id, FakeApprover(workspace, "no").job, 1)
    assert mock_server.request_count == initial_request_count


@pytest.mark.usefixtures("remote_loopback")
def test_approval_persists_for_its_own_workflow_only(workspace, create_workflow, mock_server, add_server):
    add_server()
    create_workflow("First", models=("team",))
    create_workflow("Second", models=("team",))
    summaries = []
    for name, text in [("First", "row one"), ("First", "row two"), ("Second", "row three")]:
        approver = FakeApprover(workspace)
        workspace.prediction_service.predict_one(name, text, approver.job)
        summaries += [request.summary for request in approver.received_requests]
        assert mock_server.count_requests_containing(text) == 1
    first_summary, second_summary = summaries
    assert "“First”" in first_summary
    assert "“Second”" in second_summary


@pytest.mark.parametrize("dialect", ["ollama", "openai"])
@pytest.mark.parametrize("name", ["glm:cloud", "oss:120b-cloud", "GLM:Cloud ", "alias", "registry/library/alias"])
def test_forwarded_model_on_loopback_needs_approval(workspace, mock_server, add_server, dialect, name):
    if "alias" in name:
        expected_host = REMOTE_HOST
        mock_server.set_ollama_model("alias:latest", remote_host=REMOTE_HOST)
        mock_server.metadata["/api/show"] = {"remote_host": REMOTE_HOST}
    else:
        expected_host = "https://ollama.com"
        mock_server.metadata["/api/show"] = {"modified_at": "2026-01-01"}
    assert add_server(dialect, name).remote_addresses == [expected_host]

    with pytest.raises(ApprovalRejectedError):
        workspace.model_manager.open_chat_model("team", FakeApprover(workspace, "no").job)
    approver = FakeApprover(workspace)
    assert send_private_request(workspace, approver.job).text == "Billing"
    assert len(approver.received_requests) == 1


def test_model_that_becomes_remote_receives_no_row(workspace, mock_server, add_server, job, monkeypatch):
    monkeypatch.setattr("tunewell.llm.providers.http_identity.METADATA_MAX_AGE_SECONDS", 0)
    add_server()
    model = workspace.model_manager.open_chat_model("team", job)
    mock_server.set_ollama_model(remote_host=REMOTE_HOST)

    with pytest.raises(ModelError) as error:
        generate_completion(model, PRIVATE_REQUEST, job)
    assert error.value.code == "server_model_changed"
    with pytest.raises(ApprovalRejectedError):
        send_private_request(workspace, FakeApprover(workspace, "no").job)
    assert mock_server.count_requests_containing(PRIVATE_TEXT) == 0
    assert workspace.model_manager.get_model("team").remote_addresses == [REMOTE_HOST]


def test_approval_does_not_cover_another_remote_host(workspace, create_workflow, mock_server, add_server):
    add_server()
    record = create_workflow(models=("team",))
    request_counts = []
    for host in (REMOTE_HOST, REMOTE_HOST, "https://other.invalid"):
        mock_server.set_ollama_model(remote_host=host)
        approver = FakeApprover(workspace)
        workspace.model_manager.open_chat_model("team", approver.job, record.id)
        request_counts.append(len(approver.received_requests))
    assert request_counts == [1, 0, 1]


def test_no_row_is_sent_while_ollama_metadata_is_unavailable(workspace, mock_server, add_server, job, monkeypatch):
    monkeypatch.setattr("tunewell.llm.providers.http.BACKOFF_SECONDS", ())
    add_server()
    workspace.model_manager.compute_model_digest("team", job)
    mock_server.metadata["/api/tags"] = 500
    with pytest.raises(ModelError) as error:
        send_private_request(workspace, job)
    assert error.value.code == "server_unreachable"
    assert mock_server.count_requests_containing(PRIVATE_TEXT) == 0


def test_redirects_and_proxy_variables_are_ignored(workspace, start_server, mock_server, add_server, job, monkeypatch):
    other_server = MockModelServer()
    other_url = start_server(other_server).url
    for variable in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(variable, other_url)
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(variable, raising=False)

    def redirect_private_request(request, body):
        if PRIVATE_TEXT.encode() in body:
            return 307, {"Location": other_url + request.path}, b""
        return mock_server(request, body)

    add_server(respond=redirect_private_request)
    with pytest.raises(ModelError) as error:
        send_private_request(workspace, job)
    assert error.value.details["status"] == 307
    assert other_server.request_count == 0
