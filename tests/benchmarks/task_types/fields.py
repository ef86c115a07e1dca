"""Benchmarks of the `fields` task type: F1 over non-empty cells, in all and for each field."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.classification.peers import run_peer_script
from tests.benchmarks.task_types.base import SetBenchmark
from tunewell.metrics.fields import FieldAccuracyMetric


@dataclass(frozen=True, kw_only=True)
class FieldsBenchmark(SetBenchmark):
    task_type_name: str = "fields"
    excluded_fields: tuple[str, ...] = ()
    """Fields that are reported, but are not part of `f1`."""

    def compute_metrics(self, task_type, saved_rows, data):
        return self._score_records([task_type.split_editable_values(row["answer"]) for row in saved_rows], data)

    def run_peers(self, peer_python, data):
        request = {"train_rows": data.train_rows, "test_inputs": [row["input"] for row in data.test_rows]}
        result = run_peer_script(peer_python, Path(__file__).with_name("fields_worker.py"), request)
        records = result.pop("records")
        yield {"method": "logistic regression on words and shapes"} | result | self._score_records(records, data)

    def _score_records(self, records, data):
        metric = FieldAccuracyMetric()
        match_counts, cell_counts = Counter(), Counter()
        for record, row in zip(records, data.test_rows, strict=True):
            for name, value in record.items():
                cell_counts[name] += bool(value) + bool(row[name])
                if value and row[name]:
                    match_counts[name] += metric.compute_score({name: value}, {name: row[name]})

        def compute_f1(names):
            return round(2 * sum(map(match_counts.get, names)) / max(sum(map(cell_counts.get, names)), 1), 4)

        match_counts.update(dict.fromkeys(cell_counts, 0))
        return {
            "f1": compute_f1([name for name in cell_counts if name not in self.excluded_fields]),
            "f1_by_field": {name: compute_f1([name]) for name in cell_counts},
        }


BENCHMARKS = [
    FieldsBenchmark(name="restaurant_fields", task_prompt="Find the details of this booking.", train_count=1000),
    FieldsBenchmark(
        name="sroie",
        task_prompt="Find the company, date, address and total of this receipt.",
        train_count=300,
        excluded_fields=("address",),
    ),
]
