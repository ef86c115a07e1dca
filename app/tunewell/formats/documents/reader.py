"""Text extraction from plain text, Word and PDF files."""

from pathlib import Path

lazy import pypdf

from tunewell.core.files import decode_bytes
from tunewell.core.formatting import format_file_size
from tunewell.formats.documents.docx_reader import read_docx_text
from tunewell.formats.errors import MissingFileError, SizeLimitError, UnreadableFileError

DOCUMENT_EXTENSIONS = (".txt", ".md", ".csv", ".tsv", ".json", ".html", ".log", ".docx", ".pdf")
MAX_DOCUMENT_BYTES = 20_000_000


def read_document(path: Path) -> str:
    """Return the text of the file at `path`. Any extension but `.docx` and `.pdf` is decoded as plain text.

    Raises `MissingFileError`, `UnreadableFileError` if the file cannot be parsed, or `SizeLimitError` if it exceeds
    `MAX_DOCUMENT_BYTES`. An `OSError` propagates.
    """
    if not path.is_file():
        raise MissingFileError(path)
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise SizeLimitError(
            f"{path.name} is larger than {format_file_size(MAX_DOCUMENT_BYTES)}, the limit for a document.",
            code="document_too_large",
            file_name=path.name,
            limit=MAX_DOCUMENT_BYTES,
        )
    try:
        return _extract_text(path)
    except OSError:
        raise
    except Exception as error:
        # The parsers share no base class for their errors.
        raise UnreadableFileError(
            f"{path.name} cannot be read as text. Save it as plain text, Word or PDF.",
            code="document_unreadable",
            file_name=path.name,
        ) from error


def _extract_text(path: Path) -> str:
    match path.suffix.lower():
        case ".docx":
            return read_docx_text(path)
        case ".pdf":
            return "\n\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
        case _:
            return decode_bytes(path.read_bytes())
