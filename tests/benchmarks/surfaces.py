"""Latency of each operation through the command line, Python, REST and MCP, with real models.

Each surface predicts different rows, so that none finds them in the cache.
"""

import asyncio
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2
lazy from mcp import Client, StdioServerParameters

from tests.benchmarks.task_sets import ACTOR, get_set_settings, load_pool_examples
from tunewell import Suite, SuiteCase, Workflow, adapt

_WORKFLOW_NAME = "benchmark"
_GOAL = {"goal": "Describe a sheet", "subtasks": [{"action": "analyse_table", "params": {"path": "batch.csv"}}]}
_TUNEWELL_ARGUMENTS = ["-m", "tunewell"]
_TIMEOUT_SECONDS = 600


def measure_surfaces(set_directory, model_name, workloads):
    """Yield the seconds of each operation. A workload has an `example_count`, a `row_count` and a round's `minutes`."""
    pool = load_pool_examples(set_directory)
    task_prompt = get_set_settings(set_directory.name)["task_prompt"]
    for workload in workloads:
        example_count = workload["example_count"]
        row_count = workload["row_count"]
        yield f"{example_count:,} examples, {row_count:,} rows"
        with tempfile.TemporaryDirectory() as directory:
            runner = _SurfaceRunner(Path(directory), model_name, task_prompt, pool[:example_count], workload["minutes"])
            surfaces = {
                "commands": runner.run_commands,
                "python": runner.run_python_api,
                "rest": runner.run_rest_api,
                "mcp": runner.run_mcp_tools,
            }
            for index, (surface_name, run_surface) in enumerate(surfaces.items()):
                start = example_count + index * row_count
                run_surface([example.input for example in pool[start : start + row_count]])
                yield f"  {surface_name}: {', '.join(runner.timings)}"
                runner.timings.clear()


class _SurfaceRunner:
    """Runs the operations of each surface. REST and MCP use the workflow that `run_commands` creates."""

    def __init__(self, working_directory, model_name, task_prompt, examples, minutes):
        self.timings: list[str] = []
        self._working_directory = working_directory
        self._data_directory = working_directory / "data"
        self._model_name = model_name
        self._task_prompt = task_prompt
        self._examples = examples
        self._minutes = minutes
        environment = os.environ | {"TUNEWELL_HOME": str(self._data_directory), "TUNEWELL_MCP_SENSITIVE": "metaharness"}
        self._process_options = {"cwd": working_directory, "env": environment}
        # A goal from a server's client can read only granted directories.
        self._grant_options = ["--directory", str(working_directory)]

    def run_commands(self, inputs):
        example_rows = [[example.input, example.expected] for example in self._examples]
        self._write_csv("examples.csv", [["input", "expected"], *example_rows])
        self._write_csv("single.csv", [["input"], [inputs[0]]])
        self._write_csv("batch.csv", [["input"], *([text] for text in inputs[1:])])
        (self._working_directory / "goal.json").write_text(json.dumps(_GOAL))
        creation_options = ["--task", self._task_prompt, "--examples=examples.csv", "--model", self._model_name]
        confirmation_options = ["--by", ACTOR, "--yes"]
        arguments_by_title = {
            "import": ["workflow", "create", _WORKFLOW_NAME, *creation_options],
            "confirm": ["workflow", "confirm", _WORKFLOW_NAME, *confirmation_options],
            "round": ["workflow", "tune", _WORKFLOW_NAME, f"--minutes={self._minutes}"],
            "approve": ["workflow", "approve", _WORKFLOW_NAME, *confirmation_options],
            "one row": ["workflow", "run", _WORKFLOW_NAME, "single.csv", "--out=single.xlsx"],
            "rows": ["workflow", "run", _WORKFLOW_NAME, "batch.csv", "--out=batch.xlsx"],
            "goal": ["goal", "run", "goal.json"],
            "history search": ["history", "list", "round"],
            "export": ["workflow", "export", _WORKFLOW_NAME, "--out=export.json"],
            "report": ["workflow", "report", _WORKFLOW_NAME, "--out=report.html"],
        }
        for title, arguments in arguments_by_title.items():
            command = [sys.executable, *_TUNEWELL_ARGUMENTS, *arguments]
            with self._measure_time(title):
                subprocess.run(command, check=True, capture_output=True, **self._process_options)

    def run_python_api(self, inputs):
        suite = Suite(dev=[SuiteCase(example.input, example.expected) for example in self._examples])
        with self._measure_time("import"):
            workflow = Workflow(name="python", task=self._task_prompt, suite=suite, models={"main": self._model_name})
            tuner = adapt(workflow, home=self._working_directory)
        with tuner:
            tuner.confirm(accepted_by=ACTOR)
            with self._measure_time("round"):
                decision = tuner.tune(self._minutes)["decision"]
                tuner.activate(decision, accepted_by=ACTOR)
            with self._measure_time("one row"):
                tuner.run(inputs[0])
            with self._measure_time("rows"):
                tuner.run_many(inputs[1:])
            with self._measure_time("diagnosis"):
                tuner.diagnose()

    def run_rest_api(self, inputs):
        with self._open_rest_client() as client:
            for title, batch in _split_batches(inputs).items():
                with self._measure_time(title):
                    response = client.post(f"/api/workflows/{_WORKFLOW_NAME}/run", json={"inputs": batch})
                assert len(response.json()["result"]["answers"]) == len(batch)
            with self._measure_time("goal"):
                response = client.post("/api/goals", json=_GOAL)
            assert response.raise_for_status().json()["status"] == "done"

    def run_mcp_tools(self, inputs):
        asyncio.run(self._call_mcp_tools(inputs))

    async def _call_mcp_tools(self, inputs):
        server = StdioServerParameters(
            command=sys.executable, args=[*_TUNEWELL_ARGUMENTS, "mcp", *self._grant_options], **self._process_options
        )
        async with Client(server) as client:

            async def call_tool(tool_name, **arguments):
                result = await client.call_tool(tool_name, arguments)
                return result.structured_content

            for title, batch in _split_batches(inputs).items():
                with self._measure_time(title):
                    job_status = await call_tool("metaharness_run", workflow=_WORKFLOW_NAME, inputs=batch)
                    job_status = await call_tool("metaharness_job", job=job_status["job"], wait=_TIMEOUT_SECONDS)
                assert job_status["state"] == "done"
            with self._measure_time("diagnosis"):
                diagnosis = await call_tool("metaharness_diagnose", workflow=_WORKFLOW_NAME)
            assert diagnosis["rows"]
            with self._measure_time("goal"):
                goal_result = await call_tool("run_safety_pipeline", goal=_GOAL)
            assert goal_result["status"] == "done"

    @contextmanager
    def _open_rest_client(self):
        """Start a server on a free port, and yield a client whose requests wait for their jobs."""
        command = [sys.executable, *_TUNEWELL_ARGUMENTS, "serve", "--port=0", *self._grant_options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **self._process_options) as server:
            try:
                base_url = re.search(r"http://\S+", server.stderr.readline())[0]
                token = (self._data_directory / "submit.token").read_text()
                with httpx2.Client(
                    base_url=base_url,
                    headers={"Authorization": f"Bearer {token}"},
                    params={"wait": _TIMEOUT_SECONDS},
                    timeout=_TIMEOUT_SECONDS,
                    trust_env=False,
                ) as client:
                    yield client
            finally:
                server.terminate()

    @contextmanager
    def _measure_time(self, title):
        start_time = time.perf_counter()
        yield
        self.timings.append(f"{title} {time.perf_counter() - start_time:.2f}")

    def _write_csv(self, file_name, rows):
        with (self._working_directory / file_name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)


def _split_batches(inputs):
    """Split `inputs` into the requests to a server. Only the first one includes the loading of the models."""
    return {"first row": inputs[:1], "one row": inputs[1:2], "rows": inputs[2:]}
