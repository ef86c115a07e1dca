"""Storage of rounds."""

from contextlib import AbstractContextManager

from tunewell.core.errors import NotFoundError
from tunewell.storage import Database, JobKind, JobRepository, Repository
from tunewell.tuning.round import Round
from tunewell.versioning.definition import WorkflowRecord


class RoundRepository:
    """Stores the rounds of each workflow. The jobs table determines whether a round is still running."""

    def __init__(self, database: Database) -> None:
        self._repository = Repository(database, "rounds", Round)
        self._job_repository = JobRepository(database)

    def list_rounds(self, workflow: WorkflowRecord) -> list[Round]:
        """Return the rounds of `workflow`, oldest first. One whose process has ended has the state "interrupted"."""
        rounds = self._repository.list_by_owner(workflow.id)
        return [self._mark_if_interrupted(workflow, round_record) for round_record in rounds]

    def get_round(self, workflow: WorkflowRecord, number: object) -> Round:
        """Return a round, or raise `NotFoundError`. `number` may be unvalidated input."""
        for round_record in self.list_rounds(workflow):
            if round_record.number == number:
                return round_record
        raise NotFoundError(
            f"“{workflow.name}” has no round {number}.", code="round_not_found", name=workflow.name, number=number
        )

    def save_round(self, workflow: WorkflowRecord, round_record: Round) -> Round:
        return self._repository.save_record(str(round_record.number), round_record, workflow.id)

    def record_job(self, workflow: WorkflowRecord, number: int) -> AbstractContextManager[object]:
        """Record the block as the job of a round. Save the round's first and last state inside the block."""
        return self._job_repository.record_job(JobKind.ROUND, _get_job_subject(workflow, number), owner=workflow.id)

    def _mark_if_interrupted(self, workflow: WorkflowRecord, round_record: Round) -> Round:
        def is_stored_as_running() -> bool:
            stored = self._repository.get_record(str(round_record.number), workflow.id)
            return stored is not None and stored.state == "running"

        subject = _get_job_subject(workflow, round_record.number)
        if round_record.state == "running" and self._job_repository.is_interrupted(subject, is_stored_as_running):
            return round_record.copy_with(state="interrupted")
        return round_record


def _get_job_subject(workflow: WorkflowRecord, number: int) -> str:
    return f"{workflow.id}-round-{number}"
