import time
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

from tunewell.rest import create_app

WAIT_TIMEOUT_SECONDS = 20


def build_step(action, **params):
    return {"action": action, "params": params}


def build_goal(*steps):
    return {"goal": "Handle the files", "subtasks": list(steps)}


WRITE_NOTE_GOAL = build_goal(build_step("write_file", path="note.txt", text="hello"))


class TokenClient:
    """Calls the API with one bearer token."""

    def __init__(self, client, token):
        self._client = client
        self.headers = {"Authorization": f"Bearer {token}"}

    def send_get(self, path, **headers):
        return self._client.get(path, headers=self.headers | headers)

    def send_post(self, path, body=None):
        return self._client.post(path, json=body, headers=self.headers)

    def submit_goal(self, goal):
        """Submit `goal`, and return the response once its run has ended or waits for approval."""
        return self.send_post(f"/api/goals?wait={WAIT_TIMEOUT_SECONDS}", goal)

    def wait_until(self, path, condition):
        """Poll `path` until its JSON satisfies `condition`, and return that JSON."""
        deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
        while not condition(body := self.send_get(path).json()):
            assert time.monotonic() < deadline, f"Timed out. The last response was: {body}"
            time.sleep(0.02)
        return body


@contextmanager
def start_server(workspace, working_directory, granted_directories=()):
    """Start a separate application, and yield a client with its submit token."""
    app = create_app(workspace, working_directory, granted_directories)
    with TestClient(app, base_url="http://localhost") as client:
        yield TokenClient(client, (workspace.data_directory / "submit.token").read_text())


@pytest.fixture
def client(workspace, tmp_path):
    with TestClient(create_app(workspace, tmp_path, [tmp_path]), base_url="http://127.0.0.1:8000") as client:
        yield client


@pytest.fixture
def submitter(client, data_directory):
    return TokenClient(client, (data_directory / "submit.token").read_text())


@pytest.fixture
def approver(client, data_directory):
    return TokenClient(client, (data_directory / "approve.token").read_text())


@pytest.fixture
def request_id(submitter):
    """The id of a pending request from the submit token."""
    return submitter.send_post("/api/hitl/request", {"summary": "Send the report"}).json()["id"]
