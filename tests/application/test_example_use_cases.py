from functools import partial

import pytest

from tests.fake_model import generate_tickets
from tunewell.core.errors import TunewellError
from tunewell.datasets.example import Example


def load_draft(workspace):
    return workspace.workflow_service.get_workflow("Tickets").draft


def load_examples(workspace):
    return workspace.example_service.get_train_set(workspace.workflow_service.get_workflow("Tickets")).examples


def test_repeated_removal_deletes_no_other_example(workspace, create_workflow):
    create_workflow(examples=generate_tickets(6))
    first, *others = load_examples(workspace)
    for _ in range(2):
        workspace.examples.replace_examples("Tickets", [first], ())
    assert list(load_examples(workspace)) == others


EDITS = {
    "relabel": lambda workspace, example: workspace.examples.replace_examples(
        "Tickets", [example], [example.copy_with(expected="Refunds")]
    ),
    "rewrite": lambda workspace, example: workspace.examples.replace_examples(
        "Tickets", [example], [example.copy_with(input="another text")]
    ),
    "remove": lambda workspace, example: workspace.examples.replace_examples("Tickets", [example], ()),
    "add": lambda workspace, _: workspace.examples.add_examples("Tickets", generate_tickets(90, seed=7), "both", ""),
    "describe": lambda workspace, _: workspace.labels.describe_label("Tickets", "Refunds", "Money back"),
    "retire": lambda workspace, _: workspace.labels.retire_label("Tickets", "Billing", "tester"),
    "notes": lambda workspace, _: workspace.example_service.set_reference_notes("Tickets", ["A passage."]),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_reverted_change_restores_the_draft(workspace, create_workflow, edit):
    original_draft = create_workflow().draft
    _, change = workspace.examples.track_change("Tickets", partial(edit, workspace, load_examples(workspace)[3]))
    assert load_draft(workspace) != original_draft
    workspace.examples.revert_change("Tickets", change)
    assert load_draft(workspace) == original_draft


def test_revert_keeps_later_edits_and_does_not_hold_out_a_revealed_example(workspace, create_workflow):
    create_workflow()
    held_out_example = generate_tickets(45, seed=1)[0]
    relabeled_example = held_out_example.copy_with(expected="Refunds")
    _, change = workspace.examples.track_change(
        "Tickets", partial(workspace.examples.replace_examples, "Tickets", (), [relabeled_example])
    )
    later_example = Example(input="a later message", expected="Billing")
    workspace.examples.replace_examples("Tickets", (), [later_example])
    workspace.examples.revert_change("Tickets", change)
    assert set(load_examples(workspace)) == {*generate_tickets(90), held_out_example, later_example}
    assert load_draft(workspace).held_out.count == 44


def test_pasted_answers_are_paired_with_the_inputs(workspace, create_workflow):
    parse_answers = partial(workspace.examples.parse_pasted_answers, create_workflow(), inputs=["a", "b"])
    assert [example.expected for example in parse_answers("X\r\n")] == ["X", "X"]
    assert [example.expected for example in parse_answers("X\r\nY\r\n")] == ["X", "Y"]
    assert parse_answers("text\tX") is None
    with pytest.raises(TunewellError) as error:
        parse_answers("X\nY\nZ")
    assert error.value.code == "pasted_row_count_mismatch"
