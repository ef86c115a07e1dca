"""Evolve skills on the bundled support messages, whose labeling rules a model cannot guess, and measure the effect.

    python -m tests.benchmarks.skills [--minutes N] [--model NAME] [--reflector NAME]

Skills are accepted without review. The initial program and the best of the Pareto front are scored on the held-out set.
"""

import argparse

from tests.benchmarks.task_sets import ACTOR, disable_approval, open_temporary_workspace, score_predictions
from tunewell.application.workspace import Workspace
from tunewell.core.jobs import Job
from tunewell.stats.paired_tests import PairedComparison
from tunewell.versioning.creation import WorkflowRequest
from tunewell.versioning.sample_workflows import list_sample_workflows


def measure_skills(workspace: Workspace, model_names, minutes):
    """Yield lines of output. `model_names` are the model that predicts and the one that writes skills."""
    sample = list_sample_workflows()[0]
    request = WorkflowRequest(task_prompt=sample.task_prompt, examples=sample.examples_path, model_names=model_names)
    resolved = workspace.workflows.prepare_workflow(request).resolved
    record = workspace.workflows.store_confirmed_workflow(sample.name, resolved, ACTOR)
    disable_approval(workspace, "evolve_skills")
    job = Job()
    programs = workspace.tuning.evolve_skills(record.id, minutes, job)
    for program in programs:
        yield f"{program.number}: {program.accuracy:.0%}, {program.state}. {program.hypothesis} {program.skill or ''}"

    initial_program = programs[0]
    best_program = workspace.tuning_service.program_repository.get_pareto_front(record)[0]
    pipeline = workspace.pipeline_factory.get_pipeline(record)
    examples = resolved.split.held_out
    scores_by_number = {}
    for program in (initial_program, best_program):
        predictions = pipeline.predict_batch(program.config, [example.input for example in examples], job)
        scores = score_predictions(pipeline, predictions, examples)
        scores_by_number[program.number] = scores
        yield f"Program {program.number}: {sum(scores):g} of {len(examples)} held out"
    comparison = PairedComparison.from_scores(
        scores_by_number[best_program.number], scores_by_number[initial_program.number]
    )
    yield f"Fixed {comparison.wins}, broke {comparison.losses}: p = {comparison.p_value:.2g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--model", default="smollm2-360m")
    parser.add_argument("--reflector", default="smollm2-1.7b")
    arguments = parser.parse_args()
    with open_temporary_workspace() as workspace:
        for line in measure_skills(workspace, (arguments.model, arguments.reflector), arguments.minutes):
            print(line, flush=True)


if __name__ == "__main__":
    main()
