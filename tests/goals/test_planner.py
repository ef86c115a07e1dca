"""Drafting the plan of a goal that has no steps."""

import json

import pytest

from tests.fake_model import MODEL
from tests.goals.steps import EXAMPLE_GOAL, build_control
from tests.safety.fake_approver import FakeApprover
from tunewell.core.errors import InvalidInputError
from tunewell.goals.actions import ACTIONS
from tunewell.goals.definition import Goal
from tunewell.goals.planner import load_goal_templates
from tunewell.llm.model_manager import ModelManager
from tunewell.llm.protocol import Completion
from tunewell.safety.resource_limits import LimitExceededError


@pytest.fixture
def draft_goal(workspace, goal_directory, job):
    """A function that returns the goal with `text` and `controls`, with a drafted plan."""

    def draft_goal(text, **controls):
        goal = Goal.model_validate({"goal": text, **controls})
        return workspace.goals.draft_plan(goal, goal_directory, job).goal

    return draft_goal


def format_plan(*steps):
    """Return a model's JSON for `steps`, which are pairs of an action and a prompt."""
    return json.dumps({"steps": [{"action": action, "wording": prompt} for action, prompt in steps]})


def get_steps_schema(request):
    return json.loads(request.json_schema)["properties"]["steps"]


def fill_empty_params(goal, values_by_action):
    steps = []
    for step in goal.subtasks:
        values = {key: values_by_action[step.action][key] for key, value in step.params.items() if value == ""}
        steps.append(step.copy_with(params=step.params | values))
    return goal.copy_with(subtasks=steps)


def test_example_goal_tunes_logs_checkpoint_and_activates_only_after_approval(
    workspace, model, execute_goal, goal_directory, job
):
    model.script = lambda request: format_plan(("tune_workflow", "Which team?"), ("activate_version", ""))
    goal = workspace.goals.draft_plan(Goal.model_validate(EXAMPLE_GOAL), goal_directory, job).goal
    model.script = lambda request: "I am not sure."
    tune_step, activate_step = goal.subtasks
    assert tune_step.get_missing_fields(workspace.goal_executor.services) == ["Sheet of examples"]
    tune_step = tune_step.copy_with(params=tune_step.params | {"examples": "examples.csv", "model": MODEL})
    state_at_breakpoint = {}

    def capture_state_and_approve():
        state_at_breakpoint["active_version"] = workspace.workflow_service.list_workflows()[0].active_version
        state_at_breakpoint["checkpoint_count"] = len(list(workspace.audit_log.search_entries("quality passed f1")))
        return "yes"

    approver = FakeApprover(workspace, "yes", capture_state_and_approve)
    run = execute_goal(goal.copy_with(subtasks=(tune_step, activate_step)), approver)

    assert run.status == "done"
    assert run.warnings == ()
    assert state_at_breakpoint == {"active_version": 0, "checkpoint_count": 1}
    assert ["last_look" in request.rationale for request in approver.received_requests] == [False, True]
    (record,) = workspace.workflow_service.list_workflows()
    assert record.active_version == 1
    assert workspace.version_service.get_version(record).approved_by == "Ana"


def test_draft_allows_any_action_and_chains_step_results(model, draft_goal):
    plan = format_plan(("read_file", ""), ("ask_model", "Shorten {{{step:x}}"), ("write_file", ""))
    model.script = lambda request: plan
    read_step, ask_step, write_step = draft_goal("Shorten some notes").subtasks

    allowed_actions = get_steps_schema(model.requests[0])["items"]["properties"]["action"]["enum"]
    assert allowed_actions == list(ACTIONS.get_classes_by_name())
    assert ask_step.get_referenced_step_ids() == [read_step.id]
    assert write_step.get_referenced_step_ids() == [ask_step.id]
    assert read_step.get_missing_fields() == ["File"]
    assert write_step.get_missing_fields() == ["File"]


def test_goal_similar_to_template_keeps_its_actions(model, draft_goal):
    model.script = lambda request: format_plan(("tune_workflow", "Which desk?"), ("activate_version", ""))
    tune_step, _ = draft_goal("Train a sorter for my emails and put it to use").subtasks

    step_schemas = get_steps_schema(model.requests[0])["prefixItems"]
    allowed_actions = [schema["properties"]["action"]["enum"] for schema in step_schemas]
    assert allowed_actions == [["tune_workflow"], ["activate_version"]]
    assert tune_step.params["task"] == "Which desk?"


def test_goal_with_template_text_is_drafted_without_a_model(draft_goal, monkeypatch):
    monkeypatch.delattr(ModelManager, "open_encoder")
    template = load_goal_templates()[0]
    assert draft_goal(template.goal).subtasks == template.subtasks


@pytest.mark.parametrize(
    "completion",
    [
        pytest.param("Sure!", id="not JSON"),
        pytest.param("[]", id="wrong shape"),
        pytest.param(format_plan(), id="no steps"),
        pytest.param(format_plan(("juggle", "")), id="unknown action"),
        pytest.param(Completion(error="It failed."), id="error"),
        pytest.param(Completion(text='{"steps', truncated=True), id="truncated"),
    ],
)
def test_invalid_plan_falls_back_to_nearest_template(model, draft_goal, completion):
    model.script = lambda request: completion
    assert [step.action for step in draft_goal("Fetch a web page").subtasks] == ["call_web", "ask_model"]


@pytest.mark.parametrize(
    "guardrail",
    [
        build_control("forbidden_action", action="llm_call"),
        build_control("csf_hazard", action="llm_call", max_prob=0.01),
        build_control("text_absent", text="limerick"),
    ],
    ids=lambda guardrail: guardrail["predicate"],
)
def test_drafting_obeys_guardrails(model, draft_goal, guardrail):
    with pytest.raises(LimitExceededError) as error:
        draft_goal("A limerick", guardrails=[guardrail])
    assert error.value.code == "guardrail_forbids_drafting"
    assert model.requests == []


def test_drafting_obeys_resource_limits(draft_goal):
    with pytest.raises(LimitExceededError) as error:
        draft_goal("A limerick", resource_bounds={"max_tokens_per_hour": 10})
    assert error.value.code == "token_limit_exceeded"


def test_draft_usage_counts_toward_next_run_only(workspace, model, execute_goal):
    model.script = lambda request: Completion(text=format_plan(("ask_model", "Write a limerick")), tokens=60)
    first_run = execute_goal(Goal(goal="A limerick", resource_bounds={"max_tokens_per_hour": 100}))
    assert first_run.status == "halted"
    assert first_run.usage.tokens == 120

    second_run_id = workspace.goals.create_run(first_run.saved).id
    second_run = workspace.goals.execute_run(second_run_id, FakeApprover(workspace).job)
    assert second_run.status == "done"
    assert second_run.usage.tokens == 60


def test_drafted_plan_needs_approval_before_any_step(workspace, model, execute_goal):
    model.script = lambda request: format_plan(("ask_model", "Write a poem"))
    approver = FakeApprover(workspace, "no")
    assert execute_goal(Goal(goal="A poem"), approver).status == "rejected"
    assert len(model.requests) == 1
    assert "Write a poem" in approver.received_requests[0].evidence[0].text


def test_incomplete_draft_is_saved_and_names_missing_field(workspace, execute_goal):
    with pytest.raises(InvalidInputError, match="sheet of examples") as error:
        execute_goal(Goal.model_validate(EXAMPLE_GOAL))
    assert error.value.code == "drafted_plan_incomplete"
    assert len(workspace.goal_repository.list_goals()[0].goal.subtasks) == 2


@pytest.mark.parametrize("template", load_goal_templates(), ids=lambda template: template.goal[:24])
def test_template_runs_once_empty_params_are_filled(template, create_workflow, model, execute_goal, start_web_server):
    create_workflow()
    model.script = lambda request: "print(6 * 7)"
    values_by_action = {
        "tune_workflow": {"examples": "examples.csv"},
        "run_workflow": {"workflow": "Tickets", "path": "new.csv"},
        "save_answers": {"path": "out.xlsx"},
        "read_file": {"path": "note.txt"},
        "write_file": {"path": "out.txt"},
        "search_folder": {"folder": ".", "query": "Monday"},
        "analyse_table": {"path": "new.csv"},
        "write_code": {"task": "Six times seven"},
        "call_web": {"url": start_web_server().url},
    }
    run = execute_goal(fill_empty_params(template, values_by_action))
    assert run.status == "done", run.message
    assert all(step.result.text for step in run.steps)
    assert not any("No step reported" in warning for warning in run.warnings)
