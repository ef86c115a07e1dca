"""Measure matching against catalogs of growing size: a set's own entries, padded with synthetic ones.

python -m tests.benchmarks.catalog_scale SET_DIRECTORY [--entries N ...]

A synthetic entry is a real one with other digits, and with a third of its words drawn from the other entries.
Accuracy is out of fold, on pool rows.
"""

import argparse
import gc
import random
import re
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.review import read_rows
from tests.benchmarks.task_sets import ACTOR, open_temporary_workspace
from tests.catalogs import write_rows
from tests.predictors.datasets import compute_accuracy
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.versioning.creation import WorkflowRequest
from tunewell.workflows.components import PredictorCascade

_REPLACED_WORD_FRACTION = 1 / 3
_TIMED_ROW_COUNT = 500


def generate_entries(real_entries, count):
    rng = random.Random(0)
    words = [word for entry in real_entries for word in entry["name"].split() if word.isalpha()]

    def mutate_text(text):
        mutated = [rng.choice(words) if rng.random() < _REPLACED_WORD_FRACTION else word for word in text.split()]
        return re.sub(r"\d+", lambda match: str(rng.randrange(10 ** (len(match[0]) + 1))), " ".join(mutated))

    yield from (list(entry.values()) for entry in real_entries)
    for number in range(count - len(real_entries)):
        entry = rng.choice(real_entries)
        yield [f"S{number}", mutate_text(entry["name"]), mutate_text(entry["description"])]


def measure_catalog(path, examples):
    """Return the seconds of each stage, the accuracy, and the growth of the process's memory."""
    gc.collect()
    initial_bytes = psutil.Process().memory_info().rss
    result = {}
    start_time = time.process_time()

    def record_stage(name):
        nonlocal start_time
        result[name] = round(time.process_time() - start_time, 2)
        start_time = time.process_time()

    with open_temporary_workspace() as workspace:
        request = WorkflowRequest(task_prompt="Which product?", examples=examples, held_out=(), catalog_path=path)
        workspace.workflows.create_workflow("Scale", request)
        record = workspace.workflows.confirm_workflow("Scale", ACTOR)
        record_stage("create_seconds")
        pipeline = workspace.pipeline_factory.get_pipeline(record)
        config = record.draft.build_baseline_config().add_steps(PredictorCascade())
        workspace.catalogs.search_entries("Scale", "", Job())
        record_stage("index_seconds")
        predictor = pipeline.fit_cascade_predictor(config, Job())
        record_stage("fit_seconds")
        train_examples = pipeline.get_training_context(config.train_set_digest).examples
        predictor.predict([example.input for example in examples[:_TIMED_ROW_COUNT]], Job())
        record_stage(f"seconds_per_{_TIMED_ROW_COUNT}_rows")
        result["correct"] = round(compute_accuracy(predictor.get_out_of_fold_predictions(), train_examples), 3)
        result["megabytes"] = (psutil.Process().memory_info().rss - initial_bytes) // 10**6
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set_directory", type=Path)
    parser.add_argument("--entries", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    real_entries = read_rows(arguments.set_directory / "catalogue.csv")
    pool_rows = read_rows(arguments.set_directory / "pool.csv")
    examples = [Example(input=row["input"], expected=row["expected"]) for row in pool_rows]
    for entry_count in arguments.entries:
        with tempfile.TemporaryDirectory() as directory:
            entries = generate_entries(real_entries, entry_count)
            path = write_rows(Path(directory, "catalogue.csv"), list(real_entries[0]), entries)
            print({"entries": entry_count} | measure_catalog(path, examples), flush=True)


if __name__ == "__main__":
    main()
