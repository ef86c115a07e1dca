"""Builders of tables and CSV text for tests."""

import csv
import io

from tunewell.formats.tables.table import Table


def create_table(column_names, rows):
    """Create a table as if it were read from a file whose header is row 1."""
    row_numbers = list(range(2, len(rows) + 2))
    return Table(list(column_names), [list(row) for row in rows], row_numbers)


def format_csv(rows, separator=",", line_end="\r\n"):
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows(rows)
    return output.getvalue().replace("\r\n", line_end)
