import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QTableWidget

from tests.fake_model import generate_tickets
from tests.goals.steps import PREDICT_STEP, WRITE_STEP, build_control, build_step
from tests.gui.scenarios import write_csv
from tunewell.application.workspace import Workspace
from tunewell.goals.definition import Goal
from tunewell.gui.widgets.paged_text import PAGE_CHARACTERS
from tunewell.safety.approvals import EXTERNAL_REQUEST_KIND, ApprovalPrompt, Evidence


def submit_request(workspace, summary, subject="test", **fields):
    prompt = ApprovalPrompt(subject=subject, summary=summary, rationale="Because.", **fields)
    return workspace.approval_queue.create_request(prompt)


def test_version_request_leads_with_accuracy_and_collapses_statistics(driver, workspace, create_workflow, job):
    record = create_workflow()
    workspace.tuning_service.run_round(record.id, job, 1)
    request = workspace.promotion_service.request_approval(record.id, job)
    driver.wait_for_text("Gets 100% right (92 to 100), up from 0%.")
    assert "sign test" not in driver.get_visible_text()
    assert request.digest not in driver.get_visible_text()
    driver.save_screenshot("approval-version")
    driver.click_button("Details")
    driver.wait_for_text("sign test")

    driver.set_text("Your name", " ")
    driver.click_button("Approve")
    driver.wait_until_idle()
    assert workspace.approval_queue.get_request(request.id).state == "pending"
    driver.set_text("Your name", "Ada")
    driver.click_button("Approve")
    driver.wait_until_idle()
    assert (
        workspace.version_service.get_version(workspace.workflow_service.get_workflow(record.id)).approved_by == "Ada"
    )


def test_stray_keys_neither_resolve_nor_close_the_dialog(driver, workspace):
    request = submit_request(workspace, "The thing.")
    driver.wait_for_text("The thing.")
    dialog = driver.active_widget
    actor = driver.find_field("Your name").text()
    for key in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_A, Qt.Key.Key_Y):
        driver.qtbot.keyClick(dialog.focusWidget(), key)
    driver.wait_until_idle()
    assert QApplication.activeModalWidget() is dialog
    assert driver.find_field("Your name").text() == actor
    assert workspace.approval_queue.get_request(request.id).state == "pending"


def assert_request_is_deferred(driver, workspace):
    with driver.qtbot.waitSignal(driver.window.context.notification_posted):
        submit_request(workspace, "The thing.")
    assert QApplication.activeModalWidget() is None


def test_dialog_waits_until_an_edited_goal_is_saved(driver, workspace):
    driver.window.show_page("Goals")
    driver.click_button("Build a goal")
    driver.set_text("The goal", "Half a thought")
    assert_request_is_deferred(driver, workspace)
    driver.click_button("Save")
    driver.wait_for_text("The thing.", timeout_seconds=3)


def test_dialog_waits_until_the_user_stops_typing(driver, workspace):
    driver.window.show_page("History")
    driver.wait_until(driver.window.isActiveWindow)
    driver.find_field("Find").setFocus()
    driver.press_key("Find", Qt.Key.Key_A)
    assert_request_is_deferred(driver, workspace)
    driver.stub_file_dialog("")
    driver.click_button("Save")
    driver.wait_for_text("The thing.", timeout_seconds=3)


def test_dialog_waits_until_a_cell_editor_is_closed(driver, workspace):
    table = QTableWidget(1, 1, driver.window)
    table.show()
    table.edit(table.model().index(0, 0))
    assert_request_is_deferred(driver, workspace)
    table.reset()
    driver.wait_for_text("The thing.", timeout_seconds=3)


def test_external_program_cannot_collapse_its_evidence(driver, workspace):
    evidence = (Evidence(title="Cost", text="<b>A million</b>"),)
    submit_request(workspace, "Pay.", kind=EXTERNAL_REQUEST_KIND, evidence=evidence)
    driver.wait_for_text("<b>A million</b>")


def test_long_summary_is_shown_in_full_and_leaves_the_buttons_on_screen(driver, workspace):
    summary = "把这份文件发送到外部服务器 إرسال هذا الملف " * 100 + "The end."
    submit_request(workspace, summary)
    driver.wait_for_text(summary)
    assert driver.active_widget.height() <= 660
    driver.save_screenshot("approval-long")


def test_every_part_of_long_evidence_can_be_read(driver, workspace):
    code = "x = 1\n" * PAGE_CHARACTERS + "last_line()"
    submit_request(workspace, "Run it.", evidence=(Evidence(title="The code", text=code, exact=True),))
    part_input = driver.find_field("Part")
    parts = []
    for number in range(1, int(part_input.maximum()) + 1):
        part_input.setValue(number)
        parts.append(driver.find_field("The code").toPlainText())
    assert "".join(parts) == code


def test_breakpoint_shows_warnings_and_doubtful_rows_and_links_to_review(tuned_driver, workspace, tmp_path):
    driver = tuned_driver
    texts = [example.input for example in generate_tickets(60, seed=5)]
    write_csv(tmp_path / "new.csv", ["text"], [[text] for text in (*texts, "月の天気はどうですか", "ما هو الطقس")])
    goal = {
        "goal": "Answer the sheet",
        "subtasks": [PREDICT_STEP, build_step("save_answers", workflow="{{step:predict}}", path="week 2.1 sorted")],
        "checkpoints": [build_control("metric_below", metric="needs_review_share", threshold=0.01)],
        "breakpoints": [{}],
    }
    workspace.goals.save_goal(Goal.model_validate(goal), tmp_path)
    driver.window.show_page("Goals")
    driver.click_button("Run")
    driver.find_button("Review them first")
    assert "The share of rows that need review is" in driver.get_visible_text()
    assert "checksum" not in driver.get_visible_text().lower()
    assert "ما هو الطقس" in [cells[0] for cells in driver.get_table_rows("Doubtful rows")]
    (batch_run,) = workspace.batch_repository.list_runs(workspace.workflow_service.get_workflow("Tickets"))
    queue_length = workspace.review_service.count_review_queue(batch_run)
    assert queue_length > workspace.batch_repository.count_rows_needing_review(batch_run)
    assert f"Review has {queue_length} to go" in driver.get_visible_text()
    driver.save_screenshot("approval-breakpoint")
    with driver.qtbot.waitSignal(driver.window.context.workflow_tab_requested) as signal:
        driver.click_button("Review them first")
    assert signal.args == [workspace.workflow_service.get_workflow("Tickets").id, "Review"]

    driver.wait_for_text("The goal is paused")
    assert workspace.approval_queue.list_pending() == []
    driver.window.show_page("Home")
    driver.find_button("Resume")
    driver.save_screenshot("home-paused-goal")
    driver.click_button("Resume")
    driver.wait_for_text("week 2.1 sorted.xlsx")
    driver.click_button("Approve")
    driver.wait_until_idle()
    assert (tmp_path / "week 2.1 sorted.xlsx").exists()


@pytest.mark.parametrize("page_title", ["Home", "Approvals"])
def test_expired_request_of_a_goal_can_be_repeated(driver, workspace, tmp_path, monkeypatch, page_title):
    monkeypatch.setenv("HITL_TIMEOUT_SEC", "0.01")
    workspace.goals.save_goal(Goal.model_validate({"goal": "Write", "subtasks": [WRITE_STEP]}), tmp_path)
    output_path = tmp_path / WRITE_STEP["params"]["path"]
    driver.window.show_page("Goals")
    driver.click_button("Run")
    driver.wait_for_text("A goal's request got no answer")
    assert not output_path.exists()
    monkeypatch.delenv("HITL_TIMEOUT_SEC")
    driver.window.show_page(page_title)
    driver.find_button("Ask again")
    driver.save_screenshot(f"expired-{page_title}")
    driver.click_button("Ask again")
    driver.click_button("Approve")
    driver.wait_until(output_path.exists)


def test_request_of_another_workflow_waits_in_a_notification(tuned_driver, workspace, create_workflow):
    driver = tuned_driver
    other_workflow = create_workflow(name="Other")
    request = submit_request(workspace, "The thing.", other_workflow.id)
    driver.wait_for_text("Your approval is needed")
    assert QApplication.activeModalWidget() is None
    driver.save_screenshot("approval-notification")
    driver.click_button("Decide")
    driver.click_button("Approve")
    driver.wait_for_text("Approved\nThe thing.")
    assert workspace.approval_queue.get_request(request.id).state == "approved"
    assert "Your approval is needed" not in driver.get_visible_text()


def test_click_into_a_text_field_defers_the_dialog_and_resolution_hides_the_notification(driver, workspace):
    driver.window.show_page("History")
    driver.wait_until(driver.window.isActiveWindow)
    driver.find_button("Save").setFocus()
    driver.find_field("Find").setFocus(Qt.FocusReason.MouseFocusReason)
    assert_request_is_deferred(driver, workspace)
    workspace.approval_queue.reject_request(workspace.approval_queue.list_pending()[0].id, "Someone")
    driver.wait_until(lambda: "Your approval is needed" not in driver.get_visible_text(), timeout_seconds=3)


def test_request_resolved_by_another_process_is_replaced_by_the_next(driver, workspace):
    with Workspace() as other_workspace:
        first_request = submit_request(other_workspace, "The first thing.")
        second_request = submit_request(other_workspace, "The second thing.")
        driver.wait_for_text("The first thing.")
        other_workspace.approval_queue.reject_request(first_request.id, "Someone")
        driver.wait_for_text("The second thing.")
    driver.click_button("Decide later")
    driver.window.show_page("Approvals")
    driver.wait_until_idle()
    assert driver.get_table_rows("Answered requests")[0][1:] == ["The first thing.", "Rejected", "Someone"]
    driver.save_screenshot("approvals")
    driver.click_button("Decide")
    driver.click_button("Approve")
    driver.wait_until_idle()
    assert workspace.approval_queue.get_request(second_request.id).state == "approved"
