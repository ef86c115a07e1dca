"""The properties of a worksheet that calamine does not report."""

from dataclasses import dataclass, field

# The number formats that a workbook refers to by ID without defining them.
BUILT_IN_FORMATS = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: '"$"#,##0_);\\("$"#,##0\\)',
    6: '"$"#,##0_);[Red]\\("$"#,##0\\)',
    7: '"$"#,##0.00_);\\("$"#,##0.00\\)',
    8: '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)',
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "mm-dd-yy",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "m/d/yy h:mm",
    37: "#,##0_);(#,##0)",
    38: "#,##0_);[Red](#,##0)",
    39: "#,##0.00_);(#,##0.00)",
    40: "#,##0.00_);[Red](#,##0.00)",
    41: '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)',
    42: '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* \\(#,##0.00\\);_(* "-"??_);_(@_)',
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}
# Lowercase format codes that leave a value unformatted.
PLAIN_FORMATS = ("", "general", "@")
# The dimensions of an Excel worksheet.
MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_COLUMNS = 16_384

# (row_index, column_index), counted from 0.
type CellPosition = tuple[int, int]


@dataclass
class SheetMetadata:
    """Number formats, hidden cells and formulas of one worksheet. All indices count from 0.

    Attributes:
        number_formats: Excel format codes by column index, then row index.
        uncalculated_formulas: The text of each formula that has no stored result, without its "=".
        display_texts: The text of each number or date. Only OpenDocument stores it.
        merged_ranges: First and last cells. Set only for OpenDocument, whose ranges calamine omits.
    """

    number_formats: dict[int, dict[int, str]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated_formulas: dict[CellPosition, str] = field(default_factory=dict)
    display_texts: dict[CellPosition, str] = field(default_factory=dict)
    merged_ranges: list[tuple[CellPosition, CellPosition]] = field(default_factory=list)

    def get_number_format(self, row_index: int, column_index: int) -> str:
        """Return the format code of a cell, or "" if it has none."""
        column_formats = self.number_formats.get(column_index)
        return column_formats.get(row_index, "") if column_formats else ""

    def set_number_format(self, row_index: int, column_index: int, format_code: str) -> None:
        self.number_formats.setdefault(column_index, {})[row_index] = format_code
