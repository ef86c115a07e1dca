"""Tune each task set, approve the recommendation, and score the active version on the set's test rows.

python -m tests.benchmarks.accuracy DATA_DIRECTORY [SET ...] [--minutes N] [--model NAME]
"""

import argparse
import json
import sys
import time
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.task_sets import (
    ACTOR,
    SETTINGS,
    build_workflow_request,
    create_confirmed_workflow,
    format_accuracy,
    get_set_settings,
    load_test_examples,
    open_temporary_workspace,
    score_predictions,
)
from tunewell.application.workspace import Workspace
from tunewell.core.jobs import Job, MessageEvent
from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.tuning.candidate_result import CandidateResult
from tunewell.tuning.round_summary import format_round_statistics, format_round_summary
from tunewell.workflows.diff import describe_changes


def score_config(workspace: Workspace, workflow_id, config, examples):
    """Predict `examples` with `config`, and format the accuracy and the time."""
    record = workspace.workflow_service.get_workflow(workflow_id)
    pipeline = workspace.pipeline_factory.get_pipeline(record)
    start_time = time.perf_counter()
    predictions = pipeline.predict_batch(config, [example.input for example in examples], Job())
    scores = score_predictions(pipeline, predictions, examples)
    summary = f"{format_accuracy(scores)} in {time.perf_counter() - start_time:.0f} s"
    if record.draft.task.task_type.is_extractive:
        summary += f"; {format_span_f1(predictions, examples, scores)}"
    return summary


def is_span(answer):
    return bool(answer) and normalize_text(answer) != ABSENT_ANSWER


def format_span_f1(predictions, examples, scores):
    """Format F1 over spans, with its counts. Unlike row accuracy, it gives no credit for `ABSENT_ANSWER`."""
    span_scores = [score for score, example in zip(scores, examples, strict=True) if is_span(example.expected)]
    correct_count = sum(span_scores)
    expected_count = len(span_scores)
    predicted_count = sum(is_span(prediction.text) for prediction in predictions)
    f1 = 2 * correct_count / max(predicted_count + expected_count, 1)
    return f"F1 {f1:.1%}: {correct_count:g} correct spans, {expected_count} expected, {predicted_count} predicted"


def format_candidate_result(result: CandidateResult):
    return (
        f"{result.score_sum:g}/{result.rows} {result.seconds_per_row or 0:.1f} s "
        f"{result.config.format_summary()} {result.elimination_message}"
    )


def print_job_message(event):
    if isinstance(event, MessageEvent):
        print(" ", event.text, file=sys.stderr)


def measure_set(set_directory, settings, workspace: Workspace):
    """Yield `(title, value)` for each figure as soon as it is known."""
    request = build_workflow_request(set_directory, settings)
    test_examples = load_test_examples(set_directory)
    test_sample = test_examples[: settings["test_row_count"]]
    record = create_confirmed_workflow(workspace, "tuned", request)

    def score_on_test_set(config):
        return score_config(workspace, record.id, config, test_sample if config.uses_llm else test_examples)

    job = Job(print_job_message)
    round_record = workspace.tuning.run_round(record.id, job, settings["minutes"])
    yield "race", [format_candidate_result(result) for result in round_record.candidate_results]
    summary = format_round_summary(round_record)
    yield "outcome", f"{round_record.outcome} after {round_record.seconds / 60:.1f} minutes. {summary}"
    yield "gate", format_round_statistics(round_record)
    if round_record.finalist:
        yield "finalist", describe_changes(round_record.baseline, round_record.finalist)

    is_recommended = round_record.outcome == "recommend"
    if is_recommended:
        version = workspace.versions.approve_recommendation(record.id, ACTOR, job)
        yield "version", version.config.format_summary()
        yield "tuned", score_on_test_set(version.config)
    else:
        yield "recovery", str(round_record.recovery)
        if round_record.finalist:
            yield "refused finalist", score_on_test_set(round_record.finalist)
    if not is_recommended or settings["always_score_baseline"]:
        yield "baseline", score_config(workspace, record.id, round_record.baseline, test_sample)
    if reference_prompt := settings.get("reference_prompt"):
        reference = create_confirmed_workflow(workspace, "reference", replace(request, task_prompt=reference_prompt))
        reference_config = reference.draft.build_baseline_config()
        yield "reference prompt", score_config(workspace, reference.id, reference_config, test_sample)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    for set_name in arguments.sets or SETTINGS["sets"]:
        settings = get_set_settings(set_name)
        settings["minutes"] = arguments.minutes or settings["minutes"]
        settings["model"] = arguments.model or settings["model"]
        print(f"{set_name}: {json.dumps(settings)}", flush=True)
        with open_temporary_workspace() as workspace:
            for title, value in measure_set(arguments.data_directory / set_name, settings, workspace):
                print(f"  {title}: {json.dumps(value, indent=4, ensure_ascii=False)}", flush=True)


if __name__ == "__main__":
    main()
