from dataclasses import replace

import pytest

import tunewell
from tests.batch_runs import predict_texts
from tests.fake_model import MODEL, generate_tickets
from tests.learning.conftest import LEGAL_TOPIC
from tunewell import Suite, SuiteCase, TunewellError, Workflow


def build_cases(examples):
    return [SuiteCase(example.input, example.expected) for example in examples]


def test_a_stored_workflow_learns_from_python(tuned_workflow):
    unseen_input = generate_tickets(1, seed=3, topics=LEGAL_TOPIC)[0].input
    with tunewell.open_workflow("tickets") as workflow:
        assert workflow.select_inputs([generate_tickets(1)[0].input, unseen_input], 1) == [1]
        result = workflow.learn(build_cases(generate_tickets(5, topics=LEGAL_TOPIC)), accepted_by="Ana")
        assert (result["added"], result["active_version"]) == (5, 2)
        workflow.rename_label("Legal", "Law", accepted_by="Ana")
        assert workflow.run(unseen_input)["answer"] == "Law"
        assert workflow.list_labels()[-1]["count"] == 5
        assert workflow.list_suspects() == []
    assert (
        len(tunewell.discover([example.input for example in generate_tickets(60)], keywords_only=True)["groups"]) == 3
    )


def test_the_labels_of_a_run_are_counted_from_python(tuned_workflow, workspace, job):
    run = predict_texts(workspace, job, [example.input for example in generate_tickets(30, seed=5)])
    with tunewell.open_workflow("Tickets") as workflow:
        counts = workflow.count_labels()
        assert counts == workflow.count_labels(run.id)
        assert (sum(count["count"] for count in counts["labels"]), counts["hidden"]) == (28, 2)
        with pytest.raises(TunewellError, match="no run with the id"):
            workflow.count_labels("unknown")


def test_a_program_learns_the_cases_that_it_adds_to_its_suite(workspace):
    suite = Suite(build_cases(generate_tickets(90)), build_cases(generate_tickets(45, seed=1)))
    workflow = Workflow(name="Teams", task="Which team?", suite=suite, models={"small": MODEL})
    with tunewell.adapt(workflow) as tuner:
        tuner.confirm(accepted_by="Ana")
        tuner.activate(tuner.tune(1)["decision"], accepted_by="Ana")
    new_cases = build_cases(generate_tickets(5, topics=LEGAL_TOPIC))
    with tunewell.adapt(replace(workflow, suite=replace(suite, dev=[*suite.dev, *new_cases]))) as tuner:
        with pytest.raises(TunewellError, match="change its examples there"):
            tuner.learn([SuiteCase("another", "Legal")], accepted_by="Ana")
        assert tuner.learn(accepted_by="Ana")["new_labels"] == ["Legal"]
        assert tuner.run(generate_tickets(1, seed=3, topics=LEGAL_TOPIC)[0].input)["answer"] == "Legal"


def test_texts_are_redacted_from_python(workspace, fake_recognizer):
    assert tunewell.redact(["Hi Bo Lind", ""])["texts"] == ["Hi [PERSON_1]", ""]
