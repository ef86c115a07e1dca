"""Conversion of the rows of a table to examples."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field

from tunewell.core.formatting import format_count, truncate_text
from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER, infer_empty_answer_policy
from tunewell.datasets.example import Example
from tunewell.datasets.example_notes import (
    describe_constant_answer,
    describe_repeated_inputs,
    describe_spelling_corrections,
)
from tunewell.datasets.label_spelling import find_spelling_corrections
from tunewell.formats.errors import ColumnSelectionError, MalformedTableError
from tunewell.formats.tables.column_inference import ColumnSelection
from tunewell.formats.tables.table import HeaderRow, Table, UncalculatedFormula, is_blank

_CARRIAGE_RETURN_LINE_END = re.compile(r"\r+\n?")
_NO_BREAK_SPACE = re.compile("[\u00a0\u202f]")
_ZERO_WIDTH_CHARACTERS = "\u200b\ufeff"
_SPREADSHEET_ERROR = re.compile(r"#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")
_TOTAL_LABEL = re.compile(r"(grand )?totals?:?|sum:?")
_MAX_FORMULA_EXCERPT_LENGTH = 40
_ABSENT_FIELD_TEXT = "not stated"


class SkippedRow(FrozenModel):
    """A non-empty row that is not an example. `row` is its 1-based number, and `reason` is a sentence for the user."""

    row: int
    reason: str = Field(alias="why")


class LoadedExamples(FrozenModel):
    """The examples of a table, its skipped rows, and sentences that tell the user how it was interpreted."""

    examples: list[Example]
    skipped: list[SkippedRow]
    notes: list[str]


class _ParsedRow(NamedTuple):
    """A row that is an example unless its answer cells are empty."""

    number: int
    input_text: str
    answers: list[str]


class _EmptyAnswerResolution(NamedTuple):
    labeled_rows: list[_ParsedRow]
    unlabeled_rows: list[SkippedRow]
    notes: list[str]


def build_input_text(table: Table, row: int | Sequence[str], inputs: Sequence[int]) -> str:
    """Return the model's input for `row`, which is a row's cells or its index in `table.rows`.

    `inputs` are column indices. Several are joined as `name: value` lines. The result is empty for a `HeaderRow`, or if
    all input cells are empty. Raises `MalformedTableError` if one is an `UncalculatedFormula`.
    """
    cells = table.rows[row] if isinstance(row, int) else row
    if isinstance(cells, HeaderRow):
        return ""
    texts = [clean_cell(cells[index]) for index in inputs]
    if len(texts) == 1:
        return texts[0]
    if not any(texts):
        return ""
    lines = [f"{table.columns[index]}: {text}".rstrip() for index, text in zip(inputs, texts, strict=True)]
    return "\n".join(lines)


def read_examples(table: Table, columns: ColumnSelection, *, allows_empty_answers: bool = False) -> LoadedExamples:
    """Convert each non-empty row of `table` to an example or a `SkippedRow`. The notes start with `table.notes`.

    Raises `ColumnSelectionError` if `columns` is invalid, and `MalformedTableError` if a selected cell is an
    `UncalculatedFormula`.
    """
    _validate_columns(table, columns)
    parsed_rows, invalid_rows = _parse_rows(table, columns)
    labeled_rows, unlabeled_rows, empty_answer_notes = _resolve_empty_answers(
        parsed_rows, len(columns.answers), allows_empty_answers=allows_empty_answers
    )
    notes = table.notes + empty_answer_notes

    inputs = [row.input_text for row in labeled_rows]
    answer_columns = []
    for answer_index in range(len(columns.answers)):
        answers = [row.answers[answer_index] for row in labeled_rows]
        if corrections := find_spelling_corrections(answers, inputs):
            answers = [corrections.get(answer, answer) for answer in answers]
            notes.append(describe_spelling_corrections(corrections))
        answer_columns.append(answers)
    targets = _encode_targets(answer_columns, [table.columns[index] for index in columns.answers])
    examples = [Example(input=text, expected=target) for text, target in zip(inputs, targets, strict=True)]

    notes += describe_constant_answer(examples)
    notes += describe_repeated_inputs(examples, [row.number for row in labeled_rows])
    skipped_rows = sorted(invalid_rows + unlabeled_rows, key=lambda skipped_row: skipped_row.row)
    return LoadedExamples(examples=examples, skipped=skipped_rows, notes=notes)


def _validate_columns(table: Table, columns: ColumnSelection) -> None:
    if not columns.inputs or not columns.answers:
        raise ColumnSelectionError(
            "Examples need an input and an answer. Choose at least one column for each.",
            code="column_selection_incomplete",
        )
    indices = columns.inputs + columns.answers
    for index in indices:
        if not 0 <= index < len(table.columns):
            raise ColumnSelectionError(
                f"This table has {format_count(len(table.columns), 'column')}, so there is no column {index + 1}. "
                "Choose the columns again.",
                code="column_index_out_of_range",
                index=index,
                column_count=len(table.columns),
            )
        if indices.count(index) > 1:
            raise ColumnSelectionError(
                f'The column "{table.columns[index]}" is chosen twice. '
                "Use each column once, as an input or as an answer.",
                code="column_selected_twice",
                column_name=table.columns[index],
            )


def _parse_rows(table: Table, columns: ColumnSelection) -> tuple[list[_ParsedRow], list[SkippedRow]]:
    """Split the non-empty rows of `table` into those that can be examples and those that cannot."""
    parsed_rows = []
    skipped_rows = []
    for row, row_number in zip(table.rows, table.row_numbers, strict=True):
        if is_blank(row):
            continue
        input_text = build_input_text(table, row, columns.inputs)
        answers = [clean_cell(row[index]) for index in columns.answers]
        if reason := _get_skip_reason(table, columns, row, input_text, answers):
            skipped_rows.append(SkippedRow(row=row_number, reason=reason))
        else:
            parsed_rows.append(_ParsedRow(row_number, input_text, answers))
    return parsed_rows, skipped_rows


def clean_cell(cell: str) -> str:
    """Normalize the invisible differences of `cell`: line ends, outer whitespace, no-break spaces and Unicode form."""
    if isinstance(cell, UncalculatedFormula):
        raise MalformedTableError(
            f"Cell {cell.reference} holds a formula ({truncate_text(cell, _MAX_FORMULA_EXCERPT_LENGTH)}) whose result "
            "is not stored in the workbook. Open the workbook in your spreadsheet program and save it again.",
            code="formula_not_calculated",
            reference=cell.reference,
        )
    text = _CARRIAGE_RETURN_LINE_END.sub("\n", cell).replace("\0", "").strip()
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", _NO_BREAK_SPACE.sub(" ", text))
    return text.strip(_ZERO_WIDTH_CHARACTERS).strip()


def _get_skip_reason(
    table: Table, columns: ColumnSelection, row: list[str], input_text: str, answers: list[str]
) -> str | None:
    """Return why `row` cannot be an example, or None if it can."""
    if all(row[index].strip().lower() == table.columns[index].lower() for index in columns.inputs + columns.answers):
        return "It repeats the column names."
    if isinstance(row, HeaderRow):
        return "It is part of a header."
    if not input_text:
        return "It has no input."
    for cell in (input_text, *answers):
        if _SPREADSHEET_ERROR.fullmatch(cell):
            return f"It holds the spreadsheet error {cell}."
    if row is table.rows[-1] and _is_total(input_text, answers):
        return "It is a total."
    return None


def _is_total(input_text: str, answers: list[str]) -> bool:
    has_digit = any(map(str.isdigit, "".join(answers)))
    return has_digit and bool(_TOTAL_LABEL.fullmatch(normalize_text(input_text)))


def _resolve_empty_answers(
    rows: list[_ParsedRow], answer_column_count: int, *, allows_empty_answers: bool
) -> _EmptyAnswerResolution:
    """Decide for each of `rows` without an answer whether it is an example of "nothing to extract" or unlabeled."""
    policy = infer_empty_answer_policy(
        [row.input_text for row in rows], [row.answers for row in rows], allows_empty_answers=allows_empty_answers
    )
    is_single_column = answer_column_count == 1
    labeled_rows = []
    unlabeled_rows = []
    absent_count = 0
    for index, row in enumerate(rows):
        if any(row.answers):
            labeled_rows.append(row)
        elif index < policy.labeled_row_count:
            labeled_rows.append(row._replace(answers=[ABSENT_ANSWER]) if is_single_column else row)
            absent_count += 1
        else:
            unlabeled_rows.append(SkippedRow(row=row.number, reason="It has no answer."))

    absent_text = ABSENT_ANSWER if is_single_column else _ABSENT_FIELD_TEXT
    notes = []
    if absent_count:
        notes.append(
            f'An empty answer was read as "{absent_text}" in {format_count(absent_count, "row")}: there is nothing to '
            "find in the input. Delete any of these rows that are only not labelled yet."
        )
    if unlabeled_rows and policy.can_be_empty:
        notes.append(
            f"An empty answer was read as not labelled yet in {format_count(len(unlabeled_rows), 'row')}, starting at "
            f'row {unlabeled_rows[0].row}. Where there is nothing to find in the input, write "{absent_text}" as the '
            "answer."
        )
    return _EmptyAnswerResolution(labeled_rows, unlabeled_rows, notes)


def _encode_targets(answer_columns: list[list[str]], column_names: list[str]) -> list[str]:
    """Return `Example.expected` for each row: its only answer, or a JSON object of its answers by column name."""
    if len(answer_columns) == 1:
        return answer_columns[0]
    targets = []
    for answers in zip(*answer_columns, strict=True):
        record = dict(zip(column_names, answers, strict=True))
        targets.append(json.dumps(record, ensure_ascii=False))
    return targets
