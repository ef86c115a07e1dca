import numpy as np
import pytest

from tests.fake_model import TOPICS, WordEncoder, generate_tickets
from tests.learning.conftest import ALL_TOPICS, LEGAL_TOPIC, NAME
from tunewell.core.errors import InvalidStateError, NotFoundError
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.learning.label_noise import LabelEvidence
from tunewell.learning.topics import find_novel_clusters
from tunewell.serving.batch_run import RowFilter
from tunewell.workflows.components import PredictorCascade


def dump_tables(workspace):
    tables = ("practice_sets", "held_out_sets", "versions", "sheet_runs", "sheet_rows")
    return {table: workspace.database.connection.execute(f"SELECT * FROM {table}").fetchall() for table in tables}


@pytest.fixture
def reviewed_run(tuned_workflow, driver):
    run = driver.run_batch(generate_tickets(60, seed=7))
    driver.review_rows([*driver.list_rows(run, RowFilter.SPOT_CHECKS), *driver.list_rows(run)[:3]])
    return run


def test_a_rename_reaches_every_version_result_and_correction(workspace, driver, reviewed_run):
    driver.apply_update()
    workspace.reviews.mark_labels(NAME, ["Billing"], Job())
    held_out_inputs = driver.get_held_out_labels().keys()
    entry_count = workspace.audit_log.count_entries()

    workspace.labels.rename_label(NAME, "billing", "Payments", "Ana")

    assert "Billing" not in str(dump_tables(workspace))
    assert workspace.batch_repository.count_answers(reviewed_run)["Payments"] == 20
    record = driver.get_record()
    assert record.is_confirmed
    assert record.review_policy.marked_labels == ("Payments",)
    assert driver.get_held_out_labels().keys() == held_out_inputs
    assert workspace.audit_log.count_entries() == entry_count + 1
    unseen_examples = generate_tickets(3, seed=8)
    for _ in ("version 2", "version 1"):
        results = workspace.predictions.predict_many(NAME, [example.input for example in unseen_examples], Job())
        assert [result.prediction.text for result in results] == ["Payments", "Delivery", "Technical"]
        assert results[1].confidence is not None
        workspace.versions.roll_back_version(NAME, "Ana")


def test_a_merge_adds_the_counts_and_its_undo_restores_every_cell(workspace, driver, reviewed_run):
    tables = dump_tables(workspace)

    merge = workspace.labels.rename_label(NAME, "Billing", "DELIVERY", "Ana")

    assert workspace.batch_repository.count_answers(reviewed_run) == {"Delivery": 40, "Technical": 20}
    assert [(info.label, info.count) for info in workspace.labels.list_labels(NAME)] == [
        ("Delivery", 60),
        ("Technical", 30),
    ]
    assert driver.predict_labels(generate_tickets(1, seed=8)) == ["Delivery"]

    workspace.labels.undo_rename(merge, "Ana")
    assert dump_tables(workspace) == tables
    assert driver.predict_labels(generate_tickets(1, seed=8)) == ["Billing"]


def test_a_merge_rescores_the_spot_checks(workspace, driver, tuned_workflow):
    run = driver.run_batch(generate_tickets(20, seed=7, topics={"Billing": TOPICS["Billing"]}))
    driver.review_rows(driver.list_rows(run, RowFilter.SPOT_CHECKS), lambda text: "Delivery")

    def list_scores():
        return [score for _, score in workspace.monitoring_service.list_scored_spot_checks(driver.get_record())]

    assert list_scores() == [0]
    workspace.labels.rename_label(NAME, "Billing", "Delivery", "Ana")
    assert list_scores() == [1]


def test_a_merge_cannot_be_undone_after_the_examples_change(workspace, driver, tuned_workflow):
    merge = workspace.labels.rename_label(NAME, "Billing", "Delivery", "Ana")
    driver.apply_update(examples=generate_tickets(2, seed=5, topics=LEGAL_TOPIC))
    tables = dump_tables(workspace)
    with pytest.raises(InvalidStateError, match="cannot be undone"):
        workspace.labels.undo_rename(merge, "Ana")
    assert dump_tables(workspace) == tables


def test_a_merge_is_undone_after_a_later_edit_is_reverted(workspace, tuned_workflow):
    labels = workspace.labels.list_labels(NAME)
    merge = workspace.labels.rename_label(NAME, "Billing", "Delivery", "Ana")
    _, change = workspace.examples.track_change(NAME, lambda: workspace.labels.describe_label(NAME, "Legal", ""))
    workspace.examples.revert_change(NAME, change)
    workspace.labels.undo_rename(merge, "Ana")
    assert workspace.labels.list_labels(NAME) == labels


def test_a_change_of_case_is_a_rename_and_an_unknown_label_is_an_error(workspace, driver, tuned_workflow):
    assert not workspace.labels.rename_label(NAME, "Billing", "BILLING", "Ana").is_merge
    assert driver.predict_labels(generate_tickets(1, seed=8)) == ["BILLING"]
    with pytest.raises(NotFoundError, match="Delivery"):
        workspace.labels.rename_label(NAME, "Delivry", "Post", "Ana")


def test_a_renamed_label_keeps_its_boost_and_its_calibration(workspace, driver, tuned_workflow):
    version = workspace.version_service.get_version(tuned_workflow)
    cascade = version.config.cascade.copy_with(boosted_labels=("Billing",), boost=4)
    boosted_config = version.config.add_steps(cascade)
    workspace.calibration_repository.copy_calibration(tuned_workflow, version.config, boosted_config)
    workspace.version_service.activate_config(tuned_workflow, boosted_config, "Ana", 1)

    workspace.labels.rename_label(NAME, "Billing", "Payments", "Ana")

    record = driver.get_record()
    config = workspace.version_service.get_version(record).config
    assert config.find_step(PredictorCascade).boosted_labels == ("Payments",)
    assert workspace.calibration_repository.get_calibration(record, config).points


def test_a_retired_label_is_no_longer_given_but_past_results_keep_it(workspace, driver, reviewed_run):
    corrected_example = generate_tickets(1, seed=7)

    removed_examples = workspace.labels.retire_label(NAME, "Billing", "Ana")
    result = driver.apply_update()

    assert len(removed_examples) == result.removed_count == 30 + 15
    assert "Billing" not in driver.predict_labels([*corrected_example, *generate_tickets(6, seed=8)])
    assert workspace.batch_repository.count_answers(reviewed_run)["Billing"] == 20
    assert "Billing" not in workspace.review_service.list_known_answers(driver.get_record())


def test_a_split_finds_two_topics_that_shared_a_label(workspace, driver, create_workflow):
    def merge_topics(examples):
        return [
            example.copy_with(expected="Billing") if example.expected == "Legal" else example for example in examples
        ]

    train, held_out = generate_tickets(80, topics=ALL_TOPICS), generate_tickets(40, seed=1, topics=ALL_TOPICS)
    create_workflow(examples=merge_topics(train), held_out=merge_topics(held_out))

    groups = workspace.labels.propose_split(NAME, "Billing", Job())

    expected = [
        {example.input for example in train + held_out if example.expected == label} for label in ("Billing", "Legal")
    ]
    assert sorted(map(sorted, (group.inputs for group in groups))) == sorted(map(sorted, expected))
    assert "Billing" not in driver.get_held_out_labels().values()


def test_only_high_odds_against_a_frequent_label_are_likely_wrong():
    examples = [Example(input=str(index), expected=label) for index, label in enumerate("aaaaabb")]
    probabilities = np.array([[0.001, 0.999], [0.3, 0.7], *[[0.999, 0.001]] * 4, [0.1, 0.9]])
    evidence = LabelEvidence(examples, ["a", "b"], probabilities)
    suspects = evidence.rank_suspects()
    assert [suspect.input for suspect in suspects] == ["0", "5", "1"]
    assert evidence.select_likely_wrong(suspects) == suspects[:1]


def test_wrong_labels_and_conflicting_duplicates_are_suspects_until_fixed_or_kept(workspace, create_workflow):
    examples = generate_tickets(90)
    wrong_example = examples[0].copy_with(expected="Delivery")
    conflicting_example = examples[1].copy_with(input=f"{examples[1].input}!", expected="Technical")
    create_workflow(examples=[wrong_example, *examples[1:], conflicting_example], held_out=[])

    analysis = workspace.labels.analyze_labels(NAME, Job())

    assert set(analysis.suspects[:2]) == {
        (wrong_example.input, "Delivery", "Billing", False),
        (conflicting_example.input, "Technical", "Delivery", True),
    }
    assert analysis.suspects[2:] == [(examples[1].input, "Delivery", "Technical", True)]
    assert analysis.confusion["Delivery", "Billing"] == [0]
    billing = next(info for info in analysis.labels if info.label == "Billing")
    assert (billing.count, billing.precision, billing.recall) == (29, 29 / 30, 1)

    workspace.labels.keep_label(NAME, wrong_example.input, "Delivery")
    workspace.labels.relabel_examples(NAME, {conflicting_example.input: "delivery"})
    assert workspace.labels.analyze_labels(NAME, Job()).suspects == []
    workspace.labels.keep_label(NAME, wrong_example.input, "Delivery", is_kept=False)
    assert len(workspace.labels.analyze_labels(NAME, Job()).suspects) == 1


@pytest.mark.parametrize("seed", range(7, 12))
def test_rows_of_known_labels_form_no_topic(seed):
    examples = generate_tickets(90)
    row_embeddings, example_embeddings = (
        WordEncoder().embed_texts([example.input for example in part], Job())
        for part in (generate_tickets(150, seed), examples)
    )
    assert find_novel_clusters(row_embeddings, example_embeddings, [example.expected for example in examples]) == []


def test_rows_of_an_unknown_topic_are_offered_as_a_label(workspace, driver, tuned_workflow):
    legal_examples = generate_tickets(30, seed=8, topics=LEGAL_TOPIC)
    driver.run_batch([*generate_tickets(60, seed=9), *legal_examples])
    topic = workspace.labels.suggest_topics(NAME, Job())[0]

    assert {row.input for row in topic.rows} <= {example.input for example in legal_examples}
    assert not any(row.is_spot_check for row in topic.rows)
    assert set(topic.name.lower().replace(",", "").split()) <= set(LEGAL_TOPIC["Legal"])
    workspace.labeling.label_rows(topic.rows, "Legal")
    assert driver.apply_update().new_labels == ["Legal"]
    assert driver.predict_labels(legal_examples).count("Legal") >= 15
