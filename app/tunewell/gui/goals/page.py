"""The Goals page, which selects a goal and hosts its editor and its runs."""

from contextlib import suppress
from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from tunewell.core.errors import TunewellError
from tunewell.core.formatting import truncate_text
from tunewell.goals.definition import Goal
from tunewell.goals.planner import load_goal_templates
from tunewell.goals.repository import SavedGoal
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals.editor import GoalEditor
from tunewell.gui.goals.plan_status import describe_invalid_document
from tunewell.gui.goals.run_view import GoalRunView
from tunewell.gui.page import Page
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import MenuEntry, create_button, create_label, create_menu_button
from tunewell.gui.widgets.dialogs import ask_confirmation
from tunewell.gui.widgets.file_dialogs import select_input_file, select_output_file
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import (
    STRETCH,
    add_tab_margin,
    create_card,
    create_column,
    create_frame,
    create_page_header,
    create_row,
    create_scroll_area,
    create_stack,
    replace_items,
)
from tunewell.safety.risk_keywords import describe_high_stakes

_GOAL_FILE_TYPES = {".json": "JSON"}
_MAX_TITLE_CHARACTERS = 60
_RUNS_TAB_INDEX = 1


class GoalsPage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._editor: GoalEditor | None = None
        self._goal_selector = ValueComboBox(translate_text("Goal"), on_select=self._open_selected_goal)
        self._goal_selector.setProperty("role", "title")
        self._editor_layout = create_column()
        self._run_view: GoalRunView | None = None
        self._runs_layout = create_column()
        self._tab_widget = QTabWidget()
        for title, tab in (
            (translate_text("Plan"), create_frame(self._editor_layout)),
            (translate_text("Runs"), create_frame(self._runs_layout)),
        ):
            add_tab_margin(tab)
            self._tab_widget.addTab(tab, title)
        self._tab_widget.currentChanged.connect(self._handle_tab_change)

        goal_entries = [
            (translate_text("Export to a file…"), self._export_goal),
            (translate_text("Delete…"), self._confirm_deletion),
        ]
        header = create_row(
            self._goal_selector,
            STRETCH,
            create_menu_button(translate_text("New"), self._list_new_entries, icon="plus"),
            create_menu_button(translate_text("More"), lambda: goal_entries),
        )
        content = create_frame(create_column(header, self._tab_widget))
        self._empty_state_layout = create_column()
        self._stack = create_stack(create_frame(self._empty_state_layout), content)
        self.setLayout(create_column(self._stack))
        # The first call compiles the patterns, which takes about 100 ms.
        context.start_query(self, "patterns", lambda _: describe_high_stakes("Sort this."), lambda _: None)

    def refresh_view(self) -> None:
        saved_goals = self.workspace.goal_repository.list_goals()
        saved_ids = {saved_goal.id for saved_goal in saved_goals}
        if self._edited_goal_id and self._edited_goal_id not in saved_ids:  # It was deleted elsewhere.
            self._editor = None
        if self._editor is None and saved_goals:
            self._open_editor(saved_goals[-1])  # This refreshes again.
            return
        options = [
            (saved_goal.id, truncate_text(saved_goal.goal.goal, _MAX_TITLE_CHARACTERS)) for saved_goal in saved_goals
        ]
        if not self._edited_goal_id:
            options.append(("", translate_text("New goal")))
        self._goal_selector.set_options(options, self._edited_goal_id)
        if self._editor is None and not self._empty_state_layout.count():
            replace_items(self._empty_state_layout, self._create_empty_state())
        self._stack.setCurrentIndex(0 if self._editor is None else 1)
        if self._run_view is not None:
            self._run_view.show_goal(self._edited_goal_id)

    def show_runs(self, goal_id: str) -> None:
        """Open the saved goal with `goal_id` on its Runs tab."""
        if goal_id != self._edited_goal_id:
            self._open_goal(goal_id)
        if goal_id == self._edited_goal_id:
            self._tab_widget.setCurrentIndex(_RUNS_TAB_INDEX)

    def hideEvent(self, event: QHideEvent) -> None:
        self._save_valid_changes()

    def _handle_tab_change(self) -> None:
        """Save first, so that the Runs tab can compare a run's snapshot with the edited goal."""
        self._save_valid_changes()
        self._load_run_view().show_goal(self._edited_goal_id)

    def _load_run_view(self) -> GoalRunView:
        """Build the Runs tab on first use, because building it with the editor would stall the event loop."""
        if self._run_view is None:
            self._run_view = GoalRunView(self.context)
            self._run_view.rerun_requested.connect(self._run_goal)
            self._run_view.show_goal(self._edited_goal_id)
            replace_items(self._runs_layout, self._run_view)
        return self._run_view

    def _save_if_hidden(self) -> None:
        """Edit > Undo reaches the editor from any page."""
        if not self.isVisible():
            self._save_valid_changes()

    def _save_valid_changes(self) -> None:
        with suppress(TunewellError):  # An invalid goal stays in the editor, which displays the error.
            self._save_changes()

    @property
    def _edited_goal_id(self) -> str:
        """The id of the goal in the editor, or "" if there is none or it has never been saved."""
        if self._editor is None or self._editor.saved_goal is None:
            return ""
        return self._editor.saved_goal.id

    def _create_empty_state(self) -> QWidget:
        header = create_page_header(
            translate_text("Goals"),
            create_button(translate_text("Import a goal file…"), self._import_goal),
            create_button(translate_text("Build a goal"), self._create_goal, "primary", icon="plus"),
            subtitle=translate_text(
                "A goal is a few steps that Tunewell carries out for you, inside limits that it cannot cross."
            ),
        )
        cards = [self._create_template_card(template) for template in load_goal_templates()]
        templates = create_scroll_area(create_column(*cards, STRETCH, spacing=Spacing.XS))
        return create_frame(
            create_column(
                header, create_label(translate_text("Start from a template"), "heading"), templates, spacing=Spacing.L
            )
        )

    def _create_template_card(self, template: Goal) -> QWidget:
        step_titles = " → ".join(step.action_class.title for step in template.subtasks)
        labels = create_column(create_label(template.goal, "strong"), create_label(step_titles, "small"), spacing=0)
        use_button = create_button(translate_text("Use"), partial(self._open_editor, None, template))
        use_button.setAccessibleName(template.goal)
        row = create_row(labels, use_button)
        row.setStretch(0, 1)
        return create_card(row)

    def _list_new_entries(self) -> list[MenuEntry]:
        return [
            (translate_text("An empty goal"), self._create_goal),
            *self._list_template_entries(),
            (translate_text("Import a goal file…"), self._import_goal),
        ]

    def _list_template_entries(self) -> list[MenuEntry]:
        return [(template.goal, partial(self._open_editor, None, template)) for template in load_goal_templates()]

    def _save_changes(self) -> None:
        if self._editor and self._editor.document.is_modified:
            self._editor.save_goal()

    def _open_editor(self, saved_goal: SavedGoal | None, template: Goal | None = None) -> None:
        """Save the edited goal, and replace its editor. If it is invalid, ask before discarding it."""

        def replace_editor() -> None:
            self._editor = GoalEditor(self.context, saved_goal, template)
            self._editor.run_requested.connect(self._run_goal)
            self._editor.document.changed.connect(self._save_if_hidden)
            replace_items(self._editor_layout, self._editor)
            self._tab_widget.setCurrentIndex(0)
            self.refresh_view()

        try:
            self._save_changes()
        except TunewellError as error:
            self.refresh_view()  # Move the selector back to the edited goal.
            assert self._editor
            text = describe_invalid_document(self._editor.document, error)
            ask_confirmation(
                self,
                translate_text("Leave this goal unsaved?"),
                text,
                translate_text("Leave it"),
                replace_editor,
                "destructive",
            )
        else:
            replace_editor()

    def _open_selected_goal(self) -> None:
        self._open_goal(self._goal_selector.currentData())

    def _open_goal(self, goal_id: str) -> None:
        for saved_goal in self.workspace.goal_repository.list_goals():
            if saved_goal.id == goal_id:
                self._open_editor(saved_goal)

    def _create_goal(self) -> None:
        self._open_editor(None)
        if self._editor:
            self._editor.setFocus()

    def _run_goal(self) -> None:
        def start_run() -> None:
            assert self._editor
            run = self.workspace.goals.create_run(self._editor.save_goal())
            self.refresh_view()
            self._tab_widget.setCurrentIndex(_RUNS_TAB_INDEX)
            self._load_run_view().start_run(run)

        self.context.try_action(start_run)

    def _import_goal(self) -> None:
        if path := select_input_file(self, translate_text("Choose a goal"), _GOAL_FILE_TYPES):
            self.context.try_action(lambda: self._open_editor(self.workspace.goals.import_goal(path)))

    def _export_goal(self) -> None:
        editor = self._editor
        if editor is None:
            return
        if path := select_output_file(self, translate_text("Export the goal"), "goal.json", _GOAL_FILE_TYPES):
            self.context.try_action(lambda: self.workspace.goals.export_goal(editor.document.read_goal(), path))

    def _confirm_deletion(self) -> None:
        def delete_goal() -> None:
            if self._editor and self._editor.saved_goal:
                self.workspace.goals.delete_goal(self._editor.saved_goal)
            self._editor = None
            self.refresh_view()

        text = translate_text("Its runs and their results go with it. Its entries in History stay.")
        ask_confirmation(
            self, translate_text("Delete this goal?"), text, translate_text("Delete"), delete_goal, "destructive"
        )
