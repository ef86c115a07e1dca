"""Data updates and label noise. Every choice is made on pool rows, with a fixed seed."""

import random
from collections import Counter
from itertools import batched

from tests.benchmarks.learning.simulation import NAME, apply_update, build_table, measure_seconds
from tests.benchmarks.task_sets import ACTOR, create_confirmed_workflow, open_temporary_workspace
from tunewell.core.jobs import Job

START_COUNT = 300
ABSENT_LABEL_COUNT = 5
WEEK_COUNT = 12
WEEKLY_ROW_COUNT = 250
BASE_COUNT = 2000
BATCH_SIZE = 100
HARM_BATCH_COUNT = 5
NEW_LABEL_COUNT = 10
NEW_LABEL_EXAMPLE_COUNT = 5
NOISY_SET_SIZE = 1000
WRONG_LABEL_COUNT = 100
MIN_LABEL_FREQUENCY = 20


def draw_labels(task_set, count):
    """Draw labels that are frequent enough in the pool to be learned."""
    frequencies = Counter(example.expected for example in task_set.pool)
    return random.Random(0).sample(
        sorted(label for label in frequencies if frequencies[label] >= MIN_LABEL_FREQUENCY), count
    )


def run_batch(workspace, examples):
    run = workspace.predictions.create_batch_run(NAME, build_table(examples), None, [0])
    return workspace.predictions.execute_batch_run(run.id, Job())


def simulate_weeks(task_set):
    """Each week, answer new rows, label only the review queue, and apply the update."""
    absent_labels = draw_labels(task_set, ABSENT_LABEL_COUNT)
    start_examples = [example for example in task_set.pool if example.expected not in absent_labels][:START_COUNT]
    weekly_examples = task_set.pool[-WEEK_COUNT * WEEKLY_ROW_COUNT :]
    with open_temporary_workspace() as workspace:
        task_set.create_tuned_workflow(workspace, start_examples)
        yield {"week": 0} | summarize_test_rows(task_set, workspace, absent_labels)
        for week, examples in enumerate(batched(weekly_examples, WEEKLY_ROW_COUNT, strict=True), 1):
            run = run_batch(workspace, examples)
            rows = workspace.batch_repository.list_rows(run)
            queue = workspace.review_service.list_review_queue(run)
            unreviewed_rows = [row for row in rows if row not in queue]
            for row in queue:
                workspace.reviews.record_human_label(row, task_set.labels_by_input[row.input])
            notice = workspace.workflow_service.get_workflow(NAME).review_policy.notice
            workspace.reviews.dismiss_notice(NAME, ACTOR)
            update = apply_update(workspace)
            yield {
                "week": week,
                "queue": len(queue),
                "unreviewed": len(unreviewed_rows),
                "unreviewed_correct": sum(row.answer == examples[row.position].expected for row in unreviewed_rows),
                "flagged": update.harm_reason,
                "notice": notice,
            }
        yield {"week": WEEK_COUNT} | summarize_test_rows(task_set, workspace, absent_labels)


def summarize_test_rows(task_set, workspace, absent_labels):
    is_correct, is_unreviewed = task_set.predict_test_rows(workspace)
    correct_counts = Counter(example.expected for example, flag in zip(task_set.test, is_correct, strict=True) if flag)
    return {
        "test_errors": int((~is_correct).sum()),
        "test_unreviewed": int(is_unreviewed.sum()),
        "test_unreviewed_correct": int((is_correct & is_unreviewed).sum()),
        "absent_labels_in_use": sum(correct_counts[label] > 0 for label in absent_labels),
    }


def measure_update_time(task_set):
    """Time answering 100 new rows, and an update with 100 other new rows. Neither finds its rows in a cache."""
    answered_examples, learned_examples = batched(task_set.pool[-2 * BATCH_SIZE :], BATCH_SIZE, strict=True)
    result = {}
    with open_temporary_workspace() as workspace:
        task_set.create_tuned_workflow(workspace, task_set.pool[:BASE_COUNT], held_out=select_held_out(task_set))
        run_batch(workspace, task_set.test[:BATCH_SIZE])  # Loads every encoder of the cascade.
        with measure_seconds(result, "answer_seconds"):
            run = run_batch(workspace, answered_examples)
        for row in workspace.batch_repository.list_rows(run):
            workspace.reviews.record_human_label(row, task_set.labels_by_input[row.input])
        with measure_seconds(result, "update_of_answered_rows_seconds"):
            apply_update(workspace)
        with measure_seconds(result, "update_of_new_rows_seconds"):
            apply_update(workspace, examples=learned_examples)
    yield result


def select_held_out(task_set):
    return task_set.pool[BASE_COUNT : BASE_COUNT + START_COUNT]


def measure_new_labels(task_set):
    """Add each of ten absent labels with 5 examples, and measure its recall on the test rows."""
    new_labels = draw_labels(task_set, NEW_LABEL_COUNT)
    base_examples = [example for example in task_set.pool[:NOISY_SET_SIZE] if example.expected not in new_labels]
    recalls = {}
    with open_temporary_workspace() as workspace:
        task_set.create_tuned_workflow(workspace, base_examples)
        for label in new_labels:
            examples = [example for example in task_set.pool if example.expected == label]
            apply_update(workspace, examples=examples[:NEW_LABEL_EXAMPLE_COUNT])
            test_examples = [example for example in task_set.test if example.expected == label]
            recalls[label] = round(float(task_set.predict_test_rows(workspace, test_examples)[0].mean()), 2)
    yield {"examples": len(base_examples), "mean_recall": sum(recalls.values()) / len(recalls), "recalls": recalls}


def shuffle_half(examples, rng):
    labels = [example.expected for example in examples[::2]]
    rng.shuffle(labels)
    return [
        *(example.copy_with(expected=label) for example, label in zip(examples[::2], labels, strict=True)),
        *examples[1::2],
    ]


def measure_harm_detection(task_set):
    """Count the flagged batches among clean ones, half-shuffled ones, and ones that hold only corrected errors."""
    rng = random.Random(0)
    batches = list(batched(task_set.pool[NOISY_SET_SIZE:][: HARM_BATCH_COUNT * BATCH_SIZE], BATCH_SIZE, strict=True))
    flagged_counts = Counter()
    with open_temporary_workspace() as workspace:
        task_set.create_tuned_workflow(workspace, task_set.pool[:NOISY_SET_SIZE])
        for batch in batches:
            is_correct, _ = task_set.predict_test_rows(workspace, batch)
            corrections = [example for example, flag in zip(batch, is_correct, strict=True) if not flag]
            for kind, examples in {
                "clean": batch,
                "shuffled": shuffle_half(batch, rng),
                "corrections": corrections,
            }.items():
                flagged_counts[kind] += bool(
                    workspace.learning.prepare_update(NAME, Job(), examples=examples).harm_reason
                )
    yield {"batches": len(batches), "flagged": dict(flagged_counts)}


def measure_suspects(task_set):
    """Give 100 of 1,000 train examples another label at random, and count them among the first 100 suspects."""
    rng = random.Random(0)
    examples = task_set.pool[:NOISY_SET_SIZE]
    labels = sorted({example.expected for example in examples})
    wrong_inputs = set()
    for index in rng.sample(range(len(examples)), WRONG_LABEL_COUNT):
        example = examples[index]
        examples[index] = example.copy_with(
            expected=rng.choice([label for label in labels if label != example.expected])
        )
        wrong_inputs.add(example.input)
    with open_temporary_workspace() as workspace:
        create_confirmed_workflow(workspace, NAME, task_set.build_request(examples, held_out=[]))
        suspects = workspace.labels.analyze_labels(NAME, Job()).suspects
    yield {"found": sum(suspect.input in wrong_inputs for suspect in suspects[:WRONG_LABEL_COUNT])}
