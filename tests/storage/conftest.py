from contextlib import closing

import pytest

from tests.fake_model import generate_tickets
from tunewell.formats.tables.table import Table
from tunewell.storage import Database


@pytest.fixture
def database(data_directory):
    with closing(Database(data_directory / "tunewell.db")) as database:
        yield database


@pytest.fixture
def create_batch_run(workspace):
    """Return a function that creates a batch run of `row_count` tickets for the workflow "Tickets"."""

    def create_batch_run(row_count):
        rows = [[example.input] for example in generate_tickets(row_count, seed=7)]
        table = Table(["text"], rows, list(range(row_count)))
        return workspace.batch_service.create_batch_run("Tickets", table, None)

    return create_batch_run
