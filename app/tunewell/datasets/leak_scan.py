"""Detecting held-out rows in a file by its content, whatever its name or format."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

from tunewell.core.errors import TunewellError
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.formats.documents.reader import read_document
from tunewell.formats.tables.reader import read_table

_MIN_DISTINCTIVE_BYTES = 20
"""A shorter normalized input occurs in unrelated text by coincidence, so it must match a whole cell or line."""

_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_FIELD_DELIMITER = re.compile(r"[,;:\t|\"<>]")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")


class FileContent:
    """All the text that Tunewell can extract from a file, read both as a document and as a table."""

    def __init__(self, path: Path) -> None:
        documents = _read_document_variants(path)
        cells = _read_cells(path)
        fields = set(cells)
        for document in documents:
            for line in document.splitlines():
                fields.add(line)
                fields.update(_FIELD_DELIMITER.split(line))
        self._fields = set(map(_keep_alphanumerics, fields))
        self._text = "\n".join(map(_keep_alphanumerics, documents | cells))

    def contains_any_example(self, examples: Sequence[Example], input_columns: Sequence[str] = ()) -> bool:
        """Return whether the file contains the input of any of `examples`.

        `input_columns` names the columns that each input was joined from. The result never depends on which
        answer is paired with an input, because that would reveal the answer.
        """
        answers = {_keep_alphanumerics(example.expected) for example in examples}
        has_any_answer = any(answer in self._text for answer in answers)
        for example in examples:
            for cells in ([example.input], _split_input(example.input, input_columns)):
                if self._contains_cells(cells, has_any_answer=has_any_answer):
                    return True
        return False

    def _contains_cells(self, cells: Sequence[str], *, has_any_answer: bool) -> bool:
        """Return whether the file contains all `cells`. A short input counts only if `has_any_answer`."""
        values = [value for value in map(_keep_alphanumerics, cells) if value]
        if not values or not (has_any_answer or _is_distinctive("".join(values))):
            return False
        return all(map(self._contains_value, values))

    def _contains_value(self, value: str) -> bool:
        if _is_distinctive(value):
            return value in self._text
        return value in self._fields


def _read_document_variants(path: Path) -> set[str]:
    """Return the file's text with and without its escapes decoded, or nothing if it is not a document."""
    try:
        document = read_document(path)
    except TunewellError:
        return set()
    return {document, _decode_escapes(document)}


def _read_cells(path: Path) -> set[str]:
    """Return the file's headers and cells, or nothing if it is not a table."""
    try:
        table = read_table(path)
    except TunewellError:
        return set()
    return {cell for row in [table.columns, *table.rows] for cell in row}


def _decode_escapes(text: str) -> str:
    """Decode JSON escapes and HTML character references."""

    def decode_match(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else " "

    return html.unescape(_JSON_ESCAPE.sub(decode_match, text))


def _keep_alphanumerics(text: str) -> str:
    """Keep only letters and digits, so that quoting, case and line wrapping do not affect a match."""
    return _NON_ALPHANUMERIC.sub("", normalize_text(text))


def _is_distinctive(value: str) -> bool:
    return len(value.encode()) >= _MIN_DISTINCTIVE_BYTES


def _split_input(text: str, input_columns: Sequence[str]) -> list[str]:
    """Return the cells of an input that was joined from several columns as `name: value` lines."""
    if len(input_columns) <= 1:
        return [text]
    names = "|".join(map(re.escape, input_columns))
    return re.split(f"^(?:{names}):", text, flags=re.MULTILINE)
