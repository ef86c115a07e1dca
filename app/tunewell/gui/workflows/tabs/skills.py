"""The Skills tab under Versions: skill evolution, its Pareto front, the review of skills, and their library."""

from functools import partial

from PySide6.QtWidgets import QFrame

from tunewell.core.validation import validate_input
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.job_keys import build_tuning_key, build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.chart_view import COMPACT_CHART_HEIGHT, ChartView
from tunewell.gui.widgets.controls import create_button, create_label, create_line_edit, create_text_edit
from tunewell.gui.widgets.dialogs import Dialog, create_info_dialog
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.inputs import ValueComboBox, create_minutes_input
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_card,
    create_column,
    create_empty_state,
    create_equal_width_row,
    create_form,
    create_frame,
    create_row,
    create_scroll_area,
    create_stack,
)
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.gui.workflows.scoreboard.round_tables import create_failures_table
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.reports.charts import build_frontier_chart
from tunewell.tuning.pareto_front import Program
from tunewell.versioning.definition import WorkflowRecord
from tunewell.workflows.config import Skill

_DEFAULT_EVOLUTION_MINUTES = 10
_REVIEW_DIALOG_SIZE = (820, 600)
_LIBRARY_DIALOG_WIDTH = 820


class _SkillReviewCard(QFrame):
    """The skill that `program` proposes, which the user can edit and then accept or reject."""

    def __init__(self, program: Program) -> None:
        super().__init__()
        assert program.skill
        titles = {"title": translate_text("Title"), "when": translate_text("When"), "do": translate_text("Do")}
        self._line_edits = {name: create_line_edit(titles[name], text) for name, text in program.skill}
        decisions = {
            "": translate_text("Decide later"),
            "accept": translate_text("Accept"),
            "reject": translate_text("Reject"),
        }
        self._decision_selector = ValueComboBox(translate_text("Verdict"), decisions.items())
        sections = [create_form(*((titles[name], edit) for name, edit in self._line_edits.items()))]
        if program.failures:
            sections.append(
                DetailsSection(translate_text("The mistakes behind it"), create_failures_table(program.failures))
            )
        effect = translate_text("It fixed {fixed:,} and broke {broke:,} of {row_count:,} practice examples.")
        effect_label = create_label(effect.format(fixed=program.fixed, broke=program.broke, row_count=program.rows))
        footer = create_row(effect_label, self._decision_selector)
        self.setLayout(create_column(create_card(*sections, footer, title=program.hypothesis)))

    @property
    def is_decided(self) -> bool:
        return bool(self._decision_selector.currentData())

    def read_accepted_skill(self) -> Skill | None:
        """Return the skill as edited, or None if it is not accepted."""
        if self._decision_selector.currentData() != "accept":
            return None
        values = {name: line_edit.text().strip() for name, line_edit in self._line_edits.items()}
        return validate_input(Skill, values, translate_text("The skill"))


class SkillsTab(WorkflowTab):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._program_repository = self.workspace.tuning_service.program_repository
        self._programs: list[Program] = []

        self._review_button = create_button("", self._review_skills, "primary")
        self._minutes_input = create_minutes_input(translate_text("Minutes to evolve"), _DEFAULT_EVOLUTION_MINUTES)
        explanation = translate_text(
            "A skill is a note that the model writes from its mistakes. The best enter the next round."
        )
        toolbar = create_row(
            create_button(translate_text("Evolve"), self._start_evolution, icon="sparkles"),
            self._minutes_input,
            self._review_button,
            STRETCH,
            create_button(translate_text("Library…"), self._show_library, "flat"),
        )
        empty_state = create_empty_state(
            translate_text("No skills yet"),
            translate_text("Evolve writes some. It can run unattended: they wait for your review."),
        )
        self._stack = create_stack(empty_state, self._create_programs_view())
        layout = create_column(create_label(explanation, "muted"), toolbar, self._stack)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        context.second_elapsed.connect(self._poll_running_evolution)

    def show_record(self, record: WorkflowRecord) -> None:
        programs = self._program_repository.list_current_programs(record)
        pending_count = len(self._program_repository.list_pending_programs(record))
        self._stack.setCurrentIndex(1 if programs else 0)
        self._review_button.setVisible(pending_count > 0)
        self._review_button.setText(translate_text("Review skills ({count})…").format(count=pending_count))
        if programs != self._programs:
            self._programs = programs
            pareto_front = self._program_repository.get_pareto_front(record)
            self._table.set_rows([_format_row(program, is_on_front=program in pareto_front) for program in programs])
            self._chart_view.set_chart(build_frontier_chart(programs, pareto_front))

    def _create_programs_view(self) -> QFrame:
        self._table = LazyTableView(
            translate_text("Sets of skills"),
            {
                translate_text("No."): 46,
                translate_text("Change"): STRETCH_WIDTH,
                translate_text("Right"): 60,
                translate_text("State"): 110,
            },
        )
        self._table.connect_selection_changed(self._show_ancestry)
        self._chart_view = ChartView(self.context, height=COMPACT_CHART_HEIGHT)
        self._chart_view.mark_activated.connect(lambda index: self._table.selectRow(index))
        self._ancestry_view = create_text_edit(translate_text("How it came about"), line_count=None, read_only=True)
        self._ancestry_view.setPlaceholderText(translate_text("Pick a row to see its skills, and how they came about."))
        programs = create_column(self._table, self._ancestry_view)
        return create_frame(create_equal_width_row(programs, self._chart_view, spacing=Spacing.M))

    def _poll_running_evolution(self) -> None:
        if self.context.is_job_running(build_tuning_key(self.workflow_id)):
            self.refresh_if_visible()

    def _start_evolution(self) -> None:
        evolve_skills = partial(self.workspace.tuning.evolve_skills, self.workflow_id, self._minutes_input.value())
        self.context.start_job(build_tuning_key(self.workflow_id), translate_text("Evolving skills"), evolve_skills)

    def _show_ancestry(self) -> None:
        selected_indices = self._table.get_selected_indices()
        if not selected_indices:
            return
        program = self._programs[selected_indices[0]]
        lines = [*map(str, program.config.skills), "", translate_text("How it came about:")]
        for ancestor in self._program_repository.get_ancestry(self.load_record(), program):
            accuracy = translate_text("{accuracy:.0%} right.").format(accuracy=ancestor.accuracy)
            lines.append(f"{ancestor.number}. {ancestor.hypothesis} {accuracy}")
        self._ancestry_view.setPlainText("\n".join(lines).strip())

    def _review_skills(self) -> None:
        pending_programs = self._program_repository.list_pending_programs(self.load_record())
        cards = {program.number: _SkillReviewCard(program) for program in pending_programs}
        actor_edit = create_line_edit(translate_text("Your name"), self.context.actor)

        def save_decisions() -> None:
            decisions = {number: card.read_accepted_skill() for number, card in cards.items() if card.is_decided}
            actor = actor_edit.text()
            self.context.remember_actor(actor)
            review_skills = partial(self.workspace.tuning.review_skills, self.workflow_id, decisions, actor)
            self.context.start_job(
                build_workflow_key(self.workflow_id), translate_text("Recording your review"), review_skills
            )

        card_list = create_scroll_area(create_column(*cards.values(), STRETCH))
        actor_form = create_form((translate_text("Your name"), actor_edit))
        dialog = Dialog(
            self,
            translate_text("Review the proposed skills"),
            card_list,
            actor_form,
            close_text=translate_text("Close"),
        )
        dialog.add_action_button(translate_text("Save my decisions"), save_decisions)
        dialog.resize(*_REVIEW_DIALOG_SIZE)
        dialog.open()

    def _show_library(self) -> None:
        table = LazyTableView(
            translate_text("Skill library"),
            {translate_text("Skill"): 170, translate_text("When"): STRETCH_WIDTH, translate_text("Do"): 250},
        )
        table.set_rows(
            [(skill.title, skill.when, skill.do) for skill in self._program_repository.list_accepted_skills()]
        )
        hint = create_label(
            translate_text("Every skill that you accepted, in any workflow. Evolve tries these first."), "muted"
        )
        create_info_dialog(
            self, translate_text("The skill library"), hint, table, min_width=_LIBRARY_DIALOG_WIDTH
        ).open()


def _format_row(program: Program, *, is_on_front: bool) -> TableRow:
    titles = {
        "waiting": translate_text("To review"),
        "accepted": translate_text("Left behind"),
        "rejected": translate_text("Rejected"),
        "no-gain": translate_text("No gain"),
    }
    state = translate_text("Best so far") if is_on_front else titles[program.state]
    return (program.number, program.hypothesis, f"{program.accuracy:.0%}", state)
