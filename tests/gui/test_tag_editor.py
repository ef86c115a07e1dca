"""Tags in the window: creation from a sheet, the review editor, and the labeling page."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget

from tests.gui.scenarios import open_creation_page, write_csv
from tunewell.gui.workflows.editor_registry import create_answer_editor
from tunewell.tasks.multi_label import MultiLabelClassification

KNOWN_TAGS = [f"tag_{letter}" for letter in "abcdefghijkl"]


@pytest.fixture
def editor(qtbot):
    editor = create_answer_editor(MultiLabelClassification())
    qtbot.addWidget(editor)
    editor.set_known_answers(KNOWN_TAGS)
    editor.show()
    editor.reset_answer("tag_k; tag_l")
    return editor


def test_digits_toggle_the_prediction_and_then_the_suggestions(editor, qtbot):
    editor.set_suggestions(["tag_k; tag_l", "tag_l", "tag_j"])
    qtbot.keyClicks(editor.findChild(QLineEdit), "13")
    editor.set_suggestions(["tag_i"])
    qtbot.keyClicks(editor.findChild(QLineEdit), "4")
    with qtbot.waitSignal(editor.submitted):
        qtbot.keyClick(editor.findChild(QLineEdit), Qt.Key.Key_Return)
    assert editor.read_answer() == "tag_a; tag_j; tag_l"


def test_click_toggles_a_tag_and_an_empty_selection_is_an_answer(editor, qtbot):
    tag_list = editor.findChild(QListWidget)
    for index in (0, 1):
        position = tag_list.visualItemRect(tag_list.item(index)).center()
        qtbot.mouseClick(tag_list.viewport(), Qt.MouseButton.LeftButton, pos=position)
    assert editor.read_answer() == "none"


def test_search_toggles_the_best_match_and_a_new_tag_needs_confirmation(editor, qtbot):
    search_edit = editor.findChild(QLineEdit)
    with qtbot.assertNotEmitted(editor.submitted):
        qtbot.keyClicks(search_edit, "tag c")
        qtbot.keyClick(search_edit, Qt.Key.Key_Return)
        qtbot.keyClicks(search_edit, "Legal 2")
        with qtbot.waitSignal(editor.confirmation_needed):
            assert editor.read_answer() is None
        qtbot.keyClick(search_edit, Qt.Key.Key_Return)
    assert editor.read_answer() == "Legal 2; tag_c; tag_k; tag_l"


def test_rows_are_tagged_on_the_labeling_page(driver, workspace, tmp_path):
    open_creation_page(driver, write_csv(tmp_path / "notes.csv", ["Note"], [(f"Note {index}",) for index in range(9)]))
    driver.click_button("Change: What does a right answer look like?")
    driver.click_button("Tags")
    driver.click_button("Confirm and label rows")
    driver.wait_until_idle()
    driver.set_text("Find or add a tag", "Staff; Noise")
    driver.click_button("Save  (Enter)")
    driver.wait_for_text("1 labelled, 8 not labelled")
    driver.wait_for_text("No tags ticked")
    driver.press_key("Find or add a tag", Qt.Key.Key_2)
    driver.save_screenshot("labeling-tags")
    driver.press_key("Find or add a tag", Qt.Key.Key_Return)
    driver.wait_for_text("2 labelled, 7 not labelled")
    rows = workspace.label_repository.list_labeled_rows(workspace.workflow_service.get_workflow("notes").id)
    assert [row.human_label for row in rows] == ["Noise; Staff", "Staff"]
