import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fake_model import ENCODER, MODEL, TOPICS, WordEncoder, classify_ticket, generate_tickets
from tests.learning.conftest import NAME, build_table
from tunewell.core.errors import InvalidInputError
from tunewell.core.jobs import Job
from tunewell.datasets.input_table import UnlabeledTable
from tunewell.features.embeddings import normalize_rows
from tunewell.learning.clustering import cluster_embeddings
from tunewell.learning.curve import CurvePoint, estimate_doubling_gain
from tunewell.learning.groups import build_groups, discover_groups
from tunewell.learning.keywords import extract_keywords
from tunewell.learning.selection import select_candidates
from tunewell.stats.rank_tests import compute_rank_sum_p_value
from tunewell.versioning.creation import WorkflowRequest


def generate_blobs(cluster_count, cluster_size, seed=0):
    rng = np.random.default_rng(seed)
    clusters = np.repeat(np.arange(cluster_count), cluster_size)
    centers = rng.normal(size=(cluster_count, 64))
    return normalize_rows((centers[clusters] + 0.4 * rng.normal(size=(len(clusters), 64))).astype(np.float32)), clusters


@pytest.fixture
def pool_examples(workspace):
    examples = generate_tickets(240)
    request = WorkflowRequest(
        task_prompt="Which team?",
        examples=(),
        unlabeled=UnlabeledTable(build_table(examples), None, [1]),
        model_names=[MODEL],
    )
    workspace.workflows.create_workflow(NAME, request)
    workspace.workflows.confirm_workflow(NAME, "Ana")
    return examples


def test_labeling_leads_from_no_examples_to_a_calibrated_version(workspace, driver, pool_examples):
    assert driver.get_record().draft.task.encoders[1] == ENCODER
    blind_inputs = set()
    while not workspace.labeling.get_progress(NAME).is_ready:
        selected_rows = workspace.labeling.select_next_rows(NAME, 30, Job())
        assert selected_rows == workspace.labeling.select_next_rows(NAME, 30, Job())
        assert not any(selected.suggestions for selected in selected_rows if selected.is_blind)
        blind_inputs |= {selected.row.input for selected in selected_rows if selected.is_blind}
        driver.review_rows([selected.row for selected in selected_rows])
    assert workspace.labeling.get_progress(NAME) == (150, 60, 30)
    assert all(item.suggestions[0] == classify_ticket(item.row.input) for item in selected_rows if not item.is_blind)
    curve = workspace.learning.compute_learning_curve(NAME, Job())
    assert [point.example_count for point in curve.points] == [15, 30, 60]
    assert curve.is_flat

    assert driver.apply_update().active_version == 0
    assert driver.get_held_out_labels().keys() == blind_inputs
    assert workspace.tuning.run_round(NAME, Job(), 1).outcome == "recommend"
    workspace.versions.approve_recommendation(NAME, "Ana", Job())
    record = driver.get_record()
    calibration = workspace.calibration_repository.get_calibration(
        record, workspace.version_service.get_version(record).config
    )
    assert calibration.measured == 30


def test_a_declared_label_is_suggested_before_it_has_an_example(workspace, pool_examples):
    for label, keywords in TOPICS.items():
        workspace.labels.describe_label(NAME, label, " ".join(keywords))
    selected_rows = [item for item in workspace.labeling.select_next_rows(NAME, 9, Job()) if not item.is_blind]
    assert len(selected_rows) == 6
    assert all(item.suggestions[0] == classify_ticket(item.row.input) for item in selected_rows)


def test_reserved_rows_are_in_no_group_and_in_no_train_set(workspace, driver, pool_examples):
    blind_inputs = {
        selected.row.input for selected in workspace.labeling.select_next_rows(NAME, 240, Job()) if selected.is_blind
    }
    topics = workspace.labeling.discover_pool_groups(NAME, Job())
    assert len(blind_inputs) == 80
    assert sorted(row.input for topic in topics for row in topic.rows) == sorted(
        {example.input for example in pool_examples} - blind_inputs
    )

    workspace.labeling.label_rows(topics[0].rows, "First")
    workspace.labeling.clear_labels(topics[0].rows[5:])
    assert driver.apply_update().added_count == 5
    unlabeled_inputs = workspace.example_service.get_train_set(driver.get_record()).unlabeled
    assert len(unlabeled_inputs) == 160 - 5
    assert blind_inputs.isdisjoint(unlabeled_inputs)

    (pool,) = workspace.batch_repository.list_pools(driver.get_record())
    workspace.predictions.delete_batch_run(pool)
    assert unlabeled_inputs[0].encode() not in workspace.database.path.read_bytes()


def test_a_pool_of_known_rows_is_refused(workspace, pool_examples):
    with pytest.raises(InvalidInputError) as error:
        workspace.labeling.add_pool(NAME, build_table(pool_examples[:9]), None)
    assert error.value.code == "no_rows_to_label"


def test_groups_are_named_by_the_model_only_from_their_own_words(workspace, model):
    names = {
        "Billing": "“Invoice charge, receipt or price.”",
        "Delivery": "Something else",
        "Technical": "Login\nand more",
    }
    model.script = lambda request: names[classify_ticket(request.prompt[-1].text)]
    texts = [example.input for example in generate_tickets(90)]

    groups = workspace.labeling.discover_groups(texts, Job()).groups

    names_by_label = {classify_ticket(texts[group.indices[0]]): group.name for group in groups}
    assert len(groups) == 3
    assert names_by_label.pop("Billing") == "Invoice charge, receipt or price"
    assert all(
        set(name.lower().replace(",", "").split()) <= set(TOPICS[label]) for label, name in names_by_label.items()
    )


@given(
    st.lists(
        st.sampled_from(["", " ", "a", "A", "invoice late", "parcel lost", "退款", "x: 1\ny: 2"]) | st.text(),
        max_size=30,
    )
)
def test_every_row_is_in_exactly_one_uniquely_named_group(texts):
    groups = discover_groups(texts, WordEncoder(), Job())
    assert sorted(index for group in groups for index in group.indices) == list(range(len(texts)))
    assert len({group.name for group in groups if group.name}) == len(groups)


@pytest.mark.parametrize("cluster_count", [2, 5, 12])
def test_the_number_of_clusters_is_found(cluster_count):
    embeddings, expected = generate_blobs(cluster_count, 30)
    clusters = cluster_embeddings(embeddings, Job())
    assert len(set(zip(clusters, expected, strict=True))) == len(set(clusters)), "A cluster mixes two blobs."
    assert cluster_count <= len(set(clusters)) <= 1.1 * cluster_count


def test_keywords_exclude_shared_words_and_work_without_spaces():
    assert extract_keywords([["the late parcel", "the parcel"], ["the invoice"] * 9])[0][0] == "parcel"
    assert extract_keywords([["我要退款", "如何退款"], ["包裹没到", "包裹丢了"]])[0][0] == "退款"


def test_a_group_name_lists_keywords_and_phrases_without_function_words():
    texts = ["exchange rate isn't fair", "exchange rate isn't good", "my rate", *["parcel"] * 20]
    assert build_groups(texts, [[0, 1, 2]])[0].name == "Exchange rate, fair"
    texts = ["will the weather be hot", "will the weather change", "what will the weather be", *["parcel"] * 20]
    assert build_groups(texts, [[0, 1, 2]])[0].name == "Weather, hot, change"


@pytest.mark.parametrize(
    ("reply", "expected_name"),
    [("late parcel.", "Late parcel"), ("Parcel, late, door", "Parcel"), ("Where is my parcel?", "Parcel")],
)
def test_a_generated_name_is_rejected_if_it_is_a_list_or_a_sentence(workspace, model, reply, expected_name):
    model.script = lambda request: reply
    assert workspace.labeling.name_groups(build_groups(["parcel"], [[0]]), Job()) == [expected_name]


def test_selection_starts_with_one_row_of_each_cluster_and_then_avoids_labeled_ones():
    embeddings, clusters = generate_blobs(8, 20)
    indices = [index for index, _ in select_candidates(embeddings, embeddings[:0], [], 8)]
    assert sorted(clusters[indices]) == list(range(8))

    is_labeled = (clusters < 6) & (np.arange(len(clusters)) % 4 == 0)
    selections = select_candidates(embeddings[~is_labeled], embeddings[is_labeled], clusters[is_labeled].tolist(), 2)
    assert {clusters[~is_labeled][index] for index, _ in selections} == {6, 7}


def test_the_doubling_gain_follows_a_power_law():
    points = [CurvePoint(count, 1 - 2 / math.sqrt(count), 0, 1) for count in (25, 100, 400)]
    assert estimate_doubling_gain(points, 1000) == pytest.approx(0.1 - 2 / math.sqrt(800))


def test_the_rank_sum_test_agrees_with_scipy():
    from scipy.stats import mannwhitneyu

    rng = np.random.default_rng(0)
    for shift in (0, 0.3, 0.6):
        sample, reference = (rng.normal(size=30) + shift).round(1), rng.normal(size=50).round(1)
        expected = mannwhitneyu(sample, reference, alternative="greater").pvalue
        assert compute_rank_sum_p_value(sample, reference) == pytest.approx(expected, abs=0.04)
