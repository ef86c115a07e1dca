"""A dataset is deleted when, and only when, no stored record refers to it."""

import pytest

from tests.fake_model import generate_tickets
from tunewell.core.clock import get_utc_now
from tunewell.formats.tables.table import Table
from tunewell.tuning.pareto_front import Program
from tunewell.workflows.config import Candidate


def add_examples(workspace, seed):
    """Add train examples, and return the digest of the new train set."""
    workspace.example_service.add_examples("Tickets", generate_tickets(3, seed), "practice", "more.csv")
    return workspace.workflow_service.get_workflow("Tickets").draft.train.digest


def supersede_train_set(workspace):
    """Move the draft, the confirmed definition and version 0 to another train set, then trigger a cleanup."""
    add_examples(workspace, seed=5)
    workspace.workflow_service.confirm_workflow("Tickets", "Ann")
    add_examples(workspace, seed=6)


def is_train_set_stored(workspace, record, digest):
    return workspace.workflow_repository.datasets.count_examples(record.id, digest) > 0


def test_a_superseded_draft_is_deleted_and_the_confirmed_datasets_are_kept(workspace, create_workflow):
    record = create_workflow()
    superseded_digest = add_examples(workspace, seed=5)
    current_digest = add_examples(workspace, seed=6)
    assert not is_train_set_stored(workspace, record, superseded_digest)
    assert is_train_set_stored(workspace, record, current_digest)
    assert is_train_set_stored(workspace, record, record.confirmed.train.digest)


def test_a_digest_in_free_text_is_not_a_reference(workspace, create_workflow):
    record = create_workflow()
    workspace.workflow_service.update_user_rules("Tickets", lambda rules: (f"See {record.draft.train.digest}.",))
    supersede_train_set(workspace)
    assert not is_train_set_stored(workspace, record, record.draft.train.digest)


@pytest.mark.parametrize("referrer", ["version", "proposal", "round", "program", "batch run"])
def test_a_stored_config_keeps_its_train_set(workspace, create_workflow, job, referrer):
    record = create_workflow()
    config = record.draft.build_baseline_config().copy_with(instruction="Be brief.")
    candidate = Candidate(config=config, hypothesis="Shorter.")
    match referrer:
        case "version":
            workspace.version_service.activate_config(record, config, "Ann", round_number=1)
        case "proposal":
            workspace.workflow_service.propose_candidate("Tickets", candidate)
        case "round":
            workspace.tuning_service.evaluate_candidate("Tickets", candidate, job)
        case "program":
            measurements = {"rows": 1, "accuracy": 1, "tokens": 1, "state": "accepted"}
            program = Program(config=config, hypothesis="Shorter.", number=1, created=get_utc_now(), **measurements)
            workspace.tuning_service.program_repository.save_program(record, program)
        case "batch run":
            run = workspace.batch_service.create_batch_run("Tickets", Table(["text"], [["an invoice"]], [2]), None)
            workspace.batch_service.execute_batch_run(run.id, job)

    supersede_train_set(workspace)

    assert is_train_set_stored(workspace, record, record.draft.train.digest)
