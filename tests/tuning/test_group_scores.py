import json

from tests.fake_model import generate_tickets
from tunewell.datasets.example import Example
from tunewell.workflows.config import Candidate


def test_label_scores_list_the_weakest_first_with_its_errors(workspace, create_workflow, job):
    examples = generate_tickets(90)
    examples[0] = examples[0].copy_with(expected="Technical")
    record = create_workflow(examples=examples, held_out=generate_tickets(45, seed=1))
    weakest, *others = workspace.tuning.run_round(record.id, job, 1).group_scores
    train_examples = workspace.example_service.get_train_set(record).examples
    assert (weakest.name, weakest.finalist.score_sum, weakest.finalist.row_count) == ("Technical", 30, 31)
    assert [train_examples[index] for index in weakest.error_indices] == [examples[0]]
    assert [(group.name, group.finalist.accuracy) for group in others] == [("Billing", 1), ("Delivery", 1)]


def test_each_field_is_scored_by_the_task_metric(workspace, create_workflow, model, job):
    examples = [
        Example(input=ticket.input, expected=json.dumps({"total": "5.00", "city": f"City {index}"}))
        for index, ticket in enumerate(generate_tickets(60))
    ]
    record = create_workflow(examples=examples[:30], held_out=examples[30:])
    model.script = lambda request: json.dumps({"total": "5", "city": "Nowhere"})
    candidate = Candidate(
        config=record.draft.build_baseline_config().copy_with(instruction="Read."), hypothesis="Test."
    )
    groups = workspace.tuning.evaluate_candidate(record.id, candidate, job).group_scores
    assert [(group.name, group.finalist.accuracy, group.baseline.accuracy) for group in groups] == [
        ("city", 0, 0),
        ("total", 1, 1),
    ]
