"""The JSON of the goal that is being edited, with its undo history."""

import copy
import json
import time

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from tunewell.core.errors import InvalidInputError
from tunewell.core.validation import validate_input
from tunewell.goals.definition import Goal
from tunewell.gui.text import translate_text
from tunewell.gui.undo import AppliedEditCommand
from tunewell.gui.widgets.model_form import JsonObject

_MERGE_INTERVAL_SECONDS = 2


class GoalDocument(QObject):
    """Widgets edit `json` in place, and then call `commit_value` or `commit_structure`."""

    changed = Signal()
    structure_changed = Signal()
    """Items of `json` were added, removed, moved or replaced, so the widgets that hold them must be rebuilt."""

    def __init__(self, parent: QObject, goal: Goal | None, undo_stack: QUndoStack) -> None:
        super().__init__(parent)
        self.json = dump_goal(goal)
        self._undo_stack = undo_stack
        self._original_goal = goal
        self._original_json = copy.deepcopy(self.json)
        self._snapshot = json.dumps(self.json)
        self._saved_snapshot = self._snapshot
        self._open_edit: _SnapshotEdit | None = None

    @property
    def is_modified(self) -> bool:
        return self._snapshot != self._saved_snapshot

    def mark_saved(self) -> None:
        self._saved_snapshot = self._snapshot

    def read_goal(self) -> Goal:
        """Return the goal as edited, which is the original if nothing differs. Raise if it is invalid."""
        if self._original_goal and self.json == self._original_json:
            return self._original_goal
        if not self.json["goal"].strip():
            raise InvalidInputError("The text of the goal is empty.", code="goal_text_not_entered")
        return validate_input(Goal, self.json, "The goal")

    def commit_value(self) -> None:
        """Record an edit of one field. Keystrokes in quick succession in one widget are undone together."""
        edit = self._open_edit
        stack = self._undo_stack
        if edit and edit.is_continued() and stack.index() and stack.command(stack.index() - 1) is edit.command:
            self._snapshot = json.dumps(self.json)
            edit.extend_edit(self._snapshot)
        else:
            self._open_edit = self._push_edit(translate_text("Edit the goal"))
        self.changed.emit()

    def commit_structure(self, description: str) -> None:
        self._push_edit(description)
        self._open_edit = None
        self.structure_changed.emit()
        self.changed.emit()

    def restore_snapshot(self, snapshot: str) -> None:
        self.json = json.loads(snapshot)
        self._snapshot = snapshot
        self._open_edit = None
        self.structure_changed.emit()
        self.changed.emit()

    def _push_edit(self, description: str) -> _SnapshotEdit | None:
        old_snapshot, self._snapshot = self._snapshot, json.dumps(self.json)
        if self._snapshot == old_snapshot:
            return None
        edit = _SnapshotEdit(self, description, old_snapshot, self._snapshot)
        self._undo_stack.push(edit.command)
        return edit


class _SnapshotEdit:
    """One undoable edit. Its command removes itself from the stack once the document has been deleted."""

    def __init__(self, document: GoalDocument, description: str, old_snapshot: str, new_snapshot: str) -> None:
        self._document = document
        self._focus_widget = QApplication.focusWidget()
        self.command: QUndoCommand = AppliedEditCommand(
            description,
            lambda: self._restore_snapshot(old_snapshot),
            lambda: self._restore_snapshot(self._new_snapshot),
        )
        self.extend_edit(new_snapshot)

    def is_continued(self) -> bool:
        is_recent = time.monotonic() - self._edited_at < _MERGE_INTERVAL_SECONDS
        return is_recent and self._focus_widget is not None and QApplication.focusWidget() is self._focus_widget

    def extend_edit(self, new_snapshot: str) -> None:
        self._new_snapshot = new_snapshot
        self._edited_at = time.monotonic()

    def _restore_snapshot(self, snapshot: str) -> bool:
        if not isValid(self._document):
            return False
        self._document.restore_snapshot(snapshot)
        return True


def dump_goal(goal: Goal | None) -> JsonObject:
    """Return the JSON of `goal` with an id for every step, or that of an empty goal."""
    if goal is None:
        return Goal(goal="-").model_dump(mode="json") | {"goal": ""}  # The model rejects an empty text.
    return goal.assign_step_ids().model_dump(mode="json")
