"""Detection of labels that are probably misspellings of more frequent ones. The user decides whether to merge them."""

import re
from collections import Counter
from typing import NamedTuple

lazy from rapidfuzz import process
lazy from rapidfuzz.distance import OSA

from tunewell.core.text import normalize_text

_WORD_SEPARATOR = re.compile(r"[\s_/.,'\N{RIGHT SINGLE QUOTATION MARK}]+|(?<=[^\W\d])-(?=[^\W\d])")
_DIGIT = re.compile(r"\d")
_MIN_MISSPELLED_WORD_LENGTH = 5
_MAX_MISSPELLING_FREQUENCY_RATIO = 0.5


class LabelMerge(NamedTuple):
    """A suggestion to replace the label `source` with `target`."""

    source: str
    target: str


def find_label_merges(label_counts: Counter[str]) -> list[LabelMerge]:
    """Return a merge for each label that nearly equals a more frequent one. No target is also a source."""
    merges = []
    keys_by_target: dict[str, str] = {}
    for label, count in label_counts.most_common():
        key = "".join(_split_words(label))
        matches = process.extract(key, keys_by_target, scorer=OSA.distance, score_cutoff=1, limit=None)
        targets = (target for _, _, target in matches if _is_variant(label, target, count / label_counts[target]))
        if target := next(targets, None):
            merges.append(LabelMerge(label, target))
        else:
            keys_by_target[label] = key
    return merges


def _split_words(label: str) -> list[str]:
    """Split `label` at punctuation, unless it has a digit: "1.5" and "15" are different labels."""
    text = normalize_text(label).replace("&", " and ")
    return text.split() if _DIGIT.search(text) else _WORD_SEPARATOR.sub(" ", text).split()


def _is_variant(label: str, target: str, frequency_ratio: float) -> bool:
    """Return whether `label`, at most one edit from `target`, differs by punctuation, a plural or a rare typo."""
    words, target_words = _split_words(label), _split_words(target)
    if "".join(words) == "".join(target_words):
        return bool(words)
    if len(words) != len(target_words):
        return False
    pair = next(pair for pair in zip(words, target_words, strict=True) if pair[0] != pair[1])
    shorter, longer = sorted(pair, key=len)
    if len(longer) < _MIN_MISSPELLED_WORD_LENGTH or not (shorter + longer).isalpha():
        return False
    return longer == f"{shorter}s" or frequency_ratio <= _MAX_MISSPELLING_FREQUENCY_RATIO
