"""Measure CPU time and peak memory on large tables, with fake models. Each stage runs in its own process.

python -m tests.benchmarks.scale [--rows 10000] [--examples 50000]
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.fake_workspace import (
    install_fake_models,
    open_workspace,
    run_child_process,
    store_ticket_workflow,
)
from tests.benchmarks.task_sets import ACTOR
from tests.fake_model import ScriptedModel, generate_tickets
from tunewell.application.workspace import Workspace
from tunewell.core.jobs import Job
from tunewell.formats.tables.reader import read_table

# The larger table has this many times the rows of the smaller.
ROW_COUNT_RATIO = 10
# The benchmark fails beyond these limits.
MAX_TIME_RATIO = 12
MAX_TABLE_MEGABYTES = 1000
MAX_TUNING_MEGABYTES = 2000

WORKFLOW_NAME = "Tickets"
INPUT_FILE_NAME = "input.csv"
ROUND_MINUTES = 10
# The size of the workflow that predicts the tables.
TABLE_WORKFLOW_EXAMPLE_COUNT = 900


class ResourceUsage(NamedTuple):
    cpu_seconds: float
    peak_megabytes: float


def tune_workflow(workspace: Workspace, working_directory, row_count):
    store_ticket_workflow(workspace, WORKFLOW_NAME, generate_tickets(row_count))
    workspace.workflows.confirm_workflow(WORKFLOW_NAME, ACTOR)
    workspace.tuning.run_round(WORKFLOW_NAME, Job(), ROUND_MINUTES)
    workspace.versions.approve_recommendation(WORKFLOW_NAME, ACTOR, Job())


def import_table(workspace: Workspace, working_directory, row_count):
    input_path = working_directory / INPUT_FILE_NAME
    workspace.predictions.create_batch_run(WORKFLOW_NAME, read_table(input_path), input_path)


def predict_table(workspace: Workspace, working_directory, row_count):
    batch_run = workspace.predictions.execute_batch_run(get_batch_run_id(workspace), Job())
    assert batch_run.completed_count == row_count


def export_table(workspace: Workspace, working_directory, row_count):
    for file_name in ("output.csv", "output.xlsx"):
        workspace.predictions.save_batch_run(get_batch_run_id(workspace), working_directory / file_name)


def get_batch_run_id(workspace: Workspace):
    record = workspace.workflow_service.get_workflow(WORKFLOW_NAME)
    return workspace.batch_repository.list_runs(record)[0].id


STAGES = {"tune": tune_workflow, "import": import_table, "run": predict_table, "export": export_table}


def run_stage(stage_name, working_directory, row_count):
    """Run one stage in this process, and print its `ResourceUsage` as JSON."""
    install_fake_models(working_directory, ScriptedModel())
    with open_workspace(working_directory) as workspace:
        start_time = time.process_time()
        STAGES[stage_name](workspace, working_directory, row_count)
        cpu_seconds = time.process_time() - start_time
    print(json.dumps(ResourceUsage(cpu_seconds, get_peak_megabytes())))


def get_peak_megabytes():
    # `ru_maxrss` is in bytes on macOS, and in kilobytes on Linux.
    units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units_per_megabyte


def measure_stage(stage_name, working_directory, row_count):
    process = run_child_process("scale", stage_name, working_directory, row_count, stdout=subprocess.PIPE, check=True)
    return ResourceUsage(*json.loads(process.stdout))


def write_input_table(path, row_count):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "received"])
        for index, example in enumerate(generate_tickets(row_count, seed=1)):
            writer.writerow([index, example.input, "2026-01-05"])


def measure_table_stages(row_count):
    """Return the `ResourceUsage` of importing, predicting and exporting a table, by stage name."""
    with tempfile.TemporaryDirectory() as directory:
        working_directory = Path(directory)
        write_input_table(working_directory / INPUT_FILE_NAME, row_count)
        measure_stage("tune", working_directory, TABLE_WORKFLOW_EXAMPLE_COUNT)
        return {name: measure_stage(name, working_directory, row_count) for name in ("import", "run", "export")}


def run_benchmark(row_count, example_count):
    """Print every figure, and return whether all are within their limits."""
    small_usages = measure_table_stages(row_count)
    large_usages = measure_table_stages(ROW_COUNT_RATIO * row_count)
    is_within_limits = True
    for stage_name, large_usage in large_usages.items():
        small_usage = small_usages[stage_name]
        time_ratio = large_usage.cpu_seconds / small_usage.cpu_seconds
        print(
            f"{stage_name}: {small_usage.cpu_seconds:.2f} s, then {large_usage.cpu_seconds:.2f} s "
            f"({time_ratio:.1f} times); {large_usage.peak_megabytes:.0f} MB"
        )
        if time_ratio > MAX_TIME_RATIO or large_usage.peak_megabytes >= MAX_TABLE_MEGABYTES:
            is_within_limits = False
    with tempfile.TemporaryDirectory() as directory:
        tuning_usage = measure_stage("tune", Path(directory), example_count)
    print(
        f"tuning on {example_count:,} examples: {tuning_usage.cpu_seconds:.0f} s; {tuning_usage.peak_megabytes:.0f} MB"
    )
    return is_within_limits and tuning_usage.peak_megabytes < MAX_TUNING_MEGABYTES


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=10_000, help="rows of the smaller table; the larger has ten times")
    parser.add_argument("--examples", type=int, default=50_000)
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        stage_name, working_directory, row_count = arguments.child
        run_stage(stage_name, Path(working_directory), int(row_count))
    elif not run_benchmark(arguments.rows, arguments.examples):
        sys.exit("A figure exceeds its limit.")


if __name__ == "__main__":
    main()
