"""Reader for the display texts, number formats, merged ranges and hidden cells of an OpenDocument workbook."""

from itertools import product
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZipFile

from tunewell.formats import limits
from tunewell.formats.tables.sheet_metadata import MAX_SHEET_COLUMNS, MAX_SHEET_ROWS, SheetMetadata

_MAX_DIGIT_COUNT = 30
_NUMERIC_VALUE_TYPES = ("float", "currency", "percentage", "date", "time")
_DATA_STYLE_TAGS = tuple(f"number:{name}-style" for name in ("number", "currency", "percentage", "date", "time"))
# Excel's short and long format code for each date or time field.
_DATE_CODES = {
    "number:year": ("yy", "yyyy"),
    "number:month": ("m", "mm"),
    "number:day": ("d", "dd"),
    "number:day-of-week": ("ddd", "dddd"),
    "number:hours": ("h", "hh"),
    "number:minutes": ("m", "mm"),
    "number:seconds": ("s", "ss"),
    "number:am-pm": ("AM/PM", "AM/PM"),
}
_MONTH_NAME_CODES = ("mmm", "mmmm")


def read_ods_metadata(archive: ZipFile, file_name: str) -> dict[str, SheetMetadata]:
    """Read the metadata of every worksheet, keyed by its name."""
    parser = _OdsParser(file_name)
    for part_name in ("styles.xml", "content.xml"):
        if part_name in archive.namelist():
            parser.parse_part(archive, part_name)
    return parser.metadata_by_sheet


class _OdsParser:
    """A streaming parser that holds one row's elements at a time, so that memory does not grow with the XML."""

    def __init__(self, file_name: str) -> None:
        self.metadata_by_sheet: dict[str, SheetMetadata] = {}
        self._file_name = file_name
        self._format_codes_by_data_style: dict[str, str] = {}
        self._data_styles_by_cell_style: dict[str, str] = {}
        self._metadata = SheetMetadata()
        self._column_styles: list[str] = []
        self._row_index = 0

    def parse_part(self, archive: ZipFile, part_name: str) -> None:
        builder = TreeBuilder()
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, attributes: self._start_element(builder.start(tag, attributes))
        parser.EndElementHandler = lambda tag: self._end_element(builder.end(tag))
        parser.CharacterDataHandler = builder.data
        with archive.open(part_name) as part:
            parser.ParseFile(part)

    def _start_element(self, element: Element) -> None:
        if element.tag == "table:table":
            self._metadata = SheetMetadata()
            self.metadata_by_sheet[element.get("table:name", "")] = self._metadata
            self._column_styles = []
            self._row_index = 0

    def _end_element(self, element: Element) -> None:
        if element.tag == "table:table-row":
            self._read_row(element)
            element.clear()
        elif element.tag == "table:table-column":
            self._read_column(element)
        elif element.tag == "style:style":
            self._read_cell_style(element)
        elif element.tag in _DATA_STYLE_TAGS:
            self._read_data_style(element)

    def _read_cell_style(self, style: Element) -> None:
        inherited_data_style = self._data_styles_by_cell_style.get(style.get("style:parent-style-name", ""), "")
        data_style = style.get("style:data-style-name", inherited_data_style)
        self._data_styles_by_cell_style[style.get("style:name", "")] = data_style

    def _read_data_style(self, style: Element) -> None:
        # A `style:map` names the style for positive numbers. The other children then apply to negative ones.
        mapped_styles = [child.get("style:apply-style-name", "") for child in style if child.tag == "style:map"]
        sections = [self._format_codes_by_data_style.get(name, "General") for name in mapped_styles]
        sections.append("".join(map(_convert_format_element, style)))
        self._format_codes_by_data_style[style.get("style:name", "")] = ";".join(sections)

    def _read_column(self, column: Element) -> None:
        column_indices = _get_repeat_range(column, "columns", len(self._column_styles), MAX_SHEET_COLUMNS)
        self._column_styles += [column.get("table:default-cell-style-name", "")] * len(column_indices)
        if _is_hidden(column):
            self._metadata.hidden_columns.update(column_indices)

    def _read_row(self, row: Element) -> None:
        row_indices = _get_repeat_range(row, "rows", self._row_index, MAX_SHEET_ROWS)
        self._row_index = row_indices.stop
        if _is_hidden(row):
            self._metadata.hidden_rows.update(row_indices)
        column_indices = range(0)
        for cell in row:
            column_indices = _get_repeat_range(cell, "columns", column_indices.stop, MAX_SHEET_COLUMNS)
            self._read_merged_range(cell, row_indices.start, column_indices)
            self._read_cell(cell, row_indices, column_indices)

    def _read_merged_range(self, cell: Element, row_index: int, column_indices: range) -> None:
        last_row_index = row_index + int(cell.get("table:number-rows-spanned", 1)) - 1
        if last_row_index > row_index:
            for column_index in column_indices:
                self._metadata.merged_ranges.append(((row_index, column_index), (last_row_index, column_index)))

    def _read_cell(self, cell: Element, row_indices: range, column_indices: range) -> None:
        """Record the formula, or the display text and number format, at every position that `cell` is repeated in."""
        value_type = cell.get("office:value-type")
        formula = cell.get("table:formula", "")
        paragraphs = [child for child in cell if child.tag == "text:p"]
        is_uncalculated = bool(formula) and not value_type and not paragraphs
        if value_type not in _NUMERIC_VALUE_TYPES and not is_uncalculated:
            return
        limits.check_shape(self._file_name, len(row_indices), len(column_indices))
        display_text = "".join(text for paragraph in paragraphs for text in paragraph.itertext()).strip()
        has_digit = any(map(str.isdigit, display_text))
        for row_index, column_index in product(row_indices, column_indices):
            if is_uncalculated:
                self._metadata.uncalculated_formulas[row_index, column_index] = formula.partition("=")[2]
                continue
            if has_digit:
                self._metadata.display_texts[row_index, column_index] = display_text
            if format_code := self._get_format_code(cell, column_index):
                self._metadata.set_number_format(row_index, column_index, format_code)

    def _get_format_code(self, cell: Element, column_index: int) -> str | None:
        column_style = self._column_styles[column_index] if column_index < len(self._column_styles) else ""
        data_style = self._data_styles_by_cell_style.get(cell.get("table:style-name", column_style), "")
        return self._format_codes_by_data_style.get(data_style)


def _get_repeat_range(element: Element, axis: str, start: int, limit: int) -> range:
    """Return the indices that a repeated element covers along `axis`, which is "rows" or "columns"."""
    repeat_count = int(element.get(f"table:number-{axis}-repeated", 1))
    return range(start, min(start + repeat_count, limit))


def _is_hidden(element: Element) -> bool:
    return element.get("table:visibility") in ("collapse", "filter")


def _convert_format_element(element: Element) -> str:
    """Convert one child of an OpenDocument data style to part of an Excel format code."""
    if element.tag in _DATE_CODES:
        is_textual = element.get("number:textual") == "true"
        short_code, long_code = _MONTH_NAME_CODES if is_textual else _DATE_CODES[element.tag]
        return long_code if element.get("number:style") == "long" else short_code
    match element.tag:
        case "number:text" | "number:currency-symbol":
            # "%" stays unescaped, because it must also scale the value.
            return "".join(character if character == "%" else f"\\{character}" for character in element.text or "")
        case "number:scientific-number" | "number:fraction":
            return "General"
        case "number:number":
            return _convert_number_element(element)
        case _:
            return ""


def _convert_number_element(element: Element) -> str:
    decimal_count = element.get("number:decimal-places")
    if decimal_count is None:
        return "General"
    integer_digit_count = min(int(element.get("number:min-integer-digits", 1)), _MAX_DIGIT_COUNT)
    integer_code = "0" * integer_digit_count or "#"
    if element.get("number:grouping") == "true":
        integer_code = "#," + integer_code.rjust(3, "#")
    fraction_code = "0" * min(int(decimal_count), _MAX_DIGIT_COUNT)
    return f"{integer_code}.{fraction_code}" if fraction_code else integer_code
