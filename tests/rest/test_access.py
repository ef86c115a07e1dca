import os
import re
import socket
import subprocess
import sys

import httpx2
import pytest

from tests.rest.conftest import WRITE_NOTE_GOAL, TokenClient, build_goal, build_step
from tunewell.core.errors import TunewellError
from tunewell.rest import serve_http
from tunewell.rest.auth import TokenStore
from tunewell.rest.middleware import MAX_BODY_BYTES


def list_routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [(method, re.sub(r"\{\w+\}", "x", path)) for path, methods in paths.items() for method in methods]


@pytest.mark.parametrize(
    "headers",
    [{}, {"Authorization": "Bearer " + "x" * 43}, {"Authorization": "Bearer é".encode()}],
    ids=["missing", "unknown", "non-ASCII"],
)
def test_every_route_except_the_hazard_check_needs_a_known_token(client, headers):
    routes = list_routes(client)
    public_paths = [path for method, path in routes if client.request(method, path, headers=headers).status_code != 401]
    assert public_paths == ["/invoke/csf"]
    assert sum(path.startswith("/api/hitl/") for _, path in routes) == 11


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "shop.example"}, "host_not_allowed"),
        ({"Host": "127.0.0.1.shop.example:8000"}, "host_not_allowed"),
        ({"Origin": "https://shop.example"}, "origin_not_allowed"),
        ({"Origin": "http://localhost:3000"}, "origin_not_allowed"),
        ({"Origin": "null"}, "origin_not_allowed"),
        ({"Sec-Fetch-Site": "cross-site"}, "origin_not_allowed"),
    ],
)
def test_no_route_answers_a_web_page_even_with_a_token(client, approver, headers, code):
    for method, path in [*list_routes(client), ("get", "/openapi.json"), ("options", "/invoke/csf")]:
        response = client.request(method, path, headers=approver.headers | headers)
        assert (response.status_code, response.json()["code"]) == (403, code), path


def test_loopback_host_may_have_any_port(approver):
    assert approver.send_get("/api/hitl/pending", Host="localhost:9000").status_code == 200


def test_submit_token_cannot_resolve_and_approve_token_cannot_submit(submitter, approver, request_id, workspace):
    for verb in ("approve", "reject"):
        assert submitter.send_post(f"/api/hitl/{verb}/{request_id}", {"by": "Ada"}).status_code == 403
    assert approver.send_post("/api/hitl/request", {"summary": "More"}).status_code == 403
    assert approver.submit_goal(WRITE_NOTE_GOAL).status_code == 403
    assert approver.send_post("/api/workflows/x/run", {"inputs": ["a"]}).status_code == 403
    assert [request.id for request in workspace.approval_queue.list_pending()] == [request_id]


def test_submitted_goal_cannot_read_the_approve_token(submitter, data_directory, tmp_path):
    def submit_read_goal(path):
        first_step = build_step("read_file", path="name.txt") | {"id": "name"}
        return submitter.submit_goal(build_goal(first_step, build_step("read_file", path=path)))

    (tmp_path / "name.txt").write_text("home/approve.token")
    codes_by_path = {
        str(data_directory / "approve.token"): "path_protected",
        "models/../home/approve.token": "path_protected",
        "{{step:name}}": "step_reference_in_path",
    }
    for path, code in codes_by_path.items():
        response = submit_read_goal(path)
        assert (response.status_code, response.json()["code"]) == (422, code)
    assert submit_read_goal("name.txt").json()["status"] == "done"


@pytest.mark.parametrize(("action", "params"), [("read_file", {}), ("write_file", {"text": ""})])
def test_submitted_goal_cannot_access_a_file_outside_the_grant(submitter, tmp_path, tmp_path_factory, action, params):
    private_path = tmp_path_factory.mktemp("private") / "diary.txt"
    private_path.write_text("private words")
    (tmp_path / "link.txt").symlink_to(private_path)
    for path in (str(private_path), f"../{private_path.parent.name}/diary.txt", "link.txt"):
        response = submitter.submit_goal(build_goal(build_step(action, path=path, **params)))
        assert (response.status_code, response.json()["code"]) == (422, "path_not_granted")
    assert submitter.send_get("/api/hitl/pending").json() == []


@pytest.mark.skipif(os.name != "posix", reason="File modes are POSIX-only.")
def test_tokens_are_private_and_persist_across_restarts(tmp_path):
    TokenStore(tmp_path)
    token_path = tmp_path / "approve.token"
    token = token_path.read_text()
    assert token_path.stat().st_mode & 0o777 == 0o600
    assert TokenStore(tmp_path).find_role(token) == "approve"

    token_path.chmod(0o644)
    with pytest.raises(TunewellError) as error:
        TokenStore(tmp_path)
    assert error.value.code == "token_file_not_private"

    token_path.unlink()
    assert TokenStore(tmp_path).find_role(token) is None

    token_path.write_text("")
    with pytest.raises(TunewellError) as error:
        TokenStore(tmp_path)
    assert error.value.code == "token_too_short"


@pytest.mark.parametrize(
    ("content", "status_code", "code"),
    [
        (b" " * (MAX_BODY_BYTES + 1), 413, "body_too_large"),
        (b"{", 422, "invalid_request"),
        (rb'{"operation": "verify", "params": {"hazards": {"\ud800": 0}}}', 422, "unpaired_surrogate"),
        (b'{"operation": "verify", "params": {"hazards": {"a": NaN}}}', 422, "invalid_value"),
        (b'{"operation": "verify", "params": {"hazard": {}}}', 422, "unknown_key"),
    ],
    ids=["too large", "truncated", "surrogate", "NaN", "unknown key"],
)
def test_invalid_body_is_rejected_with_a_code(client, content, status_code, code):
    response = client.post("/invoke/csf", content=content, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()["code"]) == (status_code, code)
    assert response.json()["detail"]


def test_unknown_route_has_a_code(client):
    assert client.get("/api/none").json() == {"detail": "Not Found", "code": "not_found"}


def test_port_in_use_is_reported(workspace):
    with socket.create_server(("127.0.0.1", 0)) as occupied_socket, pytest.raises(TunewellError) as error:
        serve_http(workspace, occupied_socket.getsockname()[1], print)
    assert error.value.code == "port_unavailable"


def test_command_serves_on_loopback_and_prints_no_token(data_directory):
    command = [sys.executable, "-m", "tunewell", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            base_url = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            token = (data_directory / "approve.token").read_text()
            with httpx2.Client(base_url=base_url, trust_env=False, timeout=30) as client:
                assert TokenClient(client, token).send_get("/api/hitl/pending").json() == []
        finally:
            server.terminate()
        assert token not in server.stderr.read()
