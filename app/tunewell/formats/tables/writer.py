"""Saving of a table with added columns, as an xlsx workbook or as CSV."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from tunewell.core.files import build_save_error, open_atomic_writer
from tunewell.core.text import normalize_text
from tunewell.formats.errors import InvalidDestinationError
from tunewell.formats.tables.column_names import get_unique_name
from tunewell.formats.tables.number_formats import format_general_value
from tunewell.formats.tables.table import Table, describe_hidden_content
from tunewell.formats.tables.xlsx_writer import OutputCell, write_xlsx

WRITABLE_EXTENSIONS: tuple[str, ...] = (".xlsx", ".csv")

_BYTE_ORDER_MARK = "\ufeff".encode()
# A spreadsheet evaluates a CSV cell that starts like this, unless it is a lone hyphen or a negative number.
_FORMULA_START = re.compile(r"'*\s*[=+\-@]")
_HYPHEN_OR_NEGATIVE_NUMBER = re.compile(r"-|-[$£€]?[\d.,]*\d([eE][+-]?\d+)?( ?[%$£€])?")


def check_destination(path: Path | str, source: Path | None = None, table: Table | None = None) -> None:
    """Raise if `write_table` could not or must not save `table` at `path`. Call it before long work.

    `source` is the file that the table is read from, which must not be overwritten. Raises `InvalidDestinationError`,
    or the error of `build_save_error` if the file system denies access.
    """
    path = Path(path)
    _check_output_format(path, table)
    try:
        _check_output_path(path, source)
    except OSError as error:
        raise build_save_error(path, error) from error


def write_table(
    path: Path | str, table: Table, added_columns: Mapping[str, Sequence[OutputCell]], *, is_private: bool = False
) -> None:
    """Save `table` followed by `added_columns`, each of which has one value per row of `table.rows`.

    The extension of `path` selects the format. An added column whose name is in use gets a numeric suffix. A failure
    leaves an existing file unchanged. `is_private` gives the file mode 0600.
    """
    path = Path(path)
    check_destination(path, table=table)
    for name, values in added_columns.items():
        if len(values) != len(table.rows):
            raise ValueError(f"added_columns[{name!r}] has {len(values)} values, expected {len(table.rows)}.")
    used_names = set(map(normalize_text, table.columns))
    column_names = table.columns + [get_unique_name(name, used_names) for name in added_columns]
    rows = _iterate_output_rows(table, added_columns)
    with open_atomic_writer(path, is_private=is_private) as file:
        if path.suffix.lower() == ".csv":
            separator = ";" if table.separator == ";" else ","
            _write_csv(file, chain([column_names], rows), separator)
        else:
            write_xlsx(file, table, column_names, rows)


def _check_output_format(path: Path, table: Table | None) -> None:
    extension = path.suffix.lower()
    if extension not in WRITABLE_EXTENSIONS:
        raise InvalidDestinationError(
            f"Tunewell cannot save {path.name}. Use a name that ends in .xlsx or .csv.",
            code="output_extension_unsupported",
            file_name=path.name,
        )
    if table is None or extension != ".csv":
        return
    if hidden_content := describe_hidden_content(table):
        raise InvalidDestinationError(
            f"The sheet has {hidden_content}, which a CSV file would show. "
            "Save as .xlsx, or unhide or delete them in the workbook first.",
            code="csv_would_reveal_hidden_cells",
            file_name=path.name,
            hidden_content=hidden_content,
        )


def _check_output_path(path: Path, source: Path | None) -> None:
    if not path.parent.is_dir():
        raise InvalidDestinationError(
            f"There is no folder {path.parent}. Create it, or choose another.",
            code="output_directory_not_found",
            directory=str(path.parent),
        )
    if path.is_dir():
        raise InvalidDestinationError(
            f"{path} is a folder. Choose another name for the file.", code="output_is_directory", path=str(path)
        )
    if source is not None and path.exists() and source.exists() and path.samefile(source):
        raise InvalidDestinationError(
            f"{path.name} is the file that is being read. Save under another name.",
            code="output_is_source",
            file_name=path.name,
        )
    if not os.access(path.parent, os.W_OK):
        raise InvalidDestinationError(
            f"Tunewell is not allowed to save in {path.parent}. Choose another folder.",
            code="output_directory_not_writable",
            directory=str(path.parent),
        )
    if path.exists():
        # On Windows, this fails while Excel has the file open.
        path.open("r+b").close()


def _iterate_output_rows(table: Table, added_columns: Mapping[str, Sequence[OutputCell]]) -> Iterator[list[OutputCell]]:
    for index, row in enumerate(table.rows):
        added_cells = [_replace_non_finite(values[index]) for values in added_columns.values()]
        yield [*row, *added_cells]


def _replace_non_finite(cell: OutputCell) -> OutputCell:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _write_csv(file: BinaryIO, rows: Iterable[Sequence[OutputCell]], separator: str) -> None:
    # Without the byte-order mark, Excel does not decode the file as UTF-8.
    file.write(_BYTE_ORDER_MARK)
    line_buffer = io.StringIO()
    writer = csv.writer(line_buffer, delimiter=separator)
    for row in rows:
        writer.writerow([_format_csv_cell(cell, separator) for cell in row])
        file.write(line_buffer.getvalue().encode(errors="replace"))
        line_buffer.seek(0)
        line_buffer.truncate()


def _format_csv_cell(cell: OutputCell, separator: str) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        needs_escape = _FORMULA_START.match(cell) and not _HYPHEN_OR_NEGATIVE_NUMBER.fullmatch(cell)
        return f"'{cell}" if needs_escape else cell
    text = format_general_value(cell)
    # Excel separates with semicolons in locales whose decimal mark is the comma.
    return text.replace(".", ",") if separator == ";" else text
