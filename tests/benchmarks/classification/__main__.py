"""Compare the classifier with its peers, in turn, on the same rows and from empty caches.

python -m tests.benchmarks.classification DATA_DIRECTORY [PART ...] [--sets SET ...] [--sizes COUNT ...]
"""

import argparse
import itertools
import json
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.classification import product
from tests.benchmarks.classification.peers import run_peer
from tests.benchmarks.task_sets import (
    SETTINGS,
    build_workflow_request,
    create_confirmed_workflow,
    get_set_settings,
    load_pool_examples,
    load_test_examples,
    open_temporary_workspace,
)
from tunewell.datasets.example import Example

CLASSIFICATION = SETTINGS["classification"]


def iterate_tasks(arguments):
    """Yield the name, train size, workflow request and test rows of each selected task."""
    for set_name, size in itertools.product(arguments.sets, arguments.sizes):
        directory = arguments.data_directory / set_name
        request = build_workflow_request(directory, get_set_settings(set_name) | {"train_count": size})
        yield {"set": set_name, "size": size}, request, load_test_examples(directory)


def compare_quick_peers(arguments):
    for task, request, test_examples in iterate_tasks(arguments):
        for settings in CLASSIFICATION["quick_peers"]:
            result = run_peer(arguments.peer_python, settings, request.examples, request.held_out, test_examples)
            yield task | settings | result


def compare_setfit(arguments):
    for task, request, test_examples in iterate_tasks(arguments):
        for settings in CLASSIFICATION["setfit"]:
            if task.items() <= settings.items():
                settings = settings | {"method": "setfit"}
                yield settings | run_peer(
                    arguments.peer_python, settings, request.examples, request.held_out, test_examples
                )


def measure_rounds(arguments):
    for task, request, test_examples in iterate_tasks(arguments):
        measures_cold_rows = task in CLASSIFICATION["cold_rows"]
        minutes = arguments.minutes
        result = product.measure_first_round(request, test_examples, minutes, measures_cold_rows=measures_cold_rows)
        yield task | {"minutes": minutes} | result


def measure_large_train_sets(arguments):
    for settings in CLASSIFICATION["large"]:
        directory = arguments.data_directory / settings["set"]
        examples = load_pool_examples(directory)[: settings["size"]]
        request = replace(build_workflow_request(directory, get_set_settings(settings["set"])), held_out=[])
        train_sets = {str(settings["size"]): examples}
        if per_label := settings.get("per_label"):
            train_sets[f"{per_label} per label"] = select_first_per_label(examples, per_label)
        for size, train_examples in train_sets.items():
            with open_temporary_workspace() as workspace:
                record = create_confirmed_workflow(workspace, size, replace(request, examples=train_examples))
                accuracy = product.score_stack(workspace, record, load_test_examples(directory))
            yield {"set": settings["set"], "size": size, "accuracy": accuracy}


def select_first_per_label(examples, max_count):
    label_counts = Counter()
    selected_examples = []
    for example in examples:
        label_counts[example.expected] += 1
        if label_counts[example.expected] <= max_count:
            selected_examples.append(example)
    return selected_examples


def generate_distinct_inputs(texts, row_count):
    """Return `row_count` distinct inputs. After `texts` run out, each is reused with a number appended."""
    rows = ((text, repeat) for repeat in itertools.count() for text in texts)
    return [f"{text} {repeat}" if repeat else text for text, repeat in itertools.islice(rows, row_count)]


def measure_throughput(arguments):
    settings = CLASSIFICATION["throughput"]
    directory = arguments.data_directory / settings["set"]
    request = build_workflow_request(directory, get_set_settings(settings["set"]))
    test_examples = load_test_examples(directory)
    unseen_examples = load_pool_examples(directory)[len(request.examples) + len(request.held_out) :]
    inputs = generate_distinct_inputs([example.input for example in unseen_examples], arguments.rows)
    result = {"rows": len(inputs)}
    with open_temporary_workspace() as workspace:
        product.tune_workflow(workspace, request, None, result)
        result |= product.answer_table(workspace, inputs)
        result |= product.measure_first_row(workspace, test_examples[0].input)
        record = workspace.workflow_service.get_workflow(product.WORKFLOW_NAME)
        result["accuracy"] = product.score_stack(workspace, record, test_examples)
        result["full_stack_accuracy"] = product.score_stack(workspace, record, test_examples, early_exit=False)
    # SetFit predicts with this encoder and head. Fine-tuning does not change their speed.
    rows = [Example(input=text, expected="") for text in inputs]
    peer_result = run_peer(arguments.peer_python, settings["peer"], request.examples, request.held_out, rows)
    yield result | {"peer_seconds": peer_result["predict_seconds"]}


def measure_memory(arguments):
    """Only the static encoder is used, so that 100,000 rows take little time."""
    settings = CLASSIFICATION["memory"]
    directory = arguments.data_directory / settings["set"]
    request = build_workflow_request(directory, get_set_settings(settings["set"]) | {"model": settings["model"]})
    texts = [example.input for example in load_test_examples(directory)]
    with open_temporary_workspace() as workspace:
        product.tune_workflow(workspace, request, None, {}, encoders=tuple(settings["encoders"]))
        for row_count in settings["row_counts"]:
            yield {"rows": row_count} | product.answer_table(workspace, generate_distinct_inputs(texts, row_count))


PARTS = {
    "rounds": measure_rounds,
    "quick-peers": compare_quick_peers,
    "setfit": compare_setfit,
    "large": measure_large_train_sets,
    "throughput": measure_throughput,
    "memory": measure_memory,
    "sample": lambda arguments: [product.measure_sample()],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--sets", nargs="+", default=CLASSIFICATION["sets"])
    parser.add_argument("--sizes", nargs="+", type=int, default=CLASSIFICATION["sizes"])
    parser.add_argument("--minutes", type=float, help="the limit of a round, instead of the default")
    parser.add_argument("--rows", type=int, default=CLASSIFICATION["throughput"]["row_count"])
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has the peers installed")
    arguments = parser.parse_args()
    for part_name in arguments.parts or PARTS:
        for result in PARTS[part_name](arguments):
            print(json.dumps({"part": part_name} | result), flush=True)


if __name__ == "__main__":
    main()
