"""Reading a catalog from a table."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from tunewell.core.errors import InvalidInputError, TunewellError
from tunewell.core.formatting import truncate_text
from tunewell.core.text import normalize_text
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.from_table import clean_cell
from tunewell.formats.tables.column_inference import ColumnSelection, infer_input_columns
from tunewell.formats.tables.column_profiles import profile_columns
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.table import HeaderRow, Table, get_column_cells, is_blank

MAX_ENTRY_COUNT = 200_000
_MAX_SAMPLE_SIZE = 500
_MAX_SHEET_COUNT = 10
_MIN_COVERAGE = 0.5
_MIN_UNIQUE_FRACTION = 0.95
_MIN_TITLE_FRACTION = 0.5
_ID_NAME = re.compile(r"(\b|_)(id|sku|code|key|ref|no|nr|number)(\b|_)")
_TITLE_NAME = re.compile(r"name|title|bezeichnung|nom\b|nombre")
_TITLE_WORD = re.compile(r"[^\W\d_]{3}|[^\x00-\x7f]")


def load_catalog_file(path: Path, answers: Collection[str] = (), id_column: str = "") -> Catalog:
    """Read the table at `path` with `build_catalog`. Of a workbook, read the sheet that best contains `answers`."""
    table = read_table(path)
    tables = [table, *_read_other_sheets(path, table)]
    if len(tables) > 1:
        table = max(tables, key=lambda sheet: _count_candidate_ids(sheet, answers))
    return build_catalog(table, path.name, answers, id_column)


def has_catalog_sheet(path: Path, table: Table, answers: Collection[str]) -> bool:
    """Return whether another sheet of the workbook of `table` has a unique id column with most of `answers`."""
    for sheet in _read_other_sheets(path, table):
        id_count = _count_candidate_ids(sheet, answers)
        is_unique = id_count >= _MIN_UNIQUE_FRACTION * len(sheet.get_data_rows())
        # A sheet with the columns of `table` has more examples, and not entries.
        if id_count and is_unique and len(sheet.columns) > 1 and sheet.columns != table.columns:
            return True
    return False


def select_matching_columns(table: Table, catalog_path: Path, inputs: Sequence[int] = ()) -> ColumnSelection | None:
    """Select as the answer the column of `table` that has the most ids of the catalog. None if no column is mostly ids.

    The input columns are `inputs`, or else are inferred.
    """
    inputs = tuple(inputs) or infer_input_columns(table, ())
    first_sheet = read_table(catalog_path)
    id_sets = []
    for sheet in (first_sheet, *_read_other_sheets(catalog_path, first_sheet)):
        rows = sheet.get_data_rows()
        for index in range(len(sheet.columns) if sheet.columns != table.columns else 0):
            if len(ids := _normalize_ids(get_column_cells(rows, index))) >= _MIN_UNIQUE_FRACTION * len(rows):
                id_sets.append(ids)
    rows = table.get_data_rows()
    match_counts = {}
    # Row numbers would match any small numeric ids.
    for index in (profile.index for profile in profile_columns(table) if not profile.is_serial):
        values = _normalize_ids(get_column_cells(rows, index))
        match_count = max((len(values & ids) for ids in id_sets), default=0)
        if index not in inputs and match_count > _MIN_COVERAGE * len(values):
            match_counts[index] = match_count
    if not match_counts:
        return None
    return ColumnSelection(inputs=tuple(inputs), answers=(max(match_counts, key=match_counts.__getitem__),))


def _read_other_sheets(path: Path, table: Table) -> Iterator[Table]:
    for name in table.sheets[:_MAX_SHEET_COUNT]:
        if name != table.sheet:
            with suppress(TunewellError):  # An empty sheet is no catalog.
                yield read_table(path, name)


def _count_candidate_ids(table: Table, answers: Collection[str]) -> int:
    """Return the most distinct values in a column that contains most of `answers`, or 0 if there is none."""
    keys = _normalize_ids(answers)
    rows = table.get_data_rows()
    columns = (_normalize_ids(get_column_cells(rows, index)) for index in range(len(table.columns)))
    return max((len(values) for values in columns if len(keys & values) >= _MIN_COVERAGE * len(keys)), default=0)


def _normalize_ids(texts: Collection[str]) -> set[str]:
    return set(map(normalize_text, texts)) - {"", ABSENT_ANSWER}


def build_catalog(table: Table, source: str, answers: Collection[str] = (), id_column: str = "") -> Catalog:
    """Convert the visible columns of `table`. Raises `InvalidInputError` if an id is missing, reserved or repeated.

    The id column is the one called `id_column`, or else the one that contains the most of `answers`.
    """
    indices = [index for index in range(len(table.columns)) if index not in table.hidden_columns]
    columns = [table.columns[index] for index in indices]
    rows = []
    row_numbers = []
    for cells, row_number in zip(table.rows, table.row_numbers, strict=True):
        if not isinstance(cells, HeaderRow) and not is_blank(cells):
            rows.append([str(clean_cell(cells[index])) for index in indices])
            row_numbers.append(row_number)
    if not columns or not 1 <= len(rows) <= MAX_ENTRY_COUNT:
        raise InvalidInputError(
            f"A catalogue takes 1 to {MAX_ENTRY_COUNT:,} entries, and {source} has {len(rows):,}.",
            code="catalog_size_invalid",
            file_name=source,
            entry_count=len(rows),
            max_count=MAX_ENTRY_COUNT,
        )
    id_index = _select_id_column(columns, rows, answers, id_column)
    validate_ids([cells[id_index] for cells in rows], row_numbers, columns[id_index], source)
    return Catalog.from_rows(columns, rows, id_index, _select_title_column(columns, rows, id_index), source)


def _select_id_column(
    columns: Sequence[str], rows: Sequence[Sequence[str]], answers: Collection[str], id_column: str
) -> int:
    names = [normalize_text(name) for name in columns]
    if id_column and normalize_text(id_column) in names:
        return names.index(normalize_text(id_column))
    keys = _normalize_ids(answers)
    max_length = max(map(len, answers), default=0)

    def rank_column(index: int) -> tuple[int, bool]:
        values = (normalize_text(cells[index]) for cells in rows if len(cells[index]) <= max_length)
        return len(keys.intersection(values)), bool(_ID_NAME.search(names[index]))

    return max(range(len(columns)), key=rank_column)


def _select_title_column(columns: Sequence[str], rows: Sequence[Sequence[str]], id_index: int) -> int:
    """Return the first column whose cells are mostly distinct and have words, preferring one named like a title."""
    sample = rows[:: 1 + len(rows) // _MAX_SAMPLE_SIZE]

    def rank_column(index: int) -> tuple[bool, bool, bool]:
        cells = [row[index] for row in sample]
        has_words = fmean(bool(_TITLE_WORD.search(cell)) for cell in cells) > _MIN_TITLE_FRACTION
        is_title = has_words and len(set(cells)) > _MIN_TITLE_FRACTION * len(cells)
        has_spaces = fmean(" " in cell for cell in cells) > _MIN_TITLE_FRACTION
        is_named = bool(_TITLE_NAME.search(normalize_text(columns[index])))
        return is_title and (has_spaces or is_named), is_title and is_named, has_words and index != id_index

    return max(range(len(columns)), key=rank_column)


def validate_ids(ids: Sequence[str], row_numbers: Sequence[int], column_name: str, source: str) -> None:
    """Raise `InvalidInputError`, which names the row, for the first id that is empty, reserved or repeated."""
    first_rows: dict[str, int] = {}
    for entry_id, row_number in zip(ids, row_numbers, strict=True):
        key = normalize_text(entry_id)
        if key in ("", ABSENT_ANSWER):
            raise InvalidInputError(
                f"Row {row_number} of {source} has no usable id in the column “{column_name}”. "
                f"An id cannot be empty or “{ABSENT_ANSWER}”.",
                code="catalog_id_missing",
                row_number=row_number,
                file_name=source,
                column_name=column_name,
            )
        if (first_row_number := first_rows.setdefault(key, row_number)) != row_number:
            raise InvalidInputError(
                f"Row {row_number} of {source} repeats the id “{truncate_text(entry_id)}” of row {first_row_number}, "
                f"in the column “{column_name}”. Each id must be unique, ignoring letter case.",
                code="catalog_id_duplicate",
                row_number=row_number,
                first_row_number=first_row_number,
                entry_id=truncate_text(entry_id),
                file_name=source,
                column_name=column_name,
            )
