"""Authorizing, pausing, resuming and deleting goal runs."""

import pytest

from tests.goals.steps import ASK_STEP, PREDICT_STEP, WRITE_STEP, build_control, build_step, get_step_states
from tests.safety.fake_approver import FakeApprover, set_modes
from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidStateError
from tunewell.core.jobs import JobState
from tunewell.goals.definition import Goal
from tunewell.storage import JobKind, JobRepository


def assert_not_resumable(workspace, run, job):
    with pytest.raises(InvalidStateError) as error:
        workspace.goals.execute_run(run.id, job)
    assert error.value.code == "goal_run_not_resumable"
    assert error.value.details["status"] == run.status


def test_plan_over_epsilon_needs_approval_in_advisory_mode(
    workspace, run_goal, model, start_web_server, goal_directory
):
    set_modes(workspace, "advisory")
    server = start_web_server()
    steps = [ASK_STEP, build_step("call_web", url=server.url), build_step("run_code", code="1"), WRITE_STEP]
    approver = FakeApprover(workspace, "no", "yes")

    assert get_step_states(run_goal(*steps, approver=approver)) == ["waiting"] * 4
    assert model.requests == []
    assert server.requests == []
    assert not (goal_directory / "out.txt").exists()
    assert "0.24, over the budget of 0.2" in approver.received_requests[0].evidence[-1].text

    assert run_goal(*steps, approver=approver).status == "done"
    assert len(approver.received_requests) == 2


def test_workflow_code_counts_toward_plan_hazard(workspace, run_goal, create_workflow, start_web_server):
    record = create_workflow(allow_code=True)
    config = record.draft.build_baseline_config().copy_with(code="def solve(task):\n    return 'Billing'")
    workspace.version_service.activate_config(record, config, "Ana", 1)
    set_modes(workspace, "advisory")
    web_step = build_step("call_web", url=start_web_server().url)
    run = run_goal(ASK_STEP, web_step, PREDICT_STEP, approver=FakeApprover(workspace, "no"))
    assert run.status == "rejected"
    assert get_step_states(run) == ["waiting"] * 3


def test_timed_out_step_has_no_effect_after_late_approval(workspace, run_goal, goal_directory, monkeypatch):
    monkeypatch.setenv("HITL_TIMEOUT_SEC", "2")
    approver = FakeApprover(workspace, "away")
    run = run_goal(WRITE_STEP, approver=approver)
    with pytest.raises(InvalidStateError) as error:
        workspace.approval_queue.approve_request(approver.received_requests[0].id, "Ana")
    assert error.value.code == "request_already_resolved"
    assert run.status == "timed-out"
    assert run.safety[-1].outcome == "timed-out"
    assert "within 2.0 seconds" in run.message
    assert not (goal_directory / "out.txt").exists()


@pytest.mark.parametrize(
    ("response", "timeout_seconds", "expected_status"), [("away", "0.01", "timed-out"), ("stop", "60", "paused")]
)
def test_resumption_after_restart_skips_finished_steps(
    workspace, run_goal, model, goal_directory, monkeypatch, response, timeout_seconds, expected_status
):
    monkeypatch.setenv("HITL_TIMEOUT_SEC", timeout_seconds)
    write_step = build_step("write_file", path="out.txt", text="{{step:ask}}")
    run = run_goal(ASK_STEP, write_step, approver=FakeApprover(workspace, response))
    assert run.status == expected_status

    monkeypatch.setenv("HITL_TIMEOUT_SEC", "60")
    with Workspace() as reopened:
        assert reopened.goals.execute_run(run.id, FakeApprover(reopened).job).status == "done"
    assert len(model.requests) == 1
    assert (goal_directory / "out.txt").read_text() == "I am not sure."


def test_running_goal_cannot_be_started_again_or_deleted(workspace, run_goal, job):
    error_codes = []

    def try_start_and_delete():
        (saved,) = workspace.goal_repository.list_goals()
        (run,) = workspace.goal_repository.list_runs(saved)
        with pytest.raises(InvalidStateError) as start_error:
            workspace.goals.execute_run(run.id, job)
        with pytest.raises(InvalidStateError) as delete_error:
            workspace.goals.delete_goal(saved)
        error_codes.extend([start_error.value.code, delete_error.value.code])
        return "yes"

    assert run_goal(WRITE_STEP, approver=FakeApprover(workspace, try_start_and_delete)).status == "done"
    assert error_codes == ["goal_already_running", "goal_running"]


def test_killed_run_is_interrupted_and_resumes(workspace, run_goal, model):
    repository = workspace.goal_repository
    snapshots = []

    def capture_run_and_stop():
        snapshots.extend(repository.list_runs(repository.list_goals()[0]))
        return "stop"

    run_goal(ASK_STEP, WRITE_STEP, approver=FakeApprover(workspace, capture_run_and_stop))
    (snapshot,) = snapshots
    assert snapshot.status == "running"
    repository.save_run(snapshot)  # This is the record that a kill at that moment would leave.

    run = repository.get_run(snapshot.id)
    assert run.status == "interrupted"
    assert get_step_states(run) == ["done", "not-done"]
    assert workspace.goals.execute_run(run.id, FakeApprover(workspace).job).status == "done"
    assert len(model.requests) == 1


def test_each_attempt_is_recorded_in_jobs_table(workspace, run_goal):
    run = run_goal(WRITE_STEP, approver=FakeApprover(workspace, "stop"))
    workspace.goals.execute_run(run.id, FakeApprover(workspace).job)
    jobs = JobRepository(workspace.database).list_jobs(owner=run.saved.id)
    assert [(job.kind, job.subject, job.state) for job in jobs] == [
        (JobKind.GOAL_RUN, run.id, JobState.STOPPED),
        (JobKind.GOAL_RUN, run.id, JobState.DONE),
    ]


def test_rejected_run_cannot_be_resumed(workspace, run_goal, job):
    run = run_goal(WRITE_STEP, approver=FakeApprover(workspace, "no"))
    assert "Not today." in run.message
    assert_not_resumable(workspace, run, job)


def test_halted_run_cannot_be_resumed(workspace, run_goal, job):
    run = run_goal(WRITE_STEP, guardrails=[build_control("forbidden_action", action="write_file")])
    assert run.status == "halted"
    assert_not_resumable(workspace, run, job)


def test_abandoned_run_cannot_be_resumed(workspace, run_goal, job):
    paused_run = run_goal(WRITE_STEP, approver=FakeApprover(workspace, "stop"))
    assert_not_resumable(workspace, workspace.goals.abandon_run(paused_run.id), job)


def test_high_stakes_goal_needs_approval_until_its_text_is_accepted(workspace, run_goal, goal_directory):
    repository = workspace.goal_repository
    step = build_step("ask_model", prompt="Which dosage is right?")
    assert run_goal(step, approver=FakeApprover(workspace, "no")).status == "rejected"

    saved = repository.accept_risk(repository.list_goals()[0], "Ana")
    assert run_goal(step, approver=FakeApprover(workspace, "no")).status == "done"

    changed = repository.save_goal(Goal(goal="Delete the accounts"), goal_directory, saved.id)
    assert changed.id == saved.id
    assert changed.approval_reason


def test_deleting_goal_removes_its_runs_requests_and_jobs(workspace, run_goal):
    saved = run_goal(WRITE_STEP).saved
    workspace.goals.delete_goal(saved)
    assert workspace.goal_repository.list_goals() == []
    assert workspace.goal_repository.list_runs(saved) == []
    assert workspace.approval_queue.list_resolved() == []
    assert JobRepository(workspace.database).list_jobs(owner=saved.id) == []
