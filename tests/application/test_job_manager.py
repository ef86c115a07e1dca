import asyncio
import sys
import threading
from concurrent.futures import Future
from contextlib import closing

import pytest

from tunewell.application import job_manager
from tunewell.application.job_manager import JobManager
from tunewell.core.errors import InvalidInputError, InvalidStateError, JobCancelledError
from tunewell.core.jobs import JobState, ProgressEvent
from tunewell.safety.approvals import ApprovalPrompt
from tunewell.safety.origin import Origin
from tunewell.storage import JobKind, JobRepository

ORIGIN = Origin(surface="rest")
TIMEOUT_SECONDS = 30


@pytest.fixture
def manager(workspace):
    with closing(JobManager(workspace.database, workspace.approval_queue)) as manager:
        yield manager


@pytest.fixture
def jobs(workspace):
    return JobRepository(workspace.database)


def run_job(manager, work):
    """Start `work`, and return its status once it has ended or waits for approval."""
    job_id = manager.start_job(work, ORIGIN).job
    return asyncio.run(manager.wait_for_job(job_id, TIMEOUT_SECONDS))


def submit_work(manager, work, listener=lambda event: None, **options):
    """Return the job, and a future for its result."""
    future = Future()
    job = manager.submit_work(
        work, listener=listener, on_success=future.set_result, on_error=future.set_exception, **options
    )
    return job, future


def sleep_until_cancelled(job):
    while True:
        job.sleep_interruptibly()


def test_result_is_json_and_the_job_is_recorded(manager, jobs):
    status = run_job(manager, lambda job: {"counts": (1, 2)})
    assert status.state is JobState.DONE
    assert status.result == {"counts": [1, 2]}
    assert [(record.id, record.kind, record.state) for record in jobs.list_jobs()] == [(status.job, "rest", "done")]


def test_error_message_reaches_the_caller_but_no_file(manager, jobs, data_directory):
    def reject_row(job):
        raise InvalidInputError("Bad row: Priya Raman", code="invalid_row")

    status = run_job(manager, reject_row)
    assert status.state is JobState.FAILED
    assert status.message == "Bad row: Priya Raman"
    assert jobs.list_jobs()[0].error_code == "invalid_row"
    assert "reject_row" in (data_directory / "tunewell.log").read_text()
    assert not any(b"Priya" in path.read_bytes() for path in data_directory.glob("tunewell.*"))


@pytest.mark.parametrize("work", [lambda job: sys.exit(1), lambda job: object()], ids=["exit", "result is not JSON"])
def test_abnormal_end_fails_the_job(manager, work):
    assert run_job(manager, work).state is JobState.FAILED


def test_waiting_job_names_its_request_and_close_cancels_it(manager, workspace):
    queue = workspace.approval_queue
    prompt = ApprovalPrompt(subject="test", summary="Do it.", rationale="It is risky.")
    status = run_job(manager, lambda job: queue.wait_for_approval(queue.create_request(prompt), job))
    assert status.state is JobState.WAITING
    assert queue.get_request(status.request).origin == "rest"
    manager.close()
    assert manager.get_status(status.job).state is JobState.STOPPED
    assert queue.get_request(status.request).state == "cancelled"


def test_job_of_another_manager_is_unknown(manager, workspace):
    job_id = run_job(manager, lambda job: 1).job
    with closing(JobManager(workspace.database, workspace.approval_queue)) as restarted_manager:
        assert restarted_manager.get_status(job_id).state is JobState.UNKNOWN


def test_only_recent_results_are_retained(manager, monkeypatch):
    monkeypatch.setattr(job_manager, "MAX_RETAINED_RESULT_COUNT", 1)
    job_ids = [run_job(manager, lambda job: 1).job for _ in range(3)]
    assert [manager.get_status(job_id).state for job_id in job_ids] == ["unknown", "done", "done"]


@pytest.mark.parametrize(("is_recorded", "expected_kinds"), [(True, [JobKind.WINDOW]), (False, [])])
def test_window_receives_events_and_the_raw_result(manager, jobs, is_recorded, expected_kinds):
    events = []
    result = object()

    def compute_result(job):
        job.report_event(ProgressEvent(message="Reading"))
        return result

    _, future = submit_work(manager, compute_result, events.append, is_recorded=is_recorded)
    assert future.result(TIMEOUT_SECONDS) is result
    assert events == [ProgressEvent(message="Reading")]
    assert [record.kind for record in jobs.list_jobs()] == expected_kinds


def test_cancelled_window_job_receives_the_error(manager, jobs):
    job, future = submit_work(manager, sleep_until_cancelled)
    job.request_cancellation()
    assert isinstance(future.exception(TIMEOUT_SECONDS), JobCancelledError)
    assert jobs.list_jobs()[0].state is JobState.STOPPED


def test_close_waits_for_short_reads_and_rejects_new_jobs(manager):
    _, future = submit_work(manager, sleep_until_cancelled, is_recorded=False)
    manager.close(timeout_seconds=None)
    assert future.done()
    with pytest.raises(InvalidStateError) as error:
        manager.start_job(lambda job: 1, ORIGIN)
    assert error.value.code == "job_manager_closed"


def test_close_returns_after_its_timeout_if_a_job_ignores_cancellation(manager):
    has_started = threading.Event()
    may_finish = threading.Event()

    def ignore_cancellation(job):
        has_started.set()
        may_finish.wait(TIMEOUT_SECONDS)

    _, future = submit_work(manager, ignore_cancellation)
    assert has_started.wait(TIMEOUT_SECONDS)
    manager.close(timeout_seconds=0.05)
    assert not future.done()
    may_finish.set()
