"""The small dialogs of a workflow. Each test checks the stored result."""

from PySide6.QtWidgets import QDialog

from tests.fake_model import generate_tickets
from tests.gui.scenarios import predict_pasted_rows


def load_tickets_record(workspace):
    return workspace.workflow_service.get_workflow("Tickets")


def test_floor_is_saved_and_reset(tuned_driver, workspace):
    tuned_driver.select_tab("Review")
    tuned_driver.click_button("How much to check")
    tuned_driver.click_button("Alarm level")
    tuned_driver.find_field("Alarm level").setValue(70)
    tuned_driver.click_button("Save")
    assert load_tickets_record(workspace).review_policy.user_floor == 0.7
    tuned_driver.click_button("Alarm level")
    tuned_driver.click_button("Use the default")
    assert load_tickets_record(workspace).review_policy.user_floor is None


def test_review_budget_and_marked_labels_are_saved(tuned_driver, workspace):
    tuned_driver.select_tab("Review")
    tuned_driver.click_button("How much to check")
    tuned_driver.select_option("Aim", "I can review")
    assert load_tickets_record(workspace).review_policy.review_share == 0.2
    tuned_driver.click_button("Answers that must not be missed")
    tuned_driver.click_button("Billing")
    tuned_driver.click_button("Save")
    tuned_driver.wait_for_text("Rows that might be “Billing” go to review.")
    assert load_tickets_record(workspace).review_policy.marked_labels == ("Billing",)


def test_batch_row_is_explained_and_the_run_is_deleted(tuned_driver, workspace):
    predict_pasted_rows(tuned_driver, generate_tickets(10, seed=5))
    tuned_driver.wait_for_text("10 of 10 rows answered")
    tuned_driver.wait_until_idle()
    tuned_driver.find_field("Answers").selectRow(0)
    tuned_driver.click_button("Why?")
    tuned_driver.wait_for_text("Similar examples")
    tuned_driver.click_button("Close")
    tuned_driver.trigger_menu_entry("Other", "Delete this sheet")
    tuned_driver.click_button("Delete")
    tuned_driver.wait_for_text("Drop a sheet here")
    assert workspace.batch_repository.list_runs(load_tickets_record(workspace)) == []


def test_invalid_name_keeps_the_rename_dialog_open(create_workflow, workspace, open_window):
    record = create_workflow()
    driver = open_window(workspace)
    driver.trigger_menu_entry("More", "Rename")
    driver.set_text("Name", " ")
    driver.click_button("Rename")
    assert isinstance(driver.active_widget, QDialog)
    driver.set_text("Name", "Messages")
    driver.click_button("Rename")
    assert workspace.workflow_service.get_workflow(record.id).name == "Messages"
