"""The goal editor: a form over the JSON of a goal."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLayout, QWidget
from shiboken6 import isValid

from tunewell.core.formatting import truncate_text
from tunewell.goals.definition import Goal
from tunewell.goals.planner import DraftedGoal, load_goal_templates
from tunewell.goals.repository import SavedGoal
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals.control_editors import BreakpointListEditor, PredicateListEditor
from tunewell.gui.goals.document import GoalDocument, dump_goal
from tunewell.gui.goals.limits_editor import LimitsEditor
from tunewell.gui.goals.plan_status import check_plan
from tunewell.gui.goals.step_list import StepListEditor
from tunewell.gui.goals.step_outline import iterate_nodes
from tunewell.gui.input_monitor import FORM_IN_PROGRESS_PROPERTY
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    MenuEntry,
    create_button,
    create_checkbox,
    create_label,
    create_line_edit,
    create_menu_button,
    set_optional_text,
    set_style_property,
)
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_column,
    create_divider,
    create_frame,
    create_row,
    create_scroll_area,
    replace_items,
)
from tunewell.gui.widgets.progress_panel import ProgressPanel
from tunewell.gui.widgets.tab_order import sort_tab_order
from tunewell.safety.resource_limits import ResourceUsage

_DRAFT_JOB_KEY = "draft"
_DEFERRAL_MILLISECONDS = 1


class GoalEditor(QWidget):
    """Edits `saved_goal`, or else a new goal that starts as `template`, or else an empty one."""

    run_requested = Signal()

    def __init__(self, context: AppContext, saved_goal: SavedGoal | None, template: Goal | None = None) -> None:
        super().__init__()
        self._context = context
        self.saved_goal = saved_goal
        self.document = GoalDocument(self, saved_goal.goal if saved_goal else template, context.undo_stack)
        self._base_directory = saved_goal.base_directory if saved_goal else Path.home()
        self._draft_usage: ResourceUsage | None = None

        self._scroll_area = create_scroll_area(self._create_body())
        progress_panel = ProgressPanel(context, _DRAFT_JOB_KEY)
        self.setLayout(create_column(progress_panel, self._scroll_area, create_divider(), self._create_footer()))
        self.setFocusProxy(self._goal_edit)
        self._update_status()
        self._sort_tab_order()
        self.document.changed.connect(self._update_status)
        self.document.structure_changed.connect(self._show_goal_text)
        self.document.structure_changed.connect(self._sort_tab_order)
        self._step_list.layout_changed.connect(self._sort_tab_order)
        context.job_bridge.task_changed.connect(self._update_form_state)
        QTimer.singleShot(_DEFERRAL_MILLISECONDS, self, self._expand_incomplete_steps)

    def save_goal(self) -> SavedGoal:
        self.saved_goal = self._context.workspace.goals.save_goal(
            self.document.read_goal(),
            self._base_directory,
            goal_id=self.saved_goal.id if self.saved_goal else None,
            draft_usage=self._draft_usage,
            risk_accepted_by=self._context.actor if self._risk_checkbox.isChecked() else None,
        )
        self._draft_usage = None
        self.document.mark_saved()
        self._update_form_state()
        return self.saved_goal

    def _create_body(self) -> QLayout:
        context = self._context
        document = self.document
        goal_row = self._create_goal_row()
        self._step_list = StepListEditor(
            context,
            document,
            create_button(translate_text("Draft a plan"), self._draft_plan, "flat", icon="sparkles"),
            create_menu_button(translate_text("Use a template's steps"), self._list_template_step_entries, "flat"),
        )
        self._step_list.focus_requested.connect(self._focus_widget)
        self._order_label = create_label(role="muted")
        self._hazard_label = create_label()
        hazard_note = translate_text("These figures are modelled, not measured. You can change them under Settings.")
        details = create_column(self._hazard_label, create_label(hazard_note, "muted"))
        self._controls_layout = create_column(spacing=Spacing.XL)
        return create_column(
            _create_section(translate_text("The goal"), "", create_column(goal_row, self._create_risk_banner())),
            _create_section(translate_text("Steps"), "", create_column(self._step_list, self._order_label)),
            self._controls_layout,
            DetailsSection(translate_text("Details of the risk check"), details),
            STRETCH,
            spacing=Spacing.XL,
        )

    def _expand_incomplete_steps(self) -> None:
        """The form is built in three stages, because building it in one call would stall the event loop."""
        self._step_list.expand_incomplete_steps()
        QTimer.singleShot(_DEFERRAL_MILLISECONDS, self, self._add_control_sections)

    def _add_control_sections(self) -> None:
        context = self._context
        document = self.document
        sections: list[tuple[str, str, QWidget]] = [
            (
                translate_text("Limits"),
                translate_text("The run stops at these bounds. Finished steps are kept."),
                LimitsEditor(document),
            ),
            (
                translate_text("Rules that stop it"),
                translate_text("Guardrails. If one is broken the run ends, with no way to allow it."),
                PredicateListEditor(context, document, "guardrails"),
            ),
            (
                translate_text("Things to warn about"),
                translate_text("Checkpoints. You get a warning, and the run goes on."),
                PredicateListEditor(context, document, "checkpoints"),
            ),
            (
                translate_text("Pauses to ask you"),
                translate_text("Breakpoints. The run waits there until you approve."),
                BreakpointListEditor(document),
            ),
        ]
        replace_items(self._controls_layout, *(_create_section(*section) for section in sections))
        self._sort_tab_order()

    def _create_goal_row(self) -> QLayout:
        def list_suggestions() -> list[MenuEntry]:
            texts = [template.goal for template in load_goal_templates()]
            return [(text, partial(self._goal_edit.setText, text)) for text in texts]

        placeholder = translate_text("Say what you want done, in your own words")
        self._goal_edit = create_line_edit(translate_text("The goal"), self.document.json["goal"], placeholder)
        self._goal_edit.textChanged.connect(self._set_goal_text)
        return create_row(self._goal_edit, create_menu_button(translate_text("Ideas"), list_suggestions))

    def _create_risk_banner(self) -> QWidget:
        is_accepted = self.saved_goal is not None and bool(self.saved_goal.risk_accepted_by)
        self._risk_label = create_label()
        self._risk_checkbox = create_checkbox(
            translate_text("I accept this, so that each run need not ask me"), checked=is_accepted
        )
        self._risk_banner = create_frame(create_column(self._risk_label, self._risk_checkbox), "warning")
        return self._risk_banner

    def _create_footer(self) -> QLayout:
        self._status_label = create_label()
        save_button = create_button(translate_text("Save"), self._handle_save_click)
        self._run_button = create_button(translate_text("Run"), self.run_requested.emit, "primary", icon="play")
        return create_row(self._status_label, save_button, self._run_button)

    def _handle_save_click(self) -> None:
        if self._context.try_action(self.save_goal):
            self._context.show_status(translate_text("The goal is saved."))

    def _sort_tab_order(self) -> None:
        sort_tab_order(self)

    def _focus_widget(self, widget: QWidget) -> None:
        """Focus and scroll to `widget` once the event loop has shown it."""

        def focus_now() -> None:
            widget.setFocus()
            self._scroll_area.ensureWidgetVisible(widget)

        QTimer.singleShot(0, widget, focus_now)

    def _set_goal_text(self, text: str) -> None:
        if text != self.document.json["goal"]:
            self.document.json["goal"] = text
            self.document.commit_value()

    def _show_goal_text(self) -> None:
        if self._goal_edit.text() != self.document.json["goal"]:
            self._goal_edit.setText(self.document.json["goal"])

    def _update_status(self) -> None:
        workspace = self._context.workspace
        status = check_plan(workspace, self.document, self._base_directory)
        action_names = [node.step["action"] for node in iterate_nodes(self.document.json["subtasks"])]
        hazard_decision = workspace.goals.estimate_hazard(action_names)
        ready_text = translate_text("Ready to run.")
        if not hazard_decision.is_safe:
            ready_text = translate_text("Together these steps carry enough risk that it will ask before it starts.")
        self._hazard_label.setText(str(hazard_decision))
        problem = status.problem or status.preflight_warning
        self._status_label.setText(problem or ready_text)
        set_style_property(self._status_label, "role", "warning" if problem else "muted")
        set_optional_text(self._order_label, status.order_note)
        self._run_button.setEnabled(not status.problem)
        warning = status.high_stakes_warning
        if self.document.is_modified and warning != self._risk_label.text():  # The user accepted a different risk.
            self._risk_checkbox.setChecked(False)
        self._risk_label.setText(warning)
        self._risk_banner.setVisible(bool(warning))
        self._update_form_state()

    def _update_form_state(self) -> None:
        """Defer approval dialogs while there are unsaved edits, except during drafting, which may need an approval."""
        is_drafting = self._context.is_job_running(_DRAFT_JOB_KEY)
        self.setProperty(FORM_IN_PROGRESS_PROPERTY, self.document.is_modified and not is_drafting)

    def _list_template_step_entries(self) -> list[MenuEntry]:
        return [(truncate_text(goal.goal), partial(self._replace_steps, goal)) for goal in load_goal_templates()]

    def _replace_steps(self, goal: Goal) -> None:
        self.document.json["subtasks"] = dump_goal(goal)["subtasks"]
        self.document.commit_structure(translate_text("Replace the steps"))
        self._step_list.expand_incomplete_steps()

    def _draft_plan(self) -> None:
        def start_drafting() -> None:
            goal = self.document.read_goal()
            create_draft = partial(self._context.workspace.goals.draft_plan, goal, self._base_directory)
            self._context.start_job(_DRAFT_JOB_KEY, translate_text("Drafting a plan"), create_draft, self._apply_draft)

        self._context.try_action(start_drafting)

    def _apply_draft(self, draft: DraftedGoal) -> None:
        if isValid(self):
            self._draft_usage = draft.usage
            self._replace_steps(draft.goal)


def _create_section(title: str, hint: str, content: QWidget | QLayout) -> QLayout:
    return create_column(create_row(create_label(title, "heading", wrap=False), create_label(hint, "muted")), content)
