"""Reader for tables in JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from tunewell.core.text import normalize_text
from tunewell.formats import limits
from tunewell.formats.errors import MalformedTableError
from tunewell.formats.tables.json_parser import parse_json_values
from tunewell.formats.tables.table import Grid, is_blank

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def read_json_grid(text: str, file_name: str) -> Grid:
    """Return one row per record. A row's number is its line if each record starts its own, and else its position."""
    numbered_records = parse_json_values(text, file_name)
    line_numbers = {line_number for line_number, _ in numbered_records}
    if len(numbered_records) == 1:
        _, root = numbered_records[0]
        numbered_records = list(enumerate(_extract_records(root, file_name), start=1))
    elif len(line_numbers) < len(numbered_records):
        numbered_records = list(enumerate((record for _, record in numbered_records), start=1))
    if all(isinstance(record, dict) for _, record in numbered_records):
        return _build_grid_from_objects(numbered_records, file_name)
    return _build_grid_from_arrays(numbered_records, file_name)


def _extract_records(root: Any, file_name: str) -> list[Any]:
    """Return the records of a file whose only top-level value is `root`."""
    if isinstance(root, list):
        return root
    if not isinstance(root, dict):
        return [root]
    # {"columns": [names], "data": [rows]}
    if isinstance(root.get("columns"), list) and isinstance(root.get("data"), list):
        return [root["columns"], *root["data"]]
    arrays = {key: member for key, member in root.items() if isinstance(member, list) and member}
    # {"version": 1, "rows": [records]}
    if records := _find_record_array(arrays, file_name):
        return records
    # {name: [cells]}
    array_lengths = set(map(len, arrays.values()))
    if len(arrays) == len(root) and len(array_lengths) == 1:
        rows = zip(*arrays.values(), strict=True)
        return [dict(zip(arrays, cells, strict=True)) for cells in rows]
    if root and all(isinstance(member, dict) for member in root.values()):
        return _extract_nested_records(root, file_name)
    return [root]


def _find_record_array(arrays: dict[str, list[Any]], file_name: str) -> list[Any] | None:
    """Return the only one of the non-empty `arrays` that starts with an object, or None if none does."""
    keys = [key for key, array in arrays.items() if isinstance(array[0], dict)]
    if len(keys) > 1:
        raise MalformedTableError(
            f"{file_name} holds several lists of records ({', '.join(keys)}). Save the one you need on its own.",
            code="multiple_record_lists",
            file_name=file_name,
            keys=keys,
        )
    return arrays[keys[0]] if keys else None


def _extract_nested_records(root: dict[str, dict[str, Any]], file_name: str) -> list[Any]:
    """Return the records of a non-empty object whose members are all objects."""
    members = list(root.values())
    # {"response": {...}}
    if len(members) == 1:
        return _extract_records(members[0], file_name)
    # {name: {row_index: cell}}
    row_keys = members[0].keys()
    if all(key.isdigit() for key in row_keys):
        return [{name: column.get(key) for name, column in root.items()} for key in row_keys]
    # {record_id: record}
    return members


def _build_grid_from_objects(numbered_records: Iterable[tuple[int, dict[str, Any]]], file_name: str) -> Grid:
    """Build a grid with one column per key. Keys that are equal after `normalize_text` share a column."""
    column_names: list[str] = []
    grid = Grid(column_names=column_names, record_numbers=[])
    indices_by_normalized_key: dict[str, int] = {}
    # Avoids normalizing each key again in every record.
    indices_by_key: dict[str, int] = {}
    for row_number, record in numbered_records:
        row = [""] * len(column_names)
        for key, cell in _flatten_record(record, ""):
            index = indices_by_key.get(key)
            if index is None:
                index = indices_by_normalized_key.setdefault(normalize_text(key), len(column_names))
                indices_by_key[key] = index
            if index == len(row):
                column_names.append(_format_value(key))
                row.append("")
            if row[index] and cell:
                raise MalformedTableError(
                    f'Row {row_number} of {file_name} has "{key}" twice. Rename one of the two.',
                    code="duplicate_record_key",
                    file_name=file_name,
                    row_number=row_number,
                    key=key,
                )
            row[index] += cell
        _append_row(grid, row_number, row, file_name)
    return grid


def _build_grid_from_arrays(numbered_records: Iterable[tuple[int, Any]], file_name: str) -> Grid:
    """Build a grid without column names from records that are arrays or scalars."""
    grid = Grid(record_numbers=[])
    for row_number, record in numbered_records:
        if isinstance(record, dict):
            raise MalformedTableError(
                f"{file_name} mixes records with names, such as row {row_number}, and values without. "
                'Write every row in the form {"text": "...", "label": "..."}.',
                code="mixed_record_types",
                file_name=file_name,
                row_number=row_number,
            )
        values = record if isinstance(record, list) else [record]
        _append_row(grid, row_number, [_format_value(value) for value in values], file_name)
    return grid


def _append_row(grid: Grid, row_number: int, row: list[str], file_name: str) -> None:
    limits.check_shape(file_name, len(grid.rows), len(row))
    limits.check_cell_lengths(file_name, row_number, row)
    if grid.record_numbers is not None:
        grid.record_numbers.append(row_number)
    if not is_blank(row):
        grid.rows.append(row)
        grid.row_numbers.append(row_number)


def _flatten_record(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    """Yield `(key, cell)` pairs. The key of a nested member is `outer.inner`."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten_record(value, f"{prefix}{key}.")
        else:
            yield prefix + key, _format_value(value)


def _format_value(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        text = value
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        text = ", ".join(value)
    else:
        text = json.dumps(value, ensure_ascii=False)
    # JSON can escape a lone surrogate, which cannot be encoded for a file or the database.
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)
