"""The removal of everything in a table that a reader of its visible cells cannot check."""

import re
import unicodedata
from dataclasses import replace

from tunewell.formats.tables.number_formats import format_general_value
from tunewell.formats.tables.table import FormattedCell, Table, UncalculatedFormula, describe_hidden_content
from tunewell.redaction.identifiers import detect_identifiers

_OUTPUT_SHEET_NAME = "Sheet1"
_INVISIBLE_CHARACTERS = re.compile("[\0\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u2009\u202f]")
_FORMAT_WITHOUT_LITERALS = re.compile(r"General|(?:[#0?,.%$£€()_*+/:; \\-]|[dmyhs]|AM/PM|\[Red\]|\[h\]|\"[$£€]\")*")


def sanitize_table(table: Table) -> Table:
    """Return the visible cells of `table`, without its sheet names. The notes say what was omitted.

    Comments, links and document properties are never part of a `Table`.
    """
    column_indices = [index for index in range(len(table.columns)) if index not in table.hidden_columns]
    row_indices = [index for index in range(len(table.rows)) if index not in table.hidden_rows]
    hidden_content = describe_hidden_content(table)
    return replace(
        table,
        columns=[clean_text(table.columns[index]) for index in column_indices],
        rows=[[_sanitize_cell(table.rows[row][column]) for column in column_indices] for row in row_indices],
        row_numbers=[table.row_numbers[index] for index in row_indices],
        sheet=table.sheet and _OUTPUT_SHEET_NAME,
        sheets=[],
        notes=[f"Left out: {hidden_content}."] if hidden_content else [],
        hidden_columns=frozenset(),
        hidden_rows=frozenset(),
    )


def clean_text(text: str) -> str:
    """Return `text` in composed form, without the invisible characters that would split a name or a number."""
    return unicodedata.normalize("NFC", _NO_BREAK_SPACE.sub(" ", _INVISIBLE_CHARACTERS.sub("", str(text))))


def _sanitize_cell(cell: str) -> str:
    """Keep a typed cell only if its value and its format code hold nothing that its display text conceals."""
    if isinstance(cell, UncalculatedFormula):
        return ""
    if (
        isinstance(cell, FormattedCell)
        and _FORMAT_WITHOUT_LITERALS.fullmatch(cell.number_format)
        and not detect_identifiers(format_general_value(cell.value))
    ):
        return cell
    return clean_text(cell)
