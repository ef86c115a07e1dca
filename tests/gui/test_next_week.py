"""Next week's sheet, from its file to the saved answers and the data update."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from tests.batch_runs import predict_texts
from tests.fake_model import TOPICS, classify_ticket, generate_tickets
from tests.gui.scenarios import write_csv
from tunewell.formats.tables.reader import read_table
from tunewell.gui.workflows.review.option_grid import OptionGrid

OUTLIER_TEXTS = ["zebras migrate in spring", "giraffes sleep standing", "otters hold hands"]
MAX_TAB_PRESS_COUNT = 40


@pytest.fixture
def sheet_path(tmp_path):
    texts = [*(example.input for example in generate_tickets(37, seed=5)), *OUTLIER_TEXTS]
    return write_csv(tmp_path / "week.csv", ["Ticket", "input"], enumerate(texts, 100))


def get_expected_label(text):
    return "Technical" if text in OUTLIER_TEXTS else classify_ticket(text)


def list_option_buttons(driver):
    return [button for button in driver.find_visible(OptionGrid)[0].findChildren(QPushButton) if button.isVisible()]


def review_with_one_key_per_row(driver):
    """Review the whole queue, and return the human labels by input."""
    human_labels = {}
    driver.wait_for_text("A spot check")
    driver.wait_until_idle()
    while "Nothing is left to review" not in driver.get_visible_text():
        text = driver.find_field("Text").toPlainText()
        assert text not in human_labels
        assert "Ticket: 1" in driver.get_visible_text()
        human_labels[text] = get_expected_label(text)
        keys = {button.accessibleName(): button.text().split()[0] for button in list_option_buttons(driver)}
        driver.press_shortcut(keys[human_labels[text]])
        driver.wait_until_idle()
    return human_labels


def press_button_by_keyboard(driver, title):
    button = driver.find_button(title)
    for _ in range(MAX_TAB_PRESS_COUNT):
        if button.hasFocus():
            break
        driver.press_shortcut("Tab")
    assert QApplication.focusWidget() is button
    driver.press_shortcut("Space")


def assert_saved_answers(path, human_labels):
    table = read_table(path)
    assert set(OUTLIER_TEXTS) <= human_labels.keys()
    assert [cells[2] for cells in table.rows] == [get_expected_label(cells[1]) for cells in table.rows]
    assert {cells[1] for cells in table.rows if cells[4] == "reviewed"} == human_labels.keys()


def test_sheet_is_answered_reviewed_and_saved_in_four_clicks(tuned_driver, sheet_path, tmp_path):
    """The fourth click is Save in the stubbed file dialog."""
    driver = tuned_driver
    driver.drop_file(driver.find_button("More"), sheet_path)
    driver.click_button("Answer it")
    driver.wait_for_text("40 of 40 rows answered.")
    review_title = next(line for line in driver.get_visible_text().splitlines() if line.startswith("Review "))
    driver.click_button(review_title)
    human_labels = review_with_one_key_per_row(driver)
    driver.stub_file_dialog(tmp_path / "out.xlsx")
    driver.click_button("Save the answers")
    driver.wait_until_idle()
    assert_saved_answers(tmp_path / "out.xlsx", human_labels)


def test_sheet_is_answered_reviewed_saved_and_learned_by_keyboard(
    tuned_workflow, workspace, open_window, sheet_path, tmp_path
):
    driver = open_window(workspace, "Results")
    driver.stub_file_dialog(sheet_path)
    press_button_by_keyboard(driver, "Answer a sheet")
    press_button_by_keyboard(driver, "Answer it")
    driver.wait_for_text("40 of 40 rows answered.")
    queue_count = workspace.review_service.count_review_queue(workspace.results.list_runs("Tickets")[0])
    press_button_by_keyboard(driver, f"Review {queue_count} rows")
    human_labels = review_with_one_key_per_row(driver)
    assert len(human_labels) == queue_count
    driver.stub_file_dialog(tmp_path / "out.csv")
    press_button_by_keyboard(driver, "Save the answers")
    driver.wait_until_idle()
    assert_saved_answers(tmp_path / "out.csv", human_labels)

    press_button_by_keyboard(driver, f"Learn from {queue_count} reviewed rows")
    press_button_by_keyboard(driver, "Approve")
    driver.wait_until(lambda: workspace.workflow_service.get_workflow("Tickets").active_version == 2)
    assert workspace.learning.get_pending_changes("Tickets").is_empty


def test_spot_check_offers_twelve_labels_in_a_fixed_order_and_back_changes_its_label(
    create_workflow, workspace, job, open_window
):
    topics = {f"Team {letter}": TOPICS["Billing"] for letter in "ABCDEFGHIJKL"}
    create_workflow(examples=generate_tickets(60, topics=topics))
    run = predict_texts(workspace, job, OUTLIER_TEXTS[:1])
    driver = open_window(workspace, "Review")
    driver.wait_for_text("A spot check")
    assert [button.accessibleName() for button in list_option_buttons(driver)] == list(topics)
    assert "Similar examples" not in driver.get_visible_text()
    driver.press_shortcut("F3")
    driver.wait_for_text("Nothing is left to review")
    assert workspace.batch_repository.list_rows(run)[0].human_label == "Team L"
    driver.press_shortcut("PgUp")
    driver.wait_for_text("You said: Team L")
    driver.set_text("Your answer", "team b")
    driver.press_key("Your answer", Qt.Key.Key_Return)
    assert workspace.batch_repository.list_rows(run)[0].human_label == "Team B"
