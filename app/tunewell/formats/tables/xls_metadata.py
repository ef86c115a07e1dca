"""Reader for the number formats and the hidden rows and columns of an Excel 97-2003 workbook."""

import io

lazy import xlrd

from tunewell.formats.tables.sheet_metadata import BUILT_IN_FORMATS, PLAIN_FORMATS, SheetMetadata

# xlrd gives these IDs the date order of the United States, but Excel displays them according to the locale.
_LOCALE_FORMAT_IDS = (14, 22)


def read_xls_metadata(content: bytes, sheet_name: str) -> SheetMetadata:
    """Read the metadata of one worksheet. Raises `ValueError` if `content` is corrupt."""
    try:
        with xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        ) as workbook:
            sheet = workbook.sheet_by_name(sheet_name)
    except ImportError:
        raise
    except Exception as error:
        # xlrd reports corruption with `AssertionError` and `struct.error` as well as its own classes.
        raise ValueError(f"xlrd cannot read the sheet {sheet_name!r}.") from error
    format_codes = {format_id: entry.format_str or "" for format_id, entry in workbook.format_map.items()}
    format_codes |= {format_id: BUILT_IN_FORMATS[format_id] for format_id in _LOCALE_FORMAT_IDS}
    metadata = SheetMetadata(
        hidden_rows={index for index, row in sheet.rowinfo_map.items() if row.hidden},
        hidden_columns={index for index, column in sheet.colinfo_map.items() if column.hidden or not column.width},
    )
    for row_index in range(sheet.nrows):
        for column_index, cell_type in enumerate(sheet.row_types(row_index)):
            if cell_type not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                continue
            style = workbook.xf_list[sheet.cell_xf_index(row_index, column_index)]
            format_code = format_codes.get(style.format_key, "")
            if format_code.lower() not in PLAIN_FORMATS:
                metadata.set_number_format(row_index, column_index, format_code)
    return metadata
