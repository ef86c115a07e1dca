"""Size limits for tables. Each check raises `SizeLimitError`."""

from tunewell.core.formatting import format_file_size
from tunewell.formats.errors import ShapeLimitError, SizeLimitError

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000
MAX_CELL_LENGTH = 100_000
MAX_JSON_DEPTH = 64


def check_file_size(file_name: str, byte_count: int) -> None:
    """Raise if `byte_count` exceeds `MAX_FILE_BYTES`."""
    if byte_count > MAX_FILE_BYTES:
        raise SizeLimitError(
            f"{file_name} is {format_file_size(byte_count)}, and Tunewell reads up to "
            f"{format_file_size(MAX_FILE_BYTES)}. Split it into smaller files.",
            code="table_file_too_large",
            file_name=file_name,
            byte_count=byte_count,
            limit=MAX_FILE_BYTES,
        )


def check_unpacked_size(file_name: str, byte_count: int) -> None:
    """Raise if the uncompressed `byte_count` of a zip archive exceeds `MAX_UNPACKED_BYTES`."""
    if byte_count > MAX_UNPACKED_BYTES:
        raise SizeLimitError(
            f"{file_name} unpacks to {format_file_size(byte_count)}, and Tunewell reads up to "
            f"{format_file_size(MAX_UNPACKED_BYTES)}. Copy the rows that you need into a new workbook.",
            code="unpacked_workbook_too_large",
            file_name=file_name,
            byte_count=byte_count,
            limit=MAX_UNPACKED_BYTES,
        )


def check_shape(file_name: str, row_count: int, column_count: int) -> None:
    """Raise `ShapeLimitError` if the shape exceeds `MAX_ROWS`, `MAX_COLUMNS` or `MAX_CELLS`."""
    if row_count > MAX_ROWS:
        raise ShapeLimitError(
            f"{file_name} has more than the {MAX_ROWS:,} rows that Tunewell reads, counting the empty rows between "
            "others. Split it into smaller files, or delete any stray cell far below the table.",
            code="too_many_rows",
            file_name=file_name,
            limit=MAX_ROWS,
        )
    if column_count > MAX_COLUMNS:
        raise ShapeLimitError(
            f"{file_name} has more than the {MAX_COLUMNS:,} columns that Tunewell reads. "
            "Delete the columns that you do not need.",
            code="too_many_columns",
            file_name=file_name,
            limit=MAX_COLUMNS,
        )
    if row_count * column_count > MAX_CELLS:
        raise ShapeLimitError(
            f"{file_name} has more than the {MAX_CELLS:,} cells that Tunewell reads. "
            "Delete the columns that you do not need, or split it into smaller files.",
            code="too_many_cells",
            file_name=file_name,
            limit=MAX_CELLS,
        )


def check_cell_lengths(file_name: str, row_number: int, row: list[str]) -> None:
    """Raise if a cell of `row` has more than `MAX_CELL_LENGTH` characters."""
    if max(map(len, row), default=0) > MAX_CELL_LENGTH:
        raise SizeLimitError(
            f"Row {row_number} of {file_name} has a cell of more than the {MAX_CELL_LENGTH:,} characters "
            "that Tunewell reads. Shorten it, or delete the row.",
            code="cell_too_long",
            file_name=file_name,
            row_number=row_number,
            limit=MAX_CELL_LENGTH,
        )
