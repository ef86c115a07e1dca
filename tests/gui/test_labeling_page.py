from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from tests.fake_model import TOPICS, classify_ticket, generate_tickets
from tunewell.formats.tables.table import Table
from tunewell.tasks.registry import TASK_TYPES


def create_unlabeled_workflow(workspace, create_workflow, texts, task_type_name):
    create_workflow(examples=(), task_type=TASK_TYPES[task_type_name].from_examples(()))
    table = Table(["text"], [[text] for text in texts], list(range(1, len(texts) + 1)))
    return workspace.labeling.add_pool("Tickets", table, None)


def list_human_labels(workspace, pool):
    return {row.input: row.human_label for row in workspace.batch_repository.list_rows(pool) if row.human_label}


def test_groups_are_named_rows_are_labeled_and_the_first_round_runs(workspace, create_workflow, open_window, job):
    texts = [ticket.input for ticket in generate_tickets(96)]
    pool = create_unlabeled_workflow(workspace, create_workflow, texts, "one-of")
    driver = open_window(workspace, tab_title="Examples")
    model = driver.find_field("Groups found").model()
    driver.wait_for_text("sorted 64 rows into groups")
    driver.wait_for_text("Rows in no group: 32.")
    driver.save_screenshot("labeling-names")
    for index in range(model.rowCount()):
        model.setData(model.index(index, 0), classify_ticket(model.index(index, 2).data()))
    driver.click_button("Use these labels")
    driver.wait_until_idle()
    assert {info.label for info in workspace.labels.list_labels("Tickets")} == set(TOPICS)

    # A row that is labeled singly leaves the rest of its group checked.
    row = workspace.labeling.discover_pool_groups("Tickets", job)[0].rows[0]
    workspace.labeling.label_rows([row], classify_ticket(row.input))
    driver.click_button("Label by group")
    for _ in range(model.rowCount()):
        driver.wait_until_idle()
        driver.save_screenshot("labeling-groups")
        driver.click_button(f"Label the ticked rows ({driver.find_field('Rows of the group').count()})")
    driver.wait_for_text("64 labelled, 32 not labelled")

    driver.click_button("Label one at a time")
    driver.wait_for_text("makes no suggestion")
    assert "↵" not in driver.get_visible_text()
    driver.save_screenshot("labeling-rows")
    first_text = driver.find_field("Row to label").toPlainText()
    driver.press_shortcut("1")
    assert first_text in list_human_labels(workspace, pool)
    driver.press_shortcut("Ctrl+Z")
    assert first_text not in list_human_labels(workspace, pool)
    assert driver.find_field("Row to label").toPlainText() == first_text
    # The keys follow the order in which the page met the labels, so they are read from its buttons.
    button_words = [button.text().split() for button in driver.find_visible(QPushButton)]
    keys = {words[1]: words[0] for words in button_words if len(words) == 2 and words[0].isdigit()}
    assert keys.keys() == TOPICS.keys()
    for _ in range(32):
        label = classify_ticket(driver.find_field("Row to label").toPlainText())
        driver.press_shortcut(keys[label])
    driver.wait_for_text("Every row is labelled")
    assert list_human_labels(workspace, pool) == {text: classify_ticket(text) for text in texts}
    driver.wait_for_text("stopped helping")
    driver.click_button("When to stop")
    driver.save_screenshot("labeling-curve")

    driver.click_button("Learn and run the first round")
    driver.wait_until(lambda: workspace.tuning.list_rounds(workspace.workflow_service.get_workflow("Tickets")))
    draft = workspace.workflow_service.get_workflow("Tickets").draft
    assert (draft.train.count, draft.held_out.count) == (64, 32)


def test_pasted_list_declares_labels_with_descriptions(workspace, create_workflow, open_window):
    create_unlabeled_workflow(workspace, create_workflow, [ticket.input for ticket in generate_tickets(12)], "one-of")
    driver = open_window(workspace, tab_title="Examples")
    driver.find_field("Groups found").setFocus()
    QApplication.clipboard().setText("Money\tInvoices and charges\r\nOther\r\n")
    driver.press_shortcut("Ctrl+V")
    driver.click_button("Use these labels")
    driver.wait_for_text("2  Other")
    descriptions = {info.label: info.description for info in workspace.labels.list_labels("Tickets")}
    assert descriptions == {"Money": "Invoices and charges", "Other": ""}


def test_span_is_labeled_by_selection_or_as_absent(workspace, create_workflow, open_window):
    texts = [f"Monday, table {number}" for number in range(9)]
    pool = create_unlabeled_workflow(workspace, create_workflow, texts, "piece")
    driver = open_window(workspace, tab_title="Examples")
    assert driver.find_field("Row to label").find("Monday")
    driver.save_screenshot("labeling-span")
    driver.press_key("Your answer", Qt.Key.Key_Return)
    driver.wait_for_text("1 labelled")
    driver.click_button("It is not there  (Ctrl+Enter)")
    assert sorted(list_human_labels(workspace, pool).values()) == ["Monday", "none"]
