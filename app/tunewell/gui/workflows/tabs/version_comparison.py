"""The full difference between any two versions."""

from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_caption, create_text_edit
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_row
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.gui.workflows.versions.entries import describe_differences, format_version_title
from tunewell.versioning.definition import WorkflowRecord


class VersionComparisonTab(WorkflowTab):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._old_selector = ValueComboBox(translate_text("From"), on_select=self.refresh_view)
        self._new_selector = ValueComboBox(translate_text("To"), on_select=self.refresh_view)
        self._diff_view = create_text_edit(translate_text("What differs"), line_count=None, read_only=True)
        selectors = create_row(
            create_caption(translate_text("From")),
            self._old_selector,
            create_caption(translate_text("To")),
            self._new_selector,
            STRETCH,
        )
        self.setLayout(create_column(selectors, self._diff_view))

    def show_record(self, record: WorkflowRecord) -> None:
        version_service = self.workspace.version_service
        versions = {version.number: version for version in reversed(version_service.list_versions(record))}
        if record.active_version is None:
            return
        if len(versions) != self._new_selector.count():
            options = [(number, format_version_title(number)) for number in versions]
            self._old_selector.set_options(options, versions[record.active_version].replaced_version or 0)
            self._new_selector.set_options(options, record.active_version)
        old = versions[self._old_selector.currentData()]
        new = versions[self._new_selector.currentData()]
        lines = describe_differences(version_service, record, old, new) or [translate_text("Nothing differs.")]
        lines += ["", new.config.format_detailed_summary()]
        if new.config.code and new.config.code != old.config.code:
            lines += ["", new.config.code]
        self._diff_view.setPlainText("\n".join(lines))
