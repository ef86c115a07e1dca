import pytest

import tunewell
from tests.fake_model import MODEL
from tests.predictors.datasets import generate_tagged_tickets
from tunewell import Suite, SuiteCase, Workflow
from tunewell.parsing.tags import parse_tags


@pytest.mark.parametrize("collection_class", [list, set])
def test_expected_tags_may_be_a_list_or_a_set(workspace, collection_class):
    examples = generate_tagged_tickets(24)
    cases = [SuiteCase(example.input, collection_class(parse_tags(example.expected))) for example in examples]
    with tunewell.adapt(Workflow(name="Tags", task="Which teams?", suite=Suite(cases), models={"small": MODEL})):
        record = workspace.workflow_service.get_workflow("Tags")
    assert record.draft.task.task_type.name == "multi-label"
    assert list(workspace.example_service.get_train_set(record).examples) == examples
