"""The submit token sees only its own records, and only granted files."""

import json
import threading

import pytest

from tests.fake_model import generate_tickets
from tests.rest.conftest import WRITE_NOTE_GOAL, build_goal, build_step, start_server
from tests.table_files import write_examples
from tunewell.application.workspace import Workspace
from tunewell.formats.tables.table import Table
from tunewell.goals.definition import Goal
from tunewell.safety.approvals import ApprovalPrompt, Evidence


def submit_step(client, action, **params):
    """Submit a goal of one step, and return the body of the response."""
    return client.submit_goal(build_goal(build_step(action, **params))).json()


def test_submit_token_cannot_see_the_users_runs_or_requests(submitter, approver, workspace, tmp_path, job):
    (tmp_path / "diary.txt").write_text("private words")
    goal = Goal.model_validate(build_goal(build_step("read_file", path="diary.txt")))
    run = workspace.goals.execute_run(workspace.goals.prepare_run(goal, tmp_path, job).id, job)
    evidence = (Evidence(title="Text", text="private words"),)
    prompt = ApprovalPrompt(subject=run.id, summary="Write the diary.", rationale="", evidence=evidence)
    rejected = workspace.approvals.reject_request(workspace.approval_queue.create_request(prompt).id, "Ada")
    pending = workspace.approval_queue.create_request(prompt)

    assert submitter.send_get("/api/hitl/pending").json() == []
    assert submitter.send_get("/api/hitl/history").json() == []
    assert submitter.send_get("/api/hitl/stats").json()["total"] == 0
    ids_by_path = {"goals": run.id, "hitl/request": pending.id, "hitl/wait": rejected.id, "hitl/audit": rejected.id}
    for path, record_id in ids_by_path.items():
        response = submitter.send_get(f"/api/{path}/{record_id}")
        expected_text = submitter.send_get(f"/api/{path}/missing").text.replace("missing", record_id)
        assert (response.status_code, response.text) == (404, expected_text)
        assert "private words" in approver.send_get(f"/api/{path}/{record_id}").text
    assert submitter.send_post(f"/api/hitl/cancel/{pending.id}").status_code == 404
    assert approver.send_get("/api/hitl/stats").json()["states"]["pending"] == 1


def test_history_limit_counts_only_visible_requests(submitter, request_id, workspace):
    workspace.approvals.reject_request(request_id, "Ada")
    later_request = workspace.approval_queue.create_request(ApprovalPrompt(subject="s", summary="Later.", rationale=""))
    workspace.approvals.reject_request(later_request.id, "Ada")
    assert [request["id"] for request in submitter.send_get("/api/hitl/history?limit=1").json()] == [request_id]


def test_origin_persists_across_a_restart(workspace, tmp_path):
    with start_server(workspace, tmp_path, [tmp_path]) as submitter:
        run = submitter.submit_goal(WRITE_NOTE_GOAL).json()
    with Workspace() as reopened_workspace, start_server(reopened_workspace, tmp_path) as submitter:
        assert submitter.send_get(f"/api/goals/{run['id']}").json()["status"] == "paused"
        assert [request["id"] for request in submitter.send_get("/api/hitl/history").json()] == run["pending"]


def test_record_without_origin_belongs_to_the_user(submitter, approver, request_id, workspace):
    workspace.database.connection.execute("UPDATE requests SET body = json_remove(body, '$.origin')")
    assert submitter.send_get(f"/api/hitl/request/{request_id}").status_code == 404
    assert approver.send_get(f"/api/hitl/request/{request_id}").json()["origin"] is None


def test_diff_against_an_existing_file_is_visible_only_to_the_user(submitter, approver, tmp_path):
    (tmp_path / "note.txt").write_text("private words")
    (request_id,) = submitter.submit_goal(WRITE_NOTE_GOAL).json()["pending"]
    for path in ("pending", f"request/{request_id}", f"wait/{request_id}?timeout=0", f"audit/{request_id}"):
        assert "-private words" in approver.send_get(f"/api/hitl/{path}").text
        submitter_text = submitter.send_get(f"/api/hitl/{path}").text
        assert request_id in submitter_text
        assert "private words" not in submitter_text
    approver.send_post(f"/api/hitl/reject/{request_id}", {"by": "Ada"})
    assert [request["evidence"] for request in submitter.send_get("/api/hitl/history").json()] == [[]]


def test_save_answers_uses_only_a_batch_run_of_the_client(submitter, workspace, create_workflow, tmp_path, job):
    def predict_private_table():
        table = Table(["text"], [["private parcel"], ["private invoice"]], [1, 2])
        batch_run = workspace.predictions.create_batch_run("Tickets", table, None, [0])
        workspace.predictions.execute_batch_run(batch_run.id, job)

    create_workflow()
    predict_private_table()
    run = submit_step(submitter, "save_answers", workflow="Tickets", path="answers.csv")
    assert (run["status"], run["pending"]) == ("failed", [])

    # A table to predict may repeat a held-out input.
    (tmp_path / "week.csv").write_text(f"text\nwhere is my parcel\n{generate_tickets(45, seed=1)[0].input}\n")
    assert submit_step(submitter, "run_workflow", workflow="Tickets", path="week.csv")["status"] == "done"
    predict_private_table()
    run = submit_step(submitter, "save_answers", workflow="Tickets", path="answers.csv")
    workspace.approvals.approve_request(run["pending"][0], "Ada")
    submitter.wait_until(f"/api/goals/{run['id']}", lambda body: body["status"] == "done")

    saved_text = (tmp_path / "answers.csv").read_text()
    assert "where is my parcel" in saved_text
    assert "private" not in saved_text


def test_working_directory_is_not_a_grant(workspace, tmp_path):
    (tmp_path / "notes.txt").write_text("some notes")
    with start_server(workspace, tmp_path) as submitter:
        assert "tunewell serve --directory" in submit_step(submitter, "read_file", path="notes.txt")["detail"]
        workspace.safety.grant_directory(tmp_path, "Ada")
        assert submit_step(submitter, "read_file", path="notes.txt")["steps"][0]["result"]["text"] == "some notes"
        workspace.safety.revoke_directory(tmp_path, "Ada")
        assert submit_step(submitter, "read_file", path="notes.txt")["code"] == "path_not_granted"


def test_protected_files_are_rejected_inside_a_grant(submitter, workspace, create_workflow, tmp_path):
    create_workflow()
    held_out = generate_tickets(45, seed=1)
    (tmp_path / ".env").write_text("invoice KEY=1")
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/notes.txt").write_text("invoice remote")
    (tmp_path / "link.txt").symlink_to(tmp_path / ".env")
    write_examples(tmp_path / "renamed.csv", held_out)
    (tmp_path / "rows.json").write_text(json.dumps([example.model_dump() for example in held_out[-2:]]))
    workspace.workflows.export_workflow("Tickets", tmp_path / "export.json")
    workspace.system.create_backup(tmp_path / "backup.db")
    (tmp_path / "public.txt").write_text("invoice terms")

    for name in (".env", ".git/notes.txt", "link.txt", "renamed.csv", "rows.json", "export.json", "backup.db"):
        for action in ("read_file", "analyse_table"):
            # A path is rejected at submission, and content when its step runs.
            body = submit_step(submitter, action, path=name)
            assert (body.get("detail") or body["message"]).startswith("A program cannot read"), (name, body)
    run = submit_step(submitter, "tune_workflow", workflow="Second", examples="renamed.csv", task="Which team?")
    assert "held-out examples" in run["message"]
    search_result = submit_step(submitter, "search_folder", folder=".", query="invoice")["steps"][0]["result"]
    assert (search_result["text"], search_result["warning"]) == ("[public.txt] invoice terms", "")


@pytest.mark.parametrize("change", ["replace_with_link", "revoke_grant"])
def test_path_is_checked_again_when_its_step_runs(workspace, tmp_path, job, change):
    project_directory = tmp_path / "project"
    project_directory.mkdir()
    input_path = project_directory / "input.txt"
    input_path.write_text("private words" if change == "revoke_grant" else "public")
    (tmp_path / "diary.txt").write_text("private words")
    workspace.safety.grant_directory(project_directory, "Ada")
    goal = build_goal(build_step("read_file", path="input.txt")) | {"breakpoints": [{"name": "Pause"}]}
    with start_server(workspace, project_directory) as submitter:
        run = submitter.submit_goal(goal).json()
        if change == "revoke_grant":
            workspace.safety.revoke_directory(project_directory, "Ada")
        else:
            input_path.unlink()
            input_path.symlink_to(tmp_path / "diary.txt")
        workspace.approvals.approve_request(run["pending"][0], "Ada")
        failed_run = submitter.wait_until(f"/api/goals/{run['id']}", lambda body: body["status"] != "running")
    assert (failed_run["status"], failed_run["steps"][0]["result"]) == ("failed", None)
    assert "diary" not in failed_run["message"]

    # The client can read the results of the run, so its restrictions also apply when the user resumes it.
    timer = threading.Timer(10, job.request_cancellation)
    timer.start()
    resumed_run = workspace.goals.execute_run(run["id"], job)
    timer.cancel()
    assert (resumed_run.status, resumed_run.message) == ("failed", failed_run["message"])


def test_activation_step_waits_for_the_user_and_quotes_no_example(submitter, workspace, create_workflow, job):
    workspace.tuning_service.run_round(create_workflow().id, job, 1)
    (request_id,) = submit_step(submitter, "activate_version", workflow="Tickets")["pending"]
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 0
    assert submitter.send_get(f"/api/hitl/request/{request_id}").json()["evidence"] == []

    workspace.approvals.approve_request(request_id, "Ada")
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 1


def test_predictions_have_the_reason_and_the_notice_without_the_file_name(
    submitter, workspace, create_workflow, tmp_path, job
):
    create_workflow()
    workspace.predictions.create_batch_run(
        "Tickets", Table(["text"], [["a parcel"]], [1]), tmp_path / "layoffs.csv", [0]
    )
    notice = "“layoffs.csv” differs from earlier sheets."
    workspace.workflow_service.update_review_policy("Tickets", "Warned.", notice=notice)

    result = submitter.send_post("/api/workflows/Tickets/run", {"inputs": ["my parcel"]}).json()["result"]

    (expected,) = workspace.predictions.predict_many("Tickets", ["my parcel"], job)
    assert (result["answers"][0]["status"], result["answers"][0]["reason"]) == ("needs-review", expected.reason)
    assert result["notice"] == "A sheet differs from earlier sheets."
