import subprocess
import sys
from contextlib import suppress

import pytest

from tunewell.core.errors import InvalidInputError, InvalidStateError, JobCancelledError
from tunewell.core.jobs import JobState
from tunewell.storage import JobKind, JobRepository, job_repository
from tunewell.storage.backup import create_backup, restore_backup

ROW_ERROR = InvalidInputError("Bad row: Priya Raman", code="invalid_row", text="Priya Raman")
BLOCKED_JOB_SCRIPT = """
import sys
from pathlib import Path
from tunewell.storage import Database, JobKind, JobRepository

jobs = JobRepository(Database(Path(sys.argv[1])))
with jobs.record_job(JobKind.WINDOW), jobs.record_job(JobKind.BATCH_RUN, "run-1"):
    print("started", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def jobs(database):
    return JobRepository(database)


def list_states(jobs):
    return [record.state for record in jobs.list_jobs()]


def test_job_is_running_inside_the_block_and_done_after_it(jobs):
    with jobs.record_job(JobKind.BATCH_RUN, "run-1"):
        assert jobs.is_running("run-1")
        assert list_states(jobs) == [JobState.RUNNING]
    (record,) = jobs.list_jobs()
    assert not jobs.is_running("run-1")
    assert record.state is JobState.DONE
    assert record.ended_at >= record.started_at


@pytest.mark.parametrize(
    ("error", "expected_state", "expected_code"),
    [
        (JobCancelledError(), JobState.STOPPED, None),
        (KeyboardInterrupt(), JobState.STOPPED, None),
        (ROW_ERROR, JobState.FAILED, "invalid_row"),
        (ValueError("Priya Raman"), JobState.FAILED, "internal_error"),
    ],
)
def test_error_sets_the_state_and_code_but_stores_no_text(jobs, data_directory, error, expected_state, expected_code):
    with pytest.raises(type(error)), jobs.record_job(JobKind.ROUND, "round-1"):
        raise error
    (record,) = jobs.list_jobs()
    assert record.state is expected_state
    assert record.error_code == expected_code
    assert not any(b"Priya" in path.read_bytes() for path in data_directory.glob("tunewell.db*"))


def test_handled_error_can_be_recorded(jobs):
    with jobs.record_job(JobKind.GOAL_RUN, "run-1") as active_job:
        active_job.record_error(ROW_ERROR)
    assert list_states(jobs) == [JobState.FAILED]


def test_second_job_for_a_subject_is_rejected(jobs):
    with jobs.record_job(JobKind.BATCH_RUN, "run-1"):
        with pytest.raises(InvalidStateError) as error, jobs.record_job(JobKind.BATCH_RUN, "run-1"):
            pass
        assert error.value.code == "job_already_running"
        assert list_states(jobs) == [JobState.RUNNING]


def test_jobs_of_a_killed_process_are_interrupted(jobs, database):
    command = [sys.executable, "-c", BLOCKED_JOB_SCRIPT, database.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "started\n"
        assert list_states(jobs) == [JobState.RUNNING, JobState.RUNNING]
        assert not jobs.is_interrupted("run-1", lambda: True)
        process.kill()
        process.wait()
    assert jobs.is_interrupted("run-1", lambda: True)
    with jobs.record_job(JobKind.BATCH_RUN, "run-1"):
        assert list_states(jobs) == [JobState.INTERRUPTED, JobState.INTERRUPTED, JobState.RUNNING]
    assert list((database.locks.path / "jobs").iterdir()) == []


def test_record_that_ended_since_it_was_read_is_not_interrupted(jobs):
    assert not jobs.is_interrupted("run-1", is_stored_as_running=lambda: False)


def test_pruning_keeps_running_and_recent_jobs(jobs, database, monkeypatch):
    monkeypatch.setattr(job_repository, "MAX_ENDED_JOB_COUNT", 2)
    with jobs.record_job(JobKind.WINDOW, job_id="running"):
        for index in range(5):
            with jobs.record_job(JobKind.REST, job_id=f"ended-{index}"):
                pass
        assert [record.id for record in jobs.list_jobs()] == ["running", "ended-3", "ended-4"]
    assert list((database.locks.path / "jobs").iterdir()) == []


def test_erased_job_is_not_recreated_when_it_ends(jobs, database):
    with jobs.record_job(JobKind.GOAL_RUN, "run-1", owner="kept"):
        pass
    with jobs.record_job(JobKind.GOAL_RUN, "run-2", owner="erased"):
        database.erase_owner("erased")
    assert [record.owner for record in jobs.list_jobs()] == ["kept"]


def test_job_runs_and_keeps_its_own_error_if_the_table_is_not_writable(jobs, database):
    database.connection.execute("PRAGMA query_only = ON")
    with pytest.raises(InvalidInputError), jobs.record_job(JobKind.WINDOW):
        raise ROW_ERROR


@pytest.mark.parametrize(("subject", "expected_copy_count"), [(None, 1), ("run-1", 0)])
def test_only_a_job_with_a_subject_blocks_a_restore(jobs, database, tmp_path, subject, expected_copy_count):
    create_backup(database, tmp_path / "backup.db")
    with jobs.record_job(JobKind.WINDOW, subject), suppress(InvalidStateError):
        restore_backup(database, tmp_path / "backup.db")
    assert len(list(database.path.parent.glob("before-restore-*.db"))) == expected_copy_count
