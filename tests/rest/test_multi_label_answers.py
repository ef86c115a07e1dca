from tests.predictors.datasets import generate_tagged_tickets


def test_tags_are_joined_and_no_tags_is_an_empty_answer(workspace, create_workflow, model, submitter):
    create_workflow(examples=generate_tagged_tickets(24))
    model.script = lambda request: "none" if "Hello" in request.prompt[-1].text else "technical, and billing"
    response = submitter.send_post("/api/workflows/Tickets/run", {"inputs": ["invoice crash", "Hello"]})
    assert [item["answer"] for item in response.json()["result"]["answers"]] == ["Billing; Technical", ""]
