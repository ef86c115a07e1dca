import numpy as np
import pytest

from tests.fake_model import WordEncoder, generate_tickets
from tests.predictors.datasets import fit_predictor
from tunewell.predictors.label_classifier import LabelClassifier
from tunewell.storage.array_cache import DatabaseArrayCache
from tunewell.tasks.classification import Classification
from tunewell.workflows.components import PredictorCascade


class ChangedEncoder(WordEncoder):
    digest = "changed"


@pytest.fixture
def record(create_workflow):
    return create_workflow(examples=generate_tickets(12))


@pytest.fixture
def cache(workspace, record):
    return DatabaseArrayCache(workspace.database, record.id)


def count_states(workspace):
    return workspace.database.connection["fitted_states"].count


@pytest.mark.parametrize(
    ("changes", "expected_count"),
    [
        ({}, 1),
        ({"encoder": ChangedEncoder()}, 2),
        ({"examples": generate_tickets(12, seed=1)}, 2),
        ({"groups": [0, 0, *range(10)]}, 2),
    ],
)
def test_state_is_reused_only_for_equal_dependencies(workspace, cache, changes, expected_count):
    arguments = {"examples": generate_tickets(12), "array_cache": cache}
    fit_predictor(LabelClassifier(), Classification(), **arguments)
    fit_predictor(LabelClassifier(), Classification(), **arguments | changes)
    assert count_states(workspace) == expected_count


def test_oldest_states_are_evicted(cache):
    for index in range(20):
        cache.save_arrays(str(index), {"values": np.array([index])})
    assert cache.load_arrays("0") is None
    assert cache.load_arrays("19")["values"].tolist() == [19]


def test_object_arrays_are_refused_instead_of_pickled(cache):
    with pytest.raises(ValueError, match="allow_pickle"):
        cache.save_arrays("key", {"values": np.array([{}], dtype=object)})


def test_deleting_an_example_deletes_fitted_states(workspace, record, job):
    config = record.draft.build_baseline_config().add_steps(PredictorCascade())
    workspace.pipeline_factory.get_pipeline(record).prepare_config(config, job)
    assert count_states(workspace) == 1
    workspace.example_service.remove_examples(record.id, [0])
    assert count_states(workspace) == 0


def test_nothing_is_saved_for_a_deleted_workflow(workspace, record, cache):
    workspace.workflows.delete_workflow(record.id, "tester")
    cache.save_arrays("key", {"values": np.zeros(1)})
    assert count_states(workspace) == 0
