"""Kill the application at seeded random points, and check the database after each kill.

    python -m tests.benchmarks.kills [--kills 100] [--seed 0]

A child process tunes a workflow, approves the result and predicts a table, then continues with the next workflow. It
receives SIGKILL in each of these phases in turn, and the next child resumes from the database alone.

Finished work is identified by tuples such as `("round", workflow_id, number)`. The child appends each to a journal.
"""

import argparse
import json
import os
import random
import signal
import tempfile
import time
from collections import Counter
from itertools import count, cycle, islice
from pathlib import Path

from tests.benchmarks.fake_workspace import (
    install_fake_models,
    open_workspace,
    run_child_process,
    store_ticket_workflow,
)
from tests.benchmarks.task_sets import ACTOR
from tests.fake_model import MODEL, ScriptedModel, classify_ticket, generate_tickets
from tunewell.application.workspace import Workspace
from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.formats.tables.table import Table
from tunewell.serving.batch_run import RowFilter
from tunewell.versioning.definition import WorkflowRecord

# The approximate length of each phase. An operation is an SQL statement or a model call.
MAX_OPERATION_COUNTS = {"tune": 600, "approve": 30, "predict": 200}
PHASES = tuple(MAX_OPERATION_COUNTS)
JOURNAL_FILE_NAME = "journal.jsonl"
TRAIN_COUNT = 60
HELD_OUT_COUNT = 30
BATCH_ROW_COUNT = 150
BATCH_SEED_OFFSET = 1000
ROUND_MINUTES = 1
CHILD_TIMEOUT_SECONDS = 300


class CrashingWorker:
    """Processes workflows until it has run `operation_count` operations in `kill_phase`, then kills its process."""

    def __init__(self, working_directory, kill_phase, operation_count):
        self._journal_path = working_directory / JOURNAL_FILE_NAME
        self._kill_phase = kill_phase
        self._remaining_operation_count = operation_count
        self._phase: str | None = None
        self._workflow_id: str | None = None
        self._job = Job()
        scripted_model = ScriptedModel()
        scripted_model.script = self._complete_request
        install_fake_models(working_directory, scripted_model)
        self._workspace: Workspace = open_workspace(working_directory)
        self._workspace.database.connection.conn.set_trace_callback(lambda _statement: self._count_operation())

    def process_workflows(self):
        """Resume the latest workflow, then create and process new ones without end."""
        workflow_count = len(self._workspace.workflow_service.list_workflows())
        for index in count(max(workflow_count - 1, 0)):
            record = self._prepare_workflow(index)
            self._workflow_id = record.id
            self._tune_workflow(record)
            self._phase = None
            self._predict_table(record, index)
            self._phase = None

    def _prepare_workflow(self, index):
        name = f"Tickets {index}"
        if not self._workspace.workflow_service.find_workflow(name):
            train_examples = generate_tickets(TRAIN_COUNT, seed=2 * index)
            held_out_examples = generate_tickets(HELD_OUT_COUNT, seed=2 * index + 1)
            store_ticket_workflow(self._workspace, name, train_examples, held_out_examples)
        return self._workspace.workflows.confirm_workflow(name, ACTOR)

    def _tune_workflow(self, record: WorkflowRecord):
        promotion_service = self._workspace.promotion_service
        if not record.active_version and not promotion_service.get_valid_recommendation(record):
            self._phase = "tune"
            round_record = self._workspace.tuning.run_round(record.id, self._job, ROUND_MINUTES)
            self._append_to_journal("round", round_record.number)
        if promotion_service.get_valid_recommendation(record):
            self._phase = "approve"
            version = self._workspace.versions.approve_recommendation(record.id, ACTOR, self._job)
            self._append_to_journal("version", version.number)

    def _predict_table(self, record: WorkflowRecord, index):
        workspace = self._workspace
        if any(batch_run.state == "finished" for batch_run in workspace.batch_repository.list_runs(record)):
            return
        # Every second workflow predicts with its baseline version, which calls the model for every row.
        if index % 2 and workspace.workflow_service.get_workflow(record.id).active_version:
            workspace.versions.roll_back_version(record.id, ACTOR)
        self._phase = "predict"
        rows = [[example.input] for example in generate_tickets(BATCH_ROW_COUNT, seed=BATCH_SEED_OFFSET + index)]
        table = Table(["text"], rows, list(range(BATCH_ROW_COUNT)))
        batch_run = workspace.predictions.create_batch_run(record.id, table, source=None)
        workspace.predictions.execute_batch_run(batch_run.id, self._job)
        self._append_to_journal("batch_run", batch_run.id)

    def _complete_request(self, request):
        self._append_to_journal("call", compute_digest(MODEL, request))
        self._count_operation()
        # The model fails without few-shot examples, so that a candidate which adds them is recommended.
        has_few_shot_examples = len(request.prompt) > 2
        return classify_ticket(request.prompt[-1].text) if has_few_shot_examples else "I am not sure."

    def _append_to_journal(self, work_type, key):
        with self._journal_path.open("a") as journal:
            print(json.dumps([work_type, self._workflow_id, key]), file=journal)

    def _count_operation(self):
        if self._phase == self._kill_phase:
            self._remaining_operation_count -= 1
            if self._remaining_operation_count < 0:
                os.kill(os.getpid(), signal.SIGKILL)


def check_recovery(working_directory, previous_work):
    """Check the database against the journal and the `previous_work` of the last check. Return the finished work."""
    journal_path = working_directory / JOURNAL_FILE_NAME
    journal_entries = [tuple(json.loads(line)) for line in journal_path.read_text().splitlines()]
    journal_path.write_text("")
    with open_workspace(working_directory) as workspace:
        check_consistency(workspace)
        finished_work = list_finished_work(workspace)
    calls = [entry for entry in journal_entries if entry[0] == "call"]
    other_work = {entry for entry in journal_entries if entry[0] != "call"}
    assert previous_work.isdisjoint(calls), "a finished model call was repeated"
    assert finished_work.issuperset(calls[:-1]), "a model call other than the interrupted one was lost"
    assert finished_work.issuperset(previous_work | other_work), "finished work was lost"
    return finished_work


def check_consistency(workspace: Workspace):
    assert workspace.database.connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    for record in workspace.workflow_service.list_workflows():
        check_activations(workspace, record)
        rounds = workspace.tuning_service.round_repository.list_rounds(record)
        assert all(round_record.state != "running" for round_record in rounds), "an interrupted round is running"
        for batch_run in workspace.batch_repository.list_runs(record):
            assert batch_run.state != "running", "an interrupted batch run is running"
            predicted_count = workspace.batch_repository.count_rows(batch_run, RowFilter.PREDICTED)
            assert predicted_count == batch_run.completed_count, "completed_count differs from the stored rows"


def check_activations(workspace: Workspace, record: WorkflowRecord):
    """Check that approvals, audit entries and versions agree."""
    tuned_versions = workspace.version_service.list_versions(record)[1:]
    audit_entries = list(workspace.audit_log.search_entries(subject=record.id))
    activations = [entry for entry in audit_entries if entry.summary.startswith("Activated")]
    approvals = [
        request
        for request in workspace.approval_queue.list_resolved()
        if request.subject == record.id and request.state == "approved"
    ]
    assert len(approvals) == len(activations) == len(tuned_versions), "a version is partially activated"
    assert all(request.used for request in approvals), "an approval had no effect"
    # The newest entry is first.
    logged_versions = [entry.details["version"] for entry in audit_entries if "version" in entry.details]
    latest_logged_version = logged_versions[0] if logged_versions else 0
    assert (record.active_version or 0) == latest_logged_version, "the active version differs from the audit log"


def list_finished_work(workspace: Workspace):
    """Return the finished work in the database. This also verifies the hash chain of the audit log."""
    connection = workspace.database.connection
    work = {("call", *row) for row in connection.execute("SELECT owner, key FROM replies")}
    work |= {("row", *row) for row in connection.execute("SELECT run, position FROM sheet_rows WHERE status NOTNULL")}
    work |= {("audit_entry", index) for index in range(workspace.audit_log.verify_chain())}
    for record in workspace.workflow_service.list_workflows():
        for round_record in workspace.tuning_service.round_repository.list_rounds(record):
            if round_record.state == "finished":
                work.add(("round", record.id, round_record.number))
        for version in workspace.version_service.list_versions(record):
            work.add(("version", record.id, version.number))
        for batch_run in workspace.batch_repository.list_runs(record):
            if batch_run.state == "finished":
                work.add(("batch_run", record.id, batch_run.id))
    return work


def run_kills(working_directory, kill_count, seed=0):
    """Kill and check `kill_count` child processes. Return the count of finished work by type."""
    rng = random.Random(seed)
    finished_work: set[tuple] = set()
    (working_directory / JOURNAL_FILE_NAME).touch()
    for phase in islice(cycle(PHASES), kill_count):
        child_arguments = [working_directory, phase, rng.randrange(MAX_OPERATION_COUNTS[phase])]
        process = run_child_process(
            "kills", *child_arguments, capture_output=True, text=True, timeout=CHILD_TIMEOUT_SECONDS
        )
        assert process.returncode == -signal.SIGKILL, process.stderr
        finished_work = check_recovery(working_directory, finished_work)
    return Counter(work_type for work_type, *_ in finished_work)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        working_directory, kill_phase, operation_count = arguments.child
        CrashingWorker(Path(working_directory), kill_phase, int(operation_count)).process_workflows()
    start_time = time.monotonic()
    with tempfile.TemporaryDirectory() as directory:
        work_counts = run_kills(Path(directory), arguments.kills, arguments.seed)
    elapsed_seconds = time.monotonic() - start_time
    print(f"{arguments.kills} kills in {elapsed_seconds:.0f} s, and every check passed. Finished: {dict(work_counts)}")


if __name__ == "__main__":
    main()
