"""The answer editor of each output shape."""

from tunewell.gui.workflows.answer_editors import AnswerEditor, SingleValueEditor
from tunewell.gui.workflows.entry_editor import EntryEditor
from tunewell.gui.workflows.mention_editor import MentionEditor
from tunewell.gui.workflows.record_editor import RecordEditor
from tunewell.gui.workflows.tag_editor import TagEditor
from tunewell.tasks.base import OutputShape, TaskType

_EDITORS_BY_OUTPUT_SHAPE: dict[OutputShape, type[AnswerEditor]] = {
    OutputShape.LABEL_SET: TagEditor,
    OutputShape.MENTIONS: MentionEditor,
    OutputShape.RECORD: RecordEditor,
    OutputShape.ENTRY: EntryEditor,
}


def create_answer_editor(task_type: TaskType) -> AnswerEditor:
    """Create the editor for the output shape of `task_type`. Any shape without its own is edited as one value."""
    editor_class = _EDITORS_BY_OUTPUT_SHAPE.get(task_type.output_shape, SingleValueEditor)
    return editor_class(task_type)
