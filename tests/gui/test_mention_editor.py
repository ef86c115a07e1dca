"""The editor of entity mentions."""

import pytest
from PySide6.QtWidgets import QLineEdit, QPushButton

from tunewell.gui.widgets.span_view import SpanView
from tunewell.gui.workflows.editor_registry import create_answer_editor
from tunewell.tasks.entity_extraction import EntityExtraction

TASK_TYPE = EntityExtraction(labels=("person", "place"))
TEXT = "😀 Ada saw York, and York saw Bo"
PREDICTION = TASK_TYPE.encode_spans(TEXT, [(2, 5, "person"), (10, 14, "person")])


@pytest.fixture
def editor(qtbot):
    editor = create_answer_editor(TASK_TYPE)
    qtbot.addWidget(editor)
    editor.set_input(TEXT)
    editor.reset_answer(PREDICTION)
    return editor


def click_button(editor, title):
    next(item for item in editor.findChildren(QPushButton) if title in (item.accessibleName(), item.text())).click()


def test_unchanged_prediction_is_returned_as_it_was(editor):
    assert editor.read_answer() == PREDICTION


def test_selection_is_relabeled_with_its_other_occurrences_or_removed(editor):
    view = editor.findChild(SpanView)
    view.select_range(10, 14)
    click_button(editor, "Mark as place")
    view.span_clicked.emit(0)
    click_button(editor, "Not a name")
    assert editor.read_answer() == TASK_TYPE.encode_spans(TEXT, [(10, 14, "place"), (20, 24, "place")])


def test_typed_mention_gets_offsets_and_must_be_in_the_text(editor, qtbot):
    person_edit = next(item for item in editor.findChildren(QLineEdit) if item.accessibleName() == "person")
    person_edit.setText("Ada; Zed")
    with qtbot.waitSignal(editor.confirmation_needed):
        assert editor.read_answer() is None
    person_edit.setText("Ada; bo")
    assert editor.read_answer() == TASK_TYPE.encode_spans(TEXT, [(2, 5, "person"), (29, 31, "person")])
