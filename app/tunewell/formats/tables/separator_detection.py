"""Detection of the separator in delimited text."""

from collections import Counter
from itertools import filterfalse, islice

from tunewell.formats.tables.column_names import is_common_name
from tunewell.formats.tables.csv_tokenizer import tokenize_rows
from tunewell.formats.tables.table import is_blank

# The earlier separator wins a tie: prose and decimals contain commas, but seldom tabs.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTER_COUNT = 200_000
_SAMPLE_ROW_COUNT = 200
_HEADER_SEARCH_ROW_COUNT = 10
# Added to a consistency of at most 1, so that a separator which yields a header outranks any that does not.
_HEADER_BONUS = 1
_MIN_CONSISTENCY = 0.5
# A separator that is always followed by a space may be punctuation, so it needs more evidence and scores less.
_MIN_PROSE_CONSISTENCY = 0.9
_MIN_PROSE_ROW_COUNT = 5
_PROSE_WEIGHT = 0.5


def detect_separator(text: str) -> str | None:
    """Return the separator that best splits the start of `text` into a table, or None for a single column."""
    sample = text[:_SAMPLE_CHARACTER_COUNT]
    scores = {separator: _score_separator(sample, separator) for separator in _SEPARATORS if separator in sample}
    if not any(scores.values()):
        return None
    return max(scores, key=scores.__getitem__)


def _score_separator(sample: str, separator: str) -> float:
    """Score how well `separator` splits `sample` into a table, from 0 (it is only punctuation) to 2.

    The score is based on consistency: the fraction of rows that have the most frequent width above 1.
    """
    filled_rows = filterfalse(is_blank, tokenize_rows(sample, separator))
    rows = list(islice(filled_rows, _SAMPLE_ROW_COUNT))
    split_rows = [row for row in rows if len(row) > 1]
    if not split_rows:
        return 0
    modal_width, modal_row_count = Counter(map(len, split_rows)).most_common(1)[0]
    consistency = modal_row_count / len(rows)
    can_be_punctuation = separator != "\t"

    has_single_column_header = len(rows[0]) == 1 and is_common_name(rows[0][0])
    if has_single_column_header and can_be_punctuation and _is_prose(split_rows[0]):
        return 0
    for row in rows[:_HEADER_SEARCH_ROW_COUNT]:
        if _is_header(row, modal_width, is_first_split_row=row is split_rows[0]):
            return _HEADER_BONUS + consistency

    if can_be_punctuation and all(map(_is_prose, split_rows)):
        has_evidence = modal_row_count >= _MIN_PROSE_ROW_COUNT or any(map(is_common_name, split_rows[0]))
        return _PROSE_WEIGHT * consistency if has_evidence and consistency >= _MIN_PROSE_CONSISTENCY else 0
    return consistency if consistency >= _MIN_CONSISTENCY else 0


def _is_header(row: list[str], modal_width: int, *, is_first_split_row: bool) -> bool:
    """Return whether `row` has several cells, of which enough are common column names."""
    name_count = sum(map(is_common_name, row))
    if len(row) > 1 and name_count == len(row):
        return True
    if len(row) != modal_width or _is_prose(row):
        return False
    return 2 * name_count >= modal_width and (name_count > 1 or is_first_split_row)


def _is_prose(row: list[str]) -> bool:
    """Return whether a space follows every separator in `row`, as it does in a sentence."""
    return all(cell.startswith(" ") for cell in row[1:])
