"""The page that creates a workflow from a table, with every question answered in advance."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from tunewell.application.table_preview import TableSource
from tunewell.application.workflow_proposal import (
    WorkflowData,
    WorkflowProposal,
    propose_workflow,
    suggest_workflow_name,
)
from tunewell.core.errors import InvalidInputError, TunewellError
from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.model_downloads import format_pending_download
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_caption,
    create_label,
    create_line_edit,
    set_optional_text,
)
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_column,
    create_page_header,
    create_row,
    create_scroll_area,
    create_stack,
)
from tunewell.gui.workflows.commands import start_round
from tunewell.gui.workflows.creation.catalog_panel import CatalogPanel
from tunewell.gui.workflows.creation.drop_zone import create_drop_zone
from tunewell.gui.workflows.creation.labels import LabelsPanel
from tunewell.gui.workflows.creation.split import SplitRow
from tunewell.gui.workflows.forms.definition import DefinitionForm
from tunewell.gui.workflows.forms.question import update_tab_order
from tunewell.gui.workflows.panels.table_import import TableDropTarget, TableImportPanel
from tunewell.safety.risk_keywords import describe_high_stakes
from tunewell.tasks.registry import get_task_type_classes
from tunewell.versioning.definition import WorkflowBudget, WorkflowRecord
from tunewell.versioning.sample_workflows import SAMPLE_SOURCE, SampleWorkflow

_PROPOSAL_QUERY_NAME = "proposal"


class CreationPage(TableDropTarget):
    """`finished` carries the id of the new workflow, or "" if the user cancelled."""

    finished = Signal(str)

    def __init__(self, context: AppContext, initial_data: SampleWorkflow | TableSource | None, parent: QWidget) -> None:
        super().__init__()
        self.setParent(parent)  # Setting it later would restyle every descendant.
        self._context = context
        self._sample = initial_data if isinstance(initial_data, SampleWorkflow) else None
        self._form: DefinitionForm | None = None
        self._proposal: WorkflowProposal | None = None
        self._selected_task_type_name: str | None = None
        self._suggested_name = ""
        self._suggests_catalog = True
        self.setProperty("is_form_in_progress", True)
        self._build_layout()
        self._table_panel.table_changed.connect(self._handle_table_change)
        self._table_panel.import_failed.connect(self._handle_import_failure)
        self._labels_panel.merges_changed.connect(self._update_proposal)
        self._split_row.held_out_panel.table_changed.connect(self._update_proposal)
        self._catalog_panel.path_changed.connect(self._handle_catalog_change)
        if self._sample and self._sample.catalog_path:
            self._catalog_panel.set_path(self._sample.catalog_path)
        if initial_data is not None:
            source = initial_data.examples_path if isinstance(initial_data, SampleWorkflow) else initial_data
            self._stack.setCurrentWidget(self._scroll_area)
            # Reading `source` at once would compete for the GIL with showing the page.
            QTimer.singleShot(0, self, lambda: self.load_source(source))

    def load_file(self, path: Path) -> None:
        self.load_source(path)

    def load_source(self, source: TableSource) -> None:
        self._stack.setCurrentWidget(self._scroll_area)
        self._table_panel.load_source(source)

    def _build_layout(self) -> None:
        self._name_edit = create_line_edit(translate_text("Name"), placeholder=translate_text("Support tickets"))
        self._table_panel = TableImportPanel(self._context, allows_unlabeled=True, is_compact=True)
        self._catalog_panel = CatalogPanel()
        self._catalog_panel.hide()
        self._labels_panel = LabelsPanel()
        self._labels_panel.hide()
        self._split_row = SplitRow(self._context)
        self._split_row.setParent(self)  # It joins the form once there is a proposal.
        self._split_row.hide()
        self._content_layout = create_column(self._table_panel, self._catalog_panel, self._labels_panel, STRETCH)
        self._scroll_area = create_scroll_area(self._content_layout)
        self._drop_zone = create_drop_zone(self.load_source, self.browse_for_file, self.paste_clipboard)
        self._stack = create_stack(self._drop_zone, self._scroll_area)

        self._error_label = create_label(role="error")
        self._error_label.hide()
        self._actor_edit = create_line_edit(translate_text("Your name"), self._context.actor)
        self._download_label = create_label(role="small")
        self._create_button = create_button(
            translate_text("Confirm and start"), self._create_workflow, "primary", icon="play"
        )
        self._create_button.setEnabled(False)
        self._cancel_button = create_button(translate_text("Cancel"), lambda: self.finished.emit(""), "flat")
        footer = create_row(
            create_caption(translate_text("Confirmed by")),
            self._actor_edit,
            self._download_label,
            self._cancel_button,
            self._create_button,
        )
        header = create_page_header(
            translate_text("New workflow"), create_caption(translate_text("Name")), self._name_edit
        )
        header.setStretchFactor(self._name_edit, 1)
        layout = create_column(header, self._stack, self._error_label, footer, spacing=Spacing.M)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        self.setFocusProxy(self._name_edit)
        update_tab_order(self)

    def _handle_import_failure(self, message: str) -> None:
        if self._table_panel.imported_table is None:
            self._stack.setCurrentWidget(self._drop_zone)
            set_optional_text(self._error_label, message)

    def _handle_table_change(self) -> None:
        table = self._table_panel.imported_table
        assert table
        if self._sample and table.path != self._sample.examples_path:
            self._sample = None
            self._catalog_panel.set_path(None)
            self._split_row.source_edit.clear()
        if self._name_edit.text() in ("", self._suggested_name):
            base_name = self._sample.name if self._sample else suggest_workflow_name(table)
            self._suggested_name = self._context.workspace.workflow_repository.generate_unique_name(base_name)
            self._name_edit.setText(self._suggested_name)
        self._selected_task_type_name = None
        self._labels_panel.accepted_merges = ()
        self._update_proposal()

    def _handle_catalog_change(self) -> None:
        has_catalog = self._catalog_panel.path is not None
        self._suggests_catalog = False
        self._selected_task_type_name = None
        self._catalog_panel.show()
        self._create_button.setEnabled(False)
        for panel in (self._table_panel, self._split_row.held_out_panel):
            panel.set_allows_empty_answers(has_catalog)
        if self._catalog_panel.path is not None:
            self._table_panel.select_catalog_answers(self._catalog_panel.path)
        elif self._table_panel.imported_table and not self._table_panel.is_loading:
            self._update_proposal()

    def _select_task_type(self, task_type_name: str) -> None:
        if get_task_type_classes()[task_type_name].uses_catalog:
            self._catalog_panel.show()
        self._selected_task_type_name = task_type_name
        self._update_proposal()

    def _read_data(self) -> WorkflowData:
        """Raises `InvalidInputError` unless the selected columns give examples, or inputs to label."""
        table = self._table_panel.imported_table
        if table is None or not table.columns.inputs:
            raise InvalidInputError("No table with an input column is imported.", code="examples_table_missing")
        if table.loaded_examples and not table.examples:
            raise InvalidInputError("No row has both an input and an answer.", code="no_labeled_rows_imported")
        return WorkflowData(
            table=table,
            held_out_table=self._split_row.held_out_panel.imported_table,
            label_merges=self._labels_panel.accepted_merges,
            catalog_path=self._catalog_panel.path,
        )

    def _update_proposal(self) -> None:
        self._create_button.setEnabled(False)
        self._context.cancel_query(self, _PROPOSAL_QUERY_NAME)
        try:
            data = self._read_data()
        except TunewellError as error:
            self._show_error(error)
            return
        model_name = self._context.workspace.model_manager.get_default_model().name
        arguments = (data, model_name, self._selected_task_type_name, self._sample)

        def build_proposal(_: Job) -> WorkflowProposal:
            proposal = propose_workflow(*arguments)
            describe_high_stakes(proposal.task.prompt)  # The first call compiles patterns, too slowly for the form.
            return proposal

        on_success = partial(self._show_proposal, data)
        self._context.start_query(self, _PROPOSAL_QUERY_NAME, build_proposal, on_success, self._show_error)

    def _show_proposal(self, data: WorkflowData, proposal: WorkflowProposal) -> None:
        if proposal.suggested_catalog_path and self._suggests_catalog:
            self._catalog_panel.set_path(proposal.suggested_catalog_path)
            return
        self._catalog_panel.show_header(proposal.catalog_header)
        self._catalog_panel.setVisible(proposal.catalog_header is not None or proposal.may_use_catalog)
        form = self._form or self._create_form(proposal)
        previous_task = (self._proposal or proposal).task
        self._proposal = proposal
        # A new suggestion replaces the previous one, but never the user's edit.
        if form.task_prompt == previous_task.prompt != proposal.task.prompt:
            form.set_task_prompt(proposal.task.prompt)
        if form.models_form.encoder_names == previous_task.encoders:
            form.models_form.select_encoders(proposal.task.encoders)
        form.set_task_type(proposal.task.task_type)
        if proposal.detection.task_type is None and self._selected_task_type_name is None:
            template = translate_text("{note} To go on as it is, pick a kind below.")
            form.request_task_type(template.format(note=proposal.detection.note))
        self._split_row.show_split(proposal.split, data.table.title)
        self._labels_panel.show_labels(proposal.label_counts, proposal.suggested_merges)
        self._error_label.hide()
        self._create_button.setText(
            translate_text("Confirm and start") if data.table.examples else translate_text("Confirm and label rows")
        )
        self._create_button.setEnabled(True)

    def _create_form(self, proposal: WorkflowProposal) -> DefinitionForm:
        budget = WorkflowBudget()
        if self._sample:
            budget = WorkflowBudget(minutes=self._sample.minutes)
            self._split_row.source_edit.setText(SAMPLE_SOURCE)
        self._form = DefinitionForm(
            self._context, proposal.task, budget, split_row=self._split_row, suggests_minutes=True
        )
        self._split_row.show()
        self._form.models_form.changed.connect(self._show_download_size)
        self._show_download_size()
        self._form.task_type_selected.connect(self._select_task_type)
        self._content_layout.insertWidget(self._content_layout.count() - 1, self._form)
        return self._form

    def _show_download_size(self) -> None:
        assert self._form
        self._download_label.setText(format_pending_download(self._form.models_form.list_models()))

    def _create_workflow(self) -> None:
        assert self._form
        if self._table_panel.is_loading or self._split_row.held_out_panel.is_loading:
            return
        try:
            data = self._read_data()
            name = self._context.workspace.workflow_repository.validate_name(self._name_edit.text())
            task = self._form.read_task()
        except TunewellError as error:
            self._show_error(error)
            return
        sources = (self._split_row.source_edit.text(), self._split_row.held_out_source_edit.text())
        resolve_workflow = partial(data.resolve_workflow, task, self._form.models_form.budget, *sources)
        actor = self._actor_edit.text()
        accepts_risk = self._form.accepts_risk
        workspace = self._context.workspace

        def store_workflow(_: Job) -> WorkflowRecord:
            return workspace.workflows.store_confirmed_workflow(
                name, resolve_workflow(), actor, accept_risky=accepts_risk, unlabeled=data.unlabeled_table
            )

        self._context.remember_actor(actor)
        self.setEnabled(False)
        title = translate_text("Creating {name}").format(name=name)
        self._context.start_job(
            f"create workflow {name}", title, store_workflow, partial(self._start_workflow, data), self._show_error
        )

    def _start_workflow(self, data: WorkflowData, record: WorkflowRecord) -> None:
        if data.table.path and not self._sample:
            self._context.remember_file(data.table.path)
        if isValid(self):
            self.finished.emit(record.id)
        if record.draft.train.count:
            start_round(self._context, record.id)
        else:
            self._context.workflow_tab_requested.emit(record.id, "Examples")

    def _show_error(self, error: BaseException) -> None:
        if isValid(self):
            self.setEnabled(True)
            set_optional_text(self._error_label, format_user_message(error))
