"""Reader for the number formats, hidden cells and uncalculated formulas of an xlsx worksheet."""

from functools import cache
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from tunewell.formats import limits
from tunewell.formats.tables.sheet_metadata import (
    BUILT_IN_FORMATS,
    MAX_SHEET_COLUMNS,
    PLAIN_FORMATS,
    CellPosition,
    SheetMetadata,
)
from tunewell.formats.tables.xlsx_parts import find_part_by_type, find_sheet_part, parse_workbook

_TRUE_VALUES = ("1", "true")
# A cell's value, inline string and formula.
_CONTENT_TAGS = ("v", "is", "f")
_CHUNK_BYTES = 1 << 20
_LETTER_COUNT = 26


def read_xlsx_metadata(archive: ZipFile, sheet_name: str, file_name: str) -> SheetMetadata:
    """Read the metadata of one worksheet.

    Raises `ShapeLimitError` if the cells span too large a rectangle. Call this before calamine loads the worksheet:
    it allocates the whole rectangle, so one distant cell can exhaust memory.
    """
    parser = _WorksheetParser(_read_style_formats(archive), file_name)
    with archive.open(find_sheet_part(archive, sheet_name)) as part:
        parser.parse_part(part)
    results = {position: "".join(formula.result_chunks).strip() for position, formula in parser.formulas.items()}
    # Libraries that cannot calculate store 0 for every formula, and request a calculation on load.
    are_all_results_zero = set(results.values()) == {"0"} and not parser.has_text_result
    has_placeholder_results = are_all_results_zero and _requests_calculation(archive)
    for position, result in results.items():
        if has_placeholder_results or not result:
            parser.metadata.uncalculated_formulas[position] = "".join(parser.formulas[position].source_chunks)
    return parser.metadata


class _Formula(NamedTuple):
    """The character data of a formula and of its stored result."""

    source_chunks: list[str]
    result_chunks: list[str]


class _WorksheetParser:
    """A streaming parser for a worksheet's XML.

    `_start_element` runs for every element, so the other expat handlers are installed only inside a formula cell.
    `formulas` omits those with a text result, which is valid even when it is empty.
    """

    def __init__(self, formats_by_style: dict[str, str], file_name: str) -> None:
        self.metadata = SheetMetadata()
        self.formulas: dict[CellPosition, _Formula] = {}
        self.has_text_result = False
        self._formats_by_style = formats_by_style
        self._file_name = file_name
        self._row_index = -1
        self._column_index = -1
        self._cell_attributes: dict[str, str] = {}
        self._first_row_index: int | None = None
        self._checked_row_index: int | None = None
        self._column_count = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start_element

    def parse_part(self, part: IO[bytes]) -> None:
        while chunk := part.read(_CHUNK_BYTES):
            self._parser.Parse(chunk)

    def _start_element(self, qualified_tag: str, attributes: dict[str, str]) -> None:
        tag = qualified_tag.rpartition(":")[2]
        if tag == "c":
            self._cell_attributes = attributes
            if reference := attributes.get("r"):
                self._column_index = _parse_column_letters(reference.rstrip("0123456789"))
            else:
                self._column_index += 1
        elif tag in _CONTENT_TAGS:
            if self._row_index != self._checked_row_index or self._column_index >= self._column_count:
                self._check_shape()
            if format_code := self._formats_by_style.get(self._cell_attributes.get("s", "")):
                self.metadata.set_number_format(self._row_index, self._column_index, format_code)
            if tag == "f":
                self._start_formula()
            elif self.formulas:
                self._start_result(tag)
        elif tag == "row":
            self._start_row(attributes)
        elif tag == "col" and _is_hidden(attributes, size_attribute="width"):
            start = max(int(attributes["min"]) - 1, 0)
            stop = min(int(attributes["max"]), MAX_SHEET_COLUMNS)
            self.metadata.hidden_columns.update(range(start, stop))

    def _start_row(self, attributes: dict[str, str]) -> None:
        self._row_index = int(attributes["r"]) - 1 if "r" in attributes else self._row_index + 1
        self._column_index = -1
        if _is_hidden(attributes, size_attribute="ht"):
            self.metadata.hidden_rows.add(self._row_index)

    def _check_shape(self) -> None:
        """Extend the bounding rectangle to the current cell, and check it against the limits."""
        if self._first_row_index is None:
            self._first_row_index = self._row_index
        self._checked_row_index = self._row_index
        self._column_count = max(self._column_count, self._column_index + 1)
        limits.check_shape(self._file_name, self._row_index - self._first_row_index, self._column_count)

    def _start_formula(self) -> None:
        formula = _Formula(source_chunks=[], result_chunks=[])
        self.formulas[self._row_index, self._column_index] = formula
        self._collect_text(formula.source_chunks)

    def _start_result(self, tag: str) -> None:
        position = (self._row_index, self._column_index)
        if position not in self.formulas:
            return
        if tag == "is" or self._cell_attributes.get("t") == "str":
            self.has_text_result = True
            del self.formulas[position]
        else:
            self._collect_text(self.formulas[position].result_chunks)

    def _collect_text(self, chunks: list[str]) -> None:
        """Append character data to `chunks` until the next end tag."""
        self._parser.CharacterDataHandler = chunks.append
        self._parser.EndElementHandler = self._stop_collecting_text

    def _stop_collecting_text(self, _tag: str) -> None:
        self._parser.CharacterDataHandler = None
        self._parser.EndElementHandler = None


def _is_hidden(attributes: dict[str, str], size_attribute: str) -> bool:
    """Return whether a row or column is marked as hidden, or has a size of 0."""
    if attributes.get("hidden") in _TRUE_VALUES:
        return True
    size = attributes.get(size_attribute)
    return float(size) == 0 if size else False


def _requests_calculation(archive: ZipFile) -> bool:
    settings = parse_workbook(archive).find("{*}calcPr")
    return settings is not None and settings.get("fullCalcOnLoad") in _TRUE_VALUES


@cache
def _parse_column_letters(letters: str) -> int:
    """Return the index of a column: 0 for "A", 26 for "AA"."""
    column_number = 0
    for letter in letters.upper():
        column_number = column_number * _LETTER_COUNT + ord(letter) - ord("A") + 1
    return column_number - 1


def _read_style_formats(archive: ZipFile) -> dict[str, str]:
    """Return the format code of each cell style that has one, keyed by the style's index as a string."""
    styles_part = find_part_by_type(archive, "styles")
    if not styles_part:
        return {}
    styles = ElementTree.fromstring(archive.read(styles_part))
    codes_by_id = {str(format_id): code for format_id, code in BUILT_IN_FORMATS.items()}
    for custom_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes_by_id[custom_format.get("numFmtId", "")] = custom_format.get("formatCode", "")
    codes_by_style = {}
    for style_index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        format_code = codes_by_id.get(style.get("numFmtId", ""), "")
        if format_code.lower() not in PLAIN_FORMATS:
            codes_by_style[str(style_index)] = format_code
    return codes_by_style
