"""Reader for Excel and OpenDocument workbooks."""

import io
import logging
import zlib
from collections.abc import Callable
from dataclasses import replace
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

lazy from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from tunewell.core.errors import NotFoundError
from tunewell.core.text import normalize_text
from tunewell.formats import limits
from tunewell.formats.errors import ShapeLimitError, UnreadableFileError
from tunewell.formats.list_formatting import format_quoted_list
from tunewell.formats.tables.ods_metadata import read_ods_metadata
from tunewell.formats.tables.sheet_selection import select_data_sheet
from tunewell.formats.tables.table import Grid
from tunewell.formats.tables.worksheet_reader import read_worksheet_grid
from tunewell.formats.tables.xls_metadata import read_xls_metadata
from tunewell.formats.tables.xlsx_metadata import read_xlsx_metadata
from tunewell.formats.tables.xlsx_parts import find_sheet_part, find_workbook_part
from tunewell.formats.tables.xlsx_trimming import remove_blank_values

logger = logging.getLogger(__name__)

_ZIP_SIGNATURE = b"PK\x03\x04"
# The container of xls files and of encrypted xlsx files.
_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM_NAME = "EncryptedPackage".encode("utf-16-le")
_CORRUPTION_ERRORS = (
    BadZipFile,
    zlib.error,
    ParseError,
    ExpatError,
    EOFError,
    OSError,
    LookupError,
    ValueError,
    RuntimeError,
)


def is_workbook(content: bytes) -> bool:
    """Return whether `content` starts with the signature of a workbook's container format."""
    return content.startswith((_ZIP_SIGNATURE, _COMPOUND_FILE_SIGNATURE))


def read_workbook_grid(content: bytes, file_name: str, sheet_name: str | None) -> Grid:
    """Read the worksheet `sheet_name`, or if that is None, the visible one that holds the data.

    Raises `UnreadableFileError` if the workbook is corrupt, encrypted or in an unsupported format, and
    `NotFoundError` if it has no worksheet `sheet_name`.
    """
    try:
        archive = _open_archive(content, file_name)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            read_sheet = _create_sheet_reader(workbook, content, archive, file_name)
            return _read_selected_sheet(workbook, read_sheet, file_name, sheet_name)
    except BaseException as error:
        if not _is_parser_error(error):
            raise
        logger.info("A workbook could not be parsed: %s.", type(error).__name__)
        if isinstance(error, PasswordError) or _ENCRYPTED_STREAM_NAME in content:
            raise UnreadableFileError(
                f"{file_name} is protected by a password. Save a copy without one.",
                code="workbook_encrypted",
                file_name=file_name,
            ) from error
        raise UnreadableFileError(
            f"{file_name} is damaged, or is not a workbook. Open it in your spreadsheet program and save it again.",
            code="workbook_corrupt",
            file_name=file_name,
        ) from error


def _is_parser_error(error: BaseException) -> bool:
    # A Rust panic is raised as a `BaseException` whose class cannot be imported.
    return isinstance(error, (CalamineError, *_CORRUPTION_ERRORS)) or type(error).__name__ == "PanicException"


def _open_archive(content: bytes, file_name: str) -> ZipFile | None:
    """Open `content` as a zip archive and check its uncompressed size. Return None for a compound file."""
    if not content.startswith(_ZIP_SIGNATURE):
        return None
    archive = ZipFile(io.BytesIO(content))
    limits.check_unpacked_size(file_name, sum(part.file_size for part in archive.infolist()))
    return archive


def _create_sheet_reader(
    workbook: CalamineWorkbook, content: bytes, archive: ZipFile | None, file_name: str
) -> Callable[[str], Grid]:
    """Return a function that reads a worksheet by name, for the format of `content`."""
    if archive is None:
        return lambda name: read_worksheet_grid(workbook, name, read_xls_metadata(content, name), file_name)
    if find_workbook_part(archive):
        return lambda name: _read_xlsx_sheet(workbook, archive, name, file_name)
    if "content.xml" in archive.namelist():
        metadata = read_ods_metadata(archive, file_name)
        return lambda name: read_worksheet_grid(workbook, name, metadata[name], file_name, load_merged_cells=False)
    raise UnreadableFileError(
        f"{file_name} is in a workbook format whose number formats and hidden columns Tunewell cannot read. "
        "Save it as .xlsx.",
        code="workbook_format_unsupported",
        file_name=file_name,
    )


def _read_xlsx_sheet(workbook: CalamineWorkbook, archive: ZipFile, sheet_name: str, file_name: str) -> Grid:
    """Read an xlsx worksheet. If it exceeds a shape limit, retry without its whitespace-only cells."""
    try:
        metadata = read_xlsx_metadata(archive, sheet_name, file_name)
        return read_worksheet_grid(workbook, sheet_name, metadata, file_name)
    except ShapeLimitError as error:
        logger.info("Retrying a worksheet without its blank cells after %s.", error.code)
    trimmed_content = remove_blank_values(archive, find_sheet_part(archive, sheet_name))
    metadata = read_xlsx_metadata(ZipFile(io.BytesIO(trimmed_content)), sheet_name, file_name)
    with CalamineWorkbook.from_filelike(io.BytesIO(trimmed_content)) as trimmed_workbook:
        return read_worksheet_grid(trimmed_workbook, sheet_name, metadata, file_name)


def _read_selected_sheet(
    workbook: CalamineWorkbook, read_sheet: Callable[[str], Grid], file_name: str, sheet_name: str | None
) -> Grid:
    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible_names = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    if sheet_name is None:
        candidate_names = visible_names
    else:
        normalized_name = normalize_text(sheet_name)
        candidate_names = [sheet.name for sheet in worksheets if normalize_text(sheet.name) == normalized_name]
        if not candidate_names:
            raise NotFoundError(
                f'{file_name} has no sheet called "{sheet_name}". Choose {format_quoted_list(visible_names, "or")}.',
                code="worksheet_not_found",
                file_name=file_name,
                sheet_name=sheet_name,
                sheet_names=visible_names,
            )
    grid = select_data_sheet(map(read_sheet, candidate_names))
    if grid.sheet and len(candidate_names) > 1:
        other_names = format_quoted_list(name for name in visible_names if name != grid.sheet)
        grid.notes.append(f'The sheet "{grid.sheet}" was read. The workbook also has {other_names}.')
    return replace(grid, sheets=visible_names)
