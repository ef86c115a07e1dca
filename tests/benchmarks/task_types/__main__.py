"""Measure each task type from a sheet to a saved file, with default settings and empty caches, and then its peers.

python -m tests.benchmarks.task_types DATA_DIRECTORY [SET ...] [--only product|peers] [--peer-python PATH]
"""

import argparse
import csv
import importlib
import json
import pkgutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.accuracy import format_candidate_result
from tests.benchmarks.classification.product import WORKFLOW_NAME, measure_cold_rows, record_seconds
from tests.benchmarks.review import format_rate, needs_review, read_rows
from tests.benchmarks.task_sets import ACTOR, open_temporary_workspace, split_pool
from tests.benchmarks.task_types.base import TaskData
from tunewell.core.jobs import Job
from tunewell.datasets.deduplication import group_near_duplicates
from tunewell.datasets.loading import TableReadOptions


def collect_benchmarks():
    """Return the `BENCHMARKS` of this package's modules by name. A peer's script, `*_worker.py`, is not imported."""
    benchmarks = {}
    for module_info in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module_info.name != "__main__" and not module_info.name.endswith("_worker"):
            module = importlib.import_module(f"{__package__}.{module_info.name}")
            benchmarks |= {benchmark.name: benchmark for benchmark in getattr(module, "BENCHMARKS", ())}
    return benchmarks


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]) if rows else ["input"])
        writer.writeheader()
        writer.writerows(rows)
    return path


def load_task_data(benchmark, arguments, working_directory):
    set_directory = arguments.data_directory / (benchmark.directory_name or benchmark.name)
    pool_rows, test_rows = benchmark.load_rows(set_directory)
    counts = {"train_count": benchmark.train_count, "held_out_count": benchmark.held_out_count}
    train_rows, held_out_rows = split_pool(pool_rows, counts)
    # The product would move a near-duplicate of a train row to the train set, which would then exceed `train_count`.
    group_ids = group_near_duplicates([row["input"] for row in (*train_rows, *held_out_rows)])
    train_group_ids = set(group_ids[: len(train_rows)])
    pairs = zip(held_out_rows, group_ids[len(train_rows) :], strict=True)
    held_out_rows = [row for row, group_id in pairs if group_id not in train_group_ids]
    return TaskData(
        set_directory=set_directory,
        train_rows=train_rows,
        held_out_rows=held_out_rows,
        test_rows=test_rows[: arguments.test_count],
        train_path=write_rows(working_directory / "train.csv", train_rows),
        held_out_path=write_rows(working_directory / "held-out.csv", held_out_rows),
    )


def run_round(workspace, minutes, result):
    """Run a round, approve any recommendation, and add both to `result`."""
    with record_seconds(result, "verdict_seconds"):
        round_record = workspace.tuning.run_round(WORKFLOW_NAME, Job(), minutes)
    result["race"] = [format_candidate_result(item) for item in round_record.candidate_results]
    result["outcome"] = round_record.outcome
    if round_record.outcome == "recommend":
        config = workspace.versions.approve_recommendation(WORKFLOW_NAME, ACTOR, Job()).config
        result |= {"version": config.format_summary(), "encoders": config.required_encoders}


def predict_test_rows(workspace, data, working_directory, result):
    """Answer a file of the test inputs, and return the rows of the saved file."""
    input_path = write_rows(working_directory / "test.csv", [{"input": row["input"]} for row in data.test_rows])
    output_path = working_directory / "answered.csv"
    read_options = TableReadOptions(header=True, inputs=("input",))
    with record_seconds(result, "answer_seconds"):
        workspace.predictions.predict_file(WORKFLOW_NAME, input_path, output_path, Job(), read_options)
    result["milliseconds_per_row"] = 1000 * result["answer_seconds"] / len(data.test_rows)
    return read_rows(output_path)


def measure_review(benchmark, task_type, saved_rows, test_rows):
    pairs = list(zip(saved_rows, test_rows, strict=True))
    unreviewed_pairs = [pair for pair in pairs if not needs_review(pair[0])]

    def is_correct(pair):
        return benchmark.is_row_correct(task_type, *pair)

    return {
        "correct": format_rate(pairs, is_correct),
        "unreviewed": format_rate(saved_rows, lambda row: not needs_review(row)),
        "correct_of_unreviewed": format_rate(unreviewed_pairs, is_correct),
    }


def measure_product(benchmark, data, arguments, working_directory):
    result = {}
    with open_temporary_workspace() as workspace:
        if arguments.model:
            workspace.model_manager.set_default_model(arguments.model)
        record = workspace.workflows.create_workflow(WORKFLOW_NAME, benchmark.build_request(data)).record
        task_type = record.draft.task.task_type
        if task_type.name != benchmark.task_type_name:
            raise RuntimeError(f"{benchmark.name}: expected task type {benchmark.task_type_name}, got {task_type.name}")
        result |= {"train_count": record.draft.train.count, "held_out_count": record.draft.held_out.count}
        workspace.workflows.confirm_workflow(WORKFLOW_NAME, ACTOR, accept_risky=True)
        benchmark.tune_workflow(workspace, WORKFLOW_NAME, data, lambda: run_round(workspace, arguments.minutes, result))
        # Without a recommendation, the chat model would answer every test row, which can take an hour.
        if result.get("outcome", "recommend") != "recommend" and not arguments.score_baseline:
            return result
        saved_rows = predict_test_rows(workspace, data, working_directory, result)
        result |= benchmark.compute_metrics(task_type, saved_rows, data)
        result |= measure_review(benchmark, task_type, saved_rows, data.test_rows)
        if arguments.cold:
            measure_cold_rows(workspace, [row["input"] for row in (*data.train_rows, *data.held_out_rows)], result)
    return result


def print_result(set_name, result):
    rounded = {key: round(value, 4) if isinstance(value, float) else value for key, value in result.items()}
    print(json.dumps({"set": set_name} | rounded, indent=2, ensure_ascii=False), flush=True)


def parse_arguments(set_names):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("sets", nargs="*", choices=set_names)
    parser.add_argument("--only", choices=["product", "peers"])
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has the peers installed")
    parser.add_argument("--minutes", type=float, help="the limit of a round, instead of the default")
    parser.add_argument("--model", help="the chat model, instead of the default")
    parser.add_argument("--train-count", type=int, help="the number of train rows, instead of the set's")
    parser.add_argument("--test-count", type=int, help="the number of test rows, instead of all")
    parser.add_argument("--cold", action="store_true", help="also time answering the labeled rows from empty caches")
    parser.add_argument("--score-baseline", action="store_true", help="answer even if the round recommends nothing")
    parser.add_argument("--keep", type=Path, help="a directory in which to keep each set's tables")
    return parser.parse_args()


def main():
    benchmarks = collect_benchmarks()
    arguments = parse_arguments(list(benchmarks))
    for set_name in arguments.sets or benchmarks:
        benchmark = benchmarks[set_name]
        benchmark = replace(benchmark, train_count=arguments.train_count or benchmark.train_count)
        with tempfile.TemporaryDirectory(prefix=set_name, dir=arguments.keep, delete=not arguments.keep) as directory:
            data = load_task_data(benchmark, arguments, Path(directory))
            if arguments.only != "peers":
                result = measure_product(benchmark, data, arguments, Path(directory))
                print_result(set_name, {"method": "tunewell"} | result)
            if arguments.only != "product":
                for result in benchmark.run_peers(arguments.peer_python, data):
                    print_result(set_name, result)


if __name__ == "__main__":
    main()
