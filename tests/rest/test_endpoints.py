import json
import re
import threading
from pathlib import Path

import pytest

from tests.rest.conftest import WRITE_NOTE_GOAL, build_goal, build_step, start_server

DOCUMENTATION = (Path(__file__).parents[2] / "docs/rest.md").read_text(encoding="utf-8")


def test_documented_examples_work(submitter):
    examples = re.findall(r"```http\nPOST (\S+)\n(.*?)```", DOCUMENTATION, re.DOTALL)
    responses = [submitter.send_post(path, json.loads(body)) for path, body in examples]
    assert [response.status_code for response in responses] == [201, 202, 200]
    assert responses[-1].json() == json.loads(re.search(r"```json(.*?)```", DOCUMENTATION, re.DOTALL)[1])


def test_hazard_check_is_exact_and_records_nothing(client, workspace):
    def is_safe(**params):
        return client.post("/invoke/csf", json={"operation": "verify", "params": params}).json()["is_safe"]

    entry_count = workspace.audit_log.count_entries()
    assert is_safe(hazards={"a": 0.1, "b": 0.2}, epsilon=0.3)
    assert not is_safe(hazards={"a": 0.1, "b": 0.2})
    assert is_safe(hazards={"a": 0.1, "b": 0.2}, strategy="worst_case")
    assert not is_safe(hazards={"a": 0.1}, epsilon=0)
    assert workspace.audit_log.count_entries() == entry_count


def test_request_is_approved_once_with_a_matching_digest(submitter, approver, request_id):
    (request,) = approver.send_get("/api/hitl/pending").json()
    approval_path = f"/api/hitl/approve/{request_id}"
    assert approver.send_post(approval_path, {"by": "Ada", "digest": "other"}).status_code == 409
    assert approver.send_post(approval_path, {"by": " "}).status_code == 422
    assert approver.send_post(approval_path, {"by": "Ada", "digest": request["digest"]}).status_code == 200

    late_response = approver.send_post(f"/api/hitl/reject/{request_id}", {"by": "Bo"})
    assert (late_response.status_code, late_response.json()["code"]) == (409, "request_already_resolved")
    assert submitter.send_post(f"/api/hitl/cancel/{request_id}").status_code == 409


def test_approval_appears_in_the_audit_history_and_statistics(submitter, approver, request_id):
    approver.send_post(f"/api/hitl/approve/{request_id}", {"by": "Ada"})
    submitter.send_post("/api/hitl/request", {"summary": f"Not {request_id}"})

    entries = submitter.send_get(f"/api/hitl/audit/{request_id}").json()["entries"]
    assert [(entry["details"]["state"], entry["by"]) for entry in entries] == [("pending", ""), ("approved", "Ada")]
    assert [request["id"] for request in submitter.send_get("/api/hitl/history").json()] == [request_id]
    statistics = submitter.send_get("/api/hitl/stats").json()
    assert (statistics["total"], statistics["states"]["approved"], statistics["states"]["pending"]) == (2, 1, 1)


def test_wait_ends_at_the_decision_or_the_timeout(submitter, approver, request_id):
    assert submitter.send_get(f"/api/hitl/wait/{request_id}?timeout=0").json()["state"] == "pending"

    rejection = {"by": "Bo", "reason": "Not yet"}
    timer = threading.Timer(0.1, approver.send_post, [f"/api/hitl/reject/{request_id}", rejection])
    timer.start()
    request = submitter.send_get(f"/api/hitl/wait/{request_id}").json()
    timer.join()
    assert (request["state"], request["reason"]) == ("rejected", "Not yet")


def test_unresolved_request_times_out(submitter, monkeypatch, workspace):
    monkeypatch.setenv("HITL_TIMEOUT_SEC", "0.05")
    config = submitter.send_get("/api/hitl/config").json()
    assert config["timeout_seconds"] == 0.05
    assert config["signature"] == workspace.authorizer.policy.signature

    request_id = submitter.send_post("/api/hitl/request", {"summary": "Quick"}).json()["id"]
    assert submitter.send_get(f"/api/hitl/wait/{request_id}").json()["state"] == "timed-out"


def test_unknown_id_gives_404(submitter, approver):
    for path in ("hitl/request", "hitl/wait", "hitl/audit", "goals", "jobs"):
        assert submitter.send_get(f"/api/{path}/none").status_code == 404
    for verb in ("approve", "reject", "cancel"):
        assert approver.send_post(f"/api/hitl/{verb}/none", {"by": "Ada"}).status_code == 404
    assert submitter.send_post("/api/workflows/none/run", {"inputs": ["a"]}).status_code == 404


def test_external_request_cannot_imitate_an_activation(submitter, approver, workspace, create_workflow, job):
    record = create_workflow()
    workspace.tuning.run_round(record.id, job, 1)
    (activation,) = workspace.approval_queue.list_pending()
    for key in ("kind", "effect", "subject"):
        body = {"summary": "Go", key: getattr(activation, key)}
        assert submitter.send_post("/api/hitl/request", body).status_code == 422

    body = {"summary": activation.summary, "why": activation.rationale}
    imitation = submitter.send_post("/api/hitl/request", body).json()
    assert imitation["summary"].startswith("Another program asks:")
    approver.send_post(f"/api/hitl/approve/{imitation['id']}", {"by": "Ada"})
    assert workspace.workflow_service.get_workflow(record.id).active_version == 0
    approver.send_post(f"/api/hitl/approve/{activation.id}", {"by": "Ada"})
    assert workspace.workflow_service.get_workflow(record.id).active_version == 1


def test_submit_token_cancels_only_an_external_request(submitter, approver, request_id, tmp_path):
    run = submitter.submit_goal(WRITE_NOTE_GOAL).json()
    cancellation_path = f"/api/hitl/cancel/{run['pending'][0]}"
    assert submitter.send_post(cancellation_path).status_code == 403
    assert submitter.send_post(f"/api/hitl/cancel/{request_id}").json()["state"] == "cancelled"

    approver.send_post(cancellation_path)
    submitter.wait_until(f"/api/goals/{run['id']}", lambda body: body["status"] == "rejected")
    assert not (tmp_path / "note.txt").exists()


@pytest.mark.parametrize(("action", "named_value"), [("write_fil", "write_file"), ("write_file", "lacks")])
def test_invalid_goal_is_rejected_with_the_reason(submitter, action, named_value):
    response = submitter.submit_goal(build_goal(build_step(action)))
    assert response.status_code == 422
    assert named_value in response.json()["detail"]


def test_shutdown_pauses_goals_and_cancels_their_requests(workspace, tmp_path):
    with start_server(workspace, tmp_path, [tmp_path]) as submitter:
        run = submitter.submit_goal(WRITE_NOTE_GOAL).json()
    assert workspace.goal_repository.get_run(run["id"]).status == "paused"
    assert workspace.approval_queue.get_request(run["pending"][0]).state == "cancelled"


def test_workflow_responds_immediately_unless_it_needs_approval(submitter, approver, workspace, create_workflow, model):
    create_workflow("In/out")
    model.script = lambda request: "Delivery"
    path = "/api/workflows/In/out/run"
    response = submitter.send_post(path, {"inputs": ["Where is my parcel?"]})
    assert response.status_code == 200
    assert response.json()["result"]["answers"][0]["answer"] == "Delivery"

    workspace.safety.update_policy("Ada", epsilon=0)
    response = submitter.send_post(path, {"inputs": ["And now?"]})
    job_status = response.json()
    assert (response.status_code, job_status["state"], job_status["result"]) == (202, "waiting", None)
    approver.send_post(f"/api/hitl/approve/{job_status['request']}", {"by": "Ada"})
    assert submitter.send_get(f"/api/jobs/{job_status['job']}?wait=20").json()["state"] == "done"


def test_failed_prediction_gives_409_with_the_code_of_its_job(submitter, workspace, create_workflow, tmp_path):
    workspace.workflows.export_workflow(create_workflow().id, tmp_path / "export.json")
    workspace.workflows.import_workflow(tmp_path / "export.json", "Unconfirmed")
    response = submitter.send_post("/api/workflows/Unconfirmed/run", {"inputs": ["a"]})
    assert (response.status_code, response.json()["code"]) == (409, "workflow_not_confirmed")
