"""Measure the accuracy of the rows that the default review policy accepts, through the command line with a real model.

python -m tests.benchmarks.review DATA_DIRECTORY [SET ...] [--keep DIRECTORY]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from tests.benchmarks.task_sets import ACTOR, SETTINGS, get_set_settings, split_pool
from tunewell.stats.intervals import compute_binomial_interval

WORKFLOW_NAME = "benchmark"
CALIBRATION_BIN_COUNT = 10
OFF_TOPIC_ROW_COUNT = 300


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["input", "expected"])
        writer.writeheader()
        writer.writerows(rows)
    return path


def is_correct(row):
    return row["answer"] == row["expected"]


def needs_review(row):
    return row["status"] == "needs-review"


def get_rarest_label(rows):
    label, _ = Counter(row["expected"] for row in rows).most_common()[-1]
    return label


def downsample_label(rows, label, max_fraction):
    """Drop rows of `label`, in order, so that every prefix of the result has at most `max_fraction` of them."""
    kept_rows: list[dict[str, str]] = []
    label_count = 0
    for row in rows:
        if row["expected"] == label:
            if label_count + 1 > max_fraction * (len(kept_rows) + 1):
                continue
            label_count += 1
        kept_rows.append(row)
    return kept_rows


def run_workflow_command(working_directory, subcommand, *arguments):
    """Run `tunewell workflow SUBCOMMAND` on the benchmark's workflow, and return its JSON output."""
    command = [sys.executable, "-m", "tunewell", "workflow", subcommand, WORKFLOW_NAME, *map(str, arguments), "--json"]
    environment = os.environ | {"TUNEWELL_HOME": str(working_directory / "data")}
    return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def tune_workflow(working_directory, pool, settings):
    """Create and confirm the workflow, and return the JSON result of one round."""
    train_rows, held_out_rows = split_pool(pool, settings)
    train_path = write_rows(working_directory / "train.csv", train_rows)
    held_out_path = write_rows(working_directory / "held-out.csv", held_out_rows)
    options = ["--task", settings["task_prompt"], "--model", settings["model"]]
    run_workflow_command(working_directory, "create", "--examples", train_path, "--held-out", held_out_path, *options)
    run_workflow_command(working_directory, "confirm", "--by", ACTOR, "--yes")
    return run_workflow_command(working_directory, "tune", "--minutes", settings["minutes"])


def predict_rows(working_directory, file_stem, rows):
    input_path = write_rows(working_directory / f"{file_stem}.csv", rows)
    output_path = working_directory / f"{file_stem}-answered.csv"
    run_workflow_command(working_directory, "run", input_path, "--input", "input", "--out", output_path)
    return read_rows(output_path)


def format_rate(rows, predicate):
    """Format the fraction of `rows` that satisfy `predicate`, with a 95% confidence interval."""
    count = sum(map(predicate, rows))
    lower_bound, upper_bound = compute_binomial_interval(count, len(rows))
    return f"{count / max(len(rows), 1):.1%} ({count} of {len(rows)}; {lower_bound:.1%} to {upper_bound:.1%})"


def format_miss_rate(rows, label):
    """Format the fraction of the rows of `label` that are incorrect and are not sent to review."""
    label_rows = [row for row in rows if row["expected"] == label]
    return format_rate(label_rows, lambda row: not is_correct(row) and not needs_review(row))


def compute_calibration_error(rows):
    """Return the expected calibration error over equal-width bins, for the rows that have a confidence."""
    calibrated_rows = [row for row in rows if row["confidence"]]
    confidences = np.array([float(row["confidence"]) for row in calibrated_rows])
    residuals = confidences - [is_correct(row) for row in calibrated_rows]
    bin_indices = (confidences * CALIBRATION_BIN_COUNT).astype(int)
    return np.abs(np.bincount(bin_indices, weights=residuals)).sum() / max(len(calibrated_rows), 1)


def measure_set(data_directory, set_name, working_directory):
    """Yield `(title, value)` for each figure as soon as it is known."""
    settings = get_set_settings(set_name) | SETTINGS["review"]["defaults"] | SETTINGS["review"]["sets"][set_name]
    pool = read_rows(data_directory / set_name / "pool.csv")
    rare_label = get_rarest_label(pool) if "rare_fraction" in settings else None
    if rare_label:
        pool = downsample_label(pool, rare_label, settings["rare_fraction"])
    round_result = tune_workflow(working_directory, pool, settings)
    yield "round", f"{round_result['outcome']}: {round_result['candidate']}. {round_result['summary']}"
    if round_result["outcome"] != "recommend":
        yield "not measured", "the round recommended no version"
        return
    run_workflow_command(working_directory, "approve", "--by", ACTOR, "--yes")

    all_rows = predict_rows(working_directory, "test", read_rows(data_directory / set_name / "test.csv"))
    rows = downsample_label(all_rows, rare_label, settings["rare_fraction"]) if rare_label else all_rows
    unreviewed_rows = [row for row in rows if not needs_review(row)]
    yield "correct", format_rate(rows, is_correct)
    yield "unreviewed", format_rate(rows, lambda row: not needs_review(row))
    yield "correct, of unreviewed", format_rate(unreviewed_rows, is_correct)
    yield "calibration error", f"{compute_calibration_error(rows):.3f}"
    if rare_label:
        yield "rare rows missed and unreviewed, downsampled", format_miss_rate(rows, rare_label)
        yield "rare rows missed and unreviewed, all", format_miss_rate(all_rows, rare_label)
    if off_topic_set := settings.get("off_topic_set"):
        off_topic_inputs = read_rows(data_directory / off_topic_set / "test.csv")[:OFF_TOPIC_ROW_COUNT]
        off_topic_rows = predict_rows(working_directory, "off-topic", off_topic_inputs)
        yield f"rows of {off_topic_set} that need review", format_rate(off_topic_rows, needs_review)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--keep", type=Path, help="a directory in which to keep each set's database and tables")
    arguments = parser.parse_args()
    for set_name in arguments.sets or SETTINGS["review"]["sets"]:
        print(set_name, flush=True)
        with tempfile.TemporaryDirectory(prefix=set_name, dir=arguments.keep, delete=not arguments.keep) as directory:
            for title, value in measure_set(arguments.data_directory, set_name, Path(directory)):
                print(f"  {title}: {value}", flush=True)


if __name__ == "__main__":
    main()
