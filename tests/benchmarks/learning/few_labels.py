"""Starting with no labels: discovering groups, and labeling selected rows."""

import numpy as np
from scipy.stats import entropy
from scipy.stats.contingency import crosstab

from tests.benchmarks.classification.product import score_stack
from tests.benchmarks.learning.simulation import NAME, apply_update, approve_first_round, build_table, measure_seconds
from tests.benchmarks.task_sets import ACTOR, create_confirmed_workflow, open_temporary_workspace
from tunewell.core.jobs import Job
from tunewell.datasets.input_table import UnlabeledTable

UNLABELED_COUNT = 3000
HELD_OUT_COUNT = 100
LABEL_COUNT = 300
BATCH_SIZE = 25
RANDOM_LABEL_COUNTS = (300, 900)


def compute_nmi(first, second):
    """Return the mutual information of two labelings, divided by the mean of their entropies."""
    counts = crosstab(first, second).count
    entropy_sum = entropy(counts.sum(axis=0)) + entropy(counts.sum(axis=1))
    return float(2 * (entropy_sum - entropy(counts.ravel())) / entropy_sum)


def measure_discovery(task_set):
    for split_name, examples in {"pool": task_set.pool[:UNLABELED_COUNT], "test": task_set.test}.items():
        with open_temporary_workspace() as workspace:
            inputs = [example.input for example in examples]
            groups = workspace.labeling.discover_groups(inputs, Job(), uses_chat_model=False).groups
        clusters = np.empty(len(examples), int)
        for number, group in enumerate(groups):
            clusters[group.indices] = number
        nmi = compute_nmi(clusters, [example.expected for example in examples])
        yield {"split": split_name, "rows": len(examples), "groups": len(groups), "nmi": round(nmi, 3)}


def measure_chosen_labels(task_set):
    """Label the selected rows in batches, run a round, and compare with random labels."""
    unlabeled = UnlabeledTable(build_table(task_set.pool[:UNLABELED_COUNT]), None, [0])
    held_out = task_set.pool[UNLABELED_COUNT:][:HELD_OUT_COUNT]
    result = {}
    with open_temporary_workspace() as workspace:
        workspace.workflows.create_workflow(NAME, task_set.build_request((), unlabeled=unlabeled, held_out=held_out))
        workspace.workflows.confirm_workflow(NAME, ACTOR, accept_risky=True)
        for _ in range(LABEL_COUNT // BATCH_SIZE):
            for selected in workspace.labeling.select_next_rows(NAME, BATCH_SIZE, Job()):
                workspace.labeling.label_rows([selected.row], task_set.labels_by_input[selected.row.input])
            apply_update(workspace)
        with measure_seconds(result, "selection_seconds"):
            workspace.labeling.select_next_rows(NAME, BATCH_SIZE, Job())
        approve_first_round(workspace)
        is_correct, is_unreviewed = task_set.predict_test_rows(workspace)
    yield result | {
        "chosen": LABEL_COUNT,
        "accuracy": float(is_correct.mean()),
        "unreviewed": int(is_unreviewed.sum()),
        "unreviewed_correct": int((is_correct & is_unreviewed).sum()),
    }
    for count in RANDOM_LABEL_COUNTS:
        with open_temporary_workspace() as workspace:
            record = create_confirmed_workflow(
                workspace, NAME, task_set.build_request(task_set.pool[:count], held_out=[])
            )
            yield {"random": count, "accuracy": score_stack(workspace, record, task_set.test)}
