import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from tests.batch_runs import predict_texts
from tests.fake_model import TOPICS, classify_ticket, generate_tickets
from tests.gui.scenarios import predict_pasted_rows
from tunewell.datasets.example import Example
from tunewell.formats.tables.reader import read_table
from tunewell.gui.workflows.review.option_grid import OptionGrid
from tunewell.tasks.field_extraction import FieldExtraction


def open_review(driver):
    driver.select_tab("Review")
    driver.wait_for_text("A spot check")
    driver.wait_until_idle()


@pytest.fixture
def urgency_run(workspace, create_workflow, job):
    create_workflow(examples=generate_tickets(20, topics={"Not urgent": TOPICS["Billing"], "Spam": TOPICS["Delivery"]}))
    return predict_texts(workspace, job, ["the building is on fire"])


def press_answer_key(driver, key):
    """Send `key` to the answer field, or to its completion popup if that is open."""
    field = driver.find_field("Your answer")
    popup = field.completer().popup()
    driver.qtbot.keyClick(popup if popup.isVisible() else field, key)
    driver.wait_until_idle()


def review_spot_checks(driver, sample_count, get_human_label):
    driver.select_tab("Review")
    for _ in range(sample_count):
        driver.wait_for_text("A spot check")
        driver.set_text("Your answer", get_human_label(driver.find_field("Text").toPlainText()))
        driver.press_key("Your answer", Qt.Key.Key_Return)


def test_new_label_is_saved_although_a_known_label_contains_it(urgency_run, driver, workspace):
    open_review(driver)
    driver.qtbot.keyClicks(driver.find_field("Your answer"), "Urgent")
    press_answer_key(driver, Qt.Key.Key_Return)
    assert workspace.batch_repository.list_rows(urgency_run)[0].human_label is None
    driver.wait_for_text("or Down to pick Not urgent")
    driver.save_screenshot("review-new-label")
    press_answer_key(driver, Qt.Key.Key_Return)
    assert workspace.batch_repository.list_rows(urgency_run)[0].human_label == "Urgent"


def test_completion_is_saved_once_it_is_selected(urgency_run, driver, workspace):
    open_review(driver)
    driver.qtbot.keyClicks(driver.find_field("Your answer"), "urg")
    press_answer_key(driver, Qt.Key.Key_Down)
    press_answer_key(driver, Qt.Key.Key_Return)
    assert workspace.batch_repository.list_rows(urgency_run)[0].human_label == "Not urgent"


def test_skipped_spot_check_returns_to_the_queue(urgency_run, driver):
    open_review(driver)
    driver.click_button("Skip  (Page Down)")
    driver.wait_until_idle()
    assert driver.find_field("Text").toPlainText() == "the building is on fire"
    driver.wait_for_text("1 to go")


def test_keys_are_stable_and_only_a_visible_prediction_is_emphasized(tuned_workflow, workspace, job, open_window):
    predict_texts(workspace, job, ["zebras migrate in spring", "giraffes sleep standing"])
    driver = open_window(workspace)
    open_review(driver)
    buttons = driver.find_visible(OptionGrid)[0].findChildren(QPushButton)[:4]
    assert not any(button.font().bold() for button in buttons)
    driver.set_text("Your answer", "Animals")
    for _ in range(2):
        press_answer_key(driver, Qt.Key.Key_Return)
    driver.wait_for_text("Tunewell says")
    assert [button.accessibleName() for button in buttons] == ["Billing", "Delivery", "Technical", "Animals"]
    assert sum(button.font().bold() for button in buttons) == 2
    driver.save_screenshot("review-keys")
    driver.click_button("How much to check")
    driver.wait_for_text("Review more rows")
    driver.save_screenshot("review-settings")


def test_review_reason_is_hidden_for_a_spot_check(tuned_workflow, workspace, job, open_window):
    predict_texts(workspace, job, ["zebras migrate in spring", "giraffes sleep standing"])
    driver = open_window(workspace)
    open_review(driver)
    assert "It is unlike your examples." not in driver.get_visible_text()
    driver.set_text("Your answer", "Billing")
    press_answer_key(driver, Qt.Key.Key_Return)
    driver.wait_for_text("It is unlike your examples.")
    driver.save_screenshot("review-reason")


def test_record_with_only_empty_fields_is_saved(workspace, create_workflow, job, open_window):
    task_type = FieldExtraction(fields=("city", "day"))
    create_workflow(
        examples=[Example(input="Oslo on Monday", expected=task_type.join_columns(["Oslo", "Monday"]))],
        task_type=task_type,
    )
    run = predict_texts(workspace, job, ["nothing here"])
    driver = open_window(workspace)
    open_review(driver)
    driver.press_key("city", Qt.Key.Key_Return)
    assert workspace.batch_repository.list_rows(run)[0].human_label == task_type.join_columns(["", ""])


def test_keyboard_corrections_reach_the_exported_table(tuned_driver, workspace, tmp_path):
    # No row can meet this target, so all 20 need review.
    workspace.review_policy_service.set_review_target("Tickets", target=0.999)
    predict_pasted_rows(tuned_driver, generate_tickets(20, seed=5))
    tuned_driver.wait_for_text("20 of 20 rows answered")
    tuned_driver.select_tab("Review")
    tuned_driver.wait_for_text("A spot check")
    tuned_driver.press_key("Your answer", Qt.Key.Key_Return)
    tuned_driver.wait_for_text("it is empty")
    tuned_driver.set_text("Your answer", classify_ticket(tuned_driver.find_field("Text").toPlainText()).lower())
    tuned_driver.press_key("Your answer", Qt.Key.Key_Return)
    tuned_driver.wait_for_text("19 to go")
    tuned_driver.wait_until_idle()
    tuned_driver.save_screenshot("review")

    corrected_input = tuned_driver.find_field("Text").toPlainText()
    tuned_driver.press_key("Your answer", Qt.Key.Key_Return)
    tuned_driver.wait_for_text("18 to go")
    tuned_driver.press_shortcut("Ctrl+Z")
    tuned_driver.wait_for_text("19 to go")
    assert tuned_driver.find_field("Text").toPlainText() == corrected_input
    tuned_driver.set_text("Your answer", "Complaints")
    tuned_driver.press_key("Your answer", Qt.Key.Key_Return)
    tuned_driver.wait_for_text("Press Enter again")
    tuned_driver.press_key("Your answer", Qt.Key.Key_Return)
    tuned_driver.wait_for_text("18 to go")

    tuned_driver.select_tab("Results")
    tuned_driver.stub_file_dialog(tmp_path / "out.csv")
    tuned_driver.click_button("Save the answers")
    tuned_driver.wait_until_idle()
    saved_rows = {cells[0]: cells for cells in read_table(tmp_path / "out.csv").rows}
    assert (saved_rows[corrected_input][1], saved_rows[corrected_input][4]) == ("Complaints", "corrected")
    assert sum(cells[4] == "accepted" for cells in saved_rows.values()) == 1


def test_spot_checks_that_favor_the_previous_version_roll_back_with_a_notice(tuned_driver, workspace, model):
    model.script = lambda request: "Billing"
    predict_pasted_rows(tuned_driver, generate_tickets(200, seed=5, topics={"Delivery": TOPICS["Delivery"]}))
    tuned_driver.wait_for_text("200 of 200 rows answered")
    review_spot_checks(tuned_driver, 10, lambda text: "Billing")
    tuned_driver.wait_for_text("Tunewell went back to")
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 0
    tuned_driver.save_screenshot("monitor")


def test_correct_spot_checks_advance_the_tier_after_approval(tuned_driver, workspace):
    workspace.review_policy_service.set_review_target("Tickets", target=0.6)
    workspace.monitoring_service.lower_tier(workspace.workflow_service.get_workflow("Tickets").id, "Ann")
    predict_pasted_rows(tuned_driver, generate_tickets(400, seed=5))
    tuned_driver.wait_for_text("400 of 400 rows answered")
    review_spot_checks(tuned_driver, 20, classify_ticket)
    tuned_driver.click_button("How much to check")
    tuned_driver.click_button("Review fewer rows")
    assert workspace.workflow_service.get_workflow("Tickets").review_policy.tier == "check-all"
    tuned_driver.click_button("Approve")
    tuned_driver.wait_until(
        lambda: workspace.workflow_service.get_workflow("Tickets").review_policy.tier == "check-unsure"
    )
