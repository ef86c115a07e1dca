import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.batch_runs import predict_texts
from tests.fake_model import TOPICS, generate_tickets
from tests.gui.scenarios import write_csv
from tunewell.datasets.example import Example
from tunewell.gui.workflows.examples.section_stack import SectionStack

REFUND_TOPIC = {"Refunds": ["refund", "reimburse", "moneyback", "repay"]}


def load_record(workspace):
    return workspace.workflow_service.get_workflow("Tickets")


def load_train_set(workspace):
    return workspace.example_service.get_train_set(load_record(workspace))


def count_labels(workspace):
    return {info.label: info.count for info in workspace.labels.list_labels("Tickets")}


def select_label(driver, label):
    driver.wait_until_idle()
    labels = [cells[0] for cells in driver.get_table_rows("All labels")]
    driver.find_field("All labels").selectRow(labels.index(label))


def press_and_wait(driver, keys):
    driver.press_shortcut(keys)
    driver.wait_until_idle()


@pytest.fixture
def open_examples(workspace, open_window):
    def open_tab():
        driver = open_window(workspace, tab_title="Examples")
        driver.wait_for_text("Showing")
        return driver

    return open_tab


def test_examples_are_found_edited_pasted_over_and_deleted_with_undo(create_workflow, workspace, open_examples):
    original_draft = create_workflow().draft
    driver = open_examples()
    driver.save_screenshot("examples")
    table = driver.find_field("Practice examples")
    first_input = driver.get_table_rows("Practice examples")[0][0]
    driver.press_shortcut("Ctrl+F")
    driver.qtbot.keyClicks(QApplication.focusWidget(), "delivery")
    driver.wait_for_text("Showing 30 of 90")
    table.selectAll()
    driver.click_button("Edit")
    driver.find_field("Label").setEditText("technical")
    driver.click_button("Save")
    driver.wait_for_text("Showing 0 of 90")
    assert count_labels(workspace) == {"Technical": 60, "Billing": 30}

    driver.set_text("Find in the examples", "")
    table.selectRow(0)
    table.setFocus()
    QApplication.clipboard().setText("Refunds\r\n")
    press_and_wait(driver, "Ctrl+V")
    assert driver.get_table_rows("Practice examples")[0] == [first_input, "Refunds"]
    driver.click_button("Delete")
    driver.click_button("Delete")
    driver.wait_for_text("Showing 89 of 89")
    QApplication.clipboard().setText("Message\tTeam\nwhere is my parcel\tDelivery\nwrong invoice again\tBilling")
    driver.press_shortcut("Ctrl+V")
    driver.wait_for_text("pasted rows")
    driver.click_button("Add")
    driver.wait_for_text("Showing 91 of 91")

    for _ in range(4):
        driver.trigger_menu_bar_entry("Edit", "Undo")
    driver.wait_until_idle()
    assert load_record(workspace).draft.train.digest == original_draft.train.digest
    driver.trigger_menu_bar_entry("Edit", "Redo")
    driver.wait_until_idle()
    assert count_labels(workspace) == {"Technical": 60, "Billing": 30}


def test_labels_are_added_renamed_merged_split_and_retired_with_undo(create_workflow, workspace, open_examples):
    create_workflow()
    driver = open_examples()
    driver.click_button("Labels")
    driver.wait_until(lambda: driver.get_table_rows("All labels")[0][1:4] == ["30", "100%", "100%"])
    driver.save_screenshot("examples-labels")
    driver.click_button("Add a label")
    driver.set_text("Name", "billing")
    driver.click_button("Save")
    driver.wait_for_text("already a label called “Billing”")
    driver.set_text("Name", "Refunds")
    driver.click_button("Save")
    select_label(driver, "Billing")
    driver.click_button("Rename or describe")
    driver.set_text("Name", "Payments")
    driver.set_text("Description", "Invoices and charges")
    driver.click_button("Save")
    select_label(driver, "Delivery")
    driver.click_button("Merge")
    driver.select_option("Merge into", "Technical")
    driver.click_button("Merge")
    select_label(driver, "Payments")
    label_counts = [cells[:2] for cells in driver.get_table_rows("All labels")]
    assert label_counts == [["Technical", "60"], ["Payments", "30"], ["Refunds", "0"]]
    assert ["Payments", "Invoices and charges"] in [cells[::4] for cells in driver.get_table_rows("All labels")]
    driver.click_button("Retire")
    driver.click_button("Retire")
    driver.wait_until_idle()
    assert count_labels(workspace) == {"Technical": 60, "Refunds": 0}
    for _ in range(5):
        driver.trigger_menu_bar_entry("Edit", "Undo")
    driver.wait_until_idle()
    assert count_labels(workspace) == {"Billing": 30, "Delivery": 30, "Technical": 30}

    select_label(driver, "Delivery")
    driver.click_button("Split")
    driver.click_button("Show the groups")
    driver.set_text("Name of group 1", "Late")
    driver.set_text("Name of group 2", "Lost")
    driver.save_screenshot("examples-split")
    driver.click_button("Split")
    driver.wait_until_idle()
    counts = count_labels(workspace)
    assert "Delivery" not in counts
    assert counts["Late"] + counts["Lost"] == 45


def test_wrong_labels_are_opened_from_the_matrix_and_fixed_with_one_key(create_workflow, workspace, open_examples):
    examples = generate_tickets(90)
    examples[0] = examples[0].copy_with(expected="Delivery")
    examples[3] = examples[3].copy_with(expected="Delivery")
    create_workflow(examples=examples, held_out=generate_tickets(45, seed=1))
    driver = open_examples()
    driver.click_button("Mix-ups")
    assert driver.get_table_rows("Commonest mix-ups") == [["Delivery", "Billing", "2 of its 32"]]
    driver.save_screenshot("examples-confusion")
    matrix = driver.find_field("Every label against every other")
    cell_center = matrix.visualRect(matrix.model().index(0, 1)).center()
    driver.qtbot.mouseClick(matrix.viewport(), Qt.MouseButton.LeftButton, pos=cell_center)
    assert [cells[0] for cells in driver.get_table_rows("Practice examples")] == [examples[0].input, examples[3].input]

    driver.click_button("Likely wrong")
    driver.click_button("Also show slight doubts (2)")
    fixed_input, kept_input = (cells[0] for cells in driver.get_table_rows("Likely wrong labels"))
    driver.save_screenshot("examples-suspects")
    driver.press_shortcut("1")
    press_and_wait(driver, "2")
    assert [cells[3] for cells in driver.get_table_rows("Likely wrong labels")] == ["✓ Changed", "✓ Kept"]
    assert Example(input=fixed_input, expected="Billing") in load_train_set(workspace).examples
    assert Example(input=kept_input, expected="Delivery") in load_train_set(workspace).examples
    assert load_record(workspace).verified_hashes
    press_and_wait(driver, "Ctrl+Z")
    assert not load_record(workspace).verified_hashes


def test_suspect_of_a_rare_label_is_listed_only_on_request(create_workflow, open_examples):
    examples = generate_tickets(90)
    examples[:2] = [example.copy_with(expected="Rare") for example in examples[:2]]
    create_workflow(examples=examples, held_out=[])
    driver = open_examples()
    driver.click_button("Likely wrong")
    driver.wait_for_text("No label is clearly wrong")
    driver.click_button("Also show slight doubts (2)")
    assert [cells[1] for cells in driver.get_table_rows("Likely wrong labels")] == ["Rare", "Rare"]
    driver.save_screenshot("examples-weak-suspects")


def test_new_topic_is_named_and_learned(tuned_workflow, workspace, job, open_examples):
    tickets = generate_tickets(30, seed=5) + generate_tickets(25, seed=6, topics=REFUND_TOPIC)
    predict_texts(workspace, job, [ticket.input for ticket in tickets])
    driver = open_examples()
    driver.click_button("New topics")
    driver.find_field("Rows of the group").item(0).setCheckState(Qt.CheckState.Unchecked)
    checked_count = driver.find_field("Rows of the group").count() - 1
    driver.find_field("Label for these rows").setEditText("Refunds")
    driver.save_screenshot("examples-topics")
    driver.click_button(f"Label the ticked rows ({checked_count})")
    driver.click_button(f"Learn from {checked_count} reviewed rows")
    driver.wait_for_text("New: “Refunds”")
    driver.click_button("Approve")
    driver.wait_for_text("Version 2 is now in use")
    assert count_labels(workspace)["Refunds"] == checked_count


def test_harmful_sheet_shows_its_culprits_to_fix_or_leave_out(tuned_workflow, workspace, open_examples, tmp_path):
    labels = list(TOPICS)
    tickets = generate_tickets(40, seed=8)
    rows = [
        (ticket.input, labels[(index + 1) % 3] if index < 20 else ticket.expected)
        for index, ticket in enumerate(tickets)
    ]
    driver = open_examples()
    driver.stub_file_dialog(write_csv(tmp_path / "more.csv", ["input", "answer"], rows))
    driver.click_button("Learn from a sheet")
    driver.wait_for_text("could make it worse")
    culprit_inputs = [cells[0] for cells in driver.get_table_rows("Likely culprits")]
    driver.find_field("Likely culprits").selectRow(0)
    driver.click_button("Use the likely label")
    driver.save_screenshot("harmful-update")
    driver.click_button("Check again with these choices")
    driver.click_button("Approve")
    driver.wait_for_text("Version 2 is now in use")
    learned_examples = set(load_train_set(workspace).examples) - set(generate_tickets(90))
    assert learned_examples <= set(tickets)
    assert {example.input for example in learned_examples} & set(culprit_inputs) == {culprit_inputs[0]}


def test_held_out_examples_and_reference_notes_are_managed(create_workflow, workspace, open_examples, tmp_path):
    create_workflow()
    driver = open_examples()
    rows = [(example.input, example.expected) for example in generate_tickets(12, seed=4)]
    driver.trigger_menu_entry("Add", "A sheet of held-out examples")
    driver.stub_file_dialog(write_csv(tmp_path / "more.csv", ["input", "answer"], rows))
    driver.click_button("Choose a file")
    driver.wait_for_text("more.csv")
    with workspace.workflow_repository.locks.lock_workflow(load_record(workspace), "tune"):
        driver.click_button("Add")
        driver.wait_for_text("is being tuned now")
    driver.click_button("Add")
    driver.click_button("57 more held out for testing")
    driver.click_button("Open it, and move it to practice")
    driver.wait_for_text("Showing 1 of 91")
    assert load_record(workspace).draft.held_out.count == 56

    notes_path = tmp_path / "notes.txt"
    notes_path.write_text("Chargebacks go to Billing.")
    driver.stub_file_dialog(notes_path)
    driver.trigger_menu_entry("Add", "Reference notes")
    driver.click_button("Use it")
    driver.wait_for_text("Passages of reference notes: 1.")
    driver.trigger_menu_entry("Add", "Remove the reference notes")
    driver.wait_until_idle()
    assert load_train_set(workspace).notes == ()


def test_task_type_without_labels_has_only_the_table(create_workflow, workspace, open_examples):
    create_workflow(examples=[Example(input=f"{n} times 7", expected=str(7 * n)) for n in range(20)])
    driver = open_examples()
    assert "Mix-ups" not in driver.get_visible_text()
    driver.trigger_menu_entry("Add", "One example")
    driver.set_text("Text", "a hundred times 7")
    driver.set_text("Answer", "many")
    driver.click_button("Save")
    assert driver.active_widget is not driver.window
    driver.set_text("Answer", "700")
    driver.click_button("Save")
    driver.wait_until_idle()
    assert Example(input="a hundred times 7", expected="700") in load_train_set(workspace).examples


def test_every_section_button_fits_a_small_window(create_workflow, open_examples):
    create_workflow()
    driver = open_examples()
    driver.wait_until_idle()
    (sections,) = driver.find_visible(SectionStack)
    sections.set_available("labeling", True)
    for name, count in {"labels": 77, "suspects": 25, "topics": 4}.items():
        sections.set_count(name, count)
    driver.find_button("Label rows")
    assert driver.window.minimumSizeHint().width() <= 1024
