"""JSON serialization of a table row, which preserves the values and number formats of its `FormattedCell`s.

A row is a JSON array. A text cell is a string, and a `FormattedCell` is `[text, number_format, type_name, value]`.
The database stores this format.
"""

import json
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from tunewell.formats.tables.table import FormattedCell

_VALUE_TYPES = {value_type.__name__: value_type for value_type in (bool, int, float, date, datetime, time, timedelta)}


def serialize_row(row: list[str]) -> str:
    """Encode `row` as JSON."""
    return json.dumps([_encode_cell(cell) if isinstance(cell, FormattedCell) else cell for cell in row])


def deserialize_row(serialized_row: str) -> list[str]:
    """Decode the output of `serialize_row`."""
    return [_decode_cell(*cell) if isinstance(cell, list) else cell for cell in json.loads(serialized_row)]


def _encode_cell(cell: FormattedCell) -> list[object]:
    type_name = type(cell.value).__name__
    json_value = _get_type_adapter(type_name).dump_python(cell.value, mode="json")
    return [cell, cell.number_format, type_name, json_value]


def _decode_cell(text: str, number_format: str, type_name: str, json_value: object) -> FormattedCell:
    cell = FormattedCell(text)
    cell.number_format = number_format
    cell.value = _get_type_adapter(type_name).validate_python(json_value)
    return cell


@cache
def _get_type_adapter(type_name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_VALUE_TYPES[type_name])
