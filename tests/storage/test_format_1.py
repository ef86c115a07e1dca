"""Data that release 0.1.0 stored opens without loss."""

import pytest

from tests.fake_model import generate_tickets
from tests.storage.format_1_fixture import EXPECTED, FIXTURE_DIRECTORY, create_format_1_database, edit_format_1_database
from tunewell.application.workspace import Workspace
from tunewell.datasets.hashing import compute_input_hash


@pytest.fixture
def migrated_workspace(data_directory, model):
    create_format_1_database(data_directory / "tunewell.db")
    with Workspace() as workspace:
        yield workspace


def plan_next_test(workspace, held_out_examples):
    input_hashes = [compute_input_hash(example.input) for example in held_out_examples]
    return workspace.tuning_service.alpha_spending_log.plan_next_test(input_hashes)


def get_batch_run(workspace):
    (run,) = workspace.batch_repository.list_runs(workspace.workflow_service.get_workflow("Tickets"))
    return run


@pytest.mark.parametrize("name", EXPECTED["workflows"])
def test_confirmation_versions_rounds_and_error_budget_are_unchanged(migrated_workspace, name):
    expected = EXPECTED["workflows"][name]
    record = migrated_workspace.workflow_service.get_workflow(name)
    assert record.is_confirmed
    assert record.draft.digest == expected["digest"]
    assert record.active_version == expected["active"]

    versions = migrated_workspace.version_service.list_versions(record)
    assert [version.config.digest for version in versions] == expected["recipes"]
    rounds = migrated_workspace.tuning_service.round_repository.list_rounds(record)
    assert [round_record.outcome for round_record in rounds] == expected["outcomes"]

    datasets = migrated_workspace.workflow_repository.datasets
    held_out_set = datasets.get_held_out_set(record.id, record.draft.held_out.digest)
    next_test = plan_next_test(migrated_workspace, held_out_set.examples)
    assert [next_test.number, next_test.level] == pytest.approx(expected["next_look"])


def test_active_version_gives_the_same_answers_and_confidences(migrated_workspace, job):
    # A reviewed input is answered with its human label, so only the other rows show the version's output.
    human_labels = [human_label for *_, human_label in EXPECTED["sheet"]]
    unreviewed_rows = [row for row, label in zip(EXPECTED["answers"], human_labels, strict=True) if label is None]
    inputs, expected_answers, expected_confidences = zip(*unreviewed_rows, strict=True)
    results = migrated_workspace.prediction_service.predict_many("Tickets", inputs, job)
    assert tuple(result.prediction.text for result in results) == expected_answers
    assert [result.confidence for result in results] == pytest.approx(expected_confidences, abs=0.002)


def test_pending_recommendation_can_be_approved(migrated_workspace, job):
    version = migrated_workspace.promotion_service.approve_recommendation("Pending", "Bo", job)
    assert version.config.instruction == "Read closely."


def test_audit_log_requests_and_goal_run_are_intact(migrated_workspace):
    assert migrated_workspace.audit_log.verify_chain() >= EXPECTED["ledger_length"]
    assert "Put a new version" in migrated_workspace.approval_queue.list_resolved()[-1].summary
    goal_run = migrated_workspace.goal_repository.get_run(EXPECTED["goal_run"])
    assert goal_run.status == "done"
    assert goal_run.steps[0].result.text == "Billing"


def test_batch_run_is_intact_and_can_be_exported(migrated_workspace, tmp_path):
    run = get_batch_run(migrated_workspace)
    rows = migrated_workspace.batch_repository.list_rows(run)
    assert [[row.answer, row.confidence, row.human_label] for row in rows] == EXPECTED["sheet"]
    migrated_workspace.predictions.save_batch_run(run.id, tmp_path / "answers.csv")
    assert len((tmp_path / "answers.csv").read_text().splitlines()) == 13
    migrated_workspace.reports.save_report("Tickets", tmp_path / "report.html")
    assert "Tickets" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_records_left_running_are_interrupted(data_directory, model):
    with edit_format_1_database(data_directory) as connection:
        connection.execute("UPDATE rounds SET body = json_set(body, '$.state', 'running')")
        connection.execute("UPDATE sheet_runs SET body = json_set(body, '$.state', 'running')")
        connection.execute("UPDATE goal_runs SET body = json_set(body, '$.status', 'running')")
    with Workspace() as workspace:
        record = workspace.workflow_service.get_workflow("Pending")
        rounds = workspace.tuning_service.round_repository.list_rounds(record)
        assert [round_record.state for round_record in rounds] == ["interrupted", "interrupted"]
        assert get_batch_run(workspace).state == "interrupted"
        assert workspace.goal_repository.get_run(EXPECTED["goal_run"]).status == "interrupted"


def test_deletion_also_erases_from_the_format_1_copy(migrated_workspace, data_directory):
    text = generate_tickets(1)[0].input.encode()
    copy_path = data_directory / "before-format-2.db"
    assert text in copy_path.read_bytes()
    migrated_workspace.example_service.remove_examples("Tickets", [0])
    assert text not in copy_path.read_bytes()


def test_backup_is_restored(workspace, tmp_path):
    create_format_1_database(tmp_path / "backup.db")
    workspace.system.restore_backup(tmp_path / "backup.db")
    assert [record.name for record in workspace.workflow_service.list_workflows()] == ["Tickets", "Pending"]


def test_export_is_imported_with_its_examples_and_spent_alpha(workspace):
    record = workspace.workflow_import_export.import_workflow(FIXTURE_DIRECTORY / "export.json")
    assert record.draft.train.count + record.draft.held_out.count == 81
    assert len(record.proposals) == 1
    assert plan_next_test(workspace, generate_tickets(36, seed=1)).number == 2


@pytest.mark.parametrize(("accuracy", "expected_status"), [(0.8, "needs-review"), (1.0, "draft")])
def test_batch_run_without_a_review_target_gets_the_default_threshold(data_directory, model, accuracy, expected_status):
    with edit_format_1_database(data_directory) as connection:
        connection.execute("UPDATE sheet_runs SET body = json_set(body, '$.threshold', 0)")
        connection.execute("UPDATE sheet_rows SET verdict = NULL, reviewed = NULL")
        connection.execute("UPDATE calibrations SET body = json_replace(body, '$.points[0].accuracy', ?)", [accuracy])
    with Workspace() as workspace:
        rows = workspace.batch_repository.list_rows(get_batch_run(workspace))
        assert {row.status for row in rows} == {expected_status}
