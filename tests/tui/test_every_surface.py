import io
import json
from contextlib import redirect_stdout

import pytest

from tests.gui.conftest import driver, open_window  # noqa: F401
from tests.rest.conftest import approver, build_goal, build_step, client, submitter  # noqa: F401
from tests.tui.driver import open_terminal
from tunewell.application.workspace import Workspace
from tunewell.cli import main

# Each actor approves on a different surface. The terminal's actor is one key press.
ACTORS = ["Window", "Command", "T", "Rest"]


def run_command(*arguments):
    with redirect_stdout(io.StringIO()) as stdout, pytest.raises(SystemExit, match=r"^0$"):
        main([*arguments, "--json"])
    return json.loads(stdout.getvalue())


def list_pending_ids():
    return [request["id"] for request in run_command("approvals", "list")]


@pytest.mark.anyio
async def test_approval_on_each_surface_appears_on_the_others(driver, submitter, approver, tmp_path):  # noqa: F811
    def get_dialog_request_id():
        return None if driver.active_widget is driver.window else driver.active_widget.request.id

    async def approve_request(actor, request_id):
        match actor:
            case "Window":
                driver.set_text("Your name", actor)
                driver.click_button("Approve")
                driver.wait_until_idle()
            case "Command":
                run_command("approvals", "approve", request_id, "--by", actor, "--yes")
            case "T":
                await terminal.submit_dialog("a", actor)
            case "Rest":
                approver.send_post(f"/api/hitl/approve/{request_id}", {"by": actor})

    async def verify_next_approval(actor):
        (request_id,) = submitter.wait_until(run_path, lambda run: run["pending"])["pending"]
        driver.wait_until(lambda: get_dialog_request_id() == request_id)
        await terminal.wait_for_text(f"Request {request_id}")
        assert list_pending_ids() == [request_id]
        assert not (tmp_path / f"{actor}.txt").exists()

        await approve_request(actor, request_id)

        await terminal.wait_for_text(f"Approved by {actor}:")
        assert submitter.send_get(f"/api/hitl/request/{request_id}").json()["by"] == actor
        assert request_id not in list_pending_ids()
        driver.wait_until(lambda: get_dialog_request_id() != request_id)

    goal = build_goal(*(build_step("write_file", path=f"{actor}.txt", text="hello") for actor in ACTORS))
    run_path = f"/api/goals/{submitter.submit_goal(goal).json()['id']}"
    driver.window.show_page("Approvals")
    with Workspace() as terminal_workspace:
        async with open_terminal(terminal_workspace) as terminal:
            for actor in ACTORS:
                await verify_next_approval(actor)
            submitter.wait_until(run_path, lambda run: run["status"] == "done")
            driver.wait_until(lambda: [row[3] for row in driver.get_table_rows("Answered requests")] == ACTORS[::-1])
            await terminal.pilot.press("2")
            await terminal.wait_for_text("Done. All its steps have run.")
    assert all((tmp_path / f"{actor}.txt").read_text() == "hello" for actor in ACTORS)
