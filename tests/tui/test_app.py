import pytest

from tests.tui.driver import open_terminal
from tunewell.safety.approvals import ApprovalPrompt, Evidence
from tunewell.tui.app import POLL_SECONDS

pytestmark = pytest.mark.anyio


def create_request(workspace, summary, evidence_text="The evidence"):
    evidence = (Evidence(title="[i]Title", text=evidence_text),)
    prompt = ApprovalPrompt(subject="s", summary=summary, rationale="A reason", evidence=evidence)
    return workspace.approval_queue.create_request(prompt)


def test_poll_interval_shows_a_change_within_a_second():
    assert POLL_SECONDS <= 0.5


async def test_highlighted_request_is_the_one_resolved(workspace):
    async with open_terminal(workspace) as terminal:
        await terminal.wait_for_text("Nothing is waiting")
        await terminal.pilot.press("a")
        first_request = create_request(workspace, "First")
        second_request = create_request(workspace, "Second", "The second's evidence")
        await terminal.wait_for_text("Safety (2)")
        await terminal.pilot.press("down")
        await terminal.wait_for_text("The second's evidence")
        assert "Asked: Second" in terminal.get_screen_text()

        await terminal.submit_dialog("r", "B", "tab", "n", "o")
        await terminal.wait_for_text("Rejected by B: Second")
    assert workspace.approval_queue.get_request(second_request.id).reason == "no"
    assert workspace.approval_queue.list_pending() == [first_request]


async def test_text_is_not_parsed_as_markup_and_an_external_decision_closes_the_dialog(workspace):
    request = create_request(workspace, "[bold]Pay[/] [/x]", "[@click=app.quit]here[/] \x1b[2J")
    async with open_terminal(workspace) as terminal:
        await terminal.wait_for_text("[@click=app.quit]here[/] \ufffd[2J")
        assert terminal.get_screen_text().count("[bold]Pay[/] [/x]") == 3
        await terminal.pilot.click("#approve")
        await terminal.wait_for_text("Approve this?")

        workspace.approvals.reject_request(request.id, "[red]Bo")
        await terminal.wait_for_text("Rejected by [red]Bo")
        await terminal.wait_until(lambda: "Approve this?" not in terminal.get_screen_text())


async def test_blank_actor_is_reported_and_resolves_nothing(workspace):
    request = create_request(workspace, "First")
    async with open_terminal(workspace) as terminal:
        await terminal.wait_for_text("The evidence")
        await terminal.submit_dialog("a", "backspace")
        await terminal.wait_until(lambda: terminal.pilot.app.screen.query("Toast.-error"))
    assert workspace.approval_queue.list_pending() == [request]


async def test_scoreboard_shows_the_active_version_and_the_round(workspace, tuned_workflow):
    async with open_terminal(workspace) as terminal:
        await terminal.pilot.press("3")
        await terminal.wait_for_text("Version 1 is active")
        assert "of 45 held-out examples right" in terminal.get_screen_text()
        assert "(baseline)" in terminal.get_screen_text()
