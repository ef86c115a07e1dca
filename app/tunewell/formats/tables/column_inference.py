"""Inference of which columns of a table hold the input, and which the answer."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from enum import StrEnum, auto
from typing import NamedTuple

from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.formats.errors import ColumnSelectionError
from tunewell.formats.list_formatting import format_quoted_list
from tunewell.formats.tables.column_names import TASK_ROLES, ColumnRole, get_column_role, is_common_name
from tunewell.formats.tables.column_profiles import (
    ColumnProfile,
    find_answer_candidates,
    find_input_candidates,
    profile_columns,
    score_as_answer,
)
from tunewell.formats.tables.table import FormattedCell, Table

# An input and an answer.
_MIN_EXAMPLE_COLUMN_COUNT = 2
_MIN_TAG_COLUMN_COUNT = 2
_SPAN_SAMPLE_ROW_COUNT = 1000
_MIN_COPIED_FRACTION = 0.7
_MIN_RECORD_COLUMN_COUNT = 3
"""This many copied columns are the fields of a record, even if one of them is the clear best single answer."""
_LIST_SEPARATOR = re.compile("[;|,]")


class ColumnSelection(FrozenModel):
    """Indices into `Table.columns`. Several inputs are joined into one text, and several answers are named fields."""

    inputs: tuple[int, ...]
    answers: tuple[int, ...]


class AmbiguityReason(StrEnum):
    """Why a column cannot be selected without asking the user. It is the `reason` in an error's details."""

    NAMED_COLUMN_EMPTY = auto()
    CANDIDATE_HIDDEN = auto()
    MULTIPLE_CANDIDATES = auto()
    NO_CANDIDATE = auto()


class _Ambiguity(NamedTuple):
    reason: AmbiguityReason
    message: str


class AmbiguousColumnsError(ColumnSelectionError):
    """The user must select the input and answer columns. `guess` is the most likely selection."""

    def __init__(self, message: str, guess: ColumnSelection, reason: AmbiguityReason) -> None:
        super().__init__(message, code="columns_ambiguous", reason=reason)
        self.guess = guess


def infer_columns(table: Table) -> ColumnSelection:
    """Select one input column, and one answer column or several boolean or copied ones, by name and content.

    Raises `AmbiguousColumnsError` if the selection is uncertain, and `ColumnSelectionError` if only one column is
    filled.
    """
    profiles = _profile_eligible_columns(table, min_count=_MIN_EXAMPLE_COLUMN_COUNT)
    if len(profiles) == 1:
        raise _build_single_column_error(table, profiles[0].index)
    boolean_profiles = [profile for profile in profiles if profile.is_boolean]
    if not table.has_header or not _MIN_TAG_COLUMN_COUNT <= len(boolean_profiles) < len(profiles):
        boolean_profiles = []
    input_candidates = find_input_candidates([profile for profile in profiles if profile not in boolean_profiles])
    # If the only two columns score alike, the input is conventionally on the left.
    is_tied_pair = len(input_candidates) == len(profiles) == _MIN_EXAMPLE_COLUMN_COUNT
    input_profile = profiles[0] if is_tied_pair else input_candidates[0]
    answer_candidates = find_answer_candidates([profile for profile in profiles if profile is not input_profile])
    answer_profile = answer_candidates[0]
    selection = ColumnSelection(inputs=(input_profile.index,), answers=(answer_profile.index,))
    ambiguity = _find_ambiguity(table, profiles, ColumnRole.ANSWER, answer_candidates)
    ambiguity = ambiguity or _find_implausible_selection(table, profiles, input_profile, answer_profile)
    alternatives = [item for item in answer_candidates if not item.is_boolean and score_as_answer(item) >= 0]
    if len(boolean_profiles) > len(alternatives) and _prefers_tag_columns(table, answer_profile, ambiguity):
        selection = selection.copy_with(answers=tuple(profile.index for profile in boolean_profiles))
        ambiguity = ambiguity if alternatives else None
    elif table.has_header and answer_profile.role is not ColumnRole.ANSWER:
        span_indices = _find_span_columns(table, profiles, input_profile.index)
        has_lists = any(";" in row[index] for row in table.rows[:_SPAN_SAMPLE_ROW_COUNT] for index in span_indices)
        is_record = ambiguity or has_lists or len(span_indices) >= _MIN_RECORD_COLUMN_COUNT
        if len(span_indices) > 1 and answer_profile.index in span_indices and is_record:
            selection = selection.copy_with(answers=span_indices)
            if all(profile.index in span_indices for profile in answer_candidates):
                ambiguity = None
    ambiguity = _find_ambiguity(table, profiles, ColumnRole.INPUT, input_candidates) or ambiguity
    if ambiguity:
        message = f"{ambiguity.message} Choose the input and answer columns."
        raise AmbiguousColumnsError(message, selection, ambiguity.reason)
    return selection


def _find_span_columns(table: Table, profiles: list[ColumnProfile], input_index: int) -> tuple[int, ...]:
    """Return the indices of the columns in which most filled cells are copied from the input, or list such values."""
    rows = table.get_data_rows()[:_SPAN_SAMPLE_ROW_COUNT]
    indices = []
    for index in (profile.index for profile in profiles if profile.index != input_index):
        flags = [_is_copied(row[index], normalize_text(row[input_index])) for row in rows if row[index].strip()]
        if flags and sum(flags) >= _MIN_COPIED_FRACTION * len(flags):
            indices.append(index)
    return tuple(indices)


def _is_copied(cell: str, normalized_input: str) -> bool:
    """Return whether `cell` occurs in the input. A workbook's date or number may be spelled differently there."""
    if isinstance(cell, FormattedCell) and isinstance(cell.value, date):
        numbers = {digits.lstrip("0") for digits in re.findall("[0-9]+", normalized_input)}
        year = str(cell.value.year)
        return str(cell.value.day) in numbers and not numbers.isdisjoint((year, year[-2:].lstrip("0")))
    if isinstance(cell, FormattedCell):
        normalized_input = f"{normalized_input} {normalized_input.replace(',', '')}"
    text = normalize_text(cell)
    is_part = 1 < len(text) < len(normalized_input)
    return is_part and all(item.strip() in normalized_input for item in _LIST_SEPARATOR.split(text))


def _prefers_tag_columns(table: Table, best_candidate: ColumnProfile, ambiguity: _Ambiguity | None) -> bool:
    """Return whether the boolean columns together are a likelier answer than `best_candidate`."""
    is_ambiguous = ambiguity is not None
    if not best_candidate.is_boolean:
        return is_ambiguous and best_candidate.role is not ColumnRole.ANSWER
    is_named_answer = best_candidate.role is ColumnRole.ANSWER and is_common_name(table.columns[best_candidate.index])
    return is_ambiguous or not is_named_answer


def infer_input_columns(table: Table, known_names: Sequence[str]) -> tuple[int, ...]:
    """Return the indices of the input columns of a table that is to be predicted.

    `known_names` are the names of the input columns of the examples. A single name that `table` lacks is replaced by
    the most likely input column. Raises `ColumnSelectionError` if the result is uncertain.
    """
    # Without a header, "Column B" is only a position, and says nothing about another table.
    is_positional = len(known_names) == 1 and not table.has_header
    if known_names and not is_positional:
        missing_names = [name for name in known_names if _get_column_index(table, name) is None]
        if not missing_names:
            return _resolve_named_inputs(table, [find_column(table, name) for name in known_names])
        if len(known_names) > 1:
            raise ColumnSelectionError(
                f"This sheet has no column called {format_quoted_list(missing_names, 'or')}, which the examples have. "
                f"Its columns are {format_quoted_list(table.columns)}. Rename them, or choose the inputs.",
                code="input_columns_missing",
                missing_names=missing_names,
                column_names=table.columns,
            )
    profiles = _profile_eligible_columns(table, min_count=1)
    candidates = find_input_candidates(profiles)
    if ambiguity := _find_ambiguity(table, profiles, ColumnRole.INPUT, candidates):
        raise _build_ambiguous_input_error(ambiguity)
    return (candidates[0].index,)


def find_column(table: Table, name: str) -> int:
    """Return the index of the column `name`, ignoring case and spacing. Raises `ColumnSelectionError` if absent."""
    index = _get_column_index(table, name)
    if index is None:
        raise ColumnSelectionError(
            f'There is no column called "{name}". Choose {format_quoted_list(table.columns, "or")}.',
            code="column_not_found",
            column_name=name,
            column_names=table.columns,
        )
    return index


def _get_column_index(table: Table, name: str) -> int | None:
    normalized_name = normalize_text(name)
    for index, column_name in enumerate(table.columns):
        if normalize_text(column_name) == normalized_name:
            return index
    return None


def _resolve_named_inputs(table: Table, indices: list[int]) -> tuple[int, ...]:
    """Return `indices`, each replaced by the only filled column of its name if the source repeats that name."""
    rows = table.get_data_rows()
    resolved_indices = []
    for index in indices:
        duplicate_indices = [other for other in _find_renamed_duplicates(table, index) if other not in indices]
        filled_indices = [other for other in (index, *duplicate_indices) if _is_column_filled(rows, other)]
        if len(filled_indices) > 1 and not _are_columns_equal(rows, filled_indices):
            raise _build_ambiguous_input_error(_describe_multiple_candidates(table, ColumnRole.INPUT, filled_indices))
        resolved_indices.append(filled_indices[0] if filled_indices else index)
    if not any(_is_column_filled(rows, index) for index in resolved_indices):
        column_names = [table.columns[index] for index in resolved_indices]
        raise ColumnSelectionError(
            f"Every cell under {format_quoted_list(column_names)} is empty, so there is nothing to answer. "
            "Choose the input column.",
            code="input_columns_empty",
            column_names=column_names,
        )
    return tuple(resolved_indices)


def _find_renamed_duplicates(table: Table, index: int) -> list[int]:
    """Return the indices of the columns that have the name of column `index` with a suffix such as " (2)"."""
    pattern = re.compile(rf"{re.escape(normalize_text(table.columns[index]))} \(\d+\)")
    return [other for other, name in enumerate(table.columns) if pattern.fullmatch(normalize_text(name))]


def _is_column_filled(rows: list[list[str]], index: int) -> bool:
    return any(row[index].strip() for row in rows)


def _are_columns_equal(rows: list[list[str]], indices: list[int]) -> bool:
    return all(row[index] == row[indices[0]] for row in rows for index in indices)


def _profile_eligible_columns(table: Table, min_count: int) -> list[ColumnProfile]:
    """Profile the filled columns. Omit hidden ones not named like an input or an answer, if `min_count` remain."""
    profiles = profile_columns(table)
    eligible_profiles = [
        profile for profile in profiles if profile.index not in table.hidden_columns or profile.role in TASK_ROLES
    ]
    return eligible_profiles if len(eligible_profiles) >= min_count else profiles


def _find_ambiguity(
    table: Table, profiles: list[ColumnProfile], role: ColumnRole, candidates: list[ColumnProfile]
) -> _Ambiguity | None:
    """Return why `candidates[0]` cannot be selected for `role` without asking the user, or None if it can."""
    role_name = role.name.lower()
    best_candidate = candidates[0]
    if best_candidate.role is not role:
        filled_indices = {profile.index for profile in profiles}
        for index, name in enumerate(table.columns):
            if index not in filled_indices and get_column_role(name) is role:
                message = f'The column "{name}" is named like the {role_name}, but it is empty.'
                return _Ambiguity(AmbiguityReason.NAMED_COLUMN_EMPTY, message)
    if best_candidate.index in table.hidden_columns:
        message = f'The column "{table.columns[best_candidate.index]}" looks like the {role_name}, but it is hidden.'
        return _Ambiguity(AmbiguityReason.CANDIDATE_HIDDEN, message)
    if len(candidates) > 1:
        return _describe_multiple_candidates(table, role, sorted(candidate.index for candidate in candidates))
    return None


def _find_implausible_selection(
    table: Table, profiles: list[ColumnProfile], input_profile: ColumnProfile, answer_profile: ColumnProfile
) -> _Ambiguity | None:
    """Return an ambiguity if a selected column, although the best, does not resemble an input or an answer."""
    has_alternatives = len(profiles) > _MIN_EXAMPLE_COLUMN_COUNT
    answer_is_row_id = answer_profile.is_serial and answer_profile.index < input_profile.index
    if has_alternatives and input_profile.has_metadata_values and input_profile.role is not ColumnRole.INPUT:
        missing_role = "input"
    elif (has_alternatives or answer_is_row_id) and score_as_answer(answer_profile) < 0:
        missing_role = "answers"
    else:
        return None
    message = f"None of the columns {format_quoted_list(table.columns)} looks like the {missing_role}."
    return _Ambiguity(AmbiguityReason.NO_CANDIDATE, message)


def _describe_multiple_candidates(table: Table, role: ColumnRole, indices: Iterable[int]) -> _Ambiguity:
    names = format_quoted_list((table.columns[index] for index in indices), "or")
    return _Ambiguity(AmbiguityReason.MULTIPLE_CANDIDATES, f"The {role.name.lower()} could be in the column {names}.")


def _build_ambiguous_input_error(ambiguity: _Ambiguity) -> ColumnSelectionError:
    return ColumnSelectionError(
        f"{ambiguity.message} Choose the input column.", code="input_column_ambiguous", reason=ambiguity.reason
    )


def _build_single_column_error(table: Table, index: int) -> ColumnSelectionError:
    name = table.columns[index]
    cause = "This table has only one column," if len(table.columns) == 1 else "Every column is empty but"
    return ColumnSelectionError(
        f'{cause} "{name}". Examples need two: the input, and the right answer beside it.',
        code="only_one_filled_column",
        column_name=name,
    )
