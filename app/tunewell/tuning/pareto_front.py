"""Programs (evolved configs with their skills), and their Pareto front in accuracy and token cost."""

from datetime import datetime
from typing import Literal

from tunewell.storage import Database, FieldFilter, Repository
from tunewell.tuning.error_analysis import FailureSample
from tunewell.versioning.definition import WorkflowRecord
from tunewell.workflows.config import Candidate, Skill

ProgramState = Literal["waiting", "accepted", "rejected", "no-gain"]


class Program(Candidate):
    """An evolved candidate, with its lineage, its train results and its review state."""

    number: int
    created: datetime
    parent: int | None = None
    skill: Skill | None = None
    """The skill that is new in this program, which the user reviews."""
    failures: tuple[FailureSample, ...] = ()
    """The errors from which `skill` was generated."""
    rows: int
    accuracy: float
    tokens: float
    """The mean number of tokens per row."""
    fixed: int = 0
    broke: int = 0
    """With `fixed`, the losses and wins against the parent."""
    state: ProgramState
    reviewed_by: str = ""

    def dominates_program(self, other: Program) -> bool:
        """Return whether this is no worse in accuracy and cost, and better in one. Of two equals, the earlier wins."""
        if self.accuracy < other.accuracy or self.tokens > other.tokens:
            return False
        return self.accuracy > other.accuracy or self.tokens < other.tokens or self.number < other.number


class ProgramRepository:
    """Stores the programs of each workflow."""

    def __init__(self, database: Database) -> None:
        self._repository = Repository(database, "skills", Program)

    def list_programs(self, workflow: WorkflowRecord) -> list[Program]:
        """Return every program of `workflow`, oldest first."""
        return self._repository.list_by_owner(workflow.id)

    def list_current_programs(self, workflow: WorkflowRecord) -> list[Program]:
        """Return the programs that were evaluated on the current train set. Only those are comparable."""
        digest = workflow.draft.build_baseline_config().train_set_digest
        return [program for program in self.list_programs(workflow) if program.config.train_set_digest == digest]

    def list_pending_programs(self, workflow: WorkflowRecord) -> list[Program]:
        """Return the programs whose skill awaits review."""
        return [program for program in self.list_programs(workflow) if program.state == "waiting"]

    def get_pareto_front(self, workflow: WorkflowRecord) -> list[Program]:
        """Return the accepted current programs that no other one dominates, the most accurate first."""
        accepted = [program for program in self.list_current_programs(workflow) if program.state == "accepted"]
        front = [program for program in accepted if not any(other.dominates_program(program) for other in accepted)]
        return sorted(front, key=lambda program: -program.accuracy)

    def get_ancestry(self, workflow: WorkflowRecord, program: Program) -> list[Program]:
        """Return the chain of programs from the root to `program`, inclusive."""
        programs_by_number = {other.number: other for other in self.list_programs(workflow)}
        ancestry = [program]
        while ancestry[0].parent is not None:
            ancestry.insert(0, programs_by_number[ancestry[0].parent])
        return ancestry

    def list_accepted_skills(self) -> list[Skill]:
        """Return every distinct skill that has been accepted in any workflow."""
        accepted = self._repository.list_matching(FieldFilter("state", "accepted"))
        return list(dict.fromkeys(program.skill for program in accepted if program.skill))

    def save_program(self, workflow: WorkflowRecord, program: Program) -> Program:
        return self._repository.save_record(str(program.number), program, workflow.id)
