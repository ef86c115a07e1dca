"""A lenient tokenizer for delimited text.

Quotation marks enclose a cell only if they enclose all of it. The clipboard and hand-typed files contain unescaped
cells such as `"Great" service`, which the `csv` module either rejects or strips of their quotation marks.
"""

import re
from collections.abc import Iterator

from tunewell.formats import limits
from tunewell.formats.errors import MalformedTableError


def tokenize_rows(text: str, separator: str | None, file_name: str | None = None) -> Iterator[list[str]]:
    """Yield the rows of `text`, empty ones included. If `separator` is None, each line is one cell.

    If `file_name` is given, validate the rows: an unclosed quotation mark raises `MalformedTableError`, and too many
    columns raise `ShapeLimitError`. Omit it for a sample, which may end inside a cell.
    """
    requires_closed_quotes = separator not in (None, "\t")
    row: list[str] = []
    row_number = 1
    for match in _compile_cell_pattern(separator).finditer(text):
        quoted_cell, unquoted_cell, terminator = match.groups()
        if quoted_cell is not None:
            row.append(quoted_cell.replace('""', '"'))
        else:
            if file_name and requires_closed_quotes and unquoted_cell.startswith('"'):
                _check_quotes_closed(unquoted_cell, file_name, row_number)
            row.append(unquoted_cell)
        if terminator != separator:
            yield row
            row = []
            row_number += 1
        elif file_name:
            limits.check_shape(file_name, 0, len(row))


def _compile_cell_pattern(separator: str | None) -> re.Pattern[str]:
    """Compile a pattern with three groups: a quoted cell, or else an unquoted cell, and its terminator."""
    escaped_separator = re.escape(separator or "")
    quoted_cell = r' *+"((?:[^"]++|"")*+)" *+'
    unquoted_cell = rf"([^{escaped_separator}\r\n]*+)"
    terminator = rf"(\r\n|[{escaped_separator}\r\n]|\Z)"
    return re.compile(f"(?:{quoted_cell}|{unquoted_cell}){terminator}")


def _check_quotes_closed(cell: str, file_name: str, row_number: int) -> None:
    if cell.count('"') % 2:
        raise MalformedTableError(
            f"Row {row_number} of {file_name} opens a quotation mark that is not closed. "
            "Close it, or export the file again in case it was cut short.",
            code="unclosed_quote",
            file_name=file_name,
            row_number=row_number,
        )
