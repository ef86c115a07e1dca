import json
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from tests.cli.conftest import CONSENT
from tests.goals.steps import ASK_STEP, READ_STEP, WRITE_STEP, build_control


def write_goal(*steps, **controls):
    Path("goal.json").write_text(json.dumps({"goal": "Do the chores", "subtasks": steps, **controls}))
    return "goal.json"


@pytest.mark.parametrize(
    ("method_name", "status", "exit_status"), [("approve_request", "done", 0), ("reject_request", "rejected", 1)]
)
def test_goal_without_a_terminal_waits_for_another_surface(cli, workspace, method_name, status, exit_status):
    with ThreadPoolExecutor() as pool:
        future = pool.submit(cli.run_json, f"goal run {write_goal(WRITE_STEP)} {CONSENT}", exit_status)
        while not workspace.approval_queue.list_pending() and not future.done():
            wait([future], 0.02)
        (request,) = workspace.approval_queue.list_pending()
        getattr(workspace.approvals, method_name)(request.id, "Ben")

    run = future.result()
    assert run["status"] == status
    assert run["safety"][-1]["by"] == "Ben"
    assert run["warnings"] == []
    assert Path("out.txt").exists() == (status == "done")
    assert (run["steps"][0]["state"] == "done") == (status == "done")


def test_unfinished_goal_exits_with_1(cli, monkeypatch):
    monkeypatch.setenv("HITL_TIMEOUT_SEC", "0.01")
    guardrails = [build_control("forbidden_action", action="file_write")]
    assert cli.run_json(f"goal run {write_goal(WRITE_STEP)}", 1)["status"] == "timed-out"
    assert cli.run_json(f"goal run {write_goal(WRITE_STEP, guardrails=guardrails)}", 1)["status"] == "halted"


def test_failed_goal_is_resumed_and_control_characters_are_not_printed(cli, model):
    model.script = lambda request: "Clear\x1b[2J screen"
    Path("note.txt").rename("moved.txt")
    run = cli.run_json(f"goal run {write_goal(READ_STEP, ASK_STEP)}", 1)
    assert run["status"] == "failed"

    Path("moved.txt").rename("note.txt")
    assert "Clear\ufffd[2J screen\nDone." in cli.run_text(f"goal resume {run['id']}")
