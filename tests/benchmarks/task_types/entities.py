"""`entities`: F1 over the distinct mentions of each row, beside a tagger on word and shape features."""

from pathlib import Path

from tests.benchmarks.classification.peers import run_peer_script
from tests.benchmarks.task_types.base import SetBenchmark
from tunewell.core.text import normalize_text
from tunewell.features.words import find_word_offsets
from tunewell.parsing.entity_mentions import Mention, locate_mentions, split_mention_list


def list_mentions(row, labels):
    return [Mention(label, item) for label in labels for item in split_mention_list(row[label])]


def list_labels(data):
    return [name for name in data.test_rows[0] if name != "input"]


def compute_f1(predictions, data):
    """Score `predictions`, one list of mentions for each test row. A match is exact, apart from case and spacing."""
    targets = [list_mentions(row, list_labels(data)) for row in data.test_rows]
    predicted, expected = (
        {(index, item.label, normalize_text(item.text)) for index, items in enumerate(rows) for item in items}
        for rows in (predictions, targets)
    )
    match_count = len(predicted & expected)
    return {
        "f1": 2 * match_count / (len(predicted) + len(expected)),
        "precision": match_count / max(len(predicted), 1),
        "recall": match_count / len(expected),
    }


class EntityBenchmark(SetBenchmark):
    def compute_metrics(self, task_type, saved_rows, data):
        return compute_f1([list_mentions(row, list_labels(data)) for row in saved_rows], data)

    def run_peers(self, peer_python, data):
        def describe_row(row):
            return {"text": row["input"], "words": find_word_offsets(row["input"])}

        train_rows = [
            describe_row(row) | {"spans": locate_mentions(row["input"], list_mentions(row, list_labels(data)))}
            for row in data.train_rows
        ]
        request = {"train": train_rows, "test": list(map(describe_row, data.test_rows))}
        result = run_peer_script(peer_python, Path(__file__).with_name("entities_worker.py"), request)
        predictions = [[Mention(*pair) for pair in pairs] for pairs in result]
        yield {"method": "word and shape features, logistic regression"} | compute_f1(predictions, data)


BENCHMARKS = [
    EntityBenchmark(
        name="wnut17", task_type_name="entities", task_prompt="List the named entities in this post.", train_count=1000
    )
]
