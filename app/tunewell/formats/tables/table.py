"""The table, the raw grid that it is built from, and the types of their cells and rows."""

from dataclasses import dataclass, field
from datetime import date, time, timedelta
from string import ascii_uppercase

from tunewell.core.formatting import format_count, format_list
from tunewell.formats.list_formatting import format_quoted_list

CellValue = bool | float | date | time | timedelta


class FormattedCell(str):
    """The display text of a number or date cell. It keeps the workbook's `value` and `number_format` for saving."""

    __slots__ = ("number_format", "value")
    value: CellValue
    number_format: str


class UncalculatedFormula(str):
    """The text of a formula whose result the workbook does not store. It is rejected as an input or an answer.

    `reference` is the cell's address, such as "B3".
    """

    __slots__ = ("reference",)
    reference: str


class HeaderRow(list[str]):
    """A header or title row inside `Table.rows`. It is saved with the data, but is not an example or predicted."""


@dataclass(frozen=True)
class Table:
    """Named columns of text. Every row is as wide as `columns`, and column names are unique.

    Attributes:
        rows: Includes empty rows and `HeaderRow`s, so that a saved table is aligned with its source.
        row_numbers: The 1-based number of each row in the source.
        sheet: The name of the worksheet that was read, or None for a text file.
        sheets: The names of all visible worksheets.
        separator: The delimiter of a text file, if it has one.
        notes: Sentences that tell the user how the file was interpreted.
        hidden_columns: Indices into `columns`.
        hidden_rows: Indices into `rows`.
    """

    columns: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    has_header: bool = True
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    hidden_columns: frozenset[int] = frozenset()
    hidden_rows: frozenset[int] = frozenset()

    def get_data_rows(self) -> list[list[str]]:
        """Return the rows that are neither empty nor part of a header. Use these for counts and statistics."""
        return [row for row in self.rows if not isinstance(row, HeaderRow) and not is_blank(row)]


@dataclass(frozen=True)
class Grid:
    """The non-empty rows of a file before header detection. Rows may differ in width.

    Attributes:
        row_numbers: The 1-based number of each row in the source, strictly increasing. A gap stands for empty rows.
        first_column: The index in the worksheet of the first cell of each row.
        column_names: Set by formats that name their columns outside the rows, such as JSON objects.
        record_numbers: If set, the numbers of all rows, empty ones included. Other gaps are then not rows.
        hidden_columns: Indices into a row.

    The other attributes are those of `Table`.
    """

    rows: list[list[str]] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list)
    first_column: int = 0
    column_names: list[str] | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    record_numbers: list[int] | None = None
    hidden_columns: frozenset[int] = frozenset()
    hidden_row_numbers: frozenset[int] = frozenset()

    def follows_gap(self, index: int) -> bool:
        """Return whether an empty row separates `rows[index]` from the previous row."""
        return index > 0 and self.row_numbers[index] > self.row_numbers[index - 1] + 1


def is_blank(row: list[str]) -> bool:
    """Return whether every cell of `row` is empty or whitespace."""
    return not any(map(str.strip, row))


def get_filled_cells(row: list[str]) -> list[str]:
    """Return the cells of `row` that are not empty or whitespace."""
    return [cell for cell in row if cell.strip()]


def get_column_cells(rows: list[list[str]], index: int) -> list[str]:
    """Return the filled cells of column `index`. `rows` may differ in width."""
    return [row[index] for row in rows if index < len(row) and row[index].strip()]


def describe_hidden_content(table: Table) -> str:
    """Return a phrase that counts the non-empty hidden columns and rows, or "" if there are none."""
    phrases = []
    column_names = [
        table.columns[index] for index in sorted(table.hidden_columns) if any(row[index].strip() for row in table.rows)
    ]
    if column_names:
        phrases.append(f"{format_count(len(column_names), 'hidden column')} ({format_quoted_list(column_names)})")
    row_count = sum(not is_blank(table.rows[index]) for index in table.hidden_rows)
    if row_count:
        phrases.append(format_count(row_count, "hidden or filtered row"))
    return format_list(phrases)


def format_column_letter(index: int) -> str:
    """Return the spreadsheet name of the column at `index`: "A" for 0, "AA" for 26."""
    quotient, remainder = divmod(index, len(ascii_uppercase))
    prefix = format_column_letter(quotient - 1) if quotient else ""
    return prefix + ascii_uppercase[remainder]


def format_cell_reference(row_index: int, column_index: int) -> str:
    """Return the spreadsheet address of a cell: "B3" for `row_index` 2 and `column_index` 1."""
    return f"{format_column_letter(column_index)}{row_index + 1}"
