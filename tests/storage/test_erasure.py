import shutil

import pytest

from tests.fake_model import generate_tickets
from tunewell.core.errors import InvalidStateError
from tunewell.datasets.example import Example
from tunewell.goals.definition import Goal
from tunewell.safety.approvals import ApprovalPrompt, Evidence
from tunewell.storage import JobKind, JobRepository
from tunewell.workflows.components import ChainOfThought

TRAIN_EXAMPLES = generate_tickets(90)
TRAIN_INPUTS = [example.input for example in TRAIN_EXAMPLES]
HELD_OUT_INPUTS = [example.input for example in generate_tickets(45, seed=1)]
BATCH_INPUTS = [example.input for example in generate_tickets(5, seed=7)]
ALL_INPUTS = [*TRAIN_INPUTS, *HELD_OUT_INPUTS, *BATCH_INPUTS]
RANDOM_SUFFIX_LENGTH = 15


def find_files_containing(directory, texts):
    """Return the names of the files under `directory` that contain the random suffix of any of `texts`."""
    suffixes = [text[-RANDOM_SUFFIX_LENGTH:].encode() for text in texts]
    contents = {path.name: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
    return {name for name, content in contents.items() if any(suffix in content for suffix in suffixes)}


def run_reading_goal(workspace, job, directory, texts):
    """Run a goal that reads a file with `texts`, and return the run."""
    (directory / "rows.txt").write_text("\n".join(["Unrelated first line", *texts]))
    step = {"id": "read", "action": "read_file", "params": {"path": "rows.txt"}}
    goal = Goal.model_validate({"goal": "Read the rows", "subtasks": [step]})
    run = workspace.goals.prepare_run(goal, directory, job)
    return workspace.goal_executor.execute_run(run.id, job)


@pytest.fixture
def batch_run(workspace, tuned_workflow, create_batch_run, job):
    return workspace.batch_service.execute_batch_run(create_batch_run(len(BATCH_INPUTS)).id, job)


@pytest.fixture
def replicate_texts(workspace, batch_run, job, data_directory, tmp_path):
    """Return a function that puts texts in a goal run, a request, the old log and copies of the database."""

    def replicate_texts(texts):
        goal_run = run_reading_goal(workspace, job, tmp_path, texts)
        evidence = Evidence(title="Rows", text="\n".join(f"{text} → Billing" for text in texts))
        prompt = ApprovalPrompt(subject=goal_run.id, summary="Save.", rationale="A file.", evidence=(evidence,))
        workspace.approval_queue.create_request(prompt)
        (data_directory / "window.log").write_text(f"Failed on {texts[0]}")
        backup_path = tmp_path / "backup.db"
        workspace.system.create_backup(backup_path)
        workspace.system.restore_backup(backup_path)
        shutil.copy(backup_path, data_directory / "before-format-2.db")
        (data_directory / "damaged-1.db").write_bytes(backup_path.read_bytes()[100:])
        assert len(find_files_containing(data_directory, texts)) >= 5
        return goal_run

    return replicate_texts


def test_deleted_workflow_is_in_no_file(workspace, replicate_texts, data_directory):
    goal_run = replicate_texts(ALL_INPUTS)
    workspace.workflow_service.delete_workflow("Tickets")
    assert find_files_containing(data_directory, ALL_INPUTS) == set()
    step_result = workspace.goal_repository.get_run(goal_run.id).steps[0].result
    assert step_result.text.startswith("Unrelated first line\n[deleted]")
    assert workspace.approval_queue.list_pending() == []
    workspace.system.restore_backup(next(data_directory.glob("before-restore-*.db")))
    assert workspace.audit_log.verify_chain()


def test_deleted_workflow_leaves_no_jobs_and_a_valid_audit_log(workspace, tuned_workflow, batch_run, data_directory):
    jobs = JobRepository(workspace.database)
    assert [record.kind for record in jobs.list_jobs(tuned_workflow.id)] == [JobKind.ROUND, JobKind.BATCH_RUN]
    workspace.workflow_service.delete_workflow("Tickets", "Ana")
    assert jobs.list_jobs() == []
    assert find_files_containing(data_directory, ALL_INPUTS) == set()
    assert workspace.audit_log.verify_chain()


def test_deleted_batch_run_is_in_no_file(workspace, batch_run, replicate_texts, data_directory):
    replicate_texts(BATCH_INPUTS)
    workspace.batch_service.delete_run(batch_run)
    assert find_files_containing(data_directory, BATCH_INPUTS) == set()


def test_deleted_example_is_in_no_file_and_the_version_still_works(
    workspace, tuned_workflow, replicate_texts, data_directory, job
):
    round_repository = workspace.tuning_service.round_repository
    text = round_repository.list_rounds(tuned_workflow)[0].prediction_diffs[0].input
    index = TRAIN_INPUTS.index(text)
    version = workspace.version_service.get_version(tuned_workflow)
    quoting_config = version.config.add_steps(ChainOfThought(worked_examples=(TRAIN_EXAMPLES[index],)))
    quoting_config = quoting_config.copy_with(hints=(f"See “{text}”.",))
    workspace.workflow_repository.save_version(tuned_workflow, version.copy_with(number=2, config=quoting_config))
    replicate_texts([text])

    workspace.example_service.remove_examples("Tickets", [index])

    assert find_files_containing(data_directory, [text]) == set()
    result = workspace.prediction_service.predict_one("Tickets", text, job)
    assert result.prediction.text == TRAIN_EXAMPLES[index].expected
    assert result.confidence > 0.5
    assert text not in [example.input for example in result.nearest_examples]
    assert workspace.version_service.describe_deletions(tuned_workflow, version) == "1 example deleted since approval."
    assert workspace.version_service.get_version(tuned_workflow, 2).config.hints == ("See “[deleted]”.",)
    assert round_repository.list_rounds(tuned_workflow)[0].outcome == "recommend"


def test_edited_input_revealed_example_and_notes_are_in_no_file(workspace, create_workflow, data_directory):
    create_workflow()
    example_service = workspace.example_service
    note = "Refunds over 40 go to Priya Raman."
    example_service.set_reference_notes("Tickets", [note])
    workspace.workflow_service.confirm_workflow("Tickets", "Ann")

    example_service.edit_example("Tickets", 0, Example(input="invoice without the name", expected="Billing"))
    revealed_example = example_service.reveal_held_out_example("Tickets", 3)
    train_set = example_service.get_train_set(workspace.workflow_service.get_workflow("Tickets"))
    example_service.remove_examples("Tickets", [train_set.examples.index(revealed_example)])
    example_service.set_reference_notes("Tickets", [])

    assert find_files_containing(data_directory, [TRAIN_INPUTS[0], revealed_example.input, note]) == set()


@pytest.mark.parametrize(("deleted_count", "expected_version"), [(30, 1), (90, 0)])
def test_deleting_many_examples_discards_the_calibration(
    workspace, tuned_workflow, job, deleted_count, expected_version
):
    workspace.example_service.remove_examples("Tickets", range(deleted_count))
    result = workspace.prediction_service.predict_one("Tickets", BATCH_INPUTS[0], job)
    assert result.confidence is None
    assert result.version == expected_version


def test_quoting_goal_run_blocks_deletion_while_running_and_is_stopped_otherwise(
    workspace, create_workflow, job, tmp_path
):
    create_workflow()
    run = run_reading_goal(workspace, job, tmp_path, [TRAIN_INPUTS[0]])
    workspace.goal_repository.save_run(run.copy_with(status="running"))
    jobs = JobRepository(workspace.database)
    with jobs.record_job(JobKind.GOAL_RUN, run.id), pytest.raises(InvalidStateError) as error:
        workspace.workflow_service.delete_workflow("Tickets")
    assert error.value.code == "text_in_use_by_goal"

    workspace.workflow_service.delete_workflow("Tickets")
    assert workspace.goal_repository.get_run(run.id).status == "stopped"
