"""Inference of whether an empty answer cell means "nothing to extract" or an unlabeled row."""

from dataclasses import dataclass

from tunewell.core.text import normalize_text
lazy from tunewell.parsing.tags import is_tag_column

ABSENT_ANSWER = "none"
"""The answer of an extraction whose input has nothing to extract."""

# Trailing empty answers are unlabeled if a run of that length is less probable than this.
_MIN_TRAILING_RUN_PROBABILITY = 0.01
# Up to this fraction of the cells of a single extraction column, and at least one, may be empty by omission.
_MAX_OMITTED_FRACTION = 0.1
_MIN_COPIED_FRACTION = 0.9
# An extraction column has this many distinct answers, and this fraction of up to `_MAX_COUNTED_ROW_COUNT` rows.
_MIN_DISTINCT_COUNT = 3
_MIN_DISTINCT_FRACTION = 0.2
_MAX_COUNTED_ROW_COUNT = 100
_MAX_SAMPLE_ROW_COUNT = 2000


@dataclass(frozen=True)
class EmptyAnswerPolicy:
    """How to interpret the empty answers of a table.

    Attributes:
        labeled_row_count: In this many leading rows, an empty answer means "nothing to extract". In the others, it
            means that the row is unlabeled.
        can_be_empty: Whether "nothing to extract" is a plausible answer for the task.
    """

    labeled_row_count: int
    can_be_empty: bool


def infer_empty_answer_policy(
    inputs: list[str], answers: list[list[str]], *, allows_empty_answers: bool = False
) -> EmptyAnswerPolicy:
    """Infer the policy for a table in which `answers[i]` has the answer cells of `inputs[i]`.

    With `allows_empty_answers`, the task is known to have empty answers, so only a trailing run can be unlabeled.
    """
    filled_indices = [index for index, cells in enumerate(answers) if any(cells)]
    if not filled_indices or len(filled_indices) == len(answers):
        return EmptyAnswerPolicy(labeled_row_count=0, can_be_empty=False)
    labeled_row_count = filled_indices[-1] + 1
    interior_empty_count = labeled_row_count - len(filled_indices)
    sample_indices = filled_indices[:: 1 + len(filled_indices) // _MAX_SAMPLE_ROW_COUNT]
    if len(answers[0]) == 1 and not (
        allows_empty_answers or is_tag_column([answers[index][0] for index in sample_indices])
    ):
        pairs = [(normalize_text(inputs[index]), normalize_text(answers[index][0])) for index in filled_indices]
        if not _is_extraction(pairs):
            return EmptyAnswerPolicy(labeled_row_count=0, can_be_empty=False)
        if interior_empty_count <= max(1, _MAX_OMITTED_FRACTION * labeled_row_count):
            return EmptyAnswerPolicy(labeled_row_count=0, can_be_empty=True)
    # Laplace smoothing, so that a short table without an interior empty answer does not rule out a trailing one.
    empty_probability = (interior_empty_count + 1) / (labeled_row_count + 2)
    trailing_empty_count = len(answers) - labeled_row_count
    if empty_probability**trailing_empty_count >= _MIN_TRAILING_RUN_PROBABILITY:
        labeled_row_count = len(answers)
    return EmptyAnswerPolicy(labeled_row_count, can_be_empty=True)


def _is_extraction(pairs: list[tuple[str, str]]) -> bool:
    """Return whether the `(input, answer)` pairs are varied spans, with no explicit answer for "nothing to extract"."""
    spans = [answer for text, answer in pairs if answer in text and answer != text]
    non_span_answers = [answer for text, answer in pairs if answer not in text]
    has_explicit_absent_answer = len(set(non_span_answers)) < len(non_span_answers)
    if len(spans) < _MIN_COPIED_FRACTION * len(pairs) or has_explicit_absent_answer:
        return False
    # A single letter is the key of a multiple-choice option.
    distinct_count = len({span for span in spans if len(span) > 1 or span.isdigit()})
    counted_row_count = min(len(pairs), _MAX_COUNTED_ROW_COUNT)
    return distinct_count >= max(_MIN_DISTINCT_COUNT, _MIN_DISTINCT_FRACTION * counted_row_count)
