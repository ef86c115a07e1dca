import json

import pytest

from tests.fake_model import ENCODER, MODEL, generate_tickets, get_prompt_text
from tunewell.core.errors import TunewellError
from tunewell.datasets.example import Example
from tunewell.datasets.loading import TableReadOptions
from tunewell.versioning.builder import WorkflowOptions
from tunewell.versioning.creation import WorkflowRequest

HELD_OUT = generate_tickets(6, seed=1)


@pytest.mark.parametrize(
    ("overrides", "expected_code"),
    [
        ({"task_prompt": " "}, "task_prompt_empty"),
        ({"examples": []}, "no_examples"),
        ({"optional_steps": ("retri",)}, "unknown_name"),
        ({"prompt_examples": [Example(input=HELD_OUT[0].input.upper(), expected="x")]}, "prompt_example_held_out"),
    ],
)
def test_invalid_options_are_rejected(overrides, expected_code):
    options = WorkflowOptions(
        task_prompt="Sort.", examples=generate_tickets(6), held_out=HELD_OUT, models=(MODEL,), encoders=(ENCODER,)
    )
    with pytest.raises(TunewellError) as error:
        options.copy_with(**overrides).resolve_options()
    assert error.value.code == expected_code


def test_several_answer_columns_become_fields_of_the_prediction(workspace, model, job, tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("message,name,town\nAnn of York,Ann,York\nBo here,Bo,\nCy of Hull,Cy,Hull\n")
    read_options = TableReadOptions(inputs=("message",), answers=("name", "town"))
    request = WorkflowRequest(task_prompt="Who writes?", examples=path, model_names=[MODEL], read_options=read_options)
    workspace.workflows.create_workflow("People", request)
    task_type = workspace.workflow_service.confirm_workflow("People", "Ann").draft.task.task_type
    model.script = lambda request: json.dumps({"name": "Di"})

    prediction = workspace.prediction_service.predict_one("People", "Di here", job).prediction

    assert task_type.split_columns(prediction.text) == {"name": "Di", "town": "not stated"}
    assert "name, town" in get_prompt_text(model.requests[0])
