import csv
import json

import pytest

from tests.fake_model import generate_tickets
from tunewell.cli import main
from tunewell.core.errors import InvalidStateError
from tunewell.versioning.splitting import DatasetSplit


@pytest.fixture
def small_workflow(create_workflow):
    return create_workflow(examples=generate_tickets(6), held_out=generate_tickets(6, seed=1))


def load_split(workspace):
    record = workspace.workflow_service.get_workflow("Tickets")
    train_set = workspace.example_service.get_train_set(record)
    held_out_set = workspace.workflow_repository.datasets.get_held_out_set(record.id, record.draft.held_out.digest)
    return DatasetSplit(list(train_set.examples), list(held_out_set.examples))


def test_editing_an_example_needs_a_new_confirmation(workspace, small_workflow):
    first, *others = generate_tickets(6)
    workspace.example_service.edit_example("Tickets", 0, first.copy_with(expected="delivery"))

    assert load_split(workspace).train == [*others, first.copy_with(expected="Delivery")]
    assert not workspace.workflow_service.get_workflow("Tickets").is_confirmed
    with pytest.raises(InvalidStateError) as error:
        workspace.workflow_service.confirm_workflow("Tickets", "Ann", expected_digest=small_workflow.draft.digest)
    assert error.value.code == "workflow_digest_mismatch"


def test_a_revealed_example_can_never_be_held_out_again(workspace, small_workflow):
    revealed = workspace.example_service.reveal_held_out_example("Tickets", 2)
    workspace.example_service.remove_examples("Tickets", [load_split(workspace).train.index(revealed)])

    notes = workspace.example_service.add_examples("Tickets", [revealed], "held-out", "again")

    split = load_split(workspace)
    assert revealed in split.train
    assert revealed not in split.held_out
    assert "practice instead" in notes[0]


def test_added_examples_restore_the_default_split_ratio(workspace, create_workflow):
    create_workflow(examples=generate_tickets(30))

    workspace.example_service.add_examples("Tickets", generate_tickets(90, seed=1), "both", "more.csv")

    split = load_split(workspace)
    assert len(split.train) == 80
    assert len(split.held_out) == 40
    assert set(generate_tickets(30)) <= set(split.train)
    assert workspace.workflow_service.get_workflow("Tickets").draft.held_out.source == "more.csv"


def test_the_change_command_holds_out_every_row_of_a_file(create_workflow, tmp_path, capsys):
    create_workflow()
    path = tmp_path / "more.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["input", "answer"])
        writer.writerows([example.input, example.expected] for example in generate_tickets(60, seed=4))

    with pytest.raises(SystemExit, match="0"):
        main(["workflow", "change", "Tickets", "--held-out", str(path), "--json"])

    output = json.loads(capsys.readouterr().out)
    assert output["practice"] == 90
    assert output["held_out"] == 105
