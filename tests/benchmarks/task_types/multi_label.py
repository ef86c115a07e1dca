"""The `multi-label` task type, against logistic regression on sentence embeddings and on TF-IDF."""

from pathlib import Path

from tests.benchmarks.classification.peers import run_peer_script
from tests.benchmarks.task_types.base import SetBenchmark

_WORKER_PATH = Path(__file__).with_name("multi_label_worker.py")
_PEER_ENCODERS = {"TF-IDF": None, "MiniLM": "sentence-transformers/all-MiniLM-L6-v2"}


def split_tags(cell):
    return sorted(filter(None, cell.split("; ")))


def compute_micro_f1(predicted_tag_lists, test_rows):
    pairs = [
        (set(tags), set(split_tags(row["expected"]))) for tags, row in zip(predicted_tag_lists, test_rows, strict=True)
    ]
    match_count = sum(len(predicted & expected) for predicted, expected in pairs)
    return 2 * match_count / sum(len(predicted) + len(expected) for predicted, expected in pairs)


class MultiLabelBenchmark(SetBenchmark):
    def compute_metrics(self, task_type, saved_rows, data):
        return {"micro_f1": compute_micro_f1([split_tags(row["answer"]) for row in saved_rows], data.test_rows)}

    def run_peers(self, peer_python, data):
        request = {
            name: {"inputs": [row["input"] for row in rows], "tags": [split_tags(row["expected"]) for row in rows]}
            for name, rows in {"train": data.train_rows, "validation": data.held_out_rows}.items()
        }
        request["test_inputs"] = [row["input"] for row in data.test_rows]
        for title, encoder in _PEER_ENCODERS.items():
            result = run_peer_script(peer_python, _WORKER_PATH, request | {"encoder": encoder})
            micro_f1 = compute_micro_f1(result.pop("predictions"), data.test_rows)
            yield {"method": f"{title}, logistic regression", "micro_f1": micro_f1} | result


BENCHMARKS = [
    MultiLabelBenchmark(
        name="nlupp_banking",
        task_type_name="multi-label",
        task_prompt="Which intents does this bank customer's message have?",
        train_count=1000,
    )
]
