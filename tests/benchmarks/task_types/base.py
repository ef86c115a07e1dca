"""The definition of one set's benchmark. A module of this package lists its own in `BENCHMARKS`."""

from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.review import read_rows
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.metrics.base import Metric
from tunewell.versioning.creation import WorkflowRequest

type Row = dict[str, str]
"""The cells of a CSV row by column name. The column `input` is the input, and the others are the answer."""


@dataclass(frozen=True, kw_only=True)
class TaskData:
    """The rows of a set, and the CSV files in a temporary directory that hold its train and held-out rows."""

    set_directory: Path
    train_rows: list[Row]
    held_out_rows: list[Row]
    test_rows: list[Row]
    train_path: Path
    held_out_path: Path


@dataclass(frozen=True, kw_only=True)
class SetBenchmark:
    """The defaults measure row accuracy, with no peer. A subclass overrides the steps that its task type changes."""

    name: str
    """The name on the command line."""
    directory_name: str | None = None
    """The set's directory, if that is not `name`."""
    task_type_name: str
    """The task type that the workflow is expected to get."""
    task_prompt: str
    train_count: int
    held_out_count: int = 200

    def load_rows(self, set_directory):
        """Return the pool rows and the test rows."""
        return read_rows(set_directory / "pool.csv"), read_rows(set_directory / "test.csv")

    def build_request(self, data):
        """Return a request that leaves the task type to detection, and every setting at its default."""
        return WorkflowRequest(task_prompt=self.task_prompt, examples=data.train_path, held_out=data.held_out_path)

    def tune_workflow(self, workspace, workflow_name, data, run_round):
        """Prepare the confirmed workflow for answering. `run_round()` runs a round and approves its recommendation."""
        run_round()

    def is_row_correct(self, task_type, saved_row, test_row):
        """Return whether `saved_row`, a row of the saved file, is entirely correct."""
        cells = [cell for column_name, cell in test_row.items() if column_name != "input"]
        expected = task_type.join_columns(cells) or ABSENT_ANSWER
        return Metric.is_correct(task_type.score_answer(saved_row["answer"], expected))

    def compute_metrics(self, task_type, saved_rows, data):
        """Return the set's own metrics by name. `saved_rows` has one row for each of `data.test_rows`."""
        return {}

    def run_peers(self, peer_python, data):
        """Yield a dictionary with the name and the metrics of each peer. See `run_peer_script`."""
        return ()
