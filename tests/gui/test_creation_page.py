import random

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QWidget

from tests.fake_model import generate_tickets
from tests.gui.scenarios import open_creation_page, write_csv
from tunewell.gui.workflows.creation.page import CreationPage
from tunewell.gui.workflows.welcome import WelcomeView

MAX_CLICK_COUNT = 5


class ClickCounter(QObject):
    click_count = 0

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.MouseButtonPress and isinstance(watched, QWidget):
            self.click_count += 1
        return False


def write_tickets(path, count, *extra_rows):
    rows = [(number, ticket.input, ticket.expected) for number, ticket in enumerate(generate_tickets(count))]
    return write_csv(path, ["Id", "Message", "Team"], [*rows, *extra_rows])


def create_workflow_from_page(driver, workspace, button_title="Confirm and start"):
    driver.click_button(button_title)
    driver.wait_until(lambda: not driver.find_visible(CreationPage))
    (record,) = workspace.workflow_service.list_workflows()
    return record


def test_dropped_sheet_reaches_an_approved_version_within_five_clicks(driver, workspace, tmp_path):
    counter = ClickCounter()
    QApplication.instance().installEventFilter(counter)
    try:
        driver.wait_for_text("Try a sample")
        driver.drop_file(driver.find_visible(WelcomeView)[0], write_tickets(tmp_path / "past_tickets.csv", 120))
        driver.wait_for_text("Put a new version to use: asks you first (low trust).")
        driver.click_button("Confirm and start")
        driver.click_button("Approve", timeout_seconds=60)
        driver.wait_until(lambda: workspace.workflow_service.get_workflow("Past tickets").active_version == 1)
    finally:
        QApplication.instance().removeEventFilter(counter)
    assert 0 < counter.click_count <= MAX_CLICK_COUNT
    definition = workspace.workflow_service.get_workflow("Past tickets").confirmed
    assert (definition.task.prompt, definition.input_columns) == ("Which team fits this message?", ("Message",))


def test_edited_answers_and_merged_labels_are_stored(driver, workspace, tmp_path):
    extra_rows = [(900, "No answer here", ""), (901, "Why was I invoiced again?", "Biling")]
    open_creation_page(driver, write_tickets(tmp_path / "tickets.csv", 119, *extra_rows))
    driver.wait_for_text("120 examples, 1 left out")
    driver.wait_for_text("“Biling” (1) may be another spelling of “Billing”.")
    driver.save_screenshot("creation")
    driver.click_button("Change: What is the task?")
    driver.set_text("Task", "Name the desk.")
    driver.click_button("Change: What may it do?")
    driver.click_button("Ask several times")
    driver.click_button("Change: Which checks must always run?")
    driver.trigger_menu_entry("Add a check", "Never mention")
    driver.click_button("Merge")
    driver.click_button("Confirm and start")
    driver.wait_for_text("“words” is missing")
    driver.set_text("Words", "sorry, unsure")
    driver.wait_for_text("It learns from 80 examples, and is tested on 40 others")
    driver.set_text("Name", "Desks")
    driver.set_text("Your name", "Lead")

    record = create_workflow_from_page(driver, workspace)
    task = record.confirmed.task
    assert (record.name, record.confirmed_by, task.prompt) == ("Desks", "Lead", "Name the desk.")
    assert [check.name for check in task.checks] == ["listed", "avoids"]
    assert task.checks[1].words == ("sorry", "unsure")
    assert ("sample-and-vote" in task.optional_steps, "retry" in task.optional_steps) == (False, True)
    assert "Biling" not in task.task_type.get_labels(workspace.example_service.get_train_set(record).examples)


def test_pasted_cells_are_confirmed_with_the_keyboard(driver, workspace):
    rows = [f"{ticket.input}\t{ticket.expected}" for ticket in generate_tickets(24)]
    QApplication.clipboard().setText("\n".join(["Message\tTeam", *rows]))
    driver.click_button("Paste cells")
    driver.wait_for_text("it needs 30 more examples")
    focused_titles = []
    for _ in range(20):
        driver.press_shortcut("Tab")
        focused_titles.append(QApplication.focusWidget().accessibleName())
        if QApplication.focusWidget() is driver.find_button("Confirm and start"):
            break
    assert focused_titles.index("Change: What is the task?") < focused_titles.index("Your name")
    driver.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Space)
    driver.wait_until(lambda: workspace.workflow_service.find_workflow("Message to team"))


def test_unreadable_file_is_reported_and_another_can_be_chosen(driver, tmp_path):
    open_creation_page(driver, tmp_path / "missing.csv")
    driver.wait_for_text("There is no file")
    open_creation_page(driver, write_tickets(tmp_path / "tickets.csv", 9))
    driver.wait_for_text("tickets.csv: 9 examples")
    assert "There is no file" not in driver.get_visible_text()


def test_no_answers_choice_starts_labeling_without_downloading_a_chat_model(driver, workspace, tmp_path):
    open_creation_page(driver, write_tickets(tmp_path / "tickets.csv", 60))
    driver.click_button("I have no answers yet")
    driver.wait_for_text("You will label some rows first.")
    driver.click_button("Change: Which model, and how much time?")
    driver.select_option("Model", "SmolLM2 1.7B")
    driver.wait_for_text("when it is first needed")
    record = create_workflow_from_page(driver, workspace, "Confirm and label rows")
    driver.wait_until_idle()
    assert (record.confirmed.train.count, record.confirmed.task.models) == (0, ("smollm2-1.7b",))
    assert workspace.labeling.get_progress(record.id).unlabeled_count == 60
    assert not workspace.model_manager.get_model("smollm2-1.7b").is_installed


def test_undetected_task_type_must_be_selected_by_the_user(driver, workspace, tmp_path):
    rng = random.Random(0)
    words = ["billing", "delivery", "refund", "urgent", "account", "faulty", "please", "thanks"]
    rows = [(ticket.input, " ".join(rng.choices(words, k=12))) for ticket in generate_tickets(40)]
    open_creation_page(driver, write_csv(tmp_path / "replies.csv", ["Message", "Answer"], rows))
    driver.wait_for_text("are free text")
    driver.click_button("Confirm and start")
    driver.wait_for_text("Pick a kind of answer")
    driver.save_screenshot("creation-unsupported-kind")
    driver.click_button("A number")
    driver.wait_for_text("None of your examples has this kind of answer.")
    driver.click_button("Exact text")
    assert create_workflow_from_page(driver, workspace).confirmed.task.task_type.name == "exact"


def test_high_stakes_prompt_shows_a_warning_that_can_be_accepted(driver, workspace, tmp_path):
    open_creation_page(driver, write_tickets(tmp_path / "tickets.csv", 9))
    driver.click_button("Change: What is the task?")
    driver.set_text("Task", "Should we refund this order?")
    driver.click_button("I accept this, so that each run need not ask me")
    driver.set_text("Your name", "Lead")
    assert create_workflow_from_page(driver, workspace).confirmed.risk_accepted_by == "Lead"


def test_edit_dialog_changes_the_task_type_only_if_the_examples_fit(create_workflow, workspace, open_window):
    record = create_workflow()
    driver = open_window(workspace)
    driver.trigger_menu_entry("More", "Edit")
    driver.click_button("Change: What does a right answer look like?")
    driver.click_button("A number")
    driver.wait_for_text("“A number” does not fit your examples: 135 of the 135")
    driver.click_button("Save")
    driver.wait_for_text("Pick a kind of answer that fits")
    driver.click_button("Exact text")
    driver.wait_for_text("All 135 examples fit this kind.")
    driver.save_screenshot("edit-kind")
    driver.click_button("Save")
    driver.click_button("Change it")
    driver.wait_until_idle()
    assert workspace.workflow_service.get_workflow(record.id).confirmed.task.task_type.name == "exact"


def test_edit_dialog_saves_a_new_prompt_and_asks_for_confirmation(create_workflow, workspace, open_window):
    record = create_workflow()
    driver = open_window(workspace)
    driver.trigger_menu_entry("More", "Edit")
    driver.click_button("Change: What is the task?")
    driver.set_text("Task", "Name the desk.")
    driver.click_button("Save")
    driver.click_button("Confirm")
    expected_task = record.confirmed.task.copy_with(prompt="Name the desk.")
    assert workspace.workflow_service.get_workflow(record.id).confirmed.task == expected_task
