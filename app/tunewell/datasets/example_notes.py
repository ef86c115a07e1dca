"""Notes that tell the user about corrections to, and likely mistakes in, the examples of a table."""

from tunewell.core.formatting import truncate_text
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.formats.list_formatting import format_row_numbers, format_truncated_list

_MAX_LISTED_ITEM_COUNT = 3
_MAX_ANSWER_EXCERPT_LENGTH = 40
_MAX_CONFLICT_EXCERPT_LENGTH = 30


def describe_spelling_corrections(corrections: dict[str, str]) -> str:
    """Return a note that lists the result of `find_spelling_corrections`."""
    changes = [f'"{spelling}" as "{canonical_spelling}"' for spelling, canonical_spelling in corrections.items()]
    change_list = format_truncated_list(changes, _MAX_LISTED_ITEM_COUNT)
    return f"Answers that differ only in capitals, spaces or a full stop were read as one: {change_list}."


def describe_constant_answer(examples: list[Example]) -> list[str]:
    """Return a note if there are several `examples` and all have the same answer."""
    distinct_answers = {normalize_text(example.expected) for example in examples}
    if len(examples) <= 1 or len(distinct_answers) > 1:
        return []
    excerpt = truncate_text(examples[0].expected, _MAX_ANSWER_EXCERPT_LENGTH)
    return [
        f'Every example has the same answer, "{excerpt}", so a workflow would give it to every row. '
        "Add examples of the other answers, or check the answer column."
    ]


def describe_repeated_inputs(examples: list[Example], row_numbers: list[int]) -> list[str]:
    """Return notes on duplicate examples and on inputs with conflicting answers. Each example has one row number."""
    first_indices_by_input: dict[str, int] = {}
    seen_pairs: set[tuple[str, str]] = set()
    duplicate_row_numbers = []
    conflicts = []
    for index, example in enumerate(examples):
        normalized_input = normalize_text(example.input)
        pair = (normalized_input, normalize_text(example.expected))
        first_index = first_indices_by_input.setdefault(normalized_input, index)
        if pair in seen_pairs:
            duplicate_row_numbers.append(row_numbers[index])
        elif row_numbers[first_index] != row_numbers[index]:
            conflicts.append(_describe_conflict(examples, row_numbers, first_index, index))
        seen_pairs.add(pair)
    notes = []
    if duplicate_row_numbers:
        number_list = format_row_numbers(duplicate_row_numbers)
        subject = f"Row {number_list} repeats" if len(duplicate_row_numbers) == 1 else f"Rows {number_list} repeat"
        notes.append(f"{subject} an earlier example.")
    if conflicts:
        conflict_list = format_truncated_list(conflicts, _MAX_LISTED_ITEM_COUNT)
        notes.append(f"The same input has different answers in {conflict_list}. Correct those that are wrong.")
    return notes


def _describe_conflict(examples: list[Example], row_numbers: list[int], first_index: int, second_index: int) -> str:
    first_answer = truncate_text(examples[first_index].expected, _MAX_CONFLICT_EXCERPT_LENGTH)
    second_answer = truncate_text(examples[second_index].expected, _MAX_CONFLICT_EXCERPT_LENGTH)
    return f'rows {row_numbers[first_index]} and {row_numbers[second_index]} ("{first_answer}", "{second_answer}")'
