"""Matching shop listings to a catalog."""

from dataclasses import dataclass, replace
from pathlib import Path

from tests.benchmarks.classification.peers import run_peer_script
from tests.benchmarks.review import read_rows
from tests.benchmarks.task_types.base import SetBenchmark

_CATALOG_FILE_NAME = "catalogue.csv"


@dataclass(frozen=True, kw_only=True)
class MatchBenchmark(SetBenchmark):
    def build_request(self, data):
        return replace(super().build_request(data), catalog_path=data.set_directory / _CATALOG_FILE_NAME)

    def is_row_correct(self, task_type, saved_row, test_row):
        return saved_row["answer"] == test_row["expected"]

    def run_peers(self, peer_python, data):
        request = {
            "catalog": read_rows(data.set_directory / _CATALOG_FILE_NAME),
            "train": data.train_rows,
            "test": data.test_rows,
        }
        return run_peer_script(peer_python, Path(__file__).with_name("match_worker.py"), request)


BENCHMARKS = [
    MatchBenchmark(
        name="abt_buy",
        task_type_name="match",
        task_prompt="Which product in the catalogue is this listing?",
        train_count=500,
        held_out_count=75,
    )
]
