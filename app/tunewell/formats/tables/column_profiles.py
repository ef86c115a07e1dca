"""Statistics of a table's columns, and the scores that rank them as the input or the answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from tunewell.core.booleans import parse_boolean
from tunewell.core.text import normalize_text
from tunewell.formats.errors import MalformedTableError
from tunewell.formats.tables.column_names import ColumnRole, get_column_role
from tunewell.formats.tables.table import Table

_SAMPLE_CELL_COUNT = 500
_MAX_SAMPLE_CELL_LENGTH = 500
_WORD = re.compile(r"[^\W\d_]{2,}")
_DATE = re.compile(r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}([ T]\d.*)?")
_SERIAL_NUMBER = re.compile(r"\D{0,8}(?P<number>\d{1,18})")
# The length of a cell without a word, such as a number or a code, is multiplied by this.
_NON_TEXT_LENGTH_WEIGHT = 0.25
_MIN_DATE_FRACTION = 0.9
_MIN_BOOLEAN_FRACTION = 0.9
_MIN_SERIAL_CELL_COUNT = 3
_MIN_CONSTANT_CELL_COUNT = 4
_MAX_LABEL_DISTINCT_FRACTION = 0.6

# A column's score is the sum of the terms below and its filled fraction.
_INPUT_NAME_SCORES: dict[ColumnRole | None, float] = {
    ColumnRole.INPUT: 3.0,
    ColumnRole.ANSWER: -3.0,
    ColumnRole.METADATA: -0.5,
}
_ANSWER_NAME_SCORES: dict[ColumnRole | None, float] = {
    ColumnRole.ANSWER: 5.0,
    ColumnRole.INPUT: -1.0,
    ColumnRole.METADATA: -1.0,
}
# The field names of `Example`. Their name scores are multiplied by `_CANONICAL_NAME_WEIGHT`.
_CANONICAL_NAMES = ("input", "expected")
_CANONICAL_NAME_WEIGHT = 2
_INPUT_TEXT_WEIGHT = 3
_INPUT_METADATA_PENALTY = 1
_ANSWER_LABEL_BONUS = 1.5
_ANSWER_METADATA_PENALTY = 2
# The best column must exceed another's score by this much to exclude it.
_MIN_SCORE_MARGIN = 1.0


@dataclass(frozen=True)
class ColumnProfile:
    """Statistics of the column at `index`. All but `filled_fraction` are estimated from a sample of filled cells."""

    index: int
    role: ColumnRole | None
    has_canonical_name: bool
    mean_text_length: float
    distinct_fraction: float
    filled_fraction: float
    is_date: bool
    is_serial: bool
    is_constant: bool
    is_boolean: bool

    @property
    def has_metadata_values(self) -> bool:
        """Whether the cells are dates or serial numbers."""
        return self.is_date or self.is_serial


def profile_columns(table: Table) -> list[ColumnProfile]:
    """Return a profile of each column that has a filled cell. Raises `MalformedTableError` if none has."""
    rows = table.get_data_rows()
    profiles = []
    for index in range(len(table.columns)):
        cells = [row[index] for row in rows if row[index].strip()]
        if cells:
            profiles.append(_build_profile(table, index, cells, len(rows)))
    if not profiles:
        raise MalformedTableError(
            "This table has no rows. Choose a file or sheet that has rows in it.", code="table_has_no_rows"
        )
    return profiles


def find_input_candidates(profiles: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the most likely input column, followed by those whose scores are too close to exclude."""
    max_text_amount = max(profile.mean_text_length * profile.distinct_fraction for profile in profiles) or 1
    return _find_candidates(profiles, lambda profile: _score_as_input(profile, max_text_amount))


def find_answer_candidates(profiles: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the most likely answer column, followed by those whose scores are too close to exclude."""
    return _find_candidates(profiles, score_as_answer)


def score_as_answer(profile: ColumnProfile) -> float:
    """Score `profile` as the answer column. A negative score means that it does not resemble one."""
    score = _score_name(profile, _ANSWER_NAME_SCORES)
    if profile.distinct_fraction <= _MAX_LABEL_DISTINCT_FRACTION and not profile.is_constant:
        score += _ANSWER_LABEL_BONUS
    score += profile.filled_fraction
    if profile.has_metadata_values or profile.is_constant:
        score -= _ANSWER_METADATA_PENALTY
    return score


def _score_as_input(profile: ColumnProfile, max_text_amount: float) -> float:
    score = _score_name(profile, _INPUT_NAME_SCORES)
    score += _INPUT_TEXT_WEIGHT * profile.mean_text_length * profile.distinct_fraction / max_text_amount
    score += profile.filled_fraction
    if profile.has_metadata_values:
        score -= _INPUT_METADATA_PENALTY
    return score


def _score_name(profile: ColumnProfile, scores_by_role: dict[ColumnRole | None, float]) -> float:
    score = scores_by_role.get(profile.role, 0)
    return score * _CANONICAL_NAME_WEIGHT if profile.has_canonical_name else score


def _find_candidates(profiles: list[ColumnProfile], score: Callable[[ColumnProfile], float]) -> list[ColumnProfile]:
    ranked_profiles = sorted(profiles, key=score, reverse=True)
    best_score = score(ranked_profiles[0])
    return [profile for profile in ranked_profiles if best_score - score(profile) < _MIN_SCORE_MARGIN]


def _build_profile(table: Table, index: int, cells: list[str], row_count: int) -> ColumnProfile:
    name = table.columns[index]
    stride = len(cells) // _SAMPLE_CELL_COUNT + 1
    sample = [normalize_text(cell[:_MAX_SAMPLE_CELL_LENGTH]) for cell in cells[::stride]]
    distinct_count = len(set(sample))
    date_count = sum(bool(_DATE.fullmatch(cell)) for cell in sample)
    return ColumnProfile(
        index=index,
        role=get_column_role(name) if table.has_header else None,
        has_canonical_name=normalize_text(name) in _CANONICAL_NAMES,
        mean_text_length=fmean(map(_measure_text_length, sample)),
        distinct_fraction=distinct_count / len(sample),
        filled_fraction=len(cells) / row_count,
        is_date=date_count >= _MIN_DATE_FRACTION * len(sample),
        is_serial=_is_serial(sample),
        is_constant=len(sample) >= _MIN_CONSTANT_CELL_COUNT and distinct_count == 1,
        is_boolean=fmean(parse_boolean(cell) is not None for cell in sample) >= _MIN_BOOLEAN_FRACTION,
    )


def _measure_text_length(cell: str) -> float:
    return len(cell) if _WORD.search(cell) else len(cell) * _NON_TEXT_LENGTH_WEIGHT


def _is_serial(cells: list[str]) -> bool:
    """Return whether `cells` are strictly increasing integers, each with an optional prefix such as "T-"."""
    numbers = []
    for cell in cells:
        match = _SERIAL_NUMBER.fullmatch(cell)
        if not match:
            return False
        numbers.append(int(match["number"]))
    return len(numbers) >= _MIN_SERIAL_CELL_COUNT and numbers == sorted(set(numbers))
