import pytest

from tests.fake_model import generate_tickets
from tunewell.application.results.predictions import PredictionResult
from tunewell.core.errors import InvalidInputError


def test_a_prediction_is_explained_with_train_examples_only(workspace, tuned_workflow, job):
    held_out_input = generate_tickets(45, seed=1)[0].input
    result = workspace.prediction_service.predict_one("Tickets", held_out_input, job)
    assert result.version == 1
    assert result.prediction.text == "Billing"
    assert result.nearest_examples
    assert set(result.nearest_examples) <= set(generate_tickets(90))


@pytest.mark.parametrize("texts", [[], ["an invoice", " "]])
def test_an_empty_input_is_rejected(workspace, create_workflow, job, texts):
    create_workflow()
    with pytest.raises(InvalidInputError) as error:
        workspace.prediction_service.predict_many("Tickets", texts, job)
    assert error.value.code == "input_empty"


def test_a_rollback_restores_the_earlier_predictions_and_nearest_examples(workspace, tuned_workflow, job):
    service = workspace.prediction_service
    legal_topic = {"Legal": ["lawyer", "contract", "court", "clause"]}
    texts = [example.input for example in generate_tickets(3, 3) + generate_tickets(3, 4, legal_topic)]
    legal_text = texts[-1]
    expected = [PredictionResult.from_prediction(result) for result in service.predict_many("Tickets", texts, job)]
    workspace.example_service.add_examples("Tickets", generate_tickets(60, 5, legal_topic), "both", "legal.csv")
    workspace.workflow_service.confirm_workflow("Tickets", "Ana")
    workspace.tuning_service.run_round("Tickets", job, 1)
    workspace.promotion_service.approve_recommendation("Tickets", "Ana", job)
    assert service.predict_one("Tickets", legal_text, job).prediction.text == "Legal"

    workspace.version_service.roll_back_version("Tickets", "Ana")

    assert [
        PredictionResult.from_prediction(result) for result in service.predict_many("Tickets", texts, job)
    ] == expected
    nearest_examples = service.predict_one("Tickets", legal_text, job).nearest_examples
    assert "Legal" not in {example.expected for example in nearest_examples}
