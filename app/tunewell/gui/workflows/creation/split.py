"""The question about the held-out examples and the sources of the data."""

from tunewell.application.workflow_proposal import SplitPreview
from tunewell.core.formatting import format_count
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label, create_line_edit, set_optional_text
from tunewell.gui.widgets.layouts import create_column, create_form, create_frame, create_row
from tunewell.gui.workflows.forms.question import QuestionRow
from tunewell.gui.workflows.panels.table_import import TableImportPanel


class SplitRow(QuestionRow):
    def __init__(self, context: AppContext) -> None:
        super().__init__("lock", translate_text("Which examples are kept aside (held out), to test it fairly?"))
        self.source_edit = create_line_edit(translate_text("Source"))
        self.held_out_source_edit = create_line_edit(translate_text("Held-out source"))
        self.held_out_panel = TableImportPanel(context, is_compact=True)
        self._notes_label = create_label(role="small")
        self._remove_button = create_button(translate_text("Remove it"), self.held_out_panel.clear_table, "link")
        sources_form = create_form(
            (translate_text("The examples come from"), self.source_edit),
            (translate_text("The test examples come from"), self.held_out_source_edit),
        )
        hint = translate_text("To test on a separate sheet, add it here. It then learns from all of your first sheet.")
        hint_row = create_row(create_label(hint, "small"), self._remove_button)
        self.set_editor(create_frame(create_column(self._notes_label, sources_form, hint_row, self.held_out_panel)))

    def show_split(self, split: SplitPreview, table_title: str) -> None:
        held_out_table = self.held_out_panel.imported_table
        self.source_edit.setPlaceholderText(table_title)
        self.held_out_source_edit.setPlaceholderText(
            held_out_table.title if held_out_table else translate_text("The same place")
        )
        self._remove_button.setVisible(held_out_table is not None)
        set_optional_text(self._notes_label, "\n".join([*_describe_detectable_gain(split), *split.notes]))
        self.set_summary(_format_summary(split), needs_attention=bool(split.train_count and split.missing_count))


def _format_summary(split: SplitPreview) -> str:
    if not split.train_count:
        return translate_text("You will label some rows first. A random part of those is kept aside for the test.")
    template = translate_text("It learns from {train}, and is tested on {held_out:,} others that it never sees.")
    if split.missing_count:
        template = translate_text("It learns from {train}. To prove that a version is better, it needs {missing}.")
    return template.format(
        train=format_count(split.train_count, "example"),
        held_out=split.held_out_count,
        missing=format_count(split.missing_count, "more example"),
    )


def _describe_detectable_gain(split: SplitPreview) -> list[str]:
    if split.min_detectable_gain is None:
        return []
    template = translate_text("That many can usually prove a gain of {points:.0f} percentage points or more.")
    return [template.format(points=split.min_detectable_gain * 100)]
