import pytest

from tests.fake_model import TOPICS, generate_tickets
from tunewell.formats.tables.table import Table


@pytest.fixture
def create_batch_run(workspace):
    """A function that creates a batch run of the tickets workflow. `rows` is a list of texts, or a ticket count."""

    def create_batch_run(rows=40, seed=7, topics=TOPICS, *, is_trial=False):
        texts = [example.input for example in generate_tickets(rows, seed, topics)] if isinstance(rows, int) else rows
        table = Table(["text"], [[text] for text in texts], list(range(len(texts))))
        return workspace.batch_service.create_batch_run("Tickets", table, None, is_trial=is_trial)

    return create_batch_run


@pytest.fixture
def run_batch(workspace, create_batch_run, job):
    """A function that creates a batch run as `create_batch_run` does, and executes it."""

    def run_batch(*args, **kwargs):
        run = create_batch_run(*args, **kwargs)
        return workspace.batch_service.execute_batch_run(run.id, job)

    return run_batch
