import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunewell.core.clock import get_utc_now
from tunewell.core.errors import InvalidInputError, InvalidStateError, JobCancelledError
from tunewell.safety.approvals import ApprovalPrompt, ApprovalQueue, get_approval_timeout
from tunewell.storage import AuditLog, Database

PROMPT = ApprovalPrompt(subject="test", summary="Do it.", rationale="It is risky.")
STATES_BY_OPERATION = {"approve": "approved", "reject": "rejected", "cancel": "cancelled", "expire": "timed-out"}

# Calls the method named by its second argument on each request id that it reads, and prints the state or error code.
RESOLVER_SCRIPT = """
import sys
from pathlib import Path
from tunewell.core.errors import TunewellError
from tunewell.safety.approvals import ApprovalQueue
from tunewell.storage import AuditLog, Database

database = Database(Path(sys.argv[1]))
resolve_request = getattr(ApprovalQueue(database, AuditLog(database)), sys.argv[2])
print("ready", flush=True)
for line in sys.stdin:
    try:
        print(resolve_request(line.strip(), "Ana").state, flush=True)
    except TunewellError as error:
        print(error.code, flush=True)
"""


def test_concurrent_resolutions_have_one_outcome(workspace):
    def start_resolver(method_name):
        command = [sys.executable, "-c", RESOLVER_SCRIPT, workspace.database.path, method_name]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    with start_resolver("approve_request") as approver, start_resolver("reject_request") as rejecter:
        processes = (approver, rejecter)
        assert [process.stdout.readline() for process in processes] == ["ready\n", "ready\n"]
        for _ in range(25):
            request = workspace.approval_queue.create_request(PROMPT)
            for process in processes:
                print(request.id, file=process.stdin, flush=True)
            outputs = {process.stdout.readline().strip() for process in processes}
            assert outputs == {"request_already_resolved", workspace.approval_queue.get_request(request.id).state}
            assert len(list(workspace.audit_log.search_entries(request.id))) == 2


def try_operation(operation):
    """Call `operation`, and return whether the state of the request allowed it."""
    try:
        operation()
    except InvalidStateError:
        return False
    return True


@given(st.lists(st.sampled_from([*STATES_BY_OPERATION, "consume", "consume with another digest"]), max_size=7))
def test_request_is_resolved_once_and_consumed_once(operation_names):
    with (
        TemporaryDirectory() as directory,
        closing(Database(Path(directory) / "tunewell.db")) as database,
        patch("tunewell.safety.approvals.get_utc_now", return_value=get_utc_now()) as clock,
    ):
        audit_log = AuditLog(database)
        queue = ApprovalQueue(database, audit_log)
        request = queue.create_request(PROMPT)

        def advance_past_timeout():
            clock.return_value += timedelta(seconds=get_approval_timeout() + 1)

        operations = {
            "approve": lambda: queue.approve_request(request.id, "Ana"),
            "reject": lambda: queue.reject_request(request.id, "Ana"),
            "cancel": lambda: queue.cancel_request(request.id, "No longer needed."),
            "expire": advance_past_timeout,
            "consume": lambda: queue.consume_approval(request.id, request.digest),
            "consume with another digest": lambda: queue.consume_approval(request.id, "another digest"),
        }
        expected_state = "pending"
        is_consumed = False
        for name in operation_names:
            allowed_names = {"cancel", "expire"}
            if expected_state == "pending":
                allowed_names |= {"approve", "reject"}
                expected_state = STATES_BY_OPERATION.get(name, "pending")
            elif expected_state == "approved" and not is_consumed:
                allowed_names.add("consume")
                is_consumed = name == "consume"
            assert try_operation(operations[name]) == (name in allowed_names)
            stored_request = queue.get_request(request.id)
            assert stored_request.state == expected_state
            assert stored_request.used == is_consumed
        assert audit_log.verify_chain() == (1 if expected_state == "pending" else 2)


def test_approval_requires_an_actor(workspace):
    request = workspace.approval_queue.create_request(PROMPT)
    with pytest.raises(InvalidInputError) as error:
        workspace.approval_queue.approve_request(request.id, "  ")
    assert error.value.code == "actor_required"
    assert workspace.approval_queue.list_pending() == [request]


def test_failed_effect_rolls_back_the_approval(workspace):
    def write_then_fail(request):
        workspace.preferences.update_value(name="uncommitted")
        raise RuntimeError

    workspace.approval_queue.register_effect("operation", write_then_fail)
    request = workspace.approval_queue.create_request(PROMPT)
    with pytest.raises(RuntimeError):
        workspace.approval_queue.approve_request(request.id, "Ana")
    assert workspace.approval_queue.list_pending() == [request]
    assert workspace.preferences.get_value().name == ""


def test_cancelling_the_job_cancels_its_request(workspace, job):
    request = workspace.approval_queue.create_request(PROMPT)
    job.request_cancellation()
    with pytest.raises(JobCancelledError):
        workspace.approval_queue.wait_for_approval(request, job)
    assert [resolved.state for resolved in workspace.approval_queue.list_resolved()] == ["cancelled"]


def test_default_timeout_is_five_minutes(monkeypatch):
    monkeypatch.delenv("HITL_TIMEOUT_SEC")
    assert get_approval_timeout() == 300


@pytest.mark.parametrize("value", ["soon", "0", "-1", "nan", "inf"])
def test_invalid_timeout_is_rejected(monkeypatch, value):
    monkeypatch.setenv("HITL_TIMEOUT_SEC", value)
    with pytest.raises(InvalidInputError) as error:
        get_approval_timeout()
    assert error.value.code == "invalid_approval_timeout"
