"""Access to the files in `format_1/`, which `format_1/generate.py` wrote with release 0.1.0."""

import json
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

FIXTURE_DIRECTORY = Path(__file__).with_name("format_1")
EXPECTED = json.loads((FIXTURE_DIRECTORY / "expected.json").read_text())


def create_format_1_database(path):
    """Write the format 1 database to `path`."""
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FIXTURE_DIRECTORY / "tunewell.sql").read_text(encoding="utf-8"))


@contextmanager
def edit_format_1_database(data_directory):
    """Create the format 1 database in `data_directory`, and yield a connection whose changes are committed."""
    path = data_directory / "tunewell.db"
    create_format_1_database(path)
    with closing(sqlite3.connect(path)) as connection, connection:
        yield connection
