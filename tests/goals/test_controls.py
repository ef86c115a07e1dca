"""Guardrails, checkpoints, breakpoints and resource limits."""

import pytest

from tests.goals.steps import ANALYZE_STEP, ASK_STEP, READ_STEP, WRITE_STEP, build_control, build_step, get_step_states
from tests.safety.fake_approver import FakeApprover, set_modes
from tunewell.goals.actions import ACTIONS, Action, Result

CODE_STEP = build_step("run_code", "code", code="1")
TUNE_STEP = build_step("tune_workflow", "tune", workflow="Tickets", minutes=1)
ACTIVATE_STEP = build_step("activate_version", "activate", workflow="{{step:tune}}")


class CountLines(Action):
    """An extension's action, which reports a metric without declaring `metrics`."""

    name = "count_lines"
    title = "Count lines"
    operation = "retrieve"

    def perform(self, context):
        return Result(metrics={"lines": 3})


@pytest.fixture
def count_lines_step():
    with ACTIONS.register_temporarily(CountLines):
        yield build_step(CountLines.name)


def build_minimum(metric, threshold=0):
    return build_control("metric_above", metric=metric, threshold=threshold)


@pytest.mark.parametrize(
    "limits", [{"max_execution_seconds": 3}, {"max_tokens_per_hour": 50}, {"max_cost": 0.00005}], ids=str
)
def test_limit_halts_model_call_and_keeps_finished_steps(workspace, run_goal, model, monkeypatch, limits):
    approver = FakeApprover(workspace)
    model_name = workspace.model_manager.get_default_model().name
    workspace.model_manager.set_price(model_name, 1)
    token_count = 0

    def generate_tokens(request):
        nonlocal token_count
        for _ in range(1000):
            approver.job.record_tokens(model_name, 1)
            token_count += 1
            approver.job.raise_if_cancelled()
        return "The end."

    # At 16 tokens per second, each of the limits is reached after about 50 tokens.
    monkeypatch.setattr(approver.job, "read_clock", lambda: token_count / 16)
    model.script = generate_tokens
    run = run_goal(READ_STEP, ASK_STEP, WRITE_STEP, approver=approver, resource_bounds=limits)

    assert run.status == "halted"
    assert get_step_states(run) == ["done", "not-done", "waiting"]
    assert 49 <= token_count <= 51
    assert run.usage.tokens == token_count


def test_limit_exceeded_by_last_call_halts_the_run(run_goal):
    run = run_goal(build_step("ask_model", prompt="a b c"), resource_bounds={"max_tokens_per_hour": 2})
    assert run.status == "halted"


@pytest.mark.parametrize(
    ("max_probability", "expected_status", "expected_step_state"), [(0.10, "done", "done"), (0.09, "halted", "waiting")]
)
def test_hazard_guardrail_is_checked_before_first_step(run_goal, max_probability, expected_status, expected_step_state):
    guardrail = build_control("csf_hazard", action="code_execute", max_prob=max_probability)
    run = run_goal(READ_STEP, CODE_STEP, guardrails=[guardrail])
    assert run.status == expected_status
    assert run.steps[0].state == expected_step_state


def test_forbidden_text_in_result_reaches_no_later_step(run_goal, model):
    guardrail = build_control("text_absent", text="MONDAY")
    run = run_goal(READ_STEP, build_step("ask_model", prompt="{{step:read}}"), guardrails=[guardrail])
    assert run.status == "halted"
    assert model.requests == []


def test_metric_guardrail_halts_when_metric_is_reported(run_goal, get_error_code):
    run = run_goal(ANALYZE_STEP, WRITE_STEP, guardrails=[build_minimum("Rows", 11) | {"message": "Few!"}])
    assert run.status == "halted"
    assert get_error_code(run) == "guardrail_violated"
    assert get_step_states(run) == ["done", "waiting"]
    assert run.message.endswith("The number of rows is 10, but should be at least 11. Few!")


@pytest.mark.parametrize(
    ("steps", "metric"),
    [
        ([TUNE_STEP, ACTIVATE_STEP], "precision"),
        ([WRITE_STEP, ASK_STEP], "rows"),
        ([ANALYZE_STEP], "mean"),
        ([READ_STEP], "f1"),
    ],
)
def test_run_does_not_start_if_no_step_reports_guardrail_metric(
    workspace, run_goal, create_workflow, get_error_code, steps, metric
):
    create_workflow()
    run = run_goal(*steps, guardrails=[build_minimum(metric)])
    assert run.status == "halted"
    assert get_error_code(run) == "guardrail_metric_unreported"
    assert set(get_step_states(run)) == {"waiting"}
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 0


def test_run_halts_once_guardrail_metric_can_no_longer_be_reported(run_goal, goal_directory):
    run = run_goal(build_step("run_code", code="'text'"), WRITE_STEP, guardrails=[build_minimum("value")])
    assert run.status == "halted"
    assert get_step_states(run) == ["done", "waiting"]
    assert not (goal_directory / "out.txt").exists()


@pytest.mark.parametrize(("threshold", "expected_status"), [(3, "done"), (4, "halted")])
def test_action_may_report_undeclared_metric(run_goal, count_lines_step, threshold, expected_status):
    run = run_goal(READ_STEP, count_lines_step, guardrails=[build_minimum("lines", threshold)])
    assert run.status == expected_status
    assert get_step_states(run) == ["done", "done"]


def test_activation_does_not_precede_undeclared_metric(workspace, run_goal, create_workflow, count_lines_step):
    create_workflow()
    run = run_goal(TUNE_STEP, ACTIVATE_STEP, count_lines_step, guardrails=[build_minimum("recall")])
    assert run.status == "halted"
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 0


def test_checkpoints_are_logged_and_run_continues(workspace, run_goal):
    checkpoints = [build_control(name, metric="rows", threshold=11) for name in ("metric_above", "metric_below")]
    run = run_goal(ANALYZE_STEP, WRITE_STEP, checkpoints=checkpoints)
    assert run.status == "done"
    assert len(run.warnings) == 1
    assert len(run.checkpoints) == 1
    assert len(list(workspace.audit_log.search_entries("Checkpoint rows", run.id))) == 2


def test_unreported_checkpoint_metric_is_a_warning(run_goal):
    run = run_goal(READ_STEP, checkpoints=[build_minimum("f1")])
    assert run.status == "done"
    assert "No step reported the average score per label (F1)" in run.warnings[0]


@pytest.mark.parametrize(
    ("steps", "breakpoint_json", "expected_states"),
    [
        ([READ_STEP, ASK_STEP, ANALYZE_STEP], {"before": "ask"}, ["done", "not-done", "waiting"]),
        ([READ_STEP, WRITE_STEP, CODE_STEP], {}, ["done", "not-done", "waiting"]),
        ([READ_STEP, ASK_STEP, ANALYZE_STEP], {}, ["done", "done", "not-done"]),
        ([READ_STEP, WRITE_STEP], {"active": False}, ["done", "done"]),
    ],
    ids=["named step", "first low-trust step", "last step", "inactive"],
)
def test_breakpoint_pauses_before_expected_step(workspace, run_goal, steps, breakpoint_json, expected_states):
    set_modes(workspace, "advisory")
    run = run_goal(*steps, approver=FakeApprover(workspace, "no"), breakpoints=[breakpoint_json])
    assert get_step_states(run) == expected_states


def test_one_request_covers_breakpoint_and_its_step(workspace, run_goal):
    approver = FakeApprover(workspace)
    assert run_goal(WRITE_STEP, approver=approver, breakpoints=[{"name": "look"}]).status == "done"
    (request,) = approver.received_requests
    assert "breakpoint “look”" in request.rationale
    assert "Changing files" in request.rationale


@pytest.mark.usefixtures("tuned_workflow")
def test_breakpoint_pauses_before_step_with_existing_result(workspace, run_goal, goal_directory):
    set_modes(workspace, "advisory")
    activate_step = build_step("activate_version", workflow="Tickets")
    run = run_goal(activate_step, WRITE_STEP, approver=FakeApprover(workspace, "no"), breakpoints=[{}])
    assert run.status == "rejected"
    assert not (goal_directory / "out.txt").exists()
