"""The view that is displayed while there is no workflow."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_button, create_label
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import STRETCH, create_card, create_column, create_frame, create_row
from tunewell.gui.workflows.creation.drop_zone import create_drop_zone
from tunewell.gui.workflows.panels.table_import import TableDropTarget
from tunewell.versioning.sample_workflows import SampleWorkflow, list_sample_workflows
lazy from tunewell.application.table_preview import TableSource

_MAX_CONTENT_WIDTH = 680


class WelcomeView(TableDropTarget):
    """Calls `open_creation_page` with a sample, a file or pasted text."""

    def __init__(
        self,
        context: AppContext,
        open_creation_page: Callable[[SampleWorkflow | TableSource], object],
        import_workflow: Handler,
    ) -> None:
        super().__init__()
        self._open_creation_page = open_creation_page
        introduction = translate_text(
            "Show it rows that you have sorted or answered before. It learns the job, tells you how often it gets it "
            "right, and then does next week's sheet."
        )
        titles = create_column(
            create_label(translate_text("Welcome to Tunewell"), "title"), create_label(introduction, "muted")
        )
        footer = create_row(
            create_label(translate_text("It all runs on this computer, and your data stays here."), "small"),
            create_button(translate_text("Import a workflow…"), import_workflow, "link"),
        )
        drop_zone = create_drop_zone(self.load_source, self.browse_for_file, self.paste_clipboard)
        content = create_frame(create_column(titles, drop_zone, self._create_sample_card(), footer, spacing=Spacing.L))
        content.setMaximumWidth(_MAX_CONTENT_WIDTH)
        centered_row = create_row(STRETCH, content, STRETCH)
        centered_row.setStretchFactor(content, 100)
        self.setLayout(create_column(STRETCH, centered_row, STRETCH))

    def load_source(self, source: TableSource) -> None:
        self._open_creation_page(source)

    def _create_sample_card(self) -> QWidget:
        samples = list_sample_workflows()
        description_label = create_label(samples[0].description, "muted")
        selector = ValueComboBox(translate_text("Sample"), enumerate(sample.name for sample in samples))
        selector.currentIndexChanged.connect(lambda index: description_label.setText(samples[index].description))
        try_button = create_button(
            translate_text("Try a sample"),
            lambda: self._open_creation_page(samples[selector.currentIndex()]),
            icon="sparkles",
        )
        title = create_label(translate_text("See it work first"), "strong")
        texts = create_column(title, description_label, spacing=Spacing.XS)
        row = create_row(texts, selector, try_button)
        row.setStretchFactor(texts, 1)
        return create_card(row)
