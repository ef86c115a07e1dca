"""The conditions under which a goal may download a model, call a priced one, or send text to a remote one."""

import pytest

from tests.fake_model import LARGER_MODEL, MODEL
from tests.goals.steps import (
    ANALYZE_STEP,
    ASK_STEP,
    PREDICT_STEP,
    READ_STEP,
    build_control,
    build_step,
    get_step_states,
)
from tests.safety.fake_approver import FakeApprover, join_evidence, set_modes
from tunewell.goals.definition import Goal
from tunewell.llm.installer import ModelInstaller
from tunewell.llm.protocol import Completion
from tunewell.llm.providers.http import ServerModel
from tunewell.llm.providers.http_config import ServerConfig
from tunewell.safety.approvals import ApprovalRejectedError

SERVER_MODEL = "rented"
TOKENS_PER_REQUEST = 1000
ASK_SERVER_STEP = build_step("ask_model", prompt="Hi", model=SERVER_MODEL)
COST_LIMIT = {"max_cost": 1}

parametrize_network_guardrails = pytest.mark.parametrize(
    "guardrail",
    [build_control("forbidden_action", action="external_api"), build_control("host_allowed", hosts=["example.test"])],
    ids=lambda guardrail: guardrail["predicate"],
)


@pytest.fixture
def downloaded_names(workspace, monkeypatch):
    """The names of the models downloaded so far. A download only writes a placeholder file."""
    names = []

    def write_placeholder(installer, entry, staging_directory, job):
        names.append(entry.name)
        path = staging_directory / "model.gguf"
        path.write_text(entry.name)
        return path

    monkeypatch.setattr(ModelInstaller, "_build_model_file", write_placeholder)
    return names


@pytest.fixture
def server_requests(workspace, start_web_server, job, monkeypatch):
    """The requests that have reached `SERVER_MODEL`, which is on this computer and has no price."""
    received_requests = []

    def generate_completions(server_model, requests, job):
        for index, request in enumerate(requests):
            received_requests.append(request)
            job.record_tokens(SERVER_MODEL, TOKENS_PER_REQUEST)
            yield index, Completion(text="Billing", tokens=TOKENS_PER_REQUEST)

    monkeypatch.setattr(ServerModel, "generate_completions", generate_completions)
    server = ServerConfig(dialect="openai", addresses=[start_web_server().url], model="any")
    workspace.model_manager.add_server(SERVER_MODEL, server, "", job)
    received_requests.clear()
    return received_requests


@pytest.fixture
def remote_requests(server_requests, monkeypatch):
    """`server_requests`, for a `SERVER_MODEL` that counts as being on another computer."""
    monkeypatch.setattr(ServerConfig, "get_remote_addresses", lambda server: list(server.addresses))
    return server_requests


def test_drafting_needs_approval_to_download(workspace, execute_goal, downloaded_names):
    for model in workspace.model_manager.list_models():
        if model.role == "chat":
            model.path.unlink(missing_ok=True)
    approver = FakeApprover(workspace, "no")
    with pytest.raises(ApprovalRejectedError):
        execute_goal(Goal(goal="A limerick"), approver)
    assert approver.received_requests[0].summary.startswith("Download the model")
    assert downloaded_names == []


@pytest.mark.parametrize(
    "step",
    [
        build_step("ask_model", prompt="Hi", model=MODEL),
        PREDICT_STEP,
        build_step("tune_workflow", workflow="Tickets", minutes=1),
    ],
    ids=lambda step: step["action"],
)
def test_step_needs_approval_to_download_in_advisory_mode(workspace, run_goal, create_workflow, downloaded_names, step):
    create_workflow()
    set_modes(workspace, "advisory")
    workspace.model_manager.get_model(MODEL).path.unlink()
    assert run_goal(step, approver=FakeApprover(workspace, "no")).status == "rejected"
    assert downloaded_names == []

    approver = FakeApprover(workspace)
    assert run_goal(step, approver=approver).status == "done"
    assert downloaded_names == [MODEL]
    assert len(approver.received_requests) == 1


@parametrize_network_guardrails
def test_download_obeys_guardrails(workspace, run_goal, downloaded_names, get_error_code, guardrail):
    workspace.model_manager.get_model(LARGER_MODEL).path.unlink()
    run = run_goal(build_step("ask_model", prompt="Hi", model=LARGER_MODEL), guardrails=[guardrail])
    assert run.status == "halted"
    assert get_error_code(run) == "guardrail_forbids_download"
    assert downloaded_names == []


@parametrize_network_guardrails
def test_remote_model_obeys_guardrails(run_goal, create_workflow, remote_requests, guardrail):
    create_workflow(models=(SERVER_MODEL,))
    for remote_step in (ASK_SERVER_STEP, PREDICT_STEP):
        run = run_goal(READ_STEP, remote_step, guardrails=[guardrail])
        assert run.status == "halted"
        assert get_step_states(run) == ["waiting", "waiting"]
    assert remote_requests == []
    assert run_goal(ASK_STEP, guardrails=[guardrail]).status == "done"


def test_max_cost_rejects_model_until_it_has_a_price(workspace, run_goal, server_requests):
    unpriced_run = run_goal(READ_STEP, ASK_SERVER_STEP, resource_bounds=COST_LIMIT)
    assert unpriced_run.status == "halted"
    assert get_step_states(unpriced_run) == ["waiting", "waiting"]
    assert server_requests == []
    assert run_goal(READ_STEP, ASK_SERVER_STEP).status == "done"

    workspace.model_manager.set_price(SERVER_MODEL, 20)
    server_requests.clear()
    priced_run = run_goal(READ_STEP, ASK_SERVER_STEP, resource_bounds=COST_LIMIT)
    assert priced_run.status == "done"
    assert server_requests
    assert priced_run.usage.cost == pytest.approx(0.02 * len(server_requests))


def test_max_cost_rejects_unpriced_model_selected_by_result(run_goal, create_workflow, server_requests, get_error_code):
    create_workflow(models=(SERVER_MODEL,))
    run = run_goal(
        build_step("run_code", "name", code="'Tickets'"),
        build_step("run_workflow", workflow="{{step:name}}", path="new.csv"),
        resource_bounds=COST_LIMIT,
    )
    assert run.status == "halted"
    assert get_error_code(run) == "model_price_missing"
    assert server_requests == []


def test_one_request_covers_breakpoint_and_remote_prompt(workspace, run_goal, remote_requests):
    approver = FakeApprover(workspace)
    ask_step = build_step("ask_model", prompt="{{step:read}}", model=SERVER_MODEL)
    run = run_goal(READ_STEP, ask_step, ANALYZE_STEP, approver=approver, breakpoints=[{"name": "review"}])

    (request,) = approver.received_requests
    assert run.status == "done"
    assert remote_requests[-1].prompt[0].text.strip() == "The parcel left on Monday."
    assert "breakpoint “review”" in request.rationale
    assert "The parcel left on Monday." in join_evidence(request)
    assert workspace.model_manager.get_model(SERVER_MODEL).server.addresses[0] in join_evidence(request)


def test_standing_permission_does_not_cover_derived_path(
    workspace, run_goal, create_workflow, goal_directory, remote_requests
):
    create_workflow(models=(SERVER_MODEL,))
    assert run_goal(PREDICT_STEP).status == "done"
    remote_requests.clear()
    (goal_directory / "note.txt").write_text("examples.csv")
    derived_path_step = build_step("run_workflow", workflow="Tickets", path="{{step:read}}")
    assert run_goal(READ_STEP, derived_path_step, approver=FakeApprover(workspace, "no")).status == "rejected"
    assert remote_requests == []
