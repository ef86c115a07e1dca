"""Task sets and their settings, and the setup and scoring that the benchmarks share.

A task set is a directory with `pool.csv` and `test.csv`, whose last column is the answer.
"""

import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path

from tunewell.application.workspace import Workspace
from tunewell.datasets.from_table import read_examples
from tunewell.formats.tables.column_inference import ColumnSelection
from tunewell.formats.tables.reader import read_table
from tunewell.stats.intervals import compute_binomial_interval
from tunewell.versioning.creation import WorkflowRequest

SETTINGS = tomllib.loads(Path(__file__).with_name("sets.toml").read_text(encoding="utf-8"))
ACTOR = "benchmark"


def get_set_settings(set_name):
    return SETTINGS["defaults"] | SETTINGS["sets"][set_name]


def load_pool_examples(set_directory):
    return _load_examples(set_directory / "pool.csv")


def load_test_examples(set_directory):
    return _load_examples(set_directory / "test.csv")


def split_pool(pool, settings):
    """Return the train set, which is the start of `pool`, and the held-out set, which follows it."""
    train_end = settings["train_count"]
    held_out_end = train_end + settings["held_out_count"]
    return pool[:train_end], pool[train_end:held_out_end]


def build_workflow_request(set_directory, settings) -> WorkflowRequest:
    train_examples, held_out_examples = split_pool(load_pool_examples(set_directory), settings)
    return WorkflowRequest(
        task_prompt=settings["task_prompt"],
        examples=train_examples,
        held_out=held_out_examples,
        model_names=(settings["model"],),
    )


def create_confirmed_workflow(workspace: Workspace, name, request: WorkflowRequest, encoders=None):
    """`encoders` replaces the default ones."""
    resolved = workspace.workflows.prepare_workflow(request).resolved
    record = workspace.workflows.store_workflow(name, resolved)
    if encoders:
        task = record.draft.task.copy_with(encoders=encoders)
        workspace.workflows.edit_definition(name, task, record.draft.budget, ACTOR, accept_risky=True)
    workspace.workflows.confirm_workflow(name, ACTOR, accept_risky=True)
    return workspace.workflow_service.get_workflow(name)


def disable_approval(workspace: Workspace, operation):
    """Let `operation` run without an approval request, which nobody would answer."""
    modes = workspace.authorizer.policy.modes | {operation: "advisory"}
    workspace.safety.update_policy(ACTOR, modes=modes)


@contextmanager
def open_temporary_workspace():
    """Open a workspace with no cached results. It shares the user's models directory."""
    with tempfile.TemporaryDirectory() as data_directory, Workspace(Path(data_directory)) as workspace:
        yield workspace


def score_predictions(pipeline, predictions, examples):
    return [
        pipeline.score_answer(prediction.text, example.expected)
        for prediction, example in zip(predictions, examples, strict=True)
    ]


def format_accuracy(scores):
    """Format the mean of `scores` with their count and a 95% confidence interval."""
    lower_bound, upper_bound = compute_binomial_interval(sum(scores), len(scores))
    return f"{sum(scores) / len(scores):.1%} of {len(scores):,} ({lower_bound:.1%} to {upper_bound:.1%})"


def _load_examples(path):
    table = read_table(path, header=True)
    *input_columns, answer_column = range(len(table.columns))
    return read_examples(table, ColumnSelection(inputs=input_columns, answers=(answer_column,))).examples
