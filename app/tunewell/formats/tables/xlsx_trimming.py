"""Removal of whitespace-only values from an xlsx worksheet.

calamine allocates the bounding rectangle of a worksheet's values, so one space in the last row adds a million rows.
"""

import io
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZipFile

from tunewell.formats.tables.xlsx_parts import find_part_by_type


def remove_blank_values(archive: ZipFile, sheet_part: str) -> bytes:
    """Return a copy of the workbook in which the whitespace-only cells of `sheet_part` have no value."""
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as output_archive:
        # A zip archive can list a name twice.
        for part_name in dict.fromkeys(archive.namelist()):
            content = archive.read(part_name)
            if part_name == sheet_part:
                content = _BlankCellFilter(content, _find_blank_shared_strings(archive)).filter_xml()
            output_archive.writestr(part_name, content)
    return output.getvalue()


def _find_blank_shared_strings(archive: ZipFile) -> set[str]:
    """Return the indices of the whitespace-only shared strings, as the text with which cells refer to them."""
    strings_part = find_part_by_type(archive, "sharedStrings")
    if not strings_part:
        return set()
    indices = set()
    with archive.open(strings_part) as part:
        elements = (element for _, element in ElementTree.iterparse(part))
        string_items = (element for element in elements if element.tag.rpartition("}")[2] == "si")
        for index, string_item in enumerate(string_items):
            if not "".join(string_item.itertext()).strip():
                indices.add(str(index))
            string_item.clear()
    return indices


class _BlankCellFilter:
    """Copies a worksheet's XML byte for byte, except for the child elements of blank cells."""

    def __init__(self, xml: bytes, blank_shared_strings: set[str]) -> None:
        self._xml = xml
        self._blank_shared_strings = blank_shared_strings
        self._output = bytearray()
        self._copied_offset = 0
        self._cell_type = ""
        self._cell_text_chunks: list[str] = []
        self._first_child_offset: int | None = None
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start_element
        self._parser.EndElementHandler = self._end_element
        self._parser.CharacterDataHandler = self._cell_text_chunks.append

    def filter_xml(self) -> bytes:
        self._parser.Parse(self._xml, True)
        return bytes(self._output) + self._xml[self._copied_offset :]

    def _start_element(self, qualified_tag: str, attributes: dict[str, str]) -> None:
        if qualified_tag.rpartition(":")[2] == "c":
            self._cell_type = attributes.get("t", "")
            self._first_child_offset = None
            self._cell_text_chunks.clear()
        elif self._first_child_offset is None:
            self._first_child_offset = self._parser.CurrentByteIndex

    def _end_element(self, qualified_tag: str) -> None:
        tag = qualified_tag.rpartition(":")[2]
        if tag == "f" and self._cell_type == "str":
            # This formula has a stored result, which alone decides whether the cell is blank.
            self._cell_text_chunks.clear()
        elif tag == "c" and self._first_child_offset is not None and self._is_cell_blank():
            self._output.extend(self._xml[self._copied_offset : self._first_child_offset])
            self._copied_offset = self._parser.CurrentByteIndex

    def _is_cell_blank(self) -> bool:
        value = "".join(self._cell_text_chunks).strip()
        return not value or (self._cell_type == "s" and value in self._blank_shared_strings)
