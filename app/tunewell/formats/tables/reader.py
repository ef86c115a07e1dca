"""Entry points that read a table from a file or from pasted text."""

import logging
import re
from pathlib import Path

from tunewell.core.errors import FileAccessError
from tunewell.core.files import decode_bytes
from tunewell.formats import limits
from tunewell.formats.errors import MalformedTableError, MissingFileError, UnreadableFileError
from tunewell.formats.tables.csv_reader import read_delimited_grid, read_pasted_grid
from tunewell.formats.tables.json_reader import read_json_grid
from tunewell.formats.tables.markup_detection import is_markup_document
from tunewell.formats.tables.table import Grid, Table
from tunewell.formats.tables.table_builder import build_table
from tunewell.formats.tables.workbook_reader import is_workbook, read_workbook_grid

logger = logging.getLogger(__name__)

_DELIMITED_EXTENSIONS = (".csv", ".tsv", ".txt")
_WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON_EXTENSIONS = (".json", ".jsonl", ".ndjson")
READABLE_EXTENSIONS: tuple[str, ...] = _DELIMITED_EXTENSIONS + _WORKBOOK_EXTENSIONS + _JSON_EXTENSIONS

_PASTED_TEXT_NAME = "Pasted text"
_EXCEL_LOCK_FILE_PREFIX = "~$"
# A table that was copied from a chat or a web page may still be inside a Markdown code fence.
_CODE_FENCE = re.compile(r"\s*```\w*(?:\r\n|\r|\n)(?P<body>.*)```\s*", re.DOTALL)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_CONVERSION_ADVICE = "Open it in a spreadsheet program and save it as an Excel workbook or as CSV UTF-8."


def read_table(path: Path | str, sheet: str | None = None, *, header: bool | None = None) -> Table:
    """Read the table in a workbook, a delimited text file or a JSON file.

    Args:
        path: The file. Its content decides the format, because exports often have the wrong extension.
        sheet: The name of the worksheet, in any case. None selects the one that holds the data.
        header: Whether a row holds the column names. None detects it.

    Raises `MissingFileError`, `FileAccessError`, `UnreadableFileError`, `MalformedTableError` or `SizeLimitError`.
    """
    path = Path(path)
    table = build_table(_read_grid(path, sheet), path.name, header=header)
    logger.debug("Read a table: row_count=%d, column_count=%d.", len(table.rows), len(table.columns))
    return table


def parse_pasted(text: str, *, header: bool | None = None) -> Table:
    """Parse cells copied from a spreadsheet, in which only tabs separate columns. `header` is as in `read_table`."""
    if not text.strip():
        raise MalformedTableError(
            "There is nothing to paste. Copy some cells in your spreadsheet first.", code="pasted_text_empty"
        )
    limits.check_file_size(_PASTED_TEXT_NAME, len(text))
    return build_table(read_pasted_grid(text, _PASTED_TEXT_NAME), _PASTED_TEXT_NAME, header=header)


def _read_grid(path: Path, sheet_name: str | None) -> Grid:
    _check_source_path(path)
    content = _read_bytes(path)
    if is_workbook(content):
        return read_workbook_grid(content, path.name, sheet_name)
    text = _decode_text(content, path.name)
    # Release up to `MAX_FILE_BYTES` before parsing.
    del content
    if path.suffix.lower() in _JSON_EXTENSIONS or _JSON_START.match(text):
        return read_json_grid(text, path.name)
    return read_delimited_grid(text, path.name)


def _check_source_path(path: Path) -> None:
    if path.is_dir():
        raise UnreadableFileError(
            f"{path} is a folder. Choose a file in it.", code="source_is_directory", path=str(path)
        )
    if path.name.startswith(_EXCEL_LOCK_FILE_PREFIX):
        workbook_name = path.name.removeprefix(_EXCEL_LOCK_FILE_PREFIX)
        raise UnreadableFileError(
            f"{path.name} is only Excel's note that a workbook is open. Choose {workbook_name} instead.",
            code="source_is_lock_file",
            file_name=path.name,
            workbook_name=workbook_name,
        )


def _read_bytes(path: Path) -> bytes:
    try:
        limits.check_file_size(path.name, path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(limits.MAX_FILE_BYTES + 1)
    except FileNotFoundError as error:
        raise MissingFileError(path) from error
    except PermissionError as error:
        raise FileAccessError(
            f"Tunewell is not allowed to read {path.name}. If it is open in another program, close it there.",
            code="file_read_denied",
            file_name=path.name,
        ) from error
    except OSError as error:
        raise FileAccessError(
            f"{path.name} could not be read ({error.strerror}). Try a copy of it.",
            code="file_read_failed",
            file_name=path.name,
            errno=error.errno,
        ) from error
    # `st_size` is 0 for a pipe, and a file can grow after the first check.
    limits.check_file_size(path.name, len(content))
    return content


def _decode_text(content: bytes, file_name: str) -> str:
    """Decode `content` and remove a surrounding code fence. Reject binary files and markup documents."""
    try:
        text = decode_bytes(content)
    except (LookupError, UnicodeError) as error:
        raise UnreadableFileError(
            f"{file_name} is not a table that Tunewell can read. {_CONVERSION_ADVICE}",
            code="file_not_text",
            file_name=file_name,
        ) from error
    if code_fence := _CODE_FENCE.fullmatch(text):
        text = code_fence["body"]
    has_text_extension = file_name.lower().endswith(_DELIMITED_EXTENSIONS + _JSON_EXTENSIONS)
    if is_markup_document(text, has_text_extension=has_text_extension):
        raise UnreadableFileError(
            f"{file_name} holds a web page or another formatted document, and is not a table that Tunewell can read. "
            f"{_CONVERSION_ADVICE}",
            code="file_is_markup",
            file_name=file_name,
        )
    return text
