"""Run an installed Tunewell from first start to a predicted table, with no Python on the PATH and a non-ASCII home.

python packaging/smoke_test.py EXECUTABLE [--models DIRECTORY]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_SAMPLE_DIRECTORY = Path(__file__).resolve().parents[1] / "resources" / "samples" / "support-messages"
_APPROVAL_OPTIONS = ("--by", "smoke-test", "--yes")
_WORKFLOW_NAME = "w"
_OUTPUT_FILE_NAME = "réponses.xlsx"


@dataclass(frozen=True)
class _Installation:
    executable: Path
    home_directory: Path
    models_directory: Path

    def run_command(self, *arguments: str | Path) -> Any:
        """Run a `tunewell` command in the home directory, and return its JSON output."""
        print("tunewell", *arguments, flush=True)
        environment = os.environ.copy()
        for name in ("HOME", "USERPROFILE", "PATH", "TUNEWELL_HOME"):
            environment[name] = str(self.home_directory)
        environment["TUNEWELL_MODELS"] = str(self.models_directory)
        process = subprocess.run(
            [self.executable, *arguments, "--json"],
            env=environment,
            cwd=self.home_directory,
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(process.stdout)


def _check_sandbox(installation: _Installation) -> None:
    """Run code in a goal. The sandbox is a separate executable, which a bundle can lack."""
    goal = {"goal": "Multiply", "subtasks": [{"action": "run_code", "params": {"code": "6 * 7"}}]}
    (installation.home_directory / "goal.json").write_text(json.dumps(goal), encoding="utf-8")
    with ThreadPoolExecutor() as pool:
        goal_future = pool.submit(installation.run_command, "goal", "run", "goal.json")
        while not goal_future.done():
            for request in installation.run_command("approvals", "list"):
                installation.run_command("approvals", "approve", request["id"], *_APPROVAL_OPTIONS)
        goal_future.result()


def _tune_sample_workflow(installation: _Installation) -> None:
    def run_workflow_command(subcommand: str, *options: str | Path) -> None:
        installation.run_command("workflow", subcommand, _WORKFLOW_NAME, *options)

    sample = tomllib.loads((_SAMPLE_DIRECTORY / "sample.toml").read_text(encoding="utf-8"))
    examples_path = _SAMPLE_DIRECTORY / "examples.csv"
    run_workflow_command("create", "--task", sample["wording"], "--examples", examples_path, "--model=smollm2-135m")
    run_workflow_command("confirm", *_APPROVAL_OPTIONS)
    run_workflow_command("tune", "--minutes=1")
    run_workflow_command("approve", *_APPROVAL_OPTIONS)
    run_workflow_command("report", "--out=report.html")


def _check_predictions(installation: _Installation) -> None:
    """Predict the sample's new rows, and exit with an error unless the saved table has an answer for each."""
    input_path = _SAMPLE_DIRECTORY / "week-1.csv"
    with input_path.open(encoding="utf-8", newline="") as file:
        expected_count = len(list(csv.DictReader(file)))
    run_result = installation.run_command("workflow", "run", _WORKFLOW_NAME, input_path, f"--out={_OUTPUT_FILE_NAME}")
    saved_table = installation.run_command("examples", _OUTPUT_FILE_NAME, "--input=Message", "--answer=answer")
    predicted_count = run_result["rows"]
    saved_count = len(saved_table["examples"])
    if predicted_count != expected_count or saved_count != expected_count:
        sys.exit(f"Expected {expected_count} rows, but {predicted_count} were predicted and {saved_count} were saved.")
    print(f"All {expected_count} rows were predicted and saved.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    parser.add_argument("--models", type=Path, help="a directory of models that are already downloaded")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="Zoë Núñez ") as home_directory:
        models_directory = arguments.models or Path(home_directory, "models")
        installation = _Installation(arguments.executable.absolute(), Path(home_directory), models_directory.absolute())
        _check_sandbox(installation)
        _tune_sample_workflow(installation)
        _check_predictions(installation)


if __name__ == "__main__":
    main()
