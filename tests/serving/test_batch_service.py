import pytest

from tests.fake_model import classify_ticket, generate_tickets
from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidStateError, JobCancelledError
from tunewell.core.jobs import Job, JobState
from tunewell.llm.protocol import Completion
from tunewell.serving.batch_run import RowFilter
from tunewell.storage import JobKind, JobRepository


def cancel_after_requests(workspace, model, run, request_count):
    """Execute `run`, cancel it after `request_count` model requests, and return it as stored."""
    job = Job()
    last_request_number = len(model.requests) + request_count

    def generate_reply(request):
        if len(model.requests) == last_request_number:
            job.request_cancellation()
        return "Delivery"

    model.script = generate_reply
    with pytest.raises(JobCancelledError):
        workspace.batch_service.execute_batch_run(run.id, job)
    return workspace.batch_repository.get_run(run.id)


def test_a_paused_run_resumes_after_a_restart_without_repeating_a_request(
    workspace, create_workflow, create_batch_run, model, job, tmp_path
):
    create_workflow()
    paused = cancel_after_requests(workspace, model, create_batch_run(100), 50)
    assert paused.state == "paused"
    assert 0 < paused.completed_count <= 50
    assert workspace.batch_repository.count_rows(paused, RowFilter.PREDICTED) == paused.completed_count
    assert create_batch_run(100).id == paused.id
    with pytest.raises(InvalidStateError) as error:
        workspace.predictions.save_batch_run(paused.id, tmp_path / "out.csv")
    assert error.value.code == "batch_run_incomplete"

    with Workspace() as reopened:
        assert reopened.batch_service.execute_batch_run(paused.id, job).state == "finished"
    assert len(model.requests) == len(set(model.requests)) == 100


def test_each_execution_is_recorded_in_the_jobs_table(workspace, create_workflow, create_batch_run, model, job):
    record = create_workflow()
    run = cancel_after_requests(workspace, model, create_batch_run(10), 5)
    workspace.batch_service.execute_batch_run(run.id, job)
    job_records = JobRepository(workspace.database).list_jobs(record.id)
    assert [(job_record.kind, job_record.subject, job_record.state) for job_record in job_records] == [
        (JobKind.BATCH_RUN, run.id, JobState.STOPPED),
        (JobKind.BATCH_RUN, run.id, JobState.DONE),
    ]


def test_a_run_that_is_stored_as_running_without_a_job_is_interrupted(workspace, create_workflow, create_batch_run):
    record = create_workflow()
    run = workspace.batch_repository.update_run(create_batch_run().id, state="running")
    with JobRepository(workspace.database).record_job(JobKind.BATCH_RUN, run.id, owner=record.id):
        assert workspace.batch_repository.get_run(run.id).state == "running"
    assert workspace.batch_repository.get_run(run.id).state == "interrupted"
    assert [listed.state for listed in workspace.batch_repository.list_runs(record)] == ["interrupted"]


def test_a_run_never_mixes_the_predictions_of_two_versions(workspace, tuned_workflow, run_batch, model):
    run = run_batch(100)
    workspace.version_service.roll_back_version("Tickets", "Ana")
    paused = cancel_after_requests(workspace, model, run, 50)
    assert paused.version == 0
    assert {row.answer for row in workspace.batch_repository.list_rows(paused)} == {"Delivery", None}


def test_a_failed_request_or_an_empty_input_affects_only_its_own_row(workspace, create_workflow, run_batch, model):
    create_workflow()
    model.script = lambda request: Completion(error="It died.") if "second" in request.prompt[-1].text else "Billing"
    rows = workspace.batch_repository.list_rows(run_batch(["first", "second", " ", "fourth"]))
    assert [row.answer for row in rows] == ["Billing", None, None, "Billing"]
    assert ["It died." in row.reason for row in rows] == [False, True, False, False]


def test_examples_are_never_drawn_as_spot_checks(workspace, tuned_workflow, run_batch):
    example_inputs = [example.input for example in generate_tickets(90) + generate_tickets(45, 1)]
    new_input = generate_tickets(1, 9)[0].input
    run = run_batch([*example_inputs, new_input])
    assert [row.input for row in workspace.batch_repository.list_rows(run, RowFilter.SPOT_CHECKS)] == [new_input]


def test_a_trial_flags_every_prediction_and_activates_nothing(workspace, create_workflow, run_batch, job):
    create_workflow(examples=generate_tickets(30))
    with pytest.raises(InvalidStateError) as error:
        run_batch(is_trial=True)
    assert error.value.code == "no_trial_candidate"

    workspace.tuning_service.run_round("Tickets", job, 1)
    run = run_batch(is_trial=True)

    rows = workspace.batch_repository.list_rows(run)
    assert [row.answer for row in rows] == [classify_ticket(row.input) for row in rows]
    assert {row.status for row in rows} == {"needs-review"}
    assert run.version is None
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 0
