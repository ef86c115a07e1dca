from pathlib import Path

import pytest

from tests.fake_model import TOPICS, classify_ticket
from tunewell.core.jobs import Job
from tunewell.formats.tables.table import Table

NAME = "Tickets"
LEGAL_TOPIC = {"Legal": ["lawyer", "contract", "lawsuit", "clause", "court", "liability"]}
ALL_TOPICS = TOPICS | LEGAL_TOPIC


def build_table(examples):
    return Table(
        ["id", "text"],
        [[str(index), example.input] for index, example in enumerate(examples)],
        list(range(2, len(examples) + 2)),
    )


class WorkflowDriver:
    """Shorthands for the use cases of the tickets workflow."""

    def __init__(self, workspace):
        self.workspace = workspace

    def get_record(self):
        return self.workspace.workflow_service.get_workflow(NAME)

    def get_train_labels(self):
        examples = self.workspace.example_service.get_train_set(self.get_record()).examples
        return {example.input: example.expected for example in examples}

    def get_held_out_labels(self):
        examples = self.workspace.example_service.load_revision(self.get_record()).held_out_set.examples
        return {example.input: example.expected for example in examples}

    def run_batch(self, examples):
        run = self.workspace.predictions.create_batch_run(NAME, build_table(examples), Path("week.csv"), [1])
        return self.workspace.predictions.execute_batch_run(run.id, Job())

    def list_rows(self, run, *arguments):
        return self.workspace.batch_repository.list_rows(run, *arguments)

    def review_rows(self, rows, select_label=classify_ticket):
        for row in rows:
            self.workspace.reviews.record_human_label(row, select_label(row.input))

    def prepare_update(self, **options):
        return self.workspace.learning.prepare_update(NAME, Job(), **options)

    def apply_update(self, **options):
        return self.workspace.learning.approve_update(self.prepare_update(**options), "Ana")

    def predict_labels(self, examples):
        results = self.workspace.predictions.predict_many(NAME, [example.input for example in examples], Job())
        return [result.prediction.text for result in results]


@pytest.fixture
def driver(workspace):
    return WorkflowDriver(workspace)
