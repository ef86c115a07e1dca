"""A simulated user, who knows the label of every row of a task set."""

import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from unittest.mock import patch

import numpy as np

from tests.benchmarks.task_sets import (
    ACTOR,
    create_confirmed_workflow,
    get_set_settings,
    load_pool_examples,
    load_test_examples,
)
from tunewell.core.jobs import Job
from tunewell.formats.tables.table import Table
from tunewell.llm.providers.llama_cpp import LocalModel
from tunewell.versioning.creation import WorkflowRequest

NAME = "benchmark"
EMBEDDINGS = {}
"""By model digest and text."""
_embed_texts = LocalModel.embed_texts


def _embed_texts_once(model, texts, job):
    if missing_texts := [text for text in dict.fromkeys(texts) if (model.digest, text) not in EMBEDDINGS]:
        vectors = _embed_texts(model, missing_texts, job)
        EMBEDDINGS.update(((model.digest, text), vector) for text, vector in zip(missing_texts, vectors, strict=True))
    return np.array([EMBEDDINGS[model.digest, text] for text in texts])


def share_embeddings():
    """Embed each text once for all workflows. This changes no result."""
    return patch.object(LocalModel, "embed_texts", _embed_texts_once)


@contextmanager
def measure_seconds(result, key):
    """Time the block, in which a workflow has only its own cache."""
    with patch.object(LocalModel, "embed_texts", _embed_texts):
        start_time = time.perf_counter()
        yield
        result[key] = round(time.perf_counter() - start_time, 2)


def build_table(examples):
    return Table(["input"], [[example.input] for example in examples], list(range(2, len(examples) + 2)))


@dataclass(frozen=True)
class TaskSet:
    settings: dict
    pool: list
    test: list

    @classmethod
    def load_directory(cls, directory):
        return cls(get_set_settings(directory.name), load_pool_examples(directory), load_test_examples(directory))

    @cached_property
    def labels_by_input(self):
        return {example.input: example.expected for example in self.pool}

    def build_request(self, examples, **options):
        return WorkflowRequest(
            task_prompt=self.settings["task_prompt"], examples=examples, model_names=[self.settings["model"]], **options
        )

    def create_tuned_workflow(self, workspace, examples, **options):
        create_confirmed_workflow(workspace, NAME, self.build_request(examples, **options))
        approve_first_round(workspace)

    def predict_test_rows(self, workspace, examples=None):
        """Return whether each test row is correct, and whether it needs no review."""
        examples = examples or self.test
        results = workspace.predictions.predict_many(NAME, [example.input for example in examples], Job())
        pairs = zip(results, examples, strict=True)
        is_correct = np.array([result.prediction.text == example.expected for result, example in pairs])
        return is_correct, np.array([result.status != "needs-review" for result in results])


def approve_first_round(workspace):
    workspace.tuning.run_round(NAME, Job())
    workspace.versions.approve_recommendation(NAME, ACTOR, Job())


def apply_update(workspace, **options):
    """Apply an update whether or not it is flagged, and return it."""
    update = workspace.learning.prepare_update(NAME, Job(), **options)
    workspace.learning.approve_update(update, ACTOR, accept_harmful=True)
    return update
