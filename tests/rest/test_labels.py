from tests.batch_runs import predict_texts
from tests.fake_model import generate_tickets
from tests.learning.conftest import LEGAL_TOPIC


def test_a_client_gets_labels_and_selections_but_none_of_the_users_text(workspace, tuned_workflow, submitter):
    workspace.labels.describe_label("Tickets", "Billing", "Ask Ana")
    labels = submitter.send_get("/api/workflows/Tickets/labels").json()["result"]["labels"]
    assert labels[0] == {"label": "Billing", "count": 30, "precision": 1, "recall": 1, "description": ""}
    assert submitter.send_get("/api/workflows/Tickets/suspects").json()["code"] == "train_set_not_disclosed"

    inputs = [example.input for example in [*generate_tickets(2), *generate_tickets(1, topics=LEGAL_TOPIC)]]
    assert submitter.send_post("/api/workflows/Tickets/next", {"inputs": inputs, "count": 1}).json()["result"] == {
        "rows": [2]
    }


def test_a_client_gets_no_counts_of_the_users_own_sheets(workspace, tuned_workflow, submitter, job, tmp_path):
    texts = [example.input for example in generate_tickets(20)]
    run = predict_texts(workspace, job, texts, tmp_path.parent / "private.csv")
    for query in ("", f"?run={run.id}"):
        assert submitter.send_get(f"/api/workflows/Tickets/counts{query}").json()["code"] == "counted_run_not_found"


def test_a_client_groups_its_own_inputs(workspace, submitter):
    response = submitter.send_post("/api/discover", {"inputs": [example.input for example in generate_tickets(60)]})
    assert [len(group["rows"]) for group in response.json()["result"]["groups"]] == [20, 20, 20]


def test_a_client_redacts_its_own_inputs(workspace, submitter, fake_recognizer):
    result = submitter.send_post("/api/redact", {"inputs": ["Hi Bo Lind"], "include_key": True}).json()["result"]
    assert (result["texts"], result["key"]) == (["Hi [PERSON_1]"], {"[PERSON_1]": "Bo Lind"})
