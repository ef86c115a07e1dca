"""Unification of labels that differ only in case, whitespace or a final period."""

import re
from collections import Counter, defaultdict
from statistics import median

from tunewell.core.text import normalize_text

_FINAL_PERIOD = re.compile(r"(?<=\w)\.$")
_MAX_MEDIAN_LABEL_LENGTH = 80
_MIN_REPEATED_FRACTION = 0.5
# Answers are extracted spans, whose spelling must match the input, if this fraction of them occurs in their inputs.
_MIN_SPAN_FRACTION = 0.9
# With more distinct answers than this, the most frequent one is not evidence of labels.
_MAX_SMALL_LABEL_COUNT = 3


def normalize_label(label: str) -> str:
    """Return a key that is equal for spellings of one label."""
    return _FINAL_PERIOD.sub("", normalize_text(label))


def find_spelling_corrections(answers: list[str], inputs: list[str]) -> dict[str, str]:
    """Map each rarer spelling of a label to the most frequent one. `answers[i]` is the answer to `inputs[i]`.

    The result is empty if `answers` are free text or spans rather than labels.
    """
    spelling_counts_by_label: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answer, count in Counter(filter(None, answers)).items():
        spelling_counts_by_label[normalize_label(answer)][answer] = count
    groups = sorted(spelling_counts_by_label.values(), key=Counter.total, reverse=True)
    if all(len(group) == 1 for group in groups):
        return {}
    if median(map(len, spelling_counts_by_label)) > _MAX_MEDIAN_LABEL_LENGTH:
        return {}
    if not _is_categorical(groups, answers, inputs):
        return {}
    corrections: dict[str, str] = {}
    for group in groups:
        canonical_spelling = _select_canonical_spelling(group)
        corrections |= {spelling: canonical_spelling for spelling in group if spelling != canonical_spelling}
    return corrections


def _is_categorical(groups: list[Counter[str]], answers: list[str], inputs: list[str]) -> bool:
    """Return whether the answers repeat and are not spans. `groups` has each label's spellings, most frequent first."""
    # Free text also has one frequent answer, such as "none".
    if len(groups) > _MAX_SMALL_LABEL_COUNT:
        groups = groups[1:]
    answer_count = sum(group.total() for group in groups)
    repeated_count = sum(group.total() for group in groups if group.total() > 1)
    spellings = {spelling for group in groups for spelling in group}
    span_count = sum(answer in spellings and answer in text for answer, text in zip(answers, inputs, strict=True))
    return repeated_count >= _MIN_REPEATED_FRACTION * answer_count and span_count < _MIN_SPAN_FRACTION * answer_count


def _select_canonical_spelling(spelling_counts: Counter[str]) -> str:
    """Return the most frequent spelling. In a tie, prefer one without extra whitespace or a final period."""

    def get_rank(spelling: str) -> tuple[int, bool]:
        is_clean = spelling == _FINAL_PERIOD.sub("", " ".join(spelling.split()))
        return spelling_counts[spelling], is_clean

    return max(spelling_counts, key=get_rank)
