"""Measuring Tunewell's classifier through the application layer."""

import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import psutil

from tests.benchmarks.task_sets import ACTOR, create_confirmed_workflow, open_temporary_workspace
from tunewell.application.workspace import Workspace
from tunewell.core.jobs import Job
from tunewell.formats.tables.table import Table
from tunewell.predictors.stacking.classifier import StackedClassifier
from tunewell.versioning.creation import WorkflowRequest
from tunewell.versioning.sample_workflows import list_sample_workflows
from tunewell.workflows.components import PredictorCascade

WORKFLOW_NAME = "benchmark"
_CALIBRATION_BIN_COUNT = 10
_MEMORY_SAMPLE_SECONDS = 0.05
_FIRST_ROW_SCRIPT = """
import json, sys, time
from pathlib import Path
from tunewell.application.workspace import Workspace
from tunewell.core.jobs import Job
with Workspace(Path(sys.argv[1])) as workspace:
    record = workspace.workflow_service.get_workflow(sys.argv[2])
    start_time = time.perf_counter()
    for name in record.draft.task.encoders:
        workspace.model_manager.open_encoder(name, Job()).embed_texts(["warm"], Job())
    loaded_time = time.perf_counter()
    workspace.predictions.predict_one(record.id, sys.argv[3], Job())
    row_seconds = time.perf_counter() - loaded_time
    print(json.dumps({"load_seconds": loaded_time - start_time, "first_row_seconds": row_seconds}))
"""


@contextmanager
def record_seconds(result, key):
    start_time = time.perf_counter()
    yield
    result[key] = time.perf_counter() - start_time


def compute_accuracy(predictions, examples):
    pairs = zip(predictions, examples, strict=True)
    return float(np.mean([prediction.text == example.expected for prediction, example in pairs]))


def compute_calibration_error(confidences, outcomes):
    """Return the expected calibration error, over bins of equal width."""
    bins = np.minimum((np.array(confidences) * _CALIBRATION_BIN_COUNT).astype(int), _CALIBRATION_BIN_COUNT - 1)
    gaps = np.bincount(bins, np.array(confidences) - np.array(outcomes))
    return float(np.abs(gaps).sum() / len(confidences))


def tune_workflow(workspace, request, minutes, result, encoders=None):
    """Create a workflow, run its first round, approve any recommendation, and return the round."""
    with record_seconds(result, "round_seconds"):
        create_confirmed_workflow(workspace, WORKFLOW_NAME, request, encoders)
        round_record = workspace.tuning.run_round(WORKFLOW_NAME, Job(), minutes)
        if round_record.outcome == "recommend":
            workspace.versions.approve_recommendation(WORKFLOW_NAME, ACTOR, Job())
    result["outcome"] = round_record.outcome
    if finalist := round_record.finalist:
        result |= {"finalist": finalist.format_summary(), "encoders": finalist.required_encoders}
    return round_record


def measure_first_round(request, test_examples, minutes, *, measures_cold_rows):
    """Tune and answer. A finalist that the gate refused is scored without calibration, and `outcome` says so."""
    result = {}
    inputs = [example.input for example in test_examples]
    with open_temporary_workspace() as workspace:
        finalist = tune_workflow(workspace, request, minutes, result).finalist
        if result["outcome"] == "recommend":
            with record_seconds(result, "predict_seconds"):
                answers = workspace.predictions.predict_many(WORKFLOW_NAME, inputs, Job())
            predictions = [answer.prediction for answer in answers]
            outcomes = [item.text == example.expected for item, example in zip(predictions, test_examples, strict=True)]
            confidences = [answer.confidence or 0 for answer in answers]
            result["calibration_error"] = compute_calibration_error(confidences, outcomes)
            if measures_cold_rows:
                measure_cold_rows(workspace, inputs[: len(request.examples) + len(request.held_out)], result)
        elif finalist:
            record = workspace.workflow_service.get_workflow(WORKFLOW_NAME)
            predictions = workspace.pipeline_factory.get_pipeline(record).predict_batch(finalist, inputs, Job())
        else:
            return result
    return result | {"accuracy": compute_accuracy(predictions, test_examples)}


def measure_cold_rows(workspace, inputs, result):
    """Time the active version on `inputs` with empty caches and no model loaded."""
    with workspace.database.open_transaction():
        for table_name in ("vectors", "replies", "fitted_states"):
            workspace.database.connection[table_name].delete_where()
    workspace.model_manager.close()
    with Workspace(workspace.data_directory) as cold_workspace, record_seconds(result, "cold_rows_seconds"):
        cold_workspace.predictions.predict_many(WORKFLOW_NAME, inputs, Job())


def score_stack(workspace, record, test_examples, *, early_exit=True):
    """Return the test accuracy of the stacked classifier on the workflow's encoders, without a round."""
    cascade = PredictorCascade(predictor=StackedClassifier(early_exit=early_exit))
    config = record.draft.build_baseline_config().add_steps(cascade)
    pipeline = workspace.pipeline_factory.get_pipeline(record)
    predictions = pipeline.predict_batch(config, [example.input for example in test_examples], Job())
    return compute_accuracy(predictions, test_examples)


def answer_table(workspace, inputs):
    """Answer `inputs` as a sheet. Return the seconds that it took, and the peak megabytes that it added meanwhile."""
    table = Table(["input"], [[text] for text in inputs], list(range(2, len(inputs) + 2)))
    run = workspace.predictions.create_batch_run(WORKFLOW_NAME, table, None, [0])
    process = psutil.Process()
    samples = [process.memory_info().rss]
    finished = threading.Event()

    def sample_memory():
        while not finished.wait(_MEMORY_SAMPLE_SECONDS):
            samples.append(process.memory_info().rss)

    sampler = threading.Thread(target=sample_memory)
    sampler.start()
    result = {}
    with record_seconds(result, "seconds"):
        workspace.predictions.execute_batch_run(run.id, Job())
    finished.set()
    sampler.join()
    return result | {"added_megabytes": (max(samples) - samples[0]) / 1e6}


def measure_first_row(workspace, text):
    """In a new process, time loading the encoders, and then the first answer."""
    command = [sys.executable, "-c", _FIRST_ROW_SCRIPT, workspace.data_directory, WORKFLOW_NAME, text]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def measure_sample():
    """Time the first bundled sample with its own settings, from its creation to its approval."""
    sample = list_sample_workflows()[0]
    request = WorkflowRequest(task_prompt=sample.task_prompt, examples=sample.examples_path, model_names=[sample.model])
    result = {}
    with open_temporary_workspace() as workspace:
        report = tune_workflow(workspace, request, sample.minutes, result, sample.encoders).report
    correct_count, held_out_count = report.held_out_accuracy
    return result | {"accuracy": correct_count / held_out_count, "held_out_count": held_out_count}
