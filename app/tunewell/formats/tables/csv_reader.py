"""Reader for delimited text: CSV, TSV, text exports and pasted cells."""

import csv
import io
import logging
import re
from collections.abc import Iterable

from tunewell.formats import limits
from tunewell.formats.tables.csv_tokenizer import tokenize_rows
from tunewell.formats.tables.separator_detection import detect_separator
from tunewell.formats.tables.table import Grid, is_blank

logger = logging.getLogger(__name__)

# Excel's optional first line, such as `sep=;`.
_SEPARATOR_DECLARATION = re.compile(r'"?sep=(?P<separator>[^\r\n])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
# The two escapes with which exporters stop a spreadsheet from evaluating or converting a text: '=1+1 and ="007".
_ESCAPED_CELL = re.compile(r"""'(?P<prefixed>'*\s*[=+\-@].*)|="(?P<quoted>[^"]*)\"""", re.DOTALL)
_ESCAPE_PREFIXES = ("'", "=")
# `csv.reader` raises `ValueError` if its delimiter is the quote character.
_QUOTE_CHARACTER = '"'


def read_pasted_grid(text: str, source_name: str) -> Grid:
    """Split `text` into cells at tabs only."""
    return _build_grid(tokenize_rows(text, "\t", source_name), source_name, "\t")


def read_delimited_grid(text: str, file_name: str) -> Grid:
    """Split `text` into cells at its declared or detected separator. Without one, each line is a cell."""
    separator: str | None
    if declaration := _SEPARATOR_DECLARATION.match(text):
        separator = declaration["separator"]
        text = text[declaration.end() :]
    else:
        separator = detect_separator(text)
    if separator and separator != _QUOTE_CHARACTER:
        # `StringIO` would copy the text at four bytes per character.
        lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
        try:
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            return _build_grid(reader, file_name, separator)
        except csv.Error:
            logger.debug("Strict CSV parsing failed. Falling back to the lenient tokenizer.")
    return _build_grid(tokenize_rows(text, separator, file_name), file_name, separator)


def _build_grid(rows: Iterable[list[str]], file_name: str, separator: str | None) -> Grid:
    grid = Grid(separator=separator)
    column_count = 0
    for row_number, row in enumerate(rows, start=1):
        if is_blank(row):
            continue
        column_count = max(column_count, len(row))
        limits.check_shape(file_name, len(grid.rows), column_count)
        limits.check_cell_lengths(file_name, row_number, row)
        # The prefix test avoids a function call and a regex match for almost every cell.
        grid.rows.append([_unescape_cell(cell) if cell.startswith(_ESCAPE_PREFIXES) else cell for cell in row])
        grid.row_numbers.append(row_number)
    return grid


def _unescape_cell(cell: str) -> str:
    match = _ESCAPED_CELL.fullmatch(cell)
    if match is None:
        return cell
    return match["prefixed"] or match["quoted"]
