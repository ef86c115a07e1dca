import csv
from contextlib import ExitStack, closing

import pytest

from tests.fake_model import generate_tickets
from tests.loopback_server import LoopbackServer
from tests.safety.fake_approver import FakeApprover
from tunewell.core.validation import validate_input
from tunewell.goals.definition import Goal
from tunewell.storage import JobRepository


class MockWebServer(LoopbackServer):
    """Serves a page at every path except /missing, and records each request's method, path and body."""

    def __init__(self):
        self.requests = []
        self.redirects = {}
        super().__init__(self._build_response)

    def _build_response(self, request, body):
        self.requests.append((request.command, request.path, body.decode()))
        if request.path in self.redirects:
            return 307, {"Location": self.redirects[request.path]}, b""
        status = 404 if request.path == "/missing" else 200
        return status, {}, b"A page."


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture
def goal_directory(tmp_path):
    """A goal's base directory, with note.txt, examples.csv, and the unlabeled new.csv."""
    directory = tmp_path / "goal"
    directory.mkdir()
    (directory / "note.txt").write_text("The parcel left on Monday.\n")
    example_rows = [[ticket.input, ticket.expected] for ticket in generate_tickets(135)]
    write_csv(directory / "examples.csv", [["text", "team"], *example_rows])
    new_rows = [[ticket.input, price] for price, ticket in enumerate(generate_tickets(10, seed=5))]
    write_csv(directory / "new.csv", [["text", "price"], *new_rows])
    return directory


@pytest.fixture
def execute_goal(workspace, goal_directory):
    """A function that executes a `Goal`. Without an `approver`, every request is approved."""

    def execute_goal(goal, approver=None):
        job = (approver or FakeApprover(workspace)).job
        run = workspace.goals.prepare_run(goal, goal_directory, job)
        return workspace.goals.execute_run(run.id, job)

    return execute_goal


@pytest.fixture
def run_goal(execute_goal):
    """A function that executes a goal with `steps`. `controls` are further keys of the goal's JSON."""

    def run_goal(*steps, approver=None, **controls):
        goal = validate_input(Goal, {"goal": "Do the chores", "subtasks": list(steps), **controls}, "The goal")
        return execute_goal(goal, approver)

    return run_goal


@pytest.fixture
def get_error_code(workspace):
    """A function that returns the error code of a run's latest job."""

    def get_error_code(run):
        jobs = [job for job in JobRepository(workspace.database).list_jobs() if job.subject == run.id]
        return jobs[-1].error_code

    return get_error_code


@pytest.fixture
def start_web_server(monkeypatch):
    """A function that starts a `MockWebServer` for the duration of the test."""
    monkeypatch.setenv("no_proxy", "*")
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(MockWebServer()))
